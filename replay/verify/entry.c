/* Opens a baseline and runs it. */
#include "replay/verify/entry.h"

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

static bool choose_launches(rtk_entry *entry, rtk_error *error)
{
    entry->default_words[0] = entry->default_program.text;
    for (size_t i = 0; i < entry->options->platform_count; i++) {
        rtk_launch *launch = &entry->launches[i];
        *launch = entry->options->platforms[i].launch;
        if (launch->arguments == NULL && launch->command == NULL) {
            launch->arguments = entry->default_words;
            if (!rtk_default_program(entry->opened.log, &entry->default_program, error)) {
                return false;
            }
        }
    }
    return true;
}

static bool open_baseline(rtk_entry *entry, rtk_error *error)
{
    const rtk_verify_options *options = entry->options;
    const char *name = entry->result->name;
    if (!rtk_opened_log_open(&entry->opened, name, error) ||
        !rtk_log_range_read(&entry->range, (rtk_named_log){entry->opened.log_path, name}, NULL,
                            error)) {
        return false;
    }
    if (entry->range.level == RETICK_LEVEL_INPUTS && !options->update) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s has no checksums, so there is nothing to verify; --update makes a "
                        "baseline of it",
                        name);
    }
    if (entry->opened.is_temporary && options->update) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s is not a plain log file, so it cannot be updated; unpack it first",
                        name);
    }
    entry->snapshot_every = options->update ? snapshot_interval(entry->opened.log) : 0;
    entry->attempts =
        rtk_allocate(NULL, options->platform_count * options->repeat * sizeof *entry->attempts);
    return entry->attempts != NULL ? choose_launches(entry, error) : RTK_FAIL_MEMORY(error);
}

void rtk_entry_open(rtk_entry *entry)
{
    rtk_error error;
    entry->ready = open_baseline(entry, &error);
    for (size_t i = 0; !entry->ready && i < entry->options->platform_count; i++) {
        rtk_check_fail(&entry->result->checks[i], &error);
    }
    /* Each attempt opens the file for itself; hundreds of entries must not hold it open. */
    rtk_log_close(entry->opened.log);
    entry->opened.log = NULL;
}

void rtk_entry_run(rtk_entry *entry, size_t index)
{
    const rtk_verify_options *options = entry->options;
    rtk_attempt *attempt = &entry->attempts[index];
    /* Runs that are compared with each other go to the end, whatever the baseline says. */
    rtk_replay_options replay = {.log = {entry->opened.log_path, entry->result->name},
                                 .launch = &entry->launches[index / options->repeat],
                                 .compare = options->compare,
                                 .control = {.timeout_seconds = options->timeout_seconds},
                                 .whole = options->update ||
                                          options->platform_count * options->repeat > 1,
                                 .full_hashes = true,
                                 .skip_values = options->update && index > 0};
    replay.compare.left_is_baseline = true;
    replay.compare.inputs_suffice = options->update;
    if (options->update && index == 0) {
        replay.level = entry->range.level;
        replay.every = entry->range.every;
        replay.snapshot_every = entry->snapshot_every;
    }
    attempt->compared =
        rtk_replay_log(&replay, &attempt->scratch, &attempt->replay, &attempt->error);
    if (attempt->compared && options->update && rtk_run_failed(&attempt->replay.run)) {
        attempt->compared = false;
        attempt->error = attempt->replay.run.error;
    }
}

void rtk_entry_close(rtk_entry *entry)
{
    const size_t count = entry->options->platform_count * entry->options->repeat;
    for (size_t i = 0; entry->attempts != NULL && i < count; i++) {
        rtk_finding_free(&entry->attempts[i].replay.finding);
        rtk_scratch_close(&entry->attempts[i].scratch);
    }
    rtk_release(NULL, entry->attempts);
    rtk_opened_log_close(&entry->opened);
}
