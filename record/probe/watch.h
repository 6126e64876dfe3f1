/* Follows one row from capture to capture, and keeps its cell and key under watchpoints. */
#ifndef RTK_PROBE_WATCH_H
#define RTK_PROBE_WATCH_H

#include "record/probe/machine.h"
#include "record/probe/probe.h"

/* Where a field of consecutive rows lies. */
typedef struct rtk_strip {
    uint64_t address;
    uint64_t stride;
    uint32_t size;
} rtk_strip;

typedef struct rtk_row_range {
    uint32_t first_row;
    uint32_t count;
    rtk_strip cells;
    rtk_strip keys;
} rtk_row_range;

typedef struct rtk_watch {
    const rtk_probe_host *host;
    rtk_watch_request request;
    rtk_watchpoints *watchpoints; /* null where there are none */
    uint64_t anchors[RTK_ANCHORS];
    const rtk_table *table;
    const rtk_field *field;
    const rtk_field *key;
    rtk_row_range *ranges; /* of the capture under way */
    size_t range_count;
    size_t range_capacity;
    bool ranges_lost;
    uint64_t deepest_stack; /* during a handover */
    bool sighted;           /* `next` holds a capture that no mark has taken */
    rtk_mark next;
    rtk_region witnesses[RTK_WITNESSES]; /* where the latest capture has them, or would */
    rtk_buffer marks;
    uint32_t mark_count;
} rtk_watch;

/* The host, the request's names and the watchpoints must outlive the watch. */
void rtk_watch_init(rtk_watch *watch, const rtk_probe_host *host, const rtk_watch_request *request,
                    rtk_watchpoints *watchpoints);
void rtk_watch_free(rtk_watch *watch);

void rtk_watch_rows(rtk_watch *watch, const rtk_handover *handover);
void rtk_watch_captured(rtk_watch *watch, const rtk_tables *tables);

/* A phase has ended: if its state was dumped, marks it and moves the watchpoints with the row. */
void rtk_watch_mark(rtk_watch *watch, const char *phase);

/* A frame has ended with this phase. Writes the note if `report`, and starts afresh. */
void rtk_watch_end(rtk_watch *watch, const char *phase, bool report);

#endif
