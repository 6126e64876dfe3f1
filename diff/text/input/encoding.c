/* Byte order marks, UTF-8's rules and the Windows-1252 table. */
#include "diff/text/input/encoding.h"

enum { PROBED_BYTES = 256, HIGH_SURROGATE = 0xd800, LOW_SURROGATE = 0xdc00, SURROGATES = 0x400 };

/* Bytes 0x80 to 0x9f; the others are their own code points. */
static const uint16_t windows_1252[32] = {
    0x20ac, 0x0081, 0x201a, 0x0192, 0x201e, 0x2026, 0x2020, 0x2021, 0x02c6, 0x2030, 0x0160,
    0x2039, 0x0152, 0x008d, 0x017d, 0x008f, 0x0090, 0x2018, 0x2019, 0x201c, 0x201d, 0x2022,
    0x2013, 0x2014, 0x02dc, 0x2122, 0x0161, 0x203a, 0x0153, 0x009d, 0x017e, 0x0178};

rtk_encoding rtk_encoding_detect(rtk_span start, size_t *mark_size)
{
    *mark_size = start.size >= 3 && memcmp(start.data, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
    if (start.size < 2 || *mark_size > 0) {
        return RTK_ENCODING_BYTES;
    }
    if (memcmp(start.data, "\xff\xfe", 2) == 0 || memcmp(start.data, "\xfe\xff", 2) == 0) {
        *mark_size = 2;
        return start.data[0] == 0xff ? RTK_ENCODING_UTF16_LITTLE : RTK_ENCODING_UTF16_BIG;
    }
    const size_t units = (start.size < PROBED_BYTES ? start.size : PROBED_BYTES) / 2;
    size_t zeros[2] = {0, 0};
    for (size_t i = 0; i < units * 2; i++) {
        zeros[i % 2] += start.data[i] == 0;
    }
    if (zeros[0] == 0 && zeros[1] * 2 > units) {
        return RTK_ENCODING_UTF16_LITTLE;
    }
    return zeros[1] == 0 && zeros[0] * 2 > units ? RTK_ENCODING_UTF16_BIG : RTK_ENCODING_BYTES;
}

void rtk_utf8_from_windows_1252(rtk_span text, rtk_buffer *out)
{
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        rtk_utf8_put(out, byte >= 0x80 && byte < 0xa0 ? windows_1252[byte - 0x80] : byte);
    }
}

void rtk_utf8_put_unit(rtk_buffer *out, uint32_t *high, uint32_t unit)
{
    const uint32_t waiting = *high;
    *high = 0;
    if (waiting != 0 && unit >= LOW_SURROGATE && unit < LOW_SURROGATE + SURROGATES) {
        rtk_utf8_put(out, 0x10000 + (waiting - HIGH_SURROGATE) * SURROGATES + unit - LOW_SURROGATE);
        return;
    }
    if (waiting != 0) {
        rtk_utf8_put(out, waiting);
    }
    if (unit >= HIGH_SURROGATE && unit < LOW_SURROGATE) {
        *high = unit;
    } else {
        rtk_utf8_put(out, unit);
    }
}
