/* A small area from above. It samples the square metres that `retick-world at` describes, and then
 * lights them from the north-west. */
#include <math.h>
#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"
#include "sim/settlers/survey.h"
#include "sim/world/draw/chart.h"
#include "sim/world/draw/scale_bar.h"
#include "sim/world/outputs.h"

enum {
    PIXELS = 800,
    ROWS_A_JOB = 8,
    WATER = 0x6ba3c4,
    SHALLOWS = 0xa9d0d6,
    BANK = 0xddd3ab,
    ROAD = 0xb39468,
    FOLIAGE = 0x55874b,
    HEDGE = 0x5c7f45,
    THATCH = 0xb98f4e,
    TILES = 0xb15e3e,
    DESIGNED_ROOF = 0x74608f,
    SHADOW = 0x2f3d3a,
    MARK = 0xc8402c
};

typedef struct sample {
    picture_colour colour;
    float altitude; /* in metres */
    float height;   /* of what stands there */
    bool wet;
} sample;

typedef struct close_up {
    survey_area area;
    picture image;
    int64_t left; /* in metres */
    int64_t top;
    int64_t metres;
    int32_t side; /* in samples */
    int32_t zoom; /* pixels to a sample */
    float stride; /* metres to a sample */
    sample *samples;
} close_up;

static picture_colour crop_colour(const survey_spot *spot)
{
    static const uint32_t crops[] = {0xe6d696, 0xdfdba6, 0xd5d69a, 0xd9c494, 0xe8dfa8, 0xcfd39c};
    return colour_of(spot->tilled ? crops[spot->field % (sizeof crops / sizeof *crops)]
                                  : chart_tints[BIOME_PASTURE]);
}

static picture_colour ground_colour(const survey_spot *spot)
{
    if (spot->in_settlement) {
        return colour_of(chart_tints[BIOME_MEADOW]);
    }
    if (spot->crop != NULL) {
        return crop_colour(spot);
    }
    picture_colour colour = {0, 0, 0};
    float total = 0;
    for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
        const float weight = (float)spot->blend[biome] * (float)spot->blend[biome];
        total += weight;
        if (weight > 0) {
            /* Farmland that no hedge encloses is rough grass. */
            const uint32_t tint = chart_tints[biome >= BIOME_PASTURE ? BIOME_MEADOW : biome];
            colour = colour_mix(colour, colour_of(tint), weight / total);
        }
    }
    return colour;
}

static picture_colour cover_colour(const close_up *view, const survey_spot *spot)
{
    static const uint32_t covers[] = {
        [COVER_WATER] = WATER, [COVER_ROAD] = ROAD, [COVER_TREE] = FOLIAGE, [COVER_HEDGE] = HEDGE};
    static const uint32_t decks[MATERIAL_COUNT] = {ROAD, 0x8a6538, 0xcbc6bc, 0xa5573c};
    const world *w = view->area.w;
    if (spot->cover == COVER_BUILDING) {
        const bool town = w->settlements[spot->settlement].rank == RANK_MARKET_TOWN;
        return colour_of(spot->building != WORLD_NONE ? DESIGNED_ROOF : town ? TILES : THATCH);
    }
    if (spot->cover == COVER_ROAD && spot->crossing != WORLD_NONE) {
        return colour_of(decks[w->crossings[spot->crossing].material]);
    }
    if (spot->cover == COVER_WATER && spot->crossing != WORLD_NONE &&
        w->crossings[spot->crossing].kind == CROSSING_FORD) {
        return colour_mix(colour_of(WATER), colour_of(ROAD), 0.5F);
    }
    return spot->cover == COVER_GROUND ? ground_colour(spot) : colour_of(covers[spot->cover]);
}

/* A road or a stream that is thinner than a sample tints the samples beside it. */
static picture_colour add_thin_line(const close_up *view, picture_colour colour,
                                    int64_t centimetres, uint32_t rgb)
{
    const float nearness = 1 - (float)centimetres / (100 * view->stride);
    return colour_mix(colour, colour_of(rgb), unit_clamp(nearness));
}

