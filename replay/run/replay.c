/* One program against one log. */
#include "replay/run/replay.h"

#include "replay/run/rerun.h"

#include <inttypes.h>

#define SIMULATION_NAME "retick-sim"

static rtk_recorder_env replay_env(const rtk_replay_options *options, const rtk_log_range *range)
{
    rtk_recorder_env env = rtk_log_range_env(range, options->log.path, &options->compare);
    if (!options->whole) {
        /* A history holds frames between the samples. */
        const bool has_history = range->has_dumps && range->level != RETICK_LEVEL_DUMPS;
        env.every = has_history ? 1 : range->every;
        return env;
    }
    env.record = options->record;
    env.level = options->level != RETICK_LEVEL_INPUTS ? options->level : RETICK_LEVEL_CHECKSUMS;
    env.every = options->every;
    env.snapshot_every = options->snapshot_every;
    env.full_hashes =
        options->full_hashes || options->compare.ignore_count + options->compare.rename_count > 0;
    return env;
}

/* Replaces the finding with one read from a dump of its frame, if a re-run differs there again. */
static bool read_values(const rtk_replay_options *options, const rtk_compare_options *compare,
                        const rtk_rerun *rerun, rtk_replay *replay, rtk_error *error)
{
    const rtk_named_log dumps = {rerun->run.log.text, rtk_launch_name(options->launch)};
    rtk_finding closer;
    const bool compared = rtk_named_logs_compare(options->log, dumps, compare, &closer, error);
    if (compared && closer.result == RTK_DIVERGED &&
        closer.first.frame == replay->finding.first.frame) {
        rtk_finding_take_extent(&closer, &replay->finding);
        rtk_finding_free(&replay->finding);
        replay->finding = closer;
        replay->dump_log = rerun->run.log;
    } else {
        rtk_finding_free(&closer);
    }
    return compared;
}

static bool rerun_for_values(const rtk_replay_options *options, const rtk_compare_options *compare,
                             const rtk_recorder_env *env, rtk_scratch *scratch, rtk_replay *replay,
                             rtk_error *error)
{
    const rtk_divergence *first = &replay->finding.first;
    int64_t reached = RTK_NO_FRAME;
    if (!rtk_last_whole_frame(replay->run_log.text, &reached, error)) {
        return false;
    }
    const int64_t wanted = first->frame + RTK_SYMPTOM_FRAMES_AFTER;
    rtk_window window = {.from = first->last_equal_frame != RTK_NO_FRAME ? first->last_equal_frame
                                                                         : first->frame,
                         .to = wanted < reached ? wanted : reached,
                         .needed = first->frame,
                         .probe_frame = RTK_NO_FRAME,
                         .compare = compare,
                         .control = &options->control,
                         .scratch = scratch};
    window.progress = rtk_bisect_progress_of(RTK_STAGE_DUMPS, replay->range.first_frame, window.to);
    window.progress.last_equal_frame = first->last_equal_frame;
    window.progress.first_bad_frame = first->frame;
    /* A snapshot taken after the last equal frame could already hold the difference. */
    const bool has_safe_snapshot =
        replay->range.has_snapshots && first->last_equal_frame != RTK_NO_FRAME;
    rtk_rerun rerun = {.launch = options->launch,
                       .first_env = *env,
                       .first_log = replay->run_log.text,
                       .snapshot_log = has_safe_snapshot ? options->log.path : NULL};
    rtk_run_report failure;
    if (!rtk_rerun_window(&rerun, 1, &window, &failure, error) ||
        !read_values(options, compare, &rerun, replay, error)) {
        rtk_finding_warn(&replay->finding, "the re-run for the values failed: %s", error->message);
        return !rtk_control_cancelled(&options->control);
    }
    rtk_rerun_remark(&rerun, &replay->finding);
    return true;
}

static void remark_on_crash(const rtk_replay_options *options, const rtk_replay *replay,
                            rtk_error *error)
{
    const rtk_log_range *range = &replay->range;
    const rtk_run_report *run = &replay->run;
    if (run->outcome == RTK_RUN_CRASHED && range->ends_inside_frame &&
        run->last_frame == range->last_frame - 1) {
        rtk_error_set(error, run->error.code,
                      "%s; the recording in %s ends in frame %" PRId64 " too", run->error.message,
                      options->log.name, range->last_frame);
    }
}

bool rtk_replay_log(const rtk_replay_options *options, rtk_scratch *scratch, rtk_replay *replay,
                    rtk_error *error)
{
    memset(replay, 0, sizeof *replay);
    rtk_finding_init(&replay->finding);
    rtk_log_range *range = &replay->range;
    if (!rtk_log_range_read(range, options->log, &options->compare, error)) {
        return false;
    }
    rtk_compare_options compare = options->compare;
    compare.right_is_rerun = true;
    compare.progress = (rtk_progress){0};
    compare.inputs_suffice = compare.inputs_suffice || range->level == RETICK_LEVEL_INPUTS;
    rtk_runner runner = {.sides[RTK_RIGHT] = options->launch,
                         .env[RTK_RIGHT] = replay_env(options, range),
                         .log = options->log,
                         .left_log = options->log,
                         .range = range,
                         .compare = &compare,
                         .control = &options->control,
                         .scratch = scratch,
                         .progress = rtk_bisect_progress_of(RTK_STAGE_CHECKSUMS, range->first_frame,
                                                            range->last_frame),
                         .to_the_end = options->whole};
    const bool ran = rtk_runner_run(&runner, &replay->finding, error);
    const rtk_recorder_env env = runner.env[RTK_RIGHT];
    replay->run = rtk_run_failed(&runner.failure) ? runner.failure : runner.runs[RTK_RIGHT].report;
    replay->run_log = runner.runs[RTK_RIGHT].log;
    replay->all_dumps_log = runner.dump_logs[RTK_RIGHT];
    if (!ran) {
        remark_on_crash(options, replay, error);
        return false;
    }

    const bool diverged = replay->finding.result == RTK_DIVERGED;
    const bool has_state = diverged && replay->finding.first.missing_side == RTK_NO_SIDE;
    if (has_state && env.level == RETICK_LEVEL_DUMPS) {
        replay->dump_log = replay->run_log;
    } else if (has_state && !options->skip_values &&
               !rerun_for_values(options, &compare, &env, scratch, replay, error)) {
        return false;
    }
    if (has_state && range->has_rollbacks) {
        rtk_finding_note(&replay->finding,
                         "the log was recorded with rollbacks, which a replay does not repeat; "
                         "retick hunt tests for state that a rollback leaves behind");
    }
    if (rtk_run_failed(&replay->run)) {
        rtk_finding_warn(&replay->finding, "after it diverged, %s", replay->run.error.message);
    }
    replay->finding.sides[RTK_RIGHT].name = rtk_launch_describe(options->launch, &replay->finding);
    return rtk_finding_check(&replay->finding, error);
}

bool rtk_default_program(const rtk_log *log, rtk_path *program, rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(log);
    if (strcmp(info->header.program, SIMULATION_NAME) != 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s is a log of \"%s\"; name the program to run after `--`, since none but "
                        "" SIMULATION_NAME " is ever taken from a log",
                        info->name, info->header.program);
    }
    return rtk_path_beside_self(program, SIMULATION_NAME) ||
           RTK_FAIL(error, RETICK_ERROR_IO,
                    "%s is a log of " SIMULATION_NAME ", which is not installed beside retick; "
                    "name the program to run after `--`",
                    info->name);
}
