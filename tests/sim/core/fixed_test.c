/* The inline arithmetic against libfixmath, and the series against libm. */
#include <criterion/criterion.h>

#include "sim/core/random.h"
#include "sim/core/vector.h"

enum { TRIALS = 200000 };

static const fix16_t edges[] = {
    0,         1,          -1,         2,           3,         0x7fff,     0x8000,    -0x8000,
    0xffff,    0x10000,    -0x10000,   0xfffff,     0x100000,  -0x100000,  0xb504f3,  0xb504f4,
    -0xb504f4, 0x3fffffff, 0x40000000, -0x40000000, INT32_MAX, -INT32_MAX, INT32_MIN,
};

/* Of any size, small ones as often as large. */
static fix16_t any_value(sim_random *stream)
{
    const uint64_t bits = sim_random_next(stream);
    return (fix16_t)(bits >> 32) >> (bits % 32);
}

static void expect_library_bits(fix16_t a, fix16_t b)
{
    if (sim_mul(a, b) != fix16_mul(a, b) || sim_div(a, b) != fix16_div(a, b) ||
        sim_sqrt(a) != fix16_sqrt(a)) {
        cr_assert_fail("%d, %d: mul %d %d, div %d %d, sqrt %d %d", a, b, sim_mul(a, b),
                       fix16_mul(a, b), sim_div(a, b), fix16_div(a, b), sim_sqrt(a), fix16_sqrt(a));
    }
}

Test(fixed, mul_div_and_sqrt_give_the_bits_of_libfixmath)
{
    for (size_t a = 0; a < RETICK_COUNT(edges); a++) {
        for (size_t b = 0; b < RETICK_COUNT(edges); b++) {
            expect_library_bits(edges[a], edges[b]);
        }
    }
    sim_random stream;
    sim_random_init(&stream, 1, "test");
    for (size_t i = 0; i < TRIALS; i++) {
        const fix16_t a = any_value(&stream);
        expect_library_bits(a, any_value(&stream));
    }
}

Test(fixed, isqrt_is_exact_beside_perfect_squares)
{
    static const uint64_t roots[] = {1, 2, 3, 65535, 94906265, 94906267, 3037000500, UINT32_MAX};
    for (size_t i = 0; i < RETICK_COUNT(roots); i++) {
        const uint64_t square = roots[i] * roots[i];
        cr_assert_eq(sim_isqrt(square - 1), roots[i] - 1);
        cr_assert_eq(sim_isqrt(square), roots[i]);
        cr_assert_eq(sim_isqrt(square + 2 * roots[i]), roots[i]);
    }
    cr_assert_eq(sim_isqrt(0), 0);
}

Test(fixed, sine_and_cosine_are_within_one_unit_all_the_way_round)
{
    double worst = 0.0;
    for (fix16_t turns = -SIM_ONE; turns <= SIM_ONE; turns++) {
        const double radians = fix16_to_dbl(turns) * 2 * M_PI;
        worst = fmax(worst, fabs(sim_sin(turns) - sin(radians) * SIM_ONE));
        worst = fmax(worst, fabs(sim_cos(turns) - cos(radians) * SIM_ONE));
    }
    cr_assert_lt(worst, 1.0);
    cr_assert_eq(sim_cos(INT32_MAX), SIM_ONE);
}

Test(vector, resizing_keeps_the_direction_and_limiting_leaves_short_vectors)
{
    const sim_vector v = {F16(2), F16(-3), F16(6)};
    cr_assert_eq(sim_vector_length(v), F16(7));
    const sim_vector longer = sim_vector_resize(v, F16(14));
    cr_assert(longer.x == F16(4) && longer.y == F16(-6) && longer.z == F16(12));
    cr_assert_eq(sim_vector_limit(v, F16(7)).z, F16(6));
    cr_assert_eq(sim_vector_limit(v, F16(3.5)).z, F16(3));
    cr_assert_eq(sim_vector_length(sim_vector_resize((sim_vector){0, 0, 0}, SIM_ONE)), 0);
    cr_assert_eq(sim_vector_length((sim_vector){INT32_MIN, INT32_MIN, INT32_MIN}), INT32_MAX);
}
