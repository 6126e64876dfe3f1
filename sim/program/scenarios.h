/* The scenarios that retick-sim runs. */
#ifndef SIM_PROGRAM_SCENARIOS_H
#define SIM_PROGRAM_SCENARIOS_H

#include "sim/core/scenario.h"

/* Ends in null. */
extern const sim_scenario *const sim_scenarios[];

#endif
