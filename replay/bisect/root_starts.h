/* Picks the cells of a frame from which to search for its root. */
#ifndef RTK_ROOT_STARTS_H
#define RTK_ROOT_STARTS_H

#include "replay/line/probe_log.h"
#include "replay/root/root.h"

/* Fills in the query's starts, the likeliest first. Their texts live in the finding. */
void rtk_choose_root_starts(rtk_root_query *query, const rtk_probe_log logs[RTK_SIDES],
                            const rtk_divergence *first, rtk_finding *finding);

#endif
