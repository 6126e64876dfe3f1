/* History: one cell over time on each side, on one scale, and the difference between them. */
#include "tui/actions.h"
#include "tui/views/values.h"

#include <inttypes.h>

enum { GUTTER = 11, ROWS_FOR_AXIS = 9 };

/* From the first dump to the last; none until the timeline has been read. */
static tui_range dumped_range(tui_app *app)
{
    tui_session *session = &app->session;
    const int64_t from = tui_session_find(session, RTK_NO_FRAME, true, RTK_MARK_DUMP);
    if (from == RTK_NO_FRAME || !tui_session_is_scanned(session)) {
        return TUI_NO_RANGE;
    }
    return (tui_range){from,
                       tui_session_find(session, session->range.to + 1, false, RTK_MARK_DUMP)};
}

static tui_range shown_range(tui_app *app)
{
    const tui_range dumped = dumped_range(app);
    return tui_range_size(dumped) > 0
               ? tui_zoom_range(&app->history_zoom, dumped, app->session.focus.frame)
               : dumped;
}

static void prepare(tui_app *app, tui_box box)
{
    (void)box;
    const tui_range dumped = dumped_range(app);
    app->session.focus.history =
        tui_range_size(dumped) <= RTK_SERIES_BINS ? dumped : shown_range(app);
    app->session.focus.wants_nearby_dumps = true;
}

static void draw_curve(tui_app *app, tui_box box, tui_range range, int curve,
                       const rtk_extent *scale)
{
    static const tui_style styles[RTK_SERIES_CURVES] = {TUI_LEFT, TUI_RIGHT, TUI_WARNING};
    const int across = box.width * TUI_DOTS_ACROSS;
    const int down = box.height * TUI_DOTS_DOWN;
    int last_low = -1;
    int last_high = -1;
    for (int x = 0; x < across && down > 0; x++) {
        const tui_range frames = tui_column_frames(range, across, x);
        const rtk_series_bin bin = rtk_series_sum(app->session.series, frames.from, frames.to);
        if (!bin.curves[curve].is_set) {
            last_low = -1;
            continue;
        }
        const int low = rtk_extent_place(scale, bin.curves[curve].low, down);
        const int high = rtk_extent_place(scale, bin.curves[curve].high, down);
        /* Each column reaches to the one before, so that a steep curve is a line. */
        const int from = last_low >= 0 ? tui_least(low, last_high + 1) : low;
        const int to = last_low >= 0 ? tui_most(high, last_low - 1) : high;
        for (int y = from; y <= to; y++) {
            tui_plot_dot(&app->canvas, box, x, down - 1 - y,
                         curve == RTK_SERIES_GAP && !bin.differs ? TUI_GOOD : styles[curve]);
        }
        last_low = low;
        last_high = high;
    }
}

static void draw_panel_title(tui_app *app, tui_pen pen, int curve)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    tui_pen rule = pen;
    tui_fill(&rule, TUI_DIM, TUI_GLYPH_RULE);
    if (curve == RTK_SERIES_GAP) {
        tui_write(&pen, TUI_WARNING, " right - left ");
    } else {
        tui_print(&pen, tui_side_style(curve), " %s ",
                  tui_has_two_sides(app) ? rtk_side_name(curve) : "value");
    }
    if (frame_view->cell_ref.field == NULL ||
        !rtk_selection_equal(&frame_view->focus.selection, &app->session.focus.selection)) {
        return;
    }
    tui_take_end(&pen, 1);
    if (curve == RTK_SERIES_GAP) {
        tui_write_gap(&pen, &frame_view->cell_ref);
    } else {
        tui_cell_values values = {0};
        tui_values_read(&values, &frame_view->cell_ref, app->session.focus.listing.notation);
        tui_write_value(&pen, &values, curve);
        tui_values_free(&values);
    }
    tui_write(&pen, TUI_PLAIN, " ");
}

static void draw_panels(tui_app *app, tui_box box, tui_range range)
{
    const rtk_series_bin whole = rtk_series_sum(app->session.series, range.from, range.to);
    rtk_extent both = whole.curves[RTK_LEFT];
    if (whole.curves[RTK_RIGHT].is_set) {
        rtk_extent_include(&both, whole.curves[RTK_RIGHT].low);
        rtk_extent_include(&both, whole.curves[RTK_RIGHT].high);
    }
    const int panels = tui_has_two_sides(app) ? RTK_SERIES_CURVES : 1;
    const int height = box.height / panels;
    for (int curve = 0; curve < panels; curve++) {
        const rtk_extent *scale = curve == RTK_SERIES_GAP ? &whole.curves[curve] : &both;
        tui_box panel = tui_cut_top(&box, curve + 1 < panels ? height : box.height);
        draw_panel_title(app, tui_pen_at(&app->canvas, tui_cut_top(&panel, panel.height > 1), 0),
                         curve);
        const tui_box gutter = tui_cut_left(&panel, GUTTER);
        if (!whole.curves[curve].is_set) {
            tui_pen pen = tui_pen_at(&app->canvas, panel, panel.height / 2);
            tui_write(&pen, TUI_DIM, "no finite value was dumped in these frames");
            continue;
        }
        tui_draw_scale(&app->canvas, gutter, scale->low, scale->high, false);
        draw_curve(app, panel, range, curve, scale);
        if (tui_range_holds(range, app->session.focus.frame)) {
            tui_plot_cursor(&app->canvas, panel,
                            tui_frame_column(range, panel.width, app->session.focus.frame));
        }
    }
}

