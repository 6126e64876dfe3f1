/* Of a run of traces from one line, such as a generator's, finds the one that only one side made.
 */
#ifndef RTK_EXTRA_TRACE_H
#define RTK_EXTRA_TRACE_H

#include "replay/line/probe_log.h"

typedef struct rtk_extra_trace {
    uint64_t index;        /* among the frame's traces */
    bool is_certain;       /* otherwise it is one of several with different stacks */
    uint32_t shared_depth; /* the innermost calls that those have in common */
} rtk_extra_trace;

/* `last` is the index of the trace that is left over on `side` when the values are paired. */
bool rtk_extra_trace_find(rtk_extra_trace *extra, const rtk_probe_log probe_logs[2],
                          rtk_symbols symbols[2], uint32_t side, uint64_t last, rtk_error *error);

#endif
