/* What two slices say about each line that they pass through. Not for other callers. */
#ifndef RTK_ROOT_EVIDENCE_H
#define RTK_ROOT_EVIDENCE_H

#include "replay/root/slice.h"

typedef enum rtk_evidence_kind {
    RTK_EVIDENCE_WRONG_VALUE,    /* it computed a value that the other side's slice lacks */
    RTK_EVIDENCE_FIRST_WRONG,    /* from inputs that are not such */
    RTK_EVIDENCE_EARLIEST_WRONG, /* and before any other line did */
    RTK_EVIDENCE_OTHER_INPUT,    /* it used a value that the other side had too, and did not use */
    RTK_EVIDENCE_LAST_BRANCH,    /* the last that both sides came to */
    RTK_EVIDENCE_OTHER_OPERATIONS, /* one compiler built it into other instructions */
    RTK_EVIDENCE_NO_CODE,          /* one compiler built nothing of it on the other side */
    RTK_EVIDENCE_OTHER_SIGN,       /* one side took a narrow value for signed, and the other not */
    RTK_EVIDENCE_KINDS
} rtk_evidence_kind;

/* A line of the source, on one side or both. */
typedef struct rtk_line_evidence {
    const rtk_call *calls[2];
    rtk_step steps[2];
    uint32_t kinds[2];      /* as bits */
    uint64_t operations[2]; /* a hash of the set of them */
    bool has_code[2];
    bool has_branch[2];
    bool is_in_data; /* it is the line of a step that went into the value */
} rtk_line_evidence;

typedef struct rtk_evidence {
    rtk_search *search;
    const rtk_slice *slice;
    RTK_LIST(rtk_line_evidence) lines;
    bool is_one_compiler;
    rtk_number_map by_key;
    rtk_line_evidence spare; /* for steps that have no line */
} rtk_evidence;

void rtk_evidence_gather(rtk_evidence *evidence, rtk_search *search, const rtk_slice *slice);
void rtk_evidence_free(rtk_evidence *evidence);

/* The line that a step's evidence counts for. */
rtk_line_evidence *rtk_evidence_of_step(rtk_evidence *evidence, uint32_t side, rtk_step step);

bool rtk_line_has(const rtk_line_evidence *line, rtk_evidence_kind kind);
uint32_t rtk_line_weight(const rtk_line_evidence *line);

#endif
