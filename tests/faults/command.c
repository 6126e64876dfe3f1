#include "tests/faults/command.h"

#include "cli/print.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>

/* Capturing allocates nothing, so that it works while allocations fail. */
typedef struct capture {
    FILE *stream;
    size_t size;
    size_t room;
    char text[COMMAND_OUTPUT_SIZE + 1];
    char pending[BUFSIZ];
} capture;

static capture out;
static capture err;

static ssize_t take(void *cookie, const char *bytes, size_t size)
{
    capture *into = cookie;
    const size_t taken = size < into->room - into->size ? size : into->room - into->size;
    memcpy(into->text + into->size, bytes, taken);
    into->size += taken;
    if (taken < size) {
        errno = ENOSPC;
    }
    return (ssize_t)taken;
}

static FILE *begin_capture(capture *into, size_t room)
{
    if (into->stream == NULL) {
        into->stream = fopencookie(into, "w", (cookie_io_functions_t){.write = take});
        if (into->stream == NULL) {
            abort();
        }
        setvbuf(into->stream, into->pending, _IOFBF, sizeof into->pending);
    }
    clearerr(into->stream);
    into->size = 0;
    into->room = room < COMMAND_OUTPUT_SIZE ? room : COMMAND_OUTPUT_SIZE;
    return into->stream;
}

static const char *end_capture(capture *from)
{
    fflush(from->stream);
    from->text[from->size] = '\0';
    return from->text;
}

static int dispatch(const char *const *words)
{
    rtk_error error;
    const rtk_command *command = rtk_command_find(words[0], &error);
    if (command == NULL) {
        abort();
    }
    rtk_arguments arguments;
    const bool parsed = rtk_arguments_init(&arguments, command, words + 1, &error);
    const int code = parsed ? command->run(&arguments) : rtk_trouble(&error);
    rtk_arguments_free(&arguments);
    return code;
}

command_result command_run_within(const char *const *words, size_t room)
{
    FILE *const real_out = stdout;
    FILE *const real_err = stderr;
    stdout = begin_capture(&out, room);
    stderr = begin_capture(&err, COMMAND_OUTPUT_SIZE);
    rtk_json_install();
    command_result result = {.code = rtk_print_finish(dispatch(words))};
    result.out = end_capture(&out);
    result.err = end_capture(&err);
    result.out_size = out.size;
    result.err_size = err.size;
    stdout = real_out;
    stderr = real_err;
    return result;
}

static bool is_text(const char *text, size_t size)
{
    const uint8_t *bytes = (const uint8_t *)text;
    for (size_t i = 0; i < size; i++) {
        const bool is_c0 = bytes[i] < ' ' && bytes[i] != '\n' && bytes[i] != '\t';
        const bool is_c1 = bytes[i] == 0xc2 && bytes[i + 1] < 0xa0;
        if (is_c0 || is_c1 || bytes[i] == 0x7f) {
            return false;
        }
    }
    json_t *utf8 = json_stringn(text, size);
    json_decref(utf8);
    return utf8 != NULL;
}

bool command_printed_text(const command_result *result)
{
    return is_text(result->out, result->out_size) && is_text(result->err, result->err_size);
}

bool command_printed_json(const command_result *result)
{
    json_t *value = json_loadb(result->out, result->out_size, JSON_DECODE_INT_AS_REAL, NULL);
    json_decref(value);
    return value != NULL;
}
