/* Values as text and as numbers. `bits` is as rtk_rows_bits gives it. */
#ifndef RTK_VALUE_H
#define RTK_VALUE_H

#include "record/model/rows.h"

typedef enum rtk_notation {
    RTK_DECIMAL, /* exact: floats read back to the same bits, and enums go by name */
    RTK_HEX,
    RTK_BITS
} rtk_notation;

/* Each appends to `out`, with no NUL. A string comes as it is, so escape it; a blob is in hex. */
void rtk_put_number(rtk_buffer *out, const rtk_field *field, uint64_t bits, rtk_notation notation);
void rtk_put_cell(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const rtk_field *field,
                  rtk_notation notation);

/* The integer behind fixed point or an enum, or a float's bits; nothing for other types. */
void rtk_put_raw(rtk_buffer *out, const rtk_field *field, uint64_t bits);

/* A row's key fields as declared, joined by commas; or its index if the table has no key. */
void rtk_put_key(rtk_buffer *out, const rtk_rows *rows, uint32_t row);

/* `table[key].field`, without the key or the field if that is null. */
void rtk_put_cell_name(rtk_buffer *out, const char *table, const char *key, const char *field);

/* Whether it is the set-up input in which a game under --tick keeps its description, a byte to a
 * row; and that text. */
bool rtk_is_logged_description(const rtk_table *table);
void rtk_put_logged_description(rtk_buffer *out, const rtk_rows *rows);

/* Whether it is an integer, a boolean or an enum. */
bool rtk_type_is_integer(retick_type type);

/* The nearest double to a number of any type. */
double rtk_number_value(const rtk_field *field, uint64_t bits);

/* How many floats of this type lie from one to the other; UINT64_MAX if either is NaN. */
uint64_t rtk_ulps_apart(retick_type type, uint64_t left_bits, uint64_t right_bits);

#endif
