/* The one place that decides whether a command passes, for diff, replay, verify, bisect, hunt,
 * minimize and triage. A pass means that all that the user asked to compare was compared, and is
 * equal. */
#ifndef RTK_VERDICT_H
#define RTK_VERDICT_H

#include "diff/finding/finding.h"

/* The values are the exit codes. */
typedef enum rtk_verdict {
    RTK_VERDICT_SAME = 0,
    RTK_VERDICT_DIFFERENT = 1,
    RTK_VERDICT_INCONCLUSIVE = 2 /* no difference was seen, but the finding has a gap */
} rtk_verdict;

/* A difference decides, whatever else is wrong. Without one, any gap denies a pass. */
rtk_verdict rtk_verdict_of(const rtk_finding *finding);

/* The verdict of two things together, by the same rule. */
rtk_verdict rtk_verdict_join(rtk_verdict one, rtk_verdict other);

/* As JSON spells it: "identical", "replayed", "diverged" or "inconclusive". */
const char *rtk_result_name(const rtk_finding *finding);

#endif
