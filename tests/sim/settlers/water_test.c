/* Drainage, lakes and rivers. */
#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/drainage.h"
#include "tests/sim/settlers/fixture.h"

enum { SIDE = 48 };

static bool is_on_edge(const world_land *land, uint32_t cell)
{
    const uint32_t x = cell % land->width;
    const uint32_t y = cell / land->width;
    return x == 0 || y == 0 || x + 1 == land->width || y + 1 == land->height;
}

/* Planchon and Darboux's method: drown everything, and let it drain until nothing changes. */
static void fill_by_draining(const world_land *land, int32_t *level)
{
    for (uint32_t cell = 0; cell < land_cells(land); cell++) {
        level[cell] =
            land->altitude[cell] == 0 || is_on_edge(land, cell) ? land->altitude[cell] : INT32_MAX;
    }
    for (bool changed = true; changed;) {
        changed = false;
        for (uint32_t cell = 0; cell < land_cells(land); cell++) {
            for (uint32_t direction = 0; !is_on_edge(land, cell) && direction < LAND_DIRECTIONS;
                 direction++) {
                const int32_t drained =
                    sim_max(land->altitude[cell], level[land_neighbour(land, cell, direction)]);
                changed |= drained < level[cell];
                level[cell] = sim_min(level[cell], drained);
            }
        }
    }
}

Test(water, hollows_fill_exactly_to_their_spill_height)
{
    static const uint32_t ranges[] = {3, 200, 50000, LAND_MAX_HEIGHT_CM};
    for (size_t range = 0; range < sizeof ranges / sizeof *ranges; range++) {
        world_land land = {.width = SIDE, .height = SIDE / 2};
        int32_t expected[SIDE * SIDE / 2];
        drainage_order order;
        cr_assert(land_allocate(&land));
        for (uint32_t cell = 0; cell < land_cells(&land); cell++) {
            land.altitude[cell] =
                cell % 97 == 0 ? 0 : 1 + (int32_t)sim_below(sim_hash(5, cell, 0), ranges[range]);
        }
        fill_by_draining(&land, expected);
        cr_assert(drainage_flood(&land, &order));
        cr_assert_arr_eq(land.altitude, expected, sizeof expected);
        free(order.cells);
        land_free(&land);
    }
}

static void assert_drains_downhill(const world_land *land)
{
    for (uint32_t start = 0; start < land_cells(land); start++) {
        uint32_t cell = start;
        size_t steps = 0;
        bool downhill = true;
        for (; land->flow[cell] != LAND_OUTLET && steps < land_cells(land); steps++) {
            const uint32_t next = land_neighbour(land, cell, land->flow[cell]);
            downhill = downhill && land->altitude[next] <= land->altitude[cell] &&
                       land->discharge[next] >= land->discharge[cell];
            cell = next;
        }
        if (!downhill || steps == land_cells(land) ||
            (land->biome[cell] != BIOME_SEA && !is_on_edge(land, cell))) {
            cr_assert_fail("water from cell %u runs uphill, in a circle, or nowhere", start);
        }
    }
}

static int32_t rubble(int32_t x, int32_t y)
{
    return 1 + (int32_t)sim_below(sim_hash(9, x, y), 900);
}

Test(water, never_flows_uphill_and_reaches_the_sea_or_the_edge)
{
    world worlds[] = {fixture_island(1), fixture_island(2),
                      fixture_prove(fixture_relief(SIDE, rubble), fixture_settings(1))};
    for (size_t index = 0; index < sizeof worlds / sizeof *worlds; index++) {
        assert_drains_downhill(&worlds[index].land);
        world_free(&worlds[index]);
    }
}

/* A crater with a floor at 20 m and a rim at 300 m, but for a notch at 120 m. */
static int32_t crater(int32_t x, int32_t y)
{
    const int32_t ring = sim_max(abs(x - SIDE / 2), abs(y - SIDE / 2));
    if (ring == 10) {
        return y == SIDE / 2 && x > SIDE / 2 ? 120 : 300;
    }
    return ring < 10 ? 20 : sim_max(100 - 9 * (ring - 10), 0);
}

