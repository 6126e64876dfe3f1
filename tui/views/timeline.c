/* Timeline: the run from left to right, under a plot of how much differs. */
#include "tui/actions.h"
#include "tui/views/view.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { GUTTER = 11, JUMP_COLUMNS = 10, ROWS_FOR_PLOT = 12, ROWS_FOR_LEGEND = 9 };

tui_marker tui_marker_of(const tui_app *app, uint32_t marks)
{
    const bool compares = tui_has_two_sides(app);
    if ((marks & RTK_MARK_DIVERGED) != 0) {
        return (tui_marker){"diverged", TUI_GLYPH_DIVERGED, TUI_BAD};
    }
    if ((marks & RTK_MARK_MISSING) != 0) {
        return (tui_marker){compares ? "missing" : "not final", TUI_GLYPH_MISSING, TUI_WARNING};
    }
    if ((marks & RTK_MARK_UNCHECKED) != 0) {
        return (tui_marker){(marks & RTK_MARK_EQUAL) != 0 ? "sampled only" : "unchecked",
                            TUI_GLYPH_UNCHECKED, TUI_WARNING};
    }
    if ((marks & RTK_MARK_EQUAL) != 0) {
        return (tui_marker){compares ? "equal" : "recorded", TUI_GLYPH_EQUAL, TUI_GOOD};
    }
    return (tui_marker){(marks & RTK_MARK_NOT_RUN) != 0 ? "not run" : "", TUI_GLYPH_NOT_RUN,
                        TUI_DIM};
}

void tui_draw_verdicts(tui_app *app, tui_pen pen, tui_range range)
{
    const int width = pen.end - pen.x;
    for (int column = 0; column < width; column++) {
        const tui_marker marker = tui_marker_of(
            app, tui_session_sum(&app->session, tui_column_frames(range, width, column)).marks);
        if (*marker.name != '\0') {
            tui_symbol(&pen, marker.style, marker.glyph);
        } else {
            tui_take(&pen, 1);
        }
    }
}

tui_range tui_timeline_range(tui_app *app)
{
    return tui_zoom_range(&app->timeline_zoom, app->session.range, app->session.focus.frame);
}

static tui_pen start_worker(tui_app *app, tui_box *box, const char *name)
{
    tui_pen pen = tui_pen_at(&app->canvas, tui_cut_top(box, 1), 0);
    tui_pen label = tui_take(&pen, GUTTER);
    tui_print(&label, TUI_LABEL, " %s", name);
    return pen;
}

static void draw_marks(tui_app *app, tui_pen pen, tui_range range, uint32_t mark, tui_glyph glyph)
{
    const int width = pen.end - pen.x;
    if ((tui_session_sum(&app->session, range).marks & mark) == 0) {
        tui_write(&pen, TUI_DIM, "none");
        return;
    }
    for (int column = 0; column < width; column++) {
        if ((tui_session_sum(&app->session, tui_column_frames(range, width, column)).marks &
             mark) != 0) {
            tui_symbol(&pen, TUI_PLAIN, glyph);
        } else {
            tui_take(&pen, 1);
        }
    }
}

/* The frames in which a bisection's answer can still lie. */
static void draw_suspects(tui_app *app, tui_pen pen, tui_range range)
{
    const rtk_bisect_progress bisect_progress = tui_session_progress(&app->session);
    const int64_t last = bisect_progress.first_bad_frame != RTK_NO_FRAME
                             ? bisect_progress.first_bad_frame
                             : range.to;
    const int width = pen.end - pen.x;
    for (int column = 0; column < width; column++) {
        const tui_range frames = tui_column_frames(range, width, column);
        tui_mark(&pen, TUI_WARNING,
                 frames.to > bisect_progress.last_equal_frame && frames.from <= last ? '?' : ' ');
    }
}

