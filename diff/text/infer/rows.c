/* Values from text to their planned types. */
#include "diff/text/infer/rows.h"

#include "record/base/hash.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#define ABSENT "(absent)"

enum { LABEL_ROOM = RTK_MAX_NAME - 20 };

static uint64_t float_bits(retick_type type, double value)
{
    const float single = type == RETICK_F32 ? (float)value : 0;
    uint32_t narrow = 0;
    uint64_t wide = 0;
    memcpy(&narrow, &single, sizeof narrow);
    memcpy(&wide, &value, sizeof wide);
    return type == RETICK_F32 ? narrow : wide;
}

/* Text has no tolerance, so a number among words is rounded here. */
static double round_to(const rtk_precision *precision, double value)
{
    char text[RTK_MESSAGE_SIZE / 4];
    if (precision->after_point) {
        snprintf(text, sizeof text, "%.*f", (int)precision->digits, value);
    } else {
        snprintf(text, sizeof text, "%.*g", (int)precision->digits, value);
    }
    return strtod(text, NULL);
}

static rtk_span spell(rtk_row_builder *builder, const rtk_column *column, const rtk_text_cell *cell)
{
    rtk_buffer *out = &builder->scratch;
    const rtk_number number =
        column->spelling == RTK_SPELL_NUMBERS ? rtk_cell_number(cell) : (rtk_number){0};
    char text[RTK_NUMBER_SIZE];
    out->size = 0;
    if (column->marks_quotes && rtk_cell_is_quoted_value(cell)) {
        rtk_put_format(out, "\"%.*s\"", (int)cell->value.size, (const char *)cell->value.data);
    } else if (column->spelling == RTK_SPELL_CAPITALS) {
        for (size_t i = 0; i < cell->value.size; i++) {
            const uint8_t byte = rtk_lower(cell->value.data[i]);
            rtk_put_u8(out, byte >= 'a' && byte < 'x' ? (uint8_t)(byte - ('a' - 'A')) : byte);
        }
    } else if (number.kind == RTK_NUMBER_WHOLE) {
        rtk_put_format(out, "%s%" PRIu64, number.negative ? "-" : "", number.magnitude);
    } else if (number.kind != RTK_NOT_A_NUMBER &&
               (builder->study->has_precision ||
                !rtk_number_exceeds_double(&number, cell->value))) {
        const bool rounds = builder->study->has_precision && number.kind == RTK_NUMBER_REAL;
        const rtk_span printed = rtk_number_print(
            rounds ? round_to(&builder->study->precision, number.real) : number.real, false, text);
        rtk_put_bytes(out, printed.data, printed.size);
    } else {
        return cell->value;
    }
    return rtk_buffer_span(out);
}

static bool set_cell(rtk_row_builder *builder, rtk_rows *rows, const rtk_column *column,
                     const rtk_text_cell *cell, rtk_error *error)
{
    const rtk_field *field = column->field[builder->side];
    const uint32_t row = rows->count - 1;
    if (field == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "it changed while it was being read");
    }
    if (field->type == RETICK_STRING) {
        const rtk_span text = spell(builder, column, cell);
        return (!builder->scratch.failed || RTK_FAIL_MEMORY(error)) &&
               rtk_rows_set_text(rows, row, field, text, error);
    }
    const rtk_number number = rtk_cell_number(cell);
    int64_t integer = 0;
    if (rtk_type_is_float(field->type)) {
        const double value = number.kind != RTK_NOT_A_NUMBER ? number.real : (double)NAN;
        rtk_rows_set_bits(rows, row, field, float_bits(field->type, value));
    } else {
        rtk_number_to_integer(&number, &integer);
        rtk_rows_set_bits(rows, row, field, (uint64_t)integer);
    }
    return true;
}

static bool set_absent(const rtk_row_builder *builder, rtk_rows *rows, rtk_error *error)
{
    const rtk_catalog *catalog = &builder->study->catalog;
    for (size_t i = 0; i < catalog->sheet->columns.count; i++) {
        const rtk_column *column = rtk_sheet_column(catalog->sheet, i);
        const rtk_field *field = column->field[builder->side];
        if (field == NULL || column->last_record == catalog->record_serial) {
            continue;
        }
        if (rtk_type_is_float(field->type)) {
            rtk_rows_set_bits(rows, rows->count - 1, field, float_bits(field->type, (double)NAN));
        } else if (column->marks_absence &&
                   !rtk_rows_set_text(rows, rows->count - 1, field, rtk_span_of(ABSENT), error)) {
            return false;
        }
    }
    return true;
}

