/* The table of scenarios. */
#include "sim/program/scenarios.h"

const sim_scenario *const sim_scenarios[] = {
    NULL,
};
