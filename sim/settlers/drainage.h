/* Makes water run downhill from every cell to the sea or the map's edge. */
#ifndef SIM_SETTLERS_DRAINAGE_H
#define SIM_SETTLERS_DRAINAGE_H

#include "sim/core/pool.h"
#include "sim/settlers/land.h"

/* The cells that are not sea, each after the one that it drains into. Free `cells`. */
typedef struct drainage_order {
    uint32_t *cells;
    size_t count;
} drainage_order;

/* A priority flood. On entry `altitude` is zero in the sea and positive elsewhere. Raises each
 * hollow to its spill height, and leaves the depth that it added in `discharge`. Sets `flow`, along
 * the drowned valleys within a hollow. False if there is no memory. */
bool drainage_flood(world_land *land, drainage_order *order);

/* After the flood: turns each cell that has a lower neighbour down a steep way, such that rivers
 * wind and never cross. */
void drainage_steepen(world_land *land, uint32_t seed, sim_pool *pool);

/* Given each cell's own water in `discharge`, adds that of all the cells upstream. */
void drainage_accumulate(world_land *land, const drainage_order *order);

#endif
