/* State: a line for each field of each row, with the cell under the cursor in full beneath. */
#include "tui/views/values.h"

#include "diff/log/path.h"

#include <inttypes.h>
#include <stdio.h>

enum {
    SIGN_WIDTH = 3,
    GAP = 2,
    INDENT = 2,
    MOST_INDENTS = 10,
    GAP_WIDTH = 12,
    TYPE_WIDTH = 16,
    LEAST_PLACE = 18,
    LEAST_VALUE = 10,
    SIDE_LABEL_WIDTH = 8,
    DETAIL_ROWS = 4,
    ROWS_FOR_DETAIL = 10,
    TABLES_WIDTH = 30,
    WIDTH_FOR_TABLES = 150
};

/* A width of zero leaves a column out. */
typedef struct column_widths {
    int place;
    int value;
    int gap;
    int before;
    int type;
} column_widths;

typedef struct drawing {
    tui_app *app;
    const rtk_inspection *inspection;
    const rtk_listing *listing;
    rtk_notation notation;
    column_widths widths;
    tui_cell_values values;
    rtk_buffer text;
} drawing;

/* In a tree: its indent, and what its path adds to its parent's. */
static void put_line_name(rtk_buffer *out, const rtk_listing *listing, size_t line)
{
    const rtk_listing_item *item = &listing->items[line];
    const rtk_cell_ref cell_ref = rtk_listing_cell_ref(listing, line);
    out->size = 0;
    if (item->depth <= 1) {
        tui_put_cell_name(out, &cell_ref);
        return;
    }
    const rtk_rows *rows = cell_ref.table->rows[item->side];
    rtk_put_row_path(out, rows, rtk_tree_read(rows, item->row).parent, NULL);
    size_t shared = out->size;
    out->size = 0;
    rtk_put_row_path(out, rows, item->row, NULL);
    shared += shared < out->size && out->data[shared] == '.';
    if (shared < out->size) {
        memmove(out->data, out->data + shared, out->size - shared);
        out->size -= shared;
    }
}

static int indent_of(const rtk_listing_item *item)
{
    return INDENT * tui_least(item->depth, MOST_INDENTS);
}

static void measure(drawing *view, const tui_list *list)
{
    tui_canvas *canvas = &view->app->canvas;
    tui_kept_widths *widest = &view->app->columns[TUI_STATE];
    const size_t end = list->top + (size_t)list->box.height;
    for (size_t line = list->top; line < end && line < view->listing->count; line++) {
        const rtk_cell_ref cell_ref = rtk_listing_cell_ref(view->listing, line);
        if (cell_ref.field != NULL) {
            put_line_name(&view->text, view->listing, line);
            tui_values_read(&view->values, &cell_ref, view->notation);
            widest->place =
                tui_most(widest->place, indent_of(&view->listing->items[line]) +
                                            tui_span_width(canvas, rtk_buffer_span(&view->text)));
            widest->value = tui_most(widest->value, tui_values_width(canvas, &view->values));
        }
    }
    const int sides = view->inspection->side_count;
    column_widths *widths = &view->widths;
    int room = list->box.width - SIGN_WIDTH;
    widths->value = tui_most(widest->value, LEAST_VALUE) + 1 + GAP;
    widths->place = tui_least(tui_most(widest->place, LEAST_PLACE) + GAP,
                              tui_most(room * 2 / 5, room - sides * widths->value));
    room -= widths->place;
    widths->value = tui_least(widths->value, room / sides);
    room -= sides * widths->value;
    widths->gap = sides == RTK_SIDES && room >= GAP_WIDTH ? tui_least(room, GAP_WIDTH + GAP) : 0;
    room -= widths->gap;
    widths->before = room >= sides * widths->value ? widths->value : 0;
    room -= sides * widths->before;
    widths->type = room >= TYPE_WIDTH ? room : 0;
}

