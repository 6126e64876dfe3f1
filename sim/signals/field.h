/* The lazy signal field. Nothing is stored per tile and type: a lookup sums the emitters in reach,
 * each by the shortest path to it. Lookups only read, so any number of threads may make them. */
#ifndef SIM_SIGNALS_FIELD_H
#define SIM_SIGNALS_FIELD_H

#include "sim/signals/emitters.h"
#include "sim/signals/paths.h"

#define SIGNALS_NO_TYPE UINT32_MAX

typedef struct signals_field {
    signals_map map;
    signals_emitters emitters;
    int32_t now; /* in ticks */
    signals_kernel *kernel;
    const signals_paths *paths;
} signals_field;

/* A plain and silent map. Returns false without memory; the field can be freed either way. */
bool signals_field_init(signals_field *field, int32_t side, uint32_t type_count, sim_simd simd);
void signals_field_free(signals_field *field);

/* Starts or stops a signal now. At most two may be on at a time on one tile. Returns false without
 * memory. */
bool signals_field_switch(signals_field *field, uint32_t type, hex tile, bool on);

/* In all lookups a pulse is 1 << SIGNALS_PULSE_BITS, and a wall or a tile off the map has none. */

uint64_t signals_field_value(const signals_field *field, uint32_t type, hex tile);

/* Value and gradient: the signal on each neighbour, and at HEX_HERE on the tile. All are zero if
 * the tile is a wall. */
void signals_field_sense(const signals_field *field, uint32_t type, hex tile,
                         uint64_t values[HEX_AROUND]);

/* The first of the strongest directions, or HEX_HERE on a peak or a plateau. */
uint32_t signals_uphill(const uint64_t values[HEX_AROUND]);

/* signals_uphill of signals_field_sense. It reads the nearest emitters first, and stops once the
 * others cannot change the answer. */
uint32_t signals_field_climb(const signals_field *field, uint32_t type, hex tile);

/* A hint that this lookup comes soon. The tile is on the map. */
void signals_field_expect(const signals_field *field, uint32_t type, hex tile);

/* Whether an emitter that is on gives the tile anything. */
bool signals_field_reaches(const signals_field *field, uint32_t type, hex tile);

/* Finds the emitter that is on and gives the tile the most. Ties go to the first in map order. */
bool signals_field_strongest(const signals_field *field, uint32_t type, hex tile, hex *source);

/* The first step of a shortest path, or HEX_HERE if there is none in reach. */
uint32_t signals_field_toward(const signals_field *field, hex source, hex tile);

/* The value of every type on the tile. Returns their sum. */
uint64_t signals_field_all(const signals_field *field, hex tile, uint64_t *values);

/* Draws a type with a chance in proportion to its value on the tile, or SIGNALS_NO_TYPE if all are
 * silent. The same `seed` gives the same draw. */
uint32_t signals_field_draw(const signals_field *field, hex tile, uint64_t seed);

#endif
