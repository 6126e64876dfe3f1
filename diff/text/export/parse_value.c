/* Values back from CSV and JSON, as they were exported or as a person typed them. */
#include "diff/text/export/cells.h"

#include "support/text/number.h"
#include "support/text/span.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { MAX_DECIMALS = 80, SINGLE_MANTISSA_BITS = 23, DOUBLE_MANTISSA_BITS = 52 };

static bool read_hex(rtk_span digits, rtk_buffer *out)
{
    out->size = 0;
    if (digits.size % 2 != 0 || rtk_span_skip(digits, 0, rtk_is_hex) < digits.size) {
        return false;
    }
    for (size_t i = 0; i < digits.size; i += 2) {
        rtk_put_u8(
            out, (uint8_t)(rtk_hex_value(digits.data[i]) * 16 + rtk_hex_value(digits.data[i + 1])));
    }
    return true;
}

rtk_span rtk_parse_text(rtk_span text, rtk_export_format format, rtk_buffer *scratch)
{
    if (rtk_span_starts(text, "'hex:") && read_hex(rtk_span_from(text, strlen("'hex:")), scratch)) {
        return scratch->size > 0 ? rtk_buffer_span(scratch) : rtk_span_of("");
    }
    return format == RTK_EXPORT_CSV && rtk_span_starts(text, "'") ? rtk_span_from(text, 1) : text;
}

static uint32_t type_bits(retick_type type)
{
    if (type == RETICK_I8 || type == RETICK_U8 || type == RETICK_BOOL) {
        return type == RETICK_BOOL ? 1 : 8;
    }
    if (type == RETICK_I16 || type == RETICK_U16) {
        return 16;
    }
    return rtk_type_is_wide(type) ? 64 : 32;
}

static bool fit(const rtk_field *field, bool negative, uint64_t magnitude, uint64_t *bits)
{
    const uint64_t all = UINT64_MAX >> (64 - type_bits(field->type));
    *bits = negative ? 0 - magnitude : magnitude;
    return rtk_type_is_signed(field->type) ? magnitude <= all / 2 + negative
                                           : magnitude <= all && (!negative || magnitude == 0);
}

static bool read_integer(const rtk_field *field, rtk_span text, uint64_t *bits)
{
    const rtk_number number = rtk_number_parse(text);
    int64_t integer = 0;
    if (number.kind == RTK_NUMBER_WHOLE) {
        return fit(field, number.negative, number.magnitude, bits);
    }
    /* 1.23457E+11 is a spreadsheet's rounding, not the number. */
    return number.decimals >= 0 && rtk_number_to_integer(&number, &integer) &&
           fit(field, number.negative, (uint64_t)llabs(integer), bits);
}

/* The nearest step of the field's scale, by doubling the decimals once for each bit. */
static bool read_fixed(const rtk_field *field, rtk_span text, uint64_t *bits)
{
    const rtk_number number = rtk_number_parse(text);
    const uint32_t scale = field->fraction_bits;
    const size_t point = rtk_span_find(text, 0, '.');
    const rtk_span decimals = rtk_span_from(text, point < text.size ? point + 1 : point);
    const rtk_number whole = rtk_number_parse(rtk_span_part(text, 0, point));
    if (number.kind != RTK_NUMBER_WHOLE && number.kind != RTK_NUMBER_REAL) {
        return false;
    }
    if (whole.kind != RTK_NUMBER_WHOLE ||
        rtk_span_skip(decimals, 0, rtk_is_digit) < decimals.size) {
        const double scaled = round(ldexp(fabs(number.real), (int)scale));
        return scaled <= 0x1p63 && fit(field, number.negative, (uint64_t)scaled, bits);
    }
    uint8_t digits[MAX_DECIMALS];
    const size_t count = decimals.size < MAX_DECIMALS ? decimals.size : MAX_DECIMALS;
    for (size_t i = 0; i < count; i++) {
        digits[i] = (uint8_t)(decimals.data[i] - '0');
    }
    uint64_t magnitude = whole.magnitude;
    for (uint32_t bit = 0; bit <= scale; bit++) {
        uint32_t carry = 0;
        for (size_t i = count; i-- > 0;) {
            const uint32_t doubled = digits[i] * 2U + carry;
            digits[i] = (uint8_t)(doubled % 10);
            carry = doubled / 10;
        }
        if (magnitude > (bit < scale ? INT64_MAX : UINT64_MAX - 1)) {
            return false;
        }
        magnitude = (bit < scale ? magnitude * 2 : magnitude) + carry;
    }
    return fit(field, number.negative, magnitude, bits);
}

