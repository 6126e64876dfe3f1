/* Looks into one match that failed: minimises it, and finds what the failure needs and its root. */
#ifndef RTK_SOAK_EXAMINE_H
#define RTK_SOAK_EXAMINE_H

#include "replay/soak/mutate.h"
#include "replay/soak/novelty.h"
#include "replay/soak/play.h"
#include "replay/soak/trigger.h"

/* A match of the current round. */
typedef struct rtk_played_match {
    rtk_variant variant;
    rtk_play_setup setup;
    rtk_play play;
    rtk_features features;
    bool is_settled; /* its failure has been counted */
} rtk_played_match;

typedef struct rtk_examination {
    rtk_played_match *played;
    rtk_soak_failure failure; /* its log lies in the scratch */
    rtk_trigger trigger;
    rtk_scratch scratch;
    bool failed;
    rtk_error error;
} rtk_examination;

/* Zero it and set `played`. Any thread may run it, with a CPU for sides that are pinned to one. */
void rtk_examination_run(rtk_examination *examination, uint32_t cpu);
void rtk_examination_free(rtk_examination *examination);

#endif
