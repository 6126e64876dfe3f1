/* The map's ground: biomes, hill shading, and a sea that pales towards the coast. */
#include "sim/world/draw/chart.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"

enum {
    ROWS_A_JOB = 8,
    FEW_PIXELS = 4,
    SHALLOWS = 0xcfe6e8,
    DEEPS = 0x8fb8d0,
    COAST = 0x4d7487,
    SUNLIGHT = 0xfffbe6,
    SHADOW = 0x3c4560
};

const uint32_t chart_tints[BIOME_COUNT] = {
    [BIOME_SEA] = DEEPS,        [BIOME_LAKE] = 0x9cc6dc,   [BIOME_MARSH] = 0x9dbfa8,
    [BIOME_MEADOW] = 0xc3d49b,  [BIOME_HEATH] = 0xbfae9c,  [BIOME_MOOR] = 0xb49c8a,
    [BIOME_SCRUB] = 0xaebb86,   [BIOME_FOREST] = 0x8db27e, [BIOME_SAVANNAH] = 0xdacb90,
    [BIOME_DESERT] = 0xf0dcae,  [BIOME_ROCK] = 0xc2bcb6,   [BIOME_SNOW] = 0xfafafa,
    [BIOME_PASTURE] = 0xbdd09a, [BIOME_FIELD] = 0xdfdba6,  [BIOME_TOWN] = 0xd9bfa0};

/* One value a pixel in each. */
typedef struct terrain {
    chart *map;
    float *altitude;
    float *sea;      /* how much of the pixel is sea */
    float *offshore; /* pixels to the nearest land */
    uint8_t *lake;   /* how much of it is lake, of 255 */
    uint8_t *tints;  /* a copy of the ground's colours, three a pixel */
    float relief;    /* turns a difference of altitude into a slope that shades well */
} terrain;

static size_t cell_at(const world_land *land, int32_t x, int32_t y)
{
    return (size_t)sim_clamp(y, 0, (int32_t)land->height - 1) * land->width +
           (size_t)sim_clamp(x, 0, (int32_t)land->width - 1);
}

/* A cubic B-spline has no creases for the shading to show. */
static void spline_weights(float fraction, float weights[4])
{
    const float rest = 1 - fraction;
    weights[0] = rest * rest * rest / 6;
    weights[1] = (fraction * fraction * (3 * fraction - 6) + 4) / 6;
    weights[3] = fraction * fraction * fraction / 6;
    weights[2] = 1 - weights[0] - weights[1] - weights[3];
}

/* `at` is in cells, whole at a cell's centre. */
static float altitude_at(const world_land *land, picture_point at)
{
    const int32_t column = (int32_t)floorf(at.x);
    const int32_t row = (int32_t)floorf(at.y);
    float across[4];
    float down[4];
    float sum = 0;
    spline_weights(at.x - (float)column, across);
    spline_weights(at.y - (float)row, down);
    for (int32_t y = 0; y < 4; y++) {
        for (int32_t x = 0; x < 4; x++) {
            sum += across[x] * down[y] *
                   (float)land->altitude[cell_at(land, column + x - 1, row + y - 1)];
        }
    }
    return sum;
}

typedef struct ground_sample {
    picture_colour colour;
    float sea;
    float lake;
    float forest;
} ground_sample;

/* How far a point in cells is pushed: broad bends for everything, and with more octaves the ragged
 * borders of the ground. */
static picture_point push_at(picture_point at, uint32_t octaves)
{
    const int64_t x = (int64_t)(at.x * 0.45F * NOISE_ONE);
    const int64_t y = (int64_t)(at.y * 0.45F * NOISE_ONE);
    return (picture_point){0.45F * (float)noise_fractal(1, x, y, octaves) / NOISE_ONE,
                           0.45F * (float)noise_fractal(9, x, y, octaves) / NOISE_ONE};
}

picture_point chart_warp(const chart *map, picture_point at)
{
    if (map->scale_x < FEW_PIXELS) {
        return at;
    }
    const picture_point push =
        push_at((picture_point){at.x / map->scale_x - 0.5F, at.y / map->scale_y - 0.5F}, 2);
    return (picture_point){at.x - push.x * map->scale_x, at.y - push.y * map->scale_y};
}

/* The point of the grid that a point of the picture shows, both in cells. */
static picture_point roughened(const chart *map, picture_point at)
{
    if (map->scale_x < FEW_PIXELS) {
        return at;
    }
    const picture_point push = push_at(at, map->scale_x < 2 * FEW_PIXELS ? 3 : 5);
    return (picture_point){at.x + push.x, at.y + push.y};
}

