/* One log of a corpus while its runs are made and judged. Not for callers outside verify/. */
#ifndef RTK_VERIFY_BASELINE_H
#define RTK_VERIFY_BASELINE_H

#include "diff/open/opened_log.h"
#include "replay/run/replay.h"
#include "replay/verify/verify.h"
#include "support/os/output.h"

typedef struct rtk_baseline_run {
    rtk_scratch scratch;
    rtk_replay replay;
    bool compared;
    rtk_error error;
} rtk_baseline_run;

typedef struct rtk_baseline {
    const rtk_verify_options *options;
    rtk_verified_log *result;
    bool ready;
    rtk_opened_log opened;
    rtk_log_range range;
    uint32_t snapshot_every;
    rtk_path default_program;
    const char *default_words[2];
    rtk_launch launches[RTK_MAX_PLATFORMS];
    rtk_baseline_run *attempts; /* by platform, then repeat */
} rtk_baseline;

static inline rtk_baseline_run *rtk_baseline_attempt(const rtk_baseline *baseline, size_t platform,
                                                     size_t repeat)
{
    return &baseline->attempts[platform * baseline->options->repeat + repeat];
}

/* A log that cannot be a baseline is not `ready`, and its checks have failed. */
void rtk_baseline_open(rtk_baseline *baseline);
/* Makes one of its attempts; any thread may make any. */
void rtk_baseline_replay(rtk_baseline *baseline, size_t index);
/* After all its attempts: fills in its checks and its status. */
void rtk_baseline_judge(rtk_baseline *baseline);
void rtk_baseline_close(rtk_baseline *baseline);

void rtk_check_fail(rtk_check *check, const rtk_error *error);

/* Copies a log into the baseline's part of the folder of failures, as `name`.rtk. Returns its path;
 * or null, and warns the check, if it could not be kept. */
const char *rtk_baseline_keep(const rtk_baseline *baseline, rtk_check *check, const char *log,
                              const char *name);

/* Writes a new baseline beside the old one, for rtk_output_commit, unless nothing has changed.
 * Fails if the new one would lose a frame or an input. */
bool rtk_baseline_update(rtk_baseline *baseline, rtk_error *error);

#endif
