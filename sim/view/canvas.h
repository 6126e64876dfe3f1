/* A grid of coloured characters that views draw on. Only the shell knows the terminal, so a view is
 * tested by reading cells. Drawing outside the grid does nothing. */
#ifndef SIM_VIEW_CANVAS_H
#define SIM_VIEW_CANVAS_H

#include <stdbool.h>
#include <stdint.h>

#include "sim/core/error.h"

/* A colour is an index into xterm's 256, which the shell reduces to what the terminal has. Without
 * colour only the characters show, so they must carry the meaning. */
enum {
    SIM_BLACK = 16,
    SIM_RED = 203,
    SIM_GREEN = 77,
    SIM_YELLOW = 227,
    SIM_BLUE = 33,
    SIM_MAGENTA = 213,
    SIM_CYAN = 87,
    SIM_GREY = 245,
    SIM_WHITE = 231
};

/* Each part is from 0 to 5. */
static inline uint8_t sim_colour(int32_t red, int32_t green, int32_t blue)
{
    return (uint8_t)(SIM_BLACK + 36 * red + 6 * green + blue);
}

typedef struct sim_cell {
    char character; /* printable ASCII */
    uint8_t ink;
    uint8_t paper;
} sim_cell;

/* Starts zeroed. Cells go row by row from the top left, and are about twice as tall as wide. */
typedef struct sim_canvas {
    int32_t width;
    int32_t height;
    sim_cell *cells;
} sim_canvas;

/* Gives the canvas this size, all blank and black. Returns false without memory. */
bool sim_canvas_reset(sim_canvas *canvas, int32_t width, int32_t height);
void sim_canvas_free(sim_canvas *canvas);

/* Sets a cell's character and ink, and keeps its paper. What is not printable becomes '?'. */
void sim_canvas_put(sim_canvas *canvas, int32_t x, int32_t y, char character, uint8_t ink);

/* Sets a cell's paper. */
void sim_canvas_shade(sim_canvas *canvas, int32_t x, int32_t y, uint8_t paper);

/* Puts formatted text on one row, and returns the column after it. */
int32_t sim_canvas_print(sim_canvas *canvas, int32_t x, int32_t y, uint8_t ink, const char *format,
                         ...) SIM_PRINTF(5, 6);

#endif
