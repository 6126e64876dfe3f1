/* Lays out the screen, and draws its bars. */
#include "tui/chrome.h"

#include "support/text/utf8.h"
#include "tui/actions.h"
#include "tui/views/view.h"

#include <inttypes.h>
#include <stdio.h>

enum { GAUGE_WIDTH = 10, LABEL_SIZE = 64, BAR_GAP = 2 };

/* Quick work would only flicker. */
static const double quiet_seconds = 0.15;

typedef struct screen_layout {
    tui_box tabs;
    tui_box verdict;
    tui_box difference;
    tui_box strip;
    tui_box body;
    tui_box status;
    tui_box keys;
} screen_layout;

static screen_layout lay_out(const tui_canvas *canvas)
{
    enum {
        FOR_STATUS = 2,
        FOR_VERDICT = 3,
        FOR_DIFFERENCE = 5,
        FOR_TABS = 7,
        FOR_KEYS = 9,
        FOR_STRIP = 14
    };
    const int height = canvas->height;
    screen_layout parts = {.body = {0, 0, canvas->width, height}};
    parts.tabs = tui_cut_top(&parts.body, height >= FOR_TABS);
    parts.verdict = tui_cut_top(&parts.body, height >= FOR_VERDICT);
    parts.difference = tui_cut_top(&parts.body, height >= FOR_DIFFERENCE);
    parts.strip = tui_cut_top(&parts.body, height >= FOR_STRIP);
    parts.keys = tui_cut_bottom(&parts.body, height >= FOR_KEYS);
    parts.status = tui_cut_bottom(&parts.body, height >= FOR_STATUS);
    return parts;
}

tui_box tui_chrome_body(const tui_canvas *canvas)
{
    return lay_out(canvas).body;
}

/* For what a pen has written since `start`. */
static void add_button(tui_app *app, const tui_pen *pen, int start, uint32_t key)
{
    if (app->button_count < TUI_MOST_BUTTONS && pen->y >= 0) {
        app->buttons[app->button_count++] = (tui_button){{start, pen->y, pen->x - start, 1}, key};
    }
}

static void draw_tabs(tui_app *app, tui_pen pen)
{
    const int64_t frame = app->session.focus.frame;
    tui_paint(pen, TUI_BAR);
    if (frame != RTK_NO_FRAME) {
        char text[LABEL_SIZE];
        const char *verdict =
            tui_marker_of(app, tui_session_sum(&app->session, (tui_range){frame, frame}).marks)
                .name;
        snprintf(text, sizeof text, " frame %" PRId64 "%s%s ", frame, *verdict != '\0' ? ": " : "",
                 verdict);
        tui_write_right(&pen, TUI_BAR, text);
    }
    int width = 0;
    for (int tab = 0; tab < TUI_TABS; tab++) {
        width += (int)(strlen("[1 ]") + strlen(tui_view_name(app, (tui_view_id)tab)));
    }
    const bool is_short = width > pen.end - pen.x;
    for (int tab = 0; tab < TUI_TABS; tab++) {
        const int start = pen.x;
        const char *name = tui_view_name(app, (tui_view_id)tab);
        if (tab == (int)app->view) {
            tui_print(&pen, TUI_CURSOR, "[%d %s]", tab + 1, name);
        } else {
            tui_print(&pen, TUI_BAR, " %d %s%s", tab + 1, is_short ? "" : name,
                      is_short ? "" : " ");
        }
        add_button(app, &pen, start, (uint32_t)('1' + tab));
    }
}

static void draw_strip(tui_app *app, tui_box box)
{
    const tui_range range = app->session.range;
    char last[TUI_NUMBER_SIZE];
    tui_pen pen = tui_pen_at(&app->canvas, box, 0);
    snprintf(last, sizeof last, " %" PRId64 " ", range.to);
    tui_print(&pen, TUI_DIM, " %" PRId64 " ", range.from);
    tui_write_right(&pen, TUI_DIM, last);
    app->strip = (tui_box){pen.x, box.y, pen.end - pen.x, box.height};
    tui_draw_verdicts(app, pen, range);
    if (app->session.focus.frame != RTK_NO_FRAME) {
        tui_take(&pen, tui_frame_column(range, app->strip.width, app->session.focus.frame));
        tui_symbol(&pen, TUI_CURSOR, TUI_GLYPH_WALL);
    }
}

static void draw_prompt(const tui_prompt *prompt, tui_pen pen)
{
    const char *text = prompt->text;
    tui_print(&pen, TUI_LABEL, " %s", prompt->label);
    while (*text != '\0' &&
           (rtk_utf8_continues((uint8_t)*text) || tui_width(pen.canvas, text) >= pen.end - pen.x)) {
        text++;
    }
    tui_write(&pen, prompt->is_suggestion ? TUI_CURSOR : TUI_PLAIN, text);
    tui_mark(&pen, TUI_CURSOR, '_');
}

/* False if nothing is going on that is worth telling. */
static bool draw_progress(tui_app *app, tui_pen *pen)
{
    for (int worker = 0; worker < TUI_WORKERS; worker++) {
        tui_task *task = &app->session.tasks[worker];
        if (!task->is_running ||
            (worker != TUI_WORKER_RUNS && rtk_clock_seconds() - task->started_at < quiet_seconds)) {
            continue;
        }
        const tui_task_state status = tui_task_status(task);
        const double part =
            status.done < status.total ? (double)status.done / (double)status.total : 1;
        if (status.total > 0) {
            tui_write(pen, TUI_DIM, "[");
            for (int i = 0; i < GAUGE_WIDTH; i++) {
                tui_mark(pen, TUI_GOOD, i + 1 <= part * GAUGE_WIDTH ? '|' : ' ');
            }
            tui_print(pen, TUI_DIM, "%3d%%] ", (int)(part * 100));
        }
        tui_write(pen, TUI_WARNING, status.what);
        tui_write(pen, TUI_DIM,
                  worker == TUI_WORKER_RUNS || worker == TUI_WORKER_HISTORY ? "; Esc cancels" : "");
        return true;
    }
    return false;
}

