/* Turns text into cells. */
#include "tui/screen/canvas.h"

#include "support/text/span.h"
#include "support/text/utf8.h"
#include "tui/screen/terminal.h"

#include <inttypes.h>
#include <stdio.h>

enum { LONGEST_CHARACTER = 4, ESCAPE_SIZE = 12, ASCII_END = 0x80 };

static const struct {
    uint32_t unicode;
    char ascii;
} glyphs[TUI_GLYPHS] = {
    [TUI_GLYPH_MORE] = {0x2026, '~'},    [TUI_GLYPH_RULE] = {0x2500, '-'},
    [TUI_GLYPH_WALL] = {0x2502, '|'},    [TUI_GLYPH_TICK] = {0x2524, '+'},
    [TUI_GLYPH_OPEN] = {0x25be, '-'},    [TUI_GLYPH_FOLDED] = {0x25b8, '+'},
    [TUI_GLYPH_POINTER] = {0x25b2, '^'}, [TUI_GLYPH_DIFFERS] = {0x2260, '!'},
    [TUI_GLYPH_EQUAL] = {0x2501, '='},   [TUI_GLYPH_DIVERGED] = {0x25a0, '#'},
    [TUI_GLYPH_THUMB] = {0x2588, '#'},   [TUI_GLYPH_UNCHECKED] = {0x254c, '-'},
    [TUI_GLYPH_MISSING] = {0x00d7, 'x'}, [TUI_GLYPH_NOT_RUN] = {0x00b7, '.'},
    [TUI_GLYPH_INPUT] = {0x2022, 'i'},   [TUI_GLYPH_SNAPSHOT] = {0x25c6, 'S'},
    [TUI_GLYPH_DUMP] = {0x25aa, 'd'},    [TUI_GLYPH_ROW] = {0x2022, '.'},
};

static int fit(int size, int room)
{
    return tui_most(0, tui_least(size, room));
}

tui_box tui_cut_top(tui_box *box, int size)
{
    const tui_box part = {box->x, box->y, box->width, fit(size, box->height)};
    box->y += part.height;
    box->height -= part.height;
    return part;
}

tui_box tui_cut_bottom(tui_box *box, int size)
{
    const int height = fit(size, box->height);
    box->height -= height;
    return (tui_box){box->x, box->y + box->height, box->width, height};
}

tui_box tui_cut_left(tui_box *box, int size)
{
    const tui_box part = {box->x, box->y, fit(size, box->width), box->height};
    box->x += part.width;
    box->width -= part.width;
    return part;
}

tui_box tui_cut_right(tui_box *box, int size)
{
    const int width = fit(size, box->width);
    box->width -= width;
    return (tui_box){box->x + box->width, box->y, width, box->height};
}

void tui_canvas_resize(tui_canvas *canvas, int width, int height)
{
    const bool has_room = width > 0 && height > 0 &&
                          rtk_reserve(NULL, (void *)&canvas->cells, &canvas->capacity,
                                      (size_t)width * (size_t)height, sizeof *canvas->cells);
    canvas->width = has_room ? width : 0;
    canvas->height = has_room ? height : 0;
    tui_canvas_clear(canvas);
}

void tui_canvas_clear(tui_canvas *canvas)
{
    for (size_t i = 0; i < (size_t)canvas->width * (size_t)canvas->height; i++) {
        canvas->cells[i] = (tui_cell){' ', TUI_PLAIN};
    }
}

void tui_canvas_free(tui_canvas *canvas)
{
    rtk_release(NULL, canvas->cells);
    rtk_buffer_free(&canvas->escaped);
    rtk_buffer_free(&canvas->formatted);
    *canvas = (tui_canvas){0};
}

void tui_put_canvas(rtk_buffer *out, const tui_canvas *canvas)
{
    for (int y = 0; y < canvas->height; y++) {
        const tui_cell *line = &canvas->cells[y * canvas->width];
        int width = canvas->width;
        while (width > 0 && line[width - 1].character == ' ') {
            width--;
        }
        for (int x = 0; x < width; x++) {
            if (line[x].character != 0) {
                rtk_utf8_put(out, line[x].character);
            }
        }
        rtk_put_u8(out, '\n');
    }
}

static void set_cell(tui_canvas *canvas, int x, int y, tui_cell cell)
{
    /* Half a wide character cannot be shown. */
    tui_cell *line = &canvas->cells[y * canvas->width];
    if (cell.character != 0 && line[x].character == 0) {
        line[x - 1].character = ' ';
    }
    if (x + 1 < canvas->width && line[x + 1].character == 0) {
        line[x + 1].character = ' ';
    }
    line[x] = cell;
}

static uint32_t glyph_of(const tui_canvas *canvas, tui_glyph glyph)
{
    return canvas->has_unicode ? glyphs[glyph].unicode : (uint32_t)glyphs[glyph].ascii;
}