Test(water, a_deep_hollow_holds_a_lake_that_spills_over_its_lowest_rim)
{
    world w = fixture_prove(fixture_relief(SIDE, crater), fixture_settings(1));
    const uint32_t middle = SIDE / 2 * SIDE + SIDE / 2;
    cr_assert_eq(fixture_count_biome(&w, BIOME_LAKE), 19 * 19);
    cr_assert_leq(abs(w.land.altitude[middle] - 12000), 50);
    cr_assert(land_is_river(&w.land, middle + 10));
    assert_drains_downhill(&w.land);
    world_free(&w);
}

static int32_t pond_and_bay(int32_t x, int32_t y)
{
    return x < 4 || (x == 30 && y == 30) ? 0 : 10 + x;
}

Test(water, water_that_is_cut_off_from_the_sea_is_a_lake)
{
    world w = fixture_prove(fixture_relief(SIDE, pond_and_bay), fixture_settings(1));
    cr_assert_eq(w.land.biome[30 * SIDE + 30], BIOME_LAKE);
    cr_assert_eq(fixture_count_biome(&w, BIOME_SEA), 4 * SIDE);
    world_free(&w);
}

/* A dead level plain behind walls, open to the sea in the west. */
static int32_t plain(int32_t x, int32_t y)
{
    if (x == 0) {
        return 0;
    }
    return y == 0 || y == 159 || x == 159 ? 50 : 10;
}

static int32_t ramp(int32_t x, int32_t y)
{
    (void)y;
    return 2 * x;
}

static int32_t slanted_ramp(int32_t x, int32_t y)
{
    return sim_max(3 * (x + y - 8), 0);
}

static uint32_t longest_straight_river(const world_land *land)
{
    uint32_t rivers = 0;
    uint32_t longest = 0;
    for (uint32_t start = 0; start < land_cells(land); start++) {
        uint32_t run = 0;
        rivers += land_is_river(land, start);
        for (uint32_t cell = start; land_is_river(land, cell) && land->flow[cell] != LAND_OUTLET &&
                                    land->flow[cell] == land->flow[start];
             run++) {
            cell = land_neighbour(land, cell, land->flow[cell]);
        }
        longest = run > longest ? run : longest;
    }
    cr_assert_gt(rivers, 1000);
    return longest;
}

Test(water, rivers_wind_across_flats_and_down_even_slopes)
{
    const fixture_shape shapes[] = {plain, ramp, slanted_ramp};
    const uint32_t limits[] = {14, 25, 18};
    for (size_t index = 0; index < sizeof shapes / sizeof *shapes; index++) {
        world w = fixture_prove(fixture_relief(160, shapes[index]), fixture_settings(1));
        const uint32_t longest = longest_straight_river(&w.land);
        cr_assert_lt(longest, limits[index], "shape %zu has a straight of %u cells", index,
                     longest);
        world_free(&w);
    }
}

Test(water, rivers_never_cross)
{
    enum { SOUTH_EAST = 1, SOUTH_WEST = 3, NORTH_WEST = 5, NORTH_EAST = 7 };
    const fixture_shape shapes[] = {rubble, ramp, crater};
    for (size_t index = 0; index < sizeof shapes / sizeof *shapes; index++) {
        world w = fixture_prove(fixture_relief(SIDE, shapes[index]), fixture_settings(1));
        uint32_t crossings = 0;
        for (const uint8_t *flow = w.land.flow; flow < w.land.flow + SIDE * (SIDE - 1) - 1;
             flow++) {
            crossings += (flow[0] == SOUTH_EAST || flow[SIDE + 1] == NORTH_WEST) &&
                         (flow[1] == SOUTH_WEST || flow[SIDE] == NORTH_EAST);
        }
        cr_assert_eq(crossings, 0);
        world_free(&w);
    }
}

Test(water, resampling_keeps_the_coast_and_the_heights_and_adds_detail)
{
    world_relief relief = fixture_relief(SIDE, pond_and_bay);
    sim_error error;
    cr_assert(relief_resample(&relief, 250000, 1, NULL, &error));
    cr_assert_eq(relief.width, 4 * SIDE);
    const int32_t *row = relief.altitude + 40 * relief.width;
    cr_assert_eq(row[13], 0);
    cr_assert_gt(row[18], 0);
    cr_assert_leq(abs(row[82] - 3012), 60);
    /* The source's rows are all alike. */
    cr_assert_neq(memcmp(row, row + relief.width, relief.width * sizeof *row), 0);
    cr_assert_not(relief_resample(&relief, 1000, 1, NULL, &error));
    cr_assert_not_null(strstr(error.message, "too large"));
    relief_free(&relief);
}
