/* The source files of the finding's stack: for the editor, and for a pane beside Why. */
#include "support/os/files.h"
#include "tui/views/view.h"

#include <inttypes.h>

enum { MOST_BYTES = 4 << 20, TAB_WIDTH = 4 };

static const char *source_root(const tui_app *app)
{
    const char *root = app->session.options.bisect->source_root;
    return root != NULL ? root : ".";
}

static bool find_file(const tui_app *app, const rtk_call *call, rtk_path *path)
{
    if (!rtk_call_has_line(call)) {
        return false;
    }
    rtk_buffer named = {0};
    rtk_error error;
    if (call->file[0] != '/') {
        rtk_put_format(&named, "%s/", source_root(app));
    }
    rtk_put_string(&named, call->file);
    const bool found = rtk_path_absolute(path, rtk_buffer_string(&named), &error) &&
                       rtk_path_kind_of(path->text) == RTK_PATH_FILE;
    rtk_buffer_free(&named);
    return found;
}

const rtk_call *tui_find_source(const tui_app *app, const rtk_call *call, rtk_path *path)
{
    const rtk_finding *finding = tui_shown_finding(app);
    if (call != NULL || finding == NULL) {
        return find_file(app, call, path) ? call : NULL;
    }
    const rtk_stack stacks[] = {finding->chain.root.stack, finding->first.site.stack,
                                finding->chain.step_count > 0 ? finding->chain.steps[0].stack
                                                              : (rtk_stack){0}};
    for (size_t k = 0; k < RETICK_COUNT(stacks); k++) {
        for (uint32_t i = 0; i < stacks[k].depth; i++) {
            if (find_file(app, &stacks[k].calls[i], path)) {
                return &stacks[k].calls[i];
            }
        }
    }
    return NULL;
}

/* As in the report, only files that really lie beneath the root are shown. */
static bool is_beneath_root(const tui_app *app, const char *path)
{
    rtk_buffer root = {0};
    rtk_buffer file = {0};
    rtk_put_real_path(&root, source_root(app));
    rtk_put_real_path(&file, path);
    const bool is_beneath =
        rtk_path_beneath(rtk_buffer_string(&root), rtk_buffer_string(&file)) != NULL;
    rtk_buffer_free(&root);
    rtk_buffer_free(&file);
    return is_beneath;
}

/* False at the end of the file. */
static bool read_line(FILE *file, rtk_buffer *line)
{
    int byte = getc(file);
    const bool found = byte != EOF;
    for (line->size = 0; byte != EOF && byte != '\n'; byte = getc(file)) {
        if (byte == '\t') {
            rtk_put_format(line, "%*s", TAB_WIDTH - (int)(line->size % TAB_WIDTH), "");
        } else if (byte != '\r') {
            rtk_put_u8(line, (uint8_t)byte);
        }
    }
    return found;
}

bool tui_draw_source(tui_app *app, tui_box box, const rtk_call *call)
{
    rtk_path path;
    rtk_error error;
    const rtk_call *entry = tui_find_source(app, call, &path);
    FILE *file =
        entry != NULL && is_beneath_root(app, path.text) && rtk_file_size(path.text) <= MOST_BYTES
            ? rtk_file_open(path.text, "rb", &error)
            : NULL;
    if (file == NULL) {
        return false;
    }
    tui_pen title = tui_pen_at(&app->canvas, tui_cut_top(&box, 1), 0);
    tui_paint(title, TUI_HEADING);
    tui_print(&title, TUI_HEADING, " %s:%" PRId32 " in %s", entry->file, entry->line,
              entry->function != NULL ? entry->function : "?");
    const int first = tui_most(1, entry->line - box.height / 2);
    rtk_buffer line = {0};
    for (int number = 1; number - first < box.height && read_line(file, &line); number++) {
        const bool is_marked = number == entry->line;
        if (number >= first) {
            tui_pen pen = tui_pen_at(&app->canvas, box, number - first);
            tui_print(&pen, is_marked ? TUI_WARNING : TUI_DIM, "%c%5d  ", is_marked ? '>' : ' ',
                      number);
            tui_write_span(&pen, is_marked ? TUI_WARNING : TUI_PLAIN, rtk_buffer_span(&line));
        }
    }
    rtk_buffer_free(&line);
    fclose(file);
    return true;
}
