/* Notices what happens to recorded state between two frames: fields that change, and traces. */
#ifndef RTK_PROBE_BETWEEN_H
#define RTK_PROBE_BETWEEN_H

#include "record/probe/probe.h"

/* Zero it and set `host`. */
typedef struct rtk_between {
    const rtk_probe_host *host;
    rtk_digest ended;                /* as the last frame left the state */
    uint64_t noted[RTK_MAX_BETWEEN]; /* each field and each stack is noted once */
    uint32_t noted_count;
} rtk_between;

void rtk_between_end(rtk_between *between, const rtk_digest *digest);
void rtk_between_begin(rtk_between *between, const rtk_digest *digest);
void rtk_between_trace(rtk_between *between, int64_t last_frame, uint64_t innermost);
void rtk_between_free(rtk_between *between);

#endif
