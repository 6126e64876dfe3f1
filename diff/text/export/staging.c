/* Fits each record to its table, and groups input rows into the calls that they came from. */
#include "diff/text/export/staging.h"

#include "diff/compare/options.h"
#include "record/base/hash.h"
#include "record/nested/stored.h"
#include "support/text/number.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

typedef struct rtk_staged_input {
    const rtk_table *table;
    uint32_t ordinal;
    uint32_t row;
} staged_input;

/* The name as a string; empty if no log could hold it. */
static const char *plain_name(rtk_staging *staging, rtk_span written, char name[RTK_MAX_NAME + 1])
{
    const rtk_span text = rtk_parse_text(written, staging->format, &staging->scratch);
    const size_t size = text.size <= RTK_MAX_NAME ? text.size : 0;
    memcpy(name, text.data, size);
    name[size] = 0;
    return name;
}

static bool is_reading(const rtk_table *table, rtk_span name)
{
    return (rtk_span_is(name, RTK_PATH_COLUMN) || rtk_span_is(name, RTK_VALUE_COLUMN)) &&
           rtk_table_is_tree(table);
}

static bool is_own_column(const rtk_manifest *manifest, rtk_span name)
{
    return rtk_span_is(name, RTK_TEXT_MANIFEST) || rtk_span_is(name, manifest->table_column) ||
           rtk_span_is(name, manifest->call_column);
}

/* A record that holds only the manifest gives no table. */
static bool find_table(rtk_staging *staging, const rtk_record *record, const rtk_table **table,
                       bool *is_extra, rtk_error *error)
{
    const rtk_manifest *manifest = staging->manifest;
    const rtk_text_cell *cell = rtk_record_find(record, rtk_span_of(manifest->table_column));
    char name[RTK_MAX_NAME + 1];
    bool has_values = false;
    for (size_t i = 0; i < record->cell_count && !has_values; i++) {
        has_values = record->cells[i].value.size > 0 &&
                     !rtk_span_is(record->cells[i].name, RTK_TEXT_MANIFEST);
    }
    if (manifest->table_column[0] == 0 && manifest->schema.table_count > 0) {
        *table = manifest->schema.tables[0];
        return true;
    }
    plain_name(staging, cell != NULL ? cell->value : rtk_span_of(""), name);
    *table = rtk_schema_find(&manifest->schema, name);
    *is_extra = *table == NULL;
    *table = *is_extra ? rtk_schema_find(&manifest->extras, name) : *table;
    return *table != NULL || !has_values ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "there is no table '%s' in its manifest", name);
}

static bool fail_missing(rtk_staging *staging, const rtk_record *record, const rtk_table *table,
                         rtk_error *error)
{
    char name[RTK_MAX_NAME + 1];
    for (uint32_t i = 0; i < table->field_count; i++) {
        bool found = strcmp(table->fields[i].name, RTK_LINE_FIELD) == 0;
        for (size_t j = 0; j < record->cell_count && !found; j++) {
            found = strcmp(plain_name(staging, record->cells[j].name, name),
                           table->fields[i].name) == 0;
        }
        if (!found) {
            return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "%s.%s is missing", table->name,
                            table->fields[i].name);
        }
    }
    return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "a field of %s is given twice", table->name);
}

static bool fill_row(rtk_staging *staging, const rtk_record *record, rtk_rows *rows,
                     rtk_error *error)
{
    const rtk_table *table = rows->table;
    const rtk_field *line = rtk_table_find(table, RTK_LINE_FIELD);
    char name[RTK_MAX_NAME + 1];
    uint64_t unseen = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        unseen += &table->fields[i] != line ? table->fields[i].name_hash : 0;
    }
    for (size_t i = 0; i < record->cell_count; i++) {
        const rtk_text_cell *cell = &record->cells[i];
        const rtk_field *field = rtk_table_find(table, plain_name(staging, cell->name, name));
        if (field == NULL && cell->value.size > 0 && !is_reading(table, cell->name) &&
            !is_own_column(staging->manifest, cell->name)) {
            return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "table %s has no field '%s'", table->name,
                            name);
        }
        if (field != NULL &&
            !rtk_parse_cell(rows, field, cell->value, staging->format, &staging->scratch, error)) {
            return false;
        }
        unseen -= field != NULL && field != line ? field->name_hash : 0;
    }
    if (line != NULL && staging->add_lines && line->type == RETICK_I64 &&
        (line->flags & RETICK_COSMETIC) != 0) {
        rtk_rows_set_bits(rows, rows->count - 1, line, record->line);
    }
    return unseen == 0 || fail_missing(staging, record, table, error);
}

static bool note_input(rtk_staging *staging, const rtk_record *record, const rtk_rows *rows,
                       rtk_error *error)
{
    const rtk_text_cell *cell =
        rtk_record_find(record, rtk_span_of(staging->manifest->call_column));
    const bool given = cell != NULL && cell->value.size > 0;
    const rtk_number call = rtk_number_parse(given ? cell->value : rtk_span_of("0"));
    if (call.kind != RTK_NUMBER_WHOLE || call.negative || call.magnitude >= INT32_MAX) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "the call must be a count from 0");
    }
    if (!rtk_reserve(NULL, &staging->inputs, &staging->input_capacity, staging->input_count + 1,
                     sizeof *staging->inputs)) {
        return RTK_FAIL_MEMORY(error);
    }
    staging->inputs[staging->input_count++] =
        (staged_input){rows->table, (uint32_t)call.magnitude, rows->count - 1};
    return true;
}

