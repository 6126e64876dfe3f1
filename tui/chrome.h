/* What surrounds every view: tabs, the finding, the strip of the run, the status and the keys. */
#ifndef TUI_CHROME_H
#define TUI_CHROME_H

#include "tui/app.h"

/* What is left for the view. A small screen loses the least needed parts first. */
tui_box tui_chrome_body(const tui_canvas *canvas);

void tui_chrome_draw(tui_app *app);

/* The finding in two lines (banner.c). */
void tui_draw_verdict(tui_app *app, tui_pen pen);
void tui_draw_first_difference(tui_app *app, tui_pen pen);

#endif
