/* A small area from above. Each pixel is the square metre that `retick-world at` describes there.
 */
#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"
#include "sim/settlers/survey.h"
#include "sim/world/draw/chart.h"
#include "sim/world/outputs.h"

enum {
    PIXELS = 800,
    ROWS_A_JOB = 8,
    WATER = 0x6fa3c4,
    ROAD = 0xa98d62,
    FOLIAGE = 0x4c7d47,
    HEDGE = 0x55763f,
    ROOF = 0xa8643f,
    DESIGNED_ROOF = 0x74608f
};

typedef struct close_up {
    survey_area area;
    picture image;
    int64_t left; /* in metres */
    int64_t top;
    int64_t metres;
} close_up;

static picture_colour ground_colour(const survey_spot *spot)
{
    if (spot->in_settlement) {
        return colour_of(chart_tints[BIOME_MEADOW]);
    }
    if (spot->crop != NULL) {
        return colour_of(chart_tints[spot->biome]);
    }
    picture_colour colour = {0, 0, 0};
    float total = 0;
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        const float share = spot->blend[biome];
        const float weight = share * share * share * share;
        total += weight;
        if (weight > 0) {
            /* Between the houses are gardens, not the map's tint for a town. */
            colour = colour_mix(colour,
                                colour_of(chart_tints[biome == BIOME_TOWN ? BIOME_MEADOW : biome]),
                                weight / total);
        }
    }
    return colour;
}

static picture_colour colour_at(const close_up *view, int64_t x, int64_t y)
{
    static const uint32_t covers[] = {[COVER_WATER] = WATER,
                                      [COVER_ROAD] = ROAD,
                                      [COVER_TREE] = FOLIAGE,
                                      [COVER_HEDGE] = HEDGE,
                                      [COVER_BUILDING] = ROOF};
    const world_land *land = &view->area.w->land;
    if (x < 0 || y < 0 || x >= survey_width(land) || y >= survey_height(land)) {
        return colour_of(CHART_PAPER);
    }
    survey_spot spot;
    survey_glance(&view->area, (uint32_t)x, (uint32_t)y, &spot);
    if (spot.building != WORLD_NONE) {
        return colour_of(DESIGNED_ROOF);
    }
    const picture_colour colour =
        spot.cover == COVER_GROUND ? ground_colour(&spot) : colour_of(covers[spot.cover]);
    const float grain =
        spot.cover == COVER_WATER ? 0 : (float)(noise_hash(0, (uint32_t)x, (uint32_t)y) % 8);
    return colour_scale(colour, 0.47F + ((float)spot.tone + grain) / 256);
}

static void draw_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    close_up *view = context;
    (void)worker;
    for (int32_t row = (int32_t)begin; row < (int32_t)end; row++) {
        for (int32_t column = 0; column < view->image.width; column++) {
            picture_set(&view->image, column, row,
                        colour_at(view, view->left + column * view->metres / view->image.width,
                                  view->top + row * view->metres / view->image.height));
        }
    }
}

bool output_close_up(const world *w, uint32_t x, uint32_t y, uint32_t metres, sim_pool *pool,
                     const file_output *output, sim_error *error)
{
    close_up view = {
        .left = (int64_t)x - metres / 2, .top = (int64_t)y - metres / 2, .metres = metres};
    const int32_t side = sim_min((int32_t)metres, PIXELS);
    bool done = (survey_open(&view.area, w, x, y, metres / 2 + 1) &&
                 picture_init(&view.image, side, side)) ||
                sim_fail(error, "out of memory for %s", output->path);
    if (done) {
        sim_pool_run(pool, (size_t)side, ROWS_A_JOB, draw_rows, &view);
        done = picture_write(&view.image, output, error);
    }
    survey_close(&view.area);
    picture_free(&view.image);
    return done;
}
