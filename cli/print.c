/* Escaped, coloured and wrapped text, and the progress bar. */
#include "cli/print.h"

#include "support/os/files.h"
#include "support/os/process.h"
#include "support/text/escape.h"

#include <errno.h>
#include <inttypes.h>
#include <stdatomic.h>
#include <stdlib.h>

enum { LINE_WIDTH = 80, BAR_WIDTH = 24, BAR_DELAY_MS = 400, BAR_INTERVAL_MS = 100 };

static const char *const style_codes[] = {
    [RTK_PLAIN] = "",        [RTK_BOLD] = "\033[1m",   [RTK_DIM] = "\033[2m",
    [RTK_RED] = "\033[31m",  [RTK_GREEN] = "\033[32m", [RTK_YELLOW] = "\033[33m",
    [RTK_CYAN] = "\033[36m",
};

static atomic_int write_failure; /* the errno of the first write that failed */
static atomic_bool bar_is_shown;
static _Atomic(int64_t) next_bar_ms;

static bool wants_colour(FILE *stream)
{
    const char *refusal = getenv("NO_COLOR");
    return (refusal == NULL || *refusal == '\0') && rtk_takes_escape_codes(stream);
}

static void note_failure(int cause)
{
    int none = 0;
    atomic_compare_exchange_strong(&write_failure, &none, cause != 0 ? cause : EIO);
}

static void write_buffer(FILE *stream, const rtk_buffer *buffer)
{
    rtk_progress_clear();
    if (stream == stderr && fflush(stdout) != 0) {
        note_failure(errno);
    }
    if (buffer->failed) {
        note_failure(ENOMEM);
    } else if (buffer->size > 0 && fwrite(buffer->data, 1, buffer->size, stream) != buffer->size &&
               stream == stdout) {
        note_failure(errno);
    }
}

RTK_PRINTF(4, 0)
static void write_text(FILE *stream, rtk_style style, const char *ending, const char *format,
                       va_list values)
{
    const bool coloured = style != RTK_PLAIN && wants_colour(stream);
    rtk_buffer raw = {0};
    rtk_buffer safe = {0};
    rtk_put_format_list(&raw, format, values);
    rtk_put_string(&safe, coloured ? style_codes[style] : "");
    rtk_put_escaped(&safe, rtk_buffer_span(&raw), RTK_ESCAPE_TERMINAL);
    rtk_put_string(&safe, coloured ? "\033[0m" : "");
    rtk_put_string(&safe, ending);
    safe.failed |= raw.failed;
    write_buffer(stream, &safe);
    rtk_buffer_free(&raw);
    rtk_buffer_free(&safe);
}

RTK_PRINTF(3, 4)
static void write_error(rtk_style style, const char *ending, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_text(stderr, style, ending, format, values);
    va_end(values);
}

void rtk_print(rtk_style style, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_text(stdout, style, "", format, values);
    va_end(values);
}

void rtk_print_line(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_text(stdout, RTK_PLAIN, "\n", format, values);
    va_end(values);
}

void rtk_end_line(void)
{
    rtk_print_line("%s", "");
}

void rtk_print_wrapped(size_t indent, const char *text)
{
    size_t column = indent;
    while (*text != '\0') {
        const size_t length = strcspn(text, " ");
        if (column > indent && column + 1 + length > LINE_WIDTH) {
            rtk_end_line();
            rtk_print(RTK_PLAIN, "%*s", (int)indent, "");
            column = indent;
        }
        rtk_print(RTK_PLAIN, "%s%.*s", column > indent ? " " : "", (int)length, text);
        column += length + (column > indent ? 1 : 0);
        text += length + (text[length] == ' ' ? 1 : 0);
    }
    rtk_end_line();
}

void rtk_print_buffer(const rtk_buffer *buffer)
{
    write_buffer(stdout, buffer);
}

static void print_json(json_t *value, size_t indent, const char *ending)
{
    rtk_buffer text = {0};
    rtk_put_json(&text, value, indent);
    rtk_put_string(&text, ending);
    rtk_print_buffer(&text);
    rtk_buffer_free(&text);
}

void rtk_print_json(json_t *value)
{
    print_json(value, 2, "\n");
}

void rtk_print_json_part(json_t *value)
{
    print_json(value, 0, "");
}

void rtk_warn(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_error(RTK_YELLOW, " ", "retick: warning:");
    write_text(stderr, RTK_PLAIN, "\n", format, values);
    va_end(values);
}

void rtk_say(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    write_text(stderr, RTK_PLAIN, "\n", format, values);
    va_end(values);
}

int rtk_trouble(const rtk_error *error)
{
    const char *line = error->message;
    write_error(RTK_RED, " ", "retick:");
    do {
        const size_t length = strcspn(line, "\n");
        write_error(RTK_PLAIN, "\n", "%s%.*s", line == error->message ? "" : "  | ", (int)length,
                    line);
        line += length + (line[length] == '\n' ? 1 : 0);
    } while (*line != '\0');
    return RTK_EXIT_TROUBLE;
}

int rtk_complain(const char *format, ...)
{
    rtk_error error = {.code = RETICK_ERROR_MISUSE};
    va_list values;
    va_start(values, format);
    vsnprintf(error.message, sizeof error.message, format, values);
    va_end(values);
    return rtk_trouble(&error);
}

static int64_t now_ms(void)
{
    return (int64_t)(rtk_clock_seconds() * 1000);
}

static bool draw_bar(void *user, const char *what, uint64_t done, uint64_t total)
{
    (void)user;
    const int64_t now = now_ms();
    if (now < atomic_load(&next_bar_ms)) {
        return true;
    }
    atomic_store(&next_bar_ms, now + BAR_INTERVAL_MS);
    rtk_buffer line = {0};
    const size_t room = LINE_WIDTH - BAR_WIDTH - 12;
    rtk_put_string(&line, "\r\033[K");
    rtk_put_escaped(&line,
                    (rtk_span){(const uint8_t *)what, strlen(what) < room ? strlen(what) : room},
                    RTK_ESCAPE_TERMINAL);
    if (total == 0) {
        rtk_put_format(&line, " %" PRIu64, done);
    } else {
        const double share = done < total ? (double)done / (double)total : 1;
        rtk_put_string(&line, " [");
        for (int i = 0; i < BAR_WIDTH; i++) {
            rtk_put_u8(&line, i < (int)(share * BAR_WIDTH) ? '#' : '-');
        }
        rtk_put_format(&line, "] %d%%", (int)(share * 100));
    }
    fflush(stdout);
    fputs(rtk_buffer_string(&line), stderr);
    atomic_store(&bar_is_shown, true);
    rtk_buffer_free(&line);
    return true;
}

rtk_progress rtk_progress_bar(void)
{
    atomic_store(&next_bar_ms, now_ms() + BAR_DELAY_MS);
    return (rtk_progress){rtk_takes_escape_codes(stderr) ? draw_bar : NULL, NULL};
}

void rtk_progress_clear(void)
{
    if (atomic_exchange(&bar_is_shown, false)) {
        fputs("\r\033[K", stderr);
    }
}

int rtk_print_finish(int code)
{
    rtk_progress_clear();
    if (fflush(stdout) != 0 || ferror(stdout)) {
        note_failure(errno);
    }
    if (rtk_take_text_loss()) {
        note_failure(ENOMEM);
    }
    const int cause = atomic_exchange(&write_failure, 0);
    if (cause != 0) {
        fprintf(stderr, "retick: cannot write the output: %s\n", strerror(cause));
        return RTK_EXIT_TROUBLE;
    }
    return code;
}
