/* Q16.16 arithmetic on libfixmath's fix16_t. Write constants as F16(1.5).
 *
 * sim_mul, sim_div and sim_sqrt give libfixmath's bits, inline. Never call its sin, cos, tan, asin,
 * acos, atan, atan2, exp or log: they keep unsynchronised caches, so their results depend on
 * earlier calls. Use sim_sin and sim_cos, at the end of this file. */
#ifndef SIM_CORE_FIXED_H
#define SIM_CORE_FIXED_H

#include <libfixmath/fix16.h>
#include <math.h>
#include <stdint.h>

_Static_assert((-5 >> 1) == -3 && ((int64_t)-5 >> 1) == -3, "right shifts must keep the sign");

enum { SIM_FRACTION_BITS = 16, SIM_ONE = 1 << SIM_FRACTION_BITS, SIM_HALF = SIM_ONE / 2 };

/* F16 as an integer constant expression, for enums. Takes an unsigned literal of up to 6 decimals.
 */
#define SIM_FIXED(literal) ((fix16_t)(((int64_t)literal##e6 * SIM_ONE + 500000) / 1000000))

static inline int32_t sim_min(int32_t a, int32_t b)
{
    return a < b ? a : b;
}

static inline int32_t sim_max(int32_t a, int32_t b)
{
    return a > b ? a : b;
}

static inline int32_t sim_clamp(int64_t value, int32_t low, int32_t high)
{
    if (value < low) {
        return low;
    }
    return value > high ? high : (int32_t)value;
}

static inline uint32_t sim_magnitude(int32_t value)
{
    return value < 0 ? 0u - (uint32_t)value : (uint32_t)value;
}

/* The greatest whole number that is not above `value`. */
static inline int32_t sim_floor(fix16_t value)
{
    return value >> SIM_FRACTION_BITS;
}

/* As fix16_mul: rounds half away from zero, and overflow gives INT32_MIN. */
static inline fix16_t sim_mul(fix16_t a, fix16_t b)
{
    const int64_t product = (int64_t)a * b;
    const int64_t rounded = (product + SIM_HALF - (product < 0)) >> SIM_FRACTION_BITS;
    return rounded == (int32_t)rounded ? (fix16_t)rounded : INT32_MIN;
}

/* As fix16_div: a zero divisor or overflow gives INT32_MIN. The library rounds exactly only for
 * divisors under 16, so the others go to it. */
static inline fix16_t sim_div(fix16_t a, fix16_t b)
{
    const uint64_t divisor = sim_magnitude(b);
    if (divisor == 0 || divisor >= 16 * SIM_ONE) {
        return fix16_div(a, b);
    }
    const uint64_t quotient = ((uint64_t)sim_magnitude(a) * SIM_ONE + divisor / 2) / divisor;
    if (quotient > INT32_MAX) {
        return INT32_MIN;
    }
    return (a < 0) != (b < 0) ? -(fix16_t)quotient : (fix16_t)quotient;
}

/* The greatest integer whose square is not above `value`. The hardware's root is only a first
 * guess: the integer steps after it give the exact answer on any floating-point unit. */
static inline uint32_t sim_isqrt(uint64_t value)
{
    uint64_t root = (uint64_t)(int64_t)sqrt((double)value);
    root = root > UINT32_MAX ? UINT32_MAX : root;
    while (root * root > value) {
        root--;
    }
    while (value - root * root > 2 * root) {
        root++;
    }
    return (uint32_t)root;
}

/* As fix16_sqrt. The library rounds to nearest only below 16384, so the rest goes to it. */
static inline fix16_t sim_sqrt(fix16_t value)
{
    if (value < 0 || value >= 16384 * SIM_ONE) {
        return fix16_sqrt(value);
    }
    const uint64_t scaled = (uint64_t)value * SIM_ONE;
    const uint64_t root = sim_isqrt(scaled);
    return (fix16_t)(root + (scaled - root * root > root));
}

/* `from` at a `fraction` of 0, and `to` at SIM_ONE. */
static inline fix16_t sim_lerp(fix16_t from, fix16_t to, fix16_t fraction)
{
    return (fix16_t)(from + ((((int64_t)to - from) * fraction) >> SIM_FRACTION_BITS));
}

/* Angles are in turns: SIM_ONE is a full circle. Within one unit in the last place. */
fix16_t sim_sin(fix16_t turns);
fix16_t sim_cos(fix16_t turns);

#endif
