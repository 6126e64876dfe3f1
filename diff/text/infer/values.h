/* What the values of one column of one dump were like. */
#ifndef RTK_TEXT_VALUES_H
#define RTK_TEXT_VALUES_H

#include "diff/text/forms/batch.h"
#include "support/text/number.h"

typedef enum rtk_digit_kind { RTK_SIGNIFICANT, RTK_DECIMALS, RTK_DIGIT_KINDS } rtk_digit_kind;

/* Counts of digits from zero up; the last stands for that many and more. */
enum { RTK_DIGIT_COUNTS = 19 };

typedef struct rtk_digit_counts {
    uint64_t count[RTK_DIGIT_KINDS][RTK_DIGIT_COUNTS];
    bool came_after_longer[RTK_DIGIT_KINDS][RTK_DIGIT_COUNTS]; /* when it first came */
    uint8_t longest[RTK_DIGIT_KINDS];
    /* Of a sample of the values that go on past each count: those that do so by a hair, as 0.5001
     * and 0.4999 go past one decimal. */
    uint16_t sampled[RTK_DIGIT_KINDS][RTK_DIGIT_COUNTS];
    uint16_t by_a_hair[RTK_DIGIT_KINDS][RTK_DIGIT_COUNTS];
    uint16_t shorter_first[RTK_DIGIT_COUNTS]; /* sampled fractions before any of more digits */
    bool has_fixed_width;                     /* decimals end in a zero, as in 0.250 */
} rtk_digit_counts;

/* Ways of printing 32-bit floats. Under each, different numbers are different floats. */
enum { RTK_SINGLE_EXACT = 1, RTK_SINGLE_NINE = 2, RTK_SINGLE_SHORTEST = 4, RTK_SINGLE_ANY = 7 };

typedef struct rtk_values {
    uint64_t present;
    uint64_t blanks; /* empty, or JSON's null */
    uint64_t wholes;
    uint64_t reals; /* infinities and NaN too */
    uint64_t words;
    uint64_t displayed; /* words that are numbers in a display format, before any other word */
    uint64_t first_word_line;
    uint64_t first_blank_line;
    bool has_empty;
    bool has_null;
    bool has_nan;
    bool has_negative;
    bool has_negative_zero;
    bool has_huge;     /* a whole number past 63 bits */
    bool has_inexact;  /* one that no double holds */
    bool has_fraction; /* a real number that is not an integer */
    bool has_long;     /* one with more digits than its double has */
    bool has_padded;
    bool has_quoted; /* in JSON, a string that spells a number, a boolean or null */
    bool has_bare;
    bool has_non_hex;
    bool has_lower;
    bool has_upper;
    bool has_non_boolean;
    uint8_t boolean_cases; /* a bit for each of true, True and TRUE */
    uint8_t not_single;    /* the ways that some value rules out */
    int32_t most_digits;   /* in a real number */
    rtk_digit_counts *digits;
} rtk_values;

/* `number` is the cell's, or no number if the cell is a string. False if memory ran out. */
bool rtk_values_add(rtk_values *values, const rtk_text_cell *cell, const rtk_number *number,
                    rtk_arena *arena);

/* Adds all but the digit counts of `from`. */
void rtk_values_merge(rtk_values *values, const rtk_values *from);

/* Whether a string would be a value of another type without its quotes. */
bool rtk_cell_is_quoted_value(const rtk_text_cell *cell);

static inline rtk_number rtk_cell_number(const rtk_text_cell *cell)
{
    return cell->is_string ? (rtk_number){0} : rtk_number_parse(cell->value);
}

#endif
