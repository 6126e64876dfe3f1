/* Climate, succession, and clearing. */
#include <stdlib.h>

#include "sim/core/fixed.h"
#include "tests/sim/settlers/fixture.h"

enum { SIDE = 64, MIDDLE_ROW = SIDE / 2 * SIDE };

/* A ridge of 2,000 m that runs north and south between two seas. */
static int32_t ridge(int32_t x, int32_t y)
{
    (void)y;
    return x < 2 || x > SIDE - 2 ? 0 : sim_max(2000 - 100 * abs(x - SIDE / 2), 20);
}

static int32_t lowland(int32_t x, int32_t y)
{
    return x < 2 ? 0 : 5 + x + y / 8;
}

Test(vegetation, rain_falls_on_the_windward_slope)
{
    static const world_wind winds[] = {WIND_WEST, WIND_EAST};
    for (size_t index = 0; index < 2; index++) {
        proving state = {0};
        sim_error error;
        world_relief relief = fixture_relief(SIDE, ridge);
        prove_settings settings = fixture_settings(1);
        settings.climate.wind = winds[index];
        cr_assert(proving_open(&state, &relief, &settings, &error));
        const uint8_t slopes[] = {state.rain[MIDDLE_ROW + SIDE / 2 - 12],
                                  state.rain[MIDDLE_ROW + SIDE / 2 + 12]};
        cr_assert_gt(slopes[index], 2 * slopes[1 - index]);
        proving_close(&state);
    }
}

Test(vegetation, height_turns_forest_to_moor_rock_and_snow)
{
    world w = fixture_prove(fixture_relief(SIDE, ridge), fixture_settings(16));
    cr_assert_eq(w.land.biome[MIDDLE_ROW + SIDE / 2], BIOME_SNOW);
    cr_assert_eq(w.land.biome[MIDDLE_ROW + SIDE / 2 - 7], BIOME_ROCK);
    cr_assert_eq(w.land.biome[MIDDLE_ROW + SIDE / 2 - 11], BIOME_MOOR);
    cr_assert_gt(fixture_count_biome(&w, BIOME_FOREST), 0);
    world_free(&w);
}

static world prove_under_rain(uint16_t millimetres, int32_t temperature, uint32_t generations)
{
    world_relief relief = fixture_relief(SIDE, lowland);
    prove_settings settings = fixture_settings(generations);
    settings.climate = (world_climate){WIND_WEST, 0, temperature, temperature};
    relief.rain = malloc(SIDE * SIDE * sizeof *relief.rain);
    cr_assert_not_null(relief.rain);
    for (size_t cell = 0; cell < SIDE * SIDE; cell++) {
        relief.rain[cell] = millimetres;
    }
    return fixture_prove(relief, settings);
}

Test(vegetation, a_rainfall_map_decides_between_desert_savannah_and_forest)
{
    static const struct {
        uint16_t millimetres;
        land_biome grows;
        land_biome absent;
    } cases[] = {{100, BIOME_DESERT, BIOME_FOREST},
                 {700, BIOME_SAVANNAH, BIOME_DESERT},
                 {2000, BIOME_FOREST, BIOME_SAVANNAH}};
    for (size_t index = 0; index < sizeof cases / sizeof *cases; index++) {
        world w = prove_under_rain(cases[index].millimetres, 220, 16);
        cr_assert_gt(fixture_count_biome(&w, cases[index].grows), SIDE * SIDE / 8);
        cr_assert_eq(fixture_count_biome(&w, cases[index].absent), 0);
        cr_assert_gt(w.person_count, 0);
        world_free(&w);
    }
}

Test(vegetation, forest_and_fields_take_generations)
{
    world young = prove_under_rain(1100, 100, 1);
    world old = prove_under_rain(1100, 100, 16);
    cr_assert_eq(fixture_count_biome(&young, BIOME_FOREST), 0);
    cr_assert_eq(fixture_count_biome(&young, BIOME_FIELD), 0);
    cr_assert_gt(fixture_count_biome(&young, BIOME_SCRUB), 0);
    cr_assert_gt(fixture_count_biome(&old, BIOME_FOREST), SIDE * SIDE / 10);
    cr_assert_gt(fixture_count_biome(&old, BIOME_FIELD), SIDE * SIDE / 10);
    cr_assert_gt(fixture_count_biome(&old, BIOME_PASTURE), SIDE * SIDE / 10);
    world_free(&young);
    world_free(&old);
}
