#include "support/text/utf8.h"

#include "support/text/span.h"

#include <utf8proc.h>

enum { LONGEST_CHARACTER = 4 };

size_t rtk_utf8_decode(rtk_span text, uint32_t *character)
{
    utf8proc_int32_t decoded = 0;
    const utf8proc_ssize_t size =
        utf8proc_iterate(text.data, (utf8proc_ssize_t)text.size, &decoded);
    *character = size > 0 ? (uint32_t)decoded : 0;
    return size > 0 ? (size_t)size : 0;
}

void rtk_utf8_put(rtk_buffer *out, uint32_t character)
{
    uint8_t bytes[LONGEST_CHARACTER];
    rtk_put_bytes(out, bytes, (size_t)utf8proc_encode_char((utf8proc_int32_t)character, bytes));
}

bool rtk_utf8_is_valid(rtk_span text)
{
    const uint64_t high_bits = 0x8080808080808080U;
    while (text.size > 0) {
        /* Each line of a text dump comes here, and most are ASCII. */
        size_t size = sizeof high_bits;
        uint32_t character = 0;
        if (text.size < size || (rtk_load64(text.data) & high_bits) != 0) {
            size = text.data[0] < 0x80 ? 1 : rtk_utf8_decode(text, &character);
        }
        if (size == 0) {
            return false;
        }
        text = rtk_span_from(text, size);
    }
    return true;
}

size_t rtk_utf8_width(rtk_span text)
{
    size_t width = 0;
    while (text.size > 0) {
        uint32_t character = 0;
        const size_t size = rtk_utf8_decode(text, &character);
        width += size > 0 ? (size_t)utf8proc_charwidth((utf8proc_int32_t)character) : 1;
        text = rtk_span_from(text, size > 0 ? size : 1);
    }
    return width;
}
