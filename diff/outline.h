/* A finding in words: the lines that the terminal and Markdown each lay out in their own way. */
#ifndef RTK_OUTLINE_H
#define RTK_OUTLINE_H

#include "diff/finding.h"

typedef enum rtk_outline_kind {
    RTK_OUTLINE_HEADLINE,
    RTK_OUTLINE_ENTRY,  /* a label and a sentence, which may be wrapped */
    RTK_OUTLINE_ITEM,   /* under the entry before it; never wrapped */
    RTK_OUTLINE_CHANGE, /* a row of a table: place, left, right, remark */
    RTK_OUTLINE_CODE    /* a line of source, or a command */
} rtk_outline_kind;

enum { RTK_OUTLINE_COLUMNS = 4 };

/* No text is null, and none is escaped. */
typedef struct rtk_outline_line {
    rtk_outline_kind kind;
    const char *label;
    const char *text[RTK_OUTLINE_COLUMNS];
    bool marked; /* the line of source that matters */
} rtk_outline_line;

typedef struct rtk_outline {
    rtk_outline_line *lines;
    size_t count;
    size_t capacity;
    rtk_finding store; /* only for its memory, and whether that ran out */
} rtk_outline;

/* Lists at most `most_listed` differences of each kind. Warnings are left to the caller. False if
 * memory ran out; free the outline either way. */
bool rtk_outline_init(rtk_outline *outline, const rtk_finding *finding, size_t most_listed);
void rtk_outline_free(rtk_outline *outline);

#endif
