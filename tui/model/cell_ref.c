/* One cell or row of an inspected frame, and how to find it again in another. */
#include "tui/model/inspection.h"

#include "diff/log/path.h"
#include "support/text/escape.h"

#include <stdio.h>

/* More of a value than this would fit on no screen. */
enum { LONGEST_TEXT = 1024 };

rtk_cell_ref rtk_cell_ref_at(const rtk_inspected_table *table, rtk_side side, uint32_t row,
                             const rtk_field_pair *field)
{
    rtk_cell_ref cell_ref = {table, field, {RTK_NO_ROW, RTK_NO_ROW}};
    if (row != RTK_NO_ROW) {
        cell_ref.row[side] = row;
        cell_ref.row[rtk_other_side(side)] = table->match.partner[side][row];
    }
    return cell_ref;
}

rtk_side rtk_cell_ref_side(const rtk_cell_ref *cell_ref)
{
    return cell_ref->row[RTK_LEFT] == RTK_NO_ROW && cell_ref->row[RTK_RIGHT] != RTK_NO_ROW
               ? RTK_RIGHT
               : RTK_LEFT;
}

bool rtk_cell_ref_has_value(const rtk_cell_ref *cell_ref, int side)
{
    return cell_ref->row[side] != RTK_NO_ROW &&
           (cell_ref->field == NULL || cell_ref->field->side[side] != NULL);
}

bool rtk_cell_ref_is_one_sided(const rtk_cell_ref *cell_ref)
{
    return cell_ref->table->is_compared &&
           (cell_ref->row[RTK_LEFT] == RTK_NO_ROW) != (cell_ref->row[RTK_RIGHT] == RTK_NO_ROW);
}

bool rtk_cell_ref_differs(const rtk_cell_ref *cell_ref)
{
    const rtk_inspected_table *table = cell_ref->table;
    if (!table->is_compared || cell_ref->row[RTK_LEFT] == RTK_NO_ROW ||
        !table->row_differs[cell_ref->row[RTK_LEFT]]) {
        return false;
    }
    return cell_ref->field == NULL ||
           (cell_ref->field->role == RTK_ROLE_COMPARED &&
            !rtk_cell_equal(cell_ref->field, table->rows[RTK_LEFT], cell_ref->row[RTK_LEFT],
                            table->rows[RTK_RIGHT], cell_ref->row[RTK_RIGHT]));
}

uint32_t rtk_cell_ref_row_before(const rtk_cell_ref *cell_ref, int side)
{
    return cell_ref->table->before[side] != NULL && rtk_cell_ref_has_value(cell_ref, side)
               ? cell_ref->table->past[side].partner[RTK_RIGHT][cell_ref->row[side]]
               : RTK_NO_ROW;
}

bool rtk_cell_ref_changed(const rtk_cell_ref *cell_ref, int side)
{
    const rtk_rows *before = cell_ref->table->before[side];
    if (before == NULL || !rtk_cell_ref_has_value(cell_ref, side)) {
        return false;
    }
    const uint32_t row = rtk_cell_ref_row_before(cell_ref, side);
    if (row == RTK_NO_ROW) {
        return true;
    }
    const rtk_rows *now = cell_ref->table->rows[side];
    const rtk_field *field = cell_ref->field->side[side];
    if (rtk_type_is_text(field->type)) {
        return !rtk_span_equal(rtk_rows_text(before, row, field),
                               rtk_rows_text(now, cell_ref->row[side], field));
    }
    return rtk_rows_bits(before, row, field) != rtk_rows_bits(now, cell_ref->row[side], field);
}

void rtk_put_cell_ref_key(rtk_buffer *out, const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    if (cell_ref->row[side] != RTK_NO_ROW) {
        rtk_put_key(out, cell_ref->table->rows[side], cell_ref->row[side]);
    }
}

static void put_value(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const rtk_field *field,
                      rtk_notation notation)
{
    const char *quote = field->type == RETICK_STRING && notation == RTK_DECIMAL ? "\"" : "";
    rtk_put_string(out, quote);
    rtk_put_cell(out, rows, row, field, notation);
    rtk_put_string(out, quote);
}

static bool is_long(const rtk_rows *rows, uint32_t row, const rtk_field *field)
{
    return rtk_type_is_text(field->type) && !rtk_field_is_packed(field) &&
           rtk_rows_text(rows, row, field).size > LONGEST_TEXT;
}

