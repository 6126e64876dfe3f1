/* Sea level, scale, inversion, and the defaults for each. */
#include "sim/world/maps/interpret.h"

#include <inttypes.h>
#include <stdlib.h>

#include "sim/core/fixed.h"

enum {
    METRE_UM = 1000000,
    MILLIMETRE_UM = 1000,
    GUESSED_CELL_MM = 1000000,
    HIGHEST_LAND = 9000 * GRID_ONE, /* on Earth */
    DEEPEST_SEA = 11000 * GRID_ONE
};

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

/* In 16 bits that have no sign, depths wrap round to the top and leave the middle empty. */
static void restore_signs(map_grid *grid)
{
    const int32_t wrap = (UINT16_MAX + 1) * GRID_ONE;
    bool has_land = false;
    for (size_t cell = 0; cell < grid_cells(grid) && grid->white == UINT16_MAX; cell++) {
        const int32_t value = grid->values[cell];
        if (value > HIGHEST_LAND && value < wrap - DEEPEST_SEA && value != wrap / 2) {
            return;
        }
        has_land |= value > 0 && value <= HIGHEST_LAND;
    }
    for (size_t cell = 0; cell < grid_cells(grid) && has_land; cell++) {
        if (grid->values[cell] >= wrap / 2) {
            grid->values[cell] =
                grid->values[cell] == wrap / 2 ? GRID_VOID : grid->values[cell] - wrap;
        }
    }
}

/* The value at the middle of an image's range, if a level plain of it reaches the edge; or zero. */
static int32_t plain_at_half(const map_grid *grid)
{
    enum { SHARE_OF_MAP = 20, SHARE_OF_EDGE = 10 };
    const int32_t step =
        grid->white == UINT16_MAX ? UINT8_MAX + 2 : 1; /* of 8 bits widened to 16 */
    const int32_t half = (int32_t)(grid->white / 2);
    const int32_t candidates[] = {half + 1, half, half + 1 + step / 2, half - step / 2};
    for (size_t index = 0; index < sizeof candidates / sizeof *candidates && half > 1; index++) {
        size_t level = 0;
        size_t on_edge = 0;
        for (size_t cell = 0; grid->width > 0 && cell < grid_cells(grid); cell++) {
            if (grid->values[cell] == candidates[index] * GRID_ONE) {
                level++;
                on_edge += cell < grid->width || cell + grid->width >= grid_cells(grid) ||
                           (cell + 1) % grid->width < 2;
            }
        }
        if (level >= grid_cells(grid) / SHARE_OF_MAP && level < grid_cells(grid) &&
            on_edge >= 2 * (grid->width + grid->height) / SHARE_OF_EDGE) {
            return candidates[index] * GRID_ONE;
        }
    }
    return 0;
}

/* Refuses a map whose defaults would give a world that nobody meant, and names the flag to give. */
static bool check_defaults(const map_grid *grid, const map_reading *reading, value_range range,
                           int32_t sea, sim_error *error)
{
    const bool is_wide = grid->white > UINT8_MAX;
    if (grid->is_tinted && reading->scale_um == 0) {
        return sim_fail(error, "it is a picture in colour, which holds no heights; use the grey "
                               "map that it was made from, or add "
                               "--vertical-scale METRES to take its brightness for height");
    }
    if (grid->cell_may_be_degrees && reading->cell_mm == 0) {
        return sim_fail(
            error, "its cells of %g could be degrees or metres; give their side with --cell METRES",
            grid->cell_width_mm / 1000.0);
    }
    const bool needs_scale = is_wide && reading->scale_um == 0;
    if (!reading->has_sea_level && !reading->invert) {
        const int32_t plain = plain_at_half(grid);
        if (plain > 0 || (is_wide && range.lowest > HIGHEST_LAND && range.lowest < range.highest)) {
            const int32_t likely = plain > 0 ? plain : (int32_t)(grid->white / 2 + 1) * GRID_ONE;
            return sim_fail(error,
                            "its values run from %d to %d, and the sea seems to lie at half their "
                            "range; give its value, as in --sea-level %d%s",
                            range.lowest / GRID_ONE, range.highest / GRID_ONE, likely / GRID_ONE,
                            needs_scale && range.highest - likely > HIGHEST_LAND
                                ? ", and a unit's height with --vertical-scale"
                                : "");
        }
    }
    const int64_t summit =
        reading->invert ? (int64_t)sea - range.lowest : (int64_t)range.highest - sea;
    if (needs_scale && summit > HIGHEST_LAND && range.lowest < range.highest) {
        return sim_fail(
            error,
            "its values reach %" PRId64
            " above the sea, so they seem stretched over 16 bits; give the metres to a unit with "
            "--vertical-scale, such as %.3g for a summit of 1000 m",
            summit / GRID_ONE, 1000.0 * GRID_ONE / (double)summit);
    }
    return true;
}

bool map_to_relief(map_grid *grid, const map_reading *reading, world_relief *relief,
                   map_findings *findings, sim_error *error)
{
    const int64_t per_centimetre = (int64_t)GRID_ONE * METRE_UM / 100;
    if (!reading->invert) {
        restore_signs(grid);
    }
    const value_range range = range_of(grid);
    const int64_t scale = reading->scale_um != 0 ? reading->scale_um : usual_scale_um(grid);
    const int32_t usual_sea = reading->invert ? range.highest : 0;
    const int32_t sea = reading->has_sea_level ? reading->sea_level : usual_sea;
    *relief = (world_relief){.width = grid->width, .height = grid->height, .place = grid->place};
    *findings = (map_findings){.looks_inverted = has_sea_on_top(grid, range, reading->invert),
                               .cell_guessed = reading->cell_mm == 0 && grid->cell_width_mm == 0};
    if (!check_defaults(grid, reading, range, sea, error) ||
        !map_fill_voids(grid, sea, findings, error)) {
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
