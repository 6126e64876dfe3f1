/* Small maps for the tests of Signals, and a plain search to check paths against. */
#ifndef TESTS_SIM_SIGNALS_SCENES_H
#define TESTS_SIM_SIGNALS_SCENES_H

#include "sim/signals/generate.h"
#include "sim/signals/signals.h"
#include "sim/signals/structures.h"

#define PULSE ((double)(1 << SIGNALS_PULSE_BITS))
#define UNREACHED UINT32_MAX

void open_field(signals_field *field, int32_t side, uint32_t types);

/* An emitter that has been on for ever. */
void add_grown_emitter(signals_field *field, uint32_t type, hex tile);

hex random_tile(const signals_map *map, sim_random *random);
void scatter_ground(signals_map *map, signals_ground ground, uint32_t percent, sim_random *random);

/* Walls a whole column, which no step can cross. */
void wall_column(signals_map *map, int32_t q);

/* Walls the map and digs a winding maze with no loops. Tiles with both coordinates even are open.
 */
void dig_maze(signals_map *map, uint64_t seed);

/* The steps from `start` to each tile, by a queue. The caller frees them. */
uint32_t *steps_from(const signals_map *map, hex start);

/* A plain map with one family of items, and all units on `start`. */
void open_world(signals_world *world, int32_t side, uint32_t units, hex start);
void obey(signals_world *world, signals_action action, hex tile, uint32_t item);
void run_ticks(signals_world *world, uint32_t ticks);
void run_bot(signals_world *world, sim_pool *pool, uint32_t ticks);

/* A hash of the world's snapshot. */
uint64_t digest_of(const signals_world *world);

#endif
