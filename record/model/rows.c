#include "record/model/rows.h"

#include "record/base/hash.h"

enum { TRIM_SLACK = 64 * 1024 };

uint64_t rtk_rows_bytes(const rtk_table *table, uint64_t count)
{
    const uint64_t tiles = (count + RTK_TILE_ROWS - 1) / RTK_TILE_ROWS;
    return tiles * RTK_TILE_ROWS * table->word_count * sizeof(uint32_t);
}

static bool fail_too_large(const rtk_table *table, rtk_error *error)
{
    return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                    "table '%s' is past the limit of %d rows or %d MiB in one frame", table->name,
                    RTK_MAX_ROWS, RTK_MAX_STATE_BYTES >> 20);
}

bool rtk_rows_reserve(rtk_rows *rows, size_t count, rtk_error *error)
{
    if (count > RTK_MAX_ROWS || rtk_rows_bytes(rows->table, count) > RTK_MAX_STATE_BYTES) {
        return fail_too_large(rows->table, error);
    }
    const size_t words = (size_t)rtk_rows_bytes(rows->table, count) / sizeof(uint32_t);
    return rtk_reserve(rows->text.allocator, &rows->words, &rows->capacity, words,
                       sizeof(uint32_t)) ||
           RTK_FAIL_MEMORY(error);
}

bool rtk_rows_set_text(rtk_rows *rows, uint32_t row, const rtk_field *field, rtk_span text,
                       rtk_error *error)
{
    if (text.size > RTK_MAX_STATE_BYTES - rows->text.size) {
        return fail_too_large(rows->table, error);
    }
    uint32_t *offset = rtk_rows_word(rows, row, field->word);
    offset[0] = text.size > 0 ? (uint32_t)rows->text.size : 0;
    rtk_put_bytes(&rows->text, text.data, text.size);
    offset[RTK_TILE_ROWS] = rows->text.failed ? 0 : (uint32_t)text.size;
    return !rows->text.failed || RTK_FAIL_MEMORY(error);
}

bool rtk_rows_extend_text(rtk_rows *rows, size_t size, rtk_error *error)
{
    if (size > RTK_MAX_STATE_BYTES - rows->text.size) {
        return fail_too_large(rows->table, error);
    }
    rows->text.size += size;
    return true;
}

bool rtk_rows_append(rtk_rows *rows, rtk_error *error)
{
    if (rows->count % RTK_TILE_ROWS == 0 && !rtk_rows_reserve(rows, rows->count + 1, error)) {
        return false;
    }
    uint32_t *first = rtk_rows_word(rows, rows->count++, 0);
    for (size_t word = 0; word < rows->table->word_count; word++) {
        first[word * RTK_TILE_ROWS] = 0;
    }
    return true;
}

bool rtk_rows_append_copy(rtk_rows *rows, const rtk_rows *from, uint32_t row, rtk_error *error)
{
    if (!rtk_rows_append(rows, error)) {
        return false;
    }
    for (uint32_t i = 0; i < rows->table->field_count; i++) {
        const rtk_field *field = &rows->table->fields[i];
        if (!rtk_type_is_text(field->type)) {
            rtk_rows_set_bits(rows, rows->count - 1, field, rtk_rows_bits(from, row, field));
        } else if (!rtk_rows_set_text(rows, rows->count - 1, field, rtk_rows_text(from, row, field),
                                      error)) {
            return false;
        }
    }
    return true;
}

bool rtk_rows_copy(rtk_rows *rows, const rtk_rows *from, rtk_error *error)
{
    rtk_rows_clear(rows);
    rows->table = from->table;
    if (from->count == 0) {
        return true;
    }
    if (!rtk_rows_reserve(rows, from->count, error)) {
        return false;
    }
    rtk_put_bytes(&rows->text, from->text.data, from->text.size);
    if (rows->text.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    memcpy(rows->words, from->words, (size_t)rtk_rows_bytes(from->table, from->count));
    rows->count = from->count;
    return true;
}

uint64_t rtk_rows_key_hash(const rtk_rows *rows, uint32_t row)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < rows->table->key_count; i++) {
        const rtk_field *field = &rows->table->fields[rows->table->keys[i]];
        if (rtk_type_is_text(field->type)) {
            const rtk_span text = rtk_rows_text(rows, row, field);
            hash = rtk_hash_pair(hash, rtk_hash_bytes(text.data, text.size));
        } else {
            hash = rtk_hash_pair(hash, rtk_rows_bits(rows, row, field));
        }
    }
    return hash;
}