/* Where a cell is many pixels the hills get crags, which it is too coarse to hold. */
static float crags_at(const chart *map, picture_point at)
{
    enum { OCTAVES = 3 };
    if (map->scale_x < FEW_PIXELS) {
        return 1;
    }
    const int32_t noise = noise_fractal(17, (int64_t)(at.x * 0.55F * NOISE_ONE),
                                        (int64_t)(at.y * 0.55F * NOISE_ONE), OCTAVES);
    return 1 + 0.035F * (float)noise / NOISE_ONE;
}

static ground_sample sample_ground(const chart *map, picture_point at)
{
    const world_land *land = &map->w->land;
    const int32_t column = (int32_t)floorf(at.x);
    const int32_t row = (int32_t)floorf(at.y);
    const picture_point past = {at.x - (float)column, at.y - (float)row};
    float shares[BIOME_COUNT] = {0};
    uint8_t biomes[4];
    for (int32_t corner = 0; corner < 4; corner++) {
        biomes[corner] = land->biome[cell_at(land, column + corner % 2, row + corner / 2)];
        shares[biomes[corner]] +=
            (corner % 2 == 1 ? past.x : 1 - past.x) * (corner / 2 == 1 ? past.y : 1 - past.y);
    }
    const float sharpness = fmaxf(map->scale_x, 1);
    ground_sample sample = {colour_of(chart_tints[BIOME_MEADOW]),
                            unit_clamp((shares[BIOME_SEA] - 0.5F) * sharpness + 0.5F),
                            unit_clamp((shares[BIOME_LAKE] - 0.45F) * sharpness + 0.45F), 0};
    float dry = 0;
    for (int32_t corner = 0; corner < 4; corner++) {
        const uint8_t biome = biomes[corner];
        if (biome_is_water(biome) || shares[biome] <= 0) {
            continue;
        }
        /* The more pixels a cell has, the higher the power that keeps a border crisp. */
        float weight = shares[biome];
        for (int32_t pixels = 1; (float)pixels < map->scale_x && pixels < 16; pixels *= 4) {
            weight *= weight;
        }
        shares[biome] = 0;
        dry += weight + 1e-20F;
        sample.colour = colour_mix(sample.colour, colour_of(chart_tints[biome]), weight / dry);
        sample.forest += ((biome == BIOME_FOREST ? 1.0F : 0.0F) - sample.forest) * weight / dry;
    }
    return sample;
}

/* On a roomy map the woods are dappled with crowns. */
static float dapple_at(const chart *map, int32_t x, int32_t y)
{
    enum { ROOM_FOR_TREES = 36 };
    if (map->spacing < ROOM_FOR_TREES) {
        return 0;
    }
    const float frequency = NOISE_ONE / (3.6F * map->pen);
    return 0.085F *
           (float)noise_smooth(23, (int64_t)((0.8F * (float)x + 0.6F * (float)y) * frequency),
                               (int64_t)((0.8F * (float)y - 0.6F * (float)x) * frequency)) /
           NOISE_ONE;
}

/* Leaves each pixel's colour of dry ground in the picture. */
static void sample_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const terrain *ground = context;
    chart *map = ground->map;
    const int32_t side = map->scale_x < 1 ? 2 : 1;
    const float parts = (float)(side * side);
    (void)worker;
    for (int32_t y = (int32_t)begin; y < (int32_t)end; y++) {
        for (int32_t x = 0; x < map->width; x++) {
            const size_t pixel = (size_t)y * (size_t)map->width + (size_t)x;
            picture_colour colour = {0, 0, 0};
            float forest = 0;
            float lake = 0;
            for (int32_t part = 0; part < side * side; part++) {
                const int32_t part_row = part / side;
                const picture_point at = {
                    ((float)x + ((float)(part % side) + 0.5F) / (float)side) / map->scale_x - 0.5F,
                    ((float)y + ((float)part_row + 0.5F) / (float)side) / map->scale_y - 0.5F};
                const ground_sample sample = sample_ground(map, roughened(map, at));
                colour = colour_mix(colour, sample.colour, 1 / (float)(part + 1));
                forest += sample.forest / parts;
                lake += sample.lake / parts;
                ground->sea[pixel] += sample.sea / parts;
                ground->altitude[pixel] +=
                    sample.sea < 1 ? altitude_at(&map->w->land, at) * crags_at(map, at) / parts : 0;
            }
            ground->lake[pixel] = (uint8_t)(unit_clamp(lake) * UINT8_MAX);
            picture_set(&map->image, x, y,
                        forest > 0 ? colour_scale(colour, 1 + forest * dapple_at(map, x, y))
                                   : colour);
        }
    }
}

