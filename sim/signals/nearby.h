/* Finds the emitters of one type that may reach a tile or its neighbours, a handful at a time. */
#ifndef SIM_SIGNALS_NEARBY_H
#define SIM_SIGNALS_NEARBY_H

#include "sim/signals/field.h"

enum { SIGNALS_NEARBY_CELLS = 4, SIGNALS_HANDFUL = 64 };

typedef struct signals_nearby {
    signals_entry found[SIGNALS_HANDFUL];
    uint32_t count;

    hex tile;
    const signals_bucket *buckets[SIGNALS_NEARBY_CELLS];
    uint32_t bucket; /* where the next handful starts */
    uint32_t entry;
} signals_nearby;

/* Finds the first handful. A wall has none, and a handful that is not full is the last. */
void signals_nearby_start(signals_nearby *near, const signals_field *field, uint32_t type,
                          hex tile);

/* Finds the next handful, and returns whether there was one. */
bool signals_nearby_next(signals_nearby *near, const signals_field *field);

/* Swaps the nearest of the handful, from `first` on, into that place and returns it. */
signals_entry signals_nearby_nearest(signals_nearby *near, uint32_t first);

#endif