/* As put_value, but of a long text only a part that holds byte `around`. */
static void put_part(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const rtk_field *field,
                     rtk_notation notation, size_t around)
{
    if (!is_long(rows, row, field)) {
        put_value(out, rows, row, field, notation);
        return;
    }
    const rtk_span text = rtk_rows_text(rows, row, field);
    const size_t start = around / (LONGEST_TEXT / 2) * (LONGEST_TEXT / 2);
    const size_t end = text.size - start > LONGEST_TEXT ? start + LONGEST_TEXT : text.size;
    rtk_put_string(out, start > 0 ? "..." : "");
    for (size_t at = start; at < end; at++) {
        if (field->type == RETICK_STRING && notation == RTK_DECIMAL) {
            rtk_put_u8(out, text.data[at]);
        } else {
            rtk_put_format(out, "%02x", text.data[at]);
        }
    }
    rtk_put_string(out, end < text.size ? "..." : "");
}

void rtk_put_cell_ref_value(rtk_buffer *out, const rtk_cell_ref *cell_ref, int side,
                            rtk_notation notation)
{
    if (!rtk_cell_ref_has_value(cell_ref, side)) {
        return;
    }
    const rtk_rows *rows = cell_ref->table->rows[side];
    if (cell_ref->field != NULL || rtk_names_whole_value(rows->table->fields->name)) {
        put_value(out, rows, cell_ref->row[side],
                  cell_ref->field != NULL ? cell_ref->field->side[side] : rows->table->fields,
                  notation);
        return;
    }
    const size_t start = out->size;
    for (uint32_t i = 0; i < rows->table->field_count && out->size - start < LONGEST_TEXT; i++) {
        rtk_put_format(out, "%s%s=", i > 0 ? " " : "", rows->table->fields[i].name);
        put_part(out, rows, cell_ref->row[side], &rows->table->fields[i], notation, 0);
    }
}

void rtk_put_cell_ref_before(rtk_buffer *out, const rtk_cell_ref *cell_ref, int side,
                             rtk_notation notation)
{
    const uint32_t row = rtk_cell_ref_row_before(cell_ref, side);
    if (row != RTK_NO_ROW) {
        put_part(out, cell_ref->table->before[side], row, cell_ref->field->side[side], notation, 0);
    }
}

size_t rtk_cell_ref_common_bytes(const rtk_cell_ref *cell_ref)
{
    rtk_span texts[RTK_SIDES];
    for (int side = 0; side < RTK_SIDES; side++) {
        if (!rtk_cell_ref_has_value(cell_ref, side) ||
            !rtk_type_is_text(cell_ref->field->side[side]->type)) {
            return 0;
        }
        texts[side] = rtk_rows_text(cell_ref->table->rows[side], cell_ref->row[side],
                                    cell_ref->field->side[side]);
    }
    size_t same = 0;
    while (same < texts[RTK_LEFT].size && same < texts[RTK_RIGHT].size &&
           texts[RTK_LEFT].data[same] == texts[RTK_RIGHT].data[same]) {
        same++;
    }
    return same;
}

void rtk_put_cell_ref_excerpt(rtk_buffer *out, const rtk_cell_ref *cell_ref, int side,
                              rtk_notation notation)
{
    if (cell_ref->field == NULL || !rtk_cell_ref_has_value(cell_ref, side)) {
        rtk_put_cell_ref_value(out, cell_ref, side, notation);
        return;
    }
    put_part(out, cell_ref->table->rows[side], cell_ref->row[side], cell_ref->field->side[side],
             notation, rtk_cell_ref_differs(cell_ref) ? rtk_cell_ref_common_bytes(cell_ref) : 0);
}

bool rtk_cell_ref_gap(const rtk_cell_ref *cell_ref, double *gap, uint64_t *ulps)
{
    rtk_number_cell cells[RTK_SIDES];
    for (int side = 0; side < RTK_SIDES; side++) {
        if (!rtk_cell_ref_has_value(cell_ref, side)) {
            return false;
        }
        cells[side] = rtk_number_cell_at(cell_ref->table->rows[side], cell_ref->row[side],
                                         cell_ref->field->side[side]);
        if (!cells[side].is_number) {
            return false;
        }
    }
    const uint64_t bits[RTK_SIDES] = {cells[RTK_LEFT].bits, cells[RTK_RIGHT].bits};
    const rtk_field *left = cells[RTK_LEFT].field;
    const rtk_field *right = cells[RTK_RIGHT].field;
    *gap = rtk_number_gap(left, bits[RTK_LEFT], right, bits[RTK_RIGHT]);
    *ulps = rtk_type_is_float(left->type) && left->type == right->type
                ? rtk_ulps_apart(left->type, bits[RTK_LEFT], bits[RTK_RIGHT])
                : UINT64_MAX;
    return true;
}

