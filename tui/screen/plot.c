/* Draws with Braille patterns and eighths of a block, or with ASCII. */
#include "tui/screen/plot.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum {
    BRAILLE = 0x2800,
    BRAILLE_PATTERNS = 256,
    ONE_EIGHTH = 0x2581,
    EIGHTHS = 8,
    FEWEST_FRAMES = 4,
    FEWEST_DIGITS = 4,
    MOST_DIGITS = 17,
    LABEL_GAP = 6,
    LABEL_ROWS = 5
};

static int64_t column_start(tui_range range, int width, int column)
{
    const int64_t frames = tui_range_size(range);
    return range.from + frames / width * column + frames % width * column / width;
}

tui_range tui_column_frames(tui_range range, int width, int column)
{
    const int64_t from = column_start(range, tui_most(width, 1), column);
    const int64_t next = column_start(range, tui_most(width, 1), column + 1);
    return (tui_range){from, next > from ? next - 1 : from};
}

static int first_column(tui_range range, int width, int64_t frame)
{
    int low = 0;
    int high = width;
    while (low < high) {
        const int middle = (low + high) / 2;
        if (tui_column_frames(range, width, middle).to < frame) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

int tui_frame_column(tui_range range, int width, int64_t frame)
{
    const int first = first_column(range, width, frame);
    return tui_most(first, (first + first_column(range, width, frame + 1) - 1) / 2);
}

void tui_zoom_step(tui_zoom *zoom, tui_range whole, int64_t frame, int step)
{
    const int64_t all = tui_range_size(whole);
    const int64_t now = zoom->frames > 0 && zoom->frames < all ? zoom->frames : all;
    if (step > 0) {
        zoom->frames = now / 2 >= FEWEST_FRAMES ? (now + 1) / 2 : now;
    } else {
        zoom->frames = now < all / 2 ? now * 2 : 0;
    }
    zoom->from = tui_clamp(frame, whole.from, whole.to) - zoom->frames / 2;
}

tui_range tui_zoom_range(tui_zoom *zoom, tui_range whole, int64_t frame)
{
    if (zoom->frames == 0 || zoom->frames >= tui_range_size(whole)) {
        return whole;
    }
    frame = tui_clamp(frame, whole.from, whole.to);
    if (frame < zoom->from || frame - zoom->from >= zoom->frames) {
        zoom->from = frame - zoom->frames / 2;
    }
    zoom->from = tui_clamp(zoom->from, whole.from, whole.to - zoom->frames + 1);
    return (tui_range){zoom->from, zoom->from + zoom->frames - 1};
}

/* The least of 1, 2, 5, 10, 20 and so on that is at least `least`. */
static int64_t round_step(int64_t least)
{
    int64_t power = 1;
    while (power <= least / 10) {
        power *= 10;
    }
    static const int64_t steps[] = {1, 2, 5};
    for (size_t i = 0; i < RETICK_COUNT(steps); i++) {
        if (least <= steps[i] * power) {
            return steps[i] * power;
        }
    }
    return 10 * power;
}

void tui_draw_frame_axis(tui_canvas *canvas, tui_box box, tui_range range, int64_t frame)
{
    char text[TUI_NUMBER_SIZE];
    if (tui_range_holds(range, frame)) {
        const int column = tui_frame_column(range, box.width, frame);
        const int size = snprintf(text, sizeof text, "%" PRId64, frame);
        const bool is_before = column + size + 2 > box.width;
        tui_pen pen = tui_pen_at(canvas, box, 0);
        tui_take(&pen, is_before ? column - size - 1 : column);
        tui_print(&pen, TUI_BOLD, "%s%s", is_before ? text : "", is_before ? " " : "");
        tui_symbol(&pen, TUI_BOLD, TUI_GLYPH_POINTER);
        tui_print(&pen, TUI_BOLD, " %s", is_before ? "" : text);
    }
    const int widest = tui_most(snprintf(text, sizeof text, "%" PRId64, range.from),
                                snprintf(text, sizeof text, "%" PRId64, range.to));
    const int labels = tui_most(box.width / (widest + LABEL_GAP), 1);
    const int64_t step = round_step((tui_range_size(range) + labels - 1) / labels);
    int64_t tick = range.from / step * step;
    for (tick += tick < range.from ? step : 0; tick <= range.to; tick += step) {
        tui_pen pen = tui_pen_at(canvas, box, 1);
        tui_take(&pen, tui_frame_column(range, box.width, tick));
        if (snprintf(text, sizeof text, "%" PRId64, tick) <= pen.end - pen.x) {
            tui_write(&pen, TUI_DIM, text);
        }
    }
}

static uint32_t braille_bits(uint32_t dots)
{
    static const uint8_t bits[] = {0x01, 0x08, 0x02, 0x10, 0x04, 0x20, 0x40, 0x80};
    uint32_t pattern = 0;
    for (size_t i = 0; i < RETICK_COUNT(bits); i++) {
        pattern |= (dots >> i & 1) != 0 ? bits[i] : 0;
    }
    return pattern;
}

void tui_dots(tui_pen *pen, tui_style style, uint32_t dots)
{
    const uint32_t ascii = (dots & (dots - 1)) == 0 ? '.' : ':';
    tui_mark(pen, style, pen->canvas->has_unicode ? BRAILLE + braille_bits(dots) : ascii);
}

void tui_plot_dot(tui_canvas *canvas, tui_box box, int x, int y, tui_style style)
{
    const int column = box.x + x / TUI_DOTS_ACROSS;
    const int row = box.y + y / TUI_DOTS_DOWN;
    if (x < 0 || y < 0 || !tui_box_holds(box, column, row)) {
        return;
    }
    tui_cell *cell = &canvas->cells[row * canvas->width + column];
    if (!canvas->has_unicode) {
        *cell = (tui_cell){'*', style};
        return;
    }
    const bool has_dots = cell->character - BRAILLE < BRAILLE_PATTERNS;
    const uint32_t dot = 1U << (y % TUI_DOTS_DOWN * TUI_DOTS_ACROSS + x % TUI_DOTS_ACROSS);
    *cell = (tui_cell){(has_dots ? cell->character : BRAILLE) | braille_bits(dot), style};
}

void tui_plot_bar(tui_canvas *canvas, tui_box box, int column, double fraction, tui_style style)
{
    int eighths = tui_most(1, (int)lround(fraction * box.height * EIGHTHS));
    for (int row = box.height - 1; row >= 0 && eighths > 0; row--, eighths -= EIGHTHS) {
        const int part = tui_least(eighths, EIGHTHS);
        tui_pen pen = tui_pen_at(canvas, box, row);
        tui_take(&pen, column);
        const uint32_t ascii = part > EIGHTHS / 2 ? '#' : '_';
        tui_mark(&pen, style, canvas->has_unicode ? (uint32_t)(ONE_EIGHTH + part - 1) : ascii);
    }
}

void tui_plot_cursor(tui_canvas *canvas, tui_box box, int column)
{
    for (int row = 0; column < box.width && row < box.height; row++) {
        tui_pen pen = tui_pen_at(canvas, box, row);
        tui_take(&pen, column);
        if (canvas->cells[pen.y * canvas->width + pen.x].character == ' ') {
            tui_symbol(&pen, TUI_DIM, TUI_GLYPH_WALL);
        }
    }
}

void tui_format_number(char text[TUI_NUMBER_SIZE], double value, double other, int width)
{
    char longer[TUI_NUMBER_SIZE];
    char other_text[TUI_NUMBER_SIZE];
    if (snprintf(text, TUI_NUMBER_SIZE, "%.0f", value) <= width && value == floor(value)) {
        return;
    }
    for (int digits = 1; digits <= MOST_DIGITS; digits++) {
        if (snprintf(longer, sizeof longer, "%.*g", digits, value) <= width || digits == 1) {
            memcpy(text, longer, sizeof longer);
        }
        snprintf(other_text, sizeof other_text, "%.*g", digits - 1, other);
        snprintf(longer, sizeof longer, "%.*g", digits - 1, value);
        if (digits >= FEWEST_DIGITS && (value == other || strcmp(longer, other_text) != 0)) {
            return;
        }
    }
}

static double value_on_row(int row, int height, double low, double high, bool is_logarithmic)
{
    if (row == 0 || row == height - 1 || low == high) {
        return row == 0 ? high : low;
    }
    const double part = (height - row - 0.5) / height;
    return is_logarithmic ? round(expm1(part * log1p(high))) : low * (1 - part) + high * part;
}

void tui_draw_scale(tui_canvas *canvas, tui_box box, double low, double high, bool is_logarithmic)
{
    double last = NAN;
    for (int row = 0; row < box.height; row++) {
        const double value = value_on_row(row, box.height, low, high, is_logarithmic);
        const bool is_between = row % LABEL_ROWS == 0 && box.height - row > LABEL_ROWS / 2 + 1 &&
                                value != last && value != low;
        const bool has_number = low == high ? row == (box.height - 1) / 2
                                            : row == 0 || row == box.height - 1 || is_between;
        tui_pen pen = tui_pen_at(canvas, box, row);
        tui_pen wall = tui_take_end(&pen, 1);
        tui_symbol(&wall, TUI_DIM, has_number ? TUI_GLYPH_TICK : TUI_GLYPH_WALL);
        if (has_number) {
            char text[TUI_NUMBER_SIZE];
            tui_format_number(text, value, row == 0 ? low : high, box.width - 1);
            tui_write_right(&pen, TUI_DIM, text);
            last = value;
        }
    }
}
