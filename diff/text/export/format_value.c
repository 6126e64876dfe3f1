/* Values to CSV and JSON. */
#include "diff/text/export/cells.h"

#include "diff/log/value.h"
#include "support/text/number.h"
#include "support/text/span.h"
#include "support/text/utf8.h"

#include <inttypes.h>
#include <math.h>

/* C0, DEL and C1, any of which a terminal may obey. */
static bool is_control(rtk_span text, size_t at)
{
    const uint8_t byte = text.data[at];
    return byte < 0x20 || byte == 0x7f ||
           (byte == 0xc2 && at + 1 < text.size && text.data[at + 1] < 0xa0);
}

bool rtk_needs_hex(rtk_span text)
{
    return !rtk_utf8_is_valid(text) || rtk_span_starts(text, "'hex:");
}

void rtk_format_hex(rtk_buffer *out, rtk_span bytes)
{
    rtk_put_string(out, "'hex:");
    rtk_put_hex(out, bytes);
}

static void format_json(rtk_buffer *out, rtk_span text)
{
    rtk_put_u8(out, '"');
    if (rtk_needs_hex(text)) {
        rtk_format_hex(out, text);
    } else {
        rtk_put_escaped(out, text, RTK_ESCAPE_JSON);
    }
    rtk_put_u8(out, '"');
}

/* An apostrophe keeps a spreadsheet from taking text for a formula. */
static void format_csv(rtk_buffer *out, rtk_span text, bool is_name)
{
    const bool padded = rtk_span_trim(text).size < text.size;
    bool hex = rtk_needs_hex(text) || (is_name && padded);
    bool quoted = padded;
    for (size_t i = 0; i < text.size; i++) {
        hex |= is_control(text, i) && (is_name || !rtk_is_one_of(text.data[i], "\t\n"));
        quoted |= rtk_is_one_of(text.data[i], "\",;\t\n");
    }
    if (hex) {
        rtk_format_hex(out, text);
        return;
    }
    const size_t first = rtk_span_skip(text, 0, rtk_is_blank);
    const bool guarded =
        text.size > 0 && (rtk_is_one_of(text.data[0], "'\t") ||
                          (first < text.size && rtk_is_one_of(text.data[first], "=+-@\n")));
    rtk_put_string(out, quoted ? "\"" : "");
    rtk_put_string(out, guarded ? "'" : "");
    for (size_t i = 0; i < text.size; i++) {
        if (text.data[i] == '"') {
            rtk_put_u8(out, '"');
        }
        rtk_put_u8(out, text.data[i]);
    }
    rtk_put_string(out, quoted ? "\"" : "");
}

void rtk_format_text(rtk_buffer *out, rtk_span text, rtk_export_format format, bool is_name)
{
    if (format == RTK_EXPORT_JSONL) {
        format_json(out, text);
    } else {
        format_csv(out, text, is_name);
    }
}

/* Null unless the value has a name that reads back as it. */
static const char *enum_name(const rtk_field *field, int64_t value)
{
    uint32_t own = 0;
    while (own < field->name_count && field->names[own].value != value) {
        own++;
    }
    if (own == field->name_count) {
        return NULL;
    }
    const char *name = field->names[own].name;
    for (uint32_t i = 0; i < own; i++) {
        if (strcmp(field->names[i].name, name) == 0) {
            return NULL;
        }
    }
    return rtk_is_number(rtk_span_of(name)) ? NULL : name;
}

/* A float always has a point or an exponent, so that other programs keep it one, and keep -0. */
static void format_float(rtk_buffer *out, const rtk_field *field, uint64_t bits,
                         rtk_export_format format, rtk_buffer *scratch)
{
    scratch->size = 0;
    rtk_put_number(scratch, field, bits, RTK_DECIMAL);
    const rtk_span text = rtk_buffer_span(scratch);
    out->failed |= scratch->failed;
    if (!isfinite(rtk_number_value(field, bits)) && format == RTK_EXPORT_JSONL) {
        format_json(out, text);
        return;
    }
    rtk_put_bytes(out, text.data, text.size);
    if (text.size > 0 && rtk_span_skip(text, text.data[0] == '-', rtk_is_digit) == text.size) {
        rtk_put_string(out, ".0");
    }
}

static const char *quote_for(bool negative, uint64_t bits, rtk_export_format format)
{
    const uint64_t magnitude = negative ? 0 - bits : bits;
    return format == RTK_EXPORT_JSONL && magnitude > RTK_EXACT_IN_DOUBLE ? "\"" : "";
}

void rtk_format_integer(rtk_buffer *out, int64_t value, rtk_export_format format)
{
    const char *quote = quote_for(value < 0, (uint64_t)value, format);
    rtk_put_format(out, "%s%" PRId64 "%s", quote, value, quote);
}

void rtk_format_number(rtk_buffer *out, const rtk_field *field, uint64_t bits,
                       rtk_export_format format, rtk_buffer *scratch)
{
    const char *name = field->type == RETICK_ENUM ? enum_name(field, (int64_t)bits) : NULL;
    if (name != NULL) {
        rtk_format_text(out, rtk_span_of(name), format, false);
    } else if (field->type == RETICK_ENUM) {
        rtk_put_format(out, "%" PRId64, (int64_t)bits);
    } else if (rtk_type_is_float(field->type)) {
        format_float(out, field, bits, format, scratch);
    } else {
        const char *quote =
            quote_for(rtk_type_is_signed(field->type) && (int64_t)bits < 0, bits, format);
        rtk_put_string(out, quote);
        rtk_put_number(out, field, bits, RTK_DECIMAL);
        rtk_put_string(out, quote);
    }
}

void rtk_format_cell(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const rtk_field *field,
                     rtk_export_format format, rtk_buffer *scratch)
{
    if (field->type == RETICK_STRING) {
        rtk_format_text(out, rtk_rows_text(rows, row, field), format, false);
        return;
    }
    if (field->type == RETICK_BLOB) {
        rtk_put_string(out, format == RTK_EXPORT_JSONL ? "\"0x" : "0x");
        rtk_put_hex(out, rtk_rows_text(rows, row, field));
        rtk_put_string(out, format == RTK_EXPORT_JSONL ? "\"" : "");
        return;
    }
    rtk_format_number(out, field, rtk_rows_bits(rows, row, field), format, scratch);
}