static void draw_column_names(const drawing *view, tui_pen pen)
{
    const column_widths *widths = &view->widths;
    const int sides = view->inspection->side_count;
    const tui_pen whole = pen;
    tui_take(&pen, SIGN_WIDTH);
    tui_pen column = tui_take(&pen, widths->place);
    tui_write(&column, TUI_PLAIN,
              tui_scope_name(view->app, view->app->session.frame_view.focus.listing.scope));
    for (int side = 0; side < sides; side++) {
        column = tui_take(&pen, widths->value);
        tui_print(&column, TUI_PLAIN, " %s", sides == 1 ? "value" : rtk_side_name(side));
    }
    column = tui_take(&pen, widths->gap);
    tui_write(&column, TUI_PLAIN, "right - left");
    for (int side = 0; side < sides; side++) {
        column = tui_take(&pen, widths->before);
        tui_print(&column, TUI_PLAIN, "%s was", sides == 1 ? "it" : rtk_side_name(side));
    }
    column = tui_take(&pen, widths->type);
    tui_write(&column, TUI_PLAIN, "type");
    tui_paint(whole, TUI_HEADING);
}

static void write_type(tui_pen *pen, const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    if (cell_ref->table->pair->is_tree) {
        if (cell_ref->row[side] != RTK_NO_ROW) {
            const uint32_t type =
                rtk_tree_read(cell_ref->table->rows[side], cell_ref->row[side]).type;
            tui_write(pen, TUI_DIM, rtk_shape_words(type));
        }
        return;
    }
    const rtk_field_pair *pair = cell_ref->field;
    const rtk_field *field = pair->side[pair->side[RTK_LEFT] != NULL ? RTK_LEFT : RTK_RIGHT];
    tui_write(pen, TUI_DIM, rtk_type_name(field->type));
    if (pair->role != RTK_ROLE_ONE_SIDED && pair->side[RTK_RIGHT] != NULL &&
        pair->side[RTK_RIGHT]->type != field->type) {
        tui_print(pen, TUI_WARNING, " and %s", rtk_type_name(pair->side[RTK_RIGHT]->type));
    }
    tui_write(pen, TUI_DIM, (field->flags & RETICK_KEY) != 0 ? ", key" : "");
    tui_write(pen, TUI_DIM, (field->flags & RETICK_RNG) != 0 ? ", rng" : "");
}

static const char *role_name(const rtk_field_pair *field)
{
    return field->role == RTK_ROLE_IGNORED    ? "ignored"
           : field->role == RTK_ROLE_COSMETIC ? "cosmetic"
                                              : "";
}

static void write_before(drawing *view, tui_pen *pen, const rtk_cell_ref *cell_ref, int side)
{
    view->text.size = 0;
    rtk_put_cell_ref_before(&view->text, cell_ref, side, view->notation);
    tui_write_span(pen, TUI_DIM,
                   view->text.size > 0 ? rtk_buffer_span(&view->text) : rtk_span_of("(no row)"));
}

/* Of a long name, the field matters more than the table. */
static void write_place(drawing *view, tui_pen pen, const rtk_cell_ref *cell_ref, bool starts_row,
                        bool differs)
{
    rtk_cell_ref row = *cell_ref;
    row.field = NULL;
    view->text.size = 0;
    tui_put_cell_name(&view->text, &row);
    if (cell_ref->table->pair->is_tree) {
        tui_write_span(&pen, differs ? TUI_BOLD : TUI_LABEL, rtk_buffer_span(&view->text));
        return;
    }
    const int room = pen.end - pen.x;
    tui_pen start = pen;
    start.end -= tui_least(tui_width(pen.canvas, cell_ref->field->name) + 1, room * 2 / 3);
    tui_write_span(&start, starts_row ? TUI_LABEL : TUI_DIM, rtk_buffer_span(&view->text));
    pen.x = start.x;
    tui_print(&pen, differs ? TUI_BOLD : TUI_PLAIN, ".%s", cell_ref->field->name);
}

static tui_pen take_column(tui_pen *pen, int width)
{
    tui_pen column = tui_take(pen, width);
    tui_take_end(&column, 1);
    return column;
}

