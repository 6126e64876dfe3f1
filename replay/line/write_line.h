/* The line of the write that first gave a cell a different value. */
#ifndef RTK_WRITE_LINE_H
#define RTK_WRITE_LINE_H

#include "replay/line/target.h"

/* Re-runs the sides. Leaves the line's kind unknown, and explains, if no write can be shown. */
bool rtk_line_of_write(rtk_line *line, const rtk_line_query *query, const rtk_target *target,
                       const rtk_probed probed[2], rtk_error *error);

#endif
