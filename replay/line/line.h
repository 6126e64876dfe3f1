/* From a frame, a phase and a cell to the line of code: the first thing that the two sides did
 * differently, with its call stack and the source around it. */
#ifndef RTK_LINE_H
#define RTK_LINE_H

#include "diff/compare/options.h"
#include "diff/finding/finding.h"
#include "replay/run/run.h"

/* Where a debugger can stop again: at the `count`th hit of an instruction, or at a trace. */
typedef struct rtk_line_stop {
    uint64_t instruction;
    uint32_t count;       /* zero if there is no such place */
    const char *variable; /* for the probe: "NAME=VALUE" */
    bool fixed_addresses;
} rtk_line_stop;

/* Zero is an empty one. What it points to is in the memory of the query's finding. */
typedef struct rtk_line {
    rtk_first_site site;
    rtk_line_stop stop;
    uint32_t cell;      /* which of the query's cells the write is to */
    bool is_beyond_gdb; /* its side is on another machine, or on Windows */
} rtk_line;

enum { RTK_LINE_CELLS = 13 };

/* A cell that differs. Sides are indexed 0 left, 1 right. */
typedef struct rtk_line_cell {
    const char *table; /* null if only traces differ */
    const char *field; /* null if the table differs only in which rows it has, or their order */
    uint32_t rows[2];  /* the row's index on each side, in the state after the query's phase */
    bool is_lone_row;  /* no field, and the index on the side that lacks the row is UINT32_MAX */
} rtk_line_cell;

typedef struct rtk_line_query {
    const rtk_launch *sides[2]; /* a null side cannot be re-run, such as a player's log */
    rtk_recorder_env env[2];    /* with which each probe log was made; `record` is not used */
    const char *probe_logs[2];  /* just made with `probe_frame` set: their stacks are trusted */
    const char *phase;          /* first after which state differs; null for the frame's end */
    int64_t frame;
    rtk_line_cell cells[RTK_LINE_CELLS]; /* the one that came to differ first is shown */
    uint32_t cell_count;                 /* at least one; only the first may lack a field */
    rtk_line_cell lone_row; /* if no field differs: a row that only one side has, or zero */
    bool ignore_traces;
    uint32_t suspect;        /* the side to show where both wrote the cell, with different values */
    const char *source_root; /* source files are read only beneath it; null for "." */
    const rtk_control *control; /* may be null */
    rtk_scratch *scratch;
    const rtk_compare_options *compare; /* for its renames: a cell has the left side's names */
    rtk_finding *finding;               /* only for its memory */
} rtk_line_query;

/* Re-runs the sides if it must watch a cell. Finding no line is a success, and the site says why;
 * it fails only for an unreadable probe log, no memory, or cancellation. */
bool rtk_line_find(const rtk_line_query *query, rtk_line *line, rtk_error *error);

/* Re-runs the line's side and hands the terminal to gdb, stopped at the write or trace. Returns
 * when gdb ends. */
bool rtk_line_break(const rtk_line_query *query, const rtk_line *line, rtk_error *error);

#endif
