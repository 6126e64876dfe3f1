/* `retick-sim traders`. Its state is a traders_game. sim/docs/traders.md has the rules. */
#ifndef SIM_TRADERS_SCENARIO_H
#define SIM_TRADERS_SCENARIO_H

#include "sim/core/scenario.h"

extern const sim_scenario traders_scenario;

#endif