/* A desync grows by doubling, so the scale is logarithmic. */
static void draw_plot(tui_app *app, tui_box box, tui_range range)
{
    const rtk_frame_summary most = tui_session_sum(&app->session, range);
    const bool compares = tui_has_two_sides(app);
    const bool has_cells = most.cells > 0 || most.fields == 0;
    const double top = has_cells ? most.cells : most.fields;
    tui_pen title = tui_pen_at(&app->canvas, tui_cut_top(&box, 1), 0);
    tui_write(&title, TUI_BOLD,
              !compares   ? " Rows of state"
              : has_cells ? " Cells that differ"
                          : " Fields that differ");
    tui_write(&title, TUI_DIM,
              !compares   ? ""
              : has_cells ? ", on a log scale"
                          : ", by the checksums");
    const tui_box scale = tui_cut_left(&box, GUTTER);
    tui_draw_scale(&app->canvas, scale, 0, top > 0 ? top : 1, compares && has_cells);
    bool has_uncounted = false;
    for (int column = 0; column < box.width; column++) {
        const rtk_frame_summary sum =
            tui_session_sum(&app->session, tui_column_frames(range, box.width, column));
        const double count = has_cells ? sum.cells : sum.fields;
        if (count > 0) {
            tui_plot_bar(&app->canvas, box, column,
                         compares && has_cells ? log1p(count) / log1p(top) : count / top,
                         compares ? TUI_BAD : TUI_LABEL);
        } else if ((sum.marks & RTK_MARK_DIVERGED) != 0 && (sum.marks & RTK_MARK_DUMP) == 0) {
            tui_pen pen = tui_pen_at(&app->canvas, box, box.height - 1);
            tui_take(&pen, column);
            tui_mark(&pen, TUI_DIM, '?');
            has_uncounted = true;
        }
    }
    if (has_uncounted) {
        tui_write(&title, TUI_DIM,
                  app->session.options.bisect != NULL ? "; ? has no dump, and r re-runs for all"
                                                      : "; ? has no dump");
    }
    if (tui_range_holds(range, app->session.focus.frame)) {
        tui_plot_cursor(&app->canvas, box,
                        tui_frame_column(range, box.width, app->session.focus.frame));
    }
}

static void draw_legend(const tui_app *app, tui_pen pen)
{
    static const uint32_t marks[] = {RTK_MARK_EQUAL, RTK_MARK_DIVERGED,
                                     RTK_MARK_EQUAL | RTK_MARK_UNCHECKED, RTK_MARK_MISSING,
                                     RTK_MARK_NOT_RUN};
    tui_take(&pen, GUTTER);
    for (size_t i = 0; i < RETICK_COUNT(marks); i++) {
        const tui_marker marker = tui_marker_of(app, marks[i]);
        if ((marks[i] != RTK_MARK_NOT_RUN || app->session.options.bisect != NULL) &&
            (marks[i] != RTK_MARK_DIVERGED || tui_has_two_sides(app))) {
            tui_symbol(&pen, marker.style, marker.glyph);
            tui_print(&pen, TUI_DIM, " %s   ", marker.name);
        }
    }
}

static void draw_summary(tui_app *app, tui_pen pen, tui_range range)
{
    const int64_t frame = app->session.focus.frame;
    char shown[3 * TUI_NUMBER_SIZE];
    snprintf(shown, sizeof shown, "  showing %" PRId64 " to %" PRId64, range.from, range.to);
    tui_write_right(&pen, TUI_DIM, shown);
    if (frame == RTK_NO_FRAME) {
        return;
    }
    const rtk_frame_summary frame_summary =
        tui_session_sum(&app->session, (tui_range){frame, frame});
    const tui_marker marker = tui_marker_of(app, frame_summary.marks);
    tui_print(&pen, TUI_BOLD, " Frame %" PRId64 " ", frame);
    tui_write(&pen, marker.style, marker.name);
    if (frame_summary.cells > 0) {
        tui_print(&pen, TUI_PLAIN, ", %" PRIu32 " %s%s", frame_summary.cells,
                  tui_has_two_sides(app) ? "cell" : "row", rtk_plural(frame_summary.cells));
    }
    if (frame_summary.fields > 0) {
        tui_print(&pen, TUI_PLAIN, " in %d field%s", frame_summary.fields,
                  rtk_plural(frame_summary.fields));
    }
    tui_write(&pen, TUI_PLAIN, (frame_summary.marks & RTK_MARK_INPUTS) != 0 ? ", inputs" : "");
    tui_write(&pen, TUI_PLAIN, (frame_summary.marks & RTK_MARK_SNAPSHOT) != 0 ? ", snapshot" : "");
}

