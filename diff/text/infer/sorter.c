/* An external merge sort: runs are sorted in memory and written out, then merged as they are read.
 */
#include "diff/text/infer/sorter.h"

#include "support/os/temporary.h"

#include <stdlib.h>

enum { RUN_BYTES = 24 << 20, READ_BLOCK = 32 << 10, SIZE_BYTES = 4 };

/* An entry of the run that is being gathered. */
typedef struct sorted_item {
    rtk_frame_id frame;
    size_t offset;
} sorted_item;

/* A sorted stretch of the file, or of memory if it is the last. */
typedef struct sorted_run {
    uint64_t start;
    uint64_t end;
    uint64_t offset; /* of what is not yet in the window */
    rtk_buffer window;
    size_t at;
    rtk_span head; /* its next entry; empty at its end */
    rtk_frame_id frame;
} sorted_run;

struct rtk_sorter {
    const char *path;
    rtk_sink sink;
    rtk_source file;
    rtk_buffer gathered;
    rtk_buffer sorted; /* the last run */
    sorted_item *items;
    size_t item_count;
    size_t item_capacity;
    sorted_run *runs;
    size_t run_count;
    size_t run_capacity;
    bool started;
    size_t current;
    rtk_text_cell *cells;
    size_t cell_capacity;
};

static void encode(const rtk_entry *entry, rtk_buffer *out)
{
    const size_t start = out->size;
    rtk_put_bytes(out, "size", SIZE_BYTES);
    rtk_put_bytes(out, &entry->frame, sizeof entry->frame);
    rtk_put_varint(out, entry->file);
    rtk_put_u8(out, (uint8_t)entry->record.kind);
    rtk_put_u8(out, (uint8_t)entry->record.traits);
    rtk_put_span(out, entry->record.table);
    rtk_put_varint(out, entry->record.line);
    rtk_put_varint(out, entry->record.cell_count);
    for (size_t i = 0; i < entry->record.cell_count; i++) {
        const rtk_text_cell *cell = &entry->record.cells[i];
        rtk_put_span(out, cell->name);
        rtk_put_span(out, cell->value);
        rtk_put_signed(out, (int64_t)(cell->line - entry->record.line));
        rtk_put_u8(out, (uint8_t)(cell->is_string | cell->is_label << 1));
    }
    if (!out->failed) {
        rtk_store32(out->data + start, (uint32_t)(out->size - start));
    }
}

static bool decode(rtk_sorter *sorter, const sorted_run *from, rtk_entry *entry, rtk_error *error)
{
    rtk_cursor cursor =
        rtk_cursor_over(rtk_span_from(from->head, SIZE_BYTES + sizeof entry->frame));
    rtk_record *record = &entry->record;
    *entry = (rtk_entry){.frame = from->frame, .own_frame = from->frame.real};
    entry->file = (size_t)rtk_get_varint(&cursor);
    record->kind = (rtk_text_record_kind)rtk_get_u8(&cursor);
    record->traits = rtk_get_u8(&cursor);
    record->table = rtk_get_span(&cursor);
    record->line = rtk_get_varint(&cursor);
    record->cell_count = rtk_get_count(&cursor, cursor.left);
    if (!rtk_reserve(NULL, &sorter->cells, &sorter->cell_capacity, record->cell_count + 1,
                     sizeof *sorter->cells)) {
        return RTK_FAIL_MEMORY(error);
    }
    record->cells = sorter->cells;
    for (size_t i = 0; i < record->cell_count; i++) {
        rtk_text_cell *cell = &record->cells[i];
        cell->name = rtk_get_span(&cursor);
        cell->value = rtk_get_span(&cursor);
        cell->line = record->line + (uint64_t)rtk_get_signed(&cursor);
        cell->name_hash = rtk_name_hash(cell->name);
        const uint8_t flags = rtk_get_u8(&cursor);
        cell->is_string = (flags & 1) != 0;
        cell->is_label = (flags & 2) != 0;
    }
    return !cursor.failed || RTK_FAIL(error, RETICK_ERROR_IO, "a temporary file was changed");
}

