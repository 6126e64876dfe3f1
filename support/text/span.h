/* Pieces of text, and the ASCII classes that the readers share. Nothing here asks the locale. */
#ifndef RTK_TEXT_SPAN_H
#define RTK_TEXT_SPAN_H

#include "support/text/escape.h"

/* For "%.*s": the start of a span, short enough for a message. */
#define RTK_QUOTED(span) (int)((span).size < 80 ? (span).size : 80), (const char *)(span).data

static inline bool rtk_is_hex(uint8_t byte)
{
    return rtk_is_digit(byte) || (rtk_lower(byte) >= 'a' && rtk_lower(byte) <= 'f');
}

static inline uint32_t rtk_hex_value(uint8_t digit)
{
    return rtk_is_digit(digit) ? digit - (uint32_t)'0' : rtk_lower(digit) - (uint32_t)'a' + 10;
}

static inline bool rtk_is_blank(uint8_t byte)
{
    return byte == ' ' || byte == '\t';
}

static inline rtk_span rtk_span_trim(rtk_span span)
{
    while (span.size > 0 && rtk_is_blank(span.data[0])) {
        span = rtk_span_from(span, 1);
    }
    while (span.size > 0 && rtk_is_blank(span.data[span.size - 1])) {
        span.size--;
    }
    return span;
}

/* Without the bytes of `set` at either end. */
static inline rtk_span rtk_span_strip(rtk_span span, const char *set)
{
    while (span.size > 0 && rtk_is_one_of(span.data[0], set)) {
        span = rtk_span_from(span, 1);
    }
    while (span.size > 0 && rtk_is_one_of(span.data[span.size - 1], set)) {
        span.size--;
    }
    return span;
}

/* The place of the first `byte` at or after `from`, or the span's size. */
static inline size_t rtk_span_find(rtk_span span, size_t from, uint8_t byte)
{
    const uint8_t *found =
        from < span.size ? memchr(span.data + from, byte, span.size - from) : NULL;
    return found != NULL ? (size_t)(found - span.data) : span.size;
}

static inline bool rtk_span_ends(rtk_span span, uint8_t byte)
{
    return span.size > 0 && span.data[span.size - 1] == byte;
}

static inline bool rtk_span_is(rtk_span span, const char *text)
{
    return rtk_span_equal(span, rtk_span_of(text));
}

/* Equal but for letter case. */
static inline bool rtk_span_alike(rtk_span left, rtk_span right)
{
    if (left.size != right.size) {
        return false;
    }
    for (size_t i = 0; i < left.size; i++) {
        if (rtk_lower(left.data[i]) != rtk_lower(right.data[i])) {
            return false;
        }
    }
    return true;
}

/* Takes the next blank-separated word off `rest`; empty at the end. */
static inline rtk_span rtk_span_word(rtk_span *rest)
{
    const size_t start = rtk_span_skip(*rest, 0, rtk_is_blank);
    size_t end = start;
    while (end < rest->size && !rtk_is_blank(rest->data[end])) {
        end++;
    }
    const rtk_span word = rtk_span_part(*rest, start, end);
    *rest = rtk_span_from(*rest, end);
    return word;
}

/* Where the last blank-separated word of a trimmed span starts. */
static inline size_t rtk_span_last_word(rtk_span span)
{
    size_t start = span.size;
    while (start > 0 && !rtk_is_blank(span.data[start - 1])) {
        start--;
    }
    return start;
}

#endif
