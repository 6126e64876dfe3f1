/* The batch's arrays, and the blocks in which it keeps text. */
#include "diff/text/forms/batch.h"

#include <inttypes.h>
#include <stdlib.h>

enum { BLOCK = 64 << 10, INTEGER_SIZE = 24 };

static bool grow(rtk_batch *batch, void *array, size_t *capacity, size_t count, size_t item_size)
{
    if (count >= RTK_TEXT_MAX_RECORD_VALUES) {
        batch->too_large = true;
        batch->failed = true;
    } else if (count >= *capacity && !rtk_reserve(NULL, array, capacity, count + 1, item_size)) {
        batch->failed = true;
    }
    return !batch->failed;
}

void rtk_batch_begin(rtk_batch *batch, rtk_text_record_kind kind, rtk_span table, uint64_t line)
{
    if (grow(batch, &batch->records, &batch->record_capacity, batch->record_count,
             sizeof *batch->records)) {
        batch->records[batch->record_count++] =
            (rtk_record){.kind = kind, .table = table, .line = line};
    }
}

void rtk_batch_add_cell(rtk_batch *batch, rtk_text_cell cell)
{
    if (grow(batch, &batch->cells, &batch->cell_capacity, batch->cell_count, sizeof cell)) {
        batch->cells[batch->cell_count++] = cell;
        batch->records[batch->record_count - 1].cell_count++;
    }
}

void rtk_batch_add(rtk_batch *batch, rtk_span name, rtk_span value)
{
    if (!batch->failed) {
        const uint64_t line = batch->records[batch->record_count - 1].line;
        rtk_batch_add_cell(batch, (rtk_text_cell){.name = name, .value = value, .line = line});
    }
}

void rtk_batch_add_line(rtk_batch *batch, rtk_text_record_kind kind, rtk_span text, uint64_t line)
{
    rtk_batch_begin(batch, kind, rtk_span_of(RTK_TEXT_UNREAD), line);
    rtk_batch_add(batch, rtk_span_of(RTK_TEXT_WORDS), rtk_batch_keep(batch, rtk_span_trim(text)));
}

void rtk_batch_add_copy(rtk_batch *batch, const rtk_record *record)
{
    rtk_batch_begin(batch, record->kind, rtk_batch_keep(batch, record->table), record->line);
    if (!batch->failed) {
        rtk_batch_last(batch)->traits = record->traits;
    }
    for (size_t i = 0; i < record->cell_count; i++) {
        rtk_text_cell cell = record->cells[i];
        cell.name = rtk_batch_keep(batch, cell.name);
        cell.value = rtk_batch_keep(batch, cell.value);
        rtk_batch_add_cell(batch, cell);
    }
}

uint8_t *rtk_batch_room(rtk_batch *batch, size_t size)
{
    batch->kept_bytes += size;
    if (batch->kept_bytes > RTK_TEXT_MAX_RECORD_BYTES) {
        batch->too_large = true;
        batch->failed = true;
    }
    if (batch->failed) {
        return NULL;
    }
    if (batch->room == NULL || size > batch->room_size) {
        batch->room_size = size > BLOCK ? size : BLOCK;
        if (batch->first_block == NULL && size <= BLOCK) {
            batch->room = batch->first_block = malloc(BLOCK);
        } else {
            batch->room = rtk_arena_allocate(&batch->kept, batch->room_size);
        }
        if (batch->room == NULL) {
            batch->failed = true;
            return NULL;
        }
    }
    uint8_t *room = batch->room;
    batch->room += size;
    batch->room_size -= size;
    return room;
}

rtk_span rtk_batch_join(rtk_batch *batch, rtk_span left, const char *between, rtk_span right)
{
    const rtk_span parts[] = {left, rtk_span_of(left.size > 0 && right.size > 0 ? between : ""),
                              right};
    const size_t size = left.size + parts[1].size + right.size;
    uint8_t *room = rtk_batch_room(batch, size);
    if (room == NULL) {
        return rtk_span_of("");
    }
    for (size_t i = 0, at = 0; i < RETICK_COUNT(parts); at += parts[i++].size) {
        if (parts[i].size > 0) {
            memcpy(room + at, parts[i].data, parts[i].size);
        }
    }
    return (rtk_span){room, size};
}

rtk_span rtk_batch_keep(rtk_batch *batch, rtk_span text)
{
    uint8_t *room = text.size > 0 ? rtk_batch_room(batch, text.size) : NULL;
    if (room == NULL) {
        return rtk_span_of("");
    }
    memcpy(room, text.data, text.size);
    return (rtk_span){room, text.size};
}

rtk_span rtk_batch_indexed(rtk_batch *batch, rtk_span name, size_t index)
{
    uint8_t suffix[INTEGER_SIZE];
    size_t at = sizeof suffix;
    suffix[--at] = ']';
    do {
        suffix[--at] = (uint8_t)('0' + index % 10);
        index /= 10;
    } while (index > 0);
    suffix[--at] = '[';
    return rtk_batch_join(batch, name, "", (rtk_span){suffix + at, sizeof suffix - at});
}

rtk_span rtk_batch_integer(rtk_batch *batch, size_t value)
{
    return rtk_span_strip(rtk_batch_indexed(batch, rtk_span_of(""), value), "[]");
}

bool rtk_batch_check(rtk_batch *batch, uint64_t line, rtk_error *error)
{
    if (batch->too_deep) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "line %" PRIu64 " has more than %d levels of nesting", line,
                        RTK_TEXT_MAX_DEPTH);
    }
    if (batch->too_large) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "line %" PRIu64 ": one record holds more than %d values or %d MiB; write a "
                        "record for each row",
                        line, RTK_TEXT_MAX_RECORD_VALUES, RTK_TEXT_MAX_RECORD_BYTES >> 20);
    }
    if (batch->failed) {
        return RTK_FAIL_MEMORY(error);
    }
    size_t first = 0;
    for (size_t i = 0; i < batch->record_count; i++) {
        batch->records[i].cells = batch->records[i].cell_count > 0 ? batch->cells + first : NULL;
        first += batch->records[i].cell_count;
    }
    return true;
}

void rtk_batch_clear(rtk_batch *batch)
{
    if (batch->kept.newest != NULL) {
        rtk_arena_free(&batch->kept);
    }
    batch->room = batch->first_block;
    batch->room_size = BLOCK;
    batch->kept_bytes = 0;
    batch->record_count = 0;
    batch->cell_count = 0;
}

void rtk_batch_free(rtk_batch *batch)
{
    rtk_arena_free(&batch->kept);
    rtk_release(NULL, batch->records);
    rtk_release(NULL, batch->cells);
    free(batch->first_block);
    *batch = (rtk_batch){0};
}

const rtk_text_cell *rtk_record_find(const rtk_record *record, rtk_span name)
{
    const rtk_text_cell *alike = NULL;
    for (size_t i = 0; i < record->cell_count; i++) {
        if (rtk_span_alike(record->cells[i].name, name)) {
            if (rtk_span_equal(record->cells[i].name, name)) {
                return &record->cells[i];
            }
            alike = alike != NULL ? alike : &record->cells[i];
        }
    }
    return alike;
}
