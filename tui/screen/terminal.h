/* The one terminal: through ncurses, or on Windows the console. It is put back as it was found when
 * it is closed or left, on Ctrl-Z, and on any signal that ends the process. */
#ifndef TUI_TERMINAL_H
#define TUI_TERMINAL_H

#include "support/os/background.h"
#include "tui/screen/canvas.h"
#include "tui/screen/event.h"

static inline bool tui_terminal_refuse(rtk_error *error, const char *reason)
{
    return RTK_FAIL(error, RETICK_ERROR_IO,
                    "the terminal UI needs a terminal, and %s; retick diff A B prints the finding "
                    "as text, and so does retick bisect without --tui",
                    reason);
}

bool tui_terminal_check(rtk_error *error);

/* Sets LC_CTYPE, so call it before any thread starts. */
bool tui_terminal_open(rtk_error *error);
void tui_terminal_close(void);

/* The columns that the terminal gives a character; none or fewer if it cannot show it. */
int tui_terminal_character_width(uint32_t character);

/* Gives a canvas the terminal's size and character set. */
void tui_terminal_fit(tui_canvas *canvas);
void tui_terminal_show(const tui_canvas *canvas);

/* The next event, if one is waiting. */
bool tui_terminal_read(tui_event *event);

/* Returns on a key, a resize or a byte in the pipe, or after the time. False if the terminal has
 * gone. */
bool tui_terminal_wait(const rtk_wake_pipe *wake_pipe, int milliseconds);

/* Lends the terminal to another program, and takes it back. Taking it back draws it all afresh. */
void tui_terminal_leave(void);
void tui_terminal_resume(void);

#endif
