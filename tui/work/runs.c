/* The worker that finds the first divergence, by comparing or bisecting.
 *
 * After a bisection only a few frames have dumps. When the user moves to another, this worker runs
 * both sides again and dumps a window of frames around it, sized by how many cells a frame has. The
 * new pair of logs joins the session's list. Moving out of the window cancels the re-run, unless
 * the user asked for it. */
#include "tui/work/jobs.h"

#include <inttypes.h>
#include <stdio.h>

/* A re-run dumps about this many values a side, in at least and at most so many frames. */
enum { WINDOW_CELLS = 8 << 20, FEWEST_FRAMES = 8, MOST_FRAMES = 600, PART_BEFORE = 4 };

static rtk_compare_options options_of(const tui_runs_job *job)
{
    rtk_compare_options options = job->session->options.compare;
    options.ignore = job->ignored;
    options.ignore_count = job->ignored_count;
    return options;
}

static bool compare(void *argument, tui_task *task, rtk_error *error)
{
    tui_runs_job *job = argument;
    rtk_compare_options options = options_of(job);
    options.progress = tui_task_progress(task);
    return rtk_opened_logs_compare(job->session->options.opened_logs, &options, &job->finding,
                                   error);
}

static bool is_cancelled(void *user)
{
    const tui_runs_job *job = user;
    return tui_task_is_cancelled(&job->session->tasks[TUI_WORKER_RUNS]);
}

static void take_progress(const rtk_bisect_progress *now, void *user)
{
    const tui_runs_job *job = user;
    tui_session *session = job->session;
    const rtk_progress bar = tui_task_progress(&session->tasks[TUI_WORKER_RUNS]);
    if (session->jobs->errand.errand.kind != TUI_NO_ERRAND) {
        rtk_bisect_progress_show(now, &bar);
        return;
    }
    if (job->window.from <= job->window.to) {
        char what[TUI_LABEL_SIZE];
        const int64_t first = session->range.from;
        const int64_t slower = now->reached[now->reached[RTK_RIGHT] < now->reached[RTK_LEFT]];
        snprintf(what, sizeof what, "re-running for frames %" PRId64 " to %" PRId64,
                 job->window.from, job->window.to);
        bar.report(bar.user, what, slower > first ? (uint64_t)(slower - first) : 0,
                   (uint64_t)(now->last_frame - first + 1));
        return;
    }
    rtk_mutex_lock(&session->lock);
    rtk_stage *stage = &session->bisect_progress.stage;
    if (now->stage == RTK_STAGE_ROOT || *stage >= RTK_STAGE_LINE) {
        *stage =
            now->stage > *stage ? now->stage : *stage; /* the frames that were found still hold */
    } else {
        session->bisect_progress = *now;
        if (now->last_equal_frame != RTK_NO_FRAME) {
            session->proven = (tui_range){session->range.from, now->last_equal_frame};
        }
    }
    rtk_mutex_unlock(&session->lock);
    rtk_bisect_progress_show(now, &bar);
}

static tui_logs *new_logs(tui_origin origin, const rtk_path *paths, tui_range dumps)
{
    tui_logs *logs = rtk_allocate(NULL, sizeof *logs);
    if (logs == NULL) {
        return NULL;
    }
    logs->origin = origin;
    logs->pair = (rtk_browsed_logs){{logs->paths[RTK_LEFT].text, logs->paths[RTK_RIGHT].text},
                                    {"the left side", "the right side"},
                                    dumps.from,
                                    dumps.to};
    logs->last_frame = RTK_MAX_FRAME;
    for (int side = 0; side < RTK_SIDES; side++) {
        int64_t last = RTK_NO_FRAME;
        rtk_error lack;
        if (!rtk_last_whole_frame(paths[side].text, &last, &lack)) {
            rtk_release(NULL, logs);
            return NULL;
        }
        logs->paths[side] = paths[side];
        logs->last_frame = last < logs->last_frame ? last : logs->last_frame;
    }
    return logs;
}

