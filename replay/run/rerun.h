/* Runs programs again for dumps of a few frames, and checks that each repeats its first run. */
#ifndef RTK_RERUN_H
#define RTK_RERUN_H

#include "replay/run/runner.h"

/* A program that has run once. */
typedef struct rtk_rerun {
    const rtk_launch *launch;
    rtk_recorder_env first_env;
    const char *first_log;
    const char *snapshot_log; /* replayed from its nearest snapshot instead; or null */

    /* Set by rtk_rerun_window. */
    rtk_run run;
    rtk_recorder_env env;
    int64_t unrepeated_frame; /* the first that differs from the first run; or RTK_NO_FRAME */
    bool from_snapshot;
    bool snapshot_failed; /* it did not repeat itself from a snapshot, so none is used again */
} rtk_rerun;

typedef struct rtk_window {
    int64_t from;
    int64_t to;
    int64_t needed;      /* a run that fails before it has finished this frame has failed */
    int64_t probe_frame; /* or RTK_NO_FRAME */
    uint32_t every; /* how the frames before the window are sampled; zero as in the first run */
    const rtk_compare_options *compare;
    const rtk_control *control;
    rtk_scratch *scratch;
    rtk_bisect_progress progress;
} rtk_window;

/* Runs one or two programs at once. One that starts from a snapshot and then fails or differs from
 * its first run is run again from the start, since a snapshot may lack some state. If a run fails,
 * `failure` gets its report. */
bool rtk_rerun_window(rtk_rerun *reruns, size_t count, const rtk_window *window,
                      rtk_run_report *failure, rtk_error *error);

/* Gives a finding made from re-runs what only the first, whole comparison knows. */
void rtk_finding_take_extent(rtk_finding *finding, const rtk_finding *first);

/* A launch's command line, in the finding's memory. */
const char *rtk_launch_describe(const rtk_launch *launch, rtk_finding *finding);

/* Warns of a program that did not repeat itself, or only from the start. */
void rtk_rerun_remark(const rtk_rerun *rerun, rtk_finding *finding);

#endif
