/* The one place that decides whether a command passes, for diff, replay, verify, bisect, hunt,
 * minimize and triage. A pass means that all that the user asked to compare was compared, and is
 * equal. */
#ifndef RTK_VERDICT_H
#define RTK_VERDICT_H

#include "diff/compare/coverage.h"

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

/* Adds the gaps that a comparison left. The finding must have its result, counts, sides and
 * omissions. */
void rtk_verdict_find_gaps(const rtk_coverage *coverage, const rtk_walk *walk,
                           rtk_finding *finding);

/* Whether it is a difference that `side` lacks a frame between two that it has. */
bool rtk_verdict_counts_skips(const rtk_walk *walk, rtk_side side);

/* As JSON spells it: "identical", "replayed", "diverged" or "inconclusive". */
const char *rtk_result_name(const rtk_finding *finding);

#endif
