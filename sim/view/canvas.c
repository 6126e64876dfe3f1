/* A grid of coloured characters. */
#include "sim/view/canvas.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

enum { LINE_SIZE = 512 };

bool sim_canvas_reset(sim_canvas *canvas, int32_t width, int32_t height)
{
    width = width < 1 ? 1 : width;
    height = height < 1 ? 1 : height;
    const size_t count = (size_t)width * (size_t)height;
    if (width != canvas->width || height != canvas->height) {
        sim_cell *cells = realloc(canvas->cells, count * sizeof *cells);
        if (cells == NULL) {
            return false;
        }
        canvas->cells = cells;
        canvas->width = width;
        canvas->height = height;
    }
    for (size_t i = 0; i < count; i++) {
        canvas->cells[i] = (sim_cell){' ', SIM_WHITE, SIM_BLACK};
    }
    return true;
}

void sim_canvas_free(sim_canvas *canvas)
{
    free(canvas->cells);
    *canvas = (sim_canvas){0};
}

static sim_cell *cell_at(sim_canvas *canvas, int32_t x, int32_t y)
{
    if (x < 0 || y < 0 || x >= canvas->width || y >= canvas->height) {
        return NULL;
    }
    return &canvas->cells[(size_t)y * (size_t)canvas->width + (size_t)x];
}

void sim_canvas_put(sim_canvas *canvas, int32_t x, int32_t y, char character, uint8_t ink)
{
    sim_cell *cell = cell_at(canvas, x, y);
    if (cell != NULL) {
        cell->character = (char)(character >= ' ' && character <= '~' ? character : '?');
        cell->ink = ink;
    }
}

void sim_canvas_shade(sim_canvas *canvas, int32_t x, int32_t y, uint8_t paper)
{
    sim_cell *cell = cell_at(canvas, x, y);
    if (cell != NULL) {
        cell->paper = paper;
    }
}

int32_t sim_canvas_print(sim_canvas *canvas, int32_t x, int32_t y, uint8_t ink, const char *format,
                         ...)
{
    char line[LINE_SIZE] = "";
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    for (const char *at = line; *at != '\0'; at++) {
        sim_canvas_put(canvas, x++, y, *at, ink);
    }
    return x;
}
