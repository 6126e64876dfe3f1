/* The words of each gap: what was not compared, and what settles it. Whether there is a gap is for
 * diff/compare/verdict.c to say. Each function reads the finding's counts and sides. */
#ifndef RTK_GAPS_H
#define RTK_GAPS_H

#include "diff/finding/finding.h"

void rtk_gap_other_start(rtk_finding *finding);
void rtk_gap_other_end(rtk_finding *finding);
void rtk_gap_cut_baseline(rtk_finding *finding);
void rtk_gap_lost_frames(rtk_finding *finding, int64_t first_lost);
void rtk_gap_first_frame_only(rtk_finding *finding);
void rtk_gap_unconfirmed(rtk_finding *finding, uint64_t count);
void rtk_gap_no_rows(rtk_finding *finding);

/* `other` is what it may have been renamed to or from, or null. */
void rtk_gap_omission(rtk_finding *finding, const rtk_omission *omission,
                      const rtk_omission *other);

/* `needs_values`: not even full hashes would decide. */
void rtk_gap_undecided(rtk_finding *finding, bool needs_values);

/* Every run left out a frame that the log which they replayed has. */
void rtk_gap_frame_not_run(rtk_finding *finding, int64_t frame);
void rtk_gap_experiment(rtk_finding *finding, const char *name, const char *reason);

/* The evidence of RTK_SYMPTOM_FRAME_MISSING, in the finding's memory. */
const char *rtk_skipped_frame_evidence(rtk_finding *finding, rtk_side side, int64_t frame);

/* A finding's first gap as an error, for where the finding itself is not shown. */
void rtk_say_gaps(rtk_error *error, const rtk_finding *finding);

/* A program lacks an input table, or with `field` a field of one, that a log has. `new_name` is
 * what the program may call it now, or null. */
void rtk_say_lost_input(rtk_error *error, const char *program, const char *log, const char *table,
                        const char *field, const char *new_name);

#endif
