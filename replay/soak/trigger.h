/* What a failure needs of a match: some inputs in some order, of which only some values matter. */
#ifndef RTK_SOAK_TRIGGER_H
#define RTK_SOAK_TRIGGER_H

#include "replay/minimize/trial.h"
#include "replay/soak/sources.h"

typedef struct rtk_trigger {
    rtk_soak_match match; /* a minimal one */
    rtk_number_map loose; /* its values that could be others */
} rtk_trigger;

/* Tries other values in the place of each of the match's, until the control cancels. `log` is the
 * match as a log, on which the sides show the fault. False without memory. */
bool rtk_trigger_loosen(rtk_trigger *trigger, const rtk_game_inputs *game, rtk_named_log log,
                        const rtk_trial_setup *sides, const rtk_fault *fault);

/* Whether the frames of a match hold the trigger's inputs in its order, with any others between. */
bool rtk_trigger_is_in(const rtk_trigger *trigger, const rtk_soak_match *match);

void rtk_trigger_free(rtk_trigger *trigger);

#endif
