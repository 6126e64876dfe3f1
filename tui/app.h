/* The UI without a terminal: events go in, and a canvas comes out. */
#ifndef TUI_APP_H
#define TUI_APP_H

#include "tui/screen/list.h"
#include "tui/screen/plot.h"
#include "tui/work/session.h"

enum { TUI_MOST_BUTTONS = 64, TUI_NO_TABLE = -1 };

typedef struct tui_app tui_app;

/* A question on the status line. It is open while it has an `accept`. */
typedef struct tui_prompt {
    const char *label;
    char text[RTK_PATH_SIZE];
    bool is_suggestion; /* typing replaces it */
    void (*accept)(tui_app *app, const char *text);
} tui_prompt;

/* A part of the screen in which a click stands for a key. */
typedef struct tui_button {
    tui_box box;
    uint32_t key;
} tui_button;

/* Columns only grow, so that scrolling does not shake them. */
typedef struct tui_kept_widths {
    int place;
    int value;
} tui_kept_widths;

struct tui_app {
    tui_session session;
    tui_canvas canvas;
    tui_view_id view;
    tui_view_id view_before_help;
    bool has_chosen_view; /* the user has, so a finding does not change it */
    bool has_chosen_frame;
    bool is_playing;
    int speed;
    double played_at;

    tui_list lists[TUI_VIEWS];
    tui_kept_widths columns[TUI_VIEWS];
    int heading; /* the table whose heading or hashes the cursor of State is on, or TUI_NO_TABLE */
    int64_t events_frame; /* for which the cursor of Inputs was placed */
    tui_zoom timeline_zoom;
    tui_zoom history_zoom;
    char query[RTK_QUERY_SIZE];

    rtk_buffer command;     /* that does what the last action did */
    rtk_buffer build;       /* the last command given to `!` */
    rtk_buffer last_desync; /* the finding's cell and root before a run again; see errands.c */
    int64_t last_desync_frame;
    bool is_running_again;
    int64_t chosen_step; /* for gdb; -1 for the write */

    tui_prompt prompt;
    rtk_error notice;         /* until the next key; trouble unless its code is RETICK_OK */
    rtk_path file_to_replace; /* a file that a second `w` would replace */

    /* From the last drawing, for the mouse. */
    tui_box strip;
    tui_box plot;
    tui_button buttons[TUI_MOST_BUTTONS];
    size_t button_count;

    /* For whoever owns the terminal to act on and clear. */
    bool wants_quit;
    bool wants_redraw;
    bool wants_build;
    tui_errand debugging;
    rtk_buffer clipboard;
    rtk_path edit_file;
    int32_t edit_line; /* zero if no editor is wanted */
};

/* Null on failure. Give its canvas a size next. */
tui_app *tui_app_open(const rtk_tui_options *options, rtk_error *error);
void tui_app_close(tui_app *app);

void tui_app_handle(tui_app *app, tui_event event);

/* Takes in finished work, and starts what the view now needs. Call it after each event and each
 * write to the session's wake pipe. `now` is in seconds, and drives playback. */
void tui_app_update(tui_app *app, double now);
void tui_app_draw(tui_app *app);

/* The milliseconds after which the screen would change by itself, or -1. */
int tui_app_redraw_delay(const tui_app *app);

/* Updates until no work is left, and draws. */
void tui_app_settle(tui_app *app, double now);

/* ---- For the views ---- */

void tui_notify(tui_app *app, const char *format, ...) RTK_PRINTF(2, 3);
void tui_show_view(tui_app *app, tui_view_id view);
void tui_ask(tui_app *app, const char *label, const char *suggestion,
             void (*accept)(tui_app *app, const char *text));
/* Edits or answers the open prompt. */
void tui_prompt_handle(tui_app *app, uint32_t key);

/* The answer to a question while there is one, and else the finding; or null. */
static inline const rtk_finding *tui_shown_finding(const tui_app *app)
{
    return app->session.answer != NULL ? app->session.answer : app->session.finding;
}

static inline bool tui_has_two_sides(const tui_app *app)
{
    return app->session.search_state != TUI_ONE_LOG;
}

#endif
