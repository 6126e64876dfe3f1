/* Fills the holes in elevation data. */
#include "sim/world/maps/interpret.h"

#include <stdlib.h>

/* Values that mark a void while it is worked on. No reader gives them. */
enum { GATHERED = GRID_VOID + 1, QUEUED = GRID_VOID + 2, SEA_SHARE = 20, SMOOTHINGS = 8 };

static bool neighbour_of(const map_grid *grid, uint32_t cell, uint32_t direction,
                         uint32_t *neighbour)
{
    const int64_t x = (int64_t)(cell % grid->width) + land_step_x[direction];
    const int64_t y = (int64_t)(cell / grid->width) + land_step_y[direction];
    *neighbour = (uint32_t)(y * grid->width + x);
    return x >= 0 && y >= 0 && x < grid->width && y < grid->height;
}

/* The mean of the neighbours that have a value, or GRID_VOID if none has. */
static int32_t mean_around(const map_grid *grid, uint32_t cell)
{
    int64_t sum = 0;
    int64_t count = 0;
    for (uint32_t direction = 0, near = 0; direction < LAND_DIRECTIONS; direction++) {
        if (neighbour_of(grid, cell, direction, &near) && grid->values[near] > QUEUED) {
            sum += grid->values[near];
            count++;
        }
    }
    return count == 0 ? GRID_VOID : (int32_t)(sum / count);
}

/* Turns the neighbours that are marked `from` into `to`, and queues them. */
static size_t queue_neighbours(map_grid *grid, uint32_t cell, int32_t from, int32_t to,
                               uint32_t *queue, size_t count)
{
    for (uint32_t direction = 0, near = 0; direction < LAND_DIRECTIONS; direction++) {
        if (neighbour_of(grid, cell, direction, &near) && grid->values[near] == from) {
            grid->values[near] = to;
            queue[count++] = near;
        }
    }
    return count;
}

/* Marks the void around `start` as gathered, lists it, and says whether it reaches the edge. */
static size_t gather_void(map_grid *grid, uint32_t start, uint32_t *queue, bool *at_edge)
{
    size_t count = 0;
    queue[count++] = start;
    grid->values[start] = GATHERED;
    for (size_t next = 0; next < count; next++) {
        const uint32_t x = queue[next] % grid->width;
        const uint32_t y = queue[next] / grid->width;
        *at_edge |= x == 0 || y == 0 || x + 1 == grid->width || y + 1 == grid->height;
        count = queue_neighbours(grid, queue[next], GRID_VOID, GATHERED, queue, count);
    }
    return count;
}

/* Works inwards from the rim, and then smooths out the creases. */
static void fill_void(map_grid *grid, uint32_t *queue, size_t size)
{
    size_t count = 0;
    for (size_t index = 0; index < size; index++) {
        if (mean_around(grid, queue[index]) != GRID_VOID) {
            grid->values[queue[index]] = QUEUED;
            queue[count++] = queue[index];
        }
    }
    for (size_t next = 0; next < count; next++) {
        grid->values[queue[next]] = mean_around(grid, queue[next]);
        count = queue_neighbours(grid, queue[next], GATHERED, QUEUED, queue, count);
    }
    for (uint32_t pass = 0; pass < SMOOTHINGS; pass++) {
        for (size_t index = 0; index < count; index++) {
            grid->values[queue[index]] = mean_around(grid, queue[index]);
        }
    }
}

bool map_fill_voids(map_grid *grid, int32_t sea, map_findings *findings, sim_error *error)
{
    const size_t cells = grid_cells(grid);
    size_t voids = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        voids += grid->values[cell] == GRID_VOID;
    }
    if (voids == cells) {
        return sim_fail(error, "the map has no data: every cell is a void");
    }
    uint32_t *queue = malloc((voids + 1) * sizeof *queue);
    if (queue == NULL) {
        return sim_fail(error, "out of memory for the map's voids");
    }
    for (uint32_t cell = 0; voids > 0 && cell < cells; cell++) {
        if (grid->values[cell] != GRID_VOID) {
            continue;
        }
        bool at_edge = false;
        const size_t size = gather_void(grid, cell, queue, &at_edge);
        if (at_edge && size > cells / SEA_SHARE && sea != GRID_VOID) {
            for (size_t index = 0; index < size; index++) {
                grid->values[queue[index]] = sea;
            }
            findings->voids_flooded += size;
        } else {
            fill_void(grid, queue, size);
            findings->voids_filled += size;
        }
    }
    free(queue);
    return true;
}
