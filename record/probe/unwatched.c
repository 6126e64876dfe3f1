/* A row is compared with the one that had its index in the capture before, and only if both have
 * the same address and key. So the padding of a row that was born or moved raises nothing. */
#include "record/probe/unwatched.h"

#include "record/probe/protocol.h"

typedef enum byte_role { BYTE_UNCOVERED, BYTE_COVERED, BYTE_KEY, BYTE_CHANGED } byte_role;

typedef struct row_byte {
    byte_role role;
    const rtk_field *after; /* the last field before it, or null */
    int64_t first_frame;    /* in which it changed */
} row_byte;

typedef struct rtk_table_bytes {
    size_t row_size;
    row_byte *bytes;
    bool has_uncovered;
    rtk_buffer rows;    /* for each row, its address and then its bytes */
    size_t rows_before; /* in the last capture */
    size_t rows_now;
} table_bytes;

/* A stride is the row's size. Without one, only the bytes between the fields are known to exist. */
static size_t row_size_of(const rtk_handover *handover)
{
    size_t size = handover->stride;
    for (uint32_t i = 0; handover->stride == 0 && i < handover->table->field_count; i++) {
        const rtk_member *member = &handover->members[i];
        if (member->size > 0 && (size_t)member->offset + member->size > size) {
            size = (size_t)member->offset + member->size;
        }
    }
    return size;
}

static bool describe_bytes(const rtk_unwatched *unwatched, table_bytes *table,
                           const rtk_handover *handover)
{
    table->row_size = row_size_of(handover);
    table->rows.allocator = unwatched->host->allocator;
    table->bytes = rtk_allocate(table->rows.allocator, (table->row_size + 1) * sizeof(row_byte));
    if (!table->bytes) {
        return false;
    }
    for (uint32_t i = 0; i < handover->table->field_count; i++) {
        const rtk_member *member = &handover->members[i];
        const rtk_field *field = &handover->table->fields[i];
        const size_t end = (size_t)member->offset + member->size;
        for (size_t at = member->offset; at < end && at < table->row_size; at++) {
            table->bytes[at].role = field->flags & RETICK_KEY ? BYTE_KEY : BYTE_COVERED;
            table->bytes[at].after = field;
        }
    }
    for (size_t at = 0; at < table->row_size; at++) {
        if (table->bytes[at].role == BYTE_UNCOVERED) {
            table->has_uncovered = true;
            table->bytes[at].after = at > 0 ? table->bytes[at - 1].after : NULL;
        }
    }
    return true;
}

static void compare_row(table_bytes *table, const uint8_t *before, const uint8_t *now,
                        int64_t frame)
{
    for (size_t at = 0; at < table->row_size; at++) {
        if (table->bytes[at].role == BYTE_KEY && before[at] != now[at]) {
            return;
        }
    }
    for (size_t at = 0; at < table->row_size; at++) {
        if (table->bytes[at].role == BYTE_UNCOVERED && before[at] != now[at]) {
            table->bytes[at].role = BYTE_CHANGED;
            table->bytes[at].first_frame = frame;
        }
    }
}

static bool take_row(table_bytes *table, const uint8_t *row, int64_t frame)
{
    const size_t entry_size = sizeof row + table->row_size;
    const size_t index = table->rows_now++;
    if (table->rows.size < (index + 1) * entry_size) {
        if (!rtk_buffer_room(&table->rows, entry_size)) {
            return false;
        }
        table->rows.size += entry_size;
    }
    uint8_t *entry = table->rows.data + index * entry_size;
    if (index < table->rows_before && memcmp(entry, &row, sizeof row) == 0) {
        compare_row(table, entry + sizeof row, row, frame);
    }
    memcpy(entry, &row, sizeof row);
    memcpy(entry + sizeof row, row, table->row_size);
    return true;
}

void rtk_unwatched_rows(rtk_unwatched *unwatched, const rtk_handover *handover, int64_t frame)
{
    const uint32_t index = handover->table->index;
    if (unwatched->failed || handover->columns || handover->count == 0 ||
        (handover->table->flags & RETICK_COPIES)) {
        return;
    }
    if (!rtk_reserve(unwatched->host->allocator, &unwatched->tables, &unwatched->capacity,
                     index + 1, sizeof(table_bytes)) ||
        (!unwatched->tables[index].bytes &&
         !describe_bytes(unwatched, &unwatched->tables[index], handover))) {
        unwatched->failed = true;
        return;
    }
    table_bytes *table = &unwatched->tables[index];
    if (!table->has_uncovered || row_size_of(handover) != table->row_size) {
        return;
    }
    for (uint32_t row = 0; row < handover->count && !unwatched->failed; row++) {
        unwatched->failed = !take_row(table, handover->rows + row * handover->stride, frame);
    }
}

void rtk_unwatched_captured(rtk_unwatched *unwatched)
{
    for (size_t i = 0; i < unwatched->capacity; i++) {
        unwatched->tables[i].rows_before = unwatched->tables[i].rows_now;
        unwatched->tables[i].rows_now = 0;
    }
}

static void put_ranges(const table_bytes *table, const char *name, rtk_buffer *note)
{
    for (size_t start = 0; start < table->row_size; start++) {
        size_t end = start;
        int64_t first_frame = RTK_MAX_FRAME;
        for (; table->bytes[end].role == BYTE_CHANGED; end++) {
            if (table->bytes[end].first_frame < first_frame) {
                first_frame = table->bytes[end].first_frame;
            }
        }
        if (end > start) {
            const rtk_field *after = table->bytes[start].after;
            rtk_put_text(note, name, RTK_MAX_NAME);
            rtk_put_text(note, after ? after->name : "", RTK_MAX_NAME);
            rtk_put_varint(note, start);
            rtk_put_varint(note, end - start);
            rtk_put_signed(note, first_frame);
            start = end;
        }
    }
}

void rtk_unwatched_finish(rtk_unwatched *unwatched)
{
    const rtk_probe_host *host = unwatched->host;
    rtk_buffer note = {.allocator = host->allocator};
    for (size_t i = 0; i < unwatched->capacity; i++) {
        table_bytes *table = &unwatched->tables[i];
        if (table->bytes) {
            put_ranges(table, host->schema->tables[i]->name, &note);
        }
        rtk_release(host->allocator, table->bytes);
        rtk_buffer_free(&table->rows);
    }
    if (!unwatched->failed && !note.failed) {
        host->note(host->recorder, RTK_NOTE_UNWATCHED, rtk_buffer_span(&note));
    }
    rtk_buffer_free(&note);
    rtk_release(host->allocator, unwatched->tables);
}
