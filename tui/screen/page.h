/* Prose for the screen: labelled paragraphs, wrapped into lines. */
#ifndef TUI_PAGE_H
#define TUI_PAGE_H

#include "tui/screen/canvas.h"

typedef struct tui_page_line {
    const char *label;
    const char *text;
    tui_style style;
    bool is_title;
    const struct rtk_call *call; /* of the finding, if the line shows one */
    int step;                    /* of its chain, from 0 for the root; or -1 */
} tui_page_line;

/* Set `call` and `step` before adding the lines that they are for. Lines for which memory ran out
 * are left out. */
typedef struct tui_page {
    tui_canvas *canvas;
    int width;
    int label_width;
    const struct rtk_call *call;
    int step;
    tui_page_line *lines;
    size_t count;
    size_t capacity;
    rtk_arena arena;
} tui_page;

void tui_page_init(tui_page *page, tui_canvas *canvas, int width, int label_width);
void tui_page_free(tui_page *page);

void tui_page_add(tui_page *page, const char *label, tui_style style, const char *format, ...)
    RTK_PRINTF(4, 5);
/* One line, cut if it is too long. With a null label it is a title, and starts at the margin. */
void tui_page_add_line(tui_page *page, const char *label, tui_style style, const char *text);
/* An empty line, unless the page is empty or ends in one. */
void tui_page_skip(tui_page *page);

void tui_page_draw(const tui_page *page, tui_box box, size_t top);

#endif
