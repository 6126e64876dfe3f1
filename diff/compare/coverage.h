/* What a comparison covered, and the sentences that say what it did not. */
#ifndef RTK_COVERAGE_H
#define RTK_COVERAGE_H

#include "diff/compare/walk.h"

typedef struct rtk_coverage {
    uint64_t compared; /* frames whose state was */
    uint64_t unproven;
    uint64_t with_inputs;
    uint64_t unsettled;
    uint64_t missing; /* between the first and last frames that both logs have */
    int64_t first_missing;
    int64_t first_compared;
    int64_t last_compared;

    /* The holes that missing frames leave between the frames that both have. */
    uint64_t hole; /* the length of the current one */
    uint64_t longest_hole;
    uint64_t longest_hole_count;

    bool needed_values;
    bool left_crashed; /* its last frame is one that it began and did not end */
    bool saw_traces;
    bool saw_rows; /* in a table that is compared */
} rtk_coverage;

void rtk_coverage_init(rtk_coverage *coverage);
void rtk_coverage_add(rtk_coverage *coverage, const rtk_pairing *pairing, const rtk_step *step);

/* Fills in the finding's counts, sides, omissions, gaps and remarks, and `complete`. Its result
 * must be set. Fails where finding no difference would mean nothing. */
bool rtk_coverage_report(const rtk_coverage *coverage, const rtk_walk *walk, rtk_finding *finding,
                         rtk_error *error);

#endif