/* "nan(0x1234)", with or without a minus. */
static bool read_payload(retick_type type, rtk_span text, uint64_t *bits)
{
    const bool negative = rtk_span_starts(text, "-");
    const uint32_t mantissa_bits = type == RETICK_F32 ? SINGLE_MANTISSA_BITS : DOUBLE_MANTISSA_BITS;
    const uint64_t sign = (uint64_t)1 << (type_bits(type) - 1);
    uint64_t payload = 0;
    text = rtk_span_from(text, negative);
    if (!rtk_span_starts(text, "nan(0x") || !rtk_span_ends(text, ')')) {
        return false;
    }
    for (size_t i = strlen("nan(0x"); i + 1 < text.size; i++) {
        payload = payload * 16 + rtk_hex_value(text.data[i]);
        if (!rtk_is_hex(text.data[i]) || payload >> mantissa_bits != 0) {
            return false;
        }
    }
    *bits = (negative ? sign : 0) | (sign - ((uint64_t)1 << mantissa_bits)) | payload;
    return payload != 0;
}

static bool read_float(const rtk_field *field, rtk_span text, uint64_t *bits)
{
    const rtk_number number = rtk_number_parse(text);
    if (number.kind == RTK_NOT_A_NUMBER) {
        return read_payload(field->type, text, bits);
    }
    if (field->type == RETICK_F64) {
        memcpy(bits, &number.real, sizeof *bits);
        return true;
    }
    /* Straight from the digits, where they fit: by way of a double they would be rounded twice. */
    float single = (float)number.real;
    if (number.kind == RTK_NUMBER_REAL && number.digits < 19) {
        char digits[RTK_NUMBER_SIZE];
        snprintf(digits, sizeof digits, "%s%llue%d", number.negative ? "-" : "",
                 (unsigned long long)number.magnitude, (int)-number.decimals);
        single = strtof(digits, NULL);
    }
    uint32_t word = 0;
    memcpy(&word, &single, sizeof word);
    *bits = word;
    return isfinite(single) || number.kind == RTK_NUMBER_SPECIAL;
}

static bool read_named(const rtk_field *field, rtk_span text, uint64_t *bits)
{
    if (rtk_is_number(text)) {
        return read_integer(field, text, bits);
    }
    if (field->type == RETICK_BOOL) {
        *bits = rtk_span_alike(text, rtk_span_of("true"));
        return *bits != 0 || rtk_span_alike(text, rtk_span_of("false"));
    }
    for (uint32_t i = 0; i < field->name_count; i++) {
        if (rtk_span_is(text, field->names[i].name)) {
            *bits = (uint64_t)(int64_t)field->names[i].value;
            return true;
        }
    }
    return false;
}

bool rtk_parse_cell(rtk_rows *rows, const rtk_field *field, rtk_span text, rtk_export_format format,
                    rtk_buffer *scratch, rtk_error *error)
{
    const uint32_t row = rows->count - 1;
    const retick_type type = field->type;
    uint64_t bits = 0;
    bool ok = true;
    if (type == RETICK_BLOB) {
        ok = rtk_span_starts(text, "0x") && read_hex(rtk_span_from(text, 2), scratch);
        text = ok ? rtk_buffer_span(scratch) : text;
    } else if (type == RETICK_STRING || type == RETICK_ENUM) {
        text = rtk_parse_text(text, format, scratch);
    }
    if (scratch->failed) {
        return RTK_FAIL_MEMORY(error);
    }
    if (ok && rtk_type_is_text(type)) {
        return rtk_rows_set_text(rows, row, field, text, error);
    }
    const bool is_fixed = type == RETICK_FIX16 || type == RETICK_FIXED32 || type == RETICK_FIXED64;
    ok = ok && (rtk_type_is_float(type) ? read_float
                : is_fixed              ? read_fixed
                                        : read_named)(field, text, &bits);
    if (!ok) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "%s.%s is of type %s, and cannot hold '%.*s'",
                        rows->table->name, field->name, rtk_type_name(type), RTK_QUOTED(text));
    }
    rtk_rows_set_bits(rows, row, field, bits);
    return true;
}
