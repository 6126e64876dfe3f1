/* Map: a table's rows placed by two of their fields, with those that diverged marked. */
#include "tui/actions.h"
#include "tui/views/values.h"

#include <inttypes.h>
#include <stdio.h>

enum { GUTTER = 9, ROWS_FOR_FRAME = 8, MOST_ZOOM = 40, CLICK_REACH = 3, SPARSE_CELLS = 8 };

typedef struct map_layout {
    tui_box title;
    tui_box scale;
    tui_box grid;
    tui_box axis;
    tui_box legend;
} map_layout;

static map_layout lay_out(tui_box box)
{
    const bool has_frame = box.height >= ROWS_FOR_FRAME;
    map_layout parts;
    tui_cut_right(&box, 1);
    parts.title = tui_cut_top(&box, box.height > 1);
    parts.legend = tui_cut_bottom(&box, has_frame);
    parts.axis = tui_cut_bottom(&box, has_frame);
    parts.scale = tui_cut_left(&box, has_frame ? GUTTER : 0);
    tui_cut_left(&parts.axis, GUTTER);
    parts.grid = box;
    return parts;
}

static void prepare(tui_app *app, tui_box box)
{
    tui_focus *focus = &app->session.focus;
    const tui_box grid = lay_out(box).grid;
    focus->map.width = grid.width;
    focus->map.height = grid.height;
    focus->wants_nearby_dumps = true;
}

/* A few single dots would hardly be seen. */
static bool is_sparse(const rtk_scatter *map)
{
    return map->table->row_count[RTK_LEFT] < (uint32_t)(map->width * map->height / SPARSE_CELLS);
}

static void draw_grid(tui_app *app, tui_box box)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    const rtk_scatter *map = &frame_view->map;
    const int32_t chosen = rtk_scatter_find(map, &frame_view->cell_ref);
    for (int row = 0; row < map->height && row < box.height; row++) {
        tui_pen pen = tui_pen_at(&app->canvas, box, row);
        for (int column = 0; column < map->width && column < box.width; column++) {
            const int32_t index = row * map->width + column;
            const rtk_scatter_cell *cell = &map->cells[index];
            if (index == chosen) {
                tui_mark(&pen, TUI_CURSOR, '@');
            } else if (cell->diverged > 0 || cell->one_sided == (1 << RTK_LEFT | 1 << RTK_RIGHT)) {
                tui_mark(&pen, TUI_BAD, 2 * cell->diverged >= cell->rows ? 'X' : 'x');
            } else if (cell->one_sided != 0) {
                tui_mark(&pen, TUI_BAD, cell->one_sided == 1 << RTK_LEFT ? '<' : '>');
            } else if (cell->rows > 0 && is_sparse(map)) {
                tui_symbol(&pen, TUI_GOOD, TUI_GLYPH_ROW);
            } else if (cell->rows > 0) {
                tui_dots(&pen, TUI_GOOD, cell->dots);
            } else {
                tui_take(&pen, 1);
            }
        }
    }
}

static void draw_axis(tui_pen pen, const rtk_scatter *map)
{
    char low[TUI_NUMBER_SIZE];
    char high[TUI_NUMBER_SIZE];
    tui_format_number(low, map->shown[0].low, map->shown[0].high, 2 * GUTTER);
    tui_format_number(high, map->shown[0].high, map->shown[0].low, 2 * GUTTER);
    tui_print(&pen, TUI_DIM, "%s ", low);
    tui_write_right(&pen, TUI_DIM, high);
    tui_take_end(&pen, 1);
    tui_fill(&pen, TUI_DIM, TUI_GLYPH_RULE);
}

static void draw_legend(const tui_app *app, tui_pen pen)
{
    const tui_session *session = &app->session;
    const rtk_selection *selection = &session->focus.selection;
    tui_take(&pen, GUTTER);
    if (session->frame_view.map.table->is_compared) {
        tui_symbol(&pen, TUI_GOOD, TUI_GLYPH_ROW);
        tui_write(&pen, TUI_DIM, " equal  ");
        tui_write(&pen, TUI_BAD, "X");
        tui_write(&pen, TUI_DIM, " diverged  ");
        tui_write(&pen, TUI_BAD, "x");
        tui_write(&pen, TUI_DIM, " some did  ");
        tui_write(&pen, TUI_BAD, "< >");
        tui_write(&pen, TUI_DIM, " on one side  ");
    }
    if (selection->has_row && session->frame_view.cell_ref.table == session->frame_view.map.table) {
        tui_mark(&pen, TUI_CURSOR, '@');
        tui_print(&pen, TUI_PLAIN, " %s[%s]", selection->table, selection->key);
    }
}

static void draw(tui_app *app, tui_box box)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    const rtk_scatter *map = &frame_view->map;
    if (tui_draw_if_no_frame(app, box)) {
        return;
    }
    if (frame_view->logs->origin == TUI_REPLAYED ||
        (!frame_view->inspection->has_dump[RTK_LEFT] &&
         !frame_view->inspection->has_dump[RTK_RIGHT])) {
        tui_draw_no_dump(app, box, false);
        return;
    }
    const map_layout parts = lay_out(box);
    tui_pen title = tui_pen_at(&app->canvas, parts.title, 0);
    if (map->table == NULL) {
        tui_write(&title, TUI_DIM,
                  map->cells != NULL ? " No table has a number to plot." : " Placing the rows");
        return;
    }
    tui_print(&title, TUI_BOLD, " %s  ", map->table->pair->name);
    tui_print(&title, TUI_LABEL, "%s across, %s up  ", map->fields[0]->name, map->fields[1]->name);
    if (frame_view->focus.map.zoom > 0) {
        tui_print(&title, TUI_LABEL, "zoom %" PRId32 "  ", frame_view->focus.map.zoom);
    }
    tui_write_table_summary(&title, frame_view->inspection, map->table);
    app->plot = parts.grid;
    tui_draw_scale(&app->canvas, parts.scale, map->shown[1].low, map->shown[1].high, false);
    draw_grid(app, parts.grid);
    draw_axis(tui_pen_at(&app->canvas, parts.axis, 0), map);
    draw_legend(app, tui_pen_at(&app->canvas, parts.legend, 0));
}

