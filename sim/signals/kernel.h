/* The heat equation's fundamental solution with decay, summed over pulses, as fixed-point tables.
 *
 * An emitter gives off one pulse a beat. Each beat a tile passes 5/64 of what it holds to each
 * neighbour and loses 1/64. That share makes the spread on hexagons Gaussian almost at once. */
#ifndef SIM_SIGNALS_KERNEL_H
#define SIM_SIGNALS_KERNEL_H

#include "sim/signals/hex.h"

enum {
    SIGNALS_BEAT_TICKS = 5,
    SIGNALS_SHARE_BITS = 6,
    SIGNALS_SHARE = 5,
    SIGNALS_DECAY = 1,
    SIGNALS_PULSE_BITS = 28, /* one pulse is 1 << this */

    /* The cut-offs: the longest path that a signal takes, and the oldest pulse that counts. */
    SIGNALS_REACH = 30,
    SIGNALS_MAX_BEATS = 512,
    SIGNALS_MAX_AGE = SIGNALS_MAX_BEATS * SIGNALS_BEAT_TICKS,

    SIGNALS_SQUARES = SIGNALS_REACH * SIGNALS_REACH + 1,
    SIGNALS_REACH_TILES = 3 * SIGNALS_REACH * (SIGNALS_REACH + 1) + 1,

    /* One bin a beat up to 16 beats, and then 8 to each doubling of age. */
    SIGNALS_AGE_BINS = 57,
    SIGNALS_BLEND_BITS = 12,
    SIGNALS_ROOT_BITS = 8
};

/* An age lies `blend` of the way from one bin to the next. */
typedef struct signals_age {
    uint16_t bin;
    uint16_t blend;
} signals_age;

typedef struct signals_kernel {
    /* The signal of an emitter that has run for a bin's age, by squared distance. */
    uint32_t built_up[SIGNALS_AGE_BINS][SIGNALS_SQUARES];
    /* The same summed over all tiles, in Q16.16 pulses. */
    uint32_t amount[SIGNALS_MAX_AGE + 1];
    /* The same again, with each pulse weighted by its age in ticks. */
    uint64_t moment[SIGNALS_MAX_AGE + 1];
    signals_age ages[SIGNALS_MAX_AGE + 1];
    uint16_t roots[SIGNALS_SQUARES];

    /* Each offset in reach, and the total of the full-grown signals from the offsets before it. */
    hex offsets[SIGNALS_REACH_TILES];
    uint64_t running_total[SIGNALS_REACH_TILES + 1];
} signals_kernel;

/* Uses integers only, so the tables are the same everywhere. */
void signals_kernel_init(signals_kernel *kernel);

/* The ticks since `then`, cut off at the oldest pulse that counts. The future has age zero. */
static inline uint32_t signals_age_of(int32_t then, int32_t now)
{
    const int64_t age = (int64_t)now - then;
    if (age <= 0) {
        return 0;
    }
    return age < SIGNALS_MAX_AGE ? (uint32_t)age : SIGNALS_MAX_AGE;
}

/* The squared distance that a signal covers over a path of `steps`, at most SIGNALS_REACH. Steps
 * overstate distance by direction, so it is the straight line plus the detour. */
static inline uint32_t signals_kernel_square(const signals_kernel *kernel, hex offset,
                                             uint32_t steps)
{
    const uint32_t detour = steps - hex_steps(offset);
    const uint32_t length = kernel->roots[hex_square(offset)] + (detour << SIGNALS_ROOT_BITS);
    const uint32_t half = UINT32_C(1) << (2 * SIGNALS_ROOT_BITS - 1);
    return (length * length + half) >> (2 * SIGNALS_ROOT_BITS);
}

static inline uint32_t signals_kernel_full_grown(const signals_kernel *kernel, uint32_t square)
{
    return kernel->built_up[SIGNALS_AGE_BINS - 1][square];
}

#endif
