/* The list of what there is to open, which `retick tui` alone shows. */
#include "tui/tui.h"

#include "tui/screen/list.h"
#include "tui/screen/page.h"
#include "tui/screen/terminal.h"

enum { IDLE_MILLISECONDS = 1000, KIND_WIDTH = 16, DETAIL_ROWS = 3 };

typedef struct chooser {
    const rtk_tui_choice *choices;
    size_t count;
    size_t marked; /* the left side of a pair, or SIZE_MAX */
    bool is_detail_cut;
    tui_list list;
    tui_canvas canvas;
} chooser;

/* It takes the rows that it needs from the bottom of the box. */
static void draw_detail(chooser *list, tui_box *box)
{
    tui_page page;
    tui_page_init(&page, &list->canvas, box->width - 1, 0);
    for (const char *line = list->choices[list->list.cursor].detail; *line != '\0';) {
        const size_t size = strcspn(line, "\n");
        tui_page_add(&page, "", TUI_PLAIN, "%.*s", (int)size, line);
        line += size + (line[size] == '\n');
    }
    tui_box detail = tui_cut_bottom(box, tui_most(DETAIL_ROWS, (int)page.count + 1));
    tui_pen rule = tui_pen_at(&list->canvas, tui_cut_top(&detail, 1), 0);
    list->is_detail_cut = (int)page.count > detail.height;
    tui_write(&rule, TUI_BAD,
              list->is_detail_cut ? " Too long to show, so it is not opened here " : "");
    tui_fill(&rule, TUI_DIM, TUI_GLYPH_RULE);
    tui_cut_left(&detail, 1);
    tui_page_draw(&page, detail, 0);
    tui_page_free(&page);
}

static void draw(chooser *list)
{
    tui_canvas *canvas = &list->canvas;
    tui_canvas_clear(canvas);
    tui_box box = {0, 0, canvas->width, canvas->height};
    tui_pen title = tui_pen_at(canvas, tui_cut_top(&box, 1), 0);
    tui_paint(title, TUI_BAR);
    tui_write(&title, TUI_BAR, " Logs, reports and failures beneath this folder");
    tui_pen keys = tui_pen_at(canvas, tui_cut_bottom(&box, 1), 0);
    tui_write(&keys, TUI_LABEL,
              list->marked != SIZE_MAX
                  ? " k j line  Enter compare with the left  Space unmark  q quit"
                  : " k j line  Enter open  Space mark as the left of two  q quit");
    draw_detail(list, &box);
    tui_list_fit(&list->list, list->count, box);
    for (int row = 0; row < box.height && list->list.top + (size_t)row < list->count; row++) {
        const size_t at = list->list.top + (size_t)row;
        tui_pen pen = tui_pen_at(canvas, box, row);
        tui_pen kind = tui_take(&pen, KIND_WIDTH);
        tui_print(&kind, TUI_LABEL, " %s", at == list->marked ? "left" : list->choices[at].kind);
        tui_write(&pen, TUI_PLAIN, list->choices[at].name);
        if (at == list->list.cursor) {
            tui_paint(tui_pen_at(canvas, box, row), TUI_CURSOR);
        }
    }
}

/* True once the user has chosen or quit. */
static bool handle(chooser *list, tui_event event, size_t chosen[RTK_SIDES], size_t *chosen_count)
{
    const size_t at = list->list.cursor;
    int step = 0;
    const tui_key_binding *binding = tui_binding_find(event.key, TUI_HELP, &step);
    if (event.key == TUI_KEY_ENTER && !list->is_detail_cut) {
        if (list->marked != SIZE_MAX && list->marked != at && list->choices[at].can_pair) {
            chosen[(*chosen_count)++] = list->marked;
        }
        chosen[(*chosen_count)++] = at;
        return true;
    }
    if (event.key == ' ' && list->choices[at].can_pair) {
        list->marked = list->marked == SIZE_MAX ? at : SIZE_MAX;
    } else if (event.key == TUI_CLICK) {
        tui_list_point(&list->list, list->count, event.x, event.y);
    } else if (binding != NULL) {
        tui_list_move(&list->list, list->count, binding->request, step);
    }
    return binding != NULL && binding->request == TUI_QUIT;
}

bool rtk_tui_choose(const rtk_tui_choice *choices, size_t count, size_t chosen[RTK_SIDES],
                    size_t *chosen_count, rtk_error *error)
{
    chooser list = {.choices = choices, .count = count, .marked = SIZE_MAX};
    rtk_wake_pipe wake_pipe;
    *chosen_count = 0;
    if (!rtk_wake_pipe_open(&wake_pipe, error)) {
        return false;
    }
    bool ok = tui_terminal_open(error);
    for (bool is_done = false; ok && !is_done;) {
        tui_event event;
        tui_terminal_fit(&list.canvas);
        draw(&list);
        tui_terminal_show(&list.canvas);
        if (tui_terminal_read(&event)) {
            is_done = handle(&list, event, chosen, chosen_count);
        } else if (!tui_terminal_wait(&wake_pipe, IDLE_MILLISECONDS)) {
            is_done = true;
        }
    }
    if (ok) {
        tui_terminal_close();
    }
    tui_canvas_free(&list.canvas);
    rtk_wake_pipe_close(&wake_pipe);
    return ok;
}
