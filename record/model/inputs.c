#include "record/model/inputs.h"

rtk_rows *rtk_inputs_add(rtk_inputs *inputs, const rtk_table *table, uint32_t ordinal,
                         size_t row_count, rtk_error *error)
{
    rtk_rows *rows = rtk_tables_edit(&inputs->tables, table, error);
    if (rows == NULL || row_count == 0) {
        return rows;
    }
    const uint32_t first_row = rows->count;
    const size_t total = row_count > RTK_MAX_ROWS ? row_count : first_row + row_count;
    if (inputs->call_count == RTK_MAX_INPUT_CALLS) {
        rtk_error_set(error, RETICK_ERROR_LIMIT, "more than %d input calls in one frame",
                      RTK_MAX_INPUT_CALLS);
        return NULL;
    }
    if (!rtk_rows_reserve(rows, total, error)) {
        return NULL;
    }
    if (!rtk_reserve(inputs->tables.allocator, &inputs->calls, &inputs->call_capacity,
                     inputs->call_count + 1, sizeof *inputs->calls)) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    while (rows->count < total) {
        if (!rtk_rows_append(rows, error)) {
            return NULL;
        }
    }
    inputs->calls[inputs->call_count++] =
        (rtk_input_call){table, ordinal, first_row, (uint32_t)row_count};
    const bool grew = rtk_tile_count(first_row) != rtk_tile_count(rows->count);
    return !grew || rtk_tables_check_size(&inputs->tables, error) ? rows : NULL;
}

uint64_t rtk_inputs_row_count(const rtk_inputs *inputs)
{
    uint64_t count = 0;
    for (size_t i = 0; i < inputs->call_count; i++) {
        count += inputs->calls[i].row_count;
    }
    return count;
}

void rtk_input_call_encode(const rtk_inputs *inputs, const rtk_input_call *call, rtk_buffer *out)
{
    const rtk_rows *rows = rtk_tables_get(&inputs->tables, call->table);
    rtk_put_varint(out, call->table->index);
    rtk_put_varint(out, call->ordinal);
    rtk_put_varint(out, call->row_count);
    for (uint32_t row = call->first_row; row < call->first_row + call->row_count; row++) {
        for (uint32_t i = 0; i < call->table->field_count; i++) {
            const rtk_field *field = &call->table->fields[i];
            if (rtk_type_is_text(field->type)) {
                rtk_put_span(out, rtk_rows_text(rows, row, field));
            } else if (rtk_type_is_signed(field->type)) {
                rtk_put_signed(out, (int64_t)rtk_rows_bits(rows, row, field));
            } else {
                rtk_put_varint(out, rtk_rows_bits(rows, row, field));
            }
        }
    }
}

void rtk_inputs_encode(const rtk_inputs *inputs, rtk_buffer *out)
{
    for (size_t i = 0; i < inputs->call_count; i++) {
        rtk_input_call_encode(inputs, &inputs->calls[i], out);
    }
}

static bool decode_input_row(rtk_rows *rows, uint32_t row, rtk_cursor *cursor, rtk_error *error)
{
    for (uint32_t i = 0; i < rows->table->field_count; i++) {
        const rtk_field *field = &rows->table->fields[i];
        if (rtk_type_is_text(field->type)) {
            if (!rtk_rows_set_text(rows, row, field, rtk_get_span(cursor), error)) {
                return false;
            }
        } else if (rtk_type_is_signed(field->type)) {
            rtk_rows_set_bits(rows, row, field, (uint64_t)rtk_get_signed(cursor));
        } else {
            rtk_rows_set_bits(rows, row, field, rtk_get_varint(cursor));
        }
    }
    return true;
}

static bool fail_inputs(rtk_error *error)
{
    return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "damaged: its inputs do not fit its tables");
}

bool rtk_inputs_decode(rtk_inputs *inputs, const rtk_schema *schema, rtk_span encoded,
                       rtk_error *error)
{
    rtk_inputs_clear(inputs);
    for (uint32_t i = 0; i < inputs->tables.count; i++) {
        rtk_rows_trim(&inputs->tables.rows[i]);
    }
    if (encoded.size == 0) {
        return true;
    }
    uint32_t next_ordinal[RTK_MAX_TABLES];
    memset(next_ordinal, 0, schema->table_count * sizeof *next_ordinal);
    rtk_cursor cursor = rtk_cursor_over(encoded);
    while (cursor.left > 0) {
        const uint32_t index = rtk_get_count(&cursor, RTK_MAX_TABLES);
        const uint32_t ordinal = rtk_get_count(&cursor, INT32_MAX);
        const uint32_t count = rtk_get_count(&cursor, RTK_MAX_ROWS);
        if (count == 0 || index >= schema->table_count || ordinal < next_ordinal[index]) {
            return fail_inputs(error);
        }
        const rtk_table *table = schema->tables[index];
        if ((table->flags & RETICK_INPUT) == 0 || count > cursor.left / table->field_count) {
            return fail_inputs(error);
        }
        next_ordinal[index] = ordinal + 1;
        rtk_rows *rows = rtk_inputs_add(inputs, table, ordinal, count, error);
        if (rows == NULL) {
            return false;
        }
        for (uint32_t row = rows->count - count; row < rows->count; row++) {
            if (!decode_input_row(rows, row, &cursor, error)) {
                return false;
            }
        }
    }
    return !cursor.failed || fail_inputs(error);
}

void rtk_inputs_clear(rtk_inputs *inputs)
{
    rtk_tables_clear(&inputs->tables);
    inputs->call_count = 0;
}

void rtk_inputs_free(rtk_inputs *inputs)
{
    rtk_release(inputs->tables.allocator, inputs->calls);
    rtk_tables_free(&inputs->tables);
    *inputs = (rtk_inputs){.tables = inputs->tables};
}
