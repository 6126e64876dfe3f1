/* What diff, replay, bisect and hunt found: plain data, shown alike as text, JSON and in the TUI.
 *
 * A finding owns all that it points to, in its arena, so it outlives the logs. What is not known is
 * null, RTK_NO_FRAME or RTK_UNKNOWN. Any string may hold a stranger's text. */
#ifndef RTK_FINDING_H
#define RTK_FINDING_H

#include "diff/finding/chain.h"
#include "record/log/records.h"

#include <stdarg.h>

typedef enum rtk_side { RTK_NO_SIDE = -1, RTK_LEFT = 0, RTK_RIGHT = 1 } rtk_side;

enum {
    RTK_SIDES = 2,
    RTK_UNKNOWN = -1,    /* a count that is not known */
    RTK_MAX_LISTED = 100 /* the longest list of changes, rows or traces */
};

static inline rtk_side rtk_other_side(rtk_side side)
{
    return side == RTK_LEFT ? RTK_RIGHT : RTK_LEFT;
}

/* What was seen. RTK_IDENTICAL is "no difference", which rtk_verdict_of may not take for a pass. */
typedef enum rtk_result { RTK_IDENTICAL, RTK_DIVERGED, RTK_REPLAYED } rtk_result;

/* In order of precedence. */
typedef enum rtk_symptom {
    RTK_SYMPTOM_NONE, /* nothing diverged */
    RTK_SYMPTOM_SETUP_DIFFERS,
    RTK_SYMPTOM_INPUTS_DIFFER,
    RTK_SYMPTOM_EXTRA_DRAW,
    RTK_SYMPTOM_SIGNED_ZERO,
    RTK_SYMPTOM_FLOAT_DRIFT,
    RTK_SYMPTOM_REORDERED,
    RTK_SYMPTOM_SWAPPED,
    RTK_SYMPTOM_SHIFTED,
    RTK_SYMPTOM_ROW_MISSING,
    RTK_SYMPTOM_ON_SPAWN,
    RTK_SYMPTOM_UNKNOWN,
    RTK_SYMPTOM_FRAME_MISSING /* a side did not run the frame, so there is no state to read */
} rtk_symptom;

/* The kind of fault that an experiment has shown. */
typedef enum rtk_cause {
    RTK_CAUSE_NONE,
    RTK_CAUSE_UNSTABLE, /* runs differ with nothing varied */
    RTK_CAUSE_UNINITIALISED,
    RTK_CAUSE_ADDRESSES,
    RTK_CAUSE_THREADS,
    RTK_CAUSE_CLOCK,
    RTK_CAUSE_CPU_FEATURES,
    RTK_CAUSE_LOCALE,
    RTK_CAUSE_SAVE_LOAD,
    RTK_CAUSE_ROLLBACK,
    RTK_CAUSE_USE_AFTER_FREE,
    RTK_CAUSE_CPU_COUNT,
    RTK_CAUSE_TIME_ZONE,
    RTK_CAUSE_RANDOM_DEVICE,
    RTK_CAUSE_DIRECTORY_ORDER,
    RTK_CAUSE_FP_MODE
} rtk_cause;

/* A cell that differs. From checksums alone, the key and the values may be unknown. */
typedef struct rtk_change {
    const char *table;
    const char *key;
    const char *field;
    const char *path; /* in nested state; else null, and it is TABLE[KEY].FIELD */
    const char *type;
    uint32_t type_code; /* the retick_type, or in nested state the shape, that `type` names */
    const char *value[RTK_SIDES];
    const char *raw[RTK_SIDES]; /* the integer behind fixed point or an enum; a float's bits */
    uint64_t ulps;              /* between two floats; zero otherwise */
    uint32_t row[RTK_SIDES];    /* its index in each side's table, where the key is known */
    int64_t line[RTK_SIDES];    /* in each text dump; zero for a log */
} rtk_change;

/* A row that only one side has. From checksums alone, the key is unknown. */
typedef struct rtk_lone_row {
    const char *table;
    const char *key;
    const char *path; /* as a change's */
    rtk_side side;
    uint32_t row;       /* its index in that side's table, where the key is known */
    const char *values; /* "x=1 y=2" */
    int64_t line;
} rtk_lone_row;

/* How one state differs from another, or one frame's inputs from another's. */
typedef struct rtk_differences {
    int64_t cells; /* or RTK_UNKNOWN */
    rtk_change *changes;
    size_t change_count;
    int64_t lone_row_total; /* or RTK_UNKNOWN */
    rtk_lone_row *lone_rows;
    size_t lone_row_count;
    const char **reordered; /* ordered tables whose shared rows come in another order */
    size_t reordered_count;
} rtk_differences;

/* A trace whose value differs, or that one side alone made. */
typedef struct rtk_trace_change {
    int64_t index[RTK_SIDES];   /* among the side's traces of the frame, or RTK_UNKNOWN */
    rtk_trace trace[RTK_SIDES]; /* the label is null on a side that did not make it */
} rtk_trace_change;