static bool check_key(rtk_staging *staging, const rtk_rows *rows, uint64_t line, rtk_error *error)
{
    uint64_t *seen = rtk_hash_index_edit(
        &staging->keys,
        rtk_hash_pair(rows->table->index, rtk_rows_key_hash(rows, rows->count - 1)));
    if (seen == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (*seen != 0) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                        "duplicate key: line %" PRIu64 " has the same one", *seen);
    }
    *seen = line;
    return true;
}

bool rtk_staging_add(rtk_staging *staging, const rtk_record *record, rtk_error *error)
{
    const rtk_table *table = NULL;
    bool is_extra = false;
    if (record->kind >= RTK_RECORD_TITLE || record->line == 0) {
        return true;
    }
    if (record->kind != RTK_RECORD_ROW) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                        "it is not a row with a frame and a value for each column");
    }
    if (!find_table(staging, record, &table, &is_extra, error)) {
        return false;
    }
    if (table == NULL) {
        return true;
    }
    const bool is_input = (table->flags & RETICK_INPUT) != 0;
    rtk_tables *tables = is_extra   ? &staging->extras
                         : is_input ? &staging->input_rows
                                    : &staging->state.tables;
    rtk_rows *rows = rtk_tables_edit(tables, table, error);
    if (rows == NULL || !rtk_rows_append(rows, error) || !fill_row(staging, record, rows, error) ||
        (rows->count % RTK_TILE_ROWS == 1 && !rtk_tables_check_size(tables, error))) {
        return false;
    }
    staging->has_state |= !is_extra && !is_input;
    return is_input ? note_input(staging, record, rows, error)
                    : table->key_count == 0 || check_key(staging, rows, record->line, error);
}

static bool same_call(const staged_input *one, const staged_input *other)
{
    return one->table == other->table && one->ordinal == other->ordinal;
}

static int by_call(const void *left, const void *right)
{
    const staged_input *one = left;
    const staged_input *other = right;
    if (one->table != other->table) {
        return one->table->index < other->table->index ? -1 : 1;
    }
    if (one->ordinal != other->ordinal) {
        return one->ordinal < other->ordinal ? -1 : 1;
    }
    return (one->row > other->row) - (one->row < other->row);
}

/* As exported, a call's rows are together and a table's calls rise. An edit may have undone that.
 */
static bool is_in_call_order(const rtk_staging *staging)
{
    uint32_t next[RTK_MAX_TABLES];
    memset(next, 0, staging->manifest->schema.table_count * sizeof *next);
    for (size_t i = 0; i < staging->input_count; i++) {
        const staged_input *input = &staging->inputs[i];
        if ((i == 0 || !same_call(input, input - 1)) &&
            input->ordinal < next[input->table->index]) {
            return false;
        }
        next[input->table->index] = input->ordinal + 1;
    }
    return true;
}

static bool copy_row(rtk_rows *to, uint32_t row, const rtk_rows *from, uint32_t from_row,
                     rtk_error *error)
{
    for (uint32_t i = 0; i < from->table->field_count; i++) {
        const rtk_field *field = &from->table->fields[i];
        if (!rtk_type_is_text(field->type)) {
            rtk_rows_set_bits(to, row, field, rtk_rows_bits(from, from_row, field));
        } else if (!rtk_rows_set_text(to, row, field, rtk_rows_text(from, from_row, field),
                                      error)) {
            return false;
        }
    }
    return true;
}

bool rtk_staging_encode_inputs(rtk_staging *staging, rtk_buffer *out, rtk_error *error)
{
    out->size = 0;
    if (staging->input_count == 0) {
        return true;
    }
    if (!is_in_call_order(staging)) {
        qsort(staging->inputs, staging->input_count, sizeof *staging->inputs, by_call);
    }
    rtk_inputs_clear(&staging->calls);
    for (size_t first = 0, end = 0; first < staging->input_count; first = end) {
        const staged_input *input = &staging->inputs[first];
        while (end < staging->input_count && same_call(input, &staging->inputs[end])) {
            end++;
        }
        const rtk_rows *from = rtk_tables_get(&staging->input_rows, input->table);
        rtk_rows *rows =
            rtk_inputs_add(&staging->calls, input->table, input->ordinal, end - first, error);
        for (size_t i = first; i < end; i++) {
            if (rows == NULL || !copy_row(rows, rows->count - (uint32_t)(end - i), from,
                                          staging->inputs[i].row, error)) {
                return false;
            }
        }
    }
    rtk_inputs_encode(&staging->calls, out);
    return !out->failed || RTK_FAIL_MEMORY(error);
}

void rtk_staging_clear(rtk_staging *staging)
{
    rtk_state_clear(&staging->state);
    rtk_tables_clear(&staging->extras);
    rtk_tables_clear(&staging->input_rows);
    rtk_hash_index_clear(&staging->keys);
    staging->input_count = 0;
    staging->has_state = false;
}

void rtk_staging_free(rtk_staging *staging)
{
    rtk_state_free(&staging->state);
    rtk_tables_free(&staging->extras);
    rtk_tables_free(&staging->input_rows);
    rtk_inputs_free(&staging->calls);
    rtk_hash_index_free(&staging->keys);
    rtk_buffer_free(&staging->scratch);
    rtk_release(NULL, staging->inputs);
}
