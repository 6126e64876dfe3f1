/* Builds text in a buffer, and keeps a stranger's text harmless wherever it is shown. */
#ifndef RTK_ESCAPE_H
#define RTK_ESCAPE_H

#include "record/base/error.h"
#include "record/base/text.h"

#include <stdarg.h>

/* Each gives valid UTF-8: bytes that are not, and NUL, become \xNN. */
typedef enum rtk_escaping {
    RTK_ESCAPE_UTF8,     /* only that, for a JSON library */
    RTK_ESCAPE_TERMINAL, /* control codes, line breaks and direction overrides too */
    RTK_ESCAPE_MARKDOWN, /* those, and punctuation that Markdown or HTML would act on */
    RTK_ESCAPE_JSON,     /* the inside of a JSON string, for text that is valid UTF-8 */
    RTK_ESCAPE_CSV,      /* as for a terminal; one field, quoted if need be, never a formula */
    RTK_ESCAPE_SHELL     /* as for a terminal; one word, quoted if need be */
} rtk_escaping;

/* Each appends to `out`, with no NUL. */
void rtk_put_escaped(rtk_buffer *out, rtk_span text, rtk_escaping escaping);

/* Appends `before` as it is, and then `word` as one word of a command line. */
void rtk_put_shell_word(rtk_buffer *out, const char *before, const char *word);
void rtk_put_string(rtk_buffer *out, const char *text);
void rtk_put_hex(rtk_buffer *out, rtk_span bytes);
void rtk_put_format(rtk_buffer *out, const char *format, ...) RTK_PRINTF(2, 3);
void rtk_put_format_list(rtk_buffer *out, const char *format, va_list values) RTK_PRINTF(2, 0);

/* The contents as a string, valid until the buffer changes; "" if memory ran out. */
const char *rtk_buffer_string(rtk_buffer *buffer);

/* Whether that has happened, on any thread, since the last call. The program asks before it exits,
 * so that a result with a gap in it is never taken for a whole one. */
bool rtk_take_text_loss(void);

/* How many columns `text` takes once escaped for a terminal. */
size_t rtk_text_width(const char *text);

/* The ending of a plural: "" for one, and "s" otherwise. */
static inline const char *rtk_plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
