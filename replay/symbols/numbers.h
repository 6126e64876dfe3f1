/* The numbers of program files and of DWARF, read through a cursor. */
#ifndef RTK_SYMBOLS_NUMBERS_H
#define RTK_SYMBOLS_NUMBERS_H

#include "record/base/bytes.h"

/* It has failed if the offset lies past the end. */
static inline rtk_cursor rtk_cursor_at(rtk_span bytes, uint64_t offset)
{
    return offset < bytes.size
               ? (rtk_cursor){bytes.data + offset, bytes.size - (size_t)offset, false}
               : (rtk_cursor){.failed = true};
}

/* Empty unless it lies within. */
static inline rtk_span rtk_span_within(rtk_span bytes, uint64_t offset, uint64_t size)
{
    return offset < bytes.size && size <= bytes.size - offset
               ? (rtk_span){bytes.data + offset, (size_t)size}
               : (rtk_span){NULL, 0};
}

/* Little-endian, of at most 8 bytes. */
static inline uint64_t rtk_get_fixed(rtk_cursor *cursor, size_t size)
{
    uint8_t bytes[sizeof(uint64_t)] = {0};
    const uint8_t *from = size <= sizeof bytes ? rtk_get_bytes(cursor, size) : NULL;
    if (from) {
        memcpy(bytes, from, size);
    }
    return rtk_load64(bytes);
}

/* Zero past the end. */
static inline uint64_t rtk_fixed_at(rtk_span bytes, uint64_t offset, size_t size)
{
    rtk_cursor cursor = rtk_cursor_at(bytes, offset);
    return rtk_get_fixed(&cursor, size);
}

/* Null unless it ends within. */
static inline const char *rtk_text_at(rtk_span bytes, uint64_t offset)
{
    const rtk_cursor cursor = rtk_cursor_at(bytes, offset);
    const char *text = !cursor.failed ? (const char *)bytes.data + offset : NULL;
    return text != NULL && memchr(text, 0, cursor.left) != NULL ? text : NULL;
}

/* LEB128, which unlike the log's varints may be padded. */
static inline uint64_t rtk_get_leb128(rtk_cursor *cursor, bool is_signed)
{
    uint64_t value = 0;
    uint32_t shift = 0;
    uint8_t byte = 0x80;
    for (; (byte & 0x80) != 0 && shift < 64; shift += 7) {
        byte = rtk_get_u8(cursor);
        value |= (uint64_t)(byte & 0x7f) << shift;
    }
    return is_signed && (byte & 0x40) != 0 && shift < 64 ? value | UINT64_MAX << shift : value;
}

/* Takes a unit of a DWARF section, which starts with its length, and returns the rest of it. */
static inline rtk_cursor rtk_get_dwarf_unit(rtk_cursor *cursor, uint8_t *offset_size)
{
    uint64_t size = rtk_get_fixed(cursor, 4);
    *offset_size = size == UINT32_MAX ? 8 : 4;
    size = *offset_size == 8 ? rtk_get_fixed(cursor, 8) : size;
    const uint8_t *whole = rtk_get_bytes(cursor, (size_t)size);
    return (rtk_cursor){whole, whole ? (size_t)size : 0, whole == NULL};
}

#endif
