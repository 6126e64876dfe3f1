/* Random streams and the coordinate hash. */
#include <criterion/criterion.h>

#include "sim/core/random.h"

Test(random, a_stream_is_splitmix64)
{
    /* The reference generator's first outputs from the state 1234567. */
    sim_random stream = {.state = 1234567};
    cr_assert_eq(sim_random_next(&stream), UINT64_C(6457827717110365317));
    cr_assert_eq(sim_random_next(&stream), UINT64_C(3203168211198807973));
    cr_assert_eq(stream.draws, 2);
}

Test(random, streams_differ_by_name_and_by_seed)
{
    cr_assert_neq(sim_seed_for(1, "ab"), sim_seed_for(1, "ba"));
    cr_assert_neq(sim_seed_for(1, "ab"), sim_seed_for(2, "ab"));
}

Test(random, between_covers_both_ends_evenly)
{
    enum { LOW = -2, HIGH = 2, EACH = 2000 };
    int32_t seen[HIGH - LOW + 1] = {0};
    sim_random stream;
    sim_random_init(&stream, 0, "test");
    for (size_t i = 0; i < EACH * RETICK_COUNT(seen); i++) {
        seen[sim_random_between(&stream, LOW, HIGH) - LOW]++;
    }
    for (size_t i = 0; i < RETICK_COUNT(seen); i++) {
        cr_assert(seen[i] > EACH * 9 / 10 && seen[i] < EACH * 11 / 10);
    }
    cr_assert_eq(sim_random_between(&stream, INT32_MAX, INT32_MAX), INT32_MAX);
}

Test(random, neighbouring_coordinates_share_half_their_bits)
{
    enum { SIDE = 50 };
    int32_t flipped = 0;
    for (int32_t x = -SIDE; x < 0; x++) {
        for (int32_t y = 0; y < SIDE; y++) {
            flipped += __builtin_popcountll(sim_hash(0, x, y) ^ sim_hash(0, x + 1, y));
            flipped += __builtin_popcountll(sim_hash(0, x, y) ^ sim_hash(0, y, x));
        }
    }
    cr_assert_float_eq(flipped / (2.0 * SIDE * SIDE), 32.0, 0.3);
}