/* Two sweeps, each taking the best of the pixels that it has passed. */
static void measure_offshore(const terrain *ground)
{
    static const struct {
        int32_t x;
        int32_t y;
        float length;
    } steps[] = {{1, 0, 1},      {0, 1, 1},       {1, 1, 1.414F}, {-1, 1, 1.414F},
                 {2, 1, 2.236F}, {-2, 1, 2.236F}, {1, 2, 2.236F}, {-1, 2, 2.236F}};
    const int32_t width = ground->map->width;
    const int32_t height = ground->map->height;
    for (int32_t pixel = 0; pixel < width * height; pixel++) {
        ground->offshore[pixel] =
            ground->sea[pixel] < 1 ? ground->sea[pixel] : (float)(width + height);
    }
    for (int32_t way = 1; way >= -1; way -= 2) {
        for (int32_t y = way > 0 ? 0 : height - 1; y >= 0 && y < height; y += way) {
            for (int32_t x = way > 0 ? 0 : width - 1; x >= 0 && x < width; x += way) {
                float *here = &ground->offshore[y * width + x];
                for (size_t step = 0; *here > 1 && step < sizeof steps / sizeof *steps; step++) {
                    const int32_t column = x - way * steps[step].x;
                    const int32_t row = y - way * steps[step].y;
                    if (column >= 0 && column < width && row >= 0 && row < height) {
                        const float through =
                            ground->offshore[row * width + column] + steps[step].length;
                        *here = through < *here ? through : *here;
                    }
                }
            }
        }
    }
}

/* The rise to the east and to the south, over `reach` pixels either way. */
static picture_point rise_at(const terrain *ground, int32_t x, int32_t y, int32_t reach)
{
    const int32_t width = ground->map->width;
    const float *altitude = ground->altitude;
    const float across = altitude[y * width + sim_min(x + reach, width - 1)] -
                         altitude[y * width + sim_max(x - reach, 0)];
    const float down = altitude[sim_min(y + reach, ground->map->height - 1) * width + x] -
                       altitude[sim_max(y - reach, 0) * width + x];
    return (picture_point){across / (float)reach, down / (float)reach};
}

/* Exaggerates every map to the same typical slope, whether it is fen or alp. */
static float choose_relief(const terrain *ground)
{
    enum { STRIDE = 5 };
    double sum = 1;
    double count = 1;
    for (int32_t y = 0; y < ground->map->height; y += STRIDE) {
        for (int32_t x = 0; x < ground->map->width; x += STRIDE) {
            if (ground->sea[y * ground->map->width + x] == 0) {
                const picture_point rise = rise_at(ground, x, y, 1);
                sum += (double)(rise.x * rise.x + rise.y * rise.y);
                count++;
            }
        }
    }
    return 0.62F / (float)sqrt(sum / count);
}

/* The sun stands in the north-west, as on most maps. */
static picture_colour shade(const terrain *ground, int32_t x, int32_t y, picture_colour colour)
{
    const picture_point near = rise_at(ground, x, y, 1);
    const picture_point far = rise_at(ground, x, y, 3);
    const picture_point slope = {(0.7F * near.x + 0.45F * far.x) * ground->relief,
                                 (0.7F * near.y + 0.45F * far.y) * ground->relief};
    /* Gentle slopes are steepened most, or downs would not show on a map that has mountains. */
    const float boost = 0.85F + 0.22F / (0.16F + sqrtf(slope.x * slope.x + slope.y * slope.y));
    const float east = slope.x * boost;
    const float south = slope.y * boost;
    const float light =
        (1 + 0.75F * east + 0.65F * south) / sqrtf(1 + east * east + south * south) - 1;
    if (light > 0) {
        return colour_mix(colour, colour_of(SUNLIGHT), unit_clamp(light * 0.95F));
    }
    return colour_mix(colour, colour_of(SHADOW), 0.62F * -light / (0.75F - light));
}

static picture_colour sea_colour(float offshore, float pen)
{
    const float depth = offshore / (offshore + 26 * pen);
    const picture_colour open = colour_mix(colour_of(SHALLOWS), colour_of(DEEPS), depth);
    /* Lines that follow the coast, ever further apart and fainter, as engravers drew them. */
    const float ring = sqrtf(offshore / (2.6F * pen));
    const float from_line = fabsf(ring - roundf(ring)) * 2 * sqrtf(2.6F * pen * offshore);
    const float line = ring > 0.7F ? unit_clamp(1 - from_line) * unit_clamp(1 - ring / 4.4F) : 0;
    return colour_mix(open, colour_of(COAST), 0.24F * line);
}

