/* Values from text to their planned types. */
#include "diff/text/infer/rows.h"

#include "diff/compare/pairing.h"
#include "diff/log/value.h"
#include "support/text/number.h"

#include <inttypes.h>
#include <math.h>

#define ABSENT "(absent)"

static bool fail_changed(rtk_error *error)
{
    return RTK_FAIL(error, RETICK_ERROR_IO, "it changed while it was being read");
}

static void set_float(rtk_rows *rows, const rtk_field *field, double value)
{
    const float single = field->type == RETICK_F32 ? (float)value : 0;
    uint32_t narrow = 0;
    uint64_t wide = 0;
    memcpy(&narrow, &single, sizeof narrow);
    memcpy(&wide, &value, sizeof wide);
    rtk_rows_set_bits(rows, rows->count - 1, field, field->type == RETICK_F32 ? narrow : wide);
}

static bool set_cell(rtk_row_builder *builder, rtk_rows *rows, const rtk_field *field,
                     const rtk_column_type *type, const rtk_text_cell *cell, rtk_error *error)
{
    const rtk_import_job *job = builder->job;
    if (field->type == RETICK_STRING) {
        const rtk_span text = rtk_values_text(
            type, cell, job->has_precision ? &job->precision : NULL, &builder->scratch);
        return (!builder->scratch.failed || RTK_FAIL_MEMORY(error)) &&
               rtk_rows_set_text(rows, rows->count - 1, field, text, error);
    }
    const rtk_number number = rtk_number_parse(cell->value);
    if (rtk_type_is_float(field->type)) {
        set_float(rows, field, number.kind != RTK_NOT_A_NUMBER ? number.real : (double)NAN);
    } else {
        rtk_rows_set_bits(rows, rows->count - 1, field,
                          number.negative ? 0 - number.magnitude : number.magnitude);
    }
    return true;
}

static bool set_absent(const rtk_row_builder *builder, rtk_rows *rows, rtk_error *error)
{
    const rtk_catalog *catalog = &builder->job->catalog;
    for (size_t i = 0; i < catalog->table->dense_count; i++) {
        const rtk_column *column = catalog->table->dense[i];
        const rtk_field *field = column->field[builder->side];
        if (field == NULL || column->last_record == catalog->record_serial) {
            continue;
        }
        if (rtk_type_is_float(field->type)) {
            set_float(rows, field, (double)NAN);
        } else if (column->type.marks_absence && field->type == RETICK_STRING &&
                   !rtk_rows_set_text(rows, rows->count - 1, field, rtk_span_of(ABSENT), error)) {
            return false;
        }
    }
    return true;
}

