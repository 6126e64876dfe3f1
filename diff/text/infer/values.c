#include "diff/text/infer/values.h"

#include "support/text/number.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { SINGLE_DIGITS = 9 };

static uint32_t look_at_letters(rtk_span text)
{
    uint32_t seen = 0;
    for (size_t i = rtk_span_starts(text, "0x") ? 2 : 0; i < text.size; i++) {
        const uint8_t byte = text.data[i];
        if (!rtk_is_hex(byte)) {
            return RTK_SAW_NOT_HEX;
        }
        seen |= rtk_is_digit(byte) ? RTK_SAW_DIGIT : 0;
        seen |= byte >= 'a' ? RTK_SAW_HEX_LOWER : 0;
        seen |= byte >= 'A' && byte < 'a' ? RTK_SAW_HEX_UPPER : 0;
    }
    return seen;
}

static uint32_t look_at_real(rtk_values *values, const rtk_number *number, rtk_span text)
{
    uint32_t seen = RTK_SAW_REAL;
    values->decimals_vary |=
        (values->seen & RTK_SAW_REAL) != 0 && number->decimals != values->most_decimals;
    if ((values->seen & RTK_SAW_REAL) == 0 || number->decimals > values->most_decimals) {
        values->most_decimals = number->decimals;
    }
    values->most_digits =
        number->digits > values->most_digits ? number->digits : values->most_digits;
    seen |= rtk_span_ends(text, '0') ? RTK_SAW_LAST_ZERO : 0;
    seen |= rtk_number_exceeds_double(number, text) ? RTK_SAW_INEXACT : 0;
    if ((values->seen & RTK_SAW_NOT_SINGLE) == 0 &&
        (number->digits > SINGLE_DIGITS || fabs(number->real) > FLT_MAX ||
         fabs((double)(float)number->real - number->real) >
             rtk_decimal_value(5, -number->decimals - 1))) {
        seen |= RTK_SAW_NOT_SINGLE;
    }
    return seen;
}

static uint32_t look_at_number(rtk_values *values, const rtk_number *number, rtk_span text)
{
    uint32_t seen = RTK_SAW_NOT_BOOLEAN | (number->negative ? RTK_SAW_NEGATIVE : 0);
    if (number->kind == RTK_NUMBER_REAL) {
        return seen | look_at_real(values, number, text);
    }
    if (number->kind == RTK_NUMBER_SPECIAL || (number->negative && number->magnitude == 0)) {
        return seen | RTK_SAW_REAL | (isnan(number->real) ? RTK_SAW_NAN : 0);
    }
    seen |= RTK_SAW_WHOLE | (number->padded ? RTK_SAW_PADDED : 0);
    seen |= number->magnitude > (uint64_t)INT64_MAX + number->negative ? RTK_SAW_HUGE : 0;
    seen |= number->magnitude > (uint64_t)1 << FLT_MANT_DIG ? RTK_SAW_NOT_SINGLE : 0;
    return seen | (number->magnitude > RTK_EXACT_IN_DOUBLE ? RTK_SAW_INEXACT : 0);
}

void rtk_values_add(rtk_values *values, const rtk_text_cell *cell)
{
    const rtk_span text = cell->value;
    const rtk_number number = cell->is_string ? (rtk_number){0} : rtk_number_parse(text);
    uint32_t seen = cell->is_string ? RTK_SAW_STRING : RTK_SAW_BARE;
    values->count++;
    if (text.size == 0 || (!cell->is_string && rtk_span_is(text, "null"))) {
        values->seen |= seen | (text.size == 0 ? RTK_SAW_EMPTY : RTK_SAW_NULL);
        return;
    }
    seen |= (values->seen & RTK_SAW_NOT_HEX) == 0 ? look_at_letters(text) : 0;
    if (number.kind != RTK_NOT_A_NUMBER) {
        seen |= look_at_number(values, &number, text);
    } else {
        const bool is_boolean =
            rtk_span_alike(text, rtk_span_of("true")) || rtk_span_alike(text, rtk_span_of("false"));
        seen |= is_boolean ? 0 : RTK_SAW_NOT_BOOLEAN;
        seen |= (values->seen & RTK_SAW_WORD) == 0 && rtk_is_displayed_number(text)
                    ? RTK_SAW_DISPLAYED
                    : RTK_SAW_WORD;
        values->first_word_line =
            values->first_word_line != 0 ? values->first_word_line : cell->line;
    }
    values->seen |= seen;
}

void rtk_values_merge(rtk_values *all, const rtk_values *more)
{
    all->count += more->count;
    all->seen |= more->seen;
    all->most_digits = more->most_digits > all->most_digits ? more->most_digits : all->most_digits;
}

