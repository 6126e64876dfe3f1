/* Cuts frames and inputs from a log for as long as the same field still diverges, or the program
 * still crashes, until no single input can go. */
#ifndef RTK_MINIMIZE_H
#define RTK_MINIMIZE_H

#include "replay/minimize/cut.h"
#include "replay/minimize/trial.h"

typedef enum rtk_minimize_stop {
    RTK_MINIMIZE_MINIMAL, /* no single input can go */
    RTK_MINIMIZE_OUT_OF_TIME,
    RTK_MINIMIZE_CANCELLED
} rtk_minimize_stop;

typedef struct rtk_minimization {
    rtk_fault fault;
    rtk_log_extent before;
    rtk_log_extent after; /* the best so far; the fault shows in its last frame */
    bool has_checksums;   /* those of the left side, or of the side that does not crash */
    uint64_t trials;
    rtk_minimize_stop stop;
    rtk_run_report failure; /* of the run that made the call fail, if rtk_run_failed says so */
} rtk_minimization;

typedef struct rtk_minimize_options {
    rtk_named_log log;
    rtk_trial_setup trial; /* with no time-out, one is made from how long the first trial took */
    double budget_seconds; /* zero for none */
    bool keep_timing;      /* never cut idle frames from between inputs */
    bool inputs_only;      /* the best is always a cut of `log`, and never a side's own log */

    /* Called after each trial. `best` is a whole log if there is a new best, and otherwise null.
     * Returning false fails the minimization. */
    bool (*report)(const rtk_minimization *state, const char *best, void *user, rtk_error *error);
    void *user;
} rtk_minimize_options;

/* Fails if the log shows no fault. Running out of time or being cancelled later is no failure. */
bool rtk_minimize(const rtk_minimize_options *options, rtk_minimization *result, rtk_error *error);

#endif
