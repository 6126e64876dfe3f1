/* Integer noise by coordinates: the same place always gives the same value. */
#ifndef SIM_SETTLERS_NOISE_H
#define SIM_SETTLERS_NOISE_H

#include <stdint.h>

/* A lattice step in coordinates, and about the greatest value. */
enum { NOISE_ONE = 1 << 16 };

/* Cheaper than sim_hash, for work done in every cell. */
static inline uint32_t noise_hash(uint32_t seed, uint32_t a, uint32_t b)
{
    uint32_t bits = (seed ^ (a * 0x9e3779b1U)) + b * 0x85ebca77U;
    bits = (bits ^ (bits >> 16)) * 0x7feb352dU;
    bits = (bits ^ (bits >> 15)) * 0x846ca68bU;
    return bits ^ (bits >> 16);
}

static inline uint32_t noise_below(uint32_t bits, uint32_t bound)
{
    return (uint32_t)(((uint64_t)bits * bound) >> 32);
}

/* A seed for one named purpose. */
uint32_t noise_seed(uint64_t seed, const char *purpose);

/* Smooth noise within about NOISE_ONE of zero, with features of a lattice step. */
int32_t noise_smooth(uint32_t seed, int64_t x, int64_t y);

/* The sum of `octaves` of it, each twice as fine and half as strong as the last. */
int32_t noise_fractal(uint32_t seed, int64_t x, int64_t y, uint32_t octaves);

/* The Catmull-Rom curve between the middle two points, at a Q16.16 fraction of the way. */
int64_t noise_spline(const int64_t points[4], int64_t fraction);

#endif
