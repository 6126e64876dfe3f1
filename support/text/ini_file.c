#include "support/text/ini_file.h"

#include "support/os/files.h"
#include "support/text/span.h"

typedef struct ini_reading {
    rtk_buffer section;
    rtk_buffer name;
    rtk_buffer value;
    rtk_ini_handler *handler;
    void *user;
} ini_reading;

/* Text that was pasted from a page may have no-break spaces. */
static rtk_span trim(rtk_span text)
{
    static const char space[] = "\xc2\xa0";
    for (;;) {
        text = rtk_span_trim(text);
        if (text.size >= 2 && memcmp(text.data, space, 2) == 0) {
            text = rtk_span_from(text, 2);
        } else if (text.size >= 2 && memcmp(text.data + text.size - 2, space, 2) == 0) {
            text.size -= 2;
        } else {
            return text;
        }
    }
}

/* A quote that starts a word, and is closed, hides the marks of a comment. */
static size_t size_before_comment(rtk_span line)
{
    for (size_t at = 0; at < line.size; at++) {
        const bool follows_blank = at == 0 || rtk_is_blank(line.data[at - 1]);
        if (follows_blank && rtk_is_one_of(line.data[at], ";#")) {
            return at;
        }
        if ((follows_blank || line.data[at - 1] == '=') && rtk_is_one_of(line.data[at], "\"'")) {
            const uint8_t *end = memchr(line.data + at + 1, line.data[at], line.size - at - 1);
            at = end != NULL ? (size_t)(end - line.data) : at;
        }
    }
    return line.size;
}

/* Takes the next line off `rest`, and returns it without its comment and blanks. */
static rtk_span take_line(rtk_span *rest)
{
    size_t size = 0;
    while (size < rest->size && !rtk_is_one_of(rest->data[size], "\r\n")) {
        size++;
    }
    const rtk_span line = trim(rtk_span_part(*rest, 0, size));
    size += size + 1 < rest->size && memcmp(rest->data + size, "\r\n", 2) == 0;
    *rest = rtk_span_from(*rest, size + (size < rest->size));
    return trim(rtk_span_part(line, 0, size_before_comment(line)));
}

static const char *keep(rtk_buffer *buffer, rtk_span text)
{
    buffer->size = 0;
    text = trim(text);
    rtk_put_bytes(buffer, text.data, text.size);
    return rtk_buffer_string(buffer);
}

static const char *keep_name(rtk_buffer *buffer, rtk_span text)
{
    keep(buffer, text);
    for (size_t i = 0; i < buffer->size; i++) {
        buffer->data[i] = (uint8_t)rtk_lower(buffer->data[i]);
    }
    return rtk_buffer_string(buffer);
}

static bool read_line(ini_reading *reading, rtk_span line, int number, rtk_error *error)
{
    if (line.data[0] == '[' && rtk_span_ends(line, ']')) {
        keep_name(&reading->section, rtk_span_part(line, 1, line.size - 1));
        return true;
    }
    size_t split = 0;
    while (split < line.size && !rtk_is_one_of(line.data[split], "=:")) {
        split++;
    }
    if (split == line.size || line.data[0] == '[') {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "a line must be 'setting = value'");
    }
    const rtk_ini_setting setting = {rtk_buffer_string(&reading->section),
                                     keep_name(&reading->name, rtk_span_part(line, 0, split)),
                                     keep(&reading->value, rtk_span_from(line, split + 1)), number};
    if (reading->section.failed || reading->name.failed || reading->value.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    return reading->handler(reading->user, &setting, error);
}

rtk_span rtk_ini_unquoted(const char *value)
{
    const rtk_span whole = rtk_span_of(value);
    const bool is_quoted = whole.size >= 2 && rtk_is_one_of(whole.data[0], "\"'") &&
                           strchr(value + 1, value[0]) == value + whole.size - 1;
    return is_quoted ? rtk_span_part(whole, 1, whole.size - 1) : whole;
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
        text = rtk_span_from(text, strlen(mark));
    }
    ini_reading reading = {.handler = handler, .user = user};
    bool ok = true;
    for (int number = 1; ok && text.size > 0; number++) {
        const rtk_span line = take_line(&text);
        ok = line.size == 0 || read_line(&reading, line, number, error);
        if (!ok) {
            rtk_error_prefix(error, "%s:%d", name, number);
        }
    }
    rtk_buffer_free(&reading.section);
    rtk_buffer_free(&reading.name);
    rtk_buffer_free(&reading.value);
    return ok;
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