static void draw_cell(drawing *view, tui_pen pen, size_t line, bool is_top)
{
    const rtk_listing_item *item = &view->listing->items[line];
    const rtk_cell_ref cell_ref = rtk_listing_cell_ref(view->listing, line);
    const bool has[RTK_SIDES] = {cell_ref.row[RTK_LEFT] != RTK_NO_ROW,
                                 cell_ref.row[RTK_RIGHT] != RTK_NO_ROW};
    const bool starts_row = is_top || item[-1].row != item->row || item[-1].side != item->side;
    const int sides = view->inspection->side_count;
    tui_write_sign(&pen, item->differs, has);
    tui_take(&pen, 1);
    tui_pen place = take_column(&pen, view->widths.place);
    const bool is_object = item->depth > 0 && tui_is_object(&cell_ref);
    if (item->depth == 0) {
        write_place(view, place, &cell_ref, starts_row, item->differs);
    } else {
        tui_take(&place, indent_of(item) - INDENT);
        tui_pen mark = tui_take(&place, INDENT);
        if (is_object) {
            tui_symbol(&mark, TUI_LABEL, item->is_folded ? TUI_GLYPH_FOLDED : TUI_GLYPH_OPEN);
        }
        put_line_name(&view->text, view->listing, line);
        tui_write_span(&place,
                       item->differs ? TUI_BOLD
                       : is_object   ? TUI_LABEL
                                     : TUI_PLAIN,
                       rtk_buffer_span(&view->text));
    }
    if (is_object && !item->differs) {
        return;
    }
    if (item->kind == RTK_ITEM_FIELD) {
        tui_print(&pen, TUI_DIM, " %s",
                  item->differs ? "its checksums differ" : role_name(cell_ref.field));
        return;
    }
    tui_values_read(&view->values, &cell_ref, view->notation);
    for (int side = 0; side < sides; side++) {
        tui_pen column = take_column(&pen, view->widths.value);
        tui_mark(&column, TUI_WARNING, rtk_cell_ref_changed(&cell_ref, side) ? '*' : ' ');
        tui_write_value(&column, &view->values, side);
    }
    tui_pen column = take_column(&pen, view->widths.gap);
    tui_write_gap(&column, &cell_ref);
    tui_write(&column, TUI_DIM, role_name(cell_ref.field));
    for (int side = 0; side < sides && view->widths.before > 0; side++) {
        column = take_column(&pen, view->widths.before);
        if (rtk_cell_ref_changed(&cell_ref, side)) {
            write_before(view, &column, &cell_ref, side);
        }
    }
    column = tui_take(&pen, view->widths.type);
    write_type(&column, &cell_ref);
}

static void draw_lines(drawing *view, const tui_list *list)
{
    const tui_frame_view *frame_view = &view->app->session.frame_view;
    for (int row = 0; row < list->box.height && list->top + (size_t)row < view->listing->count;
         row++) {
        const size_t line = list->top + (size_t)row;
        const rtk_listing_item *item = &view->listing->items[line];
        const tui_pen whole = tui_pen_at(&view->app->canvas, list->box, row);
        tui_pen pen = whole;
        tui_take(&pen, 1);
        if (item->kind == RTK_ITEM_TABLE) {
            const rtk_inspected_table *table = &view->inspection->tables[item->table];
            tui_symbol(&pen, TUI_LABEL,
                       rtk_listing_folds(&frame_view->focus.listing, item->table) ? TUI_GLYPH_FOLDED
                                                                                  : TUI_GLYPH_OPEN);
            tui_print(&pen, TUI_BOLD, " %s  ", table->pair->name);
            tui_write_table_summary(&pen, view->inspection, table);
        } else {
            draw_cell(view, pen, line, row == 0);
        }
        if (line == list->cursor) {
            tui_paint(whole, TUI_CURSOR);
        }
    }
}

/* One notation of the cell in the next columns of both sides' rows, if it fits. */
static void add_notation(drawing *view, tui_pen pens[RTK_SIDES], const rtk_cell_ref *cell_ref,
                         rtk_notation notation, int spare)
{
    tui_values_read(&view->values, cell_ref, notation);
    const int width = tui_values_width(&view->app->canvas, &view->values) + GAP;
    if (notation != view->notation && width + spare > pens[RTK_LEFT].end - pens[RTK_LEFT].x) {
        return;
    }
    for (int side = 0; side < view->inspection->side_count; side++) {
        tui_pen column = tui_take(&pens[side], width);
        if (notation == view->notation || !view->values.is_absent[side]) {
            tui_write_value(&column, &view->values, side);
        }
    }
}

