/* Finds the world of a match: in a file, in the log being replayed, or by generating one. */
#ifndef SIM_TRADERS_WORLD_SOURCE_H
#define SIM_TRADERS_WORLD_SOURCE_H

#include "sim/core/scenario.h"
#include "sim/traders/baked.h"

/* A log carries a world whose body is at most this large, and otherwise names it by its hash. */
enum { TRADERS_MOST_CARRIED = 2 << 20 };

/* Loads the world and adds it to the log's set-up. In a replay it must be the log's world. On
 * failure there is nothing to free. */
bool traders_find_world(baked_world *baked, uint64_t *hash, const sim_setup *setup,
                        const sim_host *host, sim_error *error);

#endif
