/* The table of experiments. */
#ifndef RTK_EXPERIMENTS_H
#define RTK_EXPERIMENTS_H

#include "replay/hunt/pinned_run.h"

typedef struct rtk_experiment_def {
    const char *varied;
    const char *values; /* to try in turn, between spaces; or null */
    const char *others; /* more that a player's machine may have had; or null */

    /* Why it cannot run, or null. */
    const char *(*obstacle)(const rtk_pinned_run *pinned);

    const char *variable; /* of the user's */
    rtk_variation variation;
    rtk_cause cause;
    uint32_t seeds;   /* tried after the values, for each of --repeats */
    uint32_t use;     /* without this of RTK_USED_*, one try is enough */
    bool flaky;       /* its runs differ among themselves, so its seeds only count tries */
    bool rewinds;     /* it loads an earlier frame behind the game's back */
    bool alone;       /* it needs the machine to itself */
    bool needs_check; /* a run without a difference counts only if the library saw it take effect */
} rtk_experiment_def;

/* In the order in which their hits explain each other. The first is "pinned". */
extern const rtk_experiment_def rtk_experiment_defs[RTK_VARY_COUNT];

rtk_experiment_def rtk_experiment_for_variable(const char *variable);
const char *rtk_experiment_name(const rtk_experiment_def *def);

/* Adds one of its variants to `conditions`. False past the last. */
bool rtk_experiment_variant(const rtk_experiment_def *def, const rtk_pinned_run *pinned,
                            uint32_t variant, rtk_conditions *conditions);

/* The same for the `index`th of some values. */
bool rtk_experiment_value(const rtk_experiment_def *def, const char *values, uint32_t index,
                          rtk_conditions *conditions);

/* Fails for a name that is no experiment's. */
bool rtk_experiments_check(const char *const *names, size_t count, rtk_error *error);

#endif
