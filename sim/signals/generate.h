/* The starting map for a seed and a number of units. */
#ifndef SIM_SIGNALS_GENERATE_H
#define SIM_SIGNALS_GENERATE_H

#include "sim/core/random.h"
#include "sim/signals/world.h"

enum {
    SIGNALS_TILES_A_UNIT = 10,
    SIGNALS_MAX_UNITS = SIGNALS_MAX_SIDE * SIGNALS_MAX_SIDE / SIGNALS_TILES_A_UNIT
};

/* Walls on 11% of a plain map, in short runs, and patches of modifiers on about 2%. */
void signals_generate_ground(signals_map *map, sim_random *random);

/* Initialises a world with ground, chains of production whose signals are full-grown, and from 1 to
 * SIGNALS_MAX_UNITS units. Returns false without memory; the world can be freed either way. */
bool signals_generate(signals_world *world, uint32_t units, uint64_t seed, sim_simd simd);

#endif