static retick_type number_type(const rtk_values *all, bool has_absent, retick_type like,
                               bool rounds)
{
    const uint32_t seen = all->seen;
    const int gaps = has_absent + ((seen & RTK_SAW_EMPTY) != 0) + ((seen & RTK_SAW_NULL) != 0);
    if ((seen & RTK_SAW_REAL) == 0 && !rtk_type_is_float(like)) {
        const bool fits =
            gaps == 0 && ((seen & RTK_SAW_HUGE) == 0 || (seen & RTK_SAW_NEGATIVE) == 0);
        const retick_type integer = (seen & RTK_SAW_HUGE) != 0 ? RETICK_U64 : RETICK_I64;
        return fits ? integer : RETICK_STRING;
    }
    /* One kind of gap can be shown as nan. */
    if (gaps + ((seen & RTK_SAW_NAN) != 0) > 1 || ((seen & RTK_SAW_INEXACT) != 0 && !rounds)) {
        return RETICK_STRING;
    }
    return like == RETICK_F32 && !rounds ? RETICK_F32 : RETICK_F64;
}

rtk_column_type rtk_values_type(const rtk_values sides[2], bool has_absent, retick_type like,
                                bool rounds)
{
    rtk_values all = sides[0];
    rtk_values_merge(&all, &sides[1]);
    const uint32_t seen = all.seen;
    const uint32_t both_cases = RTK_SAW_HEX_LOWER | RTK_SAW_HEX_UPPER;
    const bool has_words = (seen & (RTK_SAW_WORD | RTK_SAW_DISPLAYED | RTK_SAW_STRING)) != 0;
    /* 1E02 is not 10E1. */
    const bool is_hex = (seen & RTK_SAW_NOT_HEX) == 0 && (seen & RTK_SAW_DIGIT) != 0 &&
                        (seen & both_cases) != 0 &&
                        (has_words || (seen & (RTK_SAW_PADDED | RTK_SAW_HEX_UPPER)) != 0);
    /* Leading zeros matter, unless only one dump has them, as after a spreadsheet saved the other.
     */
    const bool is_padded = (seen & RTK_SAW_PADDED) != 0 && (seen & RTK_SAW_REAL) == 0 &&
                           (sides[0].count == 0 || (sides[0].seen & RTK_SAW_PADDED) != 0) &&
                           (sides[1].count == 0 || (sides[1].seen & RTK_SAW_PADDED) != 0);
    rtk_column_type type = {
        .type = RETICK_STRING,
        .folds_case =
            (seen & RTK_SAW_STRING) == 0 &&
            ((is_hex && (seen & both_cases) == both_cases) || (seen & RTK_SAW_NOT_BOOLEAN) == 0),
        .keeps_numbers = is_hex || is_padded,
        .quotes_strings = (seen & RTK_SAW_STRING) != 0 && (seen & RTK_SAW_BARE) != 0,
        .marks_absence = has_absent && (seen & RTK_SAW_EMPTY) != 0};
    if (!has_words && !type.keeps_numbers && (seen & (RTK_SAW_WHOLE | RTK_SAW_REAL)) != 0) {
        type.type = number_type(&all, has_absent, like, rounds);
    }
    return type;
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

/* Whether a string could be taken for something else without its quotes. */
static bool needs_quotes(rtk_span text)
{
    return rtk_is_number(text) || (text.size > 0 && rtk_is_one_of(text.data[0], "\"[{(")) ||
           rtk_span_is(text, "null") || rtk_span_alike(text, rtk_span_of("true")) ||
           rtk_span_alike(text, rtk_span_of("false"));
}

rtk_span rtk_values_text(const rtk_column_type *type, const rtk_text_cell *cell,
                         const rtk_precision *precision, rtk_buffer *scratch)
{
    const rtk_span text = cell->value;
    const rtk_number number =
        type->keeps_numbers || cell->is_string ? (rtk_number){0} : rtk_number_parse(text);
    char digits[RTK_NUMBER_SIZE];
    scratch->size = 0;
    if (type->quotes_strings && cell->is_string && needs_quotes(text)) {
        rtk_put_u8(scratch, '"');
        rtk_put_bytes(scratch, text.data, text.size);
        rtk_put_u8(scratch, '"');
    } else if (type->folds_case) {
        for (size_t i = 0; i < text.size; i++) {
            rtk_put_u8(scratch, rtk_lower(text.data[i]));
        }
    } else if (number.kind == RTK_NUMBER_WHOLE && (number.padded || text.data[0] == '+')) {
        rtk_put_format(scratch, "%s%" PRIu64, number.negative ? "-" : "", number.magnitude);
    } else if (number.kind > RTK_NUMBER_WHOLE &&
               (precision != NULL || !rtk_number_exceeds_double(&number, text))) {
        const bool rounds = precision != NULL && number.kind == RTK_NUMBER_REAL;
        const rtk_span printed = rtk_number_print(
            rounds ? round_to(precision, number.real) : number.real, false, digits);
        rtk_put_bytes(scratch, printed.data, printed.size);
    } else {
        return text;
    }
    return scratch->size > 0 ? rtk_buffer_span(scratch) : rtk_span_of("");
}