void rtk_rows_trim(rtk_rows *rows)
{
    const retick_allocator *allocator = rows->text.allocator;
    const size_t used = rows->count > 0 ? (size_t)rtk_rows_bytes(rows->table, rows->count) : 0;
    if (rows->capacity * sizeof(uint32_t) > used * 2 + TRIM_SLACK) {
        uint32_t *smaller = rtk_allocate_raw(allocator, used);
        if (smaller != NULL) {
            memcpy(smaller, rows->words, used);
            rtk_release(allocator, rows->words);
            rows->words = smaller;
            rows->capacity = used / sizeof(uint32_t);
        }
    }
    if (rows->text.capacity > rows->text.size * 4 + TRIM_SLACK) {
        rtk_buffer smaller = {.allocator = allocator};
        rtk_put_bytes(&smaller, rows->text.data, rows->text.size);
        if (!smaller.failed) {
            rtk_buffer_free(&rows->text);
            rows->text = smaller;
        }
    }
}

void rtk_rows_clear(rtk_rows *rows)
{
    rows->count = 0;
    rows->text.size = 0;
    rows->text.failed = false;
}

void rtk_rows_free(rtk_rows *rows)
{
    rtk_release(rows->text.allocator, rows->words);
    rtk_buffer_free(&rows->text);
    *rows = (rtk_rows){.table = rows->table, .text = rows->text};
}

const rtk_rows *rtk_tables_get(const rtk_tables *tables, const rtk_table *table)
{
    static const rtk_rows none = {NULL, 0, NULL, 0, {NULL, NULL, 0, 0, false}};
    return table != NULL && table->index < tables->count ? &tables->rows[table->index] : &none;
}

rtk_rows *rtk_tables_edit(rtk_tables *tables, const rtk_table *table, rtk_error *error)
{
    if (table->index >= tables->count) {
        if (!rtk_reserve(tables->allocator, &tables->rows, &tables->capacity, table->index + 1,
                         sizeof *tables->rows)) {
            (void)RTK_FAIL_MEMORY(error);
            return NULL;
        }
        tables->count = table->index + 1;
    }
    rtk_rows *rows = &tables->rows[table->index];
    rows->table = table;
    rows->text.allocator = tables->allocator;
    return rows;
}

bool rtk_tables_check_size(const rtk_tables *tables, rtk_error *error)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < tables->count; i++) {
        const rtk_rows *rows = &tables->rows[i];
        total += rows->count > 0 ? rtk_rows_bytes(rows->table, rows->count) + rows->text.size : 0;
    }
    return total <= RTK_MAX_STATE_BYTES ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT, "one frame's tables are past the limit of %d MiB",
                    RTK_MAX_STATE_BYTES >> 20);
}

bool rtk_tables_copy(rtk_tables *tables, const rtk_tables *from, rtk_error *error)
{
    rtk_tables_clear(tables);
    for (uint32_t i = 0; i < from->count; i++) {
        if (from->rows[i].count == 0) {
            continue;
        }
        rtk_rows *rows = rtk_tables_edit(tables, from->rows[i].table, error);
        if (rows == NULL || !rtk_rows_copy(rows, &from->rows[i], error)) {
            return false;
        }
    }
    return true;
}

void rtk_tables_clear(rtk_tables *tables)
{
    for (uint32_t i = 0; i < tables->count; i++) {
        rtk_rows_clear(&tables->rows[i]);
    }
}

void rtk_tables_free(rtk_tables *tables)
{
    for (uint32_t i = 0; i < tables->count; i++) {
        rtk_rows_free(&tables->rows[i]);
    }
    rtk_release(tables->allocator, tables->rows);
    *tables = (rtk_tables){.allocator = tables->allocator};
}
