/* What baking keeps of the land: a map to draw, and what each settlement's country offers. */
#include <stdlib.h>

#include "sim/traders/baking_steps.h"

enum {
    MM_A_METRE = 1000,
    COUNTRY_MM = 4000000, /* how far a settlement's country reaches */
    SAMPLE_REACH = 4,     /* samples on each side of it */
    SAMPLES = (2 * SAMPLE_REACH + 1) * (2 * SAMPLE_REACH + 1),
    FULL_OFFER = 4,
    RIVER_OFFER = 2,
    HILL_CM = 25000
};

typedef struct biome_use {
    baked_ground ground;
    uint8_t offers[BAKED_LANDS]; /* arable, grazing, woods, hills, waters; up to FULL_OFFER */
} biome_use;

static const biome_use biome_uses[BIOME_COUNT] = {
    [BIOME_SEA] = {BAKED_SEA, {0, 0, 0, 0, 4}},
    [BIOME_LAKE] = {BAKED_FRESH_WATER, {0, 0, 0, 0, 4}},
    [BIOME_MARSH] = {BAKED_HEATH, {0, 1, 0, 1, 2}},
    [BIOME_MEADOW] = {BAKED_GRASS, {2, 3, 0, 0, 0}},
    [BIOME_HEATH] = {BAKED_HEATH, {0, 2, 0, 1, 0}},
    [BIOME_MOOR] = {BAKED_HEATH, {0, 2, 0, 2, 0}},
    [BIOME_SCRUB] = {BAKED_HEATH, {1, 1, 2, 0, 0}},
    [BIOME_FOREST] = {BAKED_FOREST, {1, 0, 4, 0, 0}},
    [BIOME_SAVANNAH] = {BAKED_GRASS, {1, 2, 1, 0, 0}},
    [BIOME_DESERT] = {BAKED_DESERT, {0, 0, 0, 1, 0}},
    [BIOME_ROCK] = {BAKED_MOUNTAIN, {0, 0, 0, 4, 0}},
    [BIOME_SNOW] = {BAKED_MOUNTAIN, {0, 0, 0, 2, 0}},
    [BIOME_PASTURE] = {BAKED_GRASS, {1, 4, 0, 0, 0}},
    [BIOME_FIELD] = {BAKED_FIELD, {4, 1, 0, 0, 0}},
    [BIOME_TOWN] = {BAKED_FIELD, {2, 1, 0, 0, 0}},
};

/* Where several cells become one, a road or a river in any of them shows. */
static baked_ground ground_of(const world_land *land, uint32_t left, uint32_t top, uint32_t step)
{
    const uint32_t right = left + step < land->width ? left + step : land->width;
    const uint32_t bottom = top + step < land->height ? top + step : land->height;
    const uint8_t biome = land->biome[(top + bottom) / 2 * land->width + (left + right) / 2];
    baked_ground ground = biome_uses[biome].ground;
    for (uint32_t y = top; biome != BIOME_SEA && y < bottom; y++) {
        for (uint32_t cell = y * land->width + left; cell < y * land->width + right; cell++) {
            if (land->ways[cell] != 0) {
                return BAKED_HIGHWAY;
            }
            ground = land_is_river(land, cell) ? BAKED_FRESH_WATER : ground;
        }
    }
    return ground;
}

static uint32_t metres_across(uint32_t cells, uint32_t cell_mm)
{
    return (uint32_t)(((uint64_t)cells * cell_mm + MM_A_METRE - 1) / MM_A_METRE);
}

bool baking_ground(baked_world *baked, const world_land *land)
{
    const uint32_t side = land->width > land->height ? land->width : land->height;
    const uint32_t step = (side + BAKED_MAX_SIDE - 1) / BAKED_MAX_SIDE;
    baked->columns = (land->width + step - 1) / step;
    baked->rows = (land->height + step - 1) / step;
    baked->width_metres = metres_across(baked->columns * step, land->cell_width_mm);
    baked->height_metres = metres_across(baked->rows * step, land->cell_height_mm);
    baked->ground = malloc((size_t)baked->columns * baked->rows);
    for (uint32_t y = 0; baked->ground != NULL && y < baked->rows; y++) {
        for (uint32_t x = 0; x < baked->columns; x++) {
            baked->ground[y * baked->columns + x] =
                (uint8_t)ground_of(land, x * step, y * step, step);
        }
    }
    return baked->ground != NULL;
}

void baking_ground_locate(const world_land *land, uint32_t cell, uint32_t *x, uint32_t *y)
{
    const uint64_t column = cell % land->width;
    const uint64_t row = cell / land->width;
    *x = (uint32_t)((2 * column + 1) * land->cell_width_mm / (2 * MM_A_METRE));
    *y = (uint32_t)((2 * row + 1) * land->cell_height_mm / (2 * MM_A_METRE));
}

void baking_ground_survey(const world_land *land, uint32_t cell, uint8_t offers[BAKED_LANDS])
{
    const int64_t reach = COUNTRY_MM / land_cell_mm(land) + 1;
    uint32_t sums[BAKED_LANDS] = {0};
    for (int64_t down = -SAMPLE_REACH; down <= SAMPLE_REACH; down++) {
        for (int64_t across = -SAMPLE_REACH; across <= SAMPLE_REACH; across++) {
            const int64_t x = cell % land->width + across * reach / SAMPLE_REACH;
            const int64_t y = cell / land->width + down * reach / SAMPLE_REACH;
            if (!land_contains(land, x, y)) {
                continue;
            }
            const uint32_t sample = (uint32_t)(y * land->width + x);
            for (uint32_t kind = 0; kind < BAKED_LANDS; kind++) {
                sums[kind] += biome_uses[land->biome[sample]].offers[kind];
            }
            sums[BAKED_HILLS] += land->altitude[sample] >= HILL_CM;
            sums[BAKED_WATERS] += land_is_river(land, sample) ? RIVER_OFFER : 0;
        }
    }
    for (uint32_t kind = 0; kind < BAKED_LANDS; kind++) {
        const uint32_t offer = sums[kind] * UINT8_MAX / (SAMPLES * FULL_OFFER);
        offers[kind] = (uint8_t)(offer < UINT8_MAX ? offer : UINT8_MAX);
    }
}
