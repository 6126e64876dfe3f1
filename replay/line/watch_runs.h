/* Re-runs both sides under watchpoints until each has a full history of the cell, or a reason why
 * it cannot have one. */
#ifndef RTK_WATCH_RUNS_H
#define RTK_WATCH_RUNS_H

#include "replay/line/debugger.h"
#include "replay/line/history.h"
#include "replay/line/target.h"

typedef enum rtk_watch_state {
    RTK_WATCH_PENDING,
    RTK_WATCH_DONE,
    RTK_WATCH_GAVE_UP
} rtk_watch_state;

typedef struct rtk_watched {
    rtk_watch_state state;
    rtk_error reason; /* for giving up: a phrase */
    bool unstable; /* it gave up with a full history, which ends on another value than in the probe
                      log */
    bool is_beyond_gdb; /* on another machine, or on Windows */
    bool by_debugger;
    rtk_watch_report report;
    rtk_write_history history;
    rtk_line_rerun rerun;
    char variable[sizeof RTK_VARIABLE_WATCH + RTK_WATCH_REQUEST_SIZE];

    /* Private. */
    rtk_watch_request request;
    uint32_t moves;    /* runs in which the row ended somewhere else */
    rtk_error refusal; /* why perf was given up */
    rtk_symbols symbols;
    rtk_arena arena;
} rtk_watched;

/* `sides` start zeroed. Free them whatever the result. */
bool rtk_watch_sides(rtk_watched sides[2], const rtk_line_query *query, const rtk_target *target,
                     const rtk_probe_log probe_logs[2], rtk_error *error);
void rtk_watched_free(rtk_watched *side);

#endif
