/* Opens a baseline and runs it. */
#include "replay/verify/baseline.h"

void rtk_check_fail(rtk_check *check, const rtk_error *error)
{
    check->result = RTK_CHECK_FAILED;
    check->error = rtk_finding_copy(&check->finding, error->message);
}

/* The distance between the log's last two snapshots, which an update keeps; or zero. */
static uint32_t snapshot_interval(rtk_log *log)
{
    const rtk_log_info *info = rtk_log_describe(log);
    rtk_snapshot last;
    rtk_snapshot earlier;
    rtk_error ignored;
    if (rtk_log_snapshot(log, info->last_frame, &last, &ignored) != RTK_FOUND || last.late_join) {
        return 0;
    }
    const bool has_two = rtk_log_snapshot(log, last.frame - 1, &earlier, &ignored) == RTK_FOUND &&
                         !earlier.late_join;
    const int64_t interval = has_two ? last.frame - earlier.frame : last.frame;
    return interval > 0 && interval <= INT32_MAX ? (uint32_t)interval : 0;
}

static bool choose_launches(rtk_baseline *baseline, rtk_error *error)
{
    baseline->default_words[0] = baseline->default_program.text;
    for (size_t i = 0; i < baseline->options->platform_count; i++) {
        rtk_launch *launch = &baseline->launches[i];
        *launch = baseline->options->platforms[i].launch;
        if (launch->arguments == NULL && launch->command == NULL) {
            launch->arguments = baseline->default_words;
            if (!rtk_default_program(baseline->opened.log, &baseline->default_program, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool open_baseline(rtk_baseline *baseline, rtk_error *error)
{
    const rtk_verify_options *options = baseline->options;
    const char *name = baseline->result->name;
    if (!rtk_opened_log_open(&baseline->opened, name, error) ||
        !rtk_log_range_read(&baseline->range, (rtk_named_log){baseline->opened.log_path, name},
                            NULL, error)) {
        return false;
    }
    if (baseline->range.level == RETICK_LEVEL_INPUTS && !options->update) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s has no checksums, so there is nothing to verify; --update makes a "
                        "baseline of it",
                        name);
    }
    if (baseline->opened.is_temporary && options->update) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s is not a plain log file, so it cannot be updated; unpack it first",
                        name);
    }
    baseline->snapshot_every = options->update ? snapshot_interval(baseline->opened.log) : 0;
    baseline->attempts =
        rtk_allocate(NULL, options->platform_count * options->repeat * sizeof *baseline->attempts);
    return baseline->attempts != NULL ? choose_launches(baseline, error) : RTK_FAIL_MEMORY(error);
}

void rtk_baseline_open(rtk_baseline *baseline)
{
    rtk_error error;
    baseline->ready = open_baseline(baseline, &error);
    for (size_t i = 0; !baseline->ready && i < baseline->options->platform_count; i++) {
        rtk_check_fail(&baseline->result->checks[i], &error);
    }
    /* Each attempt opens the file for itself; hundreds of baselines must not hold it open. */
    rtk_log_close(baseline->opened.log);
    baseline->opened.log = NULL;
}

void rtk_baseline_replay(rtk_baseline *baseline, size_t index)
{
    const rtk_verify_options *options = baseline->options;
    rtk_baseline_run *attempt = &baseline->attempts[index];
    /* Runs that are compared with each other go to the end, whatever the baseline says. */
    rtk_replay_options replay = {.log = {baseline->opened.log_path, baseline->result->name},
                                 .launch = &baseline->launches[index / options->repeat],
                                 .compare = options->compare,
                                 .control = {.timeout_seconds = options->timeout_seconds},
                                 .whole = options->update ||
                                          options->platform_count * options->repeat > 1,
                                 .full_hashes = true,
                                 .skip_values = options->update && index > 0};
    replay.compare.left_is_baseline = true;
    replay.compare.inputs_suffice = options->update;
    if (options->update && index == 0) {
        replay.level = baseline->range.level;
        replay.every = baseline->range.every;
        replay.snapshot_every = baseline->snapshot_every;
    }
    attempt->compared =
        rtk_replay_log(&replay, &attempt->scratch, &attempt->replay, &attempt->error);
    if (attempt->compared && options->update && rtk_run_failed(&attempt->replay.run)) {
        attempt->compared = false;
        attempt->error = attempt->replay.run.error;
    }
}

void rtk_baseline_close(rtk_baseline *baseline)
{
    const size_t count = baseline->options->platform_count * baseline->options->repeat;
    for (size_t i = 0; baseline->attempts != NULL && i < count; i++) {
        rtk_finding_free(&baseline->attempts[i].replay.finding);
        rtk_scratch_close(&baseline->attempts[i].scratch);
    }
    rtk_release(NULL, baseline->attempts);
    rtk_opened_log_close(&baseline->opened);
}