static void draw_status(tui_app *app, tui_pen pen)
{
    const tui_session *session = &app->session;
    if (app->prompt.accept != NULL) {
        draw_prompt(&app->prompt, pen);
        return;
    }
    tui_take(&pen, 1);
    if (app->notice.message[0] != '\0') {
        tui_write(&pen, app->notice.code == RETICK_OK ? TUI_WARNING : TUI_BAD, app->notice.message);
        return;
    }
    if (app->is_playing) {
        tui_print(&pen, TUI_GOOD, "Playing %d frames a second  ", tui_play_rate(app));
    }
    if (draw_progress(app, &pen)) {
        return;
    }
    if (session->focus.listing.filter[0] != '\0') {
        tui_print(&pen, TUI_WARNING, "filter %s  ", session->focus.listing.filter);
    }
    for (size_t i = 0; i < session->ignored_count; i++) {
        tui_print(&pen, TUI_WARNING, "%s%s%s", i == 0 ? "ignoring " : "", session->ignored[i],
                  i + 1 < session->ignored_count ? ", " : "  ");
    }
    if (app->command.size > 0) {
        tui_print(&pen, TUI_DIM, "$ %s", rtk_buffer_string(&app->command));
        return;
    }
    for (int side = 0; side < (tui_has_two_sides(app) ? RTK_SIDES : 0); side++) {
        tui_print(&pen, tui_side_style(side), "%s ", rtk_side_name(side));
        tui_print(&pen, TUI_DIM, "%s  ", tui_side_source(app, side));
    }
}

static const char *label_of(const tui_app *app, const tui_key_binding *binding)
{
    if (binding->request == TUI_QUIT && app->view == TUI_HELP) {
        return "close";
    }
    if (binding->request == TUI_PLAY && app->is_playing) {
        return "pause";
    }
    if (binding->request == TUI_DIVERGENCE && !tui_has_two_sides(app)) {
        return "input";
    }
    return binding->label != NULL ? binding->label : tui_views[app->view]->line_label;
}

static void draw_key(tui_app *app, tui_pen *pen, const tui_key_binding *binding)
{
    rtk_buffer name = {0};
    const bool is_run = binding->ways > 2;
    for (int way = 0; way < binding->ways; way += is_run ? binding->ways - 1 : 1) {
        const int start = pen->x;
        name.size = 0;
        rtk_put_string(&name, way == 0 ? "" : is_run ? "-" : " ");
        tui_put_key(&name, binding->keys[way]);
        tui_write(pen, TUI_BOLD, rtk_buffer_string(&name));
        if (way + 1 == binding->ways) {
            tui_print(pen, TUI_LABEL, " %s", label_of(app, binding));
        }
        add_button(app, pen, start, is_run ? TUI_KEY_TAB : binding->keys[way]);
    }
    tui_take(pen, BAR_GAP);
    rtk_buffer_free(&name);
}

static int key_width(tui_app *app, const tui_key_binding *binding)
{
    tui_pen ruler = {.canvas = &app->canvas, .y = -1, .end = LABEL_SIZE};
    draw_key(app, &ruler, binding);
    return ruler.x;
}

static bool is_on_bar(const tui_app *app, const tui_key_binding *binding)
{
    const bool needs_two = binding->request == TUI_IGNORE || binding->request == TUI_WRITE ||
                           binding->request == TUI_EDIT;
    const bool needs_programs = binding->request == TUI_DIFFERENCE ||
                                (binding->request >= TUI_ASK_WHY && binding->request <= TUI_BUILD);
    return (binding->bar_views >> app->view & 1) != 0 && (!needs_two || tui_has_two_sides(app)) &&
           (!needs_programs || app->session.options.bisect != NULL);
}

static void draw_keys(tui_app *app, tui_pen pen)
{
    /* The way out is shown however narrow the screen is. */
    int kept = 0;
    for (size_t i = 0; i < tui_binding_count; i++) {
        const tui_key_binding *binding = &tui_bindings[i];
        kept += is_on_bar(app, binding) && binding->request >= TUI_TOGGLE_HELP
                    ? key_width(app, binding)
                    : 0;
    }
    tui_take(&pen, 1);
    for (size_t i = 0; i < tui_binding_count; i++) {
        const tui_key_binding *binding = &tui_bindings[i];
        if (is_on_bar(app, binding) &&
            (binding->request >= TUI_TOGGLE_HELP ||
             key_width(app, binding) + kept - BAR_GAP <= pen.end - pen.x)) {
            draw_key(app, &pen, binding);
        }
    }
}

void tui_chrome_draw(tui_app *app)
{
    tui_canvas *canvas = &app->canvas;
    const screen_layout parts = lay_out(canvas);
    draw_tabs(app, tui_pen_at(canvas, parts.tabs, 0));
    tui_draw_verdict(app, tui_pen_at(canvas, parts.verdict, 0));
    tui_draw_first_difference(app, tui_pen_at(canvas, parts.difference, 0));
    draw_strip(app, parts.strip);
    draw_status(app, tui_pen_at(canvas, parts.status, 0));
    draw_keys(app, tui_pen_at(canvas, parts.keys, 0));
}
