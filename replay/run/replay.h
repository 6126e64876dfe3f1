/* Runs a program on a log's inputs and compares it with the log as it goes. At a difference it
 * re-runs for a dump of that frame, so that even a log of checksums yields row and value. */
#ifndef RTK_REPLAY_H
#define RTK_REPLAY_H

#include "replay/run/logs.h"

/* Zero means default. */
typedef struct rtk_replay_options {
    rtk_named_log log; /* a plain log of any level */
    const rtk_launch *launch;
    rtk_compare_options compare; /* with `from`, it starts from the log's nearest snapshot */
    rtk_control control;

    /* With `whole`, a difference does not stop the run, and its log is made as asked here. */
    bool whole;
    const char *record; /* where; default: the scratch folder */
    retick_level level; /* `inputs` is recorded as `checksums`, so that it can be compared */
    uint32_t every;
    bool full_hashes;
    uint32_t snapshot_every;

    bool skip_values; /* no re-run for a dump */
} rtk_replay_options;

typedef struct rtk_replay {
    rtk_finding finding; /* the log is its left side */
    rtk_run_report run;  /* it may have failed after a divergence, which is then a warning */
    rtk_log_range range;
    rtk_path run_log;
    rtk_path all_dumps_log; /* a second run, if checksums could not decide; or "" */
    rtk_path dump_log;      /* has dumps around a divergence; "" if there is none */
} rtk_replay;

/* Fails if the program does, unless it diverged first. Its logs are left in `scratch`. Free the
 * finding whatever the result. */
bool rtk_replay_log(const rtk_replay_options *options, rtk_scratch *scratch, rtk_replay *replay,
                    rtk_error *error);

/* The program to run when the user names none: only a log of retick-sim has one, the retick-sim
 * beside the running program. Nothing else is ever taken from a log. */
bool rtk_default_program(const rtk_log *log, rtk_path *program, rtk_error *error);

#endif
