/* UTF-8, and how wide it is on a terminal, by utf8proc. */
#ifndef RTK_UTF8_H
#define RTK_UTF8_H

#include "record/base/bytes.h"

/* Decodes the character at the start of `text`, and gives its length: zero if it is not valid. */
size_t rtk_utf8_decode(rtk_span text, uint32_t *character);
/* Also takes a lone surrogate, which no decoder accepts. */
void rtk_utf8_put(rtk_buffer *out, uint32_t character);
bool rtk_utf8_is_valid(rtk_span text);

/* Whether a byte is part of a character, but not its first. */
static inline bool rtk_utf8_continues(uint8_t byte)
{
    return (byte & 0xc0) == 0x80;
}

/* In columns: two for a Chinese character, and none for a combining accent. */
size_t rtk_utf8_width(rtk_span text);

#endif
