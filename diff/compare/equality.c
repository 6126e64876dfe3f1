/* When two cells count as equal: across types, and within tolerances. And a hash that agrees. */
#include "diff/compare/match.h"

#include "diff/log/path.h"
#include "record/base/hash.h"

#include <float.h>
#include <math.h>

/* Parsing each printed value can round it by half an ULP. */
#define PARSING_SLACK (4 * DBL_EPSILON)

static bool within_precision(const rtk_precision *precision, double left, double right)
{
    const double smaller = fmin(fabs(left), fabs(right));
    if (!precision->after_point && smaller == 0) {
        return left == right;
    }
    const double last_place =
        precision->after_point ? -precision->digits : floor(log10(smaller)) + 1 - precision->digits;
    return fabs(left - right) <= pow(10, last_place) / 2 + smaller * PARSING_SLACK;
}

static bool within_tolerance(const rtk_field_pair *field, uint64_t left_bits, uint64_t right_bits)
{
    const double left = rtk_number_value(field->side[RTK_LEFT], left_bits);
    const double right = rtk_number_value(field->side[RTK_RIGHT], right_bits);
    if (isnan(left) && isnan(right)) {
        return true;
    }
    if (!isfinite(left) || !isfinite(right)) {
        return left == right;
    }
    if (field->same_type && field->tolerance_ulps > 0 &&
        rtk_ulps_apart(field->side[RTK_LEFT]->type, left_bits, right_bits) <=
            field->tolerance_ulps) {
        return true;
    }
    return fabs(left - right) <= field->tolerance ||
           (field->precision != NULL && within_precision(field->precision, left, right));
}

/* A hash of a cell as it is printed, for a field that is text on one side only. */
static uint64_t hash_as_text(const rtk_rows *rows, uint32_t row, const rtk_field *field)
{
    if (rtk_type_is_text(field->type)) {
        const rtk_span text = rtk_rows_text(rows, row, field);
        return rtk_hash_bytes(text.data, text.size);
    }
    rtk_buffer text = {0};
    rtk_put_cell(&text, rows, row, field, RTK_DECIMAL);
    const uint64_t hash = text.failed ? 0 : rtk_hash_bytes(text.data, text.size);
    rtk_buffer_free(&text);
    return hash;
}

/* A double holds only 53 bits, so an integer beyond that equals no value of another kind. */
static bool fits_double(const rtk_field *field, uint64_t bits)
{
    if (rtk_type_is_float(field->type)) {
        return true;
    }
    uint64_t magnitude = rtk_type_is_signed(field->type) && (int64_t)bits < 0 ? 0 - bits : bits;
    while (magnitude != 0 && magnitude % 2 == 0) {
        magnitude /= 2;
    }
    return magnitude >> DBL_MANT_DIG == 0;
}

/* In nested state a word stands for a value of any type, and only a float has a tolerance. */
static bool words_are_near(const rtk_field_pair *field, rtk_number_cell left, rtk_number_cell right)
{
    rtk_field_pair typed = *field;
    typed.side[RTK_LEFT] = left.field;
    typed.side[RTK_RIGHT] = right.field;
    typed.same_type = left.field == right.field;
    return (field->tolerance > 0 || field->tolerance_ulps > 0) && left.is_number &&
           right.is_number &&
           (rtk_type_is_float(left.field->type) || rtk_type_is_float(right.field->type)) &&
           within_tolerance(&typed, left.bits, right.bits);
}

bool rtk_cell_equal(const rtk_field_pair *field, const rtk_rows *left, uint32_t left_row,
                    const rtk_rows *right, uint32_t right_row)
{
    const rtk_field *left_field = field->side[RTK_LEFT];
    const rtk_field *right_field = field->side[RTK_RIGHT];
    if (rtk_type_is_text(left_field->type) && rtk_type_is_text(right_field->type)) {
        return rtk_span_equal(rtk_rows_text(left, left_row, left_field),
                              rtk_rows_text(right, right_row, right_field));
    }
    if (rtk_type_is_text(left_field->type) || rtk_type_is_text(right_field->type)) {
        return hash_as_text(left, left_row, left_field) ==
               hash_as_text(right, right_row, right_field);
    }
    const uint64_t left_bits = rtk_rows_bits(left, left_row, left_field);
    const uint64_t right_bits = rtk_rows_bits(right, right_row, right_field);
    if (left_bits != right_bits && rtk_is_tree_word(left->table, left_field)) {
        return words_are_near(field, rtk_number_cell_at(left, left_row, left_field),
                              rtk_number_cell_at(right, right_row, right_field));
    }
    if (field->same_type) {
        const bool tolerant =
            field->tolerance > 0 || field->tolerance_ulps > 0 || field->precision != NULL;
        return left_bits == right_bits ||
               (tolerant && within_tolerance(field, left_bits, right_bits));
    }
    if (rtk_type_is_integer(left_field->type) && rtk_type_is_integer(right_field->type)) {
        const bool same_sign =
            rtk_type_is_signed(left_field->type) == rtk_type_is_signed(right_field->type);
        return left_bits == right_bits && (same_sign || (int64_t)left_bits >= 0);
    }
    return fits_double(left_field, left_bits) && fits_double(right_field, right_bits) &&
           within_tolerance(field, left_bits, right_bits);
}

uint64_t rtk_cell_hash(const rtk_field_pair *field, rtk_side side, const rtk_rows *rows,
                       uint32_t row)
{
    const retick_type left = field->side[RTK_LEFT]->type;
    const retick_type right = field->side[RTK_RIGHT]->type;
    if (rtk_type_is_text(left) || rtk_type_is_text(right)) {
        return hash_as_text(rows, row, field->side[side]);
    }
    uint64_t bits = rtk_rows_bits(rows, row, field->side[side]);
    if (!field->same_type && !(rtk_type_is_integer(left) && rtk_type_is_integer(right))) {
        const double value = rtk_number_value(field->side[side], bits);
        memcpy(&bits, &value, sizeof bits);
    }
    return bits;
}

uint64_t rtk_row_hash(const rtk_table_pair *table, rtk_side side, const rtk_rows *rows,
                      uint32_t row, bool with_key)
{
    uint64_t hash = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (field->role == RTK_ROLE_COMPARED &&
            (with_key || (field->side[RTK_LEFT]->flags & RETICK_KEY) == 0)) {
            hash = rtk_hash_pair(hash, rtk_cell_hash(field, side, rows, row));
        }
    }
    return hash;
}
