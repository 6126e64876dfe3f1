/* What keys do in every view. */
#ifndef TUI_ACTIONS_H
#define TUI_ACTIONS_H

#include "tui/app.h"

/* ---- Moving among frames (navigate.c) ---- */

/* False for a request that is not about frames. */
bool tui_navigate(tui_app *app, tui_request request, int step);
/* Goes to the nearest frame of the run, as the user's own choice. */
void tui_go_to(tui_app *app, int64_t frame);
/* Goes to the frame among these that is most interesting. */
void tui_go_within(tui_app *app, tui_range frames);
/* Or to the first frame, if there is none. */
void tui_go_to_first_divergence(tui_app *app);
/* TUI_PAGE and TUI_END in a plot of these frames; false for any other request. */
bool tui_navigate_in_plot(tui_app *app, tui_range shown, tui_request request, int step);

/* Moves on if the next frame is due, and gives the time between two. */
void tui_play(tui_app *app, double now);
int tui_play_milliseconds(const tui_app *app);
int tui_play_rate(const tui_app *app);

/* ---- What runs the sides, and the commands that do the same (errands.c) ---- */

bool tui_send_errand(tui_app *app, tui_request request);

/* Starts `app->command` with the name of the command that compares what is shown. Add options, and
 * end it with the operands, the sides and what is ignored. */
rtk_buffer *tui_begin_command(tui_app *app);
void tui_end_command(tui_app *app);

/* Compares again. When that ends, the second says whether the desync is gone or has moved. */
void tui_run_again(tui_app *app);
void tui_tell_what_changed(tui_app *app);

/* ---- All else (actions.c) ---- */

bool tui_act(tui_app *app, tui_request request, int step);

/* Ignores a field, or with a null field a table, and compares again. */
void tui_ignore(tui_app *app, const char *table, const char *field);

/* Asks for the editor at a call of the finding's stack; with -1, at the innermost with source. */
void tui_edit(tui_app *app, const rtk_call *call);

#endif