/* Numbers a row among those of its frame with the same key; or refuses it, if the key is the
 * user's. */
static bool check_key(rtk_row_builder *builder, rtk_sheet *sheet, rtk_rows *rows, uint64_t line,
                      rtk_error *error)
{
    rtk_hash_index *keys = &sheet->keys[builder->side];
    const uint32_t row = rows->count - 1;
    if (row == 0) {
        rtk_hash_index_clear(keys);
    }
    uint64_t *seen = rtk_hash_index_edit(keys, rtk_rows_key_hash(rows, row));
    if (seen == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (sheet->counts_repeats) {
        rtk_rows_set_bits(rows, row, sheet->repeat[builder->side], (*seen)++);
        return true;
    }
    if (*seen != 0) {
        return RTK_FAIL(
            error, RETICK_ERROR_MISUSE,
            "duplicate key: lines %" PRIu64 " and %" PRIu64 " have the same one in one frame; name "
            "more columns, as in --key-column A,B, or `none` to match rows by their order",
            *seen, line);
    }
    *seen = line;
    return true;
}

static rtk_rows *new_row(rtk_row_builder *builder, const rtk_sheet *sheet, rtk_error *error)
{
    const rtk_table *table = sheet->table[builder->side];
    if (table == NULL) {
        rtk_error_set(error, RETICK_ERROR_IO, "it changed while it was being read");
        return NULL;
    }
    if (sheet->is_setup) {
        const uint32_t ordinal = rtk_tables_get(&builder->setup.tables, table)->count;
        return rtk_inputs_add(&builder->setup, table, ordinal, 1, error);
    }
    rtk_rows *rows = rtk_tables_edit(&builder->state.tables, table, error);
    if (rows == NULL || !rtk_rows_append(rows, error)) {
        return NULL;
    }
    return rows->count % RTK_TILE_ROWS != 1 || rtk_tables_check_size(&builder->state.tables, error)
               ? rows
               : NULL;
}

static bool set_value_lines(rtk_row_builder *builder, rtk_rows *rows, const rtk_record *record,
                            rtk_error *error)
{
    const rtk_catalog *catalog = &builder->study->catalog;
    rtk_buffer *out = &builder->scratch;
    out->size = 0;
    for (size_t i = 0; i < record->cell_count; i++) {
        if (record->cells[i].line > record->line) {
            rtk_put_varint(
                out, (uint64_t)(catalog->columns[i]->field[builder->side] - rows->table->fields));
            rtk_put_varint(out, record->cells[i].line - record->line);
        }
    }
    return (!out->failed || RTK_FAIL_MEMORY(error)) &&
           rtk_rows_set_text(rows, rows->count - 1, catalog->sheet->value_lines[builder->side],
                             rtk_buffer_span(out), error);
}

static bool add_row(rtk_row_builder *builder, const rtk_entry *entry, rtk_error *error)
{
    const size_t side = builder->side;
    const rtk_record *record = &entry->record;
    rtk_catalog *catalog = &builder->study->catalog;
    rtk_rows *rows = rtk_catalog_look_up(catalog, side, entry, error)
                         ? new_row(builder, catalog->sheet, error)
                         : NULL;
    if (rows == NULL) {
        return false;
    }
    rtk_sheet *sheet = catalog->sheet;
    const uint32_t row = rows->count - 1;
    for (size_t i = 0; i < record->cell_count; i++) {
        if (!set_cell(builder, rows, catalog->columns[i], &record->cells[i], error)) {
            return false;
        }
    }
    rtk_rows_set_bits(rows, row, sheet->line[side], record->line);
    if (sheet->value_lines[side] != NULL && !set_value_lines(builder, rows, record, error)) {
        return false;
    }
    if (sheet->time[side] != NULL) {
        rtk_rows_set_bits(rows, row, sheet->time[side], float_bits(RETICK_F64, entry->stamp.real));
    }
    if (sheet->file[side] != NULL) {
        const char *name = rtk_base_name(builder->study->dumps[side]->files[entry->file].path);
        if (!rtk_rows_set_text(rows, row, sheet->file[side], rtk_span_of(name), error)) {
            return false;
        }
    }
    return (record->cell_count == sheet->columns.count || set_absent(builder, rows, error)) &&
           (rows->table->key_count == 0 || check_key(builder, sheet, rows, record->line, error));
}

/* A label is short and holds no NUL; where the text is not, a hash stands for all of it. */
static bool add_event(rtk_row_builder *builder, const rtk_entry *entry, rtk_error *error)
{
    const rtk_dump *dump = builder->study->dumps[builder->side];
    const rtk_text_cell *cell = &entry->record.cells[0];
    const rtk_number number = rtk_number_parse(cell->value);
    const size_t whole = rtk_span_find(cell->name, 0, 0);
    char label[RTK_MAX_NAME + 1];
    if (whole == cell->name.size && whole <= RTK_MAX_NAME) {
        snprintf(label, sizeof label, "%.*s", (int)whole, (const char *)cell->name.data);
    } else {
        snprintf(label, sizeof label, "%.*s~%016" PRIx64,
                 (int)(whole < LABEL_ROOM ? whole : LABEL_ROOM), (const char *)cell->name.data,
                 rtk_hash_bytes(cell->name.data, cell->name.size));
    }
    rtk_trace trace = {
        .label = label,
        .phase = "",
        .file = rtk_base_name(dump->is_folder ? dump->files[entry->file].path : dump->name),
        .line = entry->record.line <= INT32_MAX ? (int32_t)entry->record.line : 0};
    rtk_number_to_integer(&number, &trace.value);
    return rtk_trace_append(&builder->state.traces, &trace, error);
}

static void note_checksum(rtk_row_builder *builder, const rtk_entry *entry)
{
    const rtk_record *record = &entry->record;
    if (record->kind == RTK_RECORD_CHECKSUM) {
        builder->checksum.size = 0;
        rtk_put_format(&builder->checksum, "the same events, but %.*s",
                       RTK_QUOTED(record->cells[0].value));
        builder->checksum_entry = *entry;
        builder->checked_hash = 0;
    } else if (builder->checksum.size > 0 && record->kind != RTK_RECORD_ASIDE) {
        for (size_t i = 0; i < record->cell_count; i++) {
            const rtk_text_cell *cell = &record->cells[i];
            const uint64_t hash = rtk_hash_pair(rtk_hash_bytes(cell->name.data, cell->name.size),
                                                rtk_hash_bytes(cell->value.data, cell->value.size));
            builder->checked_hash = rtk_hash_pair(builder->checked_hash, hash);
        }
    }
}

static bool add_checksum(rtk_row_builder *builder, rtk_error *error)
{
    rtk_text_cell cell = {.name = rtk_buffer_span(&builder->checksum), .value = rtk_span_of("")};
    builder->checksum_entry.record.cells = &cell;
    const bool added = add_event(builder, &builder->checksum_entry, error);
    builder->checksum_entry.record.cells = NULL;
    return added;
}

bool rtk_row_builders_check(rtk_row_builder *left, rtk_row_builder *right, rtk_error *error)
{
    const bool only_difference =
        left->checksum.size > 0 && right->checksum.size > 0 &&
        left->checked_hash == right->checked_hash &&
        !rtk_span_alike(rtk_buffer_span(&left->checksum), rtk_buffer_span(&right->checksum));
    const bool ok =
        (!(left->checksum.failed || right->checksum.failed) || RTK_FAIL_MEMORY(error)) &&
        (!only_difference || (add_checksum(left, error) && add_checksum(right, error)));
    left->checksum.size = 0;
    right->checksum.size = 0;
    return ok;
}

bool rtk_row_builder_add(rtk_row_builder *builder, const rtk_entry *entry, rtk_error *error)
{
    note_checksum(builder, entry);
    const bool ok = entry->record.kind == RTK_RECORD_EVENT
                        ? add_event(builder, entry, error)
                        : !rtk_entry_is_row(entry) || add_row(builder, entry, error);
    if (!ok && error->code == RETICK_ERROR_LIMIT) {
        rtk_error_prefix(error, "line %" PRIu64, entry->record.line);
    }
    return ok || rtk_dump_blame(builder->study->dumps[builder->side], entry->file, error);
}

void rtk_row_builder_free(rtk_row_builder *builder)
{
    rtk_state_free(&builder->state);
    rtk_inputs_free(&builder->setup);
    rtk_buffer_free(&builder->scratch);
    rtk_buffer_free(&builder->checksum);
}
