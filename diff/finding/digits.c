/* The first digit that differs is not always enough: 1.49999 and 1.50001 would read as 1.4 and 1.5.
 * So a number keeps its decimals down to the first that the gap between the two reaches. */
#include "diff/finding/digits.h"

#include "support/text/escape.h"
#include "support/text/number.h"

#include <math.h>

enum { FEWEST_DIGITS = 3 };

static const char omission[] = "...";

/* "-12.50e+07" is "-12", "50" and "e+07". */
typedef struct decimal_text {
    rtk_span whole;
    rtk_span fraction;
    rtk_span exponent;
    double mantissa;
} decimal_text;

static size_t skip_digits(rtk_span text, size_t at)
{
    while (at < text.size && text.data[at] >= '0' && text.data[at] <= '9') {
        at++;
    }
    return at;
}

static bool split_decimal(rtk_span text, decimal_text *parts)
{
    if (text.size == 0 || !rtk_is_number(text)) {
        return false;
    }
    const size_t point = skip_digits(text, text.data[0] == '-');
    const size_t start = point + (point < text.size && text.data[point] == '.');
    const size_t end = skip_digits(text, start);
    *parts = (decimal_text){{text.data, point},
                            {text.data + start, end - start},
                            {text.data + end, text.size - end},
                            rtk_number_parse((rtk_span){text.data, end}).real};
    return true;
}

static size_t fewest_decimals(const decimal_text *number)
{
    size_t digits = 0;
    for (size_t i = 0; i < number->whole.size; i++) {
        digits += digits > 0 || number->whole.data[i] > '0';
    }
    size_t decimals = 0;
    for (; decimals < number->fraction.size && (decimals == 0 || digits < FEWEST_DIGITS);
         decimals++) {
        digits += digits > 0 || number->fraction.data[decimals] != '0';
    }
    return decimals;
}

static uint8_t decimal_at(const decimal_text *number, size_t index)
{
    return index < number->fraction.size ? number->fraction.data[index] : '0';
}

/* The text decides where a double cannot hold all the digits. */
static size_t telling_decimals(const decimal_text *own, const decimal_text *other)
{
    const size_t longer =
        own->fraction.size > other->fraction.size ? own->fraction.size : other->fraction.size;
    size_t same = 0;
    while (same < longer && decimal_at(own, same) == decimal_at(other, same)) {
        same++;
    }
    const size_t by_text = same < longer && rtk_span_equal(own->whole, other->whole) ? same + 1 : 0;
    const double gap = fabs(own->mantissa - other->mantissa);
    const size_t by_gap = gap > 0 && gap < 1 ? (size_t)ceil(-log10(gap)) : 0;
    return by_text > by_gap ? by_text : by_gap;
}

void rtk_put_telling_digits(rtk_buffer *out, rtk_span own, rtk_span other)
{
    decimal_text number;
    decimal_text counterpart;
    if (!split_decimal(own, &number)) {
        rtk_put_bytes(out, own.data, own.size);
        return;
    }
    size_t decimals = fewest_decimals(&number);
    if (split_decimal(other, &counterpart)) {
        /* 9.9999e+07 is near 1e+08, which no cut would show. */
        const bool is_near = fabs(rtk_number_parse(own).real - rtk_number_parse(other).real) <
                             fabs(rtk_number_parse(own).real) / 100;
        size_t telling = is_near ? number.fraction.size : 0;
        if (rtk_span_equal(number.exponent, counterpart.exponent)) {
            telling = telling_decimals(&number, &counterpart);
        }
        decimals = telling > decimals ? telling : decimals;
    }
    if (decimals + strlen(omission) >= number.fraction.size) {
        rtk_put_bytes(out, own.data, own.size);
        return;
    }
    rtk_put_bytes(out, own.data, number.whole.size + 1 + decimals);
    rtk_put_string(out, omission);
    rtk_put_bytes(out, number.exponent.data, number.exponent.size);
}

static bool starts_as_number(const char *text)
{
    return text[*text == '-'] >= '0' && text[*text == '-'] <= '9';
}

size_t rtk_shared_digits(const char *one, const char *other)
{
    size_t same = 0;
    while (starts_as_number(one) && starts_as_number(other) && one[same] != '\0' &&
           one[same] != ' ' && one[same] == other[same]) {
        same++;
    }
    return same;
}
