/* Builds the tests' worlds. */
#include "tests/sim/settlers/fixture.h"

#include <stdlib.h>

enum { KILOMETRE_MM = 1000000 };

world_relief fixture_relief(uint32_t side, fixture_shape shape)
{
    world_relief relief = {.width = side,
                           .height = side,
                           .cell_width_mm = KILOMETRE_MM,
                           .cell_height_mm = KILOMETRE_MM,
                           .step_cm = 100,
                           .surveyed_mm = KILOMETRE_MM,
                           .altitude = calloc((size_t)side * side, sizeof(int32_t))};
    cr_assert_not_null(relief.altitude);
    for (uint32_t cell = 0; cell < side * side; cell++) {
        relief.altitude[cell] = 100 * shape((int32_t)(cell % side), (int32_t)(cell / side));
    }
    return relief;
}

prove_settings fixture_settings(uint32_t generations)
{
    return (prove_settings){.seed = 1,
                            .generations = generations,
                            .settlers = 3000,
                            .climate = {WIND_WEST, 1000, 100, 100}};
}

world fixture_prove(world_relief relief, prove_settings settings)
{
    world w;
    sim_error error = {""};
    cr_assert(world_prove(&w, &relief, &settings, NULL, NULL, &error), "%s", error.message);
    return w;
}

world fixture_island(uint64_t seed)
{
    world w;
    sim_error error = {""};
    cr_assert(world_prove_fractal(&w, seed, 112, 12000, NULL, NULL, &error), "%s", error.message);
    return w;
}

uint32_t fixture_count_biome(const world *w, land_biome biome)
{
    uint32_t count = 0;
    for (size_t cell = 0; cell < land_cells(&w->land); cell++) {
        count += w->land.biome[cell] == biome;
    }
    return count;
}
