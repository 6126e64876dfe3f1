/* Compares two texts a character at a time. */
#include "tui/screen/contrast.h"

#include "support/text/utf8.h"

enum { LONGEST_CHARACTER = 4 };

static bool continues(rtk_span text, size_t at)
{
    return at < text.size && rtk_utf8_continues(text.data[at]);
}

static rtk_span from(rtk_span text, size_t at)
{
    return at < text.size ? (rtk_span){text.data + at, text.size - at} : rtk_span_of("");
}

static rtk_span first_character(rtk_span text)
{
    size_t size = text.size > 0;
    while (size < LONGEST_CHARACTER && continues(text, size)) {
        size++;
    }
    return (rtk_span){text.data, size};
}

/* How many bytes to leave out of both. */
static size_t hidden_size(const tui_pen *pen, rtk_span own, rtk_span other)
{
    tui_canvas *canvas = pen->canvas;
    const int room = pen->end - pen->x;
    if (tui_span_width(canvas, own) <= room && tui_span_width(canvas, other) <= room) {
        return 0;
    }
    size_t same = 0;
    while (same < own.size && same < other.size && own.data[same] == other.data[same]) {
        same++;
    }
    while (same > 0 && continues(own, same)) {
        same--;
    }
    const int tail = tui_most(tui_span_width(canvas, from(own, same)),
                              tui_span_width(canvas, from(other, same)));
    int context = tui_most(room / 2, room - 1 - tail);
    while (same > 0) {
        size_t before = same - 1;
        while (before > 0 && continues(own, before)) {
            before--;
        }
        context -= tui_span_width(canvas, (rtk_span){own.data + before, same - before});
        if (context < 0) {
            break;
        }
        same = before;
    }
    return same;
}

static rtk_span from_next_space(rtk_span text)
{
    const uint8_t *space = text.size > 0 ? memchr(text.data, ' ', text.size) : NULL;
    return from(text, space != NULL ? (size_t)(space - text.data) : text.size);
}

void tui_write_contrast(tui_pen *pen, tui_style style, rtk_span own, rtk_span other,
                        tui_contrast contrast)
{
    if (contrast == TUI_CONTRAST_NONE || rtk_span_equal(own, other)) {
        tui_write_span(pen, style, own);
        return;
    }
    const size_t hidden = hidden_size(pen, own, other);
    if (hidden > 0) {
        tui_symbol(pen, TUI_DIM, TUI_GLYPH_MORE);
    }
    own = from(own, hidden);
    other = from(other, hidden);
    bool differs = false;
    while (own.size > 0 && pen->x < pen->end) {
        if (contrast == TUI_CONTRAST_WORDS && own.data[0] == ' ') {
            other = from_next_space(other);
            differs = false;
        }
        const rtk_span character = first_character(own);
        const rtk_span counterpart = first_character(other);
        differs =
            (differs && contrast != TUI_CONTRAST_EACH) || !rtk_span_equal(character, counterpart);
        tui_write_span(pen, differs ? TUI_DIGITS : style, character);
        own = from(own, character.size);
        if (contrast != TUI_CONTRAST_WORDS || !differs ||
            !rtk_span_equal(counterpart, rtk_span_of(" "))) {
            other = from(other, counterpart.size);
        }
    }
    tui_write_span(pen, style, own);
}

void tui_draw_carets(tui_canvas *canvas, tui_box box, int row)
{
    tui_pen pen = tui_pen_at(canvas, box, row);
    while (row >= 2 && pen.y >= 0 && pen.x < pen.end) {
        const tui_cell *above = &canvas->cells[(pen.y - 1) * canvas->width + pen.x];
        const bool is_picked =
            above->style == TUI_DIGITS || above[-canvas->width].style == TUI_DIGITS;
        tui_mark(&pen, is_picked ? TUI_BAD : TUI_PLAIN, is_picked ? '^' : ' ');
    }
}
