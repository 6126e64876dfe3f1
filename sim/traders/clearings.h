/* The places where a baked world has room for new villages. */
#ifndef SIM_TRADERS_CLEARINGS_H
#define SIM_TRADERS_CLEARINGS_H

#include "sim/traders/baked.h"

/* Adds them to the world, as settlements with no people. Without memory it returns false, and the
 * world may only be freed. */
bool traders_add_clearings(baked_world *baked, uint64_t seed);

#endif
