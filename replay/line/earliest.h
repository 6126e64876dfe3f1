/* Of several cells that differ after a phase, finds the one that came to differ first. */
#ifndef RTK_EARLIEST_H
#define RTK_EARLIEST_H

#include "replay/line/target.h"

/* As rtk_line_of_write, starting from `first`, the target of the query's first cell. */
bool rtk_line_of_earliest_write(rtk_line *line, const rtk_line_query *query,
                                const rtk_target *first, const rtk_probe_log probe_logs[2],
                                rtk_error *error);

#endif
