/* Adds a dump's entries to a frame's state, or to the set-up, as the plan says. */
#ifndef RTK_TEXT_ROWS_H
#define RTK_TEXT_ROWS_H

#include "diff/text/infer/import_job.h"
#include "record/model/inputs.h"

typedef struct rtk_row_builder {
    rtk_study *study;
    size_t side;
    rtk_state state;
    rtk_inputs setup;
    rtk_buffer scratch;
    rtk_buffer checksum; /* of the frame, as the game wrote it; or empty */
    rtk_entry checksum_entry;
    uint64_t checked_hash; /* of the records since */
} rtk_row_builder;

bool rtk_row_builder_add(rtk_row_builder *builder, const rtk_entry *entry, rtk_error *error);

/* Ends a frame. The games' checksums follow from its records, and would make two differences of
 * one; so they become traces only if nothing else differs. */
bool rtk_row_builders_check(rtk_row_builder *left, rtk_row_builder *right, rtk_error *error);

void rtk_row_builder_free(rtk_row_builder *builder);

#endif
