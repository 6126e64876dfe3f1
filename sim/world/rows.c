/* Checked reading of rows. */
#include "sim/world/rows.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

#include "sim/world/text.h"

static void fail_table(row_reader *rows, const char *reason)
{
    if (!rows->failed) {
        rows->failed = true;
        sim_error_set(rows->error, "%s: %s", rows->table, reason);
    }
}

void row_fault(row_reader *rows, const char *format, ...)
{
    if (rows->failed) {
        return;
    }
    char reason[SIM_MESSAGE_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(reason, sizeof reason, format, values);
    va_end(values);
    rows->failed = true;
    sim_error_set(rows->error, "%s row %" PRIu32 ": %s", rows->table, rows->id, reason);
}

void rows_finish(row_reader *rows)
{
    sqlite3_finalize(rows->select);
    rows->select = NULL;
}

static bool prepare(row_reader *rows, const char *sql)
{
    rows_finish(rows);
    if (!rows->failed &&
        sqlite3_prepare_v2(rows->database, sql, -1, &rows->select, NULL) != SQLITE_OK) {
        fail_table(rows, sqlite3_errmsg(rows->database));
    }
    return !rows->failed;
}

void *rows_start(row_reader *rows, const char *table, const char *columns, size_t row_size,
                 uint32_t most)
{
    char sql[SIM_MESSAGE_SIZE];
    rows->table = table;
    rows->id = 0;
    snprintf(sql, sizeof sql, "SELECT count(*) FROM %s", table);
    if (prepare(rows, sql) && sqlite3_step(rows->select) != SQLITE_ROW) {
        fail_table(rows, sqlite3_errmsg(rows->database));
    }
    if (!rows->failed && sqlite3_column_int64(rows->select, 0) > most) {
        snprintf(sql, sizeof sql, "it has more than the limit of %" PRIu32 " rows", most);
        fail_table(rows, sql);
    }
    rows->left = rows->failed ? 0 : (uint32_t)sqlite3_column_int64(rows->select, 0);
    snprintf(sql, sizeof sql, "SELECT id, %s FROM %s ORDER BY id", columns, table);
    void *room = prepare(rows, sql) ? calloc((size_t)rows->left + 1, row_size) : NULL;
    if (room == NULL) {
        fail_table(rows, "out of memory");
    }
    return room;
}

bool rows_next(row_reader *rows)
{
    if (rows->failed || rows->left == 0) {
        return false;
    }
    if (sqlite3_step(rows->select) != SQLITE_ROW) {
        fail_table(rows, sqlite3_errmsg(rows->database));
        return false;
    }
    const int64_t id = sqlite3_column_int64(rows->select, 0);
    if (id <= rows->id || id > INT32_MAX) {
        rows->failed = true;
        return sim_fail(rows->error, "%s row %" PRId64 ": an id must be unique, and from 1 to %d",
                        rows->table, id, INT32_MAX);
    }
    rows->id = (uint32_t)id;
    rows->left--;
    rows->column = 1;
    return true;
}

bool row_skip_null(row_reader *rows)
{
    const bool null = sqlite3_column_type(rows->select, rows->column) == SQLITE_NULL;
    rows->column += null;
    return null;
}

static const char *text_at(const row_reader *rows, int column)
{
    const char *text = (const char *)sqlite3_column_text(rows->select, column);
    return text != NULL ? text : "";
}

uint32_t row_number(row_reader *rows, uint32_t low, uint32_t high)
{
    const int column = rows->column++;
    const bool whole = sqlite3_column_type(rows->select, column) == SQLITE_INTEGER;
    const int64_t number = sqlite3_column_int64(rows->select, column);
    if (!whole || number < low || number > high) {
        row_fault(rows, "%s is '%.40s', but must be a whole number from %" PRIu32 " to %" PRIu32,
                  sqlite3_column_name(rows->select, column), text_at(rows, column), low, high);
    }
    return rows->failed ? 0 : (uint32_t)number;
}

uint8_t row_word(row_reader *rows, const char *const *words, uint32_t count)
{
    const int column = rows->column++;
    uint32_t index = 0;
    if (!text_find_word(text_at(rows, column), words, count, &index)) {
        char list[SIM_MESSAGE_SIZE];
        text_list_words(words, count, list, sizeof list);
        row_fault(rows, "%s is '%.40s', but must be %s", sqlite3_column_name(rows->select, column),
                  text_at(rows, column), list);
    }
    return (uint8_t)index;
}

uint32_t row_text(row_reader *rows, size_t least, size_t size)
{
    const int column = rows->column++;
    const char *text = text_at(rows, column);
    const size_t length = (size_t)sqlite3_column_bytes(rows->select, column);
    uint32_t offset = 0;
    if (length < least || length >= size || !text_is_plain(text, length)) {
        row_fault(rows, "%s must be from %zu to %zu bytes of UTF-8, with no control characters",
                  sqlite3_column_name(rows->select, column), least, size - 1);
    } else if (!world_add_text(rows->w, text, &offset)) {
        fail_table(rows, "out of memory");
    }
    return offset;
}

static uint32_t id_at(id_list list, uint32_t index)
{
    uint32_t id = 0;
    memcpy(&id, (const uint8_t *)list.rows + index * list.row_size, sizeof id);
    return id;
}

uint32_t id_list_find(id_list list, int64_t id)
{
    if (id >= 1 && id <= list.count && id_at(list, (uint32_t)id - 1) == id) {
        return (uint32_t)id - 1;
    }
    uint32_t low = 0;
    for (uint32_t high = list.count; low < high;) {
        const uint32_t middle = low + (high - low) / 2;
        if (id_at(list, middle) < id) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < list.count && id_at(list, low) == id ? low : WORLD_NONE;
}

uint32_t row_reference(row_reader *rows, id_list list)
{
    const int column = rows->column++;
    const bool whole = sqlite3_column_type(rows->select, column) == SQLITE_INTEGER;
    const uint32_t index =
        whole ? id_list_find(list, sqlite3_column_int64(rows->select, column)) : WORLD_NONE;
    if (index == WORLD_NONE) {
        row_fault(rows, "%s is '%.40s', an unknown %s", sqlite3_column_name(rows->select, column),
                  text_at(rows, column), list.noun);
    }
    return rows->failed ? 0 : index;
}
