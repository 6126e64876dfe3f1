/* Three-dimensional Q16.16 vectors. Callers keep sums and differences within range. */
#ifndef SIM_CORE_VECTOR_H
#define SIM_CORE_VECTOR_H

#include "sim/core/fixed.h"

typedef struct sim_vector {
    fix16_t x;
    fix16_t y;
    fix16_t z;
} sim_vector;

static inline sim_vector sim_vector_add(sim_vector a, sim_vector b)
{
    return (sim_vector){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline sim_vector sim_vector_sub(sim_vector a, sim_vector b)
{
    return (sim_vector){a.x - b.x, a.y - b.y, a.z - b.z};
}

static inline sim_vector sim_vector_scale(sim_vector v, fix16_t factor)
{
    return (sim_vector){sim_mul(v.x, factor), sim_mul(v.y, factor), sim_mul(v.z, factor)};
}

/* The exact square of the length, with 32 fraction bits. */
static inline uint64_t sim_vector_square(sim_vector v)
{
    return (uint64_t)((int64_t)v.x * v.x) + (uint64_t)((int64_t)v.y * v.y) +
           (uint64_t)((int64_t)v.z * v.z);
}

/* Rounds down, and saturates at INT32_MAX. */
static inline fix16_t sim_vector_length(sim_vector v)
{
    return sim_clamp(sim_isqrt(sim_vector_square(v)), 0, INT32_MAX);
}

/* `v` with the given length. The zero vector stays zero. */
static inline sim_vector sim_vector_resize(sim_vector v, fix16_t length)
{
    const int64_t present = sim_isqrt(sim_vector_square(v));
    if (present == 0) {
        return v;
    }
    return (sim_vector){(fix16_t)((int64_t)v.x * length / present),
                        (fix16_t)((int64_t)v.y * length / present),
                        (fix16_t)((int64_t)v.z * length / present)};
}

/* `v`, shortened to `length` if it is longer. */
static inline sim_vector sim_vector_limit(sim_vector v, fix16_t length)
{
    const uint64_t limit = (uint64_t)((int64_t)length * length);
    return sim_vector_square(v) > limit ? sim_vector_resize(v, length) : v;
}

static inline sim_vector sim_vector_lerp(sim_vector from, sim_vector to, fix16_t fraction)
{
    return (sim_vector){sim_lerp(from.x, to.x, fraction), sim_lerp(from.y, to.y, fraction),
                        sim_lerp(from.z, to.z, fraction)};
}

#endif
