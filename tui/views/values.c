/* Formats and draws values. */
#include "tui/views/values.h"

#include <inttypes.h>
#include <stdio.h>

enum { MOST_ULPS_SHOWN = 9999 };

void tui_values_read(tui_cell_values *values, const rtk_cell_ref *cell_ref, rtk_notation notation)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_buffer *text = &values->text[side];
        text->size = 0;
        values->is_absent[side] = !rtk_cell_ref_has_value(cell_ref, side);
        if (!values->is_absent[side]) {
            rtk_put_cell_ref_excerpt(text, cell_ref, side, notation);
        } else if (!cell_ref->table->is_known[side]) {
            rtk_put_string(text, "?");
        } else {
            rtk_put_string(text, cell_ref->row[side] == RTK_NO_ROW ? "(no row)" : "(no field)");
        }
    }
    if (!rtk_cell_ref_differs(cell_ref)) {
        values->contrast = TUI_CONTRAST_NONE;
    } else if (cell_ref->field == NULL) {
        values->contrast = TUI_CONTRAST_WORDS;
    } else if (notation != RTK_DECIMAL || cell_ref->field->side[RTK_LEFT]->type == RETICK_BLOB) {
        values->contrast = TUI_CONTRAST_EACH;
    } else {
        values->contrast = TUI_CONTRAST_REST;
    }
}

void tui_values_free(tui_cell_values *values)
{
    rtk_buffer_free(&values->text[RTK_LEFT]);
    rtk_buffer_free(&values->text[RTK_RIGHT]);
}

int tui_values_width(tui_canvas *canvas, const tui_cell_values *values)
{
    return tui_most(tui_span_width(canvas, rtk_buffer_span(&values->text[RTK_LEFT])),
                    tui_span_width(canvas, rtk_buffer_span(&values->text[RTK_RIGHT])));
}

void tui_write_value(tui_pen *pen, const tui_cell_values *values, int side)
{
    tui_write_contrast(pen, values->is_absent[side] ? TUI_DIM : TUI_PLAIN,
                       rtk_buffer_span(&values->text[side]),
                       rtk_buffer_span(&values->text[rtk_other_side(side)]), values->contrast);
}

void tui_write_sign(tui_pen *pen, bool differs, const bool has[RTK_SIDES])
{
    if (!differs) {
        tui_take(pen, 1);
    } else if (has[RTK_LEFT] == has[RTK_RIGHT]) {
        tui_symbol(pen, TUI_BAD, TUI_GLYPH_DIFFERS);
    } else {
        tui_mark(pen, TUI_BAD, has[RTK_LEFT] ? '<' : '>');
    }
}

void tui_write_gap(tui_pen *pen, const rtk_cell_ref *cell_ref)
{
    double gap = 0;
    uint64_t ulps = 0;
    if (cell_ref->field == NULL || !rtk_cell_ref_differs(cell_ref) ||
        !rtk_cell_ref_gap(cell_ref, &gap, &ulps)) {
        return;
    }
    if (ulps > 0 && ulps <= MOST_ULPS_SHOWN) {
        tui_print(pen, TUI_WARNING, "%c%" PRIu64 " ULP", gap < 0 ? '-' : '+', ulps);
    } else {
        const bool is_whole = rtk_type_is_integer(cell_ref->field->side[RTK_LEFT]->type);
        tui_print(pen, TUI_WARNING, is_whole ? "%+.10g" : "%+.4g", gap);
    }
}

tui_pen tui_draw_list_rule(tui_canvas *canvas, tui_box box, const tui_list *list, size_t count)
{
    char position[2 * TUI_NUMBER_SIZE];
    tui_pen pen = tui_pen_at(canvas, box, 0);
    tui_pen rule = pen;
    tui_fill(&rule, TUI_DIM, TUI_GLYPH_RULE);
    snprintf(position, sizeof position, " %zu/%zu ", count > 0 ? list->cursor + 1 : 0, count);
    tui_take_end(&pen, 1);
    tui_write_right(&pen, TUI_DIM, position);
    tui_take(&pen, 1);
    return pen;
}
