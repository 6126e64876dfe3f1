/* An emitter's past, in a fixed number of batches of pulses. They run from the newest back, without
 * overlap. The newest is exact, and older ones stand for more and more starts and stops. */
#ifndef SIM_SIGNALS_BATCHES_H
#define SIM_SIGNALS_BATCHES_H

#include "sim/signals/kernel.h"

#define SIGNALS_STILL_ON INT32_MAX

enum { SIGNALS_BATCHES = 5, SIGNALS_RATE_BITS = 12, SIGNALS_FULL_RATE = 1 << SIGNALS_RATE_BITS };

/* Pulses given off at one rate over a span of ticks. An unused batch is all zero. */
typedef struct signals_batch {
    int32_t from;
    int32_t until; /* or SIGNALS_STILL_ON */
    uint32_t rate;
} signals_batch;

/* Starts a stopped emitter again. If no batch is free, two become one. */
void signals_batches_restart(signals_batch batches[SIGNALS_BATCHES], const signals_kernel *kernel,
                             int32_t now);

/* Whether they keep to all that is said above. */
bool signals_batches_sound(const signals_batch batches[SIGNALS_BATCHES], int32_t now);

#endif
