/* The session's four workers. Each has a step that collects its task and starts the next. */
#ifndef TUI_JOBS_H
#define TUI_JOBS_H

#include "tui/work/session.h"

typedef struct tui_runs_job {
    tui_session *session;
    const char *const *ignored; /* a copy that lasts as long as the session */
    size_t ignored_count;
    rtk_finding finding;
    tui_range window;  /* of a re-run; none for the first runs */
    tui_logs *made[2]; /* oldest first */
    rtk_error warning;

    /* The screen's own. */
    int64_t cells; /* the most that a frame was seen to have */
    tui_range asked;
    bool is_asked;           /* the re-run goes on wherever the user moves */
    int64_t cancelled_frame; /* at which the user cancelled one */
} tui_runs_job;

/* It runs on the task of the runs, since both use the bisection. */
typedef struct tui_errand_job {
    tui_session *session;
    tui_errand errand;
    rtk_finding answer;
    const char *sides[RTK_SIDES]; /* of a hunt's hit, in the arena */
    rtk_arena arena;
    rtk_error outcome; /* to tell the user; trouble unless its code is RETICK_OK */

    /* The screen's own. */
    tui_errand waiting;
} tui_errand_job;

typedef struct tui_frame_job {
    const tui_session *session;
    tui_frame_view next; /* shares with the present frame view whatever has not changed */
    bool needs_inspection;
    bool needs_listing;
    bool chooses_selection;
    bool is_search;
    tui_find_request search;

    /* The screen's own: what it was started for. */
    int64_t frame;
    rtk_listing_options listing;
} tui_frame_job;

typedef struct tui_history_job {
    const tui_session *session;
    const tui_logs *logs;
    rtk_series *series;

    /* The screen's own: what was last asked for, whatever came of it. */
    rtk_selection selection;
    tui_range range;
    bool is_stale;
} tui_history_job;

typedef struct tui_scan_job {
    tui_session *session;
    tui_logs *logs;
    bool measures;
} tui_scan_job;

struct tui_jobs {
    tui_runs_job runs;
    tui_errand_job errand;
    tui_frame_job frame;
    tui_history_job history;
    tui_scan_job scan;
};

/* With `may_start` false, each only collects. */
void tui_step_runs(tui_session *session, bool may_start);
void tui_step_frame(tui_session *session, bool may_start);
void tui_step_history(tui_session *session, bool may_start);
void tui_step_scan(tui_session *session, bool may_start);

/* For tui_step_runs: each is true if it had an errand to deal with. */
bool tui_collect_errand(tui_session *session, const tui_task *task);
bool tui_start_errand(tui_session *session, tui_task *task);

void tui_start_comparing(tui_session *session);
void tui_frame_view_clear(tui_frame_view *frame_view);

/* The logs that hold a frame's dump, or that might; or null. */
const tui_logs *tui_logs_with_dump(const tui_session *session, int64_t frame);

/* Passes an error on as TUI_NEW_REMARK. */
void tui_session_remark(tui_session *session, const rtk_error *error);

#endif