static void choose(tui_app *app, const rtk_table_pair *table, const char *across, const char *up)
{
    rtk_scatter_options *options = &app->session.focus.map;
    snprintf(options->table, sizeof options->table, "%s", table->name);
    snprintf(options->fields[0], sizeof options->fields[0], "%s", across);
    snprintf(options->fields[1], sizeof options->fields[1], "%s", up);
    options->zoom = 0;
}

static void step_axis(tui_app *app, int axis, int step)
{
    const rtk_scatter *map = &app->session.frame_view.map;
    const rtk_table_pair *table = map->table->pair;
    const rtk_field_pair *fields[RTK_AXES] = {map->fields[0], map->fields[1]};
    do {
        const uint32_t index = (uint32_t)(fields[axis] - table->fields);
        fields[axis] =
            &table->fields[(index + (step > 0 ? 1 : table->field_count - 1)) % table->field_count];
    } while (!rtk_field_is_plottable(fields[axis]));
    choose(app, table, fields[0]->name, fields[1]->name);
}

static void step_table(tui_app *app, int step)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    const rtk_inspected_table *tables = frame_view->inspection->tables;
    const uint32_t count = frame_view->inspection->table_count;
    uint32_t index = (uint32_t)(frame_view->map.table - tables);
    do {
        index = (index + (step > 0 ? 1 : count - 1)) % count;
    } while (!rtk_table_is_plottable(tables[index].pair));
    choose(app, tables[index].pair, "", "");
}

/* The field whose name is the first `size` bytes of `name`. */
static const rtk_field_pair *find_field(const rtk_table_pair *table, const char *name, size_t size)
{
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (strlen(field->name) == size && memcmp(field->name, name, size) == 0 &&
            rtk_field_is_plottable(field)) {
            return field;
        }
    }
    return NULL;
}

static void accept_axes(tui_app *app, const char *text)
{
    const rtk_inspected_table *table = app->session.frame_view.map.table;
    if (table == NULL || text[0] == '\0') {
        return;
    }
    /* A name may hold a space itself. */
    for (const char *space = strchr(text, ' '); space != NULL; space = strchr(space + 1, ' ')) {
        const rtk_field_pair *across = find_field(table->pair, text, (size_t)(space - text));
        const rtk_field_pair *up = find_field(table->pair, space + 1, strlen(space + 1));
        if (across != NULL && up != NULL) {
            choose(app, table->pair, across->name, up->name);
            return;
        }
    }
    tui_notify(app, "'%s' is not two numeric fields of %s; x and y step through them", text,
               table->pair->name);
}

static void ask_for_axes(tui_app *app, const rtk_scatter *map)
{
    char present[2 * RTK_MAX_NAME + 2];
    snprintf(present, sizeof present, "%s %s", map->fields[0]->name, map->fields[1]->name);
    tui_ask(app, "Fields across and up: ", present, accept_axes);
}

static bool act(tui_app *app, tui_request request, int step)
{
    const rtk_scatter *map = &app->session.frame_view.map;
    rtk_scatter_options *options = &app->session.focus.map;
    if (request == TUI_ZOOM) {
        options->zoom = (int32_t)tui_clamp(options->zoom + step, 0, MOST_ZOOM);
    } else if (request == TUI_LINE) {
        tui_state_step(app, step, true);
    } else if (request == TUI_OPEN) {
        tui_state_reveal(app);
    } else if (map->table != NULL && (request == TUI_AXIS_ACROSS || request == TUI_AXIS_UP)) {
        step_axis(app, request == TUI_AXIS_UP, step);
    } else if (map->table != NULL && request == TUI_TABLE) {
        step_table(app, step);
    } else if (map->table != NULL && request == TUI_NAME_AXES) {
        ask_for_axes(app, map);
    } else {
        return tui_navigate_in_plot(app, app->session.range, request, step);
    }
    return true;
}

/* Chooses the nearest row. */
static void click(tui_app *app, int x, int y)
{
    const tui_frame_view *frame_view = &app->session.frame_view;
    const rtk_scatter *map = &frame_view->map;
    const rtk_scatter_cell *nearest = NULL;
    int least = CLICK_REACH * CLICK_REACH + 1;
    for (int index = 0;
         map->table != NULL && tui_box_holds(app->plot, x, y) && index < map->width * map->height;
         index++) {
        const int across = app->plot.x + index % map->width - x;
        const int down = 2 * (app->plot.y + index / map->width - y);
        if (map->cells[index].rows > 0 && across * across + down * down < least) {
            least = across * across + down * down;
            nearest = &map->cells[index];
        }
    }
    if (nearest != NULL) {
        const bool keeps_field =
            frame_view->cell_ref.table == map->table && frame_view->cell_ref.field != NULL;
        const rtk_cell_ref cell_ref =
            rtk_cell_ref_at(map->table, nearest->side, nearest->row,
                            keeps_field ? frame_view->cell_ref.field : map->fields[0]);
        tui_session_select(&app->session, &cell_ref);
        app->heading = TUI_NO_TABLE;
    }
}

const tui_view tui_map_view = {.name = "Map",
                               .line_label = "row",
                               .prepare = prepare,
                               .draw = draw,
                               .act = act,
                               .click = click};
