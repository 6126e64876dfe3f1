/* A decimal parser that is exact and ignores the locale. */
#include "support/text/number.h"

#include "support/text/span.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { EXACT_POWERS = 22, LONGEST_NUMBER = 1100, LARGEST_EXPONENT = 9999, DOUBLE_DIGITS = 17 };

double rtk_decimal_value(uint64_t mantissa, int32_t exponent)
{
    static const double powers[EXACT_POWERS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,
                                                    1e8,  1e9,  1e10, 1e11, 1e12, 1e13, 1e14, 1e15,
                                                    1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};
    if (mantissa <= RTK_EXACT_IN_DOUBLE && abs(exponent) <= EXACT_POWERS) {
        /* Both operands are exact, so the one rounding is the right one. */
        return exponent < 0 ? (double)mantissa / powers[-exponent]
                            : (double)mantissa * powers[exponent];
    }
    char text[RTK_NUMBER_SIZE];
    snprintf(text, sizeof text, "%" PRIu64 "e%" PRId32, mantissa, exponent);
    return strtod(text, NULL);
}

/* Spells the digits without a point, which strtod would take from the locale. */
static double long_value(rtk_span digits, int32_t exponent)
{
    char text[LONGEST_NUMBER + RTK_NUMBER_SIZE];
    size_t size = 0;
    for (size_t i = 0; i < digits.size; i++) {
        if (digits.data[i] != '.') {
            text[size++] = (char)digits.data[i];
        }
    }
    snprintf(text + size, RTK_NUMBER_SIZE, "e%" PRId32, exponent);
    return strtod(text, NULL);
}

static rtk_number parse_special(rtk_span text, bool negative)
{
    static const char *const infinities[] = {"inf", "infinity", "1.#inf", "1.#inf00"};
    static const char *const nans[] = {"nan", "nan(ind)", "1.#ind00", "1.#qnan0"};
    for (size_t i = 0; i < RETICK_COUNT(nans); i++) {
        const bool infinite = rtk_span_alike(text, rtk_span_of(infinities[i]));
        if (infinite || rtk_span_alike(text, rtk_span_of(nans[i]))) {
            const double value = infinite ? (double)INFINITY : (double)NAN;
            return (rtk_number){.kind = RTK_NUMBER_SPECIAL,
                                .negative = negative,
                                .real = copysign(value, negative ? -1.0 : 1.0)};
        }
    }
    return (rtk_number){0};
}

static bool parse_exponent(rtk_span text, int32_t *exponent)
{
    if (text.size < 2 || rtk_lower(text.data[0]) != 'e') {
        return false;
    }
    const size_t start = text.data[1] == '-' || text.data[1] == '+' ? 2 : 1;
    int32_t value = 0;
    for (size_t i = start; i < text.size; i++) {
        if (!rtk_is_digit(text.data[i]) || value > LARGEST_EXPONENT) {
            return false;
        }
        value = value * 10 + (text.data[i] - '0');
    }
    *exponent = text.data[1] == '-' ? -value : value;
    return text.size > start;
}

static rtk_number parse_unsigned(rtk_span text, bool negative)
{
    rtk_number number = {.negative = negative};
    bool has_point = false;
    bool overflows = false;
    size_t end = 0;
    for (; end < text.size; end++) {
        const uint8_t byte = text.data[end];
        if (rtk_is_digit(byte)) {
            const uint64_t digit = byte - (uint64_t)'0';
            overflows =
                overflows || (number.digits >= 19 && number.magnitude > (UINT64_MAX - digit) / 10);
            number.magnitude = number.magnitude * 10 + digit;
            number.digits += number.digits > 0 || digit > 0;
            number.decimals += has_point;
        } else if (byte == '.' && !has_point) {
            has_point = true;
        } else {
            break;
        }
    }
    int32_t exponent = 0;
    if (end == (has_point ? 1U : 0U) ||
        (end < text.size && !parse_exponent(rtk_span_from(text, end), &exponent))) {
        return text.size >= 3 && text.size <= 8 ? parse_special(text, negative) : (rtk_number){0};
    }
    number.kind = has_point || end < text.size ? RTK_NUMBER_REAL : RTK_NUMBER_WHOLE;
    number.decimals -= exponent;
    if (number.kind == RTK_NUMBER_WHOLE) {
        number.padded = text.size > 1 && text.data[0] == '0';
        number.real = (double)number.magnitude;
    } else if (overflows || number.magnitude > RTK_EXACT_IN_DOUBLE) {
        number.real = long_value(rtk_span_part(text, 0, end), -number.decimals);
    } else {
        number.real = rtk_decimal_value(number.magnitude, -number.decimals);
    }
    /* What no type holds stays text, where no difference can be lost. */
    if ((overflows && number.kind == RTK_NUMBER_WHOLE) || isinf(number.real) ||
        (number.real == 0 && number.digits > 0)) {
        return (rtk_number){0};
    }
    number.real = negative ? -number.real : number.real;
    return number;
}

