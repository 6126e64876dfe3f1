/* Matches of boids for the tests. */
#ifndef TESTS_SIM_BOIDS_FIXTURE_H
#define TESTS_SIM_BOIDS_FIXTURE_H

#include "sim/boids/boids.h"
#include "sim/core/match.h"

/* Opens an open-ended match of boids; `desc` says only what is special about it. */
boids_world *open_boids(sim_match *match, sim_match_desc desc);
void close_boids(sim_match *match);

void run_idle(sim_match *match, int32_t frames);
void run_bot(sim_match *match, int32_t frames);
void give_order(sim_match *match, boids_action action, int32_t amount);

/* Compares the rows themselves, so that it does not rely on `save`. */
bool same_state(const boids_world *a, const boids_world *b);

double metres_between(sim_vector a, sim_vector b);

#endif
