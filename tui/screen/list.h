/* A cursor in a list that is longer than its window. */
#ifndef TUI_LIST_H
#define TUI_LIST_H

#include "tui/keys.h"
#include "tui/screen/canvas.h"

typedef struct tui_list {
    size_t cursor;
    size_t top;
    tui_box box; /* where its lines were last drawn */
} tui_list;

/* Keeps the cursor within the list and the window. */
void tui_list_fit(tui_list *list, size_t count, tui_box box);

/* For TUI_LINE, TUI_PAGE and TUI_END; false for any other request. */
bool tui_list_move(tui_list *list, size_t count, tui_request request, int step);

/* Moves the cursor to the line at a point of the screen. False if there is none. */
bool tui_list_point(tui_list *list, size_t count, int x, int y);

#endif
