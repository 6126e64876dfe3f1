/* Bakes a proved world: strips it to what play needs. */
#ifndef SIM_TRADERS_BAKING_H
#define SIM_TRADERS_BAKING_H

#include "sim/settlers/world.h"
#include "sim/traders/baked.h"

/* The result has passed baked_check. On failure there is nothing to free. */
bool baked_from_proved(baked_world *baked, const world *proved, sim_error *error);

/* Bakes the proved world, and appends its body to `body`. */
bool baked_body_from_proved(sim_writer *body, const world *proved, sim_error *error);

#endif
