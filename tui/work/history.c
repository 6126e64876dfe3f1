/* The worker that follows the selection through the dumps. */
#include "tui/work/jobs.h"

static bool read_history(void *argument, tui_task *task, rtk_error *error)
{
    tui_history_job *job = argument;
    rtk_compare_options options = job->session->compare;
    options.progress = tui_task_progress(task);
    for (const tui_logs *logs = job->logs; logs != NULL; logs = logs->older) {
        if (!rtk_series_read(job->series, &logs->pair, &options, error)) {
            return false;
        }
    }
    return true;
}

static void collect(tui_session *session, const tui_task *task)
{
    tui_history_job *job = &session->jobs->history;
    /* What came before damage, or before the user cancelled, is still worth a plot. */
    if (job->is_stale) {
        rtk_release(NULL, job->series);
        job->range = TUI_NO_RANGE;
    } else {
        rtk_release(NULL, session->series);
        session->series = job->series;
    }
    job->series = NULL;
    if (!task->succeeded && !tui_task_is_cancelled(task)) {
        tui_session_remark(session, &task->error);
    }
}

void tui_step_history(tui_session *session, bool may_start)
{
    tui_history_job *job = &session->jobs->history;
    tui_task *task = &session->tasks[TUI_WORKER_HISTORY];
    if (tui_task_collect(task)) {
        collect(session, task);
    }
    const tui_focus *focus = &session->focus;
    if (!may_start || focus->history.from > focus->history.to || !focus->selection.has_row ||
        (job->logs == session->logs && tui_range_equal(job->range, focus->history) &&
         rtk_selection_equal(&job->selection, &focus->selection))) {
        return;
    }
    if (task->is_running) {
        job->is_stale = true;
        tui_task_cancel(task);
        return;
    }
    *job = (tui_history_job){.session = session,
                             .logs = session->logs,
                             .series = rtk_allocate(NULL, sizeof *job->series),
                             .selection = focus->selection,
                             .range = focus->history};
    if (job->series == NULL) {
        (void)RTK_FAIL_MEMORY(&task->error);
        tui_session_remark(session, &task->error);
        return;
    }
    rtk_series_init(job->series, &job->selection, job->range.from, job->range.to);
    tui_task_start(task, "reading the history", read_history, job);
}
