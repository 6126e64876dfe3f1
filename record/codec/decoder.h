/* Turns the encoder's bytes back into dumps, each in the place of the one before. */
#ifndef RTK_DECODER_H
#define RTK_DECODER_H

#include "record/codec/plan.h"
#include "record/kernels/kernels.h"
#include "record/model/state.h"

/* Zeroed, it uses malloc and the fastest kernels. */
typedef struct rtk_decoder {
    const rtk_kernels *kernels;
    rtk_plan *plans; /* by table index */
    size_t plan_capacity;
    rtk_rows spare; /* its allocator serves the plans too */
} rtk_decoder;

/* `state` holds the dump before, or is cleared for a keyframe. After a failure it must be cleared.
 */
bool rtk_decode(rtk_decoder *decoder, const rtk_schema *schema, rtk_span encoded, rtk_state *state,
                rtk_error *error);

void rtk_decoder_free(rtk_decoder *decoder);

#endif
