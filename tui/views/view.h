/* A view is a small table of operations. Below it is what several of them share. */
#ifndef TUI_VIEW_H
#define TUI_VIEW_H

#include "tui/app.h"
#include "tui/screen/page.h"

typedef struct tui_view {
    const char *name;
    const char *line_label;                     /* what the key bar calls up and down */
    void (*prepare)(tui_app *app, tui_box box); /* says in the focus what it needs; may be null */
    void (*draw)(tui_app *app, tui_box box);
    bool (*act)(tui_app *app, tui_request request, int step); /* false leaves it to the app */
    void (*click)(tui_app *app, int x, int y);
    void (*search)(tui_app *app, const char *query, bool forward); /* null: tui_search_listing */
} tui_view;

extern const tui_view tui_state_view;
extern const tui_view tui_timeline_view;
extern const tui_view tui_history_view;
extern const tui_view tui_map_view;
extern const tui_view tui_events_view;
extern const tui_view tui_why_view;
extern const tui_view tui_help_view;
extern const tui_view *const tui_views[TUI_VIEWS];

/* ---- Words (words.c) ---- */

const char *tui_view_name(const tui_app *app, tui_view_id view);
const char *tui_scope_name(const tui_app *app, rtk_listing_scope scope);
/* A side's file or command. */
const char *tui_side_source(const tui_app *app, int side);
/* "units[17].heat", or as much of that as the cell has. */
void tui_put_cell_name(rtk_buffer *out, const rtk_cell_ref *cell_ref);
/* Whether it is nested state that holds other values. */
bool tui_is_object(const rtk_cell_ref *cell_ref);
/* "500 rows, 3 differ". */
void tui_write_table_summary(tui_pen *pen, const rtk_inspection *inspection,
                             const rtk_inspected_table *table);

static inline tui_style tui_side_style(int side)
{
    return side == RTK_LEFT ? TUI_LEFT : TUI_RIGHT;
}

/* ---- Values that are not there (no_dump.c) ---- */

/* Draws why there is no frame to show, if there is none. */
bool tui_draw_if_no_frame(tui_app *app, tui_box box);
/* Whether a side has no dump of the frame that is shown. */
bool tui_lacks_dump(const tui_app *app);
/* Says so, and how to get one, at the bottom of a box or in all of it. Returns the rows it took. */
int tui_draw_no_dump(tui_app *app, tui_box box, bool at_bottom);
/* The command line that bisects these logs. */
void tui_add_bisect_advice(const tui_app *app, tui_page *page);

/* ---- The cursors of the two listings (state_cursor.c, events.c) ---- */

/* Each places its cursor in a new frame view. */
void tui_state_follow(tui_app *app);
void tui_events_follow(tui_app *app);
/* Makes the cell under the cursor of State the selection. */
void tui_state_select(tui_app *app);
/* Moves it to the next cell, or the next row. */
void tui_state_step(tui_app *app, int step, bool by_row);
bool tui_state_act(tui_app *app, tui_request request, int step);
void tui_state_go_to_table(tui_app *app, uint32_t table);
/* Shows the selection in State, listing everything if it takes that. */
void tui_state_reveal(tui_app *app);

/* Searches Inputs if that is the view, and else State. */
void tui_search_listing(tui_app *app, const char *query, bool forward);
void tui_take_match(tui_app *app);

/* ---- The verdicts of frames (timeline.c) ---- */

typedef struct tui_marker {
    const char *name; /* "" if nothing is known */
    tui_glyph glyph;
    tui_style style;
} tui_marker;

tui_marker tui_marker_of(const tui_app *app, uint32_t marks);
void tui_draw_verdicts(tui_app *app, tui_pen pen, tui_range range);
tui_range tui_timeline_range(tui_app *app);

/* ---- Source files (source.c) ---- */

/* A call of the finding, or with null the one to look at first, if its file is here; or else null.
 * The path is absolute, so that no editor takes it for an option. */
const rtk_call *tui_find_source(const tui_app *app, const rtk_call *call, rtk_path *path);
/* The lines around that call. False if there are none to show. */
bool tui_draw_source(tui_app *app, tui_box box, const rtk_call *call);

/* ---- Views that are one page (reader.c) ---- */

typedef void (*tui_compose)(tui_app *app, tui_page *page, int width);

void tui_reader_draw(tui_app *app, tui_box box, tui_compose compose);
bool tui_reader_move(tui_app *app, tui_request request, int step, tui_compose compose);
void tui_reader_click(tui_app *app, int x, int y);
void tui_reader_search(tui_app *app, const char *query, bool forward, tui_compose compose);
/* The call and the step of the line under the cursor. Its texts are null. */
tui_page_line tui_reader_line(tui_app *app, tui_compose compose);
/* Moves the cursor to the first line of the next step. False if there is none. */
bool tui_reader_step(tui_app *app, int step, tui_compose compose);

/* ---- The chain (why.c, step.c) ---- */

/* The step under the cursor of Why, as `--step` counts; or -1. */
int tui_chosen_step(tui_app *app);
/* The root too, as a step. */
rtk_chain_step tui_step_of(const rtk_chain *chain, int number);
/* Its values, its source and its stack. */
void tui_draw_step(tui_app *app, tui_box box, int number);

#endif
