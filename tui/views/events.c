/* Inputs: a frame's inputs and traces, and the set-up, with the two sides aligned. */
#include "tui/actions.h"
#include "tui/views/values.h"

#include <inttypes.h>

enum {
    SIGN_WIDTH = 3,
    LEAST_PLACE = 12,
    SIDE_LABEL_WIDTH = 8,
    DETAIL_ROWS = 4,
    ROWS_FOR_DETAIL = 10,
    GAP = 2
};

void tui_events_follow(tui_app *app)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    if (frame_view->inspection != NULL && app->events_frame != frame_view->inspection->frame) {
        app->events_frame = frame_view->inspection->frame;
        app->lists[TUI_EVENTS].cursor = frame_view->events.first_difference;
        app->lists[TUI_EVENTS].top = 0;
    }
}

static bool is_heading(const rtk_listing_item *item)
{
    return item->kind == RTK_ITEM_INPUTS || item->kind == RTK_ITEM_TRACES ||
           item->kind == RTK_ITEM_SETUP;
}

/* A line's name, and what each side has. */
static void read_line(const tui_app *app, size_t line, rtk_buffer *place, tui_cell_values *values,
                      bool in_full)
{
    static const rtk_field whole_number = {.type = RETICK_I64};
    const rtk_listing *listing = &app->session.frame_view.events;
    const rtk_notation notation = app->session.focus.listing.notation;
    const rtk_cell_ref cell_ref = rtk_listing_cell_ref(listing, line);
    place->size = 0;
    if (cell_ref.table != NULL) {
        tui_put_cell_name(place, &cell_ref);
        tui_values_read(values, &cell_ref, notation);
        return;
    }
    for (int side = RTK_RIGHT; side >= RTK_LEFT; side--) {
        const rtk_trace *trace = rtk_listing_trace(listing, line, side);
        rtk_buffer *text = &values->text[side];
        text->size = 0;
        values->is_absent[side] = trace == NULL;
        if (trace == NULL) {
            rtk_put_string(text, listing->inspection->has_dump[side] ? "(none)" : "?");
            continue;
        }
        place->size = 0;
        rtk_put_string(place, trace->label);
        rtk_put_number(text, &whole_number, (uint64_t)trace->value, notation);
        if (*trace->file != '\0') {
            rtk_put_format(text, "  %s:%" PRId32, trace->file, trace->line);
        }
        if (in_full && *trace->phase != '\0') {
            rtk_put_format(text, "  in phase %s", trace->phase);
        }
    }
    const bool has_both = !values->is_absent[RTK_LEFT] && !values->is_absent[RTK_RIGHT];
    values->contrast =
        has_both && listing->items[line].differs ? TUI_CONTRAST_WORDS : TUI_CONTRAST_NONE;
}

static void write_counts(tui_pen *pen, const uint64_t counts[RTK_SIDES], int sides,
                         const char *noun)
{
    if (sides == RTK_SIDES && counts[RTK_LEFT] != counts[RTK_RIGHT]) {
        tui_print(pen, TUI_BAD, "%" PRIu64 " on the left, %" PRIu64 " on the right",
                  counts[RTK_LEFT], counts[RTK_RIGHT]);
    } else if (counts[RTK_LEFT] == 0) {
        tui_write(pen, TUI_DIM, "none");
    } else {
        tui_print(pen, TUI_PLAIN, "%" PRIu64 " %s%s", counts[RTK_LEFT], noun,
                  rtk_plural(counts[RTK_LEFT]));
    }
}

static void draw_heading(const rtk_inspection *inspection, tui_pen pen, rtk_item_kind kind)
{
    const bool is_traces = kind == RTK_ITEM_TRACES;
    const rtk_inspected_table *tables =
        kind == RTK_ITEM_SETUP ? inspection->setup : inspection->tables;
    uint64_t counts[RTK_SIDES] = {0, 0};
    uint64_t differing = 0;
    for (uint32_t i = 0; !is_traces && i < inspection->table_count; i++) {
        if (inspection->tables[i].pair->is_input) {
            counts[RTK_LEFT] += tables[i].row_count[RTK_LEFT];
            counts[RTK_RIGHT] += tables[i].row_count[RTK_RIGHT];
            differing += tables[i].tally.rows + tables[i].tally.lone_rows;
        }
    }
    const bool are_dumped =
        inspection->has_dump[RTK_LEFT] && inspection->has_dump[inspection->side_count - 1];
    if (is_traces && are_dumped && inspection->side_count == RTK_SIDES) {
        differing = inspection->traces.differing;
    }
    tui_print(&pen, TUI_BOLD, "%s  ",
              is_traces                ? "Traces"
              : kind == RTK_ITEM_SETUP ? "Set-up"
                                       : "Inputs");
    for (int side = 0; kind != RTK_ITEM_SETUP && side < inspection->side_count; side++) {
        if (!inspection->has_frame[side] ||
            (is_traces && !inspection->has_checksum[side] && !inspection->has_dump[side])) {
            tui_print(&pen, TUI_DIM, "not recorded%s%s",
                      inspection->side_count == 1 ? "" : " on the ",
                      inspection->side_count == 1 ? "" : rtk_side_name(side));
            return;
        }
        if (is_traces) {
            counts[side] = inspection->has_dump[side] ? inspection->traces.trace_count[side]
                                                      : inspection->trace_counts[side];
        }
    }
    write_counts(&pen, counts, inspection->side_count, is_traces ? "trace" : "row");
    if (differing > 0) {
        tui_print(&pen, TUI_BAD, ", %" PRIu64 " differ%s", differing, differing == 1 ? "s" : "");
    }
    if (is_traces && !are_dumped && counts[RTK_LEFT] + counts[RTK_RIGHT] > 0) {
        tui_write(&pen, TUI_DIM, "; only a dump holds their values");
    }
}

