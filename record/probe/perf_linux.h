/* Hardware write breakpoints through perf_event_open, which raise SIGTRAP on the writing thread. */
#ifndef RTK_PROBE_PERF_H
#define RTK_PROBE_PERF_H

#include "record/probe/machine.h"

typedef struct rtk_perf {
    const retick_allocator *allocator;
    int *events; /* one for each slot of each thread */
    size_t count;
    size_t capacity;
} rtk_perf;

/* Watches aligned regions on every thread, and on the threads that they start. Returns 0, or an
 * errno with nothing watched. */
int rtk_perf_arm(rtk_perf *perf, const rtk_region slots[RTK_SLOTS]);

/* Safe in a signal handler. */
void rtk_perf_pause(const rtk_perf *perf);

/* Stops watching. Returns the most writes that any one event counted. */
uint64_t rtk_perf_disarm(rtk_perf *perf);

/* Whether a SIGTRAP is perf's; if so, gives the address after the writing instruction. */
bool rtk_perf_signal(int code, const void *context, uint64_t *instruction);

#endif
