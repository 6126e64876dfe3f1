/* Runs one side or two, compares their logs while they run, and judges how they ended. */
#ifndef RTK_RUNNER_H
#define RTK_RUNNER_H

#include "replay/run/logs.h"

/* Zero means default. What it points to must outlive rtk_runner_run. */
typedef struct rtk_runner {
    const rtk_launch *sides[RTK_SIDES]; /* a side without one is not run */
    rtk_recorder_env env[RTK_SIDES];    /* left as a re-run of each side should have it */
    rtk_named_log log;          /* unless it has no path, each side must take all its inputs */
    rtk_named_log left_log;     /* compared in place of a left side that is not run */
    const rtk_log_range *range; /* the frames that each side must run; or null */
    const rtk_compare_options *compare;
    const rtk_control *control;
    rtk_scratch *scratch;
    rtk_bisect_progress progress; /* its stage and frames, for the control */
    bool to_the_end;              /* a difference stops nothing */
    bool range_suffices;          /* a side that has run the range may end as it likes */

    /* Set by rtk_runner_run. */
    rtk_run runs[RTK_SIDES];
    rtk_path dump_logs[RTK_SIDES]; /* of all frames, if checksums could not decide; or "" */
    rtk_run_report failure;        /* of the first side that failed, if rtk_run_failed says so */
} rtk_runner;

/* Returns once the runs have ended. Fails if a side did, unless they had differed by then. Of two
 * sides, one that ends well but before the other differs from it. With a null `finding` nothing is
 * compared; otherwise free it whatever the result. */
bool rtk_runner_run(rtk_runner *runner, rtk_finding *finding, rtk_error *error);

#endif
