/* Hazards: each swaps one phase for a version with one honest mistake, for retick to find. Nothing
 * in this folder is an example to follow. */
#ifndef SIM_HAZARDS_HAZARDS_H
#define SIM_HAZARDS_HAZARDS_H

#include "sim/boids/boids.h"
#include "sim/core/match.h"

/* Ends in null. */
extern const sim_hazard *const sim_hazards[];

extern const sim_hazard hazard_float;
extern const sim_hazard hazard_random;
extern const sim_hazard hazard_unordered;
extern const sim_hazard hazard_order;
extern const sim_hazard hazard_physics;
extern const sim_hazard hazard_view;

#endif
