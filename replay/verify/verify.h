/* Replays a corpus of baselines on one or more platforms, and judges each log. */
#ifndef RTK_VERIFY_H
#define RTK_VERIFY_H

#include "diff/compare/compare.h"
#include "diff/compare/verdict.h"
#include "replay/run/run.h"
#include "support/os/output.h"

enum { RTK_MAX_PLATFORMS = 64, RTK_MAX_REPEAT = 1000, RTK_MAX_JOBS = 256 };

typedef struct rtk_platform {
    const char *name;  /* it names files too */
    rtk_launch launch; /* with neither arguments nor a command, each log's default program */
} rtk_platform;

typedef struct rtk_verify_options {
    const char *const *logs;
    size_t log_count;
    const rtk_paths *skipped; /* what else the corpus holds, for the report; may be null */
    const rtk_platform *platforms;
    size_t platform_count;
    uint32_t repeat; /* runs of each log on each platform */
    uint32_t jobs;   /* runs at a time */
    rtk_compare_options compare;
    double timeout_seconds;
    double root_seconds;     /* for the root of each disagreement; zero for no search */
    const char *source_root; /* see rtk_line_query */
    const char *keep;        /* the folder for the logs of failures, or null */
    bool update;             /* renew the baselines, if all runs of every log agree */
    rtk_progress progress;
} rtk_verify_options;

/* How one log fared on one platform. */
typedef enum rtk_check_result {
    RTK_CHECK_PASSED,
    RTK_CHECK_DIVERGED,  /* from the baseline */
    RTK_CHECK_DISAGREES, /* with another platform, in something that the baseline does not hold */
    RTK_CHECK_UNSTABLE,  /* its own runs differ */
    RTK_CHECK_INCONCLUSIVE, /* no difference was seen, but a finding has a gap */
    RTK_CHECK_FAILED        /* it could not be run or compared */
} rtk_check_result;

/* Two kept logs, for `retick tui`; null if there are none. */
typedef struct rtk_kept_pair {
    const char *logs[RTK_SIDES];
} rtk_kept_pair;

/* Its text lives in `finding`. */
typedef struct rtk_check {
    rtk_check_result result;
    rtk_finding finding; /* the baseline is left; of the first run that diverged, if any did */
    rtk_kept_pair kept;
    uint64_t frames_compared; /* with the baseline, in all its runs */
    double seconds;

    int32_t group; /* platforms that agree share one, counted from 0; or RTK_UNKNOWN */
    int32_t peer;  /* the left side of `disagreement`: a platform, maybe itself; or RTK_UNKNOWN */
    rtk_finding disagreement;
    rtk_kept_pair kept_disagreement;

    const char *error;   /* if it is inconclusive or has failed */
    rtk_outcome outcome; /* with RTK_CHECK_FAILED, as is the next */
    const char *output;
} rtk_check;

static inline bool rtk_check_in_trouble(const rtk_check *check)
{
    return check->result >= RTK_CHECK_INCONCLUSIVE;
}

/* How one log fared on all of them; the last that applies wins. */
typedef enum rtk_log_status {
    RTK_LOG_STATUS_PASSED,
    RTK_LOG_STATUS_CHANGED, /* all runs agree, but the game has changed since the baseline */
    RTK_LOG_STATUS_TROUBLE,
    RTK_LOG_STATUS_PLATFORMS_DISAGREE,
    RTK_LOG_STATUS_UNSTABLE
} rtk_log_status;

typedef struct rtk_verified_log {
    const char *name;
    rtk_log_status status;
    rtk_check *checks; /* by platform */
    bool updated;
    rtk_finding changes; /* with `update`, its notes say what is new in the baseline */
    rtk_output update;   /* private */
} rtk_verified_log;

typedef struct rtk_verification {
    rtk_verified_log *logs;
    size_t log_count;
    const rtk_paths *skipped;
    const rtk_platform *platforms;
    size_t platform_count;
    uint32_t repeat;
    bool update;

    size_t counts[RTK_CHECK_FAILED + 1]; /* of checks, by result */
    size_t updated_count;
    uint64_t frames_compared;
    size_t trouble_count; /* of checks */
    rtk_verdict verdict;  /* with `update`, a change of the game is no difference */
} rtk_verification;

/* A log or program in trouble fails its checks, not the call. Free the result whatever happens. */
bool rtk_verify(const rtk_verify_options *options, rtk_verification *result, rtk_error *error);
void rtk_verification_free(rtk_verification *result);

/* As JSON spells them. */
const char *rtk_check_result_name(rtk_check_result result);
const char *rtk_log_status_name(rtk_log_status status);

#endif
