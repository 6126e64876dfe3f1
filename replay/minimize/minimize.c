/* Shrinks a log by delta debugging. It cuts a run of input rows, replays the rest, and keeps the
 * cut if the fault is still there; then it tries shorter runs, down to single rows. The idle frames
 * between the inputs that remain are cut in the same way. */
#include "replay/minimize/minimize.h"

/* A cut can make a game loop for ever, so trials always have a time-out. */
static const double least_timeout_seconds = 10;
static const double timeout_factor = 10;

typedef struct minimizer {
    const rtk_minimize_options *options;
    rtk_minimization *result;
    rtk_trial_setup setup;
    double deadline;  /* zero while the budget does not apply */
    const char *best; /* a log of inputs that shows the fault */
    rtk_error *error;
    bool failed;
} minimizer;

static bool should_stop(void *user)
{
    const minimizer *state = user;
    return rtk_control_cancelled(&state->options->trial.control) ||
           (state->deadline > 0 && rtk_clock_seconds() > state->deadline);
}

static bool goes_on(minimizer *state)
{
    if (should_stop(state)) {
        state->result->stop = rtk_control_cancelled(&state->options->trial.control)
                                  ? RTK_MINIMIZE_CANCELLED
                                  : RTK_MINIMIZE_OUT_OF_TIME;
    }
    return !state->failed && state->result->stop == RTK_MINIMIZE_MINIMAL;
}

/* Makes a log that showed the fault the best, less the frames after the fault. What the user gets
 * is a side's own log of it where that has all the inputs, since it has checksums too. */
static bool accept(minimizer *state, rtk_named_log log, const rtk_trial *trial,
                   rtk_scratch *scratch)
{
    rtk_minimization *result = state->result;
    const rtk_cut ending = {.last_frame = trial->frame};
    const char *checked = rtk_scratch_path(scratch, "rtk", state->error);
    if (checked == NULL ||
        !rtk_cut_log(log, state->best, &ending, false, &result->after, state->error)) {
        return false;
    }
    rtk_log_extent extent;
    rtk_error trouble = {0};
    result->has_checksums = !state->options->inputs_only && trial->witness.text[0] != '\0' &&
                            rtk_cut_log((rtk_named_log){trial->witness.text, NULL}, checked,
                                        &ending, true, &extent, &trouble) &&
                            extent.rows == result->after.rows &&
                            extent.frames == result->after.frames;
    if (trouble.code == RETICK_ERROR_MEMORY) {
        return RTK_FAIL_MEMORY(state->error);
    }
    const char *best = result->has_checksums ? checked : state->best;
    return state->options->report(result, best, state->options->user, state->error);
}

/* Whether the best log still shows the fault after this cut; if so, that is the new best. */
static bool try_cut(minimizer *state, rtk_cut cut)
{
    if (!goes_on(state)) {
        return false;
    }
    rtk_minimization *result = state->result;
    rtk_scratch scratch = {0};
    const char *path = rtk_scratch_path(&scratch, "rtk", state->error);
    rtk_log_extent extent;
    rtk_trial trial = {0};
    const rtk_named_log best = {state->best, NULL};
    const rtk_named_log candidate = {path, state->options->log.name};
    cut.last_frame = result->after.last_frame;
    result->trials++;
    state->failed =
        path == NULL || !rtk_cut_log(best, path, &cut, false, &extent, state->error) ||
        !rtk_trial_run(&state->setup, candidate, &result->fault, &scratch, &trial, state->error) ||
        !(trial.shows_fault
              ? accept(state, candidate, &trial, &scratch)
              : state->options->report(result, NULL, state->options->user, state->error));
    rtk_scratch_close(&scratch);
    /* A trial that the budget cut short proves nothing, so the result is not known to be minimal.
     */
    return goes_on(state) && trial.shows_fault;
}

/* Tries to cut each block of `size` rows, last first, so that earlier rows keep their numbers. */
static bool cut_blocks(minimizer *state, uint64_t size)
{
    bool cut_any = false;
    for (uint64_t end = state->result->after.rows; end > 0 && goes_on(state);) {
        const uint64_t first = end > size ? end - size : 0;
        cut_any |= try_cut(state, (rtk_cut){.first_row = first, .row_count = end - first});
        end = first < state->result->after.rows ? first : state->result->after.rows;
    }
    return cut_any;
}

