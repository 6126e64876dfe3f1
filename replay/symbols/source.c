/* Debug information names the files, so links are resolved before a path is trusted. */
#include "replay/symbols/source.h"

#include "support/os/files.h"
#include "support/text/escape.h"

enum { LINES_AROUND = 3, MAX_LINE_BYTES = 400, MAX_SOURCE_BYTES = 64 << 20 };

const char *rtk_line_copy(rtk_line *line, const char *text)
{
    return text ? rtk_arena_copy(&line->arena, text, strlen(text)) : NULL;
}

bool rtk_line_explain(rtk_line *line, rtk_error *error, const char *format, ...)
{
    rtk_buffer text = {0};
    va_list values;
    va_start(values, format);
    rtk_put_format_list(&text, format, values);
    va_end(values);
    line->explanation = text.failed ? NULL : rtk_line_copy(line, rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    return line->explanation || RTK_FAIL_MEMORY(error);
}

/* One line without its ending, cut if it is long. False at the end of the file. */
static bool read_line(FILE *file, char text[MAX_LINE_BYTES + 1])
{
    size_t length = 0;
    int byte = getc(file);
    const bool found = byte != EOF;
    for (; byte != EOF && byte != '\n'; byte = getc(file)) {
        if (length < MAX_LINE_BYTES && byte != '\r') {
            text[length++] = (char)byte;
        }
    }
    text[length] = '\0';
    return found;
}

static void add_excerpt(rtk_line *line, uint32_t call, const char *path)
{
    rtk_error ignored;
    const int32_t marked = line->stack[call].line;
    const char **lines = rtk_arena_allocate(&line->arena, (2 * LINES_AROUND + 1) * sizeof *lines);
    FILE *file = lines && rtk_file_size(path) <= MAX_SOURCE_BYTES
                     ? rtk_file_open(path, "rb", &ignored)
                     : NULL;
    if (!file) {
        return;
    }
    rtk_excerpt excerpt = {call, marked > LINES_AROUND ? marked - LINES_AROUND : 1, 0, lines};
    char text[MAX_LINE_BYTES + 1];
    for (int32_t number = 1; number - LINES_AROUND <= marked && read_line(file, text); number++) {
        if (number >= excerpt.first_line) {
            const char *copy = rtk_line_copy(line, text);
            lines[excerpt.line_count++] = copy ? copy : "";
        }
    }
    fclose(file);
    /* A file too short for the line is not the one that was compiled. */
    if ((uint32_t)(marked - excerpt.first_line) < excerpt.line_count) {
        line->excerpt = excerpt;
    }
}

/* A relative path comes from -ffile-prefix-map, and is tried from the root. */
static void place_file(rtk_line *line, rtk_call *call, const char *file, const char *root)
{
    rtk_buffer named = {0};
    rtk_buffer real = {0};
    rtk_put_format(&named, "%s%s%s", file[0] == '/' ? "" : root, file[0] == '/' ? "" : "/", file);
    rtk_put_real_path(&real, rtk_buffer_string(&named));
    const char *path = rtk_buffer_string(&real);
    const char *relative =
        rtk_path_kind_of(path) == RTK_PATH_FILE ? rtk_path_beneath(root, path) : NULL;
    call->file = rtk_line_copy(line, relative ? relative : file);
    if (relative && call->line > 0 && line->excerpt.line_count == 0) {
        add_excerpt(line, (uint32_t)(call - line->stack), path);
    }
    rtk_buffer_free(&named);
    rtk_buffer_free(&real);
}

bool rtk_line_set_stack(rtk_line *line, const rtk_stack *stack, const char *source_root,
                        rtk_error *error)
{
    rtk_call *calls = rtk_arena_allocate(&line->arena, (stack->depth + 1) * sizeof *calls);
    rtk_buffer root = {0};
    rtk_put_real_path(&root, source_root ? source_root : ".");
    const bool allocated = calls && rtk_buffer_string(&root)[0] != '\0';
    line->stack = calls;
    line->depth = allocated ? stack->depth : 0;
    line->excerpt = (rtk_excerpt){0};
    for (uint32_t i = 0; i < line->depth; i++) {
        calls[i] = stack->calls[i];
        calls[i].function = rtk_line_copy(line, calls[i].function);
        calls[i].module = rtk_line_copy(line, calls[i].module);
        if (calls[i].file) {
            place_file(line, &calls[i], calls[i].file, rtk_buffer_string(&root));
        }
    }
    rtk_buffer_free(&root);
    return allocated || RTK_FAIL_MEMORY(error);
}
