/* Finds bytes of a row that no field covers, yet change from one capture to the next. */
#ifndef RTK_PROBE_UNWATCHED_H
#define RTK_PROBE_UNWATCHED_H

#include "record/probe/probe.h"

typedef struct rtk_unwatched {
    const rtk_probe_host *host;
    struct rtk_table_bytes *tables; /* by table index */
    size_t capacity;
    bool failed; /* out of memory */
} rtk_unwatched;

void rtk_unwatched_rows(rtk_unwatched *unwatched, const rtk_handover *handover, int64_t frame);
void rtk_unwatched_captured(rtk_unwatched *unwatched);

/* Writes the note, unless memory ran out, and frees all. */
void rtk_unwatched_finish(rtk_unwatched *unwatched);

#endif
