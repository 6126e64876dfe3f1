/* Names the row, and the value, in which a frame known only by its digest differs from a dump. */
#ifndef RTK_LOCATE_H
#define RTK_LOCATE_H

#include "record/model/digest.h"

typedef struct rtk_row_location {
    const rtk_table *table; /* null unless exactly one row differs */
    uint32_t row;
    const rtk_field *field; /* null unless that row differs in one number, proven by the checksum */
    uint64_t bits;          /* the other side's value, as rtk_rows_bits gives it */
} rtk_row_location;

/* `other` must come from a log with the same hashed tables and fields, in any order. */
bool rtk_locate(const rtk_schema *schema, const rtk_state *state, const rtk_digest *other,
                rtk_row_location *location, rtk_error *error);

#endif
