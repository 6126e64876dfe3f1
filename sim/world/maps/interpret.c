/* Sea level, scale, inversion, and the defaults for each. */
#include "sim/world/maps/interpret.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/core/fixed.h"

enum { METRE_UM = 1000000, MILLIMETRE_UM = 1000, GUESSED_CELL_MM = 1000000 };

typedef struct value_range {
    int32_t lowest;
    int32_t highest;
} value_range;

static value_range range_of(const map_grid *grid)
{
    value_range range = {INT32_MAX, INT32_MIN};
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        if (grid->values[cell] != GRID_VOID) {
            range.lowest = sim_min(range.lowest, grid->values[cell]);
            range.highest = sim_max(range.highest, grid->values[cell]);
        }
    }
    return range;
}

/* The sea is a wide, level plain at the bottom of a map. One at the very top, reaching the edge,
 * means that the map is upside down. */
static bool has_sea_on_top(const map_grid *grid, value_range range, bool invert)
{
    enum { SHARE_OF_MAP = 20, SHARE_OF_EDGE = 10, NEAR_SHARE = 64 };
    const int64_t near = ((int64_t)range.highest - range.lowest) / NEAR_SHARE;
    size_t on_top = 0;
    size_t edge_on_top = 0;
    size_t edge_at_bottom = 0;
    for (uint32_t y = 0; y < grid->height; y++) {
        for (uint32_t x = 0; x < grid->width; x++) {
            const int64_t value = grid->values[(size_t)y * grid->width + x];
            const bool edge = x == 0 || y == 0 || x + 1 == grid->width || y + 1 == grid->height;
            const bool high = value >= range.highest - near;
            const bool low = value != GRID_VOID && value <= range.lowest + near;
            on_top += invert ? low : high;
            edge_on_top += edge && (invert ? low : high);
            edge_at_bottom += edge && (invert ? high : low);
        }
    }
    return range.lowest < range.highest && on_top >= grid_cells(grid) / SHARE_OF_MAP &&
           edge_on_top >= 2 * (grid->width + grid->height) / SHARE_OF_EDGE &&
           edge_on_top > 2 * edge_at_bottom;
}

/* An image of 8 bits or fewer spans about 1,000 m. Everything else is in metres. */
static uint32_t usual_scale_um(const map_grid *grid)
{
    enum { METRES_A_GREY = 4 };
    if (grid->white == 0 || grid->white > UINT8_MAX) {
        return METRE_UM;
    }
    return (uint32_t)((uint64_t)METRES_A_GREY * METRE_UM * UINT8_MAX / grid->white);
}

bool map_to_relief(map_grid *grid, const map_reading *reading, world_relief *relief,
                   map_findings *findings, sim_error *error)
{
    const int64_t per_centimetre = (int64_t)GRID_ONE * METRE_UM / 100;
    const value_range range = range_of(grid);
    const int64_t scale = reading->scale_um != 0 ? reading->scale_um : usual_scale_um(grid);
    const int32_t usual_sea = reading->invert ? range.highest : 0;
    const int32_t sea = reading->has_sea_level ? reading->sea_level : usual_sea;
    *relief = (world_relief){.width = grid->width, .height = grid->height, .place = grid->place};
    *findings = (map_findings){.looks_inverted = has_sea_on_top(grid, range, reading->invert),
                               .cell_guessed = reading->cell_mm == 0 && grid->cell_width_mm == 0};
    if (!map_fill_voids(grid, sea, findings, error)) {
        return false;
    }
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        const int64_t above = ((int64_t)grid->values[cell] - sea) * (reading->invert ? -1 : 1);
        grid->values[cell] =
            above <= 0 ? 0 : sim_clamp(above * scale / per_centimetre, 1, INT32_MAX);
    }
    relief->altitude = grid->values;
    grid->values = NULL;
    relief->step_cm = (uint32_t)(grid->step * scale / per_centimetre);
    relief->cell_width_mm = reading->cell_mm != 0 ? reading->cell_mm : grid->cell_width_mm;
    relief->cell_height_mm = reading->cell_mm != 0 ? reading->cell_mm : grid->cell_height_mm;
    if (findings->cell_guessed) {
        relief->cell_width_mm = GUESSED_CELL_MM;
        relief->cell_height_mm = GUESSED_CELL_MM;
    }
    relief->surveyed_mm = sim_isqrt((uint64_t)relief->cell_width_mm * relief->cell_height_mm);
    return relief_check(relief, error);
}

bool map_to_rain(map_grid *grid, uint32_t scale_um, world_relief *relief, map_findings *findings,
                 sim_error *error)
{
    enum { MM_A_GREY = 10 };
    *findings = (map_findings){0};
    if (grid->width != relief->width || grid->height != relief->height) {
        return sim_fail(error,
                        "the rainfall map has another shape than the height map: %" PRIu32
                        " x %" PRIu32 " cells, not %" PRIu32 " x %" PRIu32,
                        grid->width, grid->height, relief->width, relief->height);
    }
    if (!map_fill_voids(grid, GRID_VOID, findings, error)) {
        return false;
    }
    if (scale_um == 0) {
        scale_um = grid->white != 0 && grid->white <= UINT8_MAX ? MM_A_GREY * MILLIMETRE_UM
                                                                : MILLIMETRE_UM;
    }
    relief->rain = malloc(grid_cells(grid) * sizeof *relief->rain);
    if (relief->rain == NULL) {
        return sim_fail(error, "out of memory for the rainfall map");
    }
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        relief->rain[cell] = (uint16_t)sim_clamp(
            (int64_t)grid->values[cell] * scale_um / GRID_ONE / MILLIMETRE_UM, 0, UINT16_MAX);
    }
    return true;
}
