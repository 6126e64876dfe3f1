/* The help: the table of keys, and what the signs mean. */
#include "tui/views/view.h"

enum { KEYS_WIDTH = 20 };

static void compose(tui_app *app, tui_page *page, int width)
{
    static const char *const signs[][2] = {
        {"<  >", "before a line: only the left has it, or only the right"},
        {"*", "before a value: it changed since the frame before"},
        {"?", "the value is not in the log"},
        {"click", "a tab, a key, a line, a row of the map, or a frame"},
        {"wheel", "scroll a list, zoom a plot, or step along the top strip"}};
    rtk_buffer keys = {0};
    tui_page_init(page, &app->canvas, width, KEYS_WIDTH);
    for (size_t i = 0; i < tui_binding_count; i++) {
        const tui_key_binding *binding = &tui_bindings[i];
        if (binding->group != NULL) {
            tui_page_skip(page);
            tui_page_add_line(page, NULL, TUI_BOLD, binding->group);
        }
        keys.size = 0;
        tui_put_binding_keys(&keys, binding, "");
        tui_page_add(page, rtk_buffer_string(&keys), TUI_PLAIN, "%s", binding->help);
    }
    rtk_buffer_free(&keys);
    tui_page_skip(page);
    tui_page_add_line(page, NULL, TUI_BOLD, "Signs and the mouse");
    for (size_t i = 0; i < RETICK_COUNT(signs); i++) {
        tui_page_add(page, signs[i][0], TUI_PLAIN, "%s", signs[i][1]);
    }
}

static void draw(tui_app *app, tui_box box)
{
    tui_reader_draw(app, box, compose);
}

static bool act(tui_app *app, tui_request request, int step)
{
    return tui_reader_move(app, request, step, compose);
}

static void search(tui_app *app, const char *query, bool forward)
{
    tui_reader_search(app, query, forward, compose);
}

const tui_view tui_help_view = {.name = "Help",
                                .line_label = "scroll",
                                .draw = draw,
                                .act = act,
                                .click = tui_reader_click,
                                .search = search};
