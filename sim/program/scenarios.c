/* The table of scenarios. */
#include "sim/program/scenarios.h"

#include "sim/boids/boids.h"

const sim_scenario *const sim_scenarios[] = {&boids_scenario,
#include "sim/signals/signals.h"

                                             const sim_scenario *const sim_scenarios[] = {
                                                 &signals_scenario,
                                                 NULL,
                                             };
