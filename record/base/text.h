/* Pieces of text, and classes of ASCII. Nothing here asks the locale. */
#ifndef RTK_BASE_TEXT_H
#define RTK_BASE_TEXT_H

#include "record/base/bytes.h"

static inline rtk_span rtk_span_of(const char *text)
{
    return (rtk_span){(const uint8_t *)text, strlen(text)};
}

static inline bool rtk_is_digit(uint8_t byte)
{
    return byte >= '0' && byte <= '9';
}

static inline uint8_t rtk_lower(uint8_t byte)
{
    return byte >= 'A' && byte <= 'Z' ? (uint8_t)(byte + ('a' - 'A')) : byte;
}

static inline bool rtk_is_letter(uint8_t byte)
{
    return (rtk_lower(byte) >= 'a' && rtk_lower(byte) <= 'z') || byte == '_' || byte >= 0x80;
}

static inline bool rtk_is_one_of(uint8_t byte, const char *set)
{
    return byte != 0 && strchr(set, byte) != NULL;
}

static inline rtk_span rtk_span_part(rtk_span span, size_t from, size_t to)
{
    return (rtk_span){span.data + from, to - from};
}

static inline rtk_span rtk_span_from(rtk_span span, size_t from)
{
    return rtk_span_part(span, from, span.size);
}

/* The first place at or after `from` whose byte is outside a class. */
static inline size_t rtk_span_skip(rtk_span span, size_t from, bool (*within)(uint8_t))
{
    while (from < span.size && within(span.data[from])) {
        from++;
    }
    return from;
}

static inline bool rtk_span_starts(rtk_span span, const char *prefix)
{
    const size_t size = strlen(prefix);
    return span.size >= size && memcmp(span.data, prefix, size) == 0;
}

#endif
