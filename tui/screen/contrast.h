/* Writes one of two texts with what differs from the other picked out. */
#ifndef TUI_CONTRAST_H
#define TUI_CONTRAST_H

#include "tui/screen/canvas.h"

typedef enum tui_contrast {
    TUI_CONTRAST_NONE,
    TUI_CONTRAST_REST, /* all from the first character that differs, as suits decimals */
    TUI_CONTRAST_EACH, /* each character by itself, as suits hex and bits */
    TUI_CONTRAST_WORDS /* the rest of each word */
} tui_contrast;

/* If they are too long, both lose the same part of their start, so that the difference shows. */
void tui_write_contrast(tui_pen *pen, tui_style style, rtk_span own, rtk_span other,
                        tui_contrast contrast);

/* Puts a caret in row `row` of a box under whatever is picked out in the two rows above. */
void tui_draw_carets(tui_canvas *canvas, tui_box box, int row);

#endif
