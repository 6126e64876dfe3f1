/* The steps from a frame that differs to a whole finding. */
#ifndef RTK_EXPLAIN_H
#define RTK_EXPLAIN_H

#include "diff/compare/projection.h"
#include "diff/compare/walk.h"

/* What is known of the first frame that differs. */
typedef struct rtk_bad_frame {
    rtk_walk *walk;
    rtk_finding *finding;
    rtk_digest digests[RTK_SIDES];
    uint64_t serials[RTK_SIDES];
    bool state_differs;
    bool inputs_differ;

    /* The values, where they are known. One side's may have been worked out from the other's dump
     * and its own checksum; both then have the dump's schema, and `pairing` is `own_pairing`. */
    const rtk_pairing *pairing;
    rtk_state now[RTK_SIDES];
    bool has_now[RTK_SIDES];
    rtk_state before[RTK_SIDES]; /* the state that the frame began with */
    bool has_before[RTK_SIDES];
    rtk_pairing own_pairing;
    rtk_projection projection; /* of a lone dump, where the schemas differ */

    bool is_start;      /* it is the first frame of both runs */
    bool start_differs; /* and their states differed before it began */
} rtk_bad_frame;

/* Fills in all that the logs say about the finding's first frame. If the set-up differs, the
 * finding lists that and has that symptom already. */
bool rtk_explain(rtk_walk *walk, rtk_finding *finding, rtk_error *error);

/* Its steps, in order. Each of the last two moves the walk. */
bool rtk_explain_from_checksums(rtk_bad_frame *bad_frame, rtk_error *error);
bool rtk_explain_phase(rtk_bad_frame *bad_frame, rtk_error *error);
bool rtk_explain_symptom(rtk_bad_frame *bad_frame, rtk_error *error);
bool rtk_explain_spread(rtk_bad_frame *bad_frame, rtk_error *error);

#endif
