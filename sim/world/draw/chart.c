/* Sizes map.png, and draws its layers in order. */
#include "sim/world/draw/chart.h"

#include <math.h>

#include "sim/core/fixed.h"
#include "sim/world/outputs.h"

static void lay_out(chart *map, uint32_t pixels)
{
    enum { PIXELS_A_CELL = 5, USUAL_FEWEST = 1400, USUAL_MOST = 2800, PIXELS_A_PEN = 1900 };
    const world_land *land = &map->w->land;
    const float across = (float)land->width * (float)land->cell_width_mm;
    const float down = (float)land->height * (float)land->cell_height_mm;
    if (pixels == 0) {
        pixels = (uint32_t)sim_clamp(
            PIXELS_A_CELL * (int64_t)sim_max((int32_t)land->width, (int32_t)land->height),
            USUAL_FEWEST, USUAL_MOST);
    }
    map->width = sim_max((int32_t)roundf((float)pixels * across / fmaxf(across, down)), 1);
    map->height = sim_max((int32_t)roundf((float)pixels * down / fmaxf(across, down)), 1);
    map->scale_x = (float)map->width / (float)land->width;
    map->scale_y = (float)map->height / (float)land->height;
    map->pen = fmaxf((float)pixels / PIXELS_A_PEN, 1);
    size_t dry = 0;
    for (size_t cell = 0; cell < land_cells(land); cell++) {
        dry += land->biome[cell] != BIOME_SEA;
    }
    map->spacing =
        sqrtf((float)dry * map->scale_x * map->scale_y / (float)map->w->settlement_count) /
        map->pen;
}

bool output_map(const world *w, uint32_t pixels, sim_pool *pool, const file_output *output,
                sim_error *error)
{
    chart map = {.w = w, .pool = pool};
    lay_out(&map, pixels);
    map.image.width = map.width;
    const int32_t legend_height = chart_draw_legend(&map);
    bool done = picture_init(&map.image, map.width, map.height + legend_height) &&
                chart_paint_terrain(&map) && chart_draw_lines(&map) && chart_mark_places(&map);
    if (done) {
        chart_draw_legend(&map);
        done = picture_write(&map.image, output, error);
    } else {
        sim_error_set(error, "out of memory for %s", output->path);
    }
    picture_free(&map.image);
    return done;
}
