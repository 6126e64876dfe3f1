/* A cell's values on both sides, for State, History and Inputs. */
#ifndef TUI_VALUES_H
#define TUI_VALUES_H

#include "tui/screen/contrast.h"
#include "tui/views/view.h"

/* Zeroed, it is ready for use, and it can be used again. */
typedef struct tui_cell_values {
    rtk_buffer text[RTK_SIDES];
    bool is_absent[RTK_SIDES]; /* the text then says why */
    tui_contrast contrast;
} tui_cell_values;

void tui_values_read(tui_cell_values *values, const rtk_cell_ref *cell_ref, rtk_notation notation);
void tui_values_free(tui_cell_values *values);
int tui_values_width(tui_canvas *canvas, const tui_cell_values *values);
void tui_write_value(tui_pen *pen, const tui_cell_values *values, int side);

/* The sign before a line: it differs, one side alone has it, or neither. */
void tui_write_sign(tui_pen *pen, bool differs, const bool has[RTK_SIDES]);

/* "+0.25" or "+3e-08 (1 ULP)", if the cell is two numbers that differ. */
void tui_write_gap(tui_pen *pen, const rtk_cell_ref *cell_ref);

/* A rule that says where in a listing the cursor is. Returns a pen for a title on it. */
tui_pen tui_draw_list_rule(tui_canvas *canvas, tui_box box, const tui_list *list, size_t count);

#endif