/* On a crowded map each clearing would be a speck, so the tints run together into regions. */
static picture_colour tint_at(const terrain *ground, int32_t x, int32_t y)
{
    enum { CROWDED = 30, RINGS = 3 };
    static const picture_point compass[] = {{1, 0},  {0.5F, 0.87F},   {-0.5F, 0.87F},
                                            {-1, 0}, {-0.5F, -0.87F}, {0.5F, -0.87F}};
    const chart *map = ground->map;
    const uint8_t *own = ground->tints + 3 * ((size_t)y * (size_t)map->width + (size_t)x);
    const picture_colour colour = {own[0], own[1], own[2]};
    if (map->spacing >= CROWDED) {
        return colour;
    }
    picture_colour sum = colour;
    float count = 1;
    for (int32_t ring = 1; ring <= RINGS; ring++) {
        const float reach = 0.17F * map->spacing * map->pen * (float)ring;
        for (size_t point = 0; point < sizeof compass / sizeof *compass; point++) {
            const picture_point way = ring % 2 == 0
                                          ? (picture_point){compass[point].y, compass[point].x}
                                          : compass[point];
            const int32_t column =
                sim_clamp((int32_t)((float)x + 0.5F + reach * way.x), 0, map->width - 1);
            const int32_t row =
                sim_clamp((int32_t)((float)y + 0.5F + reach * way.y), 0, map->height - 1);
            const uint8_t *near =
                ground->tints + 3 * ((size_t)row * (size_t)map->width + (size_t)column);
            sum = (picture_colour){sum.red + (float)near[0], sum.green + (float)near[1],
                                   sum.blue + (float)near[2]};
            count++;
        }
    }
    return colour_mix(colour, colour_scale(sum, 1 / count),
                      0.8F * unit_clamp((CROWDED - map->spacing) / 10));
}

static picture_colour land_colour(const terrain *ground, int32_t x, int32_t y)
{
    const float lake = (float)ground->lake[y * ground->map->width + x] / UINT8_MAX;
    const picture_colour shore = colour_mix(shade(ground, x, y, tint_at(ground, x, y)),
                                            colour_of(CHART_RIVER), 2.4F * lake * (1 - lake));
    return colour_mix(shore, colour_of(chart_tints[BIOME_LAKE]), lake * lake);
}

static void shade_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const terrain *ground = context;
    chart *map = ground->map;
    (void)worker;
    for (int32_t y = (int32_t)begin; y < (int32_t)end; y++) {
        for (int32_t x = 0; x < map->width; x++) {
            const size_t pixel = (size_t)y * (size_t)map->width + (size_t)x;
            const float sea = ground->sea[pixel];
            const float offshore = ground->offshore[pixel];
            picture_colour colour = sea_colour(offshore, map->pen);
            if (sea < 1) {
                colour = colour_mix(land_colour(ground, x, y), colour, sea);
            }
            const float outline = unit_clamp(2 * offshore) * unit_clamp(1.9F - offshore);
            picture_set(&map->image, x, y, colour_mix(colour, colour_of(COAST), 0.7F * outline));
        }
    }
}

bool chart_paint_terrain(chart *map)
{
    const size_t pixels = (size_t)map->width * (size_t)map->height;
    terrain ground = {.map = map,
                      .altitude = calloc(pixels, sizeof(float)),
                      .sea = calloc(pixels, sizeof(float)),
                      .offshore = calloc(pixels, sizeof(float)),
                      .lake = malloc(pixels),
                      .tints = malloc(3 * pixels)};
    const bool allocated = ground.altitude != NULL && ground.sea != NULL &&
                           ground.offshore != NULL && ground.lake != NULL && ground.tints != NULL;
    if (allocated) {
        sim_pool_run(map->pool, (size_t)map->height, ROWS_A_JOB, sample_rows, &ground);
        memcpy(ground.tints, map->image.pixels, 3 * pixels);
        measure_offshore(&ground);
        ground.relief = choose_relief(&ground);
        sim_pool_run(map->pool, (size_t)map->height, ROWS_A_JOB, shade_rows, &ground);
    }
    free(ground.altitude);
    free(ground.sea);
    free(ground.offshore);
    free(ground.lake);
    free(ground.tints);
    return allocated;
}
