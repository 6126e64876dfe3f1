/* The steps that led to a difference in code that the sides do not share. Not for other callers. */
#ifndef RTK_ROOT_SLICE_H
#define RTK_ROOT_SLICE_H

#include "replay/root/search.h"

typedef enum rtk_slice_role {
    RTK_SLICE_DATA,    /* it went into the value */
    RTK_SLICE_CONTROL, /* into an address, or into a branch on the way */
    RTK_SLICE_ROLES
} rtk_slice_role;

typedef struct rtk_slice_step {
    rtk_step step;
    uint32_t user; /* the index of the step that it fed, plus one; zero for a seed or a branch */
    rtk_slice_role role;
    uint64_t value;
    bool has_value;
    bool is_computed; /* it did more than move a value */
    uint8_t widened;  /* if it only extended a value whose top bit is set, from how many bytes */
    bool is_shared;   /* the other side had the value too, so the slice ends here */
} rtk_slice_step;

typedef struct rtk_slice {
    rtk_difference seeds; /* whose `before` are the steps that it starts from */
    RTK_LIST(rtk_slice_step) steps[2];
    bool has_leads;
    bool is_cut_short;
    bool has_lone_input; /* a variable went into the value that the other side was not seen to read
                          */
} rtk_slice;

/* ---- cells.c ---- */

/* Whether the other side is unlikely to have a value by chance. */
bool rtk_is_rare(uint64_t value, uint64_t size);

typedef enum rtk_cell_verdict {
    RTK_CELL_EQUAL,
    RTK_CELL_UNTOUCHED, /* by the other side, which may have read another one */
    RTK_CELL_UNDECIDED,
    RTK_CELL_MAY_DIFFER,
    RTK_CELL_DIFFERS
} rtk_cell_verdict;

/* Judges the value that a step with no partner read from a cell. If that differs or may, `lead` is
 * where the cell first did. */
rtk_cell_verdict rtk_judge_cell(rtk_log_pair *pair, uint32_t side, rtk_step read,
                                const rtk_location where[2], uint64_t value, rtk_difference *lead);

/* ---- blame.c ---- */

/* Proposes the line of the slice at which the code is likeliest to differ. With leads that go
 * further back, only a line whose source differs is proposed, to fall back on. */
void rtk_blame_code(rtk_search *search, const rtk_lead *lead, const rtk_slice *slice);

#endif
