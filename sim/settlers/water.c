/* Tells the sea from lakes, and gives the land its rivers. */
#include "sim/settlers/proving.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/drainage.h"
#include "sim/settlers/noise.h"

/* Water that reaches the map's edge, or covers this share of the map, is sea. */
enum { SEA_SHARE = 100 };

/* Gathers the water that joins `start` into `queue`, and marks it as lake. */
static size_t gather_water(world_land *land, uint32_t start, uint32_t *queue, bool *at_edge)
{
    size_t count = 0;
    queue[count++] = start;
    land->biome[start] = BIOME_LAKE;
    for (size_t next = 0; next < count; next++) {
        const int64_t x = queue[next] % land->width;
        const int64_t y = queue[next] / land->width;
        for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
            if (!land_contains(land, x + land_step_x[direction], y + land_step_y[direction])) {
                *at_edge = true;
                continue;
            }
            const uint32_t cell = land_neighbour(land, queue[next], direction);
            if (land->biome[cell] == BIOME_MARSH) {
                land->biome[cell] = BIOME_LAKE;
                queue[count++] = cell;
            }
        }
    }
    return count;
}

bool water_find_sea(proving *state)
{
    world_land *land = &state->world.land;
    const size_t cells = land_cells(land);
    size_t wet = 0;
    for (size_t cell = 0; cell < cells; cell++) {
        land->biome[cell] = land->altitude[cell] > 0 ? BIOME_MEADOW : BIOME_MARSH;
        wet += land->altitude[cell] <= 0;
    }
    uint32_t *queue = malloc((wet + 1) * sizeof *queue);
    if (queue == NULL) {
        return false;
    }
    state->dry_cells = cells;
    for (uint32_t cell = 0; cell < cells; cell++) {
        if (land->biome[cell] != BIOME_MARSH) {
            continue;
        }
        bool at_edge = false;
        const size_t count = gather_water(land, cell, queue, &at_edge);
        const bool sea = at_edge || count >= cells / SEA_SHARE;
        for (size_t index = 0; index < count; index++) {
            land->biome[queue[index]] = sea ? BIOME_SEA : BIOME_LAKE;
            land->altitude[queue[index]] = sea ? 0 : 1;
        }
        state->dry_cells -= sea ? count : 0;
    }
    free(queue);
    return true;
}

typedef struct dithering {
    world_land *land;
    uint32_t seed;
    int32_t step_cm;
} dithering;

/* Moves each height by less than half a step of the map. No two heights change their order, but
 * flats get low ground for rivers to wind along. */
static void dither_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    enum { CELLS_A_BEND = 7, OCTAVES = 3 };
    const dithering *job = context;
    world_land *land = job->land;
    const int32_t most = (job->step_cm - 1) / 2;
    (void)worker;
    for (uint32_t y = (uint32_t)begin; y < end; y++) {
        for (uint32_t x = 0; x < land->width; x++) {
            int32_t *altitude = &land->altitude[y * land->width + x];
            if (*altitude > 0) {
                const int64_t noise =
                    noise_fractal(job->seed, (int64_t)x * NOISE_ONE / CELLS_A_BEND,
                                  (int64_t)y * NOISE_ONE / CELLS_A_BEND, OCTAVES);
                /* Ground too low to sink is lifted instead. */
                *altitude =
                    sim_max(*altitude, most + 1) + sim_clamp(noise * most / NOISE_ONE, -most, most);
            }
        }
    }
}

/* A coarse map misses gorges, and so shows hollows where there are none. Only the deeper ones hold
 * lakes; the others silt up, into marsh where they were nearly deep enough. */
static void flood_lakes(proving *state, uint32_t surveyed_mm)
{
    enum { SHALLOWEST_CM = 500, MM_OF_CELL_A_CM = 330, RAIN_A_DISCHARGE = 4 };
    world_land *land = &state->world.land;
    const uint32_t lake_depth = SHALLOWEST_CM + surveyed_mm / MM_OF_CELL_A_CM;
    for (size_t cell = 0; cell < land_cells(land); cell++) {
        if (land->biome[cell] == BIOME_SEA) {
            continue;
        }
        const uint32_t depth = land->discharge[cell];
        if (depth >= lake_depth) {
            land->biome[cell] = BIOME_LAKE;
        } else if (depth >= lake_depth * 2 / 3 && land->biome[cell] != BIOME_LAKE) {
            land->biome[cell] = BIOME_MARSH;
        }
        land->discharge[cell] = 1 + state->rain[cell] / RAIN_A_DISCHARGE;
    }
}

/* A river drains 80 square kilometres, or less on a small map. */
static uint32_t river_threshold(const proving *state)
{
    enum { CATCHMENT_HECTARES = 8000, SHARE_OF_LAND = 700, FEWEST_CELLS = 20 };
    const uint64_t hectare_mm2 = UINT64_C(10000000000);
    const world_land *land = &state->world.land;
    const uint64_t by_area =
        CATCHMENT_HECTARES * hectare_mm2 / ((uint64_t)land->cell_width_mm * land->cell_height_mm);
    const int32_t by_share = sim_max((int32_t)(state->dry_cells / SHARE_OF_LAND), FEWEST_CELLS);
    return (uint32_t)sim_clamp((int64_t)by_area, FEWEST_CELLS, by_share) * LAND_USUAL_RAIN;
}

bool water_drain(proving *state, const world_relief *relief)
{
    enum { LEAST_STEP_CM = 21, GREATEST_STEP_CM = 5000 };
    world_land *land = &state->world.land;
    dithering dither = {land, noise_seed(state->settings.seed, "flats"),
                        sim_clamp(relief->step_cm, LEAST_STEP_CM, GREATEST_STEP_CM)};
    sim_pool_run(state->pool, land->height, PROVING_ROWS_A_JOB, dither_rows, &dither);
    drainage_order order;
    if (!drainage_flood(land, &order)) {
        return false;
    }
    drainage_steepen(land, dither.seed, state->pool);
    flood_lakes(state, relief->surveyed_mm);
    drainage_accumulate(land, &order);
    free(order.cells);
    land->river_discharge = river_threshold(state);
    return true;
}
