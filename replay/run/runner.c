/* An attempt starts the sides, reads their logs as they grow, and stops both at the first frame
 * that differs. A side that dies takes its recorder's last frames with it, and the difference may
 * be in those, so the attempt is then made again with recorders that write each frame at once. */
#include "replay/run/runner.h"

#include <inttypes.h>
#include <math.h>

/* Looking often stops a short run promptly; looking less often as it goes on costs a long one
 * nothing. */
static const double shortest_pause = 0.002;
static const double longest_pause = 0.1;
static const double pause_share = 0.01;

typedef struct follower {
    rtk_runner *runner;
    rtk_named_log names[RTK_SIDES];
    rtk_log *logs[RTK_SIDES];
    rtk_comparison *comparison;
    bool compares; /* until that meets an error, which the last comparison will explain */
    rtk_bisect_progress progress;
} follower;

/* Opens a side's log once it has a frame, by when its tables are there too. */
static void follow_log(follower *state, size_t side)
{
    rtk_error ignored;
    rtk_log **log = &state->logs[side];
    if (*log == NULL && state->names[side].path != NULL) {
        *log = rtk_named_log_open(state->names[side], &ignored);
    } else if (*log != NULL && state->comparison == NULL) {
        rtk_log_refresh(*log, &ignored);
    }
    state->progress.reached[side] =
        *log != NULL ? rtk_log_describe(*log)->last_frame : RTK_NO_FRAME;
    if (state->progress.reached[side] == RTK_NO_FRAME) {
        rtk_log_close(*log);
        *log = NULL;
    }
}

/* Whether the logs are now known to differ. */
static bool advance(follower *state)
{
    rtk_error ignored;
    follow_log(state, RTK_LEFT);
    follow_log(state, RTK_RIGHT);
    if (!state->compares || state->logs[RTK_LEFT] == NULL || state->logs[RTK_RIGHT] == NULL) {
        return false;
    }
    if (state->comparison == NULL) {
        state->comparison = rtk_comparison_open(state->logs[RTK_LEFT], state->logs[RTK_RIGHT],
                                                state->runner->compare, &ignored);
    }
    state->compares = state->comparison != NULL &&
                      rtk_comparison_advance(state->comparison, &ignored) != RTK_FAILED;
    if (state->compares) {
        state->progress.last_equal_frame = rtk_comparison_last_equal(state->comparison);
        state->progress.first_bad_frame = rtk_comparison_diverged_at(state->comparison);
    }
    return state->compares && state->progress.first_bad_frame != RTK_NO_FRAME;
}

/* Whether a side has failed, and the other can show nothing more about the frames before. */
static bool failure_is_settled(const follower *state, size_t side)
{
    const rtk_run_report *report = &state->runner->runs[side].report;
    return state->compares && rtk_run_failed(report) &&
           (report->last_frame == RTK_NO_FRAME ||
            (!state->runner->to_the_end && state->progress.last_equal_frame >= report->last_frame));
}

static void follow(follower *state)
{
    rtk_runner *runner = state->runner;
    const rtk_control *control = runner->control;
    const bool reports = control != NULL && control->progress != NULL;
    const double started_at = rtk_clock_seconds();
    double pause = 0;
    while (!rtk_runs_wait(runner->runs, RTK_SIDES, pause)) {
        const bool differ = (reports || state->compares) && advance(state);
        if (reports) {
            control->progress(&state->progress, control->user);
        }
        if ((differ && !runner->to_the_end) || failure_is_settled(state, RTK_LEFT) ||
            failure_is_settled(state, RTK_RIGHT)) {
            rtk_run_stop(&runner->runs[RTK_LEFT]);
            rtk_run_stop(&runner->runs[RTK_RIGHT]);
        }
        const double share = (rtk_clock_seconds() - started_at) * pause_share;
        pause = state->compares ? fmin(fmax(share, shortest_pause), longest_pause) : longest_pause;
    }
}

static void end_early(rtk_run *run, const rtk_log_range *range)
{
    rtk_run_report *report = &run->report;
    const char *name = rtk_launch_name(run->launch);
    const char *hint =
        report->finished ? "" : "; it did not call retick_close, so later frames may be lost";
    report->outcome = RTK_RUN_ENDED_EARLY;
    if (report->last_frame == RTK_NO_FRAME) {
        rtk_error_set(&report->error, RETICK_ERROR_REPLAY,
                      "%s stopped early, before it finished any frame%s", name, hint);
    } else {
        rtk_error_set(&report->error, RETICK_ERROR_REPLAY,
                      "%s stopped early, after frame %" PRId64
                      ", but the log goes on to frame %" PRId64 "%s",
                      name, report->last_frame, range->last_frame, hint);
    }
}

