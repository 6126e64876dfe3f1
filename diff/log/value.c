/* Exact text for each type of value. */
#include "diff/log/value.h"

#include "diff/log/path.h"
#include "record/model/inputs.h"
#include "support/text/escape.h"
#include "support/text/number.h"

#include <inttypes.h>
#include <math.h>

enum { F32_DIGITS = 8, F64_DIGITS = 15 };

static bool is_fixed(retick_type type)
{
    return type == RETICK_FIX16 || type == RETICK_FIXED32 || type == RETICK_FIXED64;
}

bool rtk_type_is_integer(retick_type type)
{
    return !is_fixed(type) && !rtk_type_is_float(type) && !rtk_type_is_text(type);
}

/* Nested state also has unsigned fixed point. */
static bool is_scaled(const rtk_field *field)
{
    return is_fixed(field->type) || field->fraction_bits > 0;
}

static uint32_t fraction_bits(const rtk_field *field)
{
    return field->type == RETICK_FIX16 ? 16 : field->fraction_bits;
}

static uint32_t type_bits(retick_type type)
{
    if (type == RETICK_I8 || type == RETICK_U8 || type == RETICK_BOOL) {
        return 8;
    }
    if (type == RETICK_I16 || type == RETICK_U16) {
        return 16;
    }
    return rtk_type_is_wide(type) ? 64 : 32;
}

static double float_value(retick_type type, uint64_t bits)
{
    if (type == RETICK_F32) {
        const uint32_t word = (uint32_t)bits;
        float narrow = 0;
        memcpy(&narrow, &word, sizeof narrow);
        return narrow;
    }
    double wide = 0;
    memcpy(&wide, &bits, sizeof wide);
    return wide;
}

double rtk_number_value(const rtk_field *field, uint64_t bits)
{
    if (rtk_type_is_float(field->type)) {
        return float_value(field->type, bits);
    }
    if (is_scaled(field)) {
        return ldexp((double)(int64_t)bits, -(int)fraction_bits(field));
    }
    return rtk_type_is_signed(field->type) ? (double)(int64_t)bits : (double)bits;
}

uint64_t rtk_ulps_apart(retick_type type, uint64_t left_bits, uint64_t right_bits)
{
    if (isnan(float_value(type, left_bits)) || isnan(float_value(type, right_bits))) {
        return UINT64_MAX;
    }
    const uint64_t sign = (uint64_t)1 << (type_bits(type) - 1);
    const uint64_t left = left_bits & (sign - 1);
    const uint64_t right = right_bits & (sign - 1);
    if (((left_bits ^ right_bits) & sign) != 0) {
        return left + right;
    }
    return left > right ? left - right : right - left;
}

static void put_hex(rtk_buffer *out, retick_type type, uint64_t bits)
{
    const uint32_t width = type_bits(type);
    rtk_put_format(out, "0x%0*" PRIx64, (int)width / 4, bits & (UINT64_MAX >> (64 - width)));
}

static void put_bits(rtk_buffer *out, uint64_t bits, uint32_t width)
{
    for (uint32_t bit = width; bit-- > 0;) {
        rtk_put_u8(out, (bits >> bit & 1) != 0 ? '1' : '0');
    }
}

/* The usual quiet NaN is "nan"; any other shows its payload, so that different bits never read
 * alike. */
static void put_nan(rtk_buffer *out, retick_type type, uint64_t bits)
{
    const uint64_t quiet = (uint64_t)1 << (type == RETICK_F32 ? 22 : 51);
    const uint64_t payload = bits & (quiet * 2 - 1);
    rtk_put_string(out, (bits >> (type_bits(type) - 1) & 1) != 0 ? "-nan" : "nan");
    if (payload != quiet) {
        rtk_put_format(out, "(0x%" PRIx64 ")", payload);
    }
}

static void put_float(rtk_buffer *out, retick_type type, uint64_t bits)
{
    const double value = float_value(type, bits);
    if (isnan(value)) {
        put_nan(out, type, bits);
        return;
    }
    if (isinf(value)) {
        rtk_put_string(out, value < 0 ? "-inf" : "inf");
        return;
    }
    char text[RTK_NUMBER_SIZE];
    rtk_float_print(value, type == RETICK_F32, type == RETICK_F32 ? F32_DIGITS : F64_DIGITS, text);
    rtk_put_string(out, text);
}

