/* The terminal, through ncurses: shows a canvas and reads keys. There is one per process. */
#ifndef SIM_VIEW_TERMINAL_H
#define SIM_VIEW_TERMINAL_H

#include "sim/view/canvas.h"

enum {
    SIM_NO_KEY = -1,
    SIM_HANG_UP = -2 /* the terminal has gone, or a signal asks the program to end */
};

bool sim_terminal_open(sim_error *error);
void sim_terminal_close(void);

/* Gives the canvas the terminal's size, blank. Returns false without memory. */
bool sim_terminal_fit(sim_canvas *canvas);
void sim_terminal_show(const sim_canvas *canvas);

/* Waits at most this long for a key, as view.h numbers them. */
int32_t sim_terminal_key(int32_t milliseconds);

#endif