static void cut_rows_by_halves(minimizer *state)
{
    for (uint64_t size = state->result->after.rows; size > 1;) {
        cut_blocks(state, size);
        const uint64_t rows = state->result->after.rows;
        size = ((size < rows ? size : rows) + 1) / 2;
    }
}

/* Cuts what it can from a run of idle frames, and returns how many are left. */
static int64_t shorten_pause(minimizer *state, int64_t first, int64_t count)
{
    if (try_cut(state, (rtk_cut){.first_frame = first, .frame_count = count})) {
        return 0;
    }
    if (count == 1 || !try_cut(state, (rtk_cut){.first_frame = first, .frame_count = 1})) {
        return count;
    }
    count--;
    for (int64_t step = count / 2; step > 0;) {
        const bool fits = step < count && first + count <= state->result->after.last_frame;
        if (fits && try_cut(state, (rtk_cut){.first_frame = first, .frame_count = step})) {
            count -= step;
        } else {
            step /= 2;
        }
    }
    return count;
}

/* Whether any frame went. */
static bool cut_pauses(minimizer *state)
{
    const rtk_log_extent *best = &state->result->after;
    const uint64_t frames = best->frames;
    int64_t from = best->first_frame;
    while (best->rows > 0 && goes_on(state)) {
        int64_t first = 0;
        int64_t count = 0;
        state->failed = !rtk_find_idle_frames(state->best, from, &first, &count, state->error);
        if (state->failed || count == 0) {
            break;
        }
        from = first + shorten_pause(state, first, count) + 1;
    }
    return best->frames < frames;
}

static bool first_trial(minimizer *state, rtk_scratch *scratch)
{
    const rtk_minimize_options *options = state->options;
    rtk_minimization *result = state->result;
    rtk_trial trial;
    result->trials++;
    if (!rtk_trial_run(&state->setup, options->log, &result->fault, scratch, &trial,
                       state->error)) {
        result->failure = trial.failure;
        return false;
    }
    if (!trial.shows_fault) {
        return RTK_FAIL(state->error, RETICK_ERROR_REPLAY, "%s: nothing to minimize: %s",
                        options->log.name,
                        options->trial.sides[RTK_RIGHT] != NULL
                            ? "the sides are identical on it, and neither crashes"
                            : "the program does not crash on it; for a desync, name two sides");
    }
    if (state->setup.control.timeout_seconds == 0) {
        state->setup.control.timeout_seconds =
            least_timeout_seconds + timeout_factor * trial.seconds;
    }
    return accept(state, options->log, &trial, scratch);
}

static bool measure(rtk_named_log log, rtk_log_extent *extent, rtk_error *error)
{
    rtk_log_range range;
    if (!rtk_log_range_read(&range, log, NULL, error)) {
        return false;
    }
    extent->first_frame = range.first_frame;
    extent->last_frame = range.last_frame;
    extent->frames = (uint64_t)(range.last_frame - range.first_frame + 1);
    return rtk_count_input_rows(log, range.last_frame, &extent->rows, error);
}

bool rtk_minimize(const rtk_minimize_options *options, rtk_minimization *result, rtk_error *error)
{
    memset(result, 0, sizeof *result);
    const double started_at = rtk_clock_seconds();
    minimizer state = {
        .options = options, .result = result, .setup = options->trial, .error = error};
    state.setup.compare.skip_spread = true;
    state.setup.compare.left_is_rerun = true;
    state.setup.compare.right_is_rerun = true;
    state.setup.control = (rtk_control){.timeout_seconds = options->trial.control.timeout_seconds,
                                        .cancelled = should_stop,
                                        .user = &state};
    rtk_scratch scratch = {0};
    state.best = rtk_scratch_path(&scratch, "rtk", error);
    state.failed = state.best == NULL || !measure(options->log, &result->before, error) ||
                   !first_trial(&state, &scratch);
    if (!state.failed) {
        state.deadline = options->budget_seconds > 0 ? started_at + options->budget_seconds : 0;
        if (result->fault.kind == RTK_FAULT_CRASH) {
            try_cut(&state, (rtk_cut){0}); /* which finds the frame of the crash */
        }
        cut_rows_by_halves(&state);
        do {
            while (cut_blocks(&state, 1)) {
            }
        } while (!options->keep_timing && cut_pauses(&state));
    }
    rtk_scratch_close(&scratch);
    return !state.failed;
}
