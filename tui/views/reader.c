/* Scrolls and searches a view that is one page of prose. The page is composed anew each time. */
#include "tui/views/view.h"

static void open_page(tui_app *app, tui_page *page, tui_compose compose)
{
    const int drawn = app->lists[app->view].box.width;
    compose(app, page, (drawn > 0 ? drawn : app->canvas.width) - 2);
}

void tui_reader_draw(tui_app *app, tui_box box, tui_compose compose)
{
    tui_list *list = &app->lists[app->view];
    tui_page page;
    list->box = box;
    open_page(app, &page, compose);
    tui_list_fit(list, page.count, box);
    tui_box text = box;
    tui_cut_left(&text, 1);
    const tui_box bar = tui_cut_right(&text, 1);
    tui_page_draw(&page, text, list->top);
    tui_paint(tui_pen_at(&app->canvas, box, (int)(list->cursor - list->top)), TUI_CURSOR);
    const size_t height = (size_t)box.height;
    for (size_t row = 0; page.count > height && row < height; row++) {
        const size_t line = row * page.count / height;
        tui_pen pen = tui_pen_at(&app->canvas, bar, (int)row);
        tui_symbol(&pen, TUI_DIM,
                   line >= list->top && line < list->top + height ? TUI_GLYPH_THUMB
                                                                  : TUI_GLYPH_WALL);
    }
    tui_page_free(&page);
}

bool tui_reader_move(tui_app *app, tui_request request, int step, tui_compose compose)
{
    tui_page page;
    open_page(app, &page, compose);
    const bool moved = tui_list_move(&app->lists[app->view], page.count, request, step);
    tui_page_free(&page);
    return moved;
}

void tui_reader_click(tui_app *app, int x, int y)
{
    tui_list_point(&app->lists[app->view], SIZE_MAX, x, y);
}

void tui_reader_search(tui_app *app, const char *query, bool forward, tui_compose compose)
{
    tui_list *list = &app->lists[app->view];
    tui_page page;
    open_page(app, &page, compose);
    bool found = false;
    for (size_t step = 1; !found && step <= page.count; step++) {
        const size_t at = (list->cursor + (forward ? step : page.count - step)) % page.count;
        found = rtk_query_matches(query, rtk_span_of(page.lines[at].label)) ||
                rtk_query_matches(query, rtk_span_of(page.lines[at].text));
        list->cursor = found ? at : list->cursor;
    }
    if (!found) {
        tui_notify(app, "No line matches '%s'", query);
    }
    tui_page_free(&page);
}

tui_page_line tui_reader_line(tui_app *app, tui_compose compose)
{
    const size_t cursor = app->lists[app->view].cursor;
    tui_page page;
    open_page(app, &page, compose);
    tui_page_line line = {.step = -1};
    if (cursor < page.count) {
        line.call = page.lines[cursor].call;
        line.step = page.lines[cursor].step;
    }
    tui_page_free(&page);
    return line;
}

bool tui_reader_step(tui_app *app, int step, tui_compose compose)
{
    tui_list *list = &app->lists[app->view];
    tui_page page;
    open_page(app, &page, compose);
    const int here = list->cursor < page.count ? page.lines[list->cursor].step : -1;
    bool found = false;
    /* Going back, the line wraps past zero, which ends the search. */
    for (size_t at = list->cursor + (size_t)step; !found && at < page.count; at += (size_t)step) {
        const int there = page.lines[at].step;
        found = there >= 0 && there != here && (at == 0 || page.lines[at - 1].step != there);
        list->cursor = found ? at : list->cursor;
    }
    tui_page_free(&page);
    return found;
}
