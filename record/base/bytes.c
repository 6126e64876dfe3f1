#include "record/base/bytes.h"

enum { SMALLEST_BUFFER = 256 };

uint8_t *rtk_buffer_room(rtk_buffer *buffer, size_t size)
{
    if (buffer->failed || size > SIZE_MAX / 4 || buffer->size > SIZE_MAX / 4) {
        buffer->failed = true;
        return NULL;
    }
    if (buffer->data == NULL || buffer->capacity - buffer->size < size) {
        const size_t needed = buffer->size + size;
        const size_t doubled = buffer->capacity * 2 + SMALLEST_BUFFER;
        const size_t capacity = needed > doubled ? needed + needed / 8 : doubled;
        uint8_t *larger = rtk_allocate_raw(buffer->allocator, capacity);
        if (larger == NULL) {
            buffer->failed = true;
            return NULL;
        }
        uint8_t *old = buffer->data;
        if (old != NULL) {
            memcpy(larger, old, buffer->size);
        }
        buffer->data = larger;
        buffer->capacity = capacity;
        rtk_release(buffer->allocator, old);
    }
    return buffer->data + buffer->size;
}

void rtk_buffer_free(rtk_buffer *buffer)
{
    rtk_release(buffer->allocator, buffer->data);
    *buffer = (rtk_buffer){.allocator = buffer->allocator};
}

void rtk_put_bytes(rtk_buffer *buffer, const void *bytes, size_t size)
{
    uint8_t *room = size > 0 ? rtk_buffer_room(buffer, size) : NULL;
    if (room != NULL) {
        memcpy(room, bytes, size);
        buffer->size += size;
    }
}

void rtk_put_u8(rtk_buffer *buffer, uint8_t value)
{
    rtk_put_bytes(buffer, &value, 1);
}

void rtk_put_u64(rtk_buffer *buffer, uint64_t value)
{
    uint8_t bytes[8];
    rtk_store64(bytes, value);
    rtk_put_bytes(buffer, bytes, sizeof bytes);
}

void rtk_put_varint(rtk_buffer *buffer, uint64_t value)
{
    uint8_t *room = rtk_buffer_room(buffer, RTK_VARINT_MAX);
    if (room != NULL) {
        buffer->size += (size_t)(rtk_store_varint(room, value) - room);
    }
}

void rtk_put_signed(rtk_buffer *buffer, int64_t value)
{
    rtk_put_varint(buffer, (uint64_t)value << 1 ^ (value < 0 ? UINT64_MAX : 0));
}

void rtk_put_span(rtk_buffer *buffer, rtk_span span)
{
    rtk_put_varint(buffer, span.size);
    rtk_put_bytes(buffer, span.data, span.size);
}

size_t rtk_text_size(const char *text, size_t limit)
{
    const char *end = text != NULL ? memchr(text, '\0', limit) : NULL;
    if (end != NULL) {
        return (size_t)(end - text);
    }
    return text != NULL ? limit : 0;
}

void rtk_put_text(rtk_buffer *buffer, const char *text, size_t limit)
{
    if (text != NULL) {
        rtk_put_bytes(buffer, text, rtk_text_size(text, limit));
    }
    rtk_put_u8(buffer, 0);
}

void rtk_cursor_fail(rtk_cursor *cursor)
{
    cursor->failed = true;
    cursor->left = 0;
}

const uint8_t *rtk_get_bytes(rtk_cursor *cursor, size_t size)
{
    if (cursor->failed || size > cursor->left) {
        rtk_cursor_fail(cursor);
        return NULL;
    }
    if (size == 0) {
        return (const uint8_t *)"";
    }
    const uint8_t *bytes = cursor->at;
    cursor->at += size;
    cursor->left -= size;
    return bytes;
}

uint8_t rtk_get_u8(rtk_cursor *cursor)
{
    const uint8_t *byte = rtk_get_bytes(cursor, 1);
    return byte != NULL ? *byte : 0;
}

uint64_t rtk_get_u64(rtk_cursor *cursor)
{
    const uint8_t *bytes = rtk_get_bytes(cursor, 8);
    return bytes != NULL ? rtk_load64(bytes) : 0;
}

uint64_t rtk_get_varint(rtk_cursor *cursor)
{
    uint64_t value = 0;
    for (uint32_t shift = 0; shift < 64 && cursor->left > 0; shift += 7) {
        const uint8_t byte = *cursor->at++;
        cursor->left--;
        value |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < (shift == 63 ? 2 : 0x80)) {
            return value;
        }
    }
    rtk_cursor_fail(cursor);
    return 0;
}

int64_t rtk_get_signed(rtk_cursor *cursor)
{
    const uint64_t value = rtk_get_varint(cursor);
    return (int64_t)(value >> 1 ^ (0 - (value & 1)));
}

uint32_t rtk_get_count(rtk_cursor *cursor, uint64_t limit)
{
    const uint64_t value = rtk_get_varint(cursor);
    if (value > limit || value > UINT32_MAX) {
        rtk_cursor_fail(cursor);
        return 0;
    }
    return (uint32_t)value;
}

rtk_span rtk_get_span(rtk_cursor *cursor)
{
    const uint32_t size = rtk_get_count(cursor, cursor->left);
    const uint8_t *bytes = rtk_get_bytes(cursor, size);
    return bytes != NULL ? (rtk_span){bytes, size} : (rtk_span){(const uint8_t *)"", 0};
}

const char *rtk_get_text(rtk_cursor *cursor, size_t limit)
{
    const size_t reach = cursor->left <= limit ? cursor->left : limit + 1;
    const uint8_t *end = reach > 0 ? memchr(cursor->at, '\0', reach) : NULL;
    if (end == NULL) {
        rtk_cursor_fail(cursor);
        return "";
    }
    return (const char *)rtk_get_bytes(cursor, (size_t)(end - cursor->at) + 1);
}
