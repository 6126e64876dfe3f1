/* Scrolls a list. */
#include "tui/screen/list.h"

enum { CONTEXT_LINES = 2 };

static size_t moved(size_t line, int by, size_t count)
{
    const size_t last = count > 0 ? count - 1 : 0;
    if (by < 0) {
        return line > (size_t)-by ? line - (size_t)-by : 0;
    }
    return line + (size_t)by < last ? line + (size_t)by : last;
}

void tui_list_fit(tui_list *list, size_t count, tui_box box)
{
    const int height = tui_most(box.height, 1);
    const int context = tui_least(CONTEXT_LINES, (height - 1) / 2);
    list->box = box;
    list->cursor = moved(list->cursor, 0, count);
    const size_t latest = moved(list->cursor, -context, count);
    const size_t earliest = moved(list->cursor, context + 1 - height, count);
    const bool is_far =
        list->top > latest + (size_t)height || list->top + (size_t)height < earliest;
    if (is_far) {
        list->top = moved(list->cursor, -height / 2, count);
    } else if (list->top > latest) {
        list->top = latest;
    } else if (list->top < earliest) {
        list->top = earliest;
    }
    const size_t last_top = moved(count, -height, count);
    list->top = list->top < last_top ? list->top : last_top;
}

bool tui_list_move(tui_list *list, size_t count, tui_request request, int step)
{
    const int page = step * tui_most(list->box.height - 1, 1);
    switch (request) {
    case TUI_LINE:
        list->cursor = moved(list->cursor, step, count);
        return true;
    case TUI_PAGE:
        list->cursor = moved(list->cursor, page, count);
        list->top = moved(list->top, page, count);
        return true;
    case TUI_END:
        list->cursor = step < 0 ? 0 : moved(count, 0, count);
        return true;
    default:
        return false;
    }
}

bool tui_list_point(tui_list *list, size_t count, int x, int y)
{
    if (!tui_box_holds(list->box, x, y) || list->top + (size_t)(y - list->box.y) >= count) {
        return false;
    }
    list->cursor = list->top + (size_t)(y - list->box.y);
    return true;
}
