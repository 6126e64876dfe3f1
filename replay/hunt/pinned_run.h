/* What all the experiments of a hunt share: the pins, the pinned run, and what it showed of the
 * program. After rtk_pinned_run_init, any thread may read it. */
#ifndef RTK_PINNED_RUN_H
#define RTK_PINNED_RUN_H

#include "replay/hunt/conditions.h"
#include "replay/hunt/hunt.h"
#include "replay/run/runner.h"

enum { RTK_MAX_REJOINS = 6 };

typedef struct rtk_pinned_run {
    const rtk_hunt_options *options;
    rtk_log_range range;
    rtk_recorder_env env;
    rtk_control control;
    rtk_pins pins;
    rtk_path clock_library;
    const char *no_clock_reason;
    rtk_odd_locale locale;

    bool on_glibc;
    bool on_x86;
    bool has_own_malloc;
    bool has_sanitizer;
    bool can_restore;
    bool has_threads;
    rtk_path pinned_log;

    rtk_path snapshot_log; /* the same inputs, with snapshots before `rejoin_frames` */
    int64_t rejoin_frames[RTK_MAX_REJOINS];
    uint32_t rejoin_count;

    rtk_scratch scratch;
} rtk_pinned_run;

/* Finds out what can be pinned, and makes the pinned run. `failure` gets the report of a run that
 * failed. It must not move afterwards; free it whatever the result. */
bool rtk_pinned_run_init(rtk_pinned_run *pinned, const rtk_hunt_options *options,
                         rtk_run_report *failure, rtk_error *error);
void rtk_pinned_run_free(rtk_pinned_run *pinned);

/* A runner that replays the hunt's frames on the right side. */
rtk_runner rtk_hunt_runner(const rtk_pinned_run *pinned, const rtk_launch *launch,
                           rtk_scratch *scratch);

/* Whether the options leave an experiment in. */
bool rtk_hunt_wants(const rtk_hunt_options *options, const char *name);

#endif