/* Every digit: a binary fraction always ends. */
static void put_fixed(rtk_buffer *out, uint64_t bits, uint32_t scale)
{
    const bool negative = (int64_t)bits < 0;
    const uint64_t magnitude = negative ? 0 - bits : bits;
    rtk_put_format(out, "%s%" PRIu64, negative ? "-" : "", scale < 64 ? magnitude >> scale : 0);
    uint64_t fraction = scale == 0 || scale > 64 ? 0 : magnitude << (64 - scale);
    rtk_put_string(out, fraction != 0 ? "." : "");
    while (fraction != 0) {
        const uint64_t low = (fraction & UINT32_MAX) * 10;
        const uint64_t high = (fraction >> 32) * 10 + (low >> 32);
        rtk_put_u8(out, (uint8_t)('0' + (high >> 32)));
        fraction *= 10;
    }
}

static const char *enum_name(const rtk_field *field, uint64_t bits)
{
    for (uint32_t i = 0; field->type == RETICK_ENUM && i < field->name_count; i++) {
        if (field->names[i].value == (int64_t)bits) {
            return field->names[i].name;
        }
    }
    return NULL;
}

void rtk_put_number(rtk_buffer *out, const rtk_field *field, uint64_t bits, rtk_notation notation)
{
    const char *name = enum_name(field, bits);
    if (notation == RTK_HEX) {
        put_hex(out, field->type, bits);
    } else if (notation == RTK_BITS) {
        put_bits(out, bits, type_bits(field->type));
    } else if (rtk_type_is_float(field->type)) {
        put_float(out, field->type, bits);
    } else if (is_scaled(field)) {
        put_fixed(out, bits, fraction_bits(field));
    } else if (name != NULL) {
        rtk_put_string(out, name);
    } else if (field->type == RETICK_BOOL && bits <= 1) {
        rtk_put_string(out, bits != 0 ? "true" : "false");
    } else if (rtk_type_is_signed(field->type)) {
        rtk_put_format(out, "%" PRId64, (int64_t)bits);
    } else {
        rtk_put_format(out, "%" PRIu64, bits);
    }
}

void rtk_put_cell(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const rtk_field *field,
                  rtk_notation notation)
{
    if (rtk_is_tree_word(rows->table, field)) {
        rtk_put_tree_value(out, rows, row, notation);
        return;
    }
    if (rtk_field_is_packed(field) && notation == RTK_DECIMAL) {
        rtk_put_packed(out, rtk_rows_text(rows, row, field));
        return;
    }
    if (!rtk_type_is_text(field->type)) {
        rtk_put_number(out, field, rtk_rows_bits(rows, row, field), notation);
        return;
    }
    const rtk_span text = rtk_rows_text(rows, row, field);
    if (field->type == RETICK_STRING && notation == RTK_DECIMAL) {
        rtk_put_bytes(out, text.data, text.size);
    } else if (notation == RTK_BITS) {
        for (size_t i = 0; i < text.size; i++) {
            put_bits(out, text.data[i], 8);
        }
    } else {
        rtk_put_hex(out, text);
    }
}

void rtk_put_raw(rtk_buffer *out, const rtk_field *field, uint64_t bits)
{
    if (rtk_type_is_float(field->type)) {
        put_hex(out, field->type, bits);
    } else if (is_scaled(field) || field->type == RETICK_ENUM) {
        rtk_put_format(out, "%" PRId64, (int64_t)bits);
    }
}

void rtk_put_key(rtk_buffer *out, const rtk_rows *rows, uint32_t row)
{
    const rtk_table *table = rows->table;
    if (rtk_table_is_tree(table)) {
        rtk_put_tree_path(out, rows, row, RTK_PATH_WHOLE);
    } else if (table->key_count == 0) {
        rtk_put_format(out, "%" PRIu32, row);
    }
    for (uint32_t i = 0, written = 0; i < table->field_count && written < table->key_count; i++) {
        if ((table->fields[i].flags & RETICK_KEY) != 0) {
            rtk_put_string(out, written++ > 0 ? "," : "");
            rtk_put_cell(out, rows, row, &table->fields[i], RTK_DECIMAL);
        }
    }
}

void rtk_put_cell_name(rtk_buffer *out, const char *table, const char *key, const char *field)
{
    rtk_put_string(out, table);
    if (key != NULL) {
        rtk_put_format(out, "[%s]", key);
    }
    if (field != NULL && !rtk_names_whole_value(field)) {
        rtk_put_format(out, ".%s", field);
    }
}

bool rtk_is_logged_description(const rtk_table *table)
{
    return strcmp(table->name, RTK_DESCRIPTION_INPUT) == 0 && table->field_count == 1 &&
           table->fields->type == RETICK_U8;
}

void rtk_put_logged_description(rtk_buffer *out, const rtk_rows *rows)
{
    for (uint32_t i = 0; i < rows->count; i++) {
        rtk_put_u8(out, (uint8_t)rtk_rows_bits(rows, i, rows->table->fields));
    }
}
