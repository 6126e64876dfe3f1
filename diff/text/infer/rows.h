/* Fills one side's frame, or its set-up, from records. */
#ifndef RTK_TEXT_ROWS_H
#define RTK_TEXT_ROWS_H

#include "diff/text/infer/import_job.h"
#include "record/model/inputs.h"
#include "record/model/state.h"

typedef struct rtk_row_builder {
    rtk_import_job *job;
    size_t side;
    rtk_state state;
    rtk_inputs setup;
    rtk_hash_index keys; /* of the frame's rows */
    rtk_buffer order;    /* the tables of its records, where the job mixes them */
    uint64_t order_sum;  /* a hash of those, in any order */
    rtk_buffer scratch;
    rtk_buffer row_name;
} rtk_row_builder;

bool rtk_row_builder_add(rtk_row_builder *builder, const rtk_entry *entry, rtk_error *error);

/* Adds a row of RTK_TEXT_ORDER to both, if they have the same records in another order. */
bool rtk_row_builders_add_order(rtk_row_builder *left, rtk_row_builder *right, rtk_error *error);

void rtk_row_builder_clear(rtk_row_builder *builder);
void rtk_row_builder_free(rtk_row_builder *builder);

#endif
