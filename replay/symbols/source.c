/* Debug information names the files, so links are resolved before a path is trusted. */
#include "replay/symbols/source.h"

#include "support/os/files.h"
#include "support/text/escape.h"

enum { LINES_AROUND = 3, MAX_LINE_BYTES = 400, MAX_SOURCE_BYTES = 64 << 20 };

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

static const char *copy_text(rtk_arena *arena, const char *text, bool *failed)
{
    const char *copy = text ? rtk_arena_copy(arena, text, strlen(text)) : NULL;
    *failed |= text && !copy;
    return copy;
}

static void read_excerpt(rtk_excerpt *excerpt, int32_t marked, const char *path, rtk_arena *arena,
                         bool *failed)
{
    rtk_error ignored;
    const char **lines = rtk_arena_allocate(arena, (2 * LINES_AROUND + 1) * sizeof *lines);
    FILE *file = lines && rtk_file_size(path) <= MAX_SOURCE_BYTES
                     ? rtk_file_open(path, "rb", &ignored)
                     : NULL;
    if (!file) {
        return;
    }
    uint32_t count = 0;
    char text[MAX_LINE_BYTES + 1];
    excerpt->first_line = marked > LINES_AROUND ? marked - LINES_AROUND : 1;
    excerpt->lines = lines;
    for (int32_t number = 1; number - LINES_AROUND <= marked && read_line(file, text); number++) {
        if (number >= excerpt->first_line) {
            lines[count++] = copy_text(arena, text, failed);
        }
    }
    fclose(file);
    /* A file too short for the line is not the one that was compiled. */
    excerpt->line_count = (uint32_t)(marked - excerpt->first_line) < count && !*failed ? count : 0;
}

/* Appends a file's real path, and returns it from the root on if it lies beneath that. A relative
 * path comes from -ffile-prefix-map, and is tried from the root. */
static const char *find_file(rtk_buffer *real, const char *file, const char *root)
{
    rtk_buffer named = {0};
    if (!rtk_path_is_absolute(file)) {
        rtk_put_format(&named, "%s/", root);
    }
    rtk_put_string(&named, file);
    rtk_put_real_path(real, rtk_buffer_string(&named));
    rtk_buffer_free(&named);
    const char *path = rtk_buffer_string(real);
    return rtk_path_kind_of(path) == RTK_PATH_FILE ? rtk_path_beneath(root, path) : NULL;
}

bool rtk_stack_keep(rtk_stack *kept, rtk_excerpt *excerpt, rtk_stack stack, const char *source_root,
                    rtk_arena *arena)
{
    rtk_call *calls = rtk_arena_allocate(arena, (stack.depth + 1) * sizeof *calls);
    rtk_buffer root = {0};
    rtk_put_real_path(&root, source_root ? source_root : ".");
    bool failed = !calls || rtk_buffer_string(&root)[0] == '\0';
    rtk_excerpt found = {0};
    bool wants_excerpt = excerpt != NULL;
    *kept = (rtk_stack){calls, failed ? 0 : stack.depth};
    for (uint32_t i = 0; calls != NULL && i < kept->depth; i++) {
        rtk_buffer real = {0};
        const char *relative = stack.calls[i].file
                                   ? find_file(&real, stack.calls[i].file, rtk_buffer_string(&root))
                                   : NULL;
        calls[i] = stack.calls[i];
        calls[i].function = copy_text(arena, calls[i].function, &failed);
        calls[i].module = copy_text(arena, calls[i].module, &failed);
        calls[i].file = copy_text(arena, relative ? relative : calls[i].file, &failed);
        /* A call of the game's that has no line gets no excerpt: its caller's would mislead. */
        if (wants_excerpt && relative && calls[i].line > 0) {
            found.call = i;
            read_excerpt(&found, calls[i].line, rtk_buffer_string(&real), arena, &failed);
        }
        wants_excerpt = wants_excerpt && found.line_count == 0 && !(relative && calls[i].line == 0);
        rtk_buffer_free(&real);
    }
    if (excerpt) {
        *excerpt = found;
    }
    rtk_buffer_free(&root);
    return !failed;
}