static bool bisect(void *argument, tui_task *task, rtk_error *error)
{
    (void)task;
    tui_runs_job *job = argument;
    rtk_bisection *bisection = job->session->options.bisection;
    rtk_bisect_options options = *job->session->options.bisect;
    options.compare = options_of(job);
    options.control.progress = take_progress;
    options.control.cancelled = is_cancelled;
    options.control.user = job;
    rtk_bisection_free(bisection);
    if (!rtk_bisect(&options, bisection, error)) {
        return false;
    }
    job->made[0] = new_logs(TUI_FIRST_RUNS, bisection->checksum_logs, TUI_NO_RANGE);
    if (bisection->dump_logs[RTK_LEFT].text[0] == '\0') {
        return job->made[0] != NULL || RTK_FAIL_MEMORY(error);
    }
    job->made[1] = new_logs(TUI_NARROWED, bisection->dump_logs, TUI_NO_RANGE);
    if (job->made[0] == NULL || job->made[1] == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    return rtk_browsed_logs_find_dumps(&job->made[1]->pair, &options.compare, error);
}

static bool rerun(void *argument, tui_task *task, rtk_error *error)
{
    (void)task;
    tui_runs_job *job = argument;
    rtk_bisection *bisection = job->session->options.bisection;
    rtk_path paths[RTK_SIDES];
    if (!rtk_bisection_dump(bisection, job->window.from, job->window.to, RTK_NO_FRAME, paths,
                            error)) {
        return false;
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        int64_t frame = RTK_NO_FRAME;
        rtk_error unrelated; /* a re-run from a snapshot may share no frame with the first run */
        if (rtk_first_unrepeated(bisection->checksum_logs[side].text, paths[side].text,
                                 &job->session->compare, &frame, &unrelated) &&
            frame != RTK_NO_FRAME) {
            rtk_error_set(&job->warning, RETICK_ERROR_REPLAY,
                          "the %s side's re-run differs from its first run at frame %" PRId64,
                          rtk_side_name(side), frame);
        }
    }
    job->made[0] = new_logs(TUI_RERUN, paths, job->window);
    return job->made[0] != NULL || RTK_FAIL_MEMORY(error);
}

void tui_start_comparing(tui_session *session)
{
    tui_runs_job *job = &session->jobs->runs;
    const bool bisects = session->options.bisect != NULL;
    job->session = session;
    job->window = TUI_NO_RANGE;
    session->search_state = TUI_SEARCHING;
    tui_task_start(&session->tasks[TUI_WORKER_RUNS], bisects ? "starting both sides" : "comparing",
                   bisects ? bisect : compare, job);
}

static void collect(tui_session *session, const tui_task *task)
{
    tui_runs_job *job = &session->jobs->runs;
    const rtk_bisection *bisection = session->options.bisection;
    for (size_t i = 0; i < RETICK_COUNT(job->made); i++) {
        if (job->made[i] != NULL && task->succeeded) {
            job->made[i]->older = session->logs;
            session->logs = job->made[i];
        } else {
            rtk_release(NULL, job->made[i]);
        }
        job->made[i] = NULL;
    }
    const bool has_failed = !task->succeeded && !tui_task_is_cancelled(task);
    if (session->search_state == TUI_SEARCHING) {
        session->search_state = has_failed ? TUI_FAILED : TUI_CANCELLED;
        session->problem = task->error;
        session->finding = NULL;
        if (task->succeeded) {
            session->search_state = TUI_FOUND;
            session->finding = bisection != NULL ? &bisection->finding : &job->finding;
        }
        session->changes |= TUI_NEW_SEARCH_STATE;
    } else if (has_failed) {
        session->failed_rerun = job->window;
        session->rerun_problem = task->error;
        tui_session_remark(session, &task->error);
    } else if (job->warning.code != RETICK_OK) {
        tui_session_remark(session, &job->warning);
    }
    if (has_failed && bisection != NULL) {
        snprintf(session->rerun_output, sizeof session->rerun_output, "%s",
                 rtk_run_failed(&bisection->failure) ? rtk_output_end(bisection->failure.output)
                                                     : "");
    }
    session->rerun = TUI_NO_RANGE;
}

/* Whether the logs have a frame's dump, and that of the frame before if there is one. */
static bool has_dump_and_previous(const tui_session *session, const tui_logs *logs, int64_t frame)
{
    return frame <= logs->pair.to &&
           (frame > logs->pair.from || (frame == logs->pair.from && frame == session->range.from));
}

const tui_logs *tui_logs_with_dump(const tui_session *session, int64_t frame)
{
    const tui_logs *best = NULL;
    for (const tui_logs *logs = session->logs; logs != NULL; logs = logs->older) {
        /* The oldest wins, so that an unstable side shows the values of the finding. */
        if (has_dump_and_previous(session, logs, frame) ||
            (best == NULL && frame == logs->pair.from && frame <= logs->pair.to)) {
            best = logs;
        }
    }
    return best;
}

static bool needs_rerun(const tui_session *session)
{
    const int64_t frame = session->focus.frame;
    for (const tui_logs *logs = session->logs; logs != NULL; logs = logs->older) {
        if (has_dump_and_previous(session, logs, frame) &&
            (logs->origin == TUI_RERUN || !session->focus.wants_nearby_dumps)) {
            return false;
        }
    }
    return frame != RTK_NO_FRAME && frame != session->jobs->runs.cancelled_frame &&
           !tui_range_holds(session->failed_rerun, frame);
}

static int64_t count_cells(const rtk_inspection *inspection)
{
    int64_t cells = 0;
    for (uint32_t i = 0; inspection != NULL && i < inspection->table_count; i++) {
        const rtk_inspected_table *table = &inspection->tables[i];
        cells += (int64_t)table->row_count[RTK_LEFT] * table->pair->field_count;
    }
    return cells;
}

static tui_range window_around(const tui_session *session, int64_t frame)
{
    const int64_t cells = session->jobs->runs.cells;
    const int64_t frames =
        cells > 0 ? tui_clamp(WINDOW_CELLS / cells, FEWEST_FRAMES, MOST_FRAMES) : FEWEST_FRAMES;
    const tui_range run = session->range;
    const int64_t last_start = run.to - frames + 1 > run.from ? run.to - frames + 1 : run.from;
    const int64_t from = tui_clamp(frame - frames / PART_BEFORE, run.from, last_start);
    return (tui_range){from, tui_clamp(from + frames - 1, from, run.to)};
}

void tui_step_runs(tui_session *session, bool may_start)
{
    tui_runs_job *job = &session->jobs->runs;
    tui_task *task = &session->tasks[TUI_WORKER_RUNS];
    if (tui_task_collect(task) && !tui_collect_errand(session, task)) {
        collect(session, task);
    }
    /* The user gets to the finding's frame before anything is re-run for another. */
    if (!may_start || session->must_restart || session->options.bisect == NULL ||
        session->search_state != TUI_FOUND || (session->changes & TUI_NEW_SEARCH_STATE) != 0 ||
        tui_start_errand(session, task)) {
        return;
    }
    const int64_t cells = count_cells(session->frame_view.inspection);
    job->cells = cells > job->cells ? cells : job->cells;
    const bool is_asked = job->asked.from <= job->asked.to;
    const int64_t frame = session->focus.frame;
    if (task->is_running) {
        if (is_asked ||
            (!job->is_asked && needs_rerun(session) && !tui_range_holds(session->rerun, frame))) {
            tui_task_cancel(task);
        }
    } else if (is_asked || needs_rerun(session)) {
        job->window = session->rerun = is_asked ? job->asked : window_around(session, frame);
        job->is_asked = is_asked;
        job->asked = TUI_NO_RANGE;
        job->warning.code = RETICK_OK;
        tui_task_start(task, "re-running", rerun, job);
    }
}

rtk_bisect_progress tui_session_progress(tui_session *session)
{
    rtk_mutex_lock(&session->lock);
    const rtk_bisect_progress bisect_progress = session->bisect_progress;
    rtk_mutex_unlock(&session->lock);
    return bisect_progress;
}