/* A designed building has a hipped roof: each face slopes to the nearest wall. */
static uint8_t roof_tone(const world_building *building, int64_t x, int64_t y)
{
    static const uint8_t tones[] = {165, 145, 110, 88};
    const int64_t walls[] = {y - building->y, x - building->x,
                             (int64_t)building->x + building->width - 1 - x,
                             (int64_t)building->y + building->depth - 1 - y};
    size_t nearest = 0;
    for (size_t wall = 1; wall < sizeof walls / sizeof *walls; wall++) {
        nearest = walls[wall] < walls[nearest] ? wall : nearest;
    }
    return tones[nearest];
}

static sample sample_at(const close_up *view, int64_t x, int64_t y)
{
    static const float heights[] = {[COVER_TREE] = 5, [COVER_HEDGE] = 2, [COVER_BUILDING] = 4};
    const world_land *land = &view->area.w->land;
    if (x < 0 || y < 0 || x >= survey_width(land) || y >= survey_height(land)) {
        return (sample){.colour = colour_of(CHART_PAPER), .altitude = NAN};
    }
    survey_spot spot;
    survey_glance(&view->area, (uint32_t)x, (uint32_t)y, &spot);
    if (spot.building != WORLD_NONE) {
        spot.tone = roof_tone(&view->area.w->buildings[spot.building], x, y);
    }
    const bool wet = spot.cover == COVER_WATER;
    const float grain = wet ? 0 : (float)(noise_hash(0, (uint32_t)x, (uint32_t)y) % 8);
    picture_colour colour =
        colour_scale(cover_colour(view, &spot), 0.49F + ((float)spot.tone + grain) / 256);
    if (!wet && spot.cover != COVER_BUILDING && spot.cover != COVER_ROAD) {
        if (view->stride > 2 && spot.cover != COVER_GROUND) {
            /* From afar, single trees and hedges would only be noise. */
            colour = colour_mix(colour, ground_colour(&spot), 0.5F - 1 / view->stride);
        }
        colour = add_thin_line(view, colour, spot.river_cm, WATER);
        colour = add_thin_line(view, colour, spot.road_cm, ROAD);
    }
    const bool deck = spot.cover == COVER_ROAD && spot.crossing != WORLD_NONE;
    return (sample){colour, (float)spot.altitude_cm / 100, deck ? 3 : heights[spot.cover],
                    wet || deck};
}

static void sample_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    close_up *view = context;
    (void)worker;
    for (int32_t row = (int32_t)begin; row < (int32_t)end; row++) {
        for (int32_t column = 0; column < view->side; column++) {
            view->samples[row * view->side + column] =
                sample_at(view, view->left + column * view->metres / view->side,
                          view->top + row * view->metres / view->side);
        }
    }
}

static const sample *sample_near(const close_up *view, int32_t column, int32_t row)
{
    return &view->samples[sim_clamp(row, 0, view->side - 1) * view->side +
                          sim_clamp(column, 0, view->side - 1)];
}

/* The share of the samples around that are on the other side of a shore. */
static float shore_share(const close_up *view, int32_t column, int32_t row, int32_t reach)
{
    const bool wet = sample_near(view, column, row)->wet;
    float others = 0;
    for (int32_t ring = 1; ring <= reach; ring++) {
        for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
            const int32_t steps = direction % 2 == 1 ? (ring * 7 + 5) / 10 : ring;
            others += sample_near(view, column + steps * land_step_x[direction],
                                  row + steps * land_step_y[direction])
                                  ->wet != wet
                          ? 1.0F
                          : 0.0F;
        }
    }
    return others / (float)(reach * LAND_DIRECTIONS);
}

/* Positive on a slope that faces the sun. */
static float sunshine_at(const close_up *view, int32_t column, int32_t row)
{
    enum { REACH = 12 };
    const float rise = sample_near(view, column + REACH, row + REACH)->altitude -
                       sample_near(view, column - REACH, row - REACH)->altitude;
    const float slope = isnan(rise) ? 0 : 2.5F * rise / (REACH * view->stride);
    return slope / sqrtf(1 + slope * slope);
}

static bool is_in_shadow(const close_up *view, int32_t column, int32_t row)
{
    const float own = sample_near(view, column, row)->height;
    for (int32_t step = 1; (float)step * view->stride < 4; step++) {
        if (sample_near(view, column - step, row - step)->height - own >
            1.4F * (float)step * view->stride) {
            return true;
        }
    }
    return false;
}

