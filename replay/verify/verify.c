/* Spreads a corpus's runs over threads, and totals the results. */
#include "replay/verify/baseline.h"

#include "support/os/output.h"
#include "support/os/workers.h"

/* A log's runs stay on disk until it is judged, so a large corpus goes in batches of about this
 * many runs. */
enum { RUNS_PER_BATCH = 512 };

typedef struct log_batch {
    const rtk_verify_options *options;
    rtk_baseline *baselines;
    size_t runs_per_log;
    uint64_t runs_done; /* in all batches */
} log_batch;

static void run_job(size_t index, void *user)
{
    const log_batch *work = user;
    rtk_baseline *baseline = &work->baselines[index / work->runs_per_log];
    if (baseline->ready) {
        rtk_baseline_replay(baseline, index % work->runs_per_log);
    }
}

static void count_job(size_t index, void *user)
{
    (void)index;
    log_batch *work = user;
    rtk_error ignored;
    rtk_progress_step(&work->options->progress, "verifying", ++work->runs_done,
                      work->options->log_count * work->runs_per_log, &ignored);
}

static void judge_job(size_t index, void *user)
{
    const log_batch *work = user;
    rtk_baseline_judge(&work->baselines[index]);
    rtk_baseline_close(&work->baselines[index]);
}

static void verify_batch(log_batch *work, rtk_verified_log *logs, size_t count)
{
    memset(work->baselines, 0, count * sizeof *work->baselines);
    for (size_t i = 0; i < count; i++) {
        work->baselines[i].options = work->options;
        work->baselines[i].result = &logs[i];
        rtk_baseline_open(&work->baselines[i]);
    }
    const rtk_jobs runs = {count * work->runs_per_log, run_job, count_job, work};
    rtk_jobs_run(&runs, work->options->jobs);
    const rtk_jobs judgements = {count, judge_job, NULL, work};
    rtk_jobs_run(&judgements, work->options->jobs);
}

static bool allocate_results(const rtk_verify_options *options, rtk_verification *result)
{
    result->logs = rtk_allocate(NULL, options->log_count * sizeof *result->logs);
    for (size_t i = 0; result->logs != NULL && i < options->log_count; i++) {
        rtk_check *checks = rtk_allocate(NULL, options->platform_count * sizeof *checks);
        if (checks == NULL) {
            return false;
        }
        for (size_t platform = 0; platform < options->platform_count; platform++) {
            rtk_finding_init(&checks[platform].finding);
            rtk_finding_init(&checks[platform].disagreement);
            checks[platform].group = RTK_UNKNOWN;
            checks[platform].peer = RTK_UNKNOWN;
        }
        result->logs[result->log_count++] =
            (rtk_verified_log){.name = options->logs[i], .checks = checks};
    }
    return result->logs != NULL;
}

static rtk_verdict verdict_of(const rtk_verification *all, const rtk_verified_log *log,
                              const rtk_check *check)
{
    if (log->status > RTK_LOG_STATUS_TROUBLE ||
        (check->result == RTK_CHECK_DIVERGED && !all->update)) {
        return RTK_VERDICT_DIFFERENT;
    }
    return rtk_check_in_trouble(check) ? RTK_VERDICT_INCONCLUSIVE : RTK_VERDICT_SAME;
}

static bool total(rtk_verification *result, rtk_error *error)
{
    for (size_t i = 0; i < result->log_count; i++) {
        const rtk_verified_log *log = &result->logs[i];
        for (size_t platform = 0; platform < result->platform_count; platform++) {
            const rtk_check *check = &log->checks[platform];
            if (!rtk_finding_check(&check->finding, error)) {
                return false;
            }
            result->verdict = rtk_verdict_join(result->verdict, verdict_of(result, log, check));
            result->counts[check->result]++;
            result->trouble_count += rtk_check_in_trouble(check);
            result->frames_compared += check->frames_compared;
        }
    }
    return true;
}

/* All or none, so that a corpus never mixes two versions of a game. */
static bool commit_updates(rtk_verification *result, rtk_error *error)
{
    if (result->verdict != RTK_VERDICT_SAME) {
        return true;
    }
    for (size_t i = 0; i < result->log_count; i++) {
        rtk_verified_log *log = &result->logs[i];
        if (log->update.temporary != NULL) {
            if (!rtk_output_commit(&log->update, error)) {
                return false;
            }
            log->updated = true;
            result->updated_count++;
        }
    }
    return true;
}

bool rtk_verify(const rtk_verify_options *options, rtk_verification *result, rtk_error *error)
{
    static const rtk_paths none = {0};
    *result = (rtk_verification){.skipped = options->skipped != NULL ? options->skipped : &none,
                                 .platforms = options->platforms,
                                 .platform_count = options->platform_count,
                                 .repeat = options->repeat,
                                 .update = options->update};
    log_batch work = {.options = options,
                      .runs_per_log = options->platform_count * options->repeat};
    const size_t fitting = RUNS_PER_BATCH / work.runs_per_log + 1;
    const size_t batch_size = fitting < options->log_count ? fitting : options->log_count;
    work.baselines = rtk_allocate(NULL, batch_size * sizeof *work.baselines);
    const bool allocated = work.baselines != NULL && allocate_results(options, result);
    for (size_t first = 0; allocated && first < options->log_count; first += batch_size) {
        const size_t left = options->log_count - first;
        verify_batch(&work, result->logs + first, left < batch_size ? left : batch_size);
    }
    rtk_release(NULL, work.baselines);
    if (!allocated) {
        return RTK_FAIL_MEMORY(error);
    }
    return total(result, error) && commit_updates(result, error);
}

void rtk_verification_free(rtk_verification *result)
{
    for (size_t i = 0; i < result->log_count; i++) {
        rtk_verified_log *log = &result->logs[i];
        for (size_t platform = 0; platform < result->platform_count; platform++) {
            rtk_finding_free(&log->checks[platform].finding);
            rtk_finding_free(&log->checks[platform].disagreement);
        }
        rtk_finding_free(&log->changes);
        rtk_output_close(&log->update);
        rtk_release(NULL, log->checks);
    }
    rtk_release(NULL, result->logs);
}

const char *rtk_check_result_name(rtk_check_result result)
{
    static const char *const names[] = {
        [RTK_CHECK_PASSED] = "passed",        [RTK_CHECK_DIVERGED] = "diverged",
        [RTK_CHECK_DISAGREES] = "disagrees",  [RTK_CHECK_UNSTABLE] = "unstable",
        [RTK_CHECK_INCONCLUSIVE] = "trouble", [RTK_CHECK_FAILED] = "trouble"};
    return names[result];
}

const char *rtk_log_status_name(rtk_log_status status)
{
    static const char *const names[] = {[RTK_LOG_STATUS_PASSED] = "passed",
                                        [RTK_LOG_STATUS_CHANGED] = "changed",
                                        [RTK_LOG_STATUS_TROUBLE] = "trouble",
                                        [RTK_LOG_STATUS_PLATFORMS_DISAGREE] = "platforms-disagree",
                                        [RTK_LOG_STATUS_UNSTABLE] = "unstable"};
    return names[status];
}
