/* A finding in words: the lines that the terminal and Markdown each lay out in their own way. */
#ifndef RTK_FINDING_TEXT_H
#define RTK_FINDING_TEXT_H

#include "diff/finding/finding.h"

typedef enum rtk_finding_text_kind {
    RTK_TEXT_LINE_HEADLINE,
    RTK_TEXT_LINE_ENTRY,  /* a label and a sentence, which may be wrapped */
    RTK_TEXT_LINE_ITEM,   /* under the entry before it; never wrapped */
    RTK_TEXT_LINE_CHANGE, /* a row of a table: place, left, right, remark */
    RTK_TEXT_LINE_CODE    /* a line of source, or a command */
} rtk_finding_text_kind;

enum { RTK_TEXT_LINE_COLUMNS = 4 };

/* No text is null, and none is escaped. */
typedef struct rtk_finding_text_line {
    rtk_finding_text_kind kind;
    const char *label;
    const char *text[RTK_TEXT_LINE_COLUMNS];
    bool marked; /* the line of source that matters */
} rtk_finding_text_line;

typedef struct rtk_finding_text {
    rtk_finding_text_line *lines;
    size_t count;
    size_t capacity;
    size_t before_root; /* the lines that a search for the root does not change */
    rtk_finding store;  /* only for its memory, and whether that ran out */
} rtk_finding_text;

/* Lists at most `most_listed` differences of each kind. Warnings are left to the caller. False if
 * memory ran out; free the wording either way. */
bool rtk_finding_text_init(rtk_finding_text *wording, const rtk_finding *finding,
                           size_t most_listed);
void rtk_finding_text_free(rtk_finding_text *wording);

#endif
