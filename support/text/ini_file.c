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

static bool starts_comment(rtk_span line, size_t at)
{
    return at == 0 ? rtk_is_one_of(line.data[0], ";#")
                   : line.data[at] == ';' && rtk_is_blank(line.data[at - 1]);
}

/* Takes the next line off `rest`, and returns it without its comment and blanks. */
static rtk_span take_line(rtk_span *rest)
{
    size_t size = 0;
    while (size < rest->size && !rtk_is_one_of(rest->data[size], "\r\n")) {
        size++;
    }
    const rtk_span line = rtk_span_trim(rtk_span_part(*rest, 0, size));
    size += size + 1 < rest->size && memcmp(rest->data + size, "\r\n", 2) == 0;
    *rest = rtk_span_from(*rest, size + (size < rest->size));
    size_t end = 0;
    while (end < line.size && !starts_comment(line, end)) {
        end++;
    }
    return rtk_span_trim(rtk_span_part(line, 0, end));
}

static const char *keep(rtk_buffer *buffer, rtk_span text)
{
    buffer->size = 0;
    text = rtk_span_trim(text);
    rtk_put_bytes(buffer, text.data, text.size);
    return rtk_buffer_string(buffer);
}

static bool read_line(ini_reading *reading, rtk_span line, int number, rtk_error *error)
{
    if (line.data[0] == '[' && rtk_span_ends(line, ']')) {
        keep(&reading->section, rtk_span_part(line, 1, line.size - 1));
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
                                     keep(&reading->name, rtk_span_part(line, 0, split)),
                                     keep(&reading->value, rtk_span_from(line, split + 1)), number};
    if (reading->section.failed || reading->name.failed || reading->value.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    return reading->handler(reading->user, &setting, error);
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
