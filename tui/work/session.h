/* What the screen shows, kept up to date behind it. The screen says what it wants in `focus` and
 * calls tui_session_advance, which collects finished tasks and starts those that are needed.
 * Nothing here blocks, and all of it belongs to the screen's thread unless it says otherwise. */
#ifndef TUI_SESSION_H
#define TUI_SESSION_H

#include "tui/model/listing.h"
#include "tui/model/scatter.h"
#include "tui/model/timeline.h"
#include "tui/range.h"
#include "tui/tui.h"
#include "tui/work/task.h"

typedef enum tui_origin {
    TUI_GIVEN,      /* the user's logs */
    TUI_REPLAYED,   /* the log whose inputs a bisection uses */
    TUI_FIRST_RUNS, /* its checksums */
    TUI_NARROWED,   /* its dumps of the first divergence */
    TUI_RERUN       /* dumps of frames that the user moved to */
} tui_origin;

/* A list, newest first. Only `scans` changes once it is linked, so tasks may read the rest. */
typedef struct tui_logs {
    struct tui_logs *older;
    tui_origin origin;
    rtk_browsed_logs pair;
    rtk_path paths[RTK_SIDES];
    int64_t last_frame; /* that both sides reached */
    int scans;          /* passes made over it for the timeline */
} tui_logs;

typedef struct tui_focus {
    int64_t frame;           /* RTK_NO_FRAME for none */
    rtk_selection selection; /* if empty, it becomes the frame's first difference */
    rtk_listing_options listing;
    rtk_scatter_options map; /* without a size, no map is made */
    tui_range history;
    bool wants_nearby_dumps; /* dumps of many frames around this one, even if it has its own */
} tui_focus;

/* One frame, ready to draw. It lags behind the focus while the next is being read. */
typedef struct tui_frame_view {
    tui_focus focus;
    const tui_logs *logs;
    int64_t before;
    rtk_browser *browser;
    rtk_inspection *inspection; /* null if there is no frame, or with `has_failed` */
    rtk_listing state;
    rtk_listing events;
    rtk_scatter map;
    rtk_cell_ref cell_ref; /* of the selection */
    bool has_failed;
} tui_frame_view;

typedef struct tui_find_request {
    char query[RTK_QUERY_SIZE];
    bool in_events;
    bool forward;
    size_t line; /* where to start, and then the match */
    bool is_found;
} tui_find_request;

/* The kinds of background work. At most one task of each runs at a time. */
typedef enum tui_worker_id {
    TUI_WORKER_RUNS, /* the comparison or bisection, and re-runs */
    TUI_WORKER_FRAME,
    TUI_WORKER_HISTORY,
    TUI_WORKER_SCAN,
    TUI_WORKERS
} tui_worker_id;

/* How the search for the first divergence stands. */
typedef enum tui_search_state {
    TUI_SEARCHING,
    TUI_FOUND,
    TUI_FAILED,
    TUI_CANCELLED,
    TUI_ONE_LOG /* there is nothing to compare */
} tui_search_state;

/* The changes that tui_session_advance reports. */
enum {
    TUI_NEW_SEARCH_STATE = 1,
    TUI_NEW_FRAME_VIEW = 2,
    TUI_NEW_MATCH = 4,
    TUI_NEW_REMARK = 8,
    TUI_NEW_ANSWER = 16
};

/* What the user can have done with the two sides, one thing at a time. */
typedef enum tui_errand_kind {
    TUI_NO_ERRAND,
    TUI_ERRAND_ASK,  /* why the cell `text` is as it is in `frame`; ends with TUI_NEW_ANSWER */
    TUI_ERRAND_STOP, /* gdb at `stop`; the terminal must have been left to it */
    TUI_ERRAND_HUNT, /* these two run the command `text`, and start over on its result */
    TUI_ERRAND_MINIMIZE
} tui_errand_kind;

typedef struct tui_errand {
    tui_errand_kind kind;
    const char *text;
    const char *output; /* the log that minimize writes */
    int64_t frame;
    rtk_side side;
    const rtk_stop *stop; /* null for the write or the trace */
} tui_errand;

typedef struct tui_jobs tui_jobs;

typedef struct tui_session {
    rtk_tui_options options;
    tui_focus focus;

    tui_range range; /* of the whole run */
    tui_search_state search_state;
    const rtk_finding *finding; /* with TUI_FOUND */
    const rtk_finding *answer;  /* to the last question, until it is dismissed; or null */
    rtk_error problem;          /* with TUI_FAILED */
    tui_frame_view frame_view;
    rtk_error frame_view_problem;
    rtk_series *series; /* the last history that was read, or null */
    tui_find_request search;
    rtk_error remark;
    tui_range rerun;        /* being re-run */
    tui_range failed_rerun; /* not tried again unless the user asks */
    rtk_error rerun_problem;
    char rerun_output[RTK_OUTPUT_TAIL];
    const char **ignored; /* the command line's patterns, then the user's */
    size_t ignored_count;
    rtk_wake_pipe wake_pipe;
    tui_task tasks[TUI_WORKERS];

    /* Private to tui/work. */
    tui_jobs *jobs;
    tui_logs *logs;
    rtk_compare_options compare;
    rtk_arena arena;
    size_t ignored_capacity;
    rtk_bisect_options bisect; /* an errand may replace the log and the sides */
    rtk_launch sides[RTK_SIDES];
    rtk_opened_log own_logs[2]; /* the one in use, and the next */
    const char *next_log;
    bool must_restart;
    bool must_search;
    uint32_t changes;
    rtk_mutex lock; /* over the next three, which tasks write */
    rtk_timeline timeline;
    rtk_bisect_progress bisect_progress;
    tui_range proven; /* equal by what the runs report, before the timeline says so */
} tui_session;

/* The session must not move. On failure there is nothing to close. */
bool tui_session_open(tui_session *session, const rtk_tui_options *options, rtk_error *error);
void tui_session_close(tui_session *session);

/* Returns the changes since the last call. */
uint32_t tui_session_advance(tui_session *session);
bool tui_session_is_busy(const tui_session *session);

/* Makes a cell or a row of the present frame view the selection. */
void tui_session_select(tui_session *session, const rtk_cell_ref *cell_ref);

/* Ends with TUI_NEW_MATCH, unless the focus moves first. */
void tui_session_search(tui_session *session, const tui_find_request *search);

/* Each compares again from the start. The second takes back the last pattern. */
bool tui_session_ignore(tui_session *session, const char *pattern);
void tui_session_unignore(tui_session *session);

/* Forgets what was found, and compares again. */
void tui_session_restart(tui_session *session);

/* For a bisection that has ended. A re-run gives way to it. Its texts are copied. */
bool tui_session_send(tui_session *session, tui_errand errand);
/* Whether one is waiting or going on. */
bool tui_session_has_errand(const tui_session *session);

/* Stops the bisection, an errand, a re-run, a search or a history. False if none was going on. */
bool tui_session_cancel(tui_session *session);

/* Starts again what was cancelled or failed; or else re-runs for dumps of `frames`. */
void tui_session_retry(tui_session *session, tui_range frames);

/* ---- The timeline, as far as it has been read ---- */

rtk_frame_summary tui_session_sum(tui_session *session, tui_range range);
int64_t tui_session_find(tui_session *session, int64_t frame, bool forward, uint32_t marks);
int64_t tui_session_find_onset(tui_session *session, int64_t frame, bool forward);
rtk_bisect_progress tui_session_progress(tui_session *session);

/* Whether every frame's marks are in; the counts of cells may still be coming. */
bool tui_session_is_scanned(const tui_session *session);

#endif
