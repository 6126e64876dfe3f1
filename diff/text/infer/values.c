/* Counts kinds of values, and their digits. */
#include "diff/text/infer/values.h"

#include <float.h>
#include <math.h>

enum { SINGLE_DIGITS = 9, SAFE_DIGITS = 6, SAMPLES_OF_A_LENGTH = 256 };

static uint8_t ways_ruled_out(const rtk_number *number, uint8_t already)
{
    const double size = fabs(number->real);
    if (size == 0 || (number->kind == RTK_NUMBER_WHOLE && number->digits <= SAFE_DIGITS)) {
        return already;
    }
    if (size > FLT_MAX || size < FLT_MIN) {
        return RTK_SINGLE_ANY;
    }
    const double single = (float)number->real;
    const double gap = fabs(single - number->real);
    if (gap != 0) {
        already |= RTK_SINGLE_EXACT;
    }
    if (number->digits > SINGLE_DIGITS) {
        return already | RTK_SINGLE_NINE | RTK_SINGLE_SHORTEST;
    }
    if ((already & RTK_SINGLE_NINE) == 0 &&
        gap > rtk_decimal_value(5, number->digits - number->decimals - SINGLE_DIGITS - 1)) {
        already |= RTK_SINGLE_NINE;
    }
    char text[RTK_NUMBER_SIZE];
    if ((already & RTK_SINGLE_SHORTEST) == 0 && number->digits > SAFE_DIGITS &&
        rtk_number_parse(rtk_number_print(single, true, text)).real != number->real) {
        already |= RTK_SINGLE_SHORTEST;
    }
    return already;
}

static void count_digits(rtk_digit_counts *digits, rtk_digit_kind kind, int32_t printed)
{
    const uint8_t count = (uint8_t)(printed < 0                  ? 0
                                    : printed < RTK_DIGIT_COUNTS ? printed
                                                                 : RTK_DIGIT_COUNTS - 1);
    if (digits->count[kind][count]++ == 0) {
        digits->came_after_longer[kind][count] = digits->longest[kind] > count;
        digits->longest[kind] = count > digits->longest[kind] ? count : digits->longest[kind];
    }
}

static void sample_digits(rtk_digit_counts *counts, const rtk_number *number, rtk_span text)
{
    char digits[RTK_DIGIT_COUNTS + 1];
    memset(digits, '0', sizeof digits);
    const size_t count = rtk_number_digits(text, digits, sizeof digits);
    for (size_t kept = 1; kept < count && kept < RTK_DIGIT_COUNTS; kept++) {
        const int32_t next = (digits[kept] - '0') * 10 + (digits[kept + 1] - '0');
        const int32_t at[RTK_DIGIT_KINDS] = {(int32_t)kept,
                                             (int32_t)kept - number->digits + number->decimals};
        for (int kind = 0; kind < RTK_DIGIT_KINDS; kind++) {
            if (at[kind] >= 0 && at[kind] < RTK_DIGIT_COUNTS) {
                counts->sampled[kind][at[kind]]++;
                counts->by_a_hair[kind][at[kind]] += (uint16_t)(next <= 1 || next >= 98);
            }
        }
    }
}

static void note_fraction(rtk_digit_counts *counts, const rtk_number *number, rtk_span text)
{
    const int32_t length =
        number->digits < RTK_DIGIT_COUNTS ? number->digits : RTK_DIGIT_COUNTS - 1;
    if (counts->count[RTK_SIGNIFICANT][length] > SAMPLES_OF_A_LENGTH) {
        return;
    }
    sample_digits(counts, number, text);
    for (size_t most = counts->longest[RTK_SIGNIFICANT]; most < RTK_DIGIT_COUNTS; most++) {
        counts->shorter_first[most]++;
    }
}

static bool add_number(rtk_values *values, const rtk_number *number, rtk_span text,
                       rtk_arena *arena)
{
    int64_t integer = 0;
    const bool is_whole = number->kind == RTK_NUMBER_WHOLE;
    const bool is_integer = rtk_number_to_integer(number, &integer);
    values->wholes += is_whole;
    values->reals += !is_whole;
    values->has_nan |= isnan(number->real) != 0;
    values->has_negative |= number->negative;
    values->has_negative_zero |= number->negative && number->real == 0;
    values->has_padded |= number->padded;
    values->has_huge |= is_whole && !is_integer;
    values->has_inexact |= is_whole && number->magnitude > RTK_EXACT_IN_DOUBLE;
    values->has_fraction |= !is_whole && !is_integer;
    values->has_long = values->has_long || rtk_number_exceeds_double(number, text);
    if (number->kind == RTK_NUMBER_SPECIAL) {
        return true;
    }
    if (!is_integer && number->magnitude % 10 != 0 && number->digits > values->most_digits) {
        values->most_digits = number->digits;
    }
    if (values->not_single != RTK_SINGLE_ANY) {
        values->not_single = ways_ruled_out(number, values->not_single);
    }
    if (values->digits == NULL) {
        values->digits = rtk_arena_allocate(arena, sizeof *values->digits);
    }
    if (values->digits != NULL) {
        count_digits(values->digits, RTK_SIGNIFICANT, number->digits);
        count_digits(values->digits, RTK_DECIMALS, number->decimals);
        values->digits->has_fixed_width |= number->decimals > 1 && number->magnitude % 10 == 0 &&
                                           number->digits < RTK_DIGIT_COUNTS;
        if (!is_whole && !is_integer) {
            note_fraction(values->digits, number, text);
        }
    }
    return values->digits != NULL;
}