/* A run that stopped short of the range ended early. One that retick told to stop after a frame may
 * exit with any status. */
static void judge_length(const rtk_runner *runner, rtk_run *run)
{
    rtk_run_report *report = &run->report;
    rtk_log_range ran;
    if (runner->range == NULL || !report->opened || report->outcome == RTK_RUN_CANCELLED) {
        return;
    }
    if (!rtk_run_range_read(&ran, run->log.text, &report->error)) {
        report->outcome = RTK_RUN_MISSING;
        return;
    }
    report->last_frame = ran.last_whole_frame;
    const bool came_through = ran.last_whole_frame >= runner->range->last_required_frame;
    const bool was_told = ran.ending == RTK_ENDING_WINDOW_OVER &&
                          (report->outcome == RTK_RUN_DONE || report->outcome == RTK_RUN_EXITED);
    if ((came_through && runner->range_suffices) ||
        (was_told && runner->range->stop_after != RTK_NO_FRAME)) {
        report->outcome = RTK_RUN_DONE;
    } else if (!came_through && report->outcome == RTK_RUN_DONE) {
        end_early(run, runner->range);
    }
}

/* Whether the sides could be compared, if they were to be. */
static bool attempt(rtk_runner *runner, rtk_finding *finding, rtk_error *error)
{
    follower state = {.runner = runner,
                      .names = {runner->left_log},
                      .compares = finding != NULL,
                      .progress = runner->progress};
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const rtk_launch *launch = runner->sides[side];
        rtk_run *run = &runner->runs[side];
        if (launch != NULL) {
            rtk_run_start(run, launch, &runner->env[side], runner->control, runner->scratch);
            state.names[side] = (rtk_named_log){run->log.text, rtk_launch_name(launch)};
        }
    }
    follow(&state);
    bool ok = !rtk_control_cancelled(runner->control) ||
              RTK_FAIL(error, RETICK_ERROR_REPLAY, "interrupted");
    if (ok && finding != NULL) {
        rtk_finding_free(finding);
        ok = state.comparison != NULL && state.compares
                 ? rtk_comparison_finish(state.comparison, finding, error)
                 : rtk_named_logs_compare(state.names[RTK_LEFT], state.names[RTK_RIGHT],
                                          runner->compare, finding, error);
    }
    rtk_comparison_close(state.comparison);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_log_close(state.logs[side]);
        judge_length(runner, &runner->runs[side]);
        /* A second attempt that goes well takes nothing from the failure of the first. */
        const bool is_first = side == RTK_LEFT || !rtk_run_failed(&runner->runs[RTK_LEFT].report);
        if (is_first && rtk_run_failed(&runner->runs[side].report)) {
            runner->failure = runner->runs[side].report;
        }
    }
    return ok;
}

static bool lost_frames(const rtk_runner *runner, size_t side)
{
    const rtk_run_report *report = &runner->runs[side].report;
    return runner->range != NULL && !runner->env[side].unbuffered && report->opened &&
           !report->finished &&
           (report->outcome == RTK_RUN_CRASHED || report->outcome == RTK_RUN_EXITED ||
            report->outcome == RTK_RUN_ENDED_EARLY);
}

static bool differ(const rtk_finding *finding)
{
    return finding != NULL && finding->result == RTK_DIVERGED;
}

bool rtk_runner_run(rtk_runner *runner, rtk_finding *finding, rtk_error *error)
{
    runner->failure = (rtk_run_report){.outcome = RTK_RUN_DONE};
    if (finding != NULL) {
        rtk_finding_init(finding);
    }
    bool ok = attempt(runner, finding, error);
    if (!(ok && differ(finding)) &&
        (lost_frames(runner, RTK_LEFT) || lost_frames(runner, RTK_RIGHT))) {
        for (size_t side = 0; side < RTK_SIDES; side++) {
            runner->env[side].unbuffered = true;
            runner->env[side].record = NULL;
        }
        ok = attempt(runner, finding, error);
    }
    if (rtk_run_failed(&runner->failure) && !(ok && differ(finding))) {
        *error = runner->failure.error;
        return false;
    }
    return ok;
}
