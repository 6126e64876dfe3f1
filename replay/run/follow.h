/* Compares the logs of programs while they run, and stops them at the first difference. */
#ifndef RTK_FOLLOW_H
#define RTK_FOLLOW_H

#include "replay/run/logs.h"

typedef struct rtk_follow {
    rtk_named_log
        recorded;  /* the left side if it has a path; `runs` is then the right side alone */
    rtk_run *runs; /* started */
    const rtk_compare_options *compare;
    const rtk_control *control;
    rtk_bisect_progress progress; /* its stage and range */
    bool to_the_end;              /* a difference stops nothing */
} rtk_follow;

/* Returns once every run has ended, with what their logs show. If a run fails, the other is stopped
 * as soon as it has come as far. Free the finding whatever the result. */
bool rtk_follow_runs(const rtk_follow *follow, rtk_finding *finding, rtk_error *error);

/* Waits for runs without comparing them, and reports how far they are. */
void rtk_await_runs(rtk_run *runs, size_t count, const rtk_control *control,
                    rtk_bisect_progress progress);

/* Nothing known but the stage and its frames. */
rtk_bisect_progress rtk_bisect_progress_of(rtk_stage stage, int64_t first_frame,
                                           int64_t last_frame);

/* Copies a failed run's report and error. Always false. */
bool rtk_fail_with_run(rtk_run_report *failure, const rtk_run *run, rtk_error *error);

#endif