static void draw_differing(const tui_app *app, tui_pen pen, tui_range range)
{
    tui_pen label = tui_take(&pen, GUTTER);
    tui_write(&label, TUI_LABEL, " this cell");
    const int width = pen.end - pen.x;
    for (int column = 0; column < width; column++) {
        const tui_range frames = tui_column_frames(range, width, column);
        const rtk_series_bin bin = rtk_series_sum(app->session.series, frames.from, frames.to);
        const uint32_t if_equal = bin.is_compared ? RTK_MARK_EQUAL : 0;
        const tui_marker marker = tui_marker_of(app, bin.differs ? RTK_MARK_DIVERGED : if_equal);
        tui_symbol(&pen, marker.style, marker.glyph);
    }
}

static void draw_title(const tui_app *app, tui_pen pen, const rtk_series *series)
{
    const rtk_selection *selection = &app->session.focus.selection;
    const rtk_field_pair *field = app->session.frame_view.cell_ref.field;
    if (selection->is_nested) {
        tui_print(&pen, TUI_BOLD, " %s", selection->key);
    } else {
        tui_print(&pen, TUI_BOLD, " %s[%s].%s", selection->table, selection->key, selection->field);
    }
    if (field != NULL && field->side[RTK_LEFT] != NULL &&
        rtk_type_is_text(field->side[RTK_LEFT]->type)) {
        tui_write(&pen, TUI_DIM, ", by its length");
    }
    if (series == NULL) {
        tui_write(&pen, TUI_DIM, "  reading its history");
        return;
    }
    if (series->first_difference != RTK_NO_FRAME) {
        tui_print(&pen, TUI_BAD, "  first differs in frame %" PRId64, series->first_difference);
    } else if (series->whole.is_compared) {
        tui_write(&pen, TUI_GOOD, "  equal");
    }
    tui_print(&pen, TUI_DIM, "  in the dumps of %" PRId64 " to %" PRId64, series->from, series->to);
    tui_write(&pen, TUI_WARNING, series->is_partial ? ", read in part; r reads on" : "");
}

static void draw(tui_app *app, tui_box box)
{
    const tui_session *session = &app->session;
    const tui_range range = shown_range(app);
    const rtk_series *series = session->series;
    if (tui_draw_if_no_frame(app, box)) {
        return;
    }
    if (tui_lacks_dump(app) && (!session->focus.selection.has_row || tui_range_size(range) == 0)) {
        tui_draw_no_dump(app, box, false);
        return;
    }
    tui_cut_right(&box, 1);
    tui_pen title = tui_pen_at(&app->canvas, tui_cut_top(&box, 1), 0);
    if (!session->focus.selection.has_row) {
        tui_write(&title, TUI_DIM, " Choose a field in State, and press Enter.");
        return;
    }
    if (series == NULL || tui_range_size(range) == 0 ||
        !rtk_selection_equal(&series->selection, &session->focus.selection)) {
        draw_title(app, title, NULL);
        return;
    }
    draw_title(app, title, series);
    app->plot = box;
    tui_cut_left(&app->plot, GUTTER);
    const bool has_axis = box.height >= ROWS_FOR_AXIS;
    tui_box axis = tui_cut_bottom(&box, has_axis ? 2 : 0);
    tui_cut_left(&axis, GUTTER);
    tui_draw_frame_axis(&app->canvas, axis, range, session->focus.frame);
    draw_differing(
        app, tui_pen_at(&app->canvas, tui_cut_bottom(&box, has_axis && tui_has_two_sides(app)), 0),
        range);
    draw_panels(app, box, range);
}

static bool act(tui_app *app, tui_request request, int step)
{
    const rtk_selection *selection = &app->session.focus.selection;
    const tui_range dumped = dumped_range(app);
    if (request == TUI_ZOOM && tui_range_size(dumped) > 0) {
        tui_zoom_step(&app->history_zoom, dumped, app->session.focus.frame, step);
    } else if (request == TUI_LINE) {
        tui_state_step(app, step, false);
    } else if (request == TUI_OPEN) {
        tui_state_reveal(app);
    } else if (request == TUI_IGNORE && selection->is_nested) {
        tui_ignore(app, selection->key, NULL);
    } else if (request == TUI_IGNORE && selection->has_row) {
        tui_ignore(app, selection->table, selection->field);
    } else {
        return tui_navigate_in_plot(app, shown_range(app), request, step);
    }
    return true;
}

static void click(tui_app *app, int x, int y)
{
    const tui_range range = shown_range(app);
    if (tui_box_holds(app->plot, x, y) && tui_range_size(range) > 0) {
        tui_go_within(app, tui_column_frames(range, app->plot.width, x - app->plot.x));
    }
}

const tui_view tui_history_view = {.name = "History",
                                   .line_label = "field",
                                   .prepare = prepare,
                                   .draw = draw,
                                   .act = act,
                                   .click = click};
