/* From what a comparison saw, and what it could not see, to a verdict. */
#include "diff/compare/verdict.h"

rtk_verdict rtk_verdict_of(const rtk_finding *finding)
{
    if (finding->result == RTK_DIVERGED) {
        return RTK_VERDICT_DIFFERENT;
    }
    /* A gap may be what there was no memory for. */
    const bool has_gap = finding->gaps.count > 0 || finding->out_of_memory;
    return has_gap ? RTK_VERDICT_INCONCLUSIVE : RTK_VERDICT_SAME;
}

rtk_verdict rtk_verdict_join(rtk_verdict one, rtk_verdict other)
{
    return one == RTK_VERDICT_SAME || other == RTK_VERDICT_DIFFERENT ? other : one;
}

const char *rtk_result_name(const rtk_finding *finding)
{
    static const char *const names[] = {
        [RTK_IDENTICAL] = "identical", [RTK_DIVERGED] = "diverged", [RTK_REPLAYED] = "replayed"};
    return rtk_verdict_of(finding) == RTK_VERDICT_INCONCLUSIVE ? "inconclusive"
                                                               : names[finding->result];
}
