/* A grid of characters that views draw on and the terminal shows. Any text may be a stranger's:
 * what a terminal would act on, could not show or would not make room for is shown as an escape. */
#ifndef TUI_CANVAS_H
#define TUI_CANVAS_H

#include "support/text/escape.h"

typedef enum tui_style {
    TUI_PLAIN,
    TUI_DIM,
    TUI_BOLD,
    TUI_LABEL,
    TUI_GOOD,
    TUI_BAD,
    TUI_WARNING,
    TUI_LEFT,
    TUI_RIGHT,
    TUI_DIGITS, /* the part of a value that differs */
    TUI_CURSOR,
    TUI_CURSOR_DIGITS,
    TUI_BAR,
    TUI_HEADING,
    TUI_STYLES
} tui_style;

/* Each has a form in ASCII too. */
typedef enum tui_glyph {
    TUI_GLYPH_MORE,
    TUI_GLYPH_RULE,
    TUI_GLYPH_WALL,
    TUI_GLYPH_THUMB,
    TUI_GLYPH_TICK,
    TUI_GLYPH_OPEN,
    TUI_GLYPH_FOLDED,
    TUI_GLYPH_POINTER,
    TUI_GLYPH_DIFFERS,
    TUI_GLYPH_EQUAL,
    TUI_GLYPH_DIVERGED,
    TUI_GLYPH_UNCHECKED,
    TUI_GLYPH_MISSING,
    TUI_GLYPH_NOT_RUN,
    TUI_GLYPH_INPUT,
    TUI_GLYPH_SNAPSHOT,
    TUI_GLYPH_DUMP,
    TUI_GLYPH_ROW,
    TUI_GLYPHS
} tui_glyph;

typedef struct tui_cell {
    uint32_t character; /* zero in the second half of a wide one */
    tui_style style;
} tui_cell;

/* Zeroed, it has no size. Unicode needs LC_CTYPE to be a UTF-8 locale. */
typedef struct tui_canvas {
    int width;
    int height;
    bool has_unicode;
    tui_cell *cells;
    size_t capacity;
    rtk_buffer escaped;
    rtk_buffer formatted;
} tui_canvas;

typedef struct tui_box {
    int x;
    int y;
    int width;
    int height;
} tui_box;

/* Writes along a line, up to column `end`. What does not fit is cut, and marked as cut. */
typedef struct tui_pen {
    tui_canvas *canvas;
    int x;
    int y;
    int end;
    int start;
} tui_pen;

static inline int tui_least(int one, int other)
{
    return one < other ? one : other;
}

static inline int tui_most(int one, int other)
{
    return one > other ? one : other;
}

static inline bool tui_box_holds(tui_box box, int x, int y)
{
    return x >= box.x && x < box.x + box.width && y >= box.y && y < box.y + box.height;
}

/* Each cuts up to `size` off one edge of a box, and returns that part. */
tui_box tui_cut_top(tui_box *box, int size);
tui_box tui_cut_bottom(tui_box *box, int size);
tui_box tui_cut_left(tui_box *box, int size);
tui_box tui_cut_right(tui_box *box, int size);

/* Without memory it is left with no size. */
void tui_canvas_resize(tui_canvas *canvas, int width, int height);
void tui_canvas_clear(tui_canvas *canvas);
void tui_canvas_free(tui_canvas *canvas);

/* Appends the screen as lines of UTF-8, without spaces at their ends. */
void tui_put_canvas(rtk_buffer *out, const tui_canvas *canvas);

/* The columns that a text takes, counted as far as the screen is wide. */
int tui_span_width(tui_canvas *canvas, rtk_span text);
int tui_width(tui_canvas *canvas, const char *text);

/* For a row of a box. Outside the box it writes nothing. */
tui_pen tui_pen_at(tui_canvas *canvas, tui_box box, int row);
/* A pen for the next `width` columns, which this one skips. */
tui_pen tui_take(tui_pen *pen, int width);
/* The same for its last columns. */
tui_pen tui_take_end(tui_pen *pen, int width);

void tui_write_span(tui_pen *pen, tui_style style, rtk_span text);
void tui_write(tui_pen *pen, tui_style style, const char *text);
void tui_print(tui_pen *pen, tui_style style, const char *format, ...) RTK_PRINTF(3, 4);
/* Against the pen's end. */
void tui_write_right(tui_pen *pen, tui_style style, const char *text);
/* A character of our own, one column wide. */
void tui_mark(tui_pen *pen, tui_style style, uint32_t character);
void tui_symbol(tui_pen *pen, tui_style style, tui_glyph glyph);
/* To the pen's end. */
void tui_fill(tui_pen *pen, tui_style style, tui_glyph glyph);

/* Gives the rest of a pen's line a style. Digits that are picked out stay so. */
void tui_paint(tui_pen pen, tui_style style);

#endif
