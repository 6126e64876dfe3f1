/* Formatting into a buffer, and the escapes of each kind of output. */
#include "support/text/escape.h"

#include "support/text/span.h"
#include "support/text/utf8.h"

#include <stdatomic.h>
#include <stdio.h>

static atomic_bool text_was_lost;

bool rtk_take_text_loss(void)
{
    return atomic_exchange(&text_was_lost, false);
}

void rtk_put_string(rtk_buffer *out, const char *text)
{
    rtk_put_bytes(out, text, strlen(text));
}

void rtk_put_hex(rtk_buffer *out, rtk_span bytes)
{
    static const char digits[] = "0123456789abcdef";
    for (size_t i = 0; i < bytes.size; i++) {
        rtk_put_u8(out, (uint8_t)digits[bytes.data[i] >> 4]);
        rtk_put_u8(out, (uint8_t)digits[bytes.data[i] & 0xf]);
    }
}

void rtk_put_format_list(rtk_buffer *out, const char *format, va_list values)
{
    char brief[128];
    va_list again;
    va_copy(again, values);
    const int length = vsnprintf(brief, sizeof brief, format, again);
    va_end(again);
    if (length < 0) {
        out->failed = true;
        return;
    }
    if ((size_t)length < sizeof brief) {
        rtk_put_bytes(out, brief, (size_t)length);
        return;
    }
    char *room = (char *)rtk_buffer_room(out, (size_t)length + 1);
    if (room != NULL) {
        vsnprintf(room, (size_t)length + 1, format, values);
        out->size += (size_t)length;
    }
}

void rtk_put_format(rtk_buffer *out, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    rtk_put_format_list(out, format, values);
    va_end(values);
}

const char *rtk_buffer_string(rtk_buffer *buffer)
{
    uint8_t *end = rtk_buffer_room(buffer, 1);
    if (end == NULL) {
        atomic_store(&text_was_lost, true);
        return "";
    }
    *end = 0;
    return (const char *)buffer->data;
}

static bool is_control(uint32_t character)
{
    const bool breaks_or_turns = character == 0x200e || character == 0x200f ||
                                 (character >= 0x2028 && character <= 0x202e) ||
                                 (character >= 0x2066 && character <= 0x2069);
    return character < 0x20 || (character >= 0x7f && character < 0xa0) || breaks_or_turns;
}

static bool is_alphanumeric(uint8_t byte)
{
    return (byte >= '0' && byte <= '9') || ((byte | 0x20) >= 'a' && (byte | 0x20) <= 'z');
}

/* Whether Markdown would act on the character at `at`: as markup, a mention or a bare link. */
static bool is_markup(rtk_span text, size_t at)
{
    const uint8_t byte = text.data[at];
    const uint8_t before = at > 0 ? text.data[at - 1] : 0;
    const uint8_t after = at + 1 < text.size ? text.data[at + 1] : 0;
    if (byte == '_') {
        return !is_alphanumeric(before) || !is_alphanumeric(after);
    }
    const bool follows_www = at >= 3 && memcmp(text.data + at - 3, "www", 3) == 0;
    return rtk_is_one_of(byte, "\\`*[]#|~@$") || (byte == ':' && after == '/') ||
           (byte == '.' && follows_www);
}

#ifdef _WIN32
#define SHELL_QUOTE "\""
#define SHELL_PLAIN "_-./+:\\"

/* For cmd.exe. What it or PowerShell would expand between quotes goes outside them, after a caret.
 * Backslashes before a quote are doubled, for the program that splits the line. */
static void put_shell_character(rtk_buffer *out, rtk_span text, size_t at, size_t length)
{
    static const char expanded[] = "%!$`";
    const uint8_t byte = text.data[at];
    size_t next = at;
    while (next < text.size && text.data[next] == '\\') {
        next++;
    }
    if (rtk_is_one_of(byte, expanded)) {
        rtk_put_format(out, "\"^%c\"", byte);
    } else if (next == text.size || text.data[next] == '"' ||
               rtk_is_one_of(text.data[next], expanded)) {
        rtk_put_format(out, "%c%c", byte, byte);
    } else {
        rtk_put_bytes(out, text.data + at, length);
    }
}
#else
#define SHELL_QUOTE "'"
#define SHELL_PLAIN "_-./+,:"

static void put_shell_character(rtk_buffer *out, rtk_span text, size_t at, size_t length)
{
    if (text.data[at] == '\'') {
        rtk_put_string(out, "'\\''");
    } else {
        rtk_put_bytes(out, text.data + at, length);
    }
}
#endif

