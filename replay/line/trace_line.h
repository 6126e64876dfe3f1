/* The line of the first trace that differs. */
#ifndef RTK_TRACE_LINE_H
#define RTK_TRACE_LINE_H

#include "diff/finding/finding.h"
#include "replay/line/probe_log.h"

/* The side that made the trace; of two, the suspect, unless only the other has call stacks. */
uint32_t rtk_trace_side(const rtk_trace_change *change, const rtk_probe_log probe_logs[2],
                        uint32_t suspect);

bool rtk_line_of_trace(rtk_line *line, const rtk_line_query *query,
                       const rtk_probe_log probe_logs[2], const rtk_trace_change *change,
                       rtk_error *error);

#endif