static picture_colour lit_colour(const close_up *view, int32_t column, int32_t row)
{
    enum { SHALLOWS_REACH = 10, BANK_REACH = 3 };
    const sample *here = sample_near(view, column, row);
    picture_colour colour = here->colour;
    if (isnan(here->altitude)) {
        return colour;
    }
    if (here->wet && here->height == 0) {
        colour = colour_mix(colour, colour_of(SHALLOWS),
                            unit_clamp(1.3F * shore_share(view, column, row, SHALLOWS_REACH) /
                                       sqrtf(view->stride)));
    } else if (!here->wet) {
        if (here->height == 0) {
            colour = colour_mix(
                colour, colour_of(BANK),
                unit_clamp(2 * shore_share(view, column, row, BANK_REACH) / view->stride));
        }
        const float sunshine = sunshine_at(view, column, row);
        colour = colour_scale(colour, 1 + sunshine * (sunshine > 0 ? 0.1F : 0.24F));
    }
    return is_in_shadow(view, column, row) ? colour_mix(colour, colour_of(SHADOW), 0.3F) : colour;
}

static void light_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    close_up *view = context;
    (void)worker;
    for (int32_t row = (int32_t)begin; row < (int32_t)end; row++) {
        for (int32_t column = 0; column < view->side; column++) {
            const picture_colour colour = lit_colour(view, column, row);
            for (int32_t part = 0; part < view->zoom * view->zoom; part++) {
                picture_set(&view->image, column * view->zoom + part % view->zoom,
                            row * view->zoom + part / view->zoom, colour);
            }
        }
    }
}

/* A ring around the point that was asked for, and a scale bar. Each is traced twice: first wide and
 * pale, so that it shows on any ground. */
static void annotate(close_up *view)
{
    enum { RING_PIECES = 24, RING_RADIUS = 9, MARGIN = 16, TEXT_SIZE = 10 };
    picture *image = &view->image;
    const float pixels_a_metre = (float)image->width / (float)view->metres;
    const int64_t before = view->metres / 2;
    const float middle = ((float)before + 0.5F) * pixels_a_metre;
    const scale_bar bar = scale_bar_within((float)image->width / 4, pixels_a_metre);
    const float baseline = (float)image->height - MARGIN + 0.5F;
    for (int32_t halo = 1; halo >= 0; halo--) {
        const float stroke = halo ? 4.2F : 1.4F;
        picture_point last = {middle + RING_RADIUS, middle};
        for (int32_t piece = 1; piece <= RING_PIECES; piece++) {
            const float angle = 2 * (float)M_PI * (float)piece / RING_PIECES;
            const picture_point next = {middle + RING_RADIUS * cosf(angle),
                                        middle + RING_RADIUS * sinf(angle)};
            picture_trace(image, last, next, stroke);
            last = next;
        }
        picture_ink(image, halo ? CHART_PAPER : MARK, 0.85F);
        scale_bar_trace(image, &bar, (picture_point){MARGIN + bar.pixels / 2, baseline},
                        halo ? 2.2F : 1);
        picture_trace_text(image, (picture_point){2 * MARGIN + bar.pixels, baseline}, bar.text,
                           TEXT_SIZE, stroke);
        picture_ink(image, halo ? CHART_PAPER : CHART_INK, 0.85F);
    }
}

bool output_close_up(const world *w, uint32_t x, uint32_t y, uint32_t metres, sim_pool *pool,
                     const file_output *output, sim_error *error)
{
    const int32_t side = sim_min((int32_t)metres, PIXELS);
    close_up view = {.left = (int64_t)x - metres / 2,
                     .top = (int64_t)y - metres / 2,
                     .metres = metres,
                     .side = side,
                     .zoom = PIXELS / side,
                     .stride = (float)metres / (float)side,
                     .samples = malloc((size_t)side * (size_t)side * sizeof(sample))};
    bool done = (view.samples != NULL && survey_open(&view.area, w, x, y, metres / 2 + 1) &&
                 picture_init(&view.image, side * view.zoom, side * view.zoom)) ||
                sim_fail(error, "out of memory for %s", output->path);
    if (done) {
        sim_pool_run(pool, (size_t)side, ROWS_A_JOB, sample_rows, &view);
        sim_pool_run(pool, (size_t)side, ROWS_A_JOB, light_rows, &view);
        annotate(&view);
        done = picture_write(&view.image, output, error);
    }
    survey_close(&view.area);
    picture_free(&view.image);
    free(view.samples);
    return done;
}
