/* Chooses the sites: the best cell of each small block, the best blocks first, and each far enough
 * from those before it. Poor land keeps its sites further apart. */
#include "sim/settlers/proving.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"

enum { BLOCKS_A_SPACING = 3, WIDEST_GAP_PERCENT = 170, NO_APPEAL = 0 };

typedef struct site_blocks {
    proving *state;
    uint32_t block_width; /* in cells */
    uint32_t block_height;
    uint32_t width; /* in blocks */
    uint32_t height;
    uint64_t *best;   /* by block: the complement of its best cell's appeal, above that cell */
    uint32_t *chosen; /* by block: the cell of its site, or WORLD_NONE */
} site_blocks;

/* People want good, level soil beside fresh water or a harbour. */
static uint32_t appeal_of(const proving *state, uint32_t x, uint32_t y, uint32_t seed)
{
    enum { BASE = 400, RIVERSIDE = 60, LAKESIDE = 40, HARBOUR = 70, WHIM = 70, BARREN = 200 };
    const world_land *land = &state->world.land;
    const uint32_t cell = y * land->width + x;
    if (biome_is_water(land->biome[cell]) || land_is_river(land, cell)) {
        return NO_APPEAL;
    }
    int32_t river = 0;
    int32_t shore = 0;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        if (!land_contains(land, (int64_t)x + land_step_x[direction],
                           (int64_t)y + land_step_y[direction])) {
            continue;
        }
        const uint32_t beside = land_neighbour(land, cell, direction);
        if (biome_is_water(land->biome[beside])) {
            shore = sim_max(shore, land->biome[beside] == BIOME_SEA ? HARBOUR : LAKESIDE);
        } else if (land_is_river(land, beside)) {
            const uint32_t size = sim_isqrt(land->discharge[beside] / land->river_discharge);
            river = sim_max(river, RIVERSIDE + 4 * sim_min((int32_t)size, 10));
        }
    }
    const int32_t appeal = BASE + state->soil[cell] / 2 + river + shore -
                           (climax_is_grazed(state->climax[cell]) ? 0 : BARREN) -
                           (int32_t)(land_slope(land, cell) / 2) +
                           (int32_t)noise_below(noise_hash(seed, x, y), WHIM);
    return (uint32_t)sim_max(appeal, 1);
}

static void rate_block_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    const site_blocks *blocks = context;
    const world_land *land = &blocks->state->world.land;
    const uint32_t seed = noise_seed(blocks->state->settings.seed, "sites");
    (void)worker;
    for (uint32_t y = (uint32_t)begin * blocks->block_height;
         y < end * blocks->block_height && y < land->height; y++) {
        uint64_t *row = blocks->best + (size_t)(y / blocks->block_height) * blocks->width;
        for (uint32_t x = 0; x < land->width; x++) {
            const uint32_t appeal = appeal_of(blocks->state, x, y, seed);
            if (appeal != NO_APPEAL) {
                const uint64_t key = (uint64_t)~appeal << 32 | (y * land->width + x);
                uint64_t *best = &row[x / blocks->block_width];
                *best = key < *best ? key : *best;
            }
        }
    }
}

/* How far a site keeps from the others, in percent of the spacing. */
static uint64_t gap_percent(const proving *state, uint32_t cell)
{
    enum { CLOSEST_PERCENT = 72, POOR_PERCENT = 115, POOR_YIELD = 20 };
    if (!climax_is_grazed(state->climax[cell])) {
        return WIDEST_GAP_PERCENT;
    }
    const bool good =
        climax_is_arable(state->climax[cell]) && climate_yield_percent(state, cell) >= POOR_YIELD;
    return good ? CLOSEST_PERCENT : POOR_PERCENT;
}

