/* A finding in words: the lines that the terminal, Markdown and the TUI each lay out in their own
 * way. */
#ifndef RTK_FINDING_TEXT_H
#define RTK_FINDING_TEXT_H

#include "diff/finding/finding.h"

typedef enum rtk_finding_text_kind {
    RTK_TEXT_LINE_HEADLINE,
    RTK_TEXT_LINE_ENTRY,  /* a label and a sentence, which may be wrapped */
    RTK_TEXT_LINE_ITEM,   /* under the entry before it; never wrapped */
    RTK_TEXT_LINE_CHANGE, /* a row of a table: place, left, right, remark */
    RTK_TEXT_LINE_STEP,   /* a row of the chain: frame, line, function, what happened */
    RTK_TEXT_LINE_CODE    /* a line of source, or a command */
} rtk_finding_text_kind;

/* What an entry and the lines under it are about. Those that explain come first. */
typedef enum rtk_topic {
    RTK_TOPIC_ROOT,
    RTK_TOPIC_NO_ROOT,
    RTK_TOPIC_CHAIN,
    RTK_TOPIC_SYMPTOM,
    RTK_TOPIC_CAUSE,
    RTK_TOPIC_WRITE,
    RTK_TOPIC_SOURCE,
    RTK_TOPIC_LINE,
    RTK_TOPIC_NO_LINE,
    RTK_TOPIC_NEXT,
    RTK_TOPIC_HEADLINE,
    RTK_TOPIC_LEFT,
    RTK_TOPIC_RIGHT,
    RTK_TOPIC_SETUP,
    RTK_TOPIC_INPUTS,
    RTK_TOPIC_STATE,
    RTK_TOPIC_TRACES,
    RTK_TOPIC_SPREAD,
    RTK_TOPIC_NARROW,
    RTK_TOPIC_GAP,
    RTK_TOPIC_NOTE
} rtk_topic;

/* The parts of a report. A known root comes straight after the sides. */
enum {
    RTK_TEXT_HEADLINE = 1,
    RTK_TEXT_SIDES = 2,
    RTK_TEXT_DIFFERENCES = 4,
    RTK_TEXT_ROOT = 8,
    RTK_TEXT_REST = 16,
    RTK_TEXT_WHOLE = 31,
    RTK_TEXT_BEFORE_SEARCH = RTK_TEXT_HEADLINE | RTK_TEXT_SIDES | RTK_TEXT_DIFFERENCES,
    RTK_TEXT_BRIEF = RTK_TEXT_HEADLINE | RTK_TEXT_SIDES | RTK_TEXT_ROOT,
    RTK_TEXT_WRITE_STACK = 32, /* even if a step of the chain has its line */
    RTK_TEXT_EXACT = 64        /* every digit, and not only those that tell the sides apart */
};

enum { RTK_TEXT_LINE_COLUMNS = 4, RTK_LABEL_WIDTH = 9 };

/* No text is null, and none is escaped. */
typedef struct rtk_finding_text_line {
    rtk_finding_text_kind kind;
    rtk_topic topic;
    const char *label; /* the topic's, on its first line */
    const char *text[RTK_TEXT_LINE_COLUMNS];
    const rtk_call *call; /* these three are in the finding, if the line shows one */
    const rtk_change *change;
    const rtk_chain_step *step;
    bool marked; /* the line of source that matters */
} rtk_finding_text_line;

typedef struct rtk_finding_text {
    rtk_finding_text_line *lines;
    size_t count;
    size_t capacity;
    rtk_finding store; /* only for its memory, and whether that ran out */
} rtk_finding_text;

/* Lists at most `most_listed` differences of each kind. Warnings are left to the caller. False if
 * memory ran out; free the wording either way. */
bool rtk_finding_text_init(rtk_finding_text *wording, const rtk_finding *finding, uint32_t parts,
                           size_t most_listed);
void rtk_finding_text_free(rtk_finding_text *wording);

/* A step on one line, without its function if that would not fit in `width` columns. */
void rtk_put_step_line(rtk_buffer *out, const rtk_finding_text_line *step, size_t width);

#endif