/* What a re-run saw happen first. */
typedef enum rtk_first_site_kind {
    RTK_SITE_NONE,
    RTK_WRITE_BOTH,              /* the sides wrote different values */
    RTK_WRITE_ALONE,             /* the other side made no such write */
    RTK_WRITE_NEW_ROW,           /* the other side has no such row */
    RTK_WRITE_UNREPEATED,        /* the only line that writes the cell, on an unstable side */
    RTK_WRITE_UNCOMPARED,        /* the only one, and the other side was not watched */
    RTK_WRITE_NEVER_INITIALISED, /* nothing wrote the cell of a new row; the stack made the row */
    RTK_TRACE_BOTH,              /* the sides traced different things */
    RTK_TRACE_ALONE,
    RTK_TRACE_EXTRA_CALLER, /* the later callers then got other values */
    RTK_TRACE_SOME_CALLER   /* one of several made it once more */
} rtk_first_site_kind;

/* Why no write is shown. */
typedef enum rtk_no_line {
    RTK_NO_LINE_NONE,
    RTK_NO_LINE_FAILED_FIRST,
    RTK_NO_LINE_NOT_REPEATED,
    RTK_NO_LINE_NOT_ONE_FRAME,
    RTK_NO_LINE_NO_DUMP,
    RTK_NO_LINE_NO_CELL,
    RTK_NO_LINE_NOT_A_NUMBER,
    RTK_NO_LINE_CELL_EQUAL,
    RTK_NO_LINE_TRACE_ORDER,
    RTK_NO_LINE_MANAGED,     /* see `language` */
    RTK_NO_LINE_NOT_WATCHED, /* see `obstacle` and `others` */
    RTK_NO_LINE_NO_WRITE
} rtk_no_line;

enum { RTK_MAX_OTHER_WRITES = 5 };

/* The write or the trace at which the difference first shows. Zero if none was looked for. */
typedef struct rtk_first_site {
    rtk_first_site_kind kind;
    rtk_no_line no_line; /* with a trace: why the write that came before it was not found */
    rtk_side side;       /* whose stack it is */
    rtk_stack stack;
    rtk_excerpt excerpt;
    bool lacks_lines;
    const char *lines_obstacle; /* why, unless the program was built without -g */

    const rtk_change *cell; /* that was written; null for a trace, or where only the rows differ */
    const char *watched;    /* "units[17].heat", or "byte 3 of units[17].name" */
    const char *label[RTK_SIDES]; /* of a trace */
    const char *old_value;
    const char *new_value;
    const char *other_value; /* what the other side wrote or traced instead */
    bool on_worker;          /* by a thread other than the one that ran retick_begin */
    bool moved_row;          /* the write put the row at a new address */

    /* The other side's write, if that is at another line; or those of the one side watched. */
    rtk_call others[RTK_MAX_OTHER_WRITES];
    uint32_t other_count;
    const char *obstacle[RTK_SIDES]; /* why the side could not be watched */
    const char *language;
} rtk_first_site;

/* The first frame that differs. */
typedef struct rtk_divergence {
    int64_t frame;
    int64_t last_equal_frame;
    int64_t earliest_frame; /* below `frame` if it may have begun in frames that were not checked */
    const char *position;   /* in a text dump's own terms: "Time 0.75", "line 4"; or null */
    const char *phase;      /* "" is the part of a frame before its first phase */
    rtk_side missing_side;  /* the side that did not run the frame, or RTK_NO_SIDE */
    bool from_checksums;    /* a side has no dump of the frame */
    bool unexplained;       /* the checksums differ, and no field, row or trace is seen to */

    rtk_differences state;
    rtk_differences inputs;
    rtk_differences setup;

    bool traces_differ;
    int64_t trace_counts[RTK_SIDES]; /* or RTK_UNKNOWN */
    rtk_trace_change *traces;
    size_t trace_count;

    rtk_first_site site;
} rtk_divergence;

/* How far the difference had spread by a later frame. Any count may be RTK_UNKNOWN. */
typedef struct rtk_spread {
    int64_t frame;
    int64_t cells;
    int64_t rows; /* that differ, or that one side lacks */
    int64_t fields;
} rtk_spread;

typedef enum rtk_omission_reason {
    RTK_OMITTED_LEFT_ONLY,
    RTK_OMITTED_RIGHT_ONLY,
    RTK_OMITTED_COSMETIC, /* on one side only */
    RTK_OMITTED_IGNORED
} rtk_omission_reason;

/* A table or field that was left out. */
typedef struct rtk_omission {
    const char *table;
    const char *field; /* null for a whole table */
    rtk_omission_reason reason;
    bool is_input;
} rtk_omission;

/* Why a part of what the user asked to compare could not be. */
typedef enum rtk_gap_kind {
    RTK_GAP_RANGE,      /* the sides start or end at different frames */
    RTK_GAP_CUT,        /* a baseline is cut short */
    RTK_GAP_FRAMES,     /* frames within the range were lost, or too few could be compared */
    RTK_GAP_NO_ROWS,    /* every compared table is empty */
    RTK_GAP_FIELD,      /* a side lacks a field or a table, or has made it cosmetic */
    RTK_GAP_CHECKSUMS,  /* checksums cannot decide, and there are no dumps */
    RTK_GAP_EXPERIMENT, /* one that was asked for by name could not run */
    RTK_GAP_COMMENTS,   /* the titles, units or comments of text dumps differ */
    RTK_GAP_ROUNDING    /* numbers of text dumps agree only when rounded */
} rtk_gap_kind;

