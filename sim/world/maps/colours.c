/* What a picture's colours mean: shades of grey, heights packed into the three channels as map
 * tiles have them, or a tint that holds no heights. */
#include "sim/world/maps/grid.h"

#include <stdlib.h>

#include "sim/core/fixed.h"

enum {
    GREY_SPREAD = 24, /* between the channels of a pixel that still counts as grey */
    TINTED_SHARE = 10,
    TERRARIUM_SEA = 128 << 16, /* in 256ths of a metre */
    TERRARIUM_LOWEST_RED = 85, /* -11,008 m */
    TERRARIUM_HIGHEST_RED = 163,
    MAPBOX_SEA = 100000, /* in tenths of a metre */
    MAPBOX_HIGHEST_RED = 2
};

typedef struct colour_counts {
    size_t pixels;
    size_t tinted;
    size_t terrarium; /* whose red is in that encoding's range */
    size_t terrarium_sea;
    size_t mapbox;
    size_t mapbox_land;
    size_t red_steps; /* from one pixel to the next */
    size_t carries;   /* of those, with green wrapping round the other way */
} colour_counts;

bool grid_is_tinted(int32_t red, int32_t green, int32_t blue)
{
    return sim_max(red, sim_max(green, blue)) - sim_min(red, sim_min(green, blue)) > GREY_SPREAD;
}

void grid_note_tint(map_grid *grid, size_t tinted)
{
    grid->is_tinted = tinted > grid_cells(grid) / TINTED_SHARE;
}

static colour_counts count_colours(const map_grid *grid)
{
    colour_counts counts = {0};
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        const int32_t colour = grid->values[cell];
        const int32_t before = cell % grid->width > 0 ? grid->values[cell - 1] : GRID_VOID;
        if (colour == GRID_VOID) {
            continue;
        }
        const int32_t red = colour >> 16;
        const int32_t step = before != GRID_VOID ? abs(red - (before >> 16)) : 0;
        counts.pixels++;
        counts.tinted += grid_is_tinted(red, colour >> 8 & UINT8_MAX, colour & UINT8_MAX);
        counts.terrarium += red >= TERRARIUM_LOWEST_RED && red <= TERRARIUM_HIGHEST_RED;
        counts.terrarium_sea += red == TERRARIUM_SEA >> 16;
        counts.mapbox += red <= MAPBOX_HIGHEST_RED;
        counts.mapbox_land += red > 0;
        counts.red_steps += step > 0;
        counts.carries += step > 0 && abs(colour - before) < step << 16;
    }
    return counts;
}

void grid_decode_colours(map_grid *grid)
{
    const colour_counts counts = count_colours(grid);
    grid_note_tint(grid, counts.tinted);
    const bool is_smooth =
        counts.red_steps > 0 ? counts.carries * 3 > counts.red_steps * 2 : counts.terrarium_sea > 0;
    const bool is_terrarium = grid->is_tinted && counts.terrarium == counts.pixels && is_smooth;
    const bool is_mapbox =
        grid->is_tinted && counts.mapbox == counts.pixels && counts.mapbox_land * 2 > counts.pixels;
    grid->white = is_terrarium || is_mapbox ? 0 : UINT8_MAX;
    grid->is_tinted &= grid->white != 0;
    for (size_t cell = 0; cell < grid_cells(grid); cell++) {
        const int32_t colour = grid->values[cell];
        if (colour == GRID_VOID) {
            continue;
        }
        if (is_terrarium) {
            grid_store(grid, cell, (colour - TERRARIUM_SEA) / 256.0);
        } else if (is_mapbox) {
            grid_store(grid, cell, (colour - MAPBOX_SEA) / 10.0);
        } else {
            grid->values[cell] =
                grid_brightness(colour >> 16, colour >> 8 & UINT8_MAX, colour & UINT8_MAX);
        }
    }
}
