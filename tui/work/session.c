/* Opens and closes a session, and starts it over when the comparison changes. */
#include "tui/work/jobs.h"

#include <inttypes.h>

static bool find_range(tui_session *session, rtk_error *error)
{
    const rtk_tui_options *options = &session->options;
    tui_range whole = {RTK_MAX_FRAME, RTK_NO_FRAME};
    for (size_t i = 0; i < options->log_count; i++) {
        const rtk_log_info *info = rtk_log_describe(options->opened_logs[i].log);
        if (info->first_frame == RTK_NO_FRAME) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "%s has no frames to show; retick info says what it holds",
                            options->opened_logs[i].name);
        }
        whole.from = info->first_frame < whole.from ? info->first_frame : whole.from;
        whole.to = info->last_frame > whole.to ? info->last_frame : whole.to;
    }
    const rtk_compare_options *compare = &options->compare;
    session->range.from =
        compare->has_from && compare->from > whole.from ? compare->from : whole.from;
    session->range.to = compare->has_to && compare->to < whole.to ? compare->to : whole.to;
    return session->range.from <= session->range.to ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "--from and --to leave none of the frames %" PRId64 " to %" PRId64, whole.from,
                    whole.to);
}

/* Drops all that was found. No task may be running. */
static void forget(tui_session *session)
{
    tui_frame_view_clear(&session->frame_view);
    rtk_release(NULL, session->series);
    session->series = NULL;
    rtk_timeline_free(&session->timeline);
    rtk_finding_free(&session->jobs->runs.finding);
    rtk_finding_free(&session->jobs->errand.answer);
    while (session->logs != NULL) {
        tui_logs *older = session->logs->older;
        rtk_release(NULL, session->logs);
        session->logs = older;
    }
    memset(session->jobs, 0, sizeof *session->jobs);
    session->jobs->runs.asked = TUI_NO_RANGE;
    session->jobs->runs.cancelled_frame = RTK_NO_FRAME;
    session->finding = session->answer = NULL;
    session->rerun = session->failed_rerun = session->proven = TUI_NO_RANGE;
    session->bisect_progress =
        rtk_bisect_progress_of(RTK_STAGE_CHECKSUMS, session->range.from, session->range.to);
    session->must_search = false;
}

