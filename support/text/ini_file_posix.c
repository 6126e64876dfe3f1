/* inih's line has a fixed, short size. So it is given the start of each line, in which it finds the
 * name and where the value begins, and the value is taken from the whole line. */
#include "support/text/ini_file.h"

#ifndef _WIN32

#include "support/os/files.h"
#include "support/text/escape.h"

#include <ini.h>

typedef struct ini_reading {
    rtk_span rest;
    rtk_buffer whole;  /* the current line, without its indent and its end */
    const char *start; /* inih's copy of it */
    int line;
    int refused_line;
    rtk_ini_handler *handler;
    void *user;
    rtk_error *error;
} ini_reading;

static bool is_blank(uint8_t letter)
{
    return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

/* The indent goes, since inih would take such a line for the rest of the one before. */
static char *next_line(char *line, int size, void *user)
{
    ini_reading *from = user;
    while (from->rest.size > 0 && (*from->rest.data == ' ' || *from->rest.data == '\t')) {
        from->rest = (rtk_span){from->rest.data + 1, from->rest.size - 1};
    }
    if (from->refused_line != 0 || from->rest.size == 0) {
        return NULL;
    }
    size_t length = 0;
    while (length < from->rest.size && from->rest.data[length] != '\n' &&
           from->rest.data[length] != '\r') {
        length++;
    }
    from->whole.size = 0;
    rtk_put_bytes(&from->whole, from->rest.data, length);
    length += length + 1 < from->rest.size && memcmp(from->rest.data + length, "\r\n", 2) == 0;
    length += length < from->rest.size;
    from->rest = (rtk_span){from->rest.data + length, from->rest.size - length};
    from->line++;
    from->start = line;
    snprintf(line, (size_t)size, "%.*s\n", size - 3, rtk_buffer_string(&from->whole));
    return from->whole.failed ? NULL : line;
}

static int take_setting(void *user, const char *section, const char *name, const char *value)
{
    ini_reading *from = user;
    const uint8_t *line = from->whole.data;
    size_t start = (size_t)(value - from->start);
    start = start < from->whole.size ? start : from->whole.size;
    size_t end = start;
    while (end < from->whole.size && (line[end] != ';' || !is_blank(line[end - 1]))) {
        end++;
    }
    while (end > start && is_blank(line[end - 1])) {
        end--;
    }
    while (start < end && is_blank(line[start])) {
        start++;
    }
    from->whole.size = end;
    const rtk_ini_setting setting = {section, name, rtk_buffer_string(&from->whole) + start,
                                     from->line};
    if (!from->handler(from->user, &setting, from->error)) {
        from->refused_line = from->line;
    }
    return from->refused_line == 0;
}

bool rtk_ini_parse(rtk_span text, const char *name, rtk_ini_handler *handler, void *user,
                   rtk_error *error)
{
    static const char mark[] = "\xef\xbb\xbf";
    if (text.size > 0 && memchr(text.data, 0, text.size) != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s is not text in UTF-8; save it as that",
                        name);
    }
    if (text.size >= strlen(mark) && memcmp(text.data, mark, strlen(mark)) == 0) {
        text = (rtk_span){text.data + strlen(mark), text.size - strlen(mark)};
    }
    ini_reading from = {.rest = text, .handler = handler, .user = user, .error = error};
    const int bad_line = ini_parse_stream(next_line, &from, take_setting, &from);
    const bool has_memory = bad_line >= 0 && !from.whole.failed;
    rtk_buffer_free(&from.whole);
    if (bad_line > 0 && bad_line != from.refused_line) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s:%d: a line must be 'setting = value'", name,
                        bad_line);
    }
    if (from.refused_line != 0) {
        rtk_error_prefix(error, "%s:%d", name, from.refused_line);
        return false;
    }
    return has_memory || RTK_FAIL_MEMORY(error);
}

bool rtk_ini_read(const char *path, rtk_ini_handler *handler, void *user, rtk_error *error)
{
    FILE *file = rtk_file_open(path, "rb", error);
    if (file == NULL) {
        return false;
    }
    rtk_buffer text = {0};
    uint8_t block[4096];
    size_t size = 0;
    while (text.size <= RTK_MAX_INI_BYTES && !text.failed &&
           (size = fread(block, 1, sizeof block, file)) > 0) {
        rtk_put_bytes(&text, block, size);
    }
    const bool is_read =
        (ferror(file) == 0 ||
         RTK_FAIL(error, RETICK_ERROR_IO, "%s cannot be read as a file", path)) &&
        (!text.failed || RTK_FAIL_MEMORY(error)) &&
        (text.size <= RTK_MAX_INI_BYTES ||
         RTK_FAIL(error, RETICK_ERROR_LIMIT, "%s is too large for a file of settings: over %d MiB",
                  path, RTK_MAX_INI_BYTES >> 20)) &&
        rtk_ini_parse(rtk_buffer_span(&text), path, handler, user, error);
    fclose(file);
    rtk_buffer_free(&text);
    return is_read;
}

#endif
