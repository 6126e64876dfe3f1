/* What the differences of the first bad frame have in common: the evidence for its symptom. */
#ifndef RTK_TRAITS_H
#define RTK_TRAITS_H

#include "diff/compare/explain.h"

/* A cell by name, in the finding's memory; the table is null if there is none. */
typedef struct rtk_named_cell {
    const char *table;
    const char *key;
    const char *field;
} rtk_named_cell;

typedef struct rtk_traits {
    rtk_tally tally;
    uint64_t signed_zeros;
    uint64_t drifted; /* float cells a few ULP apart, signed zeros among them */
    uint64_t most_ulps;
    bool drift_cancels; /* some are close only at the scale of the value they came from */

    bool has_generator;       /* the schema marks a field RETICK_RNG */
    rtk_named_cell generator; /* one that differs in a row which is not new */
    const char *permuted;     /* a table with the same rows in another order or under other keys */
    bool all_permuted;        /* every table that differs is such */
    uint64_t swapped_rows;    /* with two fields exchanged */
    rtk_named_cell swapped;   /* the first of them, */
    const char *swapped_with;
    bool swapped_changes; /* and whether it was their changes, not their values */
    uint64_t new_rows;
} rtk_traits;

/* Both sides' values must be known. */
bool rtk_traits_gather(rtk_traits *traits, const rtk_bad_frame *bad_frame, rtk_error *error);

/* The same changes, made on a later frame by one side. */
typedef struct rtk_shift {
    int64_t frame;  /* or RTK_NO_FRAME if there is no such frame */
    rtk_side first; /* the side that was early, if that can be told */
    rtk_named_cell place;
} rtk_shift;

/* Reads the frames after the bad frame's, which moves the walk. */
bool rtk_shift_find(rtk_shift *shift, const rtk_bad_frame *bad_frame, rtk_error *error);

/* Whether two numbers of a field changed by the same amount: `one` from `one_before`, and so on. */
bool rtk_same_change(const rtk_field *field, uint64_t one_before, uint64_t one,
                     uint64_t other_before, uint64_t other);

#endif
