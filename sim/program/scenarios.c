/* The table of scenarios. */
#include "sim/program/scenarios.h"

#include "sim/boids/boids.h"
#include "sim/signals/signals.h"

const sim_scenario *const sim_scenarios[] = {
    &boids_scenario,
    &signals_scenario,
    NULL,
};