static void draw_values(drawing *view, tui_box box, const rtk_cell_ref *cell_ref)
{
    const int sides = view->inspection->side_count;
    tui_pen pens[RTK_SIDES];
    bool is_text = false;
    for (int side = 0; side < RTK_SIDES; side++) {
        pens[side] = tui_pen_at(&view->app->canvas, box, side < sides ? side : -1);
        tui_pen label = tui_take(&pens[side], SIDE_LABEL_WIDTH);
        tui_print(&label, tui_side_style(side), "  %s", sides == 1 ? "value" : rtk_side_name(side));
        is_text |= cell_ref->field->side[side] != NULL &&
                   rtk_type_is_text(cell_ref->field->side[side]->type);
    }
    add_notation(view, pens, cell_ref, view->notation, 0);
    const int was_width = pens[RTK_LEFT].x - box.x;
    for (rtk_notation other = RTK_DECIMAL; !is_text && other <= RTK_BITS; other++) {
        if (other != view->notation) {
            add_notation(view, pens, cell_ref, other, was_width - SIDE_LABEL_WIDTH + GAP);
        }
    }
    const int values_end = pens[RTK_LEFT].x;
    const bool is_object = tui_is_object(cell_ref);
    for (int side = 0; side < sides && !is_object; side++) {
        if (pens[side].end - pens[side].x < LEAST_VALUE) {
            continue;
        }
        if (rtk_cell_ref_changed(cell_ref, side)) {
            tui_write(&pens[side], TUI_DIM, "was ");
            write_before(view, &pens[side], cell_ref, side);
        } else if (rtk_cell_ref_row_before(cell_ref, side) != RTK_NO_ROW) {
            tui_write(&pens[side], TUI_DIM, "unchanged");
        }
    }
    tui_draw_carets(&view->app->canvas, box, RTK_SIDES);
    const char *hint = is_object ? "Enter folds or opens it " : "Enter plots its history ";
    tui_pen carets = tui_pen_at(&view->app->canvas, box, RTK_SIDES);
    if (!rtk_cell_ref_differs(cell_ref) || values_end + (int)strlen(hint) <= carets.end) {
        tui_write_right(&carets, TUI_DIM, hint);
    }
}

static void draw_detail(drawing *view, tui_box box, const tui_list *list)
{
    const rtk_listing *listing = view->listing;
    tui_pen title =
        tui_draw_list_rule(&view->app->canvas, tui_cut_top(&box, 1), list, listing->count);
    if (listing->is_cut) {
        tui_write_right(&title, TUI_WARNING, " cut short; f filters ");
    }
    const rtk_cell_ref cell_ref =
        listing->count > 0 ? rtk_listing_cell_ref(listing, list->cursor) : (rtk_cell_ref){0};
    if (cell_ref.field == NULL) {
        tui_pen pen = tui_pen_at(&view->app->canvas, box, 0);
        const bool hides = view->app->session.frame_view.focus.listing.scope != RTK_SCOPE_ALL;
        tui_print(&pen, TUI_DIM, "  Enter folds or opens a table.%s",
                  hides ? " d lists the other rows too." : "");
        return;
    }
    view->text.size = 0;
    tui_put_cell_name(&view->text, &cell_ref);
    tui_write(&title, TUI_BOLD, " ");
    tui_write_span(&title, TUI_BOLD, rtk_buffer_span(&view->text));
    tui_write(&title, TUI_BOLD, "  ");
    write_type(&title, &cell_ref);
    tui_print(&title, TUI_DIM, "%s%s ", *role_name(cell_ref.field) != '\0' ? ", " : "",
              role_name(cell_ref.field));
    if (rtk_cell_ref_differs(&cell_ref)) {
        tui_write(&title, TUI_BOLD, " ");
        if (rtk_type_is_text(cell_ref.field->side[RTK_LEFT]->type)) {
            tui_print(&title, TUI_WARNING, "from byte %zu", rtk_cell_ref_common_bytes(&cell_ref));
        }
        tui_write_gap(&title, &cell_ref);
        tui_write(&title, TUI_BOLD, " ");
    }
    char legend[2 * TUI_NUMBER_SIZE];
    if (view->inspection->before_frame != RTK_NO_FRAME &&
        snprintf(legend, sizeof legend, " * changed since %" PRId64 " ",
                 view->inspection->before_frame) < title.end - title.x) {
        tui_take_end(&title, 1);
        tui_write_right(&title, TUI_DIM, legend);
    }
    if (listing->items[list->cursor].kind == RTK_ITEM_CELL) {
        draw_values(view, box, &cell_ref);
    }
}

