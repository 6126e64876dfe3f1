/* Hazards: each swaps one phase for a version with one honest mistake, or adds a feature that has
 * one, for retick to find. Where the mistake is far from the desync, its lines are marked ORIGIN.
 * Nothing in this folder is an example to follow. */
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
extern const sim_hazard hazard_stale_cache;
extern const sim_hazard hazard_address_order;
extern const sim_hazard hazard_leftover;
extern const sim_hazard hazard_snapshot_gap;

#endif
