/* Runs the sides on a candidate log, and says whether they still show the fault. */
#ifndef RTK_TRIAL_H
#define RTK_TRIAL_H

#include "replay/run/logs.h"

typedef enum rtk_fault_kind {
    RTK_FAULT_NONE,
    RTK_FAULT_FIELD,  /* a field differs in the first frame that does */
    RTK_FAULT_ROWS,   /* which rows a table has, or their order */
    RTK_FAULT_TRACES, /* the traces, and no state */
    RTK_FAULT_FRAMES, /* a side skips a frame, or ends before the other */
    RTK_FAULT_OTHER,  /* the inputs, or only the checksum */
    RTK_FAULT_CRASH   /* a side dies by one signal, exits with one status, or hangs */
} rtk_fault_kind;

typedef struct rtk_fault {
    rtk_fault_kind kind;
    char table[RTK_MAX_NAME + 1];
    char field[RTK_MAX_NAME + 1];
    rtk_side side; /* that crashes */
    rtk_exit_status exit;
    bool hangs; /* it makes no more frames until its time is out */
} rtk_fault;

/* As JSON spells it: "field", "crash" and so on. */
const char *rtk_fault_name(rtk_fault_kind kind);

rtk_fault rtk_fault_of_divergence(const rtk_divergence *first);

/* Of the kind RTK_FAULT_NONE if the run neither crashed nor hung. */
rtk_fault rtk_fault_of_run(const rtk_run_report *report, rtk_side side);

/* Whether they are alike, on whichever side. */
bool rtk_same_fault(const rtk_fault *one, const rtk_fault *other);

typedef struct rtk_trial_setup {
    const rtk_launch *sides[RTK_SIDES]; /* without a right side, only a crash can be a fault */
    rtk_compare_options compare;
    rtk_control control;
} rtk_trial_setup;

typedef struct rtk_trial {
    bool shows_fault;
    int64_t frame;    /* the last that it needs */
    rtk_path witness; /* the log of a side that ran that far, or "" */
    double seconds;
    rtk_run_report failure; /* of a run that failed, whether or not that is the fault */
} rtk_trial;

/* With a fault of the kind RTK_FAULT_NONE, fills in the one that the log shows, if any, and fails
 * if the sides cannot be run or compared. Otherwise such a candidate merely shows no fault. */
bool rtk_trial_run(const rtk_trial_setup *setup, rtk_named_log log, rtk_fault *fault,
                   rtk_scratch *scratch, rtk_trial *trial, rtk_error *error);

#endif
