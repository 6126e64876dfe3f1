/* Tells the noise in a program's state, such as a profiler's timer, from a desync with itself. */
#ifndef RTK_NOISE_H
#define RTK_NOISE_H

#include "replay/attach/survey.h"

typedef enum rtk_slot_verdict {
    RTK_SLOT_STEADY,  /* it is the same in every run */
    RTK_SLOT_NOISE,   /* it differs, and nothing is computed from it */
    RTK_SLOT_UNSTABLE /* it differs, and is state of the game or feeds some */
} rtk_slot_verdict;

/* Set the first six, and zero the rest. */
typedef struct rtk_noise_search {
    const rtk_launch *launch;
    rtk_recorder_env env; /* replays a log */
    const rtk_control *control;
    rtk_scratch *scratch;
    rtk_globals_survey natural; /* of a plain run with a heap of zeros, or else empty */
    double natural_seconds;

    rtk_globals_survey pinned;
    rtk_slot_verdict *verdicts; /* for each slot of `natural` */
    bool reads_unset_heap;      /* what fills new blocks changes the state */
    rtk_run_report failure;     /* of a run that gave no frames */

    /* Private. */
    rtk_globals_survey other;
    bool *is_unrepeatable;
    double patience;
    unsigned runs;
} rtk_noise_search;

/* Searches for up to two programs, with their first runs side by side. Free them whatever the
 * result. */
bool rtk_noise_search_run(rtk_noise_search *searches, size_t count, rtk_error *error);
void rtk_noise_search_free(rtk_noise_search *search);

#endif
