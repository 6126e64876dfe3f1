/* The steps of a bisection that have files of their own. Not for other callers. */
#ifndef RTK_BISECT_STEPS_H
#define RTK_BISECT_STEPS_H

#include "replay/bisect/bisect.h"
#include "replay/line/probe_log.h"

/* Follows the first runs' finding with re-runs, and replaces it with what their dumps show. Sets
 * `*probed` if the finding's frame is the one whose phases the dump logs hold. */
bool rtk_bisection_narrow(rtk_bisection *bisection, bool *probed, rtk_error *error);

/* Fills in the finding's stack, write and source, or the reason why there are none. */
bool rtk_bisection_find_line(rtk_bisection *bisection, rtk_error *error);

/* Fills in the finding's chain and root, or the reason why there are none. `is_probed` is as
 * rtk_bisection_narrow set it. */
void rtk_bisection_find_root(rtk_bisection *bisection, bool is_probed);

/* Null if the side can be traced, as far as its files tell. */
const char *rtk_tracing_obstacle(const rtk_probe_log *log, const char *name, rtk_finding *finding);

#endif
