/* The rows of one frame of an export, gathered until the frame is whole. */
#ifndef RTK_TEXT_STAGING_H
#define RTK_TEXT_STAGING_H

#include "diff/text/export/cells.h"
#include "diff/text/export/manifest.h"
#include "diff/text/forms/batch.h"
#include "diff/text/index.h"
#include "record/model/inputs.h"

typedef struct rtk_staging {
    const rtk_manifest *manifest;
    rtk_export_format format;
    bool add_lines;

    rtk_state state; /* without its traces, which are among the extras */
    bool has_state;
    rtk_tables extras;
    rtk_tables input_rows;
    struct rtk_staged_input *inputs;
    size_t input_count;
    size_t input_capacity;
    rtk_inputs calls;
    rtk_hash_index keys;
    rtk_buffer scratch;
} rtk_staging;

/* The record's frame has been taken out of it. */
bool rtk_staging_add(rtk_staging *staging, const rtk_record *record, rtk_error *error);

/* Replaces `out` with the gathered inputs, in the log's encoding. */
bool rtk_staging_encode_inputs(rtk_staging *staging, rtk_buffer *out, rtk_error *error);

void rtk_staging_clear(rtk_staging *staging);
void rtk_staging_free(rtk_staging *staging);

#endif
