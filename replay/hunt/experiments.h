/* The table of experiments. */
#ifndef RTK_EXPERIMENTS_H
#define RTK_EXPERIMENTS_H

#include "replay/hunt/pinned_run.h"

typedef struct rtk_experiment_def {
    const char *name;
    const char *varied;
    rtk_cause cause;
    bool flaky;   /* its runs differ among themselves, so it is tried several times */
    bool rewinds; /* it loads an earlier frame behind the game's back */
    bool alone;   /* it needs the machine to itself */

    /* Why it cannot run, or null. */
    const char *(*obstacle)(const rtk_pinned_run *pinned);

    /* Sets the conditions of one of its variants; false past the last. */
    bool (*vary)(rtk_conditions *conditions, const rtk_pinned_run *pinned, uint32_t variant);

    const char *variable; /* of the user's */
} rtk_experiment_def;

/* In the order in which their hits explain each other. The first is "pinned". */
extern const rtk_experiment_def rtk_experiment_defs[];
extern const size_t rtk_experiment_def_count;

rtk_experiment_def rtk_experiment_for_variable(const char *variable);

#endif
