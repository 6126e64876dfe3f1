/* Randomness: named, seeded streams for draws made in order, and a stateless hash for draws made
 * in parallel or by coordinates.
 *
 * Never put two draws in one expression or initializer: C leaves their order open. */
#ifndef SIM_CORE_RANDOM_H
#define SIM_CORE_RANDOM_H

#include <retick.h>
#include <stdint.h>

#include "sim/core/bytes.h"

enum { SIM_STREAM_NAME_SIZE = 16 };

/* SplitMix64. A scenario keeps its streams in one array, which is the rows of the table `random`.
 */
typedef struct sim_random {
    char name[SIM_STREAM_NAME_SIZE];
    uint64_t state;
    uint64_t draws;
} sim_random;

#define SIM_GOLDEN_RATIO UINT64_C(0x9e3779b97f4a7c15)

/* Scrambles 64 bits, one to one. */
static inline uint64_t sim_mix(uint64_t bits)
{
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

/* 64 random bits for a seed and two coordinates, such as x and y, or an id and a frame. */
static inline uint64_t sim_hash(uint64_t seed, int64_t a, int64_t b)
{
    const uint64_t first = sim_mix(seed + SIM_GOLDEN_RATIO * ((uint64_t)a + 1));
    return sim_mix(first + SIM_GOLDEN_RATIO * ((uint64_t)b + 1));
}

/* Maps the upper half of `bits` to a number below `bound`; zero if `bound` is. */
static inline uint32_t sim_below(uint64_t bits, uint32_t bound)
{
    return (uint32_t)(((bits >> 32) * bound) >> 32);
}

/* A seed for one named purpose, unrelated to those of other names. */
uint64_t sim_seed_for(uint64_t seed, const char *name);

/* The name has at most 15 characters. */
void sim_random_init(sim_random *stream, uint64_t seed, const char *name);

static inline uint64_t sim_random_next(sim_random *stream)
{
    stream->draws++;
    stream->state += SIM_GOLDEN_RATIO;
    return sim_mix(stream->state);
}

static inline uint32_t sim_random_below(sim_random *stream, uint32_t bound)
{
    return sim_below(sim_random_next(stream), bound);
}

/* From `low` to `high`, both included; they may be Q16.16. */
static inline int32_t sim_random_between(sim_random *stream, int32_t low, int32_t high)
{
    const uint64_t choices = (uint64_t)((int64_t)high - low) + 1;
    return (int32_t)(low + (int64_t)(((sim_random_next(stream) >> 32) * choices) >> 32));
}

/* sim_random_between, traced under the stream's name at the caller's line. For up to some hundreds
 * of draws a frame, on the thread that ticks. */
#define SIM_DRAW(recorder, stream, low, high)                                                      \
    sim_random_traced(recorder, stream, low, high, __FILE__, __LINE__)
int32_t sim_random_traced(retick_recorder *recorder, sim_random *stream, int32_t low, int32_t high,
                          const char *file, int32_t line);

/* Defines the state table `random`, whose rows are sim_random. */
retick_table sim_random_define(retick_recorder *recorder);

/* Names are not saved: load into streams that have been initialised. */
void sim_random_save(const sim_random *streams, size_t count, sim_writer *writer);
void sim_random_load(sim_random *streams, size_t count, sim_reader *reader);

#endif
