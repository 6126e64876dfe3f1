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

/* The length of the valid sequence of several bytes at the start of `text`, or zero. */
static size_t sequence_size(const uint8_t *text, size_t left)
{
    static const uint32_t smallest[] = {0, 0, 0x80, 0x800, 0x10000};
    const size_t size = text[0] >= 0xf0 ? 4 : text[0] >= 0xe0 ? 3 : 2;
    if (text[0] < 0xc2 || text[0] > 0xf4 || left < size) {
        return 0;
    }
    uint32_t point = text[0] & (0xffU >> (size + 1));
    for (size_t i = 1; i < size; i++) {
        if ((text[i] & 0xc0) != 0x80) {
            return 0;
        }
        point = point << 6 | (text[i] & 0x3fU);
    }
    const bool surrogate = point >= HIGH_SURROGATE && point < LOW_SURROGATE + SURROGATES;
    return point >= smallest[size] && point <= 0x10ffff && !surrogate ? size : 0;
}

bool rtk_utf8_is_valid(rtk_span text)
{
    size_t at = 0;
    while (at < text.size) {
        if (text.size - at >= 8 && (rtk_load64(text.data + at) & 0x8080808080808080U) == 0) {
            at += 8;
            continue;
        }
        const size_t size =
            text.data[at] < 0x80 ? 1 : sequence_size(text.data + at, text.size - at);
        if (size == 0) {
            return false;
        }
        at += size;
    }
    return true;
}

void rtk_utf8_put(rtk_buffer *out, uint32_t code_point)
{
    static const uint8_t leads[] = {0x00, 0xc0, 0xe0, 0xf0};
    const uint32_t more = code_point < 0x80      ? 0
                          : code_point < 0x800   ? 1
                          : code_point < 0x10000 ? 2
                                                 : 3;
    rtk_put_u8(out, (uint8_t)(leads[more] | code_point >> (6 * more)));
    for (uint32_t i = more; i > 0; i--) {
        rtk_put_u8(out, (uint8_t)(0x80 | ((code_point >> (6 * (i - 1))) & 0x3f)));
    }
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
