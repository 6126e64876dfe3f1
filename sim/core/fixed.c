/* Exponential, logarithm and sine from integer series, with no table and no cache. */
#include "sim/core/fixed.h"

enum {
    WORK_BITS = 30, /* fraction bits of the series' terms */
    EXP_TERMS = 11,
    SINE_LAST_POWER = 13,
    QUARTER_TURN = SIM_ONE / 4
};

static const int64_t work_one = INT64_C(1) << WORK_BITS;
static const int64_t log2_of_e = 1549082005; /* each with WORK_BITS fraction bits */
static const int64_t log_of_2 = 744261118;
static const int64_t half_pi = 1686629713;

/* e^value with `bits` fraction bits, as 2^whole * e^rest. Saturates at 2^62. */
static uint64_t exponential(fix16_t value, int32_t bits)
{
    const int64_t exponent = (value * log2_of_e) >> SIM_FRACTION_BITS;
    const int64_t whole = exponent >> WORK_BITS;
    const int64_t rest = ((exponent - whole * work_one) * log_of_2) >> WORK_BITS;

    int64_t sum = work_one;
    for (int32_t term = EXP_TERMS; term > 0; term--) {
        sum = work_one + ((sum * rest) >> WORK_BITS) / term;
    }

    const int64_t shift = whole + bits - WORK_BITS;
    if (shift > WORK_BITS) {
        return UINT64_C(1) << 62;
    }
    if (shift >= 0) {
        return (uint64_t)sum << shift;
    }
    if (shift < -32) {
        return 0;
    }
    return (((uint64_t)sum >> (-shift - 1)) + 1) / 2;
}

fix16_t sim_exp(fix16_t value)
{
    const uint64_t result = exponential(value, SIM_FRACTION_BITS);
    return result > INT32_MAX ? INT32_MAX : (fix16_t)result;
}

uint64_t sim_exp_q32(fix16_t value)
{
    return exponential(value, 32);
}

fix16_t sim_log2(fix16_t value)
{
    if (value <= 0) {
        return INT32_MIN;
    }
    int32_t result = WORK_BITS - SIM_FRACTION_BITS;
    int64_t mantissa = value;
    while (mantissa < work_one) {
        mantissa *= 2;
        result--;
    }
    /* Squaring doubles the logarithm, which moves its next bit before the point. */
    for (int32_t bit = 0; bit < SIM_FRACTION_BITS; bit++) {
        mantissa = (mantissa * mantissa) >> WORK_BITS;
        result *= 2;
        if (mantissa >= 2 * work_one) {
            mantissa /= 2;
            result++;
        }
    }
    return result;
}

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
