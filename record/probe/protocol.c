/* The encodings of watch requests, stacks, hits and marks. */
#include "record/probe/protocol.h"

static const char HEX_DIGITS[] = "0123456789abcdef";

static void put_hint(rtk_buffer *out, const rtk_hint *hint)
{
    rtk_put_u8(out, (uint8_t)hint->anchor);
    rtk_put_u64(out, (uint64_t)hint->offset);
    rtk_put_u8(out, (uint8_t)hint->size);
}

static void get_hint(rtk_cursor *cursor, rtk_hint *hint)
{
    hint->anchor = rtk_get_count(cursor, RTK_ANCHORS - 1);
    hint->offset = (int64_t)rtk_get_u64(cursor);
    hint->size = rtk_get_count(cursor, sizeof(uint64_t));
}

bool rtk_watch_request_format(const rtk_watch_request *request, char text[RTK_WATCH_REQUEST_SIZE])
{
    rtk_buffer bytes = {0};
    rtk_put_text(&bytes, request->table, RTK_MAX_NAME);
    rtk_put_text(&bytes, request->field, RTK_MAX_NAME);
    rtk_put_text(&bytes, request->key, RTK_MAX_NAME);
    rtk_put_u64(&bytes, request->key_hash);
    rtk_put_varint(&bytes, request->row);
    rtk_put_varint(&bytes, request->byte);
    rtk_put_u8(&bytes, request->by_index);
    rtk_put_u8(&bytes, request->from_open);
    put_hint(&bytes, &request->cell);
    put_hint(&bytes, &request->key_cell);
    rtk_put_varint(&bytes, request->witness_count);
    for (uint32_t i = 0; i < request->witness_count; i++) {
        rtk_put_text(&bytes, request->witnesses[i].table, RTK_MAX_NAME);
        rtk_put_text(&bytes, request->witnesses[i].field, RTK_MAX_NAME);
        rtk_put_varint(&bytes, request->witnesses[i].row);
    }
    const bool fits = !bytes.failed && 2 * bytes.size < RTK_WATCH_REQUEST_SIZE;
    for (size_t i = 0; fits && i < bytes.size; i++) {
        *text++ = HEX_DIGITS[bytes.data[i] >> 4];
        *text++ = HEX_DIGITS[bytes.data[i] & 15];
    }
    *text = '\0';
    rtk_buffer_free(&bytes);
    return fits;
}

bool rtk_watch_request_parse(rtk_watch_request *request, char *text)
{
    const size_t length = strlen(text);
    if (length % 2 != 0 || strspn(text, HEX_DIGITS) != length) {
        return false;
    }
    uint8_t *bytes = (uint8_t *)text;
    for (size_t i = 0; i < length / 2; i++) {
        const ptrdiff_t high = strchr(HEX_DIGITS, text[2 * i]) - HEX_DIGITS;
        const ptrdiff_t low = strchr(HEX_DIGITS, text[2 * i + 1]) - HEX_DIGITS;
        bytes[i] = (uint8_t)(high << 4 | low);
    }
    rtk_cursor cursor = rtk_cursor_over((rtk_span){bytes, length / 2});
    request->table = rtk_get_text(&cursor, RTK_MAX_NAME);
    request->field = rtk_get_text(&cursor, RTK_MAX_NAME);
    request->key = rtk_get_text(&cursor, RTK_MAX_NAME);
    request->key_hash = rtk_get_u64(&cursor);
    request->row = rtk_get_count(&cursor, RTK_MAX_ROWS);
    request->byte = rtk_get_count(&cursor, RTK_MAX_STATE_BYTES);
    request->by_index = rtk_get_u8(&cursor) != 0;
    request->from_open = rtk_get_u8(&cursor) != 0;
    get_hint(&cursor, &request->cell);
    get_hint(&cursor, &request->key_cell);
    request->witness_count = rtk_get_count(&cursor, RTK_WITNESSES);
    for (uint32_t i = 0; i < request->witness_count; i++) {
        request->witnesses[i].table = rtk_get_text(&cursor, RTK_MAX_NAME);
        request->witnesses[i].field = rtk_get_text(&cursor, RTK_MAX_NAME);
        request->witnesses[i].row = rtk_get_count(&cursor, RTK_MAX_ROWS);
    }
    return !cursor.failed;
}

