/* Invents an island: noise gives a coast and mountain ranges, and then rivers cut its valleys. */
#include "sim/settlers/relief.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/drainage.h"
#include "sim/settlers/noise.h"

enum { ROWS_A_JOB = 8, HIGHEST_PEAK_CM = 150000, UPLIFT_ONE = 255 };

typedef struct island {
    world_land land; /* `biome` holds each cell's uplift */
    uint32_t seed;
    uint32_t octaves;
    uint32_t span; /* cells across the shorter side */
} island;

/* Positive on land, and greater further from the sea. `u` and `v` run from -1 to 1 over the map. */
static int32_t inland_of(const island *isle, int64_t x, int64_t y, int64_t u, int64_t v)
{
    const int64_t radius_squared = (u * u + v * v) / NOISE_ONE;
    const int64_t rim = sim_max(sim_max((int32_t)llabs(u), (int32_t)llabs(v)) - F16(0.8), 0);
    const int64_t bowl = F16(0.46) - radius_squared * 3 / 4 - rim * rim * 24 / NOISE_ONE;
    if (bowl < -NOISE_ONE) {
        return 0;
    }
    const int32_t coast = (int32_t)bowl + noise_fractal(isle->seed, x * 2, y * 2, 2) * 5 / 8 +
                          noise_fractal(isle->seed + 20, x * 6, y * 6, isle->octaves) / 3;
    /* Towards the middle, a low plain takes the place of an inland sea. */
    return coast < 0 ? sim_max(coast, (int32_t)(bowl - F16(0.3)) / 8 + coast / 16) : coast;
}

static void raise_rows(void *context, size_t begin, size_t end, uint32_t worker)
{
    island *isle = context;
    world_land *land = &isle->land;
    (void)worker;
    for (uint32_t row = (uint32_t)begin; row < end; row++) {
        for (uint32_t column = 0; column < land->width; column++) {
            const int64_t east = (2 * (int64_t)column + 1 - land->width) * NOISE_ONE;
            const int64_t south = (2 * (int64_t)row + 1 - land->height) * NOISE_ONE;
            const int64_t x = east / isle->span + NOISE_ONE / 5;
            const int64_t y = south / isle->span + NOISE_ONE / 3;
            const int32_t inland = inland_of(isle, x, y, east / land->width, south / land->height);
            if (inland <= 0) {
                continue;
            }
            const int32_t fold = noise_fractal(isle->seed + 40, x * 3 / 2, y * 3 / 2, 3);
            const int32_t ridge = sim_max(NOISE_ONE - 2 * abs(fold), 0);
            const int32_t range = sim_clamp(
                F16(0.6) + 2 * noise_smooth(isle->seed + 60, x + NOISE_ONE / 2, y), 0, NOISE_ONE);
            const int32_t mountain = sim_mul(sim_mul(ridge, ridge), range);
            const int32_t rough = noise_fractal(isle->seed + 80, x * 14, y * 14, isle->octaves);
            const uint32_t cell = row * land->width + column;
            land->altitude[cell] = 1 + sim_max((inland + mountain / 3 + rough / 7) / 2, inland / 8);
            land->biome[cell] = (uint8_t)sim_clamp(
                UPLIFT_ONE / 8 + (mountain + rough / 12) * UPLIFT_ONE / NOISE_ONE, 4, UPLIFT_ONE);
        }
    }
}

/* Rebuilds the heights from the coast upwards, as erosion would leave them: the more water a cell
 * carries, the gentler its slope. */
static void cut_valleys(island *isle, const drainage_order *order)
{
    enum { STRAIGHT = 100, DIAGONAL = 141, SLOPE_SCALE = 1024 };
    world_land *land = &isle->land;
    for (size_t index = 0; index < order->count; index++) {
        land->discharge[order->cells[index]] = 1;
    }
    drainage_accumulate(land, order);
    /* Below this catchment a slope is a hillside, whatever the number of cells. */
    const uint64_t hillside = 1 + (uint64_t)isle->span * isle->span / 60000;
    for (size_t index = 0; index < order->count; index++) {
        const uint32_t cell = order->cells[index];
        const uint32_t flow = land->flow[cell];
        const uint32_t erosion =
            sim_isqrt((land->discharge[cell] + hillside) * SLOPE_SCALE / hillside);
        const uint32_t rise =
            (uint32_t)(land->biome[cell] * (flow % 2 == 1 ? DIAGONAL : STRAIGHT)) / erosion;
        const int32_t below =
            flow == LAND_OUTLET ? 0 : land->altitude[land_neighbour(land, cell, flow)];
        land->altitude[cell] = below + 1 + (int32_t)rise;
    }
}

