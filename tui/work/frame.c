/* The worker that reads the frame in focus, lists it, maps it and searches it.
 *
 * The screen goes on drawing the old frame view while a task builds the next. The next starts as a
 * shallow copy, and the task replaces only the parts that the new focus changes. When it ends,
 * whichever view is not kept frees the parts that the other does not share. */
#include "tui/work/jobs.h"

/* Frees the parts of a frame view that `kept` does not share. */
static void drop(tui_frame_view *frame_view, const tui_frame_view *kept)
{
    if (frame_view->map.cells != kept->map.cells) {
        rtk_scatter_free(&frame_view->map);
    }
    if (frame_view->state.items != kept->state.items) {
        rtk_listing_free(&frame_view->state);
    }
    if (frame_view->events.items != kept->events.items) {
        rtk_listing_free(&frame_view->events);
    }
    if (frame_view->inspection != kept->inspection) {
        rtk_inspection_close(frame_view->inspection);
    }
    if (frame_view->browser != kept->browser) {
        rtk_browser_close(frame_view->browser);
    }
}

void tui_frame_view_clear(tui_frame_view *frame_view)
{
    const tui_frame_view empty = {.focus.frame = RTK_NO_FRAME};
    drop(frame_view, &empty);
    *frame_view = empty;
}

static bool inspect(tui_frame_job *job, rtk_error *error)
{
    tui_frame_view *next = &job->next;
    if (next->browser == NULL) {
        next->browser = rtk_browser_open(&next->logs->pair, &job->session->compare, error);
    }
    next->inspection = next->browser != NULL ? rtk_inspection_open(next->browser, next->focus.frame,
                                                                   next->before, error)
                                             : NULL;
    return next->inspection != NULL &&
           rtk_listing_init_events(&next->events, next->inspection, error);
}

/* The first cell that differs, or else the first that is listed; not a key, which never changes. */
static void choose_selection(tui_frame_view *frame_view)
{
    const rtk_listing *listing = &frame_view->state;
    for (size_t line = listing->first_difference; line < listing->count; line++) {
        if (listing->items[line].kind != RTK_ITEM_CELL) {
            continue;
        }
        const rtk_cell_ref cell_ref = rtk_listing_cell_ref(listing, line);
        const rtk_field *field = cell_ref.field->side[rtk_cell_ref_side(&cell_ref)];
        if (field != NULL && (field->flags & RETICK_KEY) == 0) {
            rtk_selection_init(&frame_view->focus.selection, &cell_ref);
            return;
        }
    }
}

static bool read_frame(void *argument, tui_task *task, rtk_error *error)
{
    tui_frame_job *job = argument;
    tui_frame_view *next = &job->next;
    const rtk_progress progress = tui_task_progress(task);
    if ((job->needs_inspection && !inspect(job, error)) ||
        (job->needs_listing && !rtk_listing_init_state(&next->state, next->inspection,
                                                       &next->focus.listing, &progress, error))) {
        return false;
    }
    if (next->focus.selection.table[0] == '\0') {
        choose_selection(next);
    }
    next->cell_ref = rtk_selection_find(&next->focus.selection, next->inspection);
    const rtk_scatter earlier = next->map;
    return rtk_scatter_init(&next->map, next->inspection, &next->focus.map, &next->focus.selection,
                            &earlier, error);
}

static bool search(void *argument, tui_task *task, rtk_error *error)
{
    tui_frame_job *job = argument;
    tui_find_request *wanted = &job->search;
    const rtk_progress progress = tui_task_progress(task);
    const rtk_found found = rtk_listing_search(
        wanted->in_events ? &job->next.events : &job->next.state, wanted->query,
        job->next.focus.listing.notation, wanted->forward, &wanted->line, &progress, error);
    wanted->is_found = found == RTK_FOUND;
    return found != RTK_FAILED;
}

static void collect(tui_session *session, const tui_task *task)
{
    tui_frame_job *job = &session->jobs->frame;
    tui_frame_view *next = &job->next;
    if (job->is_search) {
        if (task->succeeded && !tui_task_is_cancelled(task) && !session->must_search) {
            session->search = job->search;
            session->changes |= TUI_NEW_MATCH;
        }
    } else if (task->succeeded) {
        drop(&session->frame_view, next);
        session->frame_view = *next;
        if (session->focus.selection.table[0] == '\0' &&
            session->focus.frame == next->focus.frame && job->chooses_selection) {
            session->focus.selection = next->focus.selection;
        }
        session->changes |= TUI_NEW_FRAME_VIEW;
    } else {
        drop(next, &session->frame_view);
        if (!tui_task_is_cancelled(task)) {
            tui_frame_view_clear(&session->frame_view);
            session->frame_view = (tui_frame_view){.focus = next->focus,
                                                   .logs = next->logs,
                                                   .before = next->before,
                                                   .has_failed = true};
            session->frame_view_problem = task->error;
            session->changes |= TUI_NEW_FRAME_VIEW;
        }
    }
}