/* With no difference seen, one gap is enough to deny a pass: see diff/compare/verdict.h. Both
 * texts are sentences without capital or full stop. */
typedef struct rtk_gap {
    rtk_gap_kind kind;
    const char *what;   /* what was not compared, and why */
    const char *remedy; /* the flag or the command that settles it */
} rtk_gap;

typedef struct rtk_gaps {
    rtk_gap *items;
    size_t count;
    size_t capacity;
} rtk_gaps;

typedef struct rtk_side_summary {
    const char *name; /* the file, or the command that was run */
    const char *build;
    const char *platform;
    const char *compiler;
    const char *float_mode;
    const char *library;
    retick_level level;
    int64_t first_frame;
    int64_t last_frame;
} rtk_side_summary;

typedef struct rtk_sentences {
    const char **items;
    size_t count;
    size_t capacity;
} rtk_sentences;

/* A cell that the user asked about. A finding that has one answers for that cell alone. */
typedef struct rtk_question {
    const char *cell; /* its path; null in any other finding */
    int64_t frame;
    const char *value[RTK_SIDES]; /* null on a side that lacks its row */
} rtk_question;

typedef struct rtk_finding {
    rtk_result result;
    uint64_t frames_compared; /* whose state was compared, the diverging one included */
    uint64_t frames_unproven; /* of those, the ones that checksums could not decide */
    uint64_t frames_missing;  /* passed over, since one side lacks them */
    uint64_t input_frames;    /* whose inputs were compared, sampled or not */
    bool counts_records;      /* text dumps without frames: all of these count their records */
    int64_t first_compared;
    int64_t last_compared;
    bool complete;    /* no log was cut short, and no frame that matters is missing or unproven */
    bool needs_dumps; /* they could decide the frames that are unproven */
    rtk_side_summary sides[RTK_SIDES];

    rtk_divergence first; /* with RTK_DIVERGED */
    rtk_spread *spread;
    size_t spread_count;
    int64_t healed_frame;   /* the next frame that is equal again */
    int64_t relapsed_frame; /* and the next after it that differs */

    rtk_chain chain; /* from bisect and hunt */
    rtk_question question;

    rtk_symptom symptom;
    const char *evidence;
    const char *next_step;
    const char *narrow_command; /* finds what these logs are too coarse to show */
    rtk_cause cause;

    rtk_omission *omissions;
    size_t omission_count;
    rtk_gaps gaps;
    rtk_sentences notes;
    rtk_sentences warnings;

    rtk_arena arena;
    bool out_of_memory; /* set by the functions below; check it once, with rtk_finding_check */
} rtk_finding;

void rtk_finding_init(rtk_finding *finding);
void rtk_finding_free(rtk_finding *finding);

/* Zeroed memory that lives as long as the finding, or null. */
void *rtk_finding_allocate(rtk_finding *finding, size_t count, size_t item_size);

/* Text that lives as long as the finding; "" if memory ran out. A copy of null is null. */
const char *rtk_finding_copy(rtk_finding *finding, const char *text);
const char *rtk_finding_format(rtk_finding *finding, const char *format, ...) RTK_PRINTF(2, 3);

/* Each adds a sentence, without capital or full stop, unless the finding has it already. */
void rtk_finding_note(rtk_finding *finding, const char *format, ...) RTK_PRINTF(2, 3);
void rtk_finding_warn(rtk_finding *finding, const char *format, ...) RTK_PRINTF(2, 3);

/* Adds a gap, unless the finding has it already. `format` makes its `what`; `remedy` is copied. */
void rtk_finding_add_gap(rtk_finding *finding, rtk_gap_kind kind, const char *remedy,
                         const char *format, ...) RTK_PRINTF(4, 5);

/* Adds the gaps, notes and warnings of another finding. */
void rtk_finding_add_remarks(rtk_finding *finding, const rtk_finding *from);

/* Makes the first difference that a side did not run `frame`. `evidence` is copied. */
void rtk_finding_set_missing_frame(rtk_finding *finding, rtk_side side, int64_t frame,
                                   const char *evidence);

/* Fails if any of the above ran out of memory. */
bool rtk_finding_check(const rtk_finding *finding, rtk_error *error);

/* The names that JSON uses. RTK_NO_SIDE, RTK_SYMPTOM_NONE and RTK_CAUSE_NONE give null. */
const char *rtk_side_name(rtk_side side);
const char *rtk_omission_name(rtk_omission_reason reason);
const char *rtk_gap_name(rtk_gap_kind kind);
const char *rtk_symptom_name(rtk_symptom symptom);
const char *rtk_cause_name(rtk_cause cause);

/* What to do about a cause. With none, a variable of the user's made the difference. */
const char *rtk_cause_advice(rtk_cause cause);

#endif
