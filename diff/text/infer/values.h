/* What was seen of a column's values, and the type in which no two different ones become equal. */
#ifndef RTK_TEXT_VALUES_H
#define RTK_TEXT_VALUES_H

#include "diff/compare/options.h"
#include "diff/text/forms/batch.h"
#include "record/model/schema.h"

/* Each is set if any value is so. */
enum {
    RTK_SAW_WHOLE = 1 << 0,
    RTK_SAW_REAL = 1 << 1,
    RTK_SAW_WORD = 1 << 2, /* neither a number, nor one as a spreadsheet displays it, nor a gap */
    RTK_SAW_DISPLAYED = 1 << 3,
    RTK_SAW_EMPTY = 1 << 4,
    RTK_SAW_NULL = 1 << 5,
    RTK_SAW_NAN = 1 << 6,
    RTK_SAW_STRING = 1 << 7,
    RTK_SAW_NEGATIVE = 1 << 8,
    RTK_SAW_HUGE = 1 << 9,       /* beyond a signed integer */
    RTK_SAW_INEXACT = 1 << 10,   /* with digits that a double lacks */
    RTK_SAW_PADDED = 1 << 11,    /* 007 */
    RTK_SAW_LAST_ZERO = 1 << 12, /* 1.50 */
    RTK_SAW_NOT_HEX = 1 << 13,
    RTK_SAW_HEX_LOWER = 1 << 14,
    RTK_SAW_HEX_UPPER = 1 << 15,
    RTK_SAW_DIGIT = 1 << 16,
    RTK_SAW_NOT_BOOLEAN = 1 << 17,
    RTK_SAW_NOT_SINGLE = 1 << 18, /* that no 32-bit float prints as */
    RTK_SAW_BARE = 1 << 19        /* not a string */
};

typedef struct rtk_values {
    uint64_t count;
    uint32_t seen;
    int32_t most_digits; /* of reals, as are the next two */
    int32_t most_decimals;
    bool decimals_vary;
    uint64_t first_word_line;
} rtk_values;

/* How a column's values are put in a field. */
typedef struct rtk_column_type {
    retick_type type;
    bool folds_case;     /* the rest are for text: hex digits, or true and false */
    bool keeps_numbers;  /* as they were written; otherwise equal ones are written one way */
    bool quotes_strings; /* it has both 1 and "1" */
    bool marks_absence;  /* it has empty text too, so a missing value needs a word */
} rtk_column_type;

void rtk_values_add(rtk_values *values, const rtk_text_cell *cell);
void rtk_values_merge(rtk_values *all, const rtk_values *more);

/* `sides` are two dumps' values. `like` is the type that is wanted if it fits, or zero. */
rtk_column_type rtk_values_type(const rtk_values sides[2], bool has_absent, retick_type like,
                                bool rounds);

/* The text to keep for a cell, which may lie in `scratch`. `precision` may be null. */
rtk_span rtk_values_text(const rtk_column_type *type, const rtk_text_cell *cell,
                         const rtk_precision *precision, rtk_buffer *scratch);

#endif
