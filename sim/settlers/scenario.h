/* `retick-sim settlers`: proves a fractal island, a frame a generation. */
#ifndef SIM_SETTLERS_SCENARIO_H
#define SIM_SETTLERS_SCENARIO_H

#include "sim/core/scenario.h"

/* Its state is a settlers_game, and its commands are settlers_command. */
extern const sim_scenario settlers_scenario;

#endif
