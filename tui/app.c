/* Routes events to the views, and the session's changes to the cursors. */
#include "tui/actions.h"
#include "tui/chrome.h"
#include "tui/views/view.h"

#include <stdio.h>

enum { WHEEL_LINES = 3, PROGRESS_MILLISECONDS = 100 };

const tui_view *const tui_views[TUI_VIEWS] = {
    [TUI_STATE] = &tui_state_view,     [TUI_TIMELINE] = &tui_timeline_view,
    [TUI_HISTORY] = &tui_history_view, [TUI_MAP] = &tui_map_view,
    [TUI_EVENTS] = &tui_events_view,   [TUI_WHY] = &tui_why_view,
    [TUI_HELP] = &tui_help_view};

tui_app *tui_app_open(const rtk_tui_options *options, rtk_error *error)
{
    tui_app *app = rtk_allocate(NULL, sizeof *app);
    if (app == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    if (!tui_session_open(&app->session, options, error)) {
        rtk_release(NULL, app);
        return NULL;
    }
    app->heading = TUI_NO_TABLE;
    app->events_frame = RTK_NO_FRAME;
    app->view = options->bisect != NULL ? TUI_TIMELINE : TUI_STATE;
    app->session.focus.listing.scope = tui_has_two_sides(app) ? RTK_SCOPE_ROWS : RTK_SCOPE_ALL;
    return app;
}

void tui_app_close(tui_app *app)
{
    if (app != NULL) {
        tui_session_close(&app->session);
        tui_canvas_free(&app->canvas);
        rtk_buffer_free(&app->command);
        rtk_buffer_free(&app->build);
        rtk_buffer_free(&app->last_desync);
        rtk_buffer_free(&app->clipboard);
        rtk_release(NULL, app);
    }
}

void tui_notify(tui_app *app, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    vsnprintf(app->notice.message, sizeof app->notice.message, format, values);
    va_end(values);
    app->notice.code = RETICK_OK;
}

void tui_show_view(tui_app *app, tui_view_id view)
{
    if (app->view == TUI_STATE && (view == TUI_HISTORY || view == TUI_MAP)) {
        tui_state_select(app);
    }
    if (app->view != TUI_HELP) {
        app->view_before_help = app->view;
    }
    app->has_chosen_view |= view != TUI_HELP && app->view != TUI_HELP;
    app->view = view;
}

/* ---- Events ---- */

static void switch_view(tui_app *app, tui_request request, int step)
{
    const bool shows_help = app->view == TUI_HELP;
    const int tab = (int)(shows_help ? app->view_before_help : app->view);
    if (request == TUI_NEXT_VIEW) {
        tui_show_view(app, (tui_view_id)((tab + TUI_TABS + step) % TUI_TABS));
    } else if (request == TUI_PICK_VIEW) {
        tui_show_view(app, (tui_view_id)step);
    } else if (request == TUI_TOGGLE_HELP || (request == TUI_QUIT && shows_help)) {
        tui_show_view(app, shows_help ? app->view_before_help : TUI_HELP);
    } else {
        app->wants_quit |= request == TUI_QUIT;
        app->wants_redraw |= request == TUI_REDRAW;
    }
}

static void dispatch(tui_app *app, tui_request request, int step)
{
    if (!tui_views[app->view]->act(app, request, step) && !tui_navigate(app, request, step) &&
        !tui_act(app, request, step) && !tui_send_errand(app, request)) {
        switch_view(app, request, step);
    }
}

static void press(tui_app *app, uint32_t key)
{
    int step = 0;
    const tui_key_binding *binding = tui_binding_find(key, app->view, &step);
    if (binding != NULL) {
        dispatch(app, binding->request, step);
    } else if (key < TUI_KEY_UP) {
        tui_notify(app, "That key does nothing in this view; ? lists the keys");
    }
}

static void click(tui_app *app, int x, int y)
{
    for (size_t i = 0; i < app->button_count; i++) {
        if (tui_box_holds(app->buttons[i].box, x, y)) {
            press(app, app->buttons[i].key);
            return;
        }
    }
    if (tui_box_holds(app->strip, x, y)) {
        tui_go_within(app,
                      tui_column_frames(app->session.range, app->strip.width, x - app->strip.x));
    } else {
        tui_views[app->view]->click(app, x, y);
    }
}

static void scroll(tui_app *app, tui_event event)
{
    const int step = event.key == TUI_WHEEL_DOWN ? 1 : -1;
    if (tui_box_holds(app->strip, event.x, event.y)) {
        tui_navigate(app, TUI_FRAME, step);
    } else if (app->plot.width > 0) {
        dispatch(app, TUI_ZOOM, -step);
    } else {
        dispatch(app, TUI_LINE, step * WHEEL_LINES);
    }
}

void tui_app_handle(tui_app *app, tui_event event)
{
    app->notice.message[0] = '\0';
    if (app->prompt.accept != NULL) {
        tui_prompt_handle(app, event.key);
    } else if (event.key == TUI_CLICK) {
        click(app, event.x, event.y);
    } else if (event.key == TUI_WHEEL_UP || event.key == TUI_WHEEL_DOWN) {
        scroll(app, event);
    } else {
        press(app, event.key);
    }
}

/* ---- News ---- */

static tui_view_id view_of_finding(const tui_session *session)
{
    const rtk_finding *finding = session->finding;
    if (finding == NULL) {
        return session->search_state == TUI_FAILED ? TUI_WHY : TUI_STATE;
    }
    const rtk_differences *state = &finding->first.state;
    const bool state_differs =
        state->change_count > 0 || state->lone_row_count > 0 || state->reordered_count > 0;
    if (finding->result != RTK_DIVERGED) {
        return TUI_TIMELINE;
    }
    if (finding->chain.root.kind != RTK_ROOT_NONE) {
        return TUI_WHY;
    }
    if (finding->symptom == RTK_SYMPTOM_SETUP_DIFFERS ||
        finding->symptom == RTK_SYMPTOM_INPUTS_DIFFER ||
        (!state_differs && finding->first.traces_differ)) {
        return TUI_EVENTS;
    }
    return TUI_STATE;
}

static void take_search_state(tui_app *app)
{
    tui_session *session = &app->session;
    app->lists[TUI_WHY] = (tui_list){0};
    app->events_frame = RTK_NO_FRAME;
    if (session->search_state == TUI_SEARCHING || session->search_state == TUI_CANCELLED) {
        app->has_chosen_frame &= session->focus.frame != RTK_NO_FRAME;
        return;
    }
    tui_tell_what_changed(app);
    if (!app->has_chosen_frame) {
        tui_go_to_first_divergence(app);
    }
    if (!app->has_chosen_view) {
        *(app->view == TUI_HELP ? &app->view_before_help : &app->view) = view_of_finding(session);
    }
    if (session->finding != NULL && session->finding->result != RTK_DIVERGED) {
        session->focus.listing.scope = RTK_SCOPE_ALL;
    }
}

static void take_changes(tui_app *app, uint32_t changes)
{
    if ((changes & TUI_NEW_REMARK) != 0) {
        app->notice = app->session.remark;
        app->is_playing = false;
    }
    if ((changes & TUI_NEW_SEARCH_STATE) != 0) {
        take_search_state(app);
    }
    if ((changes & TUI_NEW_FRAME_VIEW) != 0) {
        tui_state_follow(app);
        tui_events_follow(app);
    }
    if ((changes & TUI_NEW_ANSWER) != 0) {
        app->lists[TUI_WHY] = (tui_list){0};
        tui_show_view(app, TUI_WHY);
    }
    if ((changes & TUI_NEW_MATCH) != 0) {
        tui_take_match(app);
    }
}

void tui_app_update(tui_app *app, double now)
{
    tui_focus *focus = &app->session.focus;
    bool has_changes = true;
    /* What one round collects can change what the view wants, so there are at least two. */
    for (int round = 0; has_changes || round < 2; round++) {
        tui_play(app, now);
        focus->map.width = 0;
        focus->map.height = 0;
        focus->history = TUI_NO_RANGE;
        focus->wants_nearby_dumps = app->is_playing;
        if (tui_views[app->view]->prepare != NULL) {
            tui_views[app->view]->prepare(app, tui_chrome_body(&app->canvas));
        }
        const uint32_t changes = tui_session_advance(&app->session);
        take_changes(app, changes);
        has_changes = changes != 0;
    }
}

void tui_app_draw(tui_app *app)
{
    tui_canvas_clear(&app->canvas);
    app->button_count = 0;
    app->plot = (tui_box){0};
    tui_views[app->view]->draw(app, tui_chrome_body(&app->canvas));
    tui_chrome_draw(app);
}

int tui_app_redraw_delay(const tui_app *app)
{
    if (app->is_playing) {
        return tui_least(tui_play_milliseconds(app), PROGRESS_MILLISECONDS);
    }
    return tui_session_is_busy(&app->session) ? PROGRESS_MILLISECONDS : -1;
}

void tui_app_settle(tui_app *app, double now)
{
    for (tui_app_update(app, now); tui_session_is_busy(&app->session); tui_app_update(app, now)) {
        rtk_wake_pipe_wait(&app->session.wake_pipe, -1);
    }
    tui_app_draw(app);
}
