/* One emitter's pulses as they are now: a weighted sum of rows of the kernel's table. */
#ifndef SIM_SIGNALS_PULSES_H
#define SIM_SIGNALS_PULSES_H

#include "sim/signals/field.h"

/* Each batch has two ends, and each end lies between two age bins. */
enum { SIGNALS_MAX_TERMS = SIGNALS_BATCHES * 4 };
enum { SIGNALS_WEIGHT_BITS = SIGNALS_RATE_BITS + SIGNALS_BLEND_BITS + SIGNALS_GAIN_BITS };

typedef struct signals_pulses {
    const uint32_t *rows[SIGNALS_MAX_TERMS];
    int32_t weights[SIGNALS_MAX_TERMS];
    uint32_t count;
} signals_pulses;

/* Adds all that an emitter would have given off at `rate` over the last `age` ticks. */
static inline void signals_pulses_add(signals_pulses *pulses, const signals_kernel *kernel,
                                      uint32_t age, int32_t rate)
{
    const signals_age place = kernel->ages[age];
    const uint32_t count = pulses->count;
    pulses->rows[count] = kernel->built_up[place.bin];
    pulses->weights[count] = rate * ((1 << SIGNALS_BLEND_BITS) - place.blend);
    pulses->rows[count + 1] = kernel->built_up[place.bin + 1];
    pulses->weights[count + 1] = rate * place.blend;
    pulses->count = count + 2;
}

/* A batch is an emitter that began at its start, less one that began at its end. */
static inline void signals_pulses_init(signals_pulses *pulses, const signals_field *field,
                                       const signals_emitter *emitter)
{
    const uint32_t gain = signals_map_gain(&field->map, emitter->tile);
    pulses->count = 0;
    for (uint32_t i = 0; i < SIGNALS_BATCHES && emitter->batches[i].rate != 0; i++) {
        const signals_batch batch = emitter->batches[i];
        const uint32_t youngest = signals_age_of(batch.until, field->now);
        if (youngest == SIGNALS_MAX_AGE) {
            break;
        }
        const int32_t rate = (int32_t)(batch.rate * gain);
        signals_pulses_add(pulses, field->kernel, signals_age_of(batch.from, field->now), rate);
        if (youngest != 0) {
            signals_pulses_add(pulses, field->kernel, youngest, -rate);
        }
    }
}

/* The signal at `offset` from the emitter by a path of `steps`, before the modifier there. */
static inline uint64_t signals_pulses_at(const signals_pulses *pulses, const signals_kernel *kernel,
                                         hex offset, uint32_t steps)
{
    if (steps > SIGNALS_REACH) {
        return 0;
    }
    const uint32_t square = signals_kernel_square(kernel, offset, steps);
    int64_t sum = 0;
    for (uint32_t i = 0; i < pulses->count; i++) {
        sum += (int64_t)pulses->weights[i] * pulses->rows[i][square];
    }
    return (uint64_t)sum >> SIGNALS_WEIGHT_BITS;
}

/* Adds the same at the end of a route and on its neighbours. */
static inline void signals_pulses_around(const signals_pulses *pulses, const signals_kernel *kernel,
                                         hex offset, signals_route route, uint64_t sums[HEX_AROUND])
{
    uint32_t squares[HEX_AROUND];
    uint64_t in_reach[HEX_AROUND];
    SIGNALS_UNROLL
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        const uint32_t steps = signals_route_steps(route, direction);
        in_reach[direction] = steps <= SIGNALS_REACH ? UINT64_MAX : 0;
        squares[direction] =
            steps <= SIGNALS_REACH
                ? signals_kernel_square(kernel, hex_neighbour(offset, direction), steps)
                : 0;
    }
    int64_t parts[HEX_AROUND] = {0};
    for (uint32_t i = 0; i < pulses->count; i++) {
        SIGNALS_UNROLL
        for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
            parts[direction] += (int64_t)pulses->weights[i] * pulses->rows[i][squares[direction]];
        }
    }
    SIGNALS_UNROLL
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        sums[direction] +=
            ((uint64_t)parts[direction] & in_reach[direction]) >> SIGNALS_WEIGHT_BITS;
    }
}

/* The signal by one path from one emitter to one tile. */
static inline uint64_t signals_emitter_gives(const signals_field *field,
                                             const signals_emitter *emitter, hex tile,
                                             uint32_t steps)
{
    signals_pulses pulses;
    signals_pulses_init(&pulses, field, emitter);
    return signals_pulses_at(&pulses, field->kernel, hex_minus(tile, emitter->tile), steps);
}

/* Applies the modifier of the tile on which a signal is sensed. */
static inline uint64_t signals_sensed(const signals_field *field, hex tile, uint64_t value)
{
    return value * signals_map_gain(&field->map, tile) >> SIGNALS_GAIN_BITS;
}

#endif