static bool has_room(const site_blocks *blocks, uint32_t cell)
{
    const proving *state = blocks->state;
    const world_land *land = &state->world.land;
    const uint64_t gap = state->spacing_metres * gap_percent(state, cell) / 100;
    const int64_t columns = 1 + (int64_t)(gap * 1000 / land->cell_width_mm / blocks->block_width);
    const int64_t rows = 1 + (int64_t)(gap * 1000 / land->cell_height_mm / blocks->block_height);
    const int64_t column = cell % land->width / blocks->block_width;
    const int64_t row = cell / land->width / blocks->block_height;
    for (int64_t y = row > rows ? row - rows : 0; y <= row + rows && y < blocks->height; y++) {
        for (int64_t x = column > columns ? column - columns : 0;
             x <= column + columns && x < blocks->width; x++) {
            const uint32_t other = blocks->chosen[y * blocks->width + x];
            if (other != WORLD_NONE && land_metres_between(land, cell, other) < gap) {
                return false;
            }
        }
    }
    return true;
}

static void choose_by_appeal(site_blocks *blocks, size_t count)
{
    proving *state = blocks->state;
    const world_land *land = &state->world.land;
    size_t rated = 0;
    for (size_t block = 0; block < count; block++) {
        if (blocks->best[block] != UINT64_MAX) {
            blocks->best[rated++] = blocks->best[block];
        }
    }
    qsort(blocks->best, rated, sizeof *blocks->best, compare_packed_keys);
    for (size_t index = 0; index < rated; index++) {
        const uint32_t cell = (uint32_t)blocks->best[index];
        const bool frozen = state->climax[cell] == BIOME_SNOW || state->climax[cell] == BIOME_ROCK;
        if ((!frozen || index == 0) && has_room(blocks, cell)) {
            blocks->chosen[cell / land->width / blocks->block_height * blocks->width +
                           cell % land->width / blocks->block_width] = cell;
            state->site_count++;
        }
    }
}

/* Sites are numbered in the order of their blocks, so that neighbours lie close in memory. */
static bool list_sites(const site_blocks *blocks, size_t count)
{
    proving *state = blocks->state;
    state->sites = calloc((size_t)state->site_count + 1, sizeof *state->sites);
    if (state->sites == NULL) {
        return false;
    }
    proving_site *site = state->sites;
    for (size_t block = 0; block < count; block++) {
        if (blocks->chosen[block] != WORLD_NONE) {
            site->cell = blocks->chosen[block];
            site->first_end = WORLD_NONE;
            site->settlement = WORLD_NONE;
            site->coast = land_is_coast(&state->world.land, site->cell);
            site->navigable = land_is_navigable(&state->world.land, site->cell);
            site++;
        }
    }
    return true;
}

bool sites_choose(proving *state)
{
    const world_land *land = &state->world.land;
    const uint64_t block_mm = (uint64_t)state->spacing_metres * 1000 / BLOCKS_A_SPACING;
    site_blocks blocks = {.state = state};
    blocks.block_width =
        (uint32_t)sim_clamp((int64_t)(block_mm / land->cell_width_mm), 1, LAND_MAX_SIDE);
    blocks.block_height =
        (uint32_t)sim_clamp((int64_t)(block_mm / land->cell_height_mm), 1, LAND_MAX_SIDE);
    blocks.width = (land->width + blocks.block_width - 1) / blocks.block_width;
    blocks.height = (land->height + blocks.block_height - 1) / blocks.block_height;
    const size_t count = (size_t)blocks.width * blocks.height;
    blocks.best = malloc(count * sizeof *blocks.best);
    blocks.chosen = malloc(count * sizeof *blocks.chosen);
    bool done = blocks.best != NULL && blocks.chosen != NULL;
    if (done) {
        memset(blocks.best, 0xff, count * sizeof *blocks.best);
        memset(blocks.chosen, 0xff, count * sizeof *blocks.chosen);
        sim_pool_run(state->pool, blocks.height, 2, rate_block_rows, &blocks);
        choose_by_appeal(&blocks, count);
        done = list_sites(&blocks, count);
    }
    free(blocks.best);
    free(blocks.chosen);
    return done;
}