static void draw(tui_app *app, tui_box box)
{
    enum { WORKER_ROWS = 6 };
    const tui_range range = tui_timeline_range(app);
    const bool narrows =
        app->session.search_state == TUI_SEARCHING && app->session.options.bisect != NULL;
    const int height = box.height;
    tui_cut_right(&box, 1);
    draw_summary(app, tui_pen_at(&app->canvas, tui_cut_bottom(&box, height >= ROWS_FOR_LEGEND), 0),
                 range);
    draw_legend(app, tui_pen_at(&app->canvas, tui_cut_bottom(&box, height >= ROWS_FOR_LEGEND), 0));
    app->plot = box;
    tui_cut_left(&app->plot, GUTTER);
    if (height >= ROWS_FOR_PLOT) {
        draw_plot(app, tui_cut_top(&box, box.height - WORKER_ROWS - narrows), range);
    }
    tui_draw_verdicts(app, start_worker(app, &box, "frames"), range);
    if (narrows) {
        draw_suspects(app, start_worker(app, &box, "suspect"), range);
    }
    tui_box axis = tui_cut_top(&box, 2);
    tui_cut_left(&axis, GUTTER);
    tui_draw_frame_axis(&app->canvas, axis, range, app->session.focus.frame);
    draw_marks(app, start_worker(app, &box, "inputs"), range, RTK_MARK_INPUTS, TUI_GLYPH_INPUT);
    draw_marks(app, start_worker(app, &box, "snapshots"), range, RTK_MARK_SNAPSHOT,
               TUI_GLYPH_SNAPSHOT);
    draw_marks(app, start_worker(app, &box, "dumps"), range, RTK_MARK_DUMP, TUI_GLYPH_DUMP);
}

static void prepare(tui_app *app, tui_box box)
{
    (void)box;
    app->session.focus.wants_nearby_dumps = true;
}

static bool act(tui_app *app, tui_request request, int step)
{
    const tui_range range = tui_timeline_range(app);
    const int64_t frame = tui_clamp(app->session.focus.frame, range.from, range.to);
    const int64_t column_frames =
        tui_range_size(range) / tui_most(app->canvas.width - GUTTER - 1, JUMP_COLUMNS);
    if (request == TUI_ZOOM || request == TUI_LINE) {
        tui_zoom_step(&app->timeline_zoom, app->session.range, frame,
                      request == TUI_LINE ? -step : step);
    } else if ((request == TUI_FRAME || request == TUI_JUMP) && column_frames > 1) {
        app->is_playing = false;
        tui_go_to(app, frame + step * column_frames * (request == TUI_JUMP ? JUMP_COLUMNS : 1));
    } else if (request == TUI_OPEN) {
        tui_show_view(app, TUI_STATE);
    } else {
        return tui_navigate_in_plot(app, range, request, step);
    }
    return true;
}

static void click(tui_app *app, int x, int y)
{
    if (tui_box_holds(app->plot, x, y)) {
        tui_go_within(app,
                      tui_column_frames(tui_timeline_range(app), app->plot.width, x - app->plot.x));
    }
}

const tui_view tui_timeline_view = {
    .name = "Timeline", .prepare = prepare, .draw = draw, .act = act, .click = click};
