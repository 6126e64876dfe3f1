/* The table of scenarios. */
#include "sim/program/scenarios.h"

#include "sim/boids/boids.h"
#include "sim/settlers/scenario.h"
#include "sim/signals/signals.h"
#include "sim/traders/scenario.h"

const sim_scenario *const sim_scenarios[] = {
    &boids_scenario, &signals_scenario, &settlers_scenario, &traders_scenario, NULL,
};
