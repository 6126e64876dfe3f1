/* What a scenario gives --play: a table of operations that only read its state. A key press
 * changes the game by becoming a command, and in no other way.
 *
 * A scenario's view is in sim/view/SCENARIO_view.c, and views.c lists them. The shell keeps the
 * two bottom rows, and the keys q, space, '.', '+', '=', '-' and '?'. */
#ifndef SIM_VIEW_VIEW_H
#define SIM_VIEW_VIEW_H

#include "sim/core/fixed.h"
#include "sim/view/canvas.h"

/* A key is its ASCII code or one of these. */
enum {
    SIM_KEY_TAB = '\t',
    SIM_KEY_ENTER = '\n',
    SIM_KEY_UP = 256,
    SIM_KEY_DOWN,
    SIM_KEY_LEFT,
    SIM_KEY_RIGHT
};

typedef struct sim_key_help {
    const char *keys;   /* "w s" */
    const char *action; /* "rise, dive" */
} sim_key_help;

typedef struct sim_view {
    const char *scenario;
    const sim_key_help *keys; /* for the key bar and '?', the most useful first; ends in nulls */
    int32_t speed;            /* to start at: the rate is doubled this many times, from -3 to 6 */

    /* Returns the view's own data, such as a camera and a cursor; null without memory. */
    void *(*open)(const void *state);
    void (*close)(void *view);

    /* Optional. Called before each tick, to keep what `draw` interpolates from. */
    void (*remember)(void *view, const void *state);

    /* Draws on a blank canvas of any size. `blend` runs from 0, the remembered state, to SIM_ONE,
     * the present one. */
    void (*draw)(void *view, const void *state, fix16_t blend, sim_canvas *canvas);

    /* Handles a key. Returns true if it filled the zeroed `command`, for the next tick. While a log
     * plays back, the command is dropped. */
    bool (*press)(void *view, const void *state, int32_t key, void *command);
} sim_view;

/* Returns null if the scenario has none. */
const sim_view *sim_view_find(const char *scenario);

#endif