static int by_frame(const void *left, const void *right)
{
    const sorted_item *one = left;
    const sorted_item *other = right;
    const int order = rtk_frame_id_compare(&one->frame, &other->frame);
    return order != 0 ? order : (one->offset > other->offset) - (one->offset < other->offset);
}

/* Sorts what was gathered into `sorted`, and adds the run. */
static bool close_run(rtk_sorter *sorter, rtk_error *error)
{
    if (sorter->item_count > 0) {
        qsort(sorter->items, sorter->item_count, sizeof *sorter->items, by_frame);
    }
    sorter->sorted.size = 0;
    for (size_t i = 0; i < sorter->item_count; i++) {
        const uint8_t *bytes = sorter->gathered.data + sorter->items[i].offset;
        rtk_put_bytes(&sorter->sorted, bytes, rtk_load32(bytes));
    }
    sorter->item_count = 0;
    sorter->gathered.size = 0;
    if (sorter->sorted.failed || !rtk_reserve(NULL, &sorter->runs, &sorter->run_capacity,
                                              sorter->run_count + 1, sizeof *sorter->runs)) {
        return RTK_FAIL_MEMORY(error);
    }
    const uint64_t start = sorter->run_count > 0 ? sorter->runs[sorter->run_count - 1].end : 0;
    sorter->runs[sorter->run_count++] =
        (sorted_run){.start = start, .end = start + sorter->sorted.size};
    return true;
}

static bool write_run(rtk_sorter *sorter, rtk_error *error)
{
    if (sorter->path == NULL) {
        sorter->path = rtk_temporary_path(".sort", error);
        if (sorter->path == NULL || !rtk_sink_open_file(&sorter->sink, sorter->path, error)) {
            return false;
        }
    }
    return close_run(sorter, error) &&
           sorter->sink.write(&sorter->sink, sorter->sorted.data, sorter->sorted.size, error);
}

