/* What must not change the bits, and the hazards that must. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/hazards/hazards.h"
#include "tests/sim/boids/fixture.h"

enum { NEVER = -1 };

/* The first frame after which two matches differ. */
static int32_t first_difference(sim_match_desc left, sim_match_desc right, int32_t frames)
{
    sim_match a;
    sim_match b;
    open_boids(&a, left);
    open_boids(&b, right);
    int32_t found = NEVER;
    for (int32_t frame = 0; frame < frames && found == NEVER; frame++) {
        run_bot(&a, 1);
        run_bot(&b, 1);
        found = same_state(a.state, b.state) ? NEVER : frame;
    }
    close_boids(&a);
    close_boids(&b);
    return found;
}

Test(determinism, threads_and_simd_give_the_plain_bits)
{
    /* Enough shoals and strips for several chunks of each. */
    const sim_match_desc plain = {.count = 8000};
    const sim_match_desc tuned = {.count = 8000, .threads = 3, .simd = sim_simd_best()};
    cr_assert_eq(first_difference(plain, tuned, 24), NEVER);
}

Test(determinism, seeds_differ)
{
    const sim_match_desc one = {.count = 50, .seed = 1};
    const sim_match_desc other = {.count = 50, .seed = UINT64_C(1) << 63 | 1};
    cr_assert_eq(first_difference(one, other, 1), 0);
}

Test(determinism, a_snapshot_carries_on_in_another_match)
{
    const sim_match_desc desc = {.count = 300, .simd = sim_simd_best()};
    sim_match played;
    sim_match loaded;
    open_boids(&played, desc);
    open_boids(&loaded, desc);
    for (size_t round = 0; round < 3; round++) {
        run_bot(&played, 119); /* the first round ends in mid-ping and mid-hunt */
        sim_writer snapshot = {0};
        sim_match_save(&played, &snapshot);
        cr_assert(sim_match_load(&loaded, snapshot.bytes, snapshot.size));
        sim_writer_free(&snapshot);
        cr_assert(same_state(played.state, loaded.state));
        run_bot(&played, 20);
        run_bot(&loaded, 20);
        cr_assert(same_state(played.state, loaded.state));
    }
    close_boids(&played);
    close_boids(&loaded);
}

/* Returns whether the snapshot was accepted; if so, the sanitizers watch it run. */
static bool try_snapshot(const uint8_t *bytes, size_t size)
{
    sim_match match;
    open_boids(&match, (sim_match_desc){.count = 6, .simd = sim_simd_best()});
    const bool accepted = sim_match_load(&match, bytes, size);
    for (size_t i = 0; i < 3; i++) {
        sim_match_step_bot(&match);
    }
    sim_error error;
    cr_assert_eq(sim_match_close(&match, &error), accepted);
    cr_assert(accepted || strstr(error.message, "the snapshot is damaged") != NULL);
    return accepted;
}

Test(determinism, a_damaged_snapshot_is_refused_or_harmless)
{
    static const int32_t extremes[] = {INT32_MIN,      INT32_MAX,       -1,
                                       BOIDS_SEA_EDGE, -BOIDS_SEA_EDGE, BOIDS_DEEPEST_FLOOR};
    sim_match match;
    sim_writer snapshot = {0};
    open_boids(&match, (sim_match_desc){.count = 6});
    run_bot(&match, 118);
    sim_match_save(&match, &snapshot);
    close_boids(&match);

    size_t accepted = 0;
    for (size_t at = 0; at < snapshot.size; at += sizeof(int32_t)) {
        cr_assert_not(try_snapshot(snapshot.bytes, at));
        uint8_t original[sizeof(int32_t)];
        memcpy(original, snapshot.bytes + at, sizeof original);
        for (size_t i = 0; i < RETICK_COUNT(extremes); i++) {
            memcpy(snapshot.bytes + at, &extremes[i], sizeof original);
            accepted += try_snapshot(snapshot.bytes, snapshot.size);
        }
        memcpy(snapshot.bytes + at, original, sizeof original);
    }
    cr_assert_gt(accepted, 100);
    cr_assert(try_snapshot(snapshot.bytes, snapshot.size));
    sim_writer_free(&snapshot);
}

Test(hazards, each_desyncs_early_but_not_at_once)
{
    for (const sim_hazard *const *hazard = sim_hazards; *hazard != NULL; hazard++) {
        for (uint64_t seed = 1; seed <= 3 && (*hazard)->hooks != NULL; seed++) {
            const sim_match_desc clean = {.count = 200, .seed = seed, .threads = 2};
            sim_match_desc faulty = clean;
            faulty.hazard = (*hazard)->name;
            const int32_t frame = first_difference(clean, faulty, 150);
            cr_assert_geq(frame, 5, "%s: %d", faulty.hazard, frame);
        }
    }
}

Test(hazards, float_repeats_itself_on_one_build)
{
    const sim_match_desc desc = {.count = 200, .hazard = "float"};
    cr_assert_eq(first_difference(desc, desc, 60), NEVER);
}

Test(hazards, order_is_right_on_one_thread)
{
    const sim_match_desc clean = {.count = 200};
    const sim_match_desc faulty = {.count = 200, .hazard = "order"};
    cr_assert_eq(first_difference(clean, faulty, 60), NEVER);
}

Test(hazards, clocks_and_addresses_split_two_copies_of_one_build)
{
    static const char *const names[] = {"random", "unordered", "physics"};
    for (size_t i = 0; i < RETICK_COUNT(names); i++) {
        const sim_match_desc desc = {.count = 200, .hazard = names[i]};
        cr_assert_neq(first_difference(desc, desc, 2000), NEVER, "%s", names[i]);
    }
}
