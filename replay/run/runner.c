/* An attempt starts the sides, reads their logs as they grow, and stops both at the first frame
 * that differs. A side that dies takes its recorder's last frames with it, and the difference may
 * be in those, so the attempt is then made again with recorders that write each frame at once.
 * If checksums leave frames undecided that values would decide, one more is made with dumps. */
#include "replay/run/runner.h"

#include "diff/finding/gaps.h"
#include "replay/run/inputs.h"

#include <inttypes.h>
#include <math.h>

/* Looking often stops a short run promptly; looking less often as it goes on costs a long one
 * nothing. */
static const double shortest_pause = 0.002;
static const double longest_pause = 0.1;
static const double pause_share = 0.01;

/* How long the sides get, once they differ, to reach the frames that show a symptom. */
static const double symptom_seconds = 0.4;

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

/* For sides that have been seen to differ since this time. */
static bool has_seen_enough(const follower *state, double since)
{
    const int64_t wanted = state->progress.first_bad_frame + RTK_SYMPTOM_FRAMES_AFTER;
    return (state->progress.reached[RTK_LEFT] >= wanted &&
            state->progress.reached[RTK_RIGHT] >= wanted) ||
           rtk_clock_seconds() - since > symptom_seconds;
}

static void follow(follower *state)
{
    rtk_runner *runner = state->runner;
    const rtk_control *control = runner->control;
    const bool reports = control != NULL && control->progress != NULL;
    const double started_at = rtk_clock_seconds();
    double agreed_at = started_at;
    double pause = 0;
    while (!rtk_runs_wait(runner->runs, RTK_SIDES, pause)) {
        const bool differ = (reports || state->compares) && advance(state);
        if (reports) {
            control->progress(&state->progress, control->user);
        }
        agreed_at = differ ? agreed_at : rtk_clock_seconds();
        if ((differ && !runner->to_the_end && has_seen_enough(state, agreed_at)) ||
            failure_is_settled(state, RTK_LEFT) || failure_is_settled(state, RTK_RIGHT)) {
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

static bool attempt_until_flushed(rtk_runner *runner, rtk_finding *finding, rtk_error *error)
{
    const bool ok = attempt(runner, finding, error);
    if ((ok && differ(finding)) ||
        (!lost_frames(runner, RTK_LEFT) && !lost_frames(runner, RTK_RIGHT))) {
        return ok;
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        runner->env[side].unbuffered = true;
        runner->env[side].record = NULL;
    }
    return attempt(runner, finding, error);
}

/* A side that played without some input played another game, so no difference after that is real.
 */
static bool check_inputs(rtk_runner *runner, size_t side, const rtk_finding *finding,
                         rtk_error *error)
{
    const rtk_run *run = &runner->runs[side];
    int64_t last = run->report.last_frame;
    if (runner->log.path == NULL || runner->sides[side] == NULL || last == RTK_NO_FRAME) {
        return true;
    }
    last = differ(finding) && finding->first.frame < last ? finding->first.frame : last;
    const rtk_named_log own = {run->log.text, rtk_launch_name(run->launch)};
    rtk_error trouble;
    if (rtk_find_lost_input(runner->log, own, runner->compare, last, false, &trouble) == RTK_NONE) {
        return true;
    }
    runner->failure = (rtk_run_report){.outcome = RTK_RUN_LOST_INPUT, .error = trouble};
    *error = trouble;
    return false;
}

/* Replaces the finding if runs with dumps can say more. If they fail, its gap stands. */
static void attempt_with_dumps(rtk_runner *runner, rtk_finding *finding)
{
    rtk_runner again = *runner;
    again.failure.outcome = RTK_RUN_DONE;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        again.env[side].level = RETICK_LEVEL_DUMPS;
        again.env[side].record = NULL;
        again.env[side].snapshot_every = 0;
    }
    rtk_finding closer;
    rtk_error trouble;
    rtk_finding_init(&closer);
    if (attempt(&again, &closer, &trouble) &&
        (differ(&closer) || (!differ(finding) && !rtk_run_failed(&again.failure)))) {
        rtk_finding_free(finding);
        *finding = closer;
        runner->dump_logs[RTK_LEFT] = again.runs[RTK_LEFT].log;
        runner->dump_logs[RTK_RIGHT] = again.runs[RTK_RIGHT].log;
    } else {
        rtk_finding_free(&closer);
    }
}

/* A comparison sees the frames that both logs span. This looks before and after those. */
static void judge_ends(const rtk_runner *runner, rtk_side side, rtk_finding *finding)
{
    const rtk_compare_options *options = runner->compare;
    const rtk_run_report *report = &runner->runs[side].report;
    const rtk_side_summary *other = &finding->sides[rtk_other_side(side)];
    int64_t start = other->first_frame;
    start = options->has_from && options->from > start ? options->from : start;
    if (runner->sides[side] != NULL && finding->sides[side].first_frame > start) {
        rtk_finding_set_missing_frame(finding, side, start,
                                      rtk_skipped_frame_evidence(finding, side, start));
    } else if (!differ(finding) && runner->sides[RTK_LEFT] != NULL &&
               report->outcome == RTK_RUN_ENDED_EARLY && other->last_frame > report->last_frame) {
        rtk_finding_set_missing_frame(finding, side, report->last_frame + 1, report->error.message);
    }
}

bool rtk_runner_run(rtk_runner *runner, rtk_finding *finding, rtk_error *error)
{
    runner->failure = (rtk_run_report){.outcome = RTK_RUN_DONE};
    if (finding != NULL) {
        rtk_finding_init(finding);
    }
    for (size_t side = 0; runner->compare != NULL && side < RTK_SIDES; side++) {
        const char **replay = &runner->env[side].replay;
        if (runner->sides[side] != NULL && *replay != NULL &&
            !rtk_alias_inputs(replay, runner->compare, runner->scratch, error)) {
            return false;
        }
    }
    const bool ok = attempt_until_flushed(runner, finding, error);
    if (!check_inputs(runner, RTK_LEFT, finding, error) ||
        !check_inputs(runner, RTK_RIGHT, finding, error)) {
        return false;
    }
    if (ok && finding != NULL) {
        if (finding->needs_dumps && runner->env[RTK_RIGHT].level != RETICK_LEVEL_DUMPS) {
            attempt_with_dumps(runner, finding);
        }
        judge_ends(runner, RTK_LEFT, finding);
        judge_ends(runner, RTK_RIGHT, finding);
    }
    if (rtk_run_failed(&runner->failure) && !(ok && differ(finding))) {
        *error = runner->failure.error;
        return false;
    }
    return ok;
}
