/* Numbers as dumps print them: their value, and how many digits were spent on it. */
#ifndef RTK_TEXT_NUMBER_H
#define RTK_TEXT_NUMBER_H

#include "record/base/bytes.h"

typedef enum rtk_number_kind {
    RTK_NOT_A_NUMBER,
    RTK_NUMBER_WHOLE,  /* digits only, within 64 bits */
    RTK_NUMBER_REAL,   /* with a point or an exponent */
    RTK_NUMBER_SPECIAL /* an infinity or a NaN */
} rtk_number_kind;

typedef struct rtk_number {
    rtk_number_kind kind;
    bool negative;
    bool padded;        /* a whole number with leading zeros */
    uint64_t magnitude; /* of a whole number */
    double real;        /* of every kind */
    int32_t digits;     /* significant ones as printed; none for zero */
    int32_t decimals;   /* the last digit is worth ten to the minus this */
} rtk_number;

/* Whole numbers up to this are exact as doubles. */
#define RTK_EXACT_IN_DOUBLE ((uint64_t)1 << 53)

enum { RTK_NUMBER_SIZE = 40 };

/* All of `text` must be the number. */
rtk_number rtk_number_parse(rtk_span text);

static inline bool rtk_is_number(rtk_span text)
{
    return rtk_number_parse(text).kind != RTK_NOT_A_NUMBER;
}

/* Whether text is a number as a spreadsheet displays one: 1,234.5 or 1 234,5 or (12) or 12- or $5.
 */
bool rtk_is_displayed_number(rtk_span text);

/* The significant digits of a number's text, without sign, point or exponent. Gives their count. */
size_t rtk_number_digits(rtk_span text, char *digits, size_t room);

/* Whether it has digits that its double lacks, as a long double or a decimal type prints them. */
bool rtk_number_exceeds_double(const rtk_number *number, rtk_span text);

/* Whether it is an integer of 64 signed bits, however it is spelled. */
bool rtk_number_to_integer(const rtk_number *number, int64_t *integer);

/* The fewest digits that read back as `value`, or as its float if `single`. */
rtk_span rtk_number_print(double value, bool single, char text[RTK_NUMBER_SIZE]);

/* The same for a finite value, trying from `least_digits` up. */
rtk_span rtk_float_print(double value, bool single, int least_digits, char text[RTK_NUMBER_SIZE]);

/* The double nearest to mantissa times ten to the exponent. */
double rtk_decimal_value(uint64_t mantissa, int32_t exponent);

#endif