/* Rounds the cliffs that are left between basins. A cell only ever sinks towards its neighbours'
 * mean, and stays above the cell that it drains into, so no valley is dammed. */
static void weather(world_land *land, const drainage_order *order)
{
    for (size_t index = 0; index < order->count; index++) {
        const uint32_t cell = order->cells[index];
        const uint32_t x = cell % land->width;
        const uint32_t y = cell / land->width;
        if (x == 0 || y == 0 || x + 1 == land->width || y + 1 == land->height) {
            continue;
        }
        int64_t sum = 0;
        for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
            sum += land->altitude[land_neighbour(land, cell, direction)];
        }
        const int32_t below = land->altitude[land_neighbour(land, cell, land->flow[cell])];
        land->altitude[cell] = sim_clamp(sum / LAND_DIRECTIONS, below + 1, land->altitude[cell]);
    }
}

/* Scales the island to its height, and scoops out a few basins for lakes. */
static void finish_heights(island *isle, const drainage_order *order, int32_t peak)
{
    world_land *land = &isle->land;
    int32_t highest = 1;
    for (size_t index = 0; index < order->count; index++) {
        highest = sim_max(highest, land->altitude[order->cells[index]]);
    }
    for (size_t index = 0; index < order->count; index++) {
        const uint32_t cell = order->cells[index];
        const int64_t x = (int64_t)(cell % land->width) * NOISE_ONE * 9 / isle->span;
        const int64_t y = (int64_t)(cell / land->width) * NOISE_ONE * 9 / isle->span;
        const int32_t scoop = sim_max(noise_smooth(isle->seed + 100, x, y) - F16(0.5), 0);
        const int64_t height = (int64_t)land->altitude[cell] * peak / highest;
        land->altitude[cell] = sim_clamp(height - height * scoop * 3 / NOISE_ONE, 1, peak);
    }
}

bool relief_fractal(world_relief *relief, uint32_t width, uint32_t height, uint32_t cell_mm,
                    uint64_t seed, sim_pool *pool, sim_error *error)
{
    enum { COARSEST_DETAIL = 12, CELLS_A_WEATHERING = 400, MM_ACROSS_A_CM_HIGH = 150 };
    memset(relief, 0, sizeof *relief);
    if (!relief_check_size(width, height, error)) {
        return false;
    }
    island isle = {.land = {.width = width, .height = height},
                   .seed = noise_seed(seed, "island"),
                   .octaves = 1,
                   .span = width < height ? width : height};
    while ((uint32_t)COARSEST_DETAIL << isle.octaves < isle.span) {
        isle.octaves++;
    }
    drainage_order order = {0};
    bool done = land_allocate(&isle.land);
    if (done) {
        sim_pool_run(pool, height, ROWS_A_JOB, raise_rows, &isle);
        done = drainage_flood(&isle.land, &order);
    }
    if (done) {
        drainage_steepen(&isle.land, isle.seed, pool);
        cut_valleys(&isle, &order);
        for (uint32_t pass = 0; pass < 1 + isle.span / CELLS_A_WEATHERING; pass++) {
            weather(&isle.land, &order);
        }
        finish_heights(
            &isle, &order,
            sim_clamp((int64_t)isle.span * cell_mm / MM_ACROSS_A_CM_HIGH, 100, HIGHEST_PEAK_CM));
        *relief = (world_relief){.width = width,
                                 .height = height,
                                 .cell_width_mm = cell_mm,
                                 .cell_height_mm = cell_mm,
                                 .step_cm = 100,
                                 .surveyed_mm = cell_mm / 2,
                                 .altitude = isle.land.altitude};
        isle.land.altitude = NULL;
    }
    free(order.cells);
    land_free(&isle.land);
    return done || sim_fail(error, "out of memory for a fractal of this size");
}
