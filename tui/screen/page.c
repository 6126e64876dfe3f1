/* Wraps paragraphs at spaces, and words that are longer than a line anywhere. */
#include "tui/screen/page.h"

#include "support/text/utf8.h"

enum { NARROWEST = 8, WIDEST = 120 };

void tui_page_init(tui_page *page, tui_canvas *canvas, int width, int label_width)
{
    *page = (tui_page){.canvas = canvas,
                       .step = -1,
                       .width = width,
                       .label_width = tui_least(label_width, width / 3)};
}

void tui_page_free(tui_page *page)
{
    rtk_release(NULL, page->lines);
    rtk_arena_free(&page->arena);
    *page = (tui_page){0};
}

static void add(tui_page *page, const char *label, tui_style style, rtk_span text)
{
    const bool is_title = label == NULL;
    label = is_title ? "" : label;
    const tui_page_line line = {rtk_arena_copy(&page->arena, label, strlen(label)),
                                rtk_arena_copy(&page->arena, text.data, text.size),
                                style,
                                is_title,
                                page->call,
                                page->step};
    if (line.label != NULL && line.text != NULL &&
        rtk_reserve(NULL, (void *)&page->lines, &page->capacity, page->count + 1, sizeof line)) {
        page->lines[page->count++] = line;
    }
}

void tui_page_add_line(tui_page *page, const char *label, tui_style style, const char *text)
{
    add(page, label, style, rtk_span_of(text));
}

void tui_page_skip(tui_page *page)
{
    if (page->count > 0 && page->lines[page->count - 1].text[0] != '\0') {
        tui_page_add_line(page, "", TUI_PLAIN, "");
    }
}

/* The bytes of `text` that go on its first line. */
static size_t line_size(const tui_page *page, rtk_span text)
{
    int room = tui_most(tui_least(page->width - page->label_width, WIDEST), NARROWEST);
    size_t last_space = 0;
    for (size_t at = 0; at < text.size;) {
        size_t size = 1;
        while (at + size < text.size && rtk_utf8_continues(text.data[at + size])) {
            size++;
        }
        last_space = text.data[at] == ' ' ? at : last_space;
        room -= tui_span_width(page->canvas, (rtk_span){text.data + at, size});
        if (room < 0 && at > 0) {
            return last_space > 0 ? last_space : at;
        }
        at += size;
    }
    return text.size;
}

void tui_page_add(tui_page *page, const char *label, tui_style style, const char *format, ...)
{
    rtk_buffer text = {0};
    va_list values;
    va_start(values, format);
    rtk_put_format_list(&text, format, values);
    va_end(values);
    rtk_span rest = rtk_span_of(rtk_buffer_string(&text));
    do {
        size_t size = line_size(page, rest);
        add(page, label, style, (rtk_span){rest.data, size});
        size += size < rest.size && rest.data[size] == ' ';
        rest = (rtk_span){rest.data + size, rest.size - size};
        label = "";
    } while (rest.size > 0);
    rtk_buffer_free(&text);
}

void tui_page_draw(const tui_page *page, tui_box box, size_t top)
{
    for (int row = 0; row < box.height && top + (size_t)row < page->count; row++) {
        const tui_page_line *line = &page->lines[top + (size_t)row];
        tui_pen pen = tui_pen_at(page->canvas, box, row);
        tui_pen label = tui_take(&pen, line->is_title ? 0 : page->label_width);
        tui_write(&label, TUI_LABEL, line->label);
        tui_write(&pen, line->style, line->text);
    }
}
