/* Follows a difference back from a cell to where the two sides first part. */
#ifndef RTK_ROOT_H
#define RTK_ROOT_H

#include "diff/compare/options.h"
#include "diff/finding/finding.h"
#include "record/probe/protocol.h"
#include "replay/run/run.h"

/* Where the search starts: a cell at the end of a frame, or one of the frame's traces. */
typedef struct rtk_root_start {
    const char *name;           /* "units[17].heat" */
    rtk_watch_request cells[2]; /* for a trace, the table is "" and the row is its index */
    bool is_on_side[2];
    bool is_nested;
} rtk_root_start;

enum { RTK_MAX_ROOT_STARTS = 3 };

typedef struct rtk_root_query {
    const rtk_launch *sides[2];
    rtk_recorder_env envs[2];  /* that replay each side from its start */
    const char *first_logs[2]; /* whose checksums each re-run must repeat */
    const char *programs[2];   /* the files of the processes that open the recorders */
    const rtk_compare_options *compare;
    int64_t frame;
    int64_t stop_after; /* the frame by which no rollback can change that one */
    rtk_root_start starts[RTK_MAX_ROOT_STARTS]; /* each is tried if those before it lead nowhere */
    uint32_t start_count;
    uint32_t suspect; /* the side to show where both did something */
    bool
        wants_last_write; /* the sides agree in the cell, so the chain is the suspect's one write */
    const char *source_root;
    double seconds; /* for the whole search; zero for no limit */
    const rtk_control *control;
    rtk_scratch *scratch;
} rtk_root_query;

/* Fills in the finding's chain. Whatever stops the search, cancellation included, leaves the chain
 * as far as it is sure, and the reason. */
void rtk_root_find(const rtk_root_query *query, rtk_finding *finding);

typedef struct rtk_stop_request {
    const rtk_stop *stop;
    uint32_t side;
    /* Asked again and again once the side waits for gdb, until the terminal is free. May be null.
     */
    bool (*may_start)(void *user);
    void *user;
} rtk_stop_request;

/* Re-runs a side and hands the terminal to gdb, stopped just before a step. Returns when gdb ends.
 * Of the query it takes only the sides, their `envs`, the control and the scratch. */
bool rtk_root_break(const rtk_root_query *sides, const rtk_stop_request *request, rtk_error *error);

#endif
