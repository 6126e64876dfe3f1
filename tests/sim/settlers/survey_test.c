/* What is on a square metre. */
#include <stdlib.h>
#include <string.h>

#include "sim/settlers/survey.h"
#include "tests/sim/settlers/fixture.h"

static survey_spot spot_at_cell(const world *w, uint32_t cell)
{
    survey_spot spot;
    cr_assert(survey_point(w, cell % w->land.width * 1000 + 500, cell / w->land.width * 1000 + 500,
                           &spot));
    return spot;
}

Test(survey, the_middle_of_a_cell_has_its_biome_height_river_and_road)
{
    world w = fixture_island(1);
    for (uint32_t cell = 0; cell < land_cells(&w.land); cell += 37) {
        const survey_spot spot = spot_at_cell(&w, cell);
        uint32_t total = 0;
        for (uint32_t biome = 0; biome < BIOME_COUNT; biome++) {
            total += spot.blend[biome];
        }
        cr_assert(total == 100 && spot.biome == w.land.biome[cell] &&
                      abs(spot.altitude_cm - w.land.altitude[cell]) < 50 &&
                      (spot.water_metres == 0) ==
                          (biome_is_water(spot.biome) || land_is_river(&w.land, cell)) &&
                      (spot.road_metres == 0) == (w.land.ways[cell] != 0),
                  "cell %u", cell);
    }
    world_free(&w);
}

Test(survey, distances_agree_with_the_nearest_cell_of_road_or_water)
{
    enum { SLACK_METRES = 1000 };
    world w = fixture_island(1);
    for (uint32_t cell = 5; cell < land_cells(&w.land); cell += 401) {
        const survey_spot spot = spot_at_cell(&w, cell);
        uint32_t road = UINT32_MAX;
        uint32_t water = UINT32_MAX;
        for (uint32_t other = 0; other < land_cells(&w.land); other++) {
            const uint32_t metres = land_metres_between(&w.land, cell, other);
            road = w.land.ways[other] != 0 && metres < road ? metres : road;
            water = (biome_is_water(w.land.biome[other]) || land_is_river(&w.land, other)) &&
                            metres < water
                        ? metres
                        : water;
        }
        cr_assert(spot.road_metres <= road + 1 && spot.road_metres + SLACK_METRES > road);
        cr_assert(spot.water_metres <= water + 1 && spot.water_metres + SLACK_METRES > water);
    }
    world_free(&w);
}

Test(survey, a_straight_border_between_cells_is_not_straight_on_the_ground)
{
    world w = fixture_island(1);
    survey_area area;
    uint32_t westmost = UINT32_MAX;
    uint32_t eastmost = 0;
    for (uint32_t cell = 0; cell < land_cells(&w.land); cell++) {
        w.land.biome[cell] = cell % w.land.width < 2 ? BIOME_SNOW : BIOME_ROCK;
    }
    cr_assert(survey_open(&area, &w, 2000, 4000, 4000));
    for (uint32_t y = 0; y < 8000; y += 200) {
        survey_spot spot = {.biome = BIOME_SNOW};
        uint32_t x = 1500;
        for (; spot.biome == BIOME_SNOW; x += 20) {
            survey_glance(&area, x, y, &spot);
        }
        cr_assert_gt(spot.blend[BIOME_SNOW], 25);
        westmost = x < westmost ? x : westmost;
        eastmost = x > eastmost ? x : eastmost;
    }
    cr_assert(westmost < 1900 && eastmost > 2100);
    survey_close(&area);
    world_free(&w);
}

/* Samples the lot, and counts the designed square metres, the houses and the plants. */
static uint32_t count_covers(const world *w, const world_building *lot, uint32_t *houses,
                             uint32_t *plants)
{
    survey_area area;
    uint32_t designed = 0;
    *houses = 0;
    *plants = 0;
    cr_assert(survey_open(&area, w, lot->x, lot->y, lot->width));
    for (uint32_t y = lot->y; y < lot->y + lot->depth; y += 3) {
        for (uint32_t x = lot->x; x < lot->x + lot->width; x += 3) {
            survey_spot spot;
            survey_glance(&area, x, y, &spot);
            *houses += spot.house != NULL;
            *plants += spot.plant != NULL;
            designed += spot.building != WORLD_NONE;
        }
    }
    survey_close(&area);
    return designed;
}

Test(survey, nothing_procedural_appears_on_a_designed_building)
{
    world w = fixture_island(1);
    const world_settlement *town = &w.settlements[w.settlements[0].market];
    world_building castle = {
        .id = 1, .x = town->x * 1000 + 440, .y = town->y * 1000 + 440, .width = 120, .depth = 120};
    uint32_t houses = 0;
    uint32_t plants = 0;
    cr_assert(spot_at_cell(&w, town->y * w.land.width + town->x).in_settlement);
    cr_assert_eq(count_covers(&w, &castle, &houses, &plants), 0);
    cr_assert(houses > 20 && plants > 20);
    w.buildings = &castle;
    w.building_count = 1;
    cr_assert_eq(count_covers(&w, &castle, &houses, &plants), 40 * 40);
    cr_assert(houses == 0 && plants == 0);
    w.buildings = NULL;
    world_free(&w);
}
