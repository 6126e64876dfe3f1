/* Gradient noise in Q16.16. */
#include "sim/settlers/noise.h"

#include "sim/core/fixed.h"
#include "sim/core/random.h"

uint32_t noise_seed(uint64_t seed, const char *purpose)
{
    return (uint32_t)(sim_seed_for(seed, purpose) >> 32);
}

/* The rise from a lattice point to an offset from it, along the point's random slope. */
static inline int32_t rise(uint32_t seed, uint32_t column, uint32_t row, int32_t dx, int32_t dy)
{
    enum { SLOPES = 16, SLOPE_ONE_BITS = 6 };
    static const int8_t sines[SLOPES] = {18,  50,  75,  88,  88,  75,  50,  18,
                                         -18, -50, -75, -88, -88, -75, -50, -18};
    const uint32_t angle = noise_hash(seed, column, row) % SLOPES;
    return (sines[(angle + SLOPES / 4) % SLOPES] * dx + sines[angle] * dy) >> SLOPE_ONE_BITS;
}

static inline int32_t ease(int32_t fraction)
{
    return (int32_t)(((int64_t)fraction * fraction * (3 * NOISE_ONE - 2 * fraction)) >> 32);
}

int32_t noise_smooth(uint32_t seed, int64_t x, int64_t y)
{
    const uint32_t column = (uint32_t)(x >> SIM_FRACTION_BITS);
    const uint32_t row = (uint32_t)(y >> SIM_FRACTION_BITS);
    const int32_t dx = (int32_t)(x & (NOISE_ONE - 1));
    const int32_t dy = (int32_t)(y & (NOISE_ONE - 1));
    const int32_t across = ease(dx);
    const int32_t top = sim_lerp(rise(seed, column, row, dx, dy),
                                 rise(seed, column + 1, row, dx - NOISE_ONE, dy), across);
    const int32_t bottom =
        sim_lerp(rise(seed, column, row + 1, dx, dy - NOISE_ONE),
                 rise(seed, column + 1, row + 1, dx - NOISE_ONE, dy - NOISE_ONE), across);
    return sim_lerp(top, bottom, ease(dy));
}

int32_t noise_fractal(uint32_t seed, int64_t x, int64_t y, uint32_t octaves)
{
    int32_t sum = 0;
    for (uint32_t octave = 0; octave < octaves; octave++) {
        /* Each octave is turned by the angle of a 3-4-5 triangle, so that no lattice shows. */
        const int64_t turned_x = (8 * x + 6 * y) / 5 + NOISE_ONE / 3;
        sum += noise_smooth(seed + octave, x, y) >> octave;
        y = (8 * y - 6 * x) / 5 + NOISE_ONE / 7;
        x = turned_x;
    }
    return sum;
}

int64_t noise_spline(const int64_t points[4], int64_t fraction)
{
    const int64_t cubic = 3 * (points[1] - points[2]) + points[3] - points[0];
    const int64_t square = 2 * points[0] - 5 * points[1] + 4 * points[2] - points[3];
    const int64_t linear = points[2] - points[0];
    const int64_t inner = square + ((cubic * fraction) >> SIM_FRACTION_BITS);
    const int64_t outer = linear + ((inner * fraction) >> SIM_FRACTION_BITS);
    return points[1] + ((outer * fraction) >> (SIM_FRACTION_BITS + 1));
}
