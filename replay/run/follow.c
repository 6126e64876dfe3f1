/* The loop that reads growing logs. */
#include "replay/run/follow.h"

/* Looking often stops a short run promptly; looking less often as it goes on costs a long one
 * nothing. */
static const double shortest_pause = 0.002;
static const double longest_pause = 0.1;
static const double pause_share = 0.01;

typedef struct follower {
    const rtk_follow *follow;
    size_t run_count;
    rtk_named_log names[RTK_SIDES];
    rtk_log *logs[RTK_SIDES];
    rtk_comparison *comparison;
    bool gave_up; /* comparing as they run met an error, which the last comparison will explain */
    rtk_bisect_progress progress;
} follower;

rtk_bisect_progress rtk_bisect_progress_of(rtk_stage stage, int64_t first_frame, int64_t last_frame)
{
    return (rtk_bisect_progress){.stage = stage,
                                 .first_frame = first_frame,
                                 .last_frame = last_frame,
                                 .reached = {RTK_NO_FRAME, RTK_NO_FRAME},
                                 .last_equal_frame = RTK_NO_FRAME,
                                 .first_bad_frame = RTK_NO_FRAME};
}

bool rtk_fail_with_run(rtk_run_report *failure, const rtk_run *run, rtk_error *error)
{
    *failure = run->report;
    *error = run->report.error;
    return false;
}

static double pause_after(double started_at)
{
    const double pause = (rtk_clock_seconds() - started_at) * pause_share;
    return pause < shortest_pause ? shortest_pause : pause > longest_pause ? longest_pause : pause;
}

static void report(const rtk_control *control, const rtk_bisect_progress *progress)
{
    if (control != NULL && control->progress != NULL) {
        control->progress(progress, control->user);
    }
}

/* Null until the log has a frame, by when its tables are there too. */
static rtk_log *open_once_begun(rtk_named_log name)
{
    rtk_error ignored;
    rtk_log *log = rtk_named_log_open(name, &ignored);
    if (log != NULL && rtk_log_describe(log)->last_frame == RTK_NO_FRAME) {
        rtk_log_close(log);
        return NULL;
    }
    return log;
}

/* Whether the logs are now known to differ. */
static bool advance(follower *state)
{
    rtk_error ignored;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        if (state->logs[side] == NULL) {
            state->logs[side] = open_once_begun(state->names[side]);
        }
    }
    if (state->gave_up || state->logs[RTK_LEFT] == NULL || state->logs[RTK_RIGHT] == NULL) {
        return false;
    }
    if (state->comparison == NULL) {
        state->comparison = rtk_comparison_open(state->logs[RTK_LEFT], state->logs[RTK_RIGHT],
                                                state->follow->compare, &ignored);
    }
    const rtk_found found = state->comparison != NULL
                                ? rtk_comparison_advance(state->comparison, &ignored)
                                : RTK_FAILED;
    state->gave_up = found == RTK_FAILED;
    if (state->gave_up) {
        return false;
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        state->progress.reached[side] = rtk_log_describe(state->logs[side])->last_frame;
    }
    state->progress.last_equal_frame = rtk_comparison_last_equal(state->comparison);
    state->progress.first_bad_frame = rtk_comparison_diverged_at(state->comparison);
    return found == RTK_FOUND;
}

/* Whether a side has failed, and the other can show nothing more about the frames before. */
static bool failure_is_settled(const follower *state)
{
    for (size_t side = 0; side < state->run_count && state->run_count == RTK_SIDES; side++) {
        const rtk_run_report *failed = &state->follow->runs[side].report;
        if (rtk_run_failed(failed) && (failed->last_frame == RTK_NO_FRAME ||
                                       (!state->follow->to_the_end &&
                                        state->progress.last_equal_frame >= failed->last_frame))) {
            return true;
        }
    }
    return false;
}

static void watch(follower *state)
{
    const rtk_follow *follow = state->follow;
    const double started_at = rtk_clock_seconds();
    while (!rtk_runs_wait(follow->runs, state->run_count, pause_after(started_at))) {
        const bool differ = advance(state);
        report(follow->control, &state->progress);
        if ((differ && !follow->to_the_end) || failure_is_settled(state)) {
            for (size_t i = 0; i < state->run_count; i++) {
                rtk_run_stop(&follow->runs[i]);
            }
        }
    }
}

bool rtk_follow_runs(const rtk_follow *follow, rtk_finding *finding, rtk_error *error)
{
    follower state = {.follow = follow, .progress = follow->progress};
    for (size_t side = 0; side < RTK_SIDES; side++) {
        if (side == RTK_LEFT && follow->recorded.path != NULL) {
            state.names[side] = follow->recorded;
        } else {
            const rtk_run *run = &follow->runs[state.run_count++];
            state.names[side] = (rtk_named_log){run->log.text, rtk_launch_name(run->launch)};
        }
    }
    watch(&state);

    bool compared = false;
    rtk_finding_init(finding);
    if (rtk_control_cancelled(follow->control)) {
        rtk_error_set(error, RETICK_ERROR_REPLAY, "interrupted");
    } else if (state.comparison != NULL && !state.gave_up) {
        compared = rtk_comparison_finish(state.comparison, finding, error);
    } else {
        compared = rtk_named_logs_compare(state.names[RTK_LEFT], state.names[RTK_RIGHT],
                                          follow->compare, finding, error);
    }
    rtk_comparison_close(state.comparison);
    rtk_log_close(state.logs[RTK_LEFT]);
    rtk_log_close(state.logs[RTK_RIGHT]);
    return compared;
}

void rtk_await_runs(rtk_run *runs, size_t count, const rtk_control *control,
                    rtk_bisect_progress progress)
{
    rtk_log *logs[RTK_SIDES] = {NULL, NULL};
    const bool reports = control != NULL && control->progress != NULL;
    rtk_error ignored;
    report(control, &progress);
    while (!rtk_runs_wait(runs, count, longest_pause)) {
        for (size_t i = 0; reports && i < count && i < RTK_SIDES; i++) {
            if (logs[i] == NULL) {
                logs[i] = open_once_begun((rtk_named_log){runs[i].log.text, NULL});
            }
            if (logs[i] != NULL && rtk_log_refresh(logs[i], &ignored)) {
                progress.reached[i] = rtk_log_describe(logs[i])->last_frame;
            }
        }
        report(control, &progress);
    }
    rtk_log_close(logs[RTK_LEFT]);
    rtk_log_close(logs[RTK_RIGHT]);
}