void rtk_stack_encode(const uint64_t *stack, uint32_t depth, rtk_buffer *out)
{
    rtk_put_varint(out, depth);
    for (uint32_t i = 0; i < depth; i++) {
        rtk_put_varint(out, stack[i]);
    }
}

uint32_t rtk_stack_decode(uint64_t stack[RTK_MAX_DEPTH], rtk_cursor *cursor)
{
    const uint32_t depth = rtk_get_count(cursor, RTK_MAX_DEPTH);
    for (uint32_t i = 0; i < depth; i++) {
        stack[i] = rtk_get_varint(cursor);
    }
    return depth;
}

static void put_values(rtk_buffer *out, const uint64_t *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        rtk_put_varint(out, values[i]);
    }
}

static void get_values(rtk_cursor *cursor, uint64_t *values, uint32_t count)
{
    for (uint32_t i = 0; i < count; i++) {
        values[i] = rtk_get_varint(cursor);
    }
}

void rtk_hit_encode(const rtk_hit *hit, rtk_buffer *out)
{
    rtk_put_varint(out, hit->slot);
    rtk_put_u8(out, hit->on_worker != 0);
    put_values(out, hit->values, RTK_SLOTS);
    put_values(out, hit->witnesses, RTK_WITNESSES);
    rtk_stack_encode(hit->stack, hit->depth < RTK_MAX_DEPTH ? (uint32_t)hit->depth : RTK_MAX_DEPTH,
                     out);
}

void rtk_hit_decode(rtk_hit *hit, rtk_cursor *cursor)
{
    hit->slot = rtk_get_count(cursor, RTK_SLOTS);
    hit->on_worker = rtk_get_u8(cursor);
    get_values(cursor, hit->values, RTK_SLOTS);
    get_values(cursor, hit->witnesses, RTK_WITNESSES);
    hit->depth = rtk_stack_decode(hit->stack, cursor);
}

static void put_region(rtk_buffer *out, rtk_region region, uint64_t value)
{
    rtk_put_varint(out, region.address);
    rtk_put_varint(out, region.size);
    rtk_put_varint(out, value);
}

static void get_region(rtk_cursor *cursor, rtk_region *region, uint64_t *value)
{
    region->address = rtk_get_varint(cursor);
    region->size = rtk_get_count(cursor, sizeof(uint64_t));
    *value = rtk_get_varint(cursor);
}

void rtk_mark_encode(const rtk_mark *mark, rtk_buffer *out)
{
    rtk_put_text(out, mark->phase, RTK_MAX_NAME);
    rtk_put_varint(out, mark->hit_count);
    rtk_put_varint(out, mark->sighting);
    put_region(out, mark->cell, mark->cell_value);
    put_region(out, mark->key, mark->key_value);
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        put_region(out, mark->slots[slot], mark->values[slot]);
    }
    rtk_put_u8(out, mark->other_row);
    put_values(out, mark->witnesses, RTK_WITNESSES);
}

void rtk_mark_decode(rtk_mark *mark, rtk_cursor *cursor)
{
    mark->phase = rtk_get_text(cursor, RTK_MAX_NAME);
    mark->hit_count = rtk_get_count(cursor, RTK_MAX_HITS);
    mark->sighting = (rtk_sighting)rtk_get_count(cursor, RTK_ROW_UNSEEN);
    get_region(cursor, &mark->cell, &mark->cell_value);
    get_region(cursor, &mark->key, &mark->key_value);
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        get_region(cursor, &mark->slots[slot], &mark->values[slot]);
    }
    mark->other_row = rtk_get_u8(cursor) != 0;
    get_values(cursor, mark->witnesses, RTK_WITNESSES);
}