static const char *entity_of(uint8_t byte)
{
    if (byte == '&') {
        return "&amp;";
    }
    return byte == '<' ? "&lt;" : "&gt;";
}

static void put_character(rtk_buffer *out, rtk_span text, size_t at, size_t length,
                          rtk_escaping escaping)
{
    const uint8_t byte = text.data[at];
    if (escaping == RTK_ESCAPE_MARKDOWN && rtk_is_one_of(byte, "<>&")) {
        rtk_put_string(out, entity_of(byte));
    } else if ((escaping == RTK_ESCAPE_MARKDOWN && is_markup(text, at)) ||
               (escaping == RTK_ESCAPE_JSON && rtk_is_one_of(byte, "\"\\"))) {
        rtk_put_format(out, "\\%c", byte);
    } else if (escaping == RTK_ESCAPE_TERMINAL && byte == '[' && at >= 2 &&
               memcmp(text.data + at - 2, "##", 2) == 0) {
        rtk_put_string(out, "\\x5b"); /* CI runners obey ##[ anywhere in a line */
    } else if (escaping == RTK_ESCAPE_CSV && byte == '"') {
        rtk_put_string(out, "\"\"");
    } else if (escaping == RTK_ESCAPE_SHELL) {
        put_shell_character(out, text, at, length);
    } else {
        rtk_put_bytes(out, text.data + at, length);
    }
}

static void put_characters(rtk_buffer *out, rtk_span text, rtk_escaping escaping)
{
    for (size_t at = 0; at < text.size;) {
        uint32_t character = 0;
        const size_t length = rtk_utf8_decode(rtk_span_from(text, at), &character);
        if (length == 0 || (character == 0 && escaping != RTK_ESCAPE_JSON)) {
            rtk_put_format(out, "\\x%02x", text.data[at++]);
            continue;
        }
        if (escaping == RTK_ESCAPE_UTF8 || !is_control(character)) {
            put_character(out, text, at, length, escaping);
        } else if (escaping == RTK_ESCAPE_JSON) {
            rtk_put_format(out, "\\u%04x", (unsigned)character);
        } else if (character == '\n' || character == '\t') {
            rtk_put_string(out, character == '\n' ? "\\n" : "\\t");
        } else {
            rtk_put_format(out, length == 1 ? "\\x%02x" : "\\u%04x", (unsigned)character);
        }
        at += length;
    }
}

static bool needs_quotes(rtk_span text, rtk_escaping escaping)
{
    for (size_t at = 0; at < text.size; at++) {
        const uint8_t byte = text.data[at];
        const bool is_word = is_alphanumeric(byte) || rtk_is_one_of(byte, SHELL_PLAIN);
        if ((escaping == RTK_ESCAPE_CSV && rtk_is_one_of(byte, ",;\"")) ||
            (escaping == RTK_ESCAPE_SHELL && !is_word)) {
            return true;
        }
    }
    return escaping == RTK_ESCAPE_SHELL && text.size == 0;
}

static bool starts_formula(rtk_span text)
{
    size_t at = 0;
    while (at < text.size && text.data[at] == ' ') {
        at++;
    }
    return at < text.size && rtk_is_one_of(text.data[at], "=+-@");
}

void rtk_put_escaped(rtk_buffer *out, rtk_span text, rtk_escaping escaping)
{
    if (escaping != RTK_ESCAPE_CSV && escaping != RTK_ESCAPE_SHELL) {
        put_characters(out, text, escaping);
        return;
    }
    const char *quote = escaping == RTK_ESCAPE_CSV ? "\"" : SHELL_QUOTE;
    const bool quoted = needs_quotes(text, escaping);
    rtk_put_string(out, quoted ? quote : "");
    if (escaping == RTK_ESCAPE_CSV && starts_formula(text)) {
        rtk_put_u8(out, '\'');
    }
    put_characters(out, text, escaping);
    rtk_put_string(out, quoted ? quote : "");
}

void rtk_put_shell_word(rtk_buffer *out, const char *before, const char *word)
{
    rtk_put_string(out, before);
    rtk_put_escaped(out, rtk_span_of(word), RTK_ESCAPE_SHELL);
}

size_t rtk_text_width(const char *text)
{
    rtk_buffer shown = {0};
    put_characters(&shown, rtk_span_of(text), RTK_ESCAPE_TERMINAL);
    const size_t width = rtk_utf8_width(rtk_span_of(rtk_buffer_string(&shown)));
    rtk_buffer_free(&shown);
    return width;
}
