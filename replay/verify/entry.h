/* One log of a corpus while its runs are made and judged. Not for callers outside verify/. */
#ifndef RTK_VERIFY_ENTRY_H
#define RTK_VERIFY_ENTRY_H

#include "diff/open/opened_log.h"
#include "replay/run/replay.h"
#include "replay/verify/verify.h"
#include "support/os/output.h"

typedef struct rtk_attempt {
    rtk_scratch scratch;
    rtk_replay replay;
    bool compared;
    rtk_error error;
} rtk_attempt;

typedef struct rtk_entry {
    const rtk_verify_options *options;
    rtk_verified_log *result;
    bool ready;
    rtk_opened_log opened;
    rtk_log_range range;
    uint32_t snapshot_every;
    rtk_path default_program;
    const char *default_words[2];
    rtk_launch launches[RTK_MAX_PLATFORMS];
    rtk_attempt *attempts; /* by platform, then repeat */
} rtk_entry;

static inline rtk_attempt *rtk_entry_attempt(const rtk_entry *entry, size_t platform, size_t repeat)
{
    return &entry->attempts[platform * entry->options->repeat + repeat];
}

/* A log that cannot be a baseline is not `ready`, and its checks have failed. */
void rtk_entry_open(rtk_entry *entry);
/* Makes one of its attempts; any thread may make any. */
void rtk_entry_run(rtk_entry *entry, size_t index);
/* After all its attempts: fills in its checks and its status. */
void rtk_entry_judge(rtk_entry *entry);
void rtk_entry_close(rtk_entry *entry);

void rtk_check_fail(rtk_check *check, const rtk_error *error);

/* Copies a log into the entry's part of the folder of failures, as `name`.rtk. Returns its path; or
 * null, and warns the check, if it could not be kept. */
const char *rtk_entry_keep(const rtk_entry *entry, rtk_check *check, const char *log,
                           const char *name);

/* Writes a new baseline beside the old one, for rtk_output_commit, unless nothing has changed.
 * Fails if the new one would lose a frame or an input. */
bool rtk_entry_update(rtk_entry *entry, rtk_error *error);

#endif
