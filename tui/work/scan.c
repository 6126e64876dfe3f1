/* The worker that fills the timeline, and the questions that the screen asks of it. Each pair of
 * logs is read twice: first for each frame's verdict, which is quick, and later to count the cells
 * that differ, which decodes every dump. New logs cancel a second pass, so verdicts always come
 * first. */
#include "tui/work/jobs.h"

static bool take(void *user, const rtk_frame_summary *summaries, size_t count, rtk_error *error)
{
    tui_session *session = user;
    rtk_mutex_lock(&session->lock);
    const bool added = rtk_timeline_add(&session->timeline, summaries, count, error);
    rtk_mutex_unlock(&session->lock);
    return added;
}

static bool scan(void *argument, tui_task *task, rtk_error *error)
{
    const tui_scan_job *job = argument;
    const tui_origin origin = job->logs->origin;
    const rtk_timeline_scan plan = {.measures = job->measures,
                                    .awaits_runs = origin == TUI_REPLAYED,
                                    .is_of_reruns = origin != TUI_REPLAYED && origin != TUI_GIVEN,
                                    .progress = tui_task_progress(task),
                                    .take = take,
                                    .user = job->session};
    rtk_browser *browser = rtk_browser_open(&job->logs->pair, &job->session->compare, error);
    const bool ok = browser != NULL && rtk_timeline_scan_run(browser, &plan, error);
    rtk_browser_close(browser);
    return ok;
}

/* The oldest logs that have had no more than `passes`. The second pass counts cells. */
static tui_logs *find_unscanned(const tui_session *session, int passes)
{
    tui_logs *found = NULL;
    for (tui_logs *logs = session->logs; logs != NULL; logs = logs->older) {
        if (logs->scans == passes && (passes == 0 || logs->pair.paths[RTK_RIGHT] != NULL)) {
            found = logs;
        }
    }
    return found;
}

void tui_step_scan(tui_session *session, bool may_start)
{
    tui_scan_job *job = &session->jobs->scan;
    tui_task *task = &session->tasks[TUI_WORKER_SCAN];
    if (tui_task_collect(task) && (task->succeeded || !tui_task_is_cancelled(task))) {
        job->logs->scans++;
        if (!task->succeeded) {
            tui_session_remark(session, &task->error);
        }
    }
    tui_logs *logs = find_unscanned(session, 0);
    if (task->is_running && job->measures && logs != NULL) {
        tui_task_cancel(task);
    }
    /* Counting decodes every dump, so it waits until the first divergence is on the screen. */
    if (logs == NULL && session->search_state != TUI_SEARCHING) {
        logs = find_unscanned(session, 1);
    }
    if (may_start && !task->is_running && logs != NULL) {
        *job = (tui_scan_job){session, logs, logs->scans > 0};
        tui_task_start(task, "reading frames", scan, job);
    }
}

bool tui_session_is_scanned(const tui_session *session)
{
    return find_unscanned(session, 0) == NULL;
}

rtk_frame_summary tui_session_sum(tui_session *session, tui_range range)
{
    rtk_mutex_lock(&session->lock);
    rtk_frame_summary sum = rtk_timeline_sum(&session->timeline, range.from, range.to);
    if ((sum.marks & RTK_MARK_NOT_RUN) != 0) {
        if (tui_range_holds(session->proven, range.from)) {
            sum.marks |= RTK_MARK_EQUAL;
        }
        if (tui_range_holds(range, session->bisect_progress.first_bad_frame)) {
            sum.marks |= RTK_MARK_DIVERGED;
        }
    }
    rtk_mutex_unlock(&session->lock);
    return sum;
}

int64_t tui_session_find(tui_session *session, int64_t frame, bool forward, uint32_t marks)
{
    rtk_mutex_lock(&session->lock);
    const int64_t found = rtk_timeline_find(&session->timeline, frame, forward, marks);
    rtk_mutex_unlock(&session->lock);
    return found;
}

int64_t tui_session_find_onset(tui_session *session, int64_t frame, bool forward)
{
    rtk_mutex_lock(&session->lock);
    const int64_t found = rtk_timeline_find_onset(&session->timeline, frame, forward);
    rtk_mutex_unlock(&session->lock);
    return found;
}
