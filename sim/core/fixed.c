/* Sine and cosine from an integer series, with no table and no cache. */
#include "sim/core/fixed.h"

enum {
    WORK_BITS = 30, /* fraction bits of the series' terms */
    SINE_LAST_POWER = 13,
    QUARTER_TURN = SIM_ONE / 4
};

static const int64_t work_one = INT64_C(1) << WORK_BITS;
static const int64_t half_pi = 1686629713; /* with WORK_BITS fraction bits */

/* For an angle from zero to a quarter turn. */
static fix16_t quadrant_sine(int32_t turns)
{
    const int64_t radians = turns * half_pi / QUARTER_TURN;
    const int64_t square = (radians * radians) >> WORK_BITS;
    int64_t sum = work_one;
    for (int32_t power = SINE_LAST_POWER; power > 1; power -= 2) {
        sum = work_one - ((sum * square) >> WORK_BITS) / (power * (power - 1));
    }
    const int32_t shift = 2 * WORK_BITS - SIM_FRACTION_BITS;
    return (fix16_t)((sum * radians + (INT64_C(1) << (shift - 1))) >> shift);
}

fix16_t sim_sin(fix16_t turns)
{
    const int32_t angle = (int32_t)((uint32_t)turns % SIM_ONE);
    const int32_t in_half = angle % SIM_HALF;
    const fix16_t sine = quadrant_sine(sim_min(in_half, SIM_HALF - in_half));
    return angle < SIM_HALF ? sine : -sine;
}

fix16_t sim_cos(fix16_t turns)
{
    return sim_sin((int32_t)((uint32_t)turns % SIM_ONE) + QUARTER_TURN);
}
