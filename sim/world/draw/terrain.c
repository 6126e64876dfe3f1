/* The map's ground: biomes, hill shading, and a sea that pales towards the coast. */
#include "sim/world/draw/chart.h"

#include <math.h>
#include <stdlib.h>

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
} ground_sample;

/* Where a cell is many pixels, the point is pushed about so that borders do not follow the grid. */
static picture_point roughened(const chart *map, picture_point at)
{
    enum { OCTAVES = 3 };
    if (map->scale_x < FEW_PIXELS) {
        return at;
    }
    const int64_t x = (int64_t)(at.x * 0.7F * NOISE_ONE);
    const int64_t y = (int64_t)(at.y * 0.7F * NOISE_ONE);
    return (picture_point){at.x + 0.42F * (float)noise_fractal(1, x, y, OCTAVES) / NOISE_ONE,
                           at.y + 0.42F * (float)noise_fractal(9, x, y, OCTAVES) / NOISE_ONE};
}

/* There too the hills get crags, which the cells are too coarse to hold. */
static float crags_at(const chart *map, picture_point at)
{
    enum { OCTAVES = 3 };
    if (map->scale_x < FEW_PIXELS) {
        return 1;
    }
    const int32_t noise = noise_fractal(17, (int64_t)(at.x * 0.55F * NOISE_ONE),
                                        (int64_t)(at.y * 0.55F * NOISE_ONE), OCTAVES);
    return 1 + 0.05F * (float)noise / NOISE_ONE;
}

static ground_sample sample_ground(const chart *map, picture_point at)
{
    const world_land *land = &map->w->land;
    const int32_t column = (int32_t)floorf(at.x);
    const int32_t row = (int32_t)floorf(at.y);
    const picture_point past = {at.x - (float)column, at.y - (float)row};
    ground_sample sample = {colour_of(chart_tints[BIOME_MEADOW]), 0, 0};
    float dry = 0;
    for (int32_t corner = 0; corner < 4; corner++) {
        const float weight =
            (corner % 2 == 1 ? past.x : 1 - past.x) * (corner / 2 == 1 ? past.y : 1 - past.y);
        const uint8_t biome = land->biome[cell_at(land, column + corner % 2, row + corner / 2)];
        if (biome == BIOME_SEA) {
            sample.sea += weight;
        } else if (biome == BIOME_LAKE) {
            sample.lake += weight;
        } else if (weight > 0) {
            /* Squaring the weights keeps borders crisp. */
            dry += weight * weight + 1e-9F;
            sample.colour =
                colour_mix(sample.colour, colour_of(chart_tints[biome]), weight * weight / dry);
        }
    }
    const float sharpness = fmaxf(map->scale_x, 1);
    sample.sea = unit_clamp((sample.sea - 0.5F) * sharpness + 0.5F);
    sample.lake = unit_clamp((sample.lake - 0.45F) * sharpness + 0.45F);
    return sample;
}

/* Leaves each pixel's unshaded colour in the picture. */
static void sample_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const terrain *ground = context;
    chart *map = ground->map;
    const int32_t side = map->scale_x < 1 ? 2 : 1;
    (void)worker;
    for (int32_t y = (int32_t)begin; y < (int32_t)end; y++) {
        for (int32_t x = 0; x < map->width; x++) {
            const size_t pixel = (size_t)y * (size_t)map->width + (size_t)x;
            picture_colour colour = {0, 0, 0};
            for (int32_t part = 0; part < side * side; part++) {
                const int32_t part_row = part / side;
                const picture_point at = {
                    ((float)x + ((float)(part % side) + 0.5F) / (float)side) / map->scale_x - 0.5F,
                    ((float)y + ((float)part_row + 0.5F) / (float)side) / map->scale_y - 0.5F};
                const ground_sample sample = sample_ground(map, roughened(map, at));
                const picture_colour shore = colour_mix(sample.colour, colour_of(CHART_RIVER),
                                                        2.4F * sample.lake * (1 - sample.lake));
                colour = colour_mix(colour,
                                    colour_mix(shore, colour_of(chart_tints[BIOME_LAKE]),
                                               sample.lake * sample.lake),
                                    1 / (float)(part + 1));
                ground->sea[pixel] += sample.sea / (float)(side * side);
                ground->altitude[pixel] +=
                    sample.sea < 1
                        ? altitude_at(&map->w->land, at) * crags_at(map, at) / (float)(side * side)
                        : 0;
            }
            picture_set(&map->image, x, y, colour);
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
    const float east = (0.7F * near.x + 0.45F * far.x) * ground->relief;
    const float south = (0.7F * near.y + 0.45F * far.y) * ground->relief;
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

static void shade_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const terrain *ground = context;
    chart *map = ground->map;
    (void)worker;
    for (int32_t y = (int32_t)begin; y < (int32_t)end; y++) {
        for (int32_t x = 0; x < map->width; x++) {
            const size_t pixel = (size_t)y * (size_t)map->width + (size_t)x;
            const uint8_t *unshaded = map->image.pixels + 3 * pixel;
            const float sea = ground->sea[pixel];
            const float offshore = ground->offshore[pixel];
            picture_colour colour = sea_colour(offshore, map->pen);
            if (sea < 1) {
                colour = colour_mix(
                    shade(ground, x, y, (picture_colour){unshaded[0], unshaded[1], unshaded[2]}),
                    colour, sea);
            }
            const float outline = unit_clamp(2 * offshore) * unit_clamp(1.9F - offshore);
            picture_set(&map->image, x, y, colour_mix(colour, colour_of(COAST), 0.7F * outline));
        }
    }
}

bool chart_paint_terrain(chart *map)
{
    const size_t pixels = (size_t)map->width * (size_t)map->height;
    terrain ground = {map, calloc(pixels, sizeof(float)), calloc(pixels, sizeof(float)),
                      calloc(pixels, sizeof(float)), 0};
    const bool allocated = ground.altitude != NULL && ground.sea != NULL && ground.offshore != NULL;
    if (allocated) {
        sim_pool_run(map->pool, (size_t)map->height, ROWS_A_JOB, sample_rows, &ground);
        measure_offshore(&ground);
        ground.relief = choose_relief(&ground);
        sim_pool_run(map->pool, (size_t)map->height, ROWS_A_JOB, shade_rows, &ground);
    }
    free(ground.altitude);
    free(ground.sea);
    free(ground.offshore);
    return allocated;
}
