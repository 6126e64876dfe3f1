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
    rtk_path locale_folder;
    rtk_locale locale;
    bool has_locale;

    bool on_glibc;
    bool on_x86;
    bool can_restore;
    uint32_t used;         /* of RTK_USED_*; all that cannot be ruled out */
    rtk_path first_log;    /* of a run without the library, which looks between frames too */
    rtk_path race_reports; /* ThreadSanitizer's from that run: this, a dot and a process id */
    rtk_path pinned_log;

    rtk_path snapshot_log; /* the same inputs, with snapshots before `rejoin_frames` */
    int64_t rejoin_frames[RTK_MAX_REJOINS];
    uint32_t rejoin_count;
    uint32_t snapshot_every;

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

/* Why a condition took no effect in a run, as the library saw from inside it. RTK_NONE if all did;
 * RTK_FAILED if the run does not say. */
rtk_found rtk_find_ineffective_condition(const char *run_log, rtk_error *reason);

/* Whether the options leave an experiment in. */
bool rtk_hunt_wants(const rtk_hunt_options *options, const char *name);

#endif