static void note_hex(rtk_values *values, const rtk_text_cell *cell)
{
    const rtk_span text = cell->value;
    const bool has_prefix = text.size > 2 && text.data[0] == '0' && rtk_lower(text.data[1]) == 'x';
    values->has_non_hex = cell->is_string;
    for (size_t i = has_prefix ? 2 : text.data[0] == '$'; i < text.size && !values->has_non_hex;
         i++) {
        values->has_non_hex = !rtk_is_hex(text.data[i]);
        values->has_lower |= text.data[i] >= 'a';
        values->has_upper |= text.data[i] >= 'A' && text.data[i] < 'a';
    }
}

static void note_boolean(rtk_values *values, rtk_span text)
{
    values->has_non_boolean =
        !rtk_span_alike(text, rtk_span_of("true")) && !rtk_span_alike(text, rtk_span_of("false"));
    if (!values->has_non_boolean) {
        values->boolean_cases |= (uint8_t)(1U << ((text.data[0] < 'a') + (text.data[1] < 'a')));
    }
}

bool rtk_cell_is_quoted_value(const rtk_text_cell *cell)
{
    const rtk_span text = cell->value;
    const rtk_number_kind kind = cell->is_string ? rtk_number_parse(text).kind : RTK_NOT_A_NUMBER;
    return kind == RTK_NUMBER_WHOLE || kind == RTK_NUMBER_REAL ||
           (cell->is_string &&
            (rtk_span_is(text, "null") || rtk_span_is(text, "true") || rtk_span_is(text, "false")));
}

bool rtk_values_add(rtk_values *values, const rtk_text_cell *cell, const rtk_number *number,
                    rtk_arena *arena)
{
    const bool is_null =
        number->kind == RTK_NOT_A_NUMBER && !cell->is_string && rtk_span_is(cell->value, "null");
    values->present++;
    values->has_bare |= !cell->is_string;
    values->has_quoted = values->has_quoted || rtk_cell_is_quoted_value(cell);
    if (cell->value.size == 0 || is_null) {
        values->first_blank_line = values->blanks++ == 0 ? cell->line : values->first_blank_line;
        values->has_null |= is_null;
        values->has_empty |= !is_null;
        return true;
    }
    if (!values->has_non_boolean) {
        note_boolean(values, cell->value);
    }
    if (!values->has_non_hex) {
        note_hex(values, cell);
    }
    if (number->kind != RTK_NOT_A_NUMBER) {
        return add_number(values, number, cell->value, arena);
    }
    values->displayed += values->displayed == values->words && rtk_is_displayed_number(cell->value);
    values->first_word_line = values->words++ == 0 ? cell->line : values->first_word_line;
    return true;
}

void rtk_values_merge(rtk_values *values, const rtk_values *from)
{
    values->present += from->present;
    values->blanks += from->blanks;
    values->wholes += from->wholes;
    values->reals += from->reals;
    values->words += from->words;
    values->has_empty |= from->has_empty;
    values->has_null |= from->has_null;
    values->has_nan |= from->has_nan;
    values->has_negative |= from->has_negative;
    values->has_negative_zero |= from->has_negative_zero;
    values->has_huge |= from->has_huge;
    values->has_inexact |= from->has_inexact;
    values->has_fraction |= from->has_fraction;
    values->has_long |= from->has_long;
    values->has_padded |= from->has_padded;
    values->has_quoted |= from->has_quoted;
    values->has_bare |= from->has_bare;
    values->has_non_hex |= from->has_non_hex;
    values->has_lower |= from->has_lower;
    values->has_upper |= from->has_upper;
    values->has_non_boolean |= from->has_non_boolean;
    values->boolean_cases |= from->boolean_cases;
    values->not_single |= from->not_single;
    values->most_digits =
        from->most_digits > values->most_digits ? from->most_digits : values->most_digits;
}