static bool lists_alike(const rtk_listing_options *one, const rtk_listing_options *other)
{
    return one->scope == other->scope && strcmp(one->filter, other->filter) == 0 &&
           (one->notation == other->notation || one->filter[0] == '\0') &&
           memcmp(one->folded, other->folded, sizeof one->folded) == 0 &&
           memcmp(one->toggled, other->toggled, sizeof one->toggled) == 0;
}

static bool maps_alike(const rtk_scatter_options *one, const rtk_scatter_options *other)
{
    return one->width == other->width && one->height == other->height && one->zoom == other->zoom &&
           strcmp(one->table, other->table) == 0 && strcmp(one->fields[0], other->fields[0]) == 0 &&
           strcmp(one->fields[1], other->fields[1]) == 0;
}

static const tui_logs *choose_logs(const tui_session *session, int64_t frame)
{
    const tui_logs *logs = tui_logs_with_dump(session, frame);
    if (logs != NULL) {
        return logs;
    }
    logs = session->logs;
    while (logs->older != NULL && (logs->origin != TUI_FIRST_RUNS || frame > logs->last_frame)) {
        logs = logs->older;
    }
    return logs;
}

/* In a sampled log, the frame before is the last that has a dump. */
static int64_t choose_before(tui_session *session, const tui_logs *logs, int64_t frame)
{
    const bool is_known =
        logs->origin == TUI_GIVEN &&
        (tui_session_sum(session, (tui_range){frame, frame}).marks & RTK_MARK_DUMP) != 0;
    const int64_t dumped =
        is_known ? tui_session_find(session, frame, false, RTK_MARK_DUMP) : RTK_NO_FRAME;
    return dumped != RTK_NO_FRAME ? dumped : frame - 1;
}

/* Fills in the job that would bring the frame view up to date. False if it is so already. */
static bool plan(tui_session *session, tui_frame_job *job)
{
    const tui_focus *focus = &session->focus;
    const tui_frame_view *shown = &session->frame_view;
    *job = (tui_frame_job){.session = session, .next = *shown};
    tui_frame_view *next = &job->next;
    next->focus = *focus;
    next->logs = choose_logs(session, focus->frame);
    next->before = choose_before(session, next->logs, focus->frame);
    next->browser = next->logs == shown->logs ? shown->browser : NULL;
    job->chooses_selection = focus->selection.table[0] == '\0';
    job->needs_inspection = next->logs != shown->logs || focus->frame != shown->focus.frame ||
                            next->before != shown->before;
    job->needs_listing =
        job->needs_inspection || !lists_alike(&focus->listing, &shown->focus.listing);
    return job->needs_inspection ||
           (!shown->has_failed &&
            (job->needs_listing || !maps_alike(&focus->map, &shown->focus.map) ||
             !rtk_selection_equal(&focus->selection, &shown->focus.selection)));
}

void tui_step_frame(tui_session *session, bool may_start)
{
    tui_frame_job *job = &session->jobs->frame;
    tui_task *task = &session->tasks[TUI_WORKER_FRAME];
    if (tui_task_collect(task)) {
        collect(session, task);
    }
    if (!may_start || session->focus.frame == RTK_NO_FRAME) {
        return;
    }
    if (task->is_running) {
        /* A frame that was left is still shown on the way, so that a held key plays. */
        if (!lists_alike(&session->focus.listing, &job->listing) ||
            (job->is_search && (session->must_search || session->focus.frame != job->frame))) {
            tui_task_cancel(task);
        }
        return;
    }
    const bool is_stale = plan(session, job);
    job->frame = session->focus.frame;
    job->listing = session->focus.listing;
    if (is_stale) {
        tui_task_start(task, "reading the frame", read_frame, job);
    } else if (session->must_search) {
        session->must_search = false;
        job->is_search = true;
        job->search = session->search;
        tui_task_start(task, "searching", search, job);
    }
}

void tui_session_select(tui_session *session, const rtk_cell_ref *cell_ref)
{
    tui_frame_view *frame_view = &session->frame_view;
    rtk_selection_init(&session->focus.selection, cell_ref);
    frame_view->cell_ref = *cell_ref;
    /* A map follows its selection, so it is made again. */
    if (session->focus.map.width == 0) {
        frame_view->focus.selection = session->focus.selection;
    }
}

void tui_session_search(tui_session *session, const tui_find_request *search)
{
    session->search = *search;
    session->must_search = true;
}
