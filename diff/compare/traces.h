/* Aligns two frames' traces, so that one extra event is one difference. */
#ifndef RTK_TRACES_H
#define RTK_TRACES_H

#include "diff/finding/finding.h"

/* A line of the alignment: indices of `traces`, or RTK_UNKNOWN on a side that has nothing here. */
typedef struct rtk_trace_pair {
    int32_t index[RTK_SIDES];
    bool differs;
} rtk_trace_pair;

typedef struct rtk_alignment {
    rtk_trace *traces[RTK_SIDES]; /* their strings point into the states */
    size_t trace_count[RTK_SIDES];
    rtk_trace_pair *pairs;
    size_t pair_count;
    size_t differing;
} rtk_alignment;

/* Either state may be null. Free the alignment whatever the result. */
bool rtk_alignment_init(rtk_alignment *alignment, const rtk_state *left, const rtk_state *right,
                        rtk_error *error);
void rtk_alignment_free(rtk_alignment *alignment);

/* Whether the labels and values are the same, in the same order. */
bool rtk_traces_equal(const rtk_state *left, const rtk_state *right);

/* Lists the differing traces in the finding. After one that a side alone made, differing values
 * are left out: an extra draw displaces every later one. */
bool rtk_list_traces(rtk_finding *finding, const rtk_state *left, const rtk_state *right,
                     rtk_error *error);

#endif
