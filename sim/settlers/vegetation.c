/* One generation of plants: succession towards each cell's climax, fire, and the work of farmers.
 */
#include "sim/settlers/proving.h"

#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/noise.h"
#include "sim/settlers/soil.h"

/* The next stage on the way to the climax. */
static uint8_t successor(uint8_t biome, uint8_t climax, uint8_t soil)
{
    enum { POOR_SOIL = 110 };
    if (biome >= BIOME_PASTURE) {
        return BIOME_MEADOW;
    }
    if (biome == BIOME_MEADOW && climax == BIOME_DESERT) {
        return BIOME_SAVANNAH;
    }
    if (biome == BIOME_MEADOW && climax == BIOME_MOOR) {
        return BIOME_HEATH;
    }
    if (climax == BIOME_FOREST && biome == BIOME_MEADOW) {
        return soil < POOR_SOIL ? BIOME_HEATH : BIOME_SCRUB;
    }
    return climax == BIOME_FOREST && biome == BIOME_HEATH ? BIOME_SCRUB : climax;
}

/* A stage comes sooner where neighbours have reached it and shed their seed. */
static uint8_t grow_wild(const proving *state, uint32_t x, uint32_t y, uint32_t seed)
{
    enum { CHANCE_ALONE = 25, CHANCE_A_NEIGHBOUR = 18 };
    const world_land *land = &state->world.land;
    const uint32_t cell = y * land->width + x;
    const uint8_t climax = state->climax[cell];
    const uint8_t next = successor(land->biome[cell], climax, state->soil[cell]);
    uint32_t chance = CHANCE_ALONE;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction += 2) {
        if (land_contains(land, (int64_t)x + land_step_x[direction],
                          (int64_t)y + land_step_y[direction])) {
            const uint8_t beside = land->biome[land_neighbour(land, cell, direction)];
            chance += beside == next || beside == climax ? CHANCE_A_NEIGHBOUR : 0;
        }
    }
    return noise_below(noise_hash(seed, x, y), 100) < chance ? next : land->biome[cell];
}

/* What the parish's people make of the cell, or BIOME_COUNT if they leave it alone. */
static uint8_t use_of(const proving *state, uint32_t cell)
{
    if (state->parish[cell] == WORLD_NONE) {
        return BIOME_COUNT;
    }
    const proving_site *site = &state->sites[state->parish[cell]];
    const uint8_t remoteness = state->remoteness[cell];
    if (remoteness < site->town_reach) {
        return BIOME_TOWN;
    }
    if (remoteness < site->field_reach && climax_is_arable(state->climax[cell])) {
        return BIOME_FIELD;
    }
    if (remoteness < site->pasture_reach && climax_is_grazed(state->climax[cell])) {
        return BIOME_PASTURE;
    }
    return BIOME_COUNT;
}

static void grow_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    proving *state = context;
    const world_land *land = &state->world.land;
    const uint32_t seed =
        noise_hash(noise_seed(state->settings.seed, "growth"), state->world.generations, 0);
    (void)worker;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        memcpy(state->next_biome + y * land->width, land->biome + y * land->width, land->width);
        for (uint32_t x = 0; x < land->width; x++) {
            const uint32_t cell = y * land->width + x;
            uint8_t biome = land->biome[cell];
            if (biome_is_water(biome)) {
                continue;
            }
            const uint8_t use = use_of(state, cell);
            if (use != BIOME_COUNT) {
                biome = use;
            } else if (biome != state->climax[cell]) {
                biome = grow_wild(state, x, y, seed);
            }
            state->next_biome[cell] = biome;
            state->soil[cell] = soil_after(state->soil[cell], biome);
        }
    }
}

void vegetation_grow(proving *state)
{
    world_land *land = &state->world.land;
    sim_pool_run(state->pool, land->height, PROVING_ROWS_A_JOB, grow_rows, state);
    memcpy(land->biome, state->next_biome, land_cells(land));
}

void vegetation_cover(proving *state, uint32_t cell, uint32_t metres, land_biome biome)
{
    world_land *land = &state->world.land;
    const int64_t middle_x = cell % land->width;
    const int64_t middle_y = cell / land->width;
    const int64_t columns = 1 + (int64_t)metres * 1000 / land->cell_width_mm;
    const int64_t rows = 1 + (int64_t)metres * 1000 / land->cell_height_mm;
    for (int64_t y = middle_y - rows; y <= middle_y + rows; y++) {
        for (int64_t x = middle_x - columns; x <= middle_x + columns; x++) {
            if (!land_contains(land, x, y)) {
                continue;
            }
            const uint32_t near = (uint32_t)(y * land->width + x);
            if (land->biome[near] < BIOME_MEADOW || land->biome[near] > BIOME_SAVANNAH) {
                continue;
            }
            const int64_t ragged =
                noise_fractal(cell, x * NOISE_ONE / columns, y * NOISE_ONE / rows, 2);
            if (land_metres_between(land, cell, near) <=
                metres * (2 * NOISE_ONE + ragged) / (3 * NOISE_ONE)) {
                land->biome[near] = (uint8_t)biome;
            }
        }
    }
}

void vegetation_burn(proving *state)
{
    enum { SITES_A_FIRE = 14, TRACED_FIRES = 64 };
    const world_land *land = &state->world.land;
    sim_random *stream = &state->streams[STREAM_FIRES];
    const uint64_t strikes =
        1 + (uint64_t)state->site_count * land_cells(land) / state->dry_cells / SITES_A_FIRE;
    for (uint64_t strike = 0; strike < strikes; strike++) {
        retick_recorder *recorder = strike < TRACED_FIRES ? state->recorder : NULL;
        const uint32_t cell =
            (uint32_t)SIM_DRAW(recorder, stream, 0, (int32_t)land_cells(land) - 1);
        if (land->biome[cell] >= BIOME_HEATH && land->biome[cell] <= BIOME_SAVANNAH) {
            vegetation_cover(state, cell, sim_random_below(stream, state->spacing_metres * 3 / 4),
                             BIOME_MEADOW);
        }
    }
}
