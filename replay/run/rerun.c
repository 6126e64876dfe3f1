/* Re-runs of a window of frames. */
#include "replay/run/rerun.h"

#include "support/text/escape.h"

#include <inttypes.h>

/* A first run that was stopped lacks the inputs of later frames. */
static bool can_use_snapshot(const rtk_rerun *rerun, const rtk_window *window)
{
    rtk_log_range range;
    rtk_error ignored;
    return rerun->snapshot_log != NULL && !rerun->snapshot_failed &&
           window->from > rerun->first_env.start_at &&
           rtk_log_range_read(&range, (rtk_named_log){rerun->snapshot_log, NULL}, NULL, &ignored) &&
           range.last_required_frame >= window->from && range.last_frame >= window->to;
}

static rtk_recorder_env window_env(rtk_rerun *rerun, const rtk_window *window)
{
    rtk_recorder_env env = rerun->first_env;
    env.record = NULL;
    env.level = RETICK_LEVEL_CHECKSUMS;
    env.dump_from = window->from;
    env.dump_to = window->to;
    env.stop_after = window->to;
    env.probe_frame = window->probe_frame;
    env.every = window->every > 0 ? window->every : env.every;
    rerun->from_snapshot = can_use_snapshot(rerun, window);
    if (rerun->from_snapshot) {
        env.replay = rerun->snapshot_log;
        env.start_at = window->from;
    }
    return env;
}

/* Whether the run got far enough, and could be compared with the first. */
static bool check(rtk_rerun *rerun, const rtk_window *window, rtk_error *error)
{
    const rtk_run *run = &rerun->run;
    rerun->unrepeated_frame = RTK_NO_FRAME;
    if (rtk_run_failed(&run->report)) {
        *error = run->report.error;
        return false;
    }
    /* A first run that was stopped before this one's start has nothing to be held to. */
    rtk_log_range range;
    int64_t first_reached = RTK_NO_FRAME;
    return rtk_run_range_read(&range, run->log.text, error) &&
           rtk_last_whole_frame(rerun->first_log, &first_reached, error) &&
           (range.first_frame > first_reached ||
            rtk_first_unrepeated(rerun->first_log, run->log.text, window->compare,
                                 &rerun->unrepeated_frame, error));
}

bool rtk_rerun_window(rtk_rerun *reruns, size_t count, const rtk_window *window,
                      rtk_run_report *failure, rtk_error *error)
{
    const rtk_log_range range = {.last_frame = window->to,
                                 .last_required_frame = window->needed,
                                 .stop_after = RTK_NO_FRAME};
    bool pending[RTK_SIDES] = {true, count > 1};
    while (pending[RTK_LEFT] || pending[RTK_RIGHT]) {
        rtk_runner runner = {.range = &range,
                             .compare = window->compare,
                             .control = window->control,
                             .scratch = window->scratch,
                             .progress = window->progress,
                             .range_suffices = true};
        for (size_t i = 0; i < RTK_SIDES; i++) {
            if (pending[i]) {
                runner.sides[i] = reruns[i].launch;
                runner.env[i] = window_env(&reruns[i], window);
            }
        }
        rtk_runner_run(&runner, NULL, error); /* each side is judged by its own report */
        for (size_t i = 0; i < RTK_SIDES; i++) {
            if (!pending[i]) {
                continue;
            }
            rtk_rerun *rerun = &reruns[i];
            rerun->run = runner.runs[i];
            rerun->env = runner.env[i];
            const bool checked = check(rerun, window, error);
            pending[i] = (!checked || rerun->unrepeated_frame != RTK_NO_FRAME) &&
                         rerun->from_snapshot && !rtk_control_cancelled(window->control);
            rerun->snapshot_failed |= pending[i];
            if (!checked && !pending[i]) {
                *failure = rerun->run.report;
                return false;
            }
        }
    }
    return true;
}

void rtk_finding_take_extent(rtk_finding *finding, const rtk_finding *first)
{
    finding->frames_compared = first->frames_compared;
    finding->gaps.count = 0;
    for (size_t i = 0; i < first->gaps.count; i++) {
        const rtk_gap *gap = &first->gaps.items[i];
        rtk_finding_add_gap(finding, gap->kind, gap->remedy, "%s", gap->what);
    }
    finding->complete = first->complete;
    finding->frames_unproven = first->frames_unproven;
    finding->input_frames = first->input_frames;
    finding->first_compared = first->first_compared;
    finding->first.last_equal_frame = first->first.last_equal_frame;
    finding->first.earliest_frame = first->first.earliest_frame;
    if (finding->healed_frame == RTK_NO_FRAME) {
        finding->healed_frame = first->healed_frame;
        finding->relapsed_frame = first->relapsed_frame;
    }
}

const char *rtk_launch_describe(const rtk_launch *launch, rtk_finding *finding)
{
    rtk_buffer words = {0};
    rtk_put_launch_command(&words, launch);
    const char *text = rtk_finding_copy(finding, rtk_buffer_string(&words));
    rtk_buffer_free(&words);
    return text;
}

void rtk_rerun_remark(const rtk_rerun *rerun, rtk_finding *finding)
{
    const char *name = rtk_launch_name(rerun->launch);
    if (rerun->unrepeated_frame != RTK_NO_FRAME) {
        finding->cause = RTK_CAUSE_UNSTABLE;
        rtk_finding_warn(finding,
                         "%s does not repeat its own first run: the two differ at frame %" PRId64
                         " with nothing varied; `retick hunt` looks for the reason",
                         name, rerun->unrepeated_frame);
    } else if (rerun->snapshot_failed) {
        rtk_finding_note(finding,
                         "%s ran differently from a snapshot, so it was re-run from the start; "
                         "its save or load may leave out some state",
                         name);
    }
}