/* The table on a row of the side panel, which scrolls to keep the cursor's in view; or -1. */
static int table_on_row(const tui_app *app, int row, int height)
{
    const rtk_listing *listing = &app->session.frame_view.state;
    const rtk_inspection *inspection = listing->inspection;
    const size_t cursor = app->lists[TUI_STATE].cursor;
    int rank = 0;
    for (uint32_t i = 0; cursor < listing->count && i < listing->items[cursor].table; i++) {
        rank += !inspection->tables[i].pair->is_input;
    }
    row += rank / tui_most(height, 1) * height;
    for (uint32_t i = 0; listing->count > 0 && i < inspection->table_count; i++) {
        if (!inspection->tables[i].pair->is_input && row-- == 0) {
            return (int)i;
        }
    }
    return TUI_NO_TABLE;
}

static void draw_tables(const drawing *view, tui_box box)
{
    tui_app *app = view->app;
    tui_pen names = tui_pen_at(&app->canvas, tui_cut_top(&box, 1), 0);
    tui_paint(names, TUI_HEADING);
    tui_write(&names, TUI_HEADING, "   table");
    tui_write_right(&names, TUI_HEADING, "rows  ");
    for (int row = 0; row < box.height; row++) {
        tui_pen pen = tui_pen_at(&app->canvas, box, row);
        tui_pen wall = tui_take_end(&pen, 1);
        tui_symbol(&wall, TUI_DIM, TUI_GLYPH_WALL);
        const int index = table_on_row(app, row, box.height);
        if (index == TUI_NO_TABLE) {
            continue;
        }
        const rtk_inspected_table *table = &view->inspection->tables[index];
        const bool differs = rtk_tally_differs(&table->tally) || table->tally.fields > 0;
        const bool is_here = view->listing->items[app->lists[TUI_STATE].cursor].table == index;
        char count[TUI_NUMBER_SIZE];
        snprintf(count, sizeof count, " %" PRIu32 " ",
                 table->row_count[table->row_count[RTK_LEFT] > 0 ? RTK_LEFT : RTK_RIGHT]);
        tui_write_right(&pen, TUI_DIM, count);
        tui_take(&pen, 1);
        tui_write_sign(&pen, differs, (const bool[]){true, true});
        tui_print(&pen, is_here ? TUI_LABEL : TUI_PLAIN, " %s", table->pair->name);
    }
}

static void draw(tui_app *app, tui_box box)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    tui_list *list = &app->lists[TUI_STATE];
    list->box = (tui_box){0};
    if (tui_draw_if_no_frame(app, box)) {
        return;
    }
    if (frame_view->logs->origin == TUI_REPLAYED) {
        tui_draw_no_dump(app, box, false);
        return;
    }
    drawing view = {.app = app,
                    .inspection = frame_view->inspection,
                    .listing = &frame_view->state,
                    .notation = app->session.focus.listing.notation};
    const bool has_values =
        frame_view->inspection->has_dump[RTK_LEFT] || frame_view->inspection->has_dump[RTK_RIGHT];
    if (tui_lacks_dump(app)) {
        tui_cut_bottom(&box, tui_draw_no_dump(app, box, true));
    }
    const tui_box detail =
        tui_cut_bottom(&box, has_values && box.height >= ROWS_FOR_DETAIL ? DETAIL_ROWS : 0);
    const tui_box tables = tui_cut_left(&box, box.width >= WIDTH_FOR_TABLES ? TABLES_WIDTH : 0);
    const tui_box names = tui_cut_top(&box, box.height > 2);
    tui_list_fit(list, frame_view->state.count, box);
    measure(&view, list);
    draw_column_names(&view, tui_pen_at(&app->canvas, names, 0));
    draw_lines(&view, list);
    draw_detail(&view, detail, list);
    if (tables.width > 0) {
        draw_tables(&view, tables);
    }
    tui_values_free(&view.values);
    rtk_buffer_free(&view.text);
}

/* A second click on a line opens it. */
static void click(tui_app *app, int x, int y)
{
    tui_list *list = &app->lists[TUI_STATE];
    const size_t before = list->cursor;
    if (tui_list_point(list, app->session.frame_view.state.count, x, y)) {
        tui_state_select(app);
        if (list->cursor == before) {
            tui_state_act(app, TUI_OPEN, 0);
        }
    } else if (x < list->box.x && tui_box_holds(list->box, list->box.x, y)) {
        const int table = table_on_row(app, y - list->box.y, list->box.height);
        if (table != TUI_NO_TABLE) {
            tui_state_go_to_table(app, (uint32_t)table);
        }
    }
}

const tui_view tui_state_view = {
    .name = "State", .draw = draw, .act = tui_state_act, .click = click};