/* A pen on row -1 only measures. False once the line is full. */
static bool place(tui_pen *pen, tui_style style, uint32_t character, int width)
{
    const bool fits = pen->x + width <= pen->end;
    if (fits && pen->y >= 0) {
        set_cell(pen->canvas, pen->x, pen->y, (tui_cell){character, style});
        if (width == 2) {
            set_cell(pen->canvas, pen->x + 1, pen->y, (tui_cell){0, style});
        }
    } else if (pen->y >= 0 && pen->end > pen->start && character != ' ') {
        set_cell(pen->canvas, pen->end - 1, pen->y,
                 (tui_cell){glyph_of(pen->canvas, TUI_GLYPH_MORE), style});
    }
    pen->x = fits ? pen->x + width : pen->end;
    return fits || character == ' ';
}

static bool place_escaped(tui_pen *pen, tui_style style, uint32_t character)
{
    char escape[ESCAPE_SIZE];
    snprintf(escape, sizeof escape, character > UINT16_MAX ? "\\U%08" PRIx32 : "\\u%04" PRIx32,
             character);
    bool fits = true;
    for (const char *at = escape; fits && *at != '\0'; at++) {
        fits = place(pen, style, (uint32_t)*at, 1);
    }
    return fits;
}

void tui_write_span(tui_pen *pen, tui_style style, rtk_span text)
{
    rtk_buffer *escaped = &pen->canvas->escaped;
    const size_t most = (size_t)(pen->end - pen->x + 2) * LONGEST_CHARACTER;
    text.size = text.size < most ? text.size : most;
    escaped->size = 0;
    rtk_put_escaped(escaped, text, RTK_ESCAPE_TERMINAL);
    rtk_span rest = rtk_span_of(rtk_buffer_string(escaped));
    for (bool fits = !escaped->failed; fits && rest.size > 0;) {
        uint32_t character = 0;
        rest = rtk_span_from(rest, rtk_utf8_decode(rest, &character));
        const bool can_show = character < ASCII_END || pen->canvas->has_unicode;
        const int width = can_show ? tui_terminal_character_width(character) : 0;
        fits =
            width > 0 ? place(pen, style, character, width) : place_escaped(pen, style, character);
    }
}

int tui_span_width(tui_canvas *canvas, rtk_span text)
{
    tui_pen ruler = {.canvas = canvas, .y = -1, .end = canvas->width + 1};
    tui_write_span(&ruler, TUI_PLAIN, text);
    return ruler.x;
}

int tui_width(tui_canvas *canvas, const char *text)
{
    return tui_span_width(canvas, rtk_span_of(text));
}

tui_pen tui_pen_at(tui_canvas *canvas, tui_box box, int row)
{
    const bool is_inside = row >= 0 && row < box.height;
    return (tui_pen){canvas, box.x, is_inside ? box.y + row : -1, box.x + box.width, box.x};
}

tui_pen tui_take(tui_pen *pen, int width)
{
    const tui_pen part = {pen->canvas, pen->x, pen->y, pen->x + fit(width, pen->end - pen->x),
                          pen->x};
    pen->x = part.end;
    return part;
}

tui_pen tui_take_end(tui_pen *pen, int width)
{
    const int start = pen->end - fit(width, pen->end - pen->x);
    const tui_pen part = {pen->canvas, start, pen->y, pen->end, start};
    pen->end = start;
    return part;
}

void tui_write(tui_pen *pen, tui_style style, const char *text)
{
    tui_write_span(pen, style, rtk_span_of(text));
}

void tui_print(tui_pen *pen, tui_style style, const char *format, ...)
{
    rtk_buffer *text = &pen->canvas->formatted;
    va_list values;
    va_start(values, format);
    text->size = 0;
    rtk_put_format_list(text, format, values);
    va_end(values);
    tui_write(pen, style, rtk_buffer_string(text));
}

void tui_write_right(tui_pen *pen, tui_style style, const char *text)
{
    tui_pen part = tui_take_end(pen, tui_width(pen->canvas, text));
    tui_write(&part, style, text);
}

void tui_mark(tui_pen *pen, tui_style style, uint32_t character)
{
    place(pen, style, character, 1);
}

void tui_symbol(tui_pen *pen, tui_style style, tui_glyph glyph)
{
    place(pen, style, glyph_of(pen->canvas, glyph), 1);
}

void tui_fill(tui_pen *pen, tui_style style, tui_glyph glyph)
{
    while (pen->x < pen->end) {
        tui_symbol(pen, style, glyph);
    }
}

void tui_paint(tui_pen pen, tui_style style)
{
    for (int x = pen.x; pen.y >= 0 && x < pen.end; x++) {
        tui_cell *cell = &pen.canvas->cells[pen.y * pen.canvas->width + x];
        cell->style = cell->style == TUI_DIGITS ? TUI_CURSOR_DIGITS : style;
    }
}
