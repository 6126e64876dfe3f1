/* What plots share: frames along columns, dots finer than a character, and numbers on an axis. */
#ifndef TUI_PLOT_H
#define TUI_PLOT_H

#include "tui/range.h"
#include "tui/screen/canvas.h"

enum { TUI_DOTS_ACROSS = 2, TUI_DOTS_DOWN = 4, TUI_NUMBER_SIZE = 32 };

/* The frames of a column; at least one. And the column in the middle of a frame's. */
tui_range tui_column_frames(tui_range range, int width, int column);
int tui_frame_column(tui_range range, int width, int64_t frame);

/* A part of a run that is looked at more closely. Zeroed, it is all of it. */
typedef struct tui_zoom {
    int64_t frames;
    int64_t from;
} tui_zoom;

/* Halves or doubles it, around a frame. */
void tui_zoom_step(tui_zoom *zoom, tui_range whole, int64_t frame, int step);
/* What it shows, once moved so as to hold the frame. */
tui_range tui_zoom_range(tui_zoom *zoom, tui_range whole, int64_t frame);

/* In two rows: a pointer at the frame, and round frame numbers. */
void tui_draw_frame_axis(tui_canvas *canvas, tui_box box, tui_range range, int64_t frame);

/* A character of dots, given as bits from the top left, row by row. */
void tui_dots(tui_pen *pen, tui_style style, uint32_t dots);
/* Adds one dot, counted from the box's top left. */
void tui_plot_dot(tui_canvas *canvas, tui_box box, int x, int y, tui_style style);
/* A column filled from the bottom to a fraction of its height; never empty. */
void tui_plot_bar(tui_canvas *canvas, tui_box box, int column, double fraction, tui_style style);
/* A line down a column, wherever nothing is drawn yet. */
void tui_plot_cursor(tui_canvas *canvas, tui_box box, int column);

/* With few digits, but enough to tell it from `other` if `width` allows. */
void tui_format_number(char text[TUI_NUMBER_SIZE], double value, double other, int width);
/* Numbers up the side of a plot, in the box to its left. */
void tui_draw_scale(tui_canvas *canvas, tui_box box, double low, double high, bool is_logarithmic);

#endif