static bool prepare(tui_session *session, rtk_error *error)
{
    const rtk_tui_options *options = &session->options;
    const size_t count = session->ignored_count;
    const char **ignored = rtk_arena_allocate(&session->arena, (count + 1) * sizeof *ignored);
    session->logs = rtk_allocate(NULL, sizeof *session->logs);
    if (ignored == NULL || session->logs == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    for (size_t i = 0; i < count; i++) {
        ignored[i] = session->ignored[i];
    }
    session->jobs->runs.ignored = ignored;
    session->jobs->runs.ignored_count = count;
    session->compare = options->compare;
    session->compare.ignore = ignored;
    session->compare.ignore_count = count;

    tui_logs *logs = session->logs;
    logs->origin = options->bisect != NULL ? TUI_REPLAYED : TUI_GIVEN;
    const tui_range dumps = options->bisect != NULL ? TUI_NO_RANGE : session->range;
    logs->pair = (rtk_browsed_logs){.from = dumps.from, .to = dumps.to};
    logs->last_frame = session->range.to;
    for (size_t i = 0; i < options->log_count; i++) {
        logs->pair.paths[i] = options->opened_logs[i].log_path;
        logs->pair.names[i] = options->opened_logs[i].name;
    }
    return options->log_count == 1 ||
           rtk_opened_logs_adjust(options->opened_logs, &session->compare, error);
}

static bool open_next_log(tui_session *session, rtk_error *error)
{
    rtk_opened_log *log = &session->own_logs[session->options.opened_logs == session->own_logs];
    const char *path = session->next_log;
    session->next_log = NULL;
    rtk_opened_log_close(log);
    if (!rtk_opened_log_open(log, path, error)) {
        return false;
    }
    session->options.opened_logs = log;
    session->options.has_own_log = false;
    session->options.compare.has_from = session->options.compare.has_to = false;
    session->bisect.log = log->log_path;
    session->bisect.log_name = log->name;
    session->focus.frame = RTK_NO_FRAME;
    return find_range(session, error);
}

static void restart(tui_session *session)
{
    rtk_error error;
    if (session->next_log != NULL && !open_next_log(session, &error)) {
        tui_session_remark(session, &error);
    }
    forget(session);
    session->must_restart = false;
    session->changes |= TUI_NEW_SEARCH_STATE | TUI_NEW_FRAME_VIEW;
    if (!prepare(session, &session->problem)) {
        forget(session);
        session->search_state = TUI_FAILED;
    } else if (session->options.log_count == 1 && session->options.bisect == NULL) {
        session->search_state = TUI_ONE_LOG;
    } else {
        tui_start_comparing(session);
    }
}

void tui_session_restart(tui_session *session)
{
    session->must_restart = true;
    for (int worker = 0; worker < TUI_WORKERS; worker++) {
        tui_task_cancel(&session->tasks[worker]);
    }
}

bool tui_session_open(tui_session *session, const rtk_tui_options *options, rtk_error *error)
{
    memset(session, 0, sizeof *session);
    session->options = *options;
    session->options.compare.progress = (rtk_progress){0};
    if (options->bisect != NULL) {
        session->bisect = *options->bisect;
        session->options.bisect = &session->bisect;
    }
    session->focus.frame = RTK_NO_FRAME;
    session->focus.history = TUI_NO_RANGE;
    if (!find_range(session, error) || !rtk_wake_pipe_open(&session->wake_pipe, error)) {
        return false;
    }
    rtk_mutex_init(&session->lock);
    for (int worker = 0; worker < TUI_WORKERS; worker++) {
        tui_task_init(&session->tasks[worker], &session->wake_pipe);
    }
    session->jobs = rtk_allocate(NULL, sizeof *session->jobs);
    bool ok = session->jobs != NULL;
    for (size_t i = 0; ok && i < options->compare.ignore_count; i++) {
        ok = tui_session_ignore(session, options->compare.ignore[i]);
    }
    if (!ok) {
        tui_session_close(session);
        return RTK_FAIL_MEMORY(error);
    }
    restart(session);
    return true;
}

static void step(tui_session *session, bool may_start)
{
    tui_step_runs(session, may_start);
    may_start &= !session->must_restart;
    tui_step_scan(session, may_start);
    tui_step_frame(session, may_start);
    tui_step_history(session, may_start);
}

void tui_session_close(tui_session *session)
{
    tui_session_restart(session);
    while (tui_session_is_busy(session)) {
        rtk_wake_pipe_wait(&session->wake_pipe, -1);
        step(session, false);
    }
    if (session->jobs != NULL) {
        forget(session);
    }
    for (int worker = 0; worker < TUI_WORKERS; worker++) {
        tui_task_free(&session->tasks[worker]);
    }
    rtk_opened_log_close(&session->own_logs[0]);
    rtk_opened_log_close(&session->own_logs[1]);
    rtk_wake_pipe_close(&session->wake_pipe);
    rtk_mutex_free(&session->lock);
    rtk_release(NULL, session->jobs);
    rtk_release(NULL, (void *)session->ignored);
    rtk_arena_free(&session->arena);
}

uint32_t tui_session_advance(tui_session *session)
{
    if (session->must_restart) {
        step(session, false);
        if (tui_session_is_busy(session)) {
            return 0;
        }
        restart(session);
    } else {
        step(session, session->logs != NULL);
        if (session->must_restart && !tui_session_is_busy(session)) {
            restart(session);
        }
    }
    const uint32_t changes = session->changes;
    session->changes = 0;
    return changes;
}

bool tui_session_is_busy(const tui_session *session)
{
    for (int worker = 0; worker < TUI_WORKERS; worker++) {
        if (session->tasks[worker].is_running) {
            return true;
        }
    }
    return false;
}

bool tui_session_ignore(tui_session *session, const char *pattern)
{
    const char *copy = rtk_arena_copy(&session->arena, pattern, strlen(pattern));
    if (copy == NULL || !rtk_reserve(NULL, (void *)&session->ignored, &session->ignored_capacity,
                                     session->ignored_count + 1, sizeof copy)) {
        return false;
    }
    session->ignored[session->ignored_count++] = copy;
    tui_session_restart(session);
    return true;
}

void tui_session_unignore(tui_session *session)
{
    if (session->ignored_count > 0) {
        session->ignored_count--;
        tui_session_restart(session);
    }
}

bool tui_session_cancel(tui_session *session)
{
    tui_task *tasks = session->tasks;
    if (tasks[TUI_WORKER_FRAME].is_running && session->jobs->frame.is_search) {
        tui_task_cancel(&tasks[TUI_WORKER_FRAME]);
    } else if (tasks[TUI_WORKER_RUNS].is_running) {
        session->jobs->runs.cancelled_frame = session->focus.frame;
        session->jobs->errand.waiting.kind = TUI_NO_ERRAND;
        tui_task_cancel(&tasks[TUI_WORKER_RUNS]);
    } else if (tasks[TUI_WORKER_HISTORY].is_running) {
        tui_task_cancel(&tasks[TUI_WORKER_HISTORY]);
    } else {
        return false;
    }
    return true;
}

void tui_session_retry(tui_session *session, tui_range frames)
{
    if (session->search_state == TUI_FAILED || session->search_state == TUI_CANCELLED) {
        tui_session_restart(session);
        return;
    }
    session->failed_rerun = TUI_NO_RANGE;
    session->jobs->history.range = TUI_NO_RANGE;
    session->jobs->runs.cancelled_frame = RTK_NO_FRAME;
    session->jobs->runs.asked = frames;
}

void tui_session_remark(tui_session *session, const rtk_error *error)
{
    session->remark = *error;
    session->changes |= TUI_NEW_REMARK;
}
