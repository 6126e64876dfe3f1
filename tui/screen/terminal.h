/* The one terminal, through ncurses. It is put back as it was found when it is closed or left, on
 * Ctrl-Z, and on any signal that ends the process. */
#ifndef TUI_TERMINAL_H
#define TUI_TERMINAL_H

#include "tui/screen/canvas.h"
#include "tui/screen/event.h"

bool tui_terminal_check(rtk_error *error);

/* Sets LC_CTYPE, so call it before any thread starts. */
bool tui_terminal_open(rtk_error *error);
void tui_terminal_close(void);

/* Gives a canvas the terminal's size and character set. */
void tui_terminal_fit(tui_canvas *canvas);
void tui_terminal_show(const tui_canvas *canvas);

/* The next event, if one is waiting. */
bool tui_terminal_read(tui_event *event);

/* Returns on a key, a resize or a byte in `other`, or after the time. False if the terminal has
 * gone. */
bool tui_terminal_wait(int other, int milliseconds);

/* Lends the terminal to another program, and takes it back. Taking it back draws it all afresh. */
void tui_terminal_leave(void);
void tui_terminal_resume(void);

#endif