rtk_number rtk_number_parse(rtk_span text)
{
    if (text.size == 0 || text.size > LONGEST_NUMBER) {
        return (rtk_number){0};
    }
    if (text.data[0] == '-' || text.data[0] == '+') {
        return parse_unsigned(rtk_span_from(text, 1), text.data[0] == '-');
    }
    const char *const minus_sign = "\xe2\x88\x92";
    if (text.data[0] >= 0x80 && rtk_span_starts(text, minus_sign)) {
        return parse_unsigned(rtk_span_from(text, strlen(minus_sign)), true);
    }
    return parse_unsigned(text, false);
}

/* The length of the first of `marks` that the text has at `at`, or zero. */
static size_t mark_size(rtk_span text, size_t at, const char *const *marks)
{
    for (; *marks != NULL; marks++) {
        if (rtk_span_starts(rtk_span_from(text, at), *marks)) {
            return strlen(*marks);
        }
    }
    return 0;
}

bool rtk_is_displayed_number(rtk_span text)
{
    enum { GROUP = 3 };
    static const char *const edges[] = {"(", ")", "-", "$", "%", "\xe2\x82\xac", "\xc2\xa3", NULL};
    static const char *const gaps[] = {",", ".", " ", "'", "\xc2\xa0", "\xe2\x80\xaf", NULL};
    size_t at = 0;
    while (mark_size(text, at, edges) > 0) {
        at += mark_size(text, at, edges);
    }
    size_t end = rtk_span_skip(text, at, rtk_is_digit);
    if (end == at) {
        return false;
    }
    while (mark_size(text, end, gaps) > 0) {
        const bool may_be_point = rtk_is_one_of(text.data[end], ",.");
        at = end + mark_size(text, end, gaps);
        end = rtk_span_skip(text, at, rtk_is_digit);
        if (end - at != GROUP) {
            if (end > at && !may_be_point) {
                return false;
            }
            break;
        }
    }
    while (mark_size(text, end, edges) > 0) {
        end += mark_size(text, end, edges);
    }
    return end == text.size && rtk_span_skip(text, 0, rtk_is_digit) < text.size;
}

size_t rtk_number_digits(rtk_span text, char *digits, size_t room)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size && count < room && rtk_lower(text.data[i]) != 'e'; i++) {
        if (rtk_is_digit(text.data[i]) && (count > 0 || text.data[i] != '0')) {
            digits[count++] = (char)text.data[i];
        }
    }
    return count;
}

bool rtk_number_exceeds_double(const rtk_number *number, rtk_span text)
{
    if (number->kind != RTK_NUMBER_REAL || number->digits <= DOUBLE_DIGITS) {
        return false;
    }
    char written[LONGEST_NUMBER];
    char held[LONGEST_NUMBER + RTK_NUMBER_SIZE];
    size_t count = rtk_number_digits(text, written, sizeof written);
    /* Some C libraries print zeros past the seventeenth digit. */
    while (count > DOUBLE_DIGITS && written[count - 1] == '0') {
        count--;
    }
    snprintf(held, sizeof held, "%.*e", (int)count - 1, number->real);
    return count > DOUBLE_DIGITS && (rtk_number_digits(rtk_span_of(held), held, count) != count ||
                                     memcmp(held, written, count) != 0);
}

bool rtk_number_to_integer(const rtk_number *number, int64_t *integer)
{
    if (number->kind == RTK_NUMBER_WHOLE) {
        *integer = (int64_t)(number->negative ? 0 - number->magnitude : number->magnitude);
        return number->magnitude <= (uint64_t)INT64_MAX + number->negative;
    }
    if (number->kind != RTK_NUMBER_REAL || fabs(number->real) >= (double)RTK_EXACT_IN_DOUBLE) {
        return false;
    }
    *integer = (int64_t)number->real;
    return (double)*integer == number->real;
}

rtk_span rtk_float_print(double value, bool single, int least_digits, char text[RTK_NUMBER_SIZE])
{
    for (int digits = least_digits; digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, RTK_NUMBER_SIZE, "%.*g", digits, value);
        if (single ? strtof(text, NULL) == (float)value : strtod(text, NULL) == value) {
            break;
        }
    }
    char *comma = strchr(text, ',');
    if (comma != NULL) {
        *comma = '.';
    }
    return rtk_span_of(text);
}

rtk_span rtk_number_print(double value, bool single, char text[RTK_NUMBER_SIZE])
{
    if (!isfinite(value)) {
        snprintf(text, RTK_NUMBER_SIZE, "%s%s", signbit(value) ? "-" : "",
                 isnan(value) ? "nan" : "inf");
        return rtk_span_of(text);
    }
    return rtk_float_print(value, single, single ? FLT_DIG : DBL_DIG, text);
}
