/* The line of the write that first gave a cell a different value. */
#ifndef RTK_WRITE_LINE_H
#define RTK_WRITE_LINE_H

#include "replay/line/target.h"

/* Re-runs the sides. The line's site says why, if no write can be shown.
 * `earlier` gets a bit for each of the target's witnesses that differed already at that write. */
bool rtk_line_of_write(rtk_line *line, const rtk_line_query *query, const rtk_target *target,
                       const rtk_probe_log probe_logs[2], uint32_t *earlier, rtk_error *error);

#endif
