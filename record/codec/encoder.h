/* Turns a dump into bytes, given the dump before it. docs/format.md has the encoding. */
#ifndef RTK_ENCODER_H
#define RTK_ENCODER_H

#include "record/codec/align.h"
#include "record/codec/plan.h"
#include "record/model/state.h"

typedef struct rtk_table_plans {
    rtk_plan key;
    rtk_plan delta;
    uint32_t dumps_since_start; /* those with enough rows to search */
    bool delta_sent;            /* since the last keyframe or search */
} rtk_table_plans;

typedef struct rtk_encoder {
    const retick_allocator *allocator;
    const rtk_kernels *kernels;
    rtk_table_plans *plans; /* by table index */
    size_t plan_capacity;
    rtk_rows picked;
    rtk_rows picked_base;
    rtk_key_map key_map;
    uint64_t packed_bytes; /* written bit-packed so far, which zstd cannot shrink much */
} rtk_encoder;

void rtk_encoder_init(rtk_encoder *encoder, const retick_allocator *allocator,
                      const rtk_kernels *kernels);
void rtk_encoder_free(rtk_encoder *encoder);

/* Appends `state` to `out`. `base` is the dump encoded last, and is left in disorder; null makes a
 * keyframe. */
bool rtk_encode(rtk_encoder *encoder, const rtk_state *state, rtk_tables *base, rtk_buffer *out,
                rtk_error *error);

#endif
