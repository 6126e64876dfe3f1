/* Little-endian bytes: a growing buffer to write them, and the one bounds-checked cursor through
 * which untrusted ones are read. Both remember a failure, so callers check once at the end. */
#ifndef RTK_BYTES_H
#define RTK_BYTES_H

#include "record/base/memory.h"

#include <string.h>

enum { RTK_VARINT_MAX = 10 };

typedef struct rtk_span {
    const uint8_t *data;
    size_t size;
} rtk_span;

typedef struct rtk_buffer {
    const retick_allocator *allocator;
    uint8_t *data;
    size_t size;
    size_t capacity;
    bool failed; /* out of memory; later writes are dropped */
} rtk_buffer;

typedef struct rtk_cursor {
    const uint8_t *at;
    size_t left;
    bool failed; /* ran out or met a bad value; later reads give zero */
} rtk_cursor;

static inline bool rtk_little_endian(void)
{
    const uint16_t one = 1;
    uint8_t first = 0;
    memcpy(&first, &one, 1);
    return first == 1;
}

static inline uint32_t rtk_load32(const uint8_t *at)
{
    return (uint32_t)at[0] | (uint32_t)at[1] << 8 | (uint32_t)at[2] << 16 | (uint32_t)at[3] << 24;
}

static inline uint64_t rtk_load64(const uint8_t *at)
{
    return rtk_load32(at) | (uint64_t)rtk_load32(at + 4) << 32;
}

static inline void rtk_store32(uint8_t *at, uint32_t value)
{
    at[0] = (uint8_t)value;
    at[1] = (uint8_t)(value >> 8);
    at[2] = (uint8_t)(value >> 16);
    at[3] = (uint8_t)(value >> 24);
}

static inline void rtk_store64(uint8_t *at, uint64_t value)
{
    rtk_store32(at, (uint32_t)value);
    rtk_store32(at + 4, (uint32_t)(value >> 32));
}

/* Returns the byte after the varint. */
static inline uint8_t *rtk_store_varint(uint8_t *at, uint64_t value)
{
    for (; value >= 0x80; value >>= 7) {
        *at++ = (uint8_t)(value | 0x80);
    }
    *at++ = (uint8_t)value;
    return at;
}

static inline rtk_span rtk_buffer_span(const rtk_buffer *buffer)
{
    return (rtk_span){buffer->data, buffer->size};
}

static inline rtk_cursor rtk_cursor_over(rtk_span span)
{
    return (rtk_cursor){span.data, span.size, false};
}

static inline bool rtk_span_equal(rtk_span left, rtk_span right)
{
    return left.size == right.size &&
           (left.size == 0 || memcmp(left.data, right.data, left.size) == 0);
}

/* The length of `text`, but at most `limit`; zero for null. */
size_t rtk_text_size(const char *text, size_t limit);

/* Room for `size` more bytes at the end, or null. The caller adds what it uses to `size`. */
uint8_t *rtk_buffer_room(rtk_buffer *buffer, size_t size);
void rtk_buffer_free(rtk_buffer *buffer);

void rtk_put_bytes(rtk_buffer *buffer, const void *bytes, size_t size);
void rtk_put_u8(rtk_buffer *buffer, uint8_t value);
void rtk_put_u64(rtk_buffer *buffer, uint64_t value);
void rtk_put_varint(rtk_buffer *buffer, uint64_t value);
void rtk_put_signed(rtk_buffer *buffer, int64_t value);
/* A length, then the bytes. */
void rtk_put_span(rtk_buffer *buffer, rtk_span span);
/* At most `limit` bytes of `text` (null is empty), then a NUL. */
void rtk_put_text(rtk_buffer *buffer, const char *text, size_t limit);

/* The next `size` bytes, or null. */
const uint8_t *rtk_get_bytes(rtk_cursor *cursor, size_t size);
uint8_t rtk_get_u8(rtk_cursor *cursor);
uint64_t rtk_get_u64(rtk_cursor *cursor);
uint64_t rtk_get_varint(rtk_cursor *cursor);
int64_t rtk_get_signed(rtk_cursor *cursor);
/* A varint that fails the cursor if it is above `limit`. */
uint32_t rtk_get_count(rtk_cursor *cursor, uint64_t limit);
rtk_span rtk_get_span(rtk_cursor *cursor);
/* Text of at most `limit` bytes, in place; "" on failure. */
const char *rtk_get_text(rtk_cursor *cursor, size_t limit);
void rtk_cursor_fail(rtk_cursor *cursor);

#endif