double rtk_number_gap(const rtk_field *field, uint64_t one, const rtk_field *other_field,
                      uint64_t other)
{
    const double from = rtk_number_value(field, one);
    const double to = rtk_number_value(other_field, other);
    const uint64_t steps = other - one;
    const bool is_small = steps + UINT32_MAX < 2 * (uint64_t)UINT32_MAX;
    if (rtk_type_is_float(field->type) || field->type != other_field->type ||
        field->fraction_bits != other_field->fraction_bits || !is_small ||
        (from != to && (to > from) != ((int64_t)steps > 0))) {
        return to - from;
    }
    return (double)(int64_t)steps * rtk_number_value(field, 1);
}

static bool has_identity(const rtk_rows *rows)
{
    return rows->table->key_count > 0 || rtk_table_is_tree(rows->table);
}

static uint64_t identity_hash(const rtk_rows *rows, uint32_t row)
{
    return rows->table->key_count > 0 ? rtk_rows_key_hash(rows, row)
                                      : rtk_tree_path_hash(rows, row);
}

void rtk_selection_init(rtk_selection *selection, const rtk_cell_ref *cell_ref)
{
    const rtk_side side = rtk_cell_ref_side(cell_ref);
    const rtk_rows *rows = cell_ref->table->rows[side];
    *selection =
        (rtk_selection){.row = cell_ref->row[side], .has_row = cell_ref->row[side] != RTK_NO_ROW};
    rtk_buffer key = {0};
    rtk_put_cell_ref_key(&key, cell_ref);
    snprintf(selection->table, sizeof selection->table, "%s", cell_ref->table->pair->name);
    snprintf(selection->field, sizeof selection->field, "%s",
             cell_ref->field != NULL ? cell_ref->field->name : "");
    snprintf(selection->key, sizeof selection->key, "%s", rtk_buffer_string(&key));
    rtk_buffer_free(&key);
    selection->is_nested = selection->has_row && cell_ref->table->pair->is_tree;
    if (selection->has_row && has_identity(rows)) {
        selection->key_hash = identity_hash(rows, selection->row);
    }
}

bool rtk_selection_equal(const rtk_selection *one, const rtk_selection *other)
{
    return strcmp(one->table, other->table) == 0 && strcmp(one->field, other->field) == 0 &&
           strcmp(one->key, other->key) == 0 && one->key_hash == other->key_hash &&
           one->has_row == other->has_row;
}

uint32_t rtk_selection_row(const rtk_selection *selection, const rtk_rows *rows)
{
    if (!selection->has_row || rows->count == 0) {
        return RTK_NO_ROW;
    }
    if (!has_identity(rows)) {
        return selection->row < rows->count ? selection->row : RTK_NO_ROW;
    }
    for (uint32_t step = 0; step < rows->count; step++) {
        const uint32_t row = (selection->row + step) % rows->count;
        if (identity_hash(rows, row) == selection->key_hash) {
            return row;
        }
    }
    return RTK_NO_ROW;
}

rtk_cell_ref rtk_selection_find(const rtk_selection *selection, const rtk_inspection *inspection)
{
    const rtk_pairing *pairing = &inspection->browser->walk.pairing;
    const rtk_table_pair *pair = rtk_pairing_find(pairing, selection->table);
    if (pair == NULL) {
        return (rtk_cell_ref){NULL, NULL, {RTK_NO_ROW, RTK_NO_ROW}};
    }
    const rtk_inspected_table *table = &inspection->tables[pair - pairing->tables];
    const rtk_field_pair *field = NULL;
    for (uint32_t i = 0; i < pair->field_count && field == NULL; i++) {
        field = strcmp(pair->fields[i].name, selection->field) == 0 ? &pair->fields[i] : NULL;
    }
    const uint32_t left = rtk_selection_row(selection, table->rows[RTK_LEFT]);
    return left != RTK_NO_ROW
               ? rtk_cell_ref_at(table, RTK_LEFT, left, field)
               : rtk_cell_ref_at(table, RTK_RIGHT,
                                 rtk_selection_row(selection, table->rows[RTK_RIGHT]), field);
}
