/* Compares two logs and explains the first frame that differs.
 *
 * diff/compare/verdict.h says whether what it finds is a pass.
 *
 * These are errors, never RTK_IDENTICAL: logs of different programs, no state in common, and,
 * unless a divergence comes first, damage or a recorder that failed. */
#ifndef RTK_COMPARE_H
#define RTK_COMPARE_H

#include "diff/compare/options.h"
#include "diff/finding/finding.h"
#include "record/log/reader.h"

/* Symptoms are read from dumps of the frame before a divergence, and of this many after it. */
enum { RTK_SYMPTOM_FRAMES_AFTER = 9 };

/* Initialises `finding`, which the caller frees whatever the result. Moves both logs' positions.
 * Where only one side has a dump of the frame, the other's checksum names the row and the value
 * if it can. Where both have phase notes, the finding names the phase. */
bool rtk_compare(rtk_log *left, rtk_log *right, const rtk_compare_options *options,
                 rtk_finding *finding, rtk_error *error);

/* The same in steps, for logs that are still being written. */
typedef struct rtk_comparison rtk_comparison;

/* Copies `options`. The logs must outlive the comparison. */
rtk_comparison *rtk_comparison_open(rtk_log *left, rtk_log *right,
                                    const rtk_compare_options *options, rtk_error *error);

/* Refreshes both logs and compares the final frames that are new. RTK_FOUND once they differ. */
rtk_found rtk_comparison_advance(rtk_comparison *comparison, rtk_error *error);

/* The last frame found equal so far, and the one that differs; or RTK_NO_FRAME. */
int64_t rtk_comparison_last_equal(const rtk_comparison *comparison);
int64_t rtk_comparison_diverged_at(const rtk_comparison *comparison);

/* Refreshes, compares what is left, and fills `finding` as rtk_compare does. Call it once. */
bool rtk_comparison_finish(rtk_comparison *comparison, rtk_finding *finding, rtk_error *error);

/* Accepts null. */
void rtk_comparison_close(rtk_comparison *comparison);

#endif