static bool gather(rtk_sorter *sorter, const rtk_entry *entry, rtk_error *error)
{
    if (!rtk_reserve(NULL, &sorter->items, &sorter->item_capacity, sorter->item_count + 1,
                     sizeof *sorter->items)) {
        return RTK_FAIL_MEMORY(error);
    }
    sorter->items[sorter->item_count++] = (sorted_item){entry->frame, sorter->gathered.size};
    encode(entry, &sorter->gathered);
    if (sorter->gathered.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    return sorter->gathered.size < RUN_BYTES || write_run(sorter, error);
}

static bool finish_writing(rtk_sorter *sorter, rtk_error *error)
{
    const rtk_sink sink = sorter->sink;
    sorter->sink = (rtk_sink){0};
    return sink.write == NULL ||
           (sink.close(&sink, error) && rtk_source_open_file(&sorter->file, sorter->path, error));
}

rtk_sorter *rtk_sorter_open(rtk_dump *dump, rtk_error *error)
{
    rtk_sorter *sorter = calloc(1, sizeof *sorter);
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = sorter != NULL || RTK_FAIL_MEMORY(error) ? RTK_FOUND : RTK_FAILED;
    rtk_text_reader_init(&reader, dump, NULL);
    while (found == RTK_FOUND &&
           (found = rtk_text_reader_next(&reader, &entry, error)) == RTK_FOUND) {
        found = gather(sorter, &entry, error) ? RTK_FOUND : RTK_FAILED;
    }
    rtk_text_reader_free(&reader);
    if (found == RTK_FAILED || !close_run(sorter, error) || !finish_writing(sorter, error)) {
        rtk_sorter_close(sorter);
        return NULL;
    }
    rtk_buffer_free(&sorter->gathered);
    return sorter;
}

void rtk_sorter_rewind(rtk_sorter *sorter)
{
    sorter->started = false;
}

/* Makes the window hold `size` unread bytes. */
static bool load(rtk_sorter *sorter, sorted_run *from, size_t size, rtk_error *error)
{
    rtk_buffer *window = &from->window;
    if (window->size - from->at >= size) {
        return true;
    }
    const uint64_t left = from->end - from->offset;
    const size_t wanted = left < size + READ_BLOCK ? (size_t)left : size + READ_BLOCK;
    if (from->at > 0) {
        window->size -= from->at;
        memmove(window->data, window->data + from->at, window->size);
        from->at = 0;
    }
    uint8_t *room = rtk_buffer_room(window, wanted);
    if (room == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (from == &sorter->runs[sorter->run_count - 1]) {
        memcpy(room, sorter->sorted.data + (from->offset - from->start), wanted);
    } else if (!sorter->file.read(&sorter->file, from->offset, room, wanted, error)) {
        return false;
    }
    from->offset += wanted;
    window->size += wanted;
    return window->size >= size || RTK_FAIL(error, RETICK_ERROR_IO, "a temporary file was changed");
}

static bool advance(rtk_sorter *sorter, sorted_run *from, rtk_error *error)
{
    from->at += from->head.size;
    from->head.size = 0;
    if (from->at == from->window.size && from->offset == from->end) {
        return true;
    }
    if (!load(sorter, from, SIZE_BYTES + sizeof from->frame, error) ||
        !load(sorter, from, rtk_load32(from->window.data + from->at), error)) {
        return false;
    }
    const uint8_t *bytes = from->window.data + from->at;
    from->head = (rtk_span){bytes, rtk_load32(bytes)};
    memcpy(&from->frame, bytes + SIZE_BYTES, sizeof from->frame);
    return true;
}

static bool start(rtk_sorter *sorter, rtk_error *error)
{
    for (size_t i = 0; i < sorter->run_count; i++) {
        sorted_run *each = &sorter->runs[i];
        each->offset = each->start;
        each->window.size = 0;
        each->at = 0;
        each->head.size = 0;
        if (!advance(sorter, each, error)) {
            return false;
        }
    }
    return true;
}

/* Of runs at the same frame, the first comes first. */
static size_t earliest_run(const rtk_sorter *sorter)
{
    const sorted_run *runs = sorter->runs;
    size_t best = 0;
    for (size_t i = 1; i < sorter->run_count; i++) {
        if (runs[i].head.size > 0 &&
            (runs[best].head.size == 0 ||
             rtk_frame_id_compare(&runs[i].frame, &runs[best].frame) < 0)) {
            best = i;
        }
    }
    return best;
}

rtk_found rtk_sorter_next(rtk_sorter *sorter, rtk_entry *entry, rtk_error *error)
{
    sorted_run *current = &sorter->runs[sorter->current];
    const rtk_frame_id last = current->frame;
    if (!(sorter->started ? advance(sorter, current, error) : start(sorter, error))) {
        return RTK_FAILED;
    }
    if (!sorter->started || current->head.size == 0 ||
        rtk_frame_id_compare(&current->frame, &last) != 0) {
        sorter->current = earliest_run(sorter);
        current = &sorter->runs[sorter->current];
    }
    sorter->started = true;
    if (current->head.size == 0) {
        return RTK_NONE;
    }
    return decode(sorter, current, entry, error) ? RTK_FOUND : RTK_FAILED;
}

void rtk_sorter_close(rtk_sorter *sorter)
{
    rtk_error ignored;
    if (sorter == NULL) {
        return;
    }
    if (sorter->sink.close != NULL) {
        sorter->sink.close(&sorter->sink, &ignored);
    }
    if (sorter->file.close != NULL) {
        sorter->file.close(&sorter->file);
    }
    for (size_t i = 0; i < sorter->run_count; i++) {
        rtk_buffer_free(&sorter->runs[i].window);
    }
    rtk_temporary_remove(sorter->path);
    rtk_buffer_free(&sorter->gathered);
    rtk_buffer_free(&sorter->sorted);
    rtk_release(NULL, sorter->items);
    rtk_release(NULL, sorter->runs);
    rtk_release(NULL, sorter->cells);
    free(sorter);
}
