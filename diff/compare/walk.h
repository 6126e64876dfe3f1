/* Steps through the frames of two logs together, and judges each. */
#ifndef RTK_WALK_H
#define RTK_WALK_H

#include "diff/compare/cells.h"
#include "record/log/reader.h"

typedef enum rtk_frame_verdict {
    RTK_FRAME_EQUAL,
    RTK_FRAME_UNPROVEN,  /* no difference is seen, but the checksums cannot decide */
    RTK_FRAME_DIVERGED,  /* in state, traces or inputs */
    RTK_FRAME_UNSAMPLED, /* the inputs are equal, and a side has no checksum */
    RTK_FRAME_UNSETTLED, /* predicted or unfinished on a side */
    RTK_FRAME_MISSING    /* one side only has it */
} rtk_frame_verdict;

typedef struct rtk_step {
    int64_t number;
    rtk_frame_verdict verdict;
    const rtk_frame *frame[RTK_SIDES]; /* null on a side that lacks it; valid until the next step */
    bool inputs_differ;
    bool state_compared;
    bool state_differs;
    bool needed_values; /* it is unproven, and would be with full hashes too */
} rtk_step;

/* Read `logs` and `pairing`; the rest is the walk's own. */
typedef struct rtk_walk {
    rtk_log *logs[RTK_SIDES];
    rtk_pairing pairing;
    rtk_compare_options options;
    rtk_frame frames[RTK_SIDES];
    bool holds_frame[RTK_SIDES];
    bool at_end[RTK_SIDES];
    uint32_t paired_tables[RTK_SIDES];
    rtk_inputs inputs[RTK_SIDES];
} rtk_walk;

/* Starts at the first frame; the options' range is the caller's business. The two logs must be
 * distinct handles that outlive the walk. Free it whatever the result. */
bool rtk_walk_init(rtk_walk *walk, rtk_log *left, rtk_log *right,
                   const rtk_compare_options *options, rtk_error *error);
void rtk_walk_free(rtk_walk *walk);

/* Takes in what the programs have appended, which can renew the pairing. Seek afterwards. */
bool rtk_walk_refresh(rtk_walk *walk, rtk_error *error);

void rtk_walk_seek(rtk_walk *walk, int64_t frame);

/* The next frame that either side has. */
rtk_found rtk_walk_next(rtk_walk *walk, rtk_step *step, rtk_error *error);

/* The step's dumps; null for a side without one. Valid until that log's next dump is read. */
bool rtk_walk_dumps(rtk_walk *walk, const rtk_step *step, const rtk_state *states[RTK_SIDES],
                    rtk_error *error);

/* Whether two frames' hashes of a field can be compared, and show that it differs. */
bool rtk_hashes_differ(const rtk_table_pair *table, const rtk_field_pair *field,
                       const rtk_digest *left, const rtk_digest *right);

/* A side's rows of a table, by its digest. */
uint32_t rtk_pair_row_count(const rtk_table_pair *table, rtk_side side, const rtk_digest *digest);

/* How much of the step's state differs: from dumps, or else what the checksums can tell. */
bool rtk_walk_measure(rtk_walk *walk, const rtk_step *step, rtk_spread *spread, rtk_error *error);

#endif
