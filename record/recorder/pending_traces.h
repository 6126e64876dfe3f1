/* A frame's pending traces are those made since the frame before it ended. A rollback does not run
 * that code again, so they are kept for each frame within its reach, and handed back. */
#ifndef RTK_PENDING_TRACES_H
#define RTK_PENDING_TRACES_H

#include "record/base/bytes.h"

typedef struct rtk_pending_traces {
    rtk_buffer entries; /* with rising frames; a frame without traces has none */
    size_t oldest;      /* the offset of the first that is still needed */
} rtk_pending_traces;

/* Keeps the traces made between the frames `after` and `frame`, and forgets those of frames before
 * `reach`. False if there is no memory. */
bool rtk_pending_traces_add(rtk_pending_traces *pending, int64_t after, int64_t frame,
                            rtk_span traces, int64_t reach);

/* Forgets the traces of later frames, and returns this frame's, valid until the next call. */
rtk_span rtk_pending_traces_roll_back(rtk_pending_traces *pending, int64_t frame);

#endif
