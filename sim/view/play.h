/* --play: a match in the terminal, played by hand and recorded, or played back from a log. */
#ifndef SIM_VIEW_PLAY_H
#define SIM_VIEW_PLAY_H

#include "sim/core/match.h"

/* Runs `rate` ticks a second until the player quits, and then says where the log is. */
bool sim_play(const sim_match_desc *desc, uint32_t rate, sim_error *error);

#endif
