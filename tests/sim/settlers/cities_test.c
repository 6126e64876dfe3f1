/* Distant trade, harbours and climate. */
#include "tests/sim/settlers/fixture.h"

#include <stdlib.h>

#include "sim/settlers/commerce.h"

enum { ROW = 16, TOWNS = ROW * ROW, GAP = 20000, LIVINGS = 100000, SIDE = 72 };

static void lay_out(commerce_town towns[TOWNS])
{
    for (uint32_t i = 0; i < TOWNS; i++) {
        towns[i] = (commerce_town){.x = i % ROW * GAP,
                                   .y = i / ROW * GAP,
                                   .custom = 1000,
                                   .appeal = COMMERCE_USUAL_APPEAL};
    }
}

Test(commerce, all_trade_leads_to_the_best_harbour_and_no_living_is_lost)
{
    enum { HARBOUR = 5 * ROW + 6 };
    commerce_town towns[TOWNS];
    lay_out(towns);
    towns[HARBOUR].appeal *= 4;
    cr_assert(commerce_share(towns, TOWNS, GAP, LIVINGS));
    uint32_t livings = 0;
    uint32_t cities = 0;
    for (uint32_t i = 0; i < TOWNS; i++) {
        uint32_t top = i;
        for (uint32_t tier = 0; towns[top].centre != WORLD_NONE; tier++) {
            cr_assert_lt(tier, TOWNS);
            top = towns[top].centre;
        }
        cr_assert_eq(top, HARBOUR);
        cr_assert_leq(towns[i].livings, towns[HARBOUR].livings);
        livings += towns[i].livings;
        cities += towns[i].livings > 0;
    }
    cr_assert(livings <= LIVINGS && livings > LIVINGS - TOWNS);
    cr_assert(cities > TOWNS / 16 && cities < TOWNS / 2, "%u", cities);
}

Test(commerce, towns_on_one_spot_or_with_no_custom_or_none_at_all_are_no_trouble)
{
    commerce_town towns[] = {{.appeal = 1}, {.appeal = 1}, {.x = 1 << 29, .appeal = 1}};
    cr_assert(commerce_share(towns, 0, 0, LIVINGS));
    cr_assert(commerce_share(towns, 3, 0, LIVINGS));
    cr_assert_eq(towns[0].livings + towns[1].livings + towns[2].livings, 0);
}

/* A low square island, with a plateau of 500 m in its middle. */
static int32_t plateau(int32_t x, int32_t y)
{
    const int32_t out =
        abs(x - SIDE / 2) > abs(y - SIDE / 2) ? abs(x - SIDE / 2) : abs(y - SIDE / 2);
    if (out >= SIDE / 2 - 2) {
        return 0;
    }
    return out < 8 ? 500 : 60 - out;
}

typedef struct census {
    uint32_t north;
    uint32_t south;
    uint32_t largest;
    bool largest_on_coast;
    uint32_t moor;
} census;

static census prove_with(const char *changes)
{
    prove_settings settings = fixture_settings(16);
    settings.settlers = 12000;
    settings.climate = (world_climate){WIND_WEST, 1000, 75, 125};
    cr_assert(sim_parameters_choose(prove_parameters, changes, settings.parameters, NULL));
    world w = fixture_prove(fixture_relief(SIDE, plateau), settings);
    census found = {.moor = fixture_count_biome(&w, BIOME_MOOR)};
    for (uint32_t index = 0; index < w.settlement_count; index++) {
        const world_settlement *place = &w.settlements[index];
        if (place->rank != RANK_MARKET_TOWN) {
            found.north += place->y < SIDE / 3 ? place->population : 0;
            found.south += place->y >= 2 * SIDE / 3 ? place->population : 0;
        }
        if (place->population > found.largest) {
            found.largest = place->population;
            found.largest_on_coast = land_is_coast(&w.land, world_settlement_cell(&w, index));
        }
    }
    world_free(&w);
    return found;
}

Test(cities, trade_makes_a_port_city_cold_empties_the_north_and_wind_makes_moor)
{
    const census plain = prove_with("all=0");
    const census usual = prove_with(NULL);
    cr_assert_gt(usual.largest, 2 * plain.largest, "%u, %u", usual.largest, plain.largest);
    cr_assert(usual.largest_on_coast);
    cr_assert_lt(plain.south, 2 * plain.north, "%u, %u", plain.south, plain.north);
    cr_assert_gt(usual.south, 3 * usual.north, "%u, %u", usual.south, usual.north);
    cr_assert_lt(plain.moor, 15 * 15 / 4, "%u", plain.moor);
    cr_assert_gt(usual.moor, 15 * 15 * 2 / 3, "%u", usual.moor);
}