static void draw_detail(tui_app *app, tui_box box, rtk_buffer *place, tui_cell_values *values)
{
    const rtk_listing *listing = &app->session.frame_view.events;
    const tui_list *list = &app->lists[TUI_EVENTS];
    const int sides = listing->inspection->side_count;
    tui_pen title = tui_draw_list_rule(&app->canvas, tui_cut_top(&box, 1), list, listing->count);
    if (is_heading(&listing->items[list->cursor])) {
        return;
    }
    read_line(app, list->cursor, place, values, true);
    tui_print(&title, TUI_BOLD, " %s ", rtk_buffer_string(place));
    for (int side = 0; side < sides; side++) {
        tui_pen pen = tui_pen_at(&app->canvas, box, side);
        tui_pen label = tui_take(&pen, SIDE_LABEL_WIDTH);
        tui_print(&label, tui_side_style(side), "  %s", sides == 1 ? "value" : rtk_side_name(side));
        tui_write_value(&pen, values, side);
    }
    tui_draw_carets(&app->canvas, box, RTK_SIDES);
}

static void measure(tui_app *app, rtk_buffer *place, tui_cell_values *values)
{
    const rtk_listing *listing = &app->session.frame_view.events;
    const tui_list *list = &app->lists[TUI_EVENTS];
    tui_kept_widths *widest = &app->columns[TUI_EVENTS];
    for (size_t line = list->top;
         line < list->top + (size_t)list->box.height && line < listing->count; line++) {
        if (!is_heading(&listing->items[line])) {
            read_line(app, line, place, values, false);
            widest->place =
                tui_most(widest->place, tui_span_width(&app->canvas, rtk_buffer_span(place)));
            widest->value = tui_most(widest->value, tui_values_width(&app->canvas, values));
        }
    }
}

static void draw(tui_app *app, tui_box box)
{
    const rtk_listing *listing = &app->session.frame_view.events;
    tui_list *list = &app->lists[TUI_EVENTS];
    list->box = (tui_box){0};
    if (tui_draw_if_no_frame(app, box)) {
        return;
    }
    const int sides = listing->inspection->side_count;
    const tui_box detail = tui_cut_bottom(&box, box.height >= ROWS_FOR_DETAIL ? DETAIL_ROWS : 0);
    tui_pen names = tui_pen_at(&app->canvas, tui_cut_top(&box, box.height > 2), 0);
    rtk_buffer place = {0};
    tui_cell_values values = {0};
    tui_list_fit(list, listing->count, box);
    measure(app, &place, &values);
    const tui_kept_widths *widest = &app->columns[TUI_EVENTS];
    const int place_width = tui_least(tui_most(widest->place, LEAST_PLACE) + GAP, box.width / 4);
    const int value_width = tui_least(tui_most(widest->value, 2 * LEAST_PLACE) + 2 * GAP,
                                      (box.width - SIGN_WIDTH - place_width) / sides);

    tui_paint(names, TUI_HEADING);
    tui_take(&names, SIGN_WIDTH + place_width);
    for (int side = 0; side < sides; side++) {
        tui_pen column = tui_take(&names, value_width);
        tui_write(&column, TUI_HEADING, sides == 1 ? "in the log" : rtk_side_name(side));
    }
    for (int row = 0; row < box.height && list->top + (size_t)row < listing->count; row++) {
        const size_t line = list->top + (size_t)row;
        const rtk_listing_item *item = &listing->items[line];
        tui_pen pen = tui_pen_at(&app->canvas, box, row);
        tui_take(&pen, 1);
        if (is_heading(item)) {
            draw_heading(listing->inspection, pen, item->kind);
        } else {
            read_line(app, line, &place, &values, false);
            tui_write_sign(
                &pen, item->differs,
                (const bool[]){!values.is_absent[RTK_LEFT], !values.is_absent[RTK_RIGHT]});
            tui_pen column = tui_take(&pen, place_width);
            tui_print(&column, TUI_LABEL, " %s", rtk_buffer_string(&place));
            for (int side = 0; side < sides; side++) {
                column = tui_take(&pen, value_width);
                tui_take(&column, 1);
                tui_write_value(&column, &values, side);
            }
        }
        if (line == list->cursor) {
            tui_paint(tui_pen_at(&app->canvas, box, row), TUI_CURSOR);
        }
    }
    draw_detail(app, detail, &place, &values);
    rtk_buffer_free(&place);
    tui_values_free(&values);
}

static bool act(tui_app *app, tui_request request, int step)
{
    if (request == TUI_OPEN) {
        tui_show_view(app, TUI_STATE);
        return true;
    }
    return tui_list_move(&app->lists[TUI_EVENTS], app->session.frame_view.events.count, request,
                         step);
}

static void click(tui_app *app, int x, int y)
{
    tui_list_point(&app->lists[TUI_EVENTS], app->session.frame_view.events.count, x, y);
}

const tui_view tui_events_view = {.name = "Inputs", .draw = draw, .act = act, .click = click};
