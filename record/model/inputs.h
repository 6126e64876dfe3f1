/* The inputs of one frame, or the set-up: what each retick_input call was given, in order. */
#ifndef RTK_INPUTS_H
#define RTK_INPUTS_H

#include "record/model/rows.h"

/* The set-up input in which a log of --tick keeps the description that its state was taken by. */
#define RTK_DESCRIPTION_INPUT "(description)"

/* Calls that logged no row are not kept; `ordinal` says where the others fall. */
typedef struct rtk_input_call {
    const rtk_table *table;
    uint32_t ordinal; /* how many calls on this table came earlier in the frame */
    uint32_t first_row;
    uint32_t row_count;
} rtk_input_call;

typedef struct rtk_inputs {
    rtk_tables tables; /* each table's rows from all its calls */
    rtk_input_call *calls;
    size_t call_count;
    size_t call_capacity;
} rtk_inputs;

/* Adds a call with `row_count` zeroed rows. Returns the table's rows, of which they are the last,
 * or null. A table's ordinals must rise. */
rtk_rows *rtk_inputs_add(rtk_inputs *inputs, const rtk_table *table, uint32_t ordinal,
                         size_t row_count, rtk_error *error);

uint64_t rtk_inputs_row_count(const rtk_inputs *inputs);

/* Appends one call, or all of them, in the log's encoding. */
void rtk_input_call_encode(const rtk_inputs *inputs, const rtk_input_call *call, rtk_buffer *out);
void rtk_inputs_encode(const rtk_inputs *inputs, rtk_buffer *out);

/* Replaces `inputs` with what an rtk_frame or the set-up holds. */
bool rtk_inputs_decode(rtk_inputs *inputs, const rtk_schema *schema, rtk_span encoded,
                       rtk_error *error);

void rtk_inputs_clear(rtk_inputs *inputs);
void rtk_inputs_free(rtk_inputs *inputs);

#endif
