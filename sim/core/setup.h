/* Settles a match's set-up from the flags or from a log, and checks it. */
#ifndef SIM_CORE_SETUP_H
#define SIM_CORE_SETUP_H

#include "sim/core/match.h"

/* The logs that a match opened now would read and write, or null. The environment overrides `desc`,
 * and opening a match clears it. */
const char *sim_replay_path(const sim_match_desc *desc);
const char *sim_record_path(const sim_match_desc *desc);

/* Checks the flags of a match that is no replay, without touching a log. */
bool sim_setup_check(const sim_match_desc *desc, sim_error *error);

/* Records the set-up that `desc` asks for, or in a replay reads the log's. Returns its scenario,
 * or null if this program cannot run it. */
const sim_scenario *sim_setup_settle(sim_setup *setup, const sim_match_desc *desc,
                                     retick_recorder *recorder, sim_error *error);

/* Fills in the host's SIMD and world, and the hazard, if the scenario has what `desc` names. */
bool sim_host_configure(sim_host *host, sim_hazard *hazard, const sim_scenario *scenario,
                        const sim_match_desc *desc, sim_error *error);

/* Ties a snapshot to its set-up. The number of frames is left out: no state depends on it. */
uint64_t sim_setup_digest(const sim_setup *setup);

#endif
