/* Checks on a relief, before any work is spent on it. */
#include "sim/settlers/relief.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

void relief_free(world_relief *relief)
{
    free(relief->altitude);
    free(relief->rain);
    memset(relief, 0, sizeof *relief);
}

bool relief_check_size(uint64_t width, uint64_t height, sim_error *error)
{
    if (width > LAND_MAX_SIDE || height > LAND_MAX_SIDE || width * height > LAND_MAX_CELLS) {
        return sim_fail(error,
                        "the map is too large: %" PRIu64 " x %" PRIu64
                        " cells, and the limits are %d a side and %d in all",
                        width, height, LAND_MAX_SIDE, LAND_MAX_CELLS);
    }
    if (width < LAND_MIN_SIDE || height < LAND_MIN_SIDE) {
        return sim_fail(error,
                        "the map is too small: %" PRIu64 " x %" PRIu64
                        " cells, and the least is %d a side",
                        width, height, LAND_MIN_SIDE);
    }
    return true;
}

static bool is_cell_size(uint32_t millimetres)
{
    return millimetres >= LAND_MIN_CELL_MM && millimetres <= LAND_MAX_CELL_MM;
}

bool relief_check(const world_relief *relief, sim_error *error)
{
    if (!relief_check_size(relief->width, relief->height, error)) {
        return false;
    }
    if (!is_cell_size(relief->cell_width_mm) || !is_cell_size(relief->cell_height_mm)) {
        return sim_fail(error, "a cell must measure from %g to %d metres; set it with --cell",
                        LAND_MIN_CELL_MM / 1000.0, LAND_MAX_CELL_MM / 1000);
    }
    int32_t lowest = INT32_MAX;
    int32_t highest = INT32_MIN;
    for (size_t cell = 0; cell < (size_t)relief->width * relief->height; cell++) {
        lowest = relief->altitude[cell] < lowest ? relief->altitude[cell] : lowest;
        highest = relief->altitude[cell] > highest ? relief->altitude[cell] : highest;
    }
    if (highest <= 0) {
        return sim_fail(error, "the map is all sea: %sno cell is above sea level; see --sea-level",
                        lowest == highest ? "it is flat, and " : "");
    }
    if (lowest == highest) {
        return sim_fail(error,
                        "the map is flat: every cell is %" PRId32 " m high, so no water can run",
                        highest / 100);
    }
    if (highest > LAND_MAX_HEIGHT_CM) {
        return sim_fail(error,
                        "the map is too high: it reaches %" PRId32
                        " m, and the limit is %d m; lower it with --vertical-scale",
                        highest / 100, LAND_MAX_HEIGHT_CM / 100);
    }
    return true;
}