/* Numbers the last row among those of its frame with the same key. */
static bool number_repeat(rtk_row_builder *builder, rtk_rows *rows, const rtk_field *repeat,
                          rtk_error *error)
{
    const uint32_t row = rows->count - 1;
    uint64_t *seen = rtk_hash_index_edit(
        &builder->keys, rtk_hash_pair(rows->table->index, rtk_rows_key_hash(rows, row)));
    if (seen == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    rtk_rows_set_bits(rows, row, repeat, (*seen)++);
    return true;
}

static rtk_rows *new_row(rtk_row_builder *builder, const rtk_table *table, rtk_error *error)
{
    if (table == NULL) {
        (void)fail_changed(error);
        return NULL;
    }
    if ((table->flags & RETICK_INPUT) != 0) {
        return rtk_inputs_add(&builder->setup, table,
                              rtk_tables_get(&builder->setup.tables, table)->count, 1, error);
    }
    rtk_rows *rows = rtk_tables_edit(&builder->state.tables, table, error);
    const bool ok =
        rows != NULL && rtk_rows_append(rows, error) &&
        (rows->count % RTK_TILE_ROWS != 1 || rtk_tables_check_size(&builder->state.tables, error));
    return ok ? rows : NULL;
}

static bool set_own_fields(rtk_row_builder *builder, rtk_rows *rows, const rtk_entry *entry,
                           rtk_error *error)
{
    const size_t side = builder->side;
    const rtk_catalog *catalog = &builder->job->catalog;
    const rtk_text_table *table = catalog->table;
    const rtk_record *record = &entry->record;
    const uint32_t row = rows->count - 1;
    rtk_buffer *lines = &builder->scratch;
    lines->size = 0;
    for (size_t i = 0; i < record->cell_count && table->own[side].value_lines != NULL; i++) {
        if (record->cells[i].line > record->line && catalog->columns[i]->field[side] != NULL) {
            rtk_put_varint(lines,
                           (uint64_t)(catalog->columns[i]->field[side] - rows->table->fields));
            rtk_put_varint(lines, record->cells[i].line - record->line);
        }
    }
    rtk_rows_set_bits(rows, row, table->own[side].line, record->line);
    if (table->own[side].time != NULL) {
        set_float(rows, table->own[side].time, entry->own_frame);
    }
    const char *file = rtk_base_name(rtk_dump_file_name(builder->job->dumps[side], entry->file));
    return (!lines->failed || RTK_FAIL_MEMORY(error)) &&
           (lines->size == 0 || rtk_rows_set_text(rows, row, table->own[side].value_lines,
                                                  rtk_buffer_span(lines), error)) &&
           (table->own[side].file == NULL ||
            rtk_rows_set_text(rows, row, table->own[side].file, rtk_span_of(file), error));
}

/* The comparison cannot see these names, so what it would ignore is left out here. */
static bool is_ignored(rtk_row_builder *builder, rtk_span name)
{
    const rtk_text_options *options = builder->job->dumps[0]->options;
    bool ignored = false;
    for (size_t i = 0; i < options->ignore_count; i++) {
        char field[RTK_MAX_NAME + 1];
        snprintf(field, sizeof field, "%.*s", (int)name.size, (const char *)name.data);
        ignored |= rtk_pattern_covers(options->ignore[i],
                                      (const char *)builder->job->catalog.table->name.data, field);
    }
    return ignored;
}

static bool add_sparse(rtk_row_builder *builder, const rtk_record *record, rtk_error *error)
{
    const rtk_catalog *catalog = &builder->job->catalog;
    const rtk_text_table *table = catalog->table;
    for (size_t i = 0; i < record->cell_count; i++) {
        const rtk_text_cell *cell = &record->cells[i];
        const rtk_span name =
            catalog->columns[i] != &table->unlisted ? catalog->columns[i]->name : cell->name;
        if (!catalog->columns[i]->is_sparse || is_ignored(builder, name)) {
            continue;
        }
        rtk_rows *rows = new_row(builder, table->sparse[builder->side], error);
        if (rows == NULL) {
            return false;
        }
        const rtk_field *fields = rows->table->fields;
        const uint32_t row = rows->count - 1;
        rtk_rows_set_bits(rows, row, &fields[RTK_SPARSE_LINE], cell->line);
        if (!rtk_rows_set_text(rows, row, &fields[RTK_SPARSE_ROW],
                               rtk_buffer_span(&builder->row_name), error) ||
            !rtk_rows_set_text(rows, row, &fields[RTK_SPARSE_NAME], name, error) ||
            !set_cell(builder, rows, &fields[RTK_SPARSE_VALUE], &table->sparse_type, cell, error) ||
            (!table->is_setup &&
             !number_repeat(builder, rows, &fields[RTK_SPARSE_REPEAT], error))) {
            return false;
        }
    }
    return true;
}

static bool add_row(rtk_row_builder *builder, const rtk_entry *entry, rtk_error *error)
{
    const size_t side = builder->side;
    const rtk_record *record = &entry->record;
    rtk_catalog *catalog = &builder->job->catalog;
    rtk_rows *rows = rtk_catalog_look_up(catalog, side, record, error)
                         ? new_row(builder, catalog->table->table[side], error)
                         : NULL;
    bool has_sparse = false;
    if (rows == NULL) {
        return false;
    }
    const rtk_text_table *table = catalog->table;
    for (size_t i = 0; i < record->cell_count; i++) {
        const rtk_column *column = catalog->columns[i];
        has_sparse |= column->is_sparse;
        if (!column->is_sparse &&
            !(column->field[side] != NULL ? set_cell(builder, rows, column->field[side],
                                                     &column->type, &record->cells[i], error)
                                          : fail_changed(error))) {
            return false;
        }
    }
    if (builder->job->mixes_tables && record->kind == RTK_RECORD_ROW) {
        rtk_put_format(&builder->order, "%s%s", builder->order.size > 0 ? " " : "",
                       (const char *)table->name.data);
        builder->order_sum += rtk_name_hash(table->name);
    }
    if (!set_own_fields(builder, rows, entry, error) ||
        ((has_sparse || record->cell_count < table->column_count) &&
         !set_absent(builder, rows, error)) ||
        (table->own[side].repeat != NULL &&
         !number_repeat(builder, rows, table->own[side].repeat, error))) {
        return false;
    }
    if (!has_sparse) {
        return true;
    }
    builder->row_name.size = 0;
    rtk_put_key(&builder->row_name, rows, rows->count - 1);
    return (!builder->row_name.failed || RTK_FAIL_MEMORY(error)) &&
           add_sparse(builder, record, error);
}

bool rtk_row_builder_add(rtk_row_builder *builder, const rtk_entry *entry, rtk_error *error)
{
    const bool ok = !rtk_entry_is_row(entry) || add_row(builder, entry, error);
    if (!ok && error->code == RETICK_ERROR_LIMIT) {
        rtk_error_prefix(error, "line %" PRIu64, entry->record.line);
    }
    return ok || rtk_dump_blame(builder->job->dumps[builder->side], entry->file, error);
}

static bool add_order(rtk_row_builder *builder, rtk_error *error)
{
    rtk_rows *rows = new_row(
        builder, rtk_schema_find(builder->job->schemas[builder->side], RTK_TEXT_ORDER), error);
    return rows != NULL && rtk_rows_set_text(rows, 0, &rows->table->fields[0],
                                             rtk_buffer_span(&builder->order), error);
}

bool rtk_row_builders_add_order(rtk_row_builder *left, rtk_row_builder *right, rtk_error *error)
{
    if (left->order.failed || right->order.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    return left->order_sum != right->order_sum ||
           rtk_span_equal(rtk_buffer_span(&left->order), rtk_buffer_span(&right->order)) ||
           (add_order(left, error) && add_order(right, error));
}

void rtk_row_builder_clear(rtk_row_builder *builder)
{
    rtk_state_clear(&builder->state);
    rtk_hash_index_clear(&builder->keys);
    builder->order.size = 0;
    builder->order_sum = 0;
}

void rtk_row_builder_free(rtk_row_builder *builder)
{
    rtk_state_free(&builder->state);
    rtk_inputs_free(&builder->setup);
    rtk_hash_index_free(&builder->keys);
    rtk_buffer_free(&builder->order);
    rtk_buffer_free(&builder->scratch);
    rtk_buffer_free(&builder->row_name);
}
