/* Says what is missing, and how to get it. */
#include "tui/views/view.h"

#include <inttypes.h>

static tui_box inset(tui_box box)
{
    tui_cut_left(&box, 1);
    tui_cut_right(&box, 1);
    return box;
}

bool tui_draw_if_no_frame(tui_app *app, tui_box box)
{
    const tui_session *session = &app->session;
    if (session->frame_view.inspection != NULL) {
        return false;
    }
    box = inset(box);
    tui_page page;
    tui_page_init(&page, &app->canvas, box.width, 0);
    if (session->frame_view.has_failed) {
        tui_page_add(&page, "", TUI_BAD, "Frame %" PRId64 " could not be read.",
                     session->frame_view.focus.frame);
        tui_page_add(&page, "", TUI_PLAIN, "%s", session->frame_view_problem.message);
    } else if (session->focus.frame != RTK_NO_FRAME) {
        tui_page_add(&page, "", TUI_DIM, "Reading frame %" PRId64, session->focus.frame);
    } else {
        tui_page_add(&page, "", TUI_DIM, "No frame is chosen yet; : goes to one.");
    }
    tui_cut_top(&box, box.height > 2);
    tui_page_draw(&page, box, 0);
    tui_page_free(&page);
    return true;
}

bool tui_lacks_dump(const tui_app *app)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    return frame_view->inspection == NULL || frame_view->logs->origin == TUI_REPLAYED ||
           !frame_view->inspection->has_dump[RTK_LEFT] ||
           (frame_view->inspection->side_count == RTK_SIDES &&
            !frame_view->inspection->has_dump[RTK_RIGHT]);
}

/* A text dump has no inputs to replay. */
static const rtk_opened_log *replayable(const tui_app *app)
{
    const rtk_tui_options *options = &app->session.options;
    for (size_t i = 0; i < options->log_count; i++) {
        if (!options->opened_logs[i].is_text) {
            return &options->opened_logs[i];
        }
    }
    return NULL;
}

static void add_command(tui_page *page, const char *command, const char *log, const char *rest)
{
    rtk_buffer word = {0};
    rtk_put_escaped(&word, rtk_span_of(log), RTK_ESCAPE_SHELL);
    tui_page_add(page, "", TUI_LABEL, "  retick %s %s %s", command, rtk_buffer_string(&word), rest);
    rtk_buffer_free(&word);
}

void tui_add_bisect_advice(const tui_app *app, tui_page *page)
{
    const rtk_opened_log *log = replayable(app);
    add_command(page, "tui", log != NULL ? log->name : "LOG", "--left 'COMMAND' --right 'COMMAND'");
}

static void explain_rerun(const tui_app *app, tui_page *page, int64_t frame)
{
    const tui_session *session = &app->session;
    if (tui_range_holds(session->rerun, frame)) {
        tui_page_add(page, "", TUI_WARNING,
                     "Re-running both sides for frames %" PRId64 " to %" PRId64 "; Esc cancels.",
                     session->rerun.from, session->rerun.to);
    } else if (tui_range_holds(session->failed_rerun, frame)) {
        tui_page_add(page, "", TUI_BAD, "The re-run failed, and r tries again: %s",
                     session->rerun_problem.message);
    } else if (session->search_state == TUI_SEARCHING) {
        tui_page_add(page, "", TUI_WARNING,
                     "Frame %" PRId64 " will be re-run once the bisection ends.", frame);
    } else if (session->frame_view.logs->origin == TUI_RERUN) {
        tui_page_add(page, "", TUI_WARNING,
                     "A side's re-run ended without a dump of frame %" PRId64 ".", frame);
    } else {
        tui_page_add(page, "", TUI_WARNING, "Frame %" PRId64 " has no dump yet; r runs both sides.",
                     frame);
    }
}

static void add_nearest_dumps(tui_app *app, tui_page *page, int64_t frame)
{
    const int64_t before = tui_session_find(&app->session, frame, false, RTK_MARK_DUMP);
    const int64_t after = tui_session_find(&app->session, frame, true, RTK_MARK_DUMP);
    if (before != RTK_NO_FRAME && after != RTK_NO_FRAME) {
        tui_page_add(page, "", TUI_PLAIN,
                     "The nearest dumps are of frames %" PRId64 " and %" PRId64 ".", before, after);
    } else if (before != after) {
        tui_page_add(page, "", TUI_PLAIN, "The nearest dump is of frame %" PRId64 ".",
                     before > after ? before : after);
    }
}

static void explain_logs(tui_app *app, tui_page *page, const rtk_inspection *inspection)
{
    const rtk_opened_log *opened_logs = app->session.options.opened_logs;
    const rtk_opened_log *without_dump = NULL;
    const bool are_alike = inspection->side_count == RTK_SIDES &&
                           inspection->has_frame[RTK_LEFT] == inspection->has_frame[RTK_RIGHT] &&
                           inspection->has_dump[RTK_LEFT] == inspection->has_dump[RTK_RIGHT];
    for (int side = 0; side < (are_alike ? 1 : inspection->side_count); side++) {
        if (!inspection->has_dump[side]) {
            tui_page_add(page, "", TUI_WARNING, "%s has %s%sframe %" PRId64 "%s.",
                         are_alike ? "Neither log" : opened_logs[side].name, are_alike ? "" : "no ",
                         !inspection->has_frame[side] ? ""
                         : are_alike                  ? "a dump of "
                                                      : "dump of ",
                         inspection->frame,
                         inspection->has_frame[side] ? ", so the values are missing" : "");
            without_dump = inspection->has_frame[side] && !opened_logs[side].is_text
                               ? &opened_logs[side]
                               : without_dump;
        }
    }
    if (!inspection->has_dump[RTK_LEFT] && !inspection->has_dump[RTK_RIGHT]) {
        add_nearest_dumps(app, page, inspection->frame);
    }
    if (without_dump == NULL) {
        return;
    }
    if (inspection->side_count == RTK_SIDES) {
        tui_page_add(page, "", TUI_PLAIN,
                     "To have any frame re-run as you move to it, name both programs:");
        tui_add_bisect_advice(app, page);
    }
    tui_page_add(page, "", TUI_PLAIN, "To make a log that holds every value:");
    add_command(page, "replay", without_dump->name, "-o dumps.rtk --level dumps -- PROGRAM");
}

int tui_draw_no_dump(tui_app *app, tui_box box, bool at_bottom)
{
    const rtk_inspection *inspection = app->session.frame_view.inspection;
    tui_page page;
    box = inset(box);
    tui_page_init(&page, &app->canvas, box.width, 0);
    if (app->session.options.bisect != NULL) {
        explain_rerun(app, &page, inspection->frame);
    } else {
        explain_logs(app, &page, inspection);
    }
    const int rows = tui_least((int)page.count + 1, at_bottom ? box.height / 2 : box.height);
    box = at_bottom ? tui_cut_bottom(&box, rows) : box;
    tui_pen rule = tui_pen_at(&app->canvas, tui_cut_top(&box, rows > 1), 0);
    if (at_bottom) {
        tui_fill(&rule, TUI_DIM, TUI_GLYPH_RULE);
    }
    tui_page_draw(&page, box, 0);
    tui_page_free(&page);
    return rows;
}
