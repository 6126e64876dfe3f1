/* Settlers, their trades and their names, and the routes between them. */
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#include "sim/settlers/names.h"
#include "sim/settlers/ways.h"
#include "tests/sim/settlers/fixture.h"

Test(people, the_land_feeds_about_as_many_as_were_asked_for)
{
    world w = fixture_island(3);
    uint32_t counted = 0;
    uint32_t ranks[RANK_COUNT] = {0};
    for (uint32_t index = 0; index < w.settlement_count; index++) {
        cr_assert_gt(w.settlements[index].population, 0);
        counted += w.settlements[index].population;
        ranks[w.settlements[index].rank]++;
        cr_assert_not(biome_is_water(w.land.biome[world_settlement_cell(&w, index)]));
    }
    cr_assert_eq(counted, w.person_count);
    cr_assert(w.person_count > 10800 && w.person_count < 13200, "%u settlers", w.person_count);
    cr_assert(ranks[RANK_HAMLET] > 0 && ranks[RANK_VILLAGE] > 0 && ranks[RANK_MARKET_TOWN] > 1);
    world_free(&w);
}

Test(people, couples_share_a_household_and_children_have_no_trade)
{
    world w = fixture_island(3);
    uint32_t married = 0;
    uint32_t faults = 0;
    for (uint32_t index = 0; index < w.person_count; index++) {
        const world_person *person = &w.people[index];
        faults += person->settlement != w.households[person->household].settlement;
        faults += person->age < ADULT_AGE &&
                  (person->trade != TRADE_NONE || person->spouse != WORLD_NONE);
        if (person->spouse != WORLD_NONE) {
            const world_person *spouse = &w.people[person->spouse];
            faults += spouse->spouse != index || spouse->household != person->household ||
                      spouse->sex == person->sex;
            married++;
        }
    }
    cr_assert_eq(faults, 0);
    cr_assert_gt(married, w.person_count / 4);
    world_free(&w);
}

Test(people, every_trade_is_taken_up_but_only_where_it_can_be_supported)
{
    world w = fixture_island(3);
    uint32_t households[TRADE_COUNT] = {0};
    for (uint32_t index = 0; index < w.settlement_count; index++) {
        const world_settlement *place = &w.settlements[index];
        for (uint32_t trade = 0; trade < TRADE_COUNT; trade++) {
            households[trade] += place->households[trade];
        }
        cr_assert(place->households[TRADE_MERCHANT] == 0 || place->rank == RANK_MARKET_TOWN);
        cr_assert(place->households[TRADE_FISHER] == 0 ||
                  land_is_coast(&w.land, world_settlement_cell(&w, index)));
    }
    for (uint32_t trade = TRADE_FARMER; trade < TRADE_COUNT; trade++) {
        cr_assert_gt(households[trade], 0, "no %s", world_trade_names[trade]);
    }
    cr_assert_gt(households[TRADE_FARMER] + households[TRADE_HERDER], 3 * households[TRADE_SMITH]);
    world_free(&w);
}

Test(people, places_have_names_of_their_own_in_every_tongue)
{
    world w = fixture_island(4);
    for (uint32_t tongue = 0; tongue < WORLD_TONGUES; tongue++) {
        for (uint32_t index = 0; index < w.culture_count; index++) {
            w.cultures[index].tongue = tongue;
        }
        cr_assert(world_name_places(&w));
        uint32_t faults = 0;
        for (uint32_t index = 0; index < w.settlement_count; index++) {
            const char *name = world_text(&w, w.settlements[index].name);
            faults += !isupper((unsigned char)name[0]) || strchr(name, ' ') != NULL;
            for (uint32_t other = 0; other < index; other++) {
                faults += strcmp(name, world_text(&w, w.settlements[other].name)) == 0;
            }
        }
        cr_assert_eq(faults, 0, "tongue %u", tongue);
    }
    world_free(&w);
}

static bool route_is_sound(const world *w, const world_route *route)
{
    const uint32_t *cells = w->route_cells + route->first_cell;
    bool sound = cells[0] == world_settlement_cell(w, route->from) &&
                 cells[route->cell_count - 1] == world_settlement_cell(w, route->to);
    for (uint32_t step = 1; step < route->cell_count; step++) {
        const bool afloat = route->way == WAY_SEA && step + 1 < route->cell_count;
        sound = sound && land_direction(&w->land, cells[step - 1], cells[step]) != LAND_OUTLET &&
                (w->land.biome[cells[step]] == BIOME_SEA) == afloat;
    }
    return sound && (route->way != WAY_SEA ||
                     (w->settlements[route->from].port && w->settlements[route->to].port));
}

static void assert_all_reachable(const world *w)
{
    bool *reached = calloc(w->settlement_count, sizeof *reached);
    cr_assert_not_null(reached);
    reached[0] = true;
    for (bool spread = true; spread;) {
        spread = false;
        for (const world_route *route = w->routes; route != w->routes + w->route_count; route++) {
            if (reached[route->from] != reached[route->to] && route_is_sound(w, route)) {
                reached[route->from] = true;
                reached[route->to] = true;
                spread = true;
            }
        }
    }
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        cr_assert(reached[index] &&
                  w->settlements[w->settlements[index].market].rank == RANK_MARKET_TOWN);
    }
    free(reached);
}

static int32_t four_islands(int32_t x, int32_t y)
{
    return x % 32 < 6 || y % 32 < 6 ? 0 : 5 + x % 32 + y % 32;
}

Test(people, every_market_is_reachable_in_every_generation)
{
    static const uint32_t generations[] = {1, 2, 5, 20};
    for (size_t index = 0; index < sizeof generations / sizeof *generations; index++) {
        world worlds[] = {
            fixture_prove(fixture_relief(64, four_islands), fixture_settings(generations[index])),
            fixture_island(10 + index)};
        for (size_t which = 0; which < 2; which++) {
            assert_all_reachable(&worlds[which]);
            world_free(&worlds[which]);
        }
    }
}

Test(people, settlers_sail_to_every_island)
{
    world w = fixture_prove(fixture_relief(64, four_islands), fixture_settings(20));
    uint32_t ports[4] = {0};
    for (uint32_t index = 0; index < w.settlement_count; index++) {
        ports[w.settlements[index].y / 32 * 2 + w.settlements[index].x / 32] +=
            w.settlements[index].port;
    }
    cr_assert(ports[0] > 0 && ports[1] > 0 && ports[2] > 0 && ports[3] > 0);
    world_free(&w);
}

Test(people, traffic_wears_roads_and_pays_for_bridges_that_span_their_rivers)
{
    world w;
    sim_error error;
    uint32_t ways[WAY_COUNT] = {0};
    uint32_t kinds[CROSSING_COUNT] = {0};
    cr_assert(world_prove_fractal(&w, 7, 200, 40000, NULL, NULL, &error));
    for (uint32_t index = 0; index < w.route_count; index++) {
        ways[w.routes[index].way]++;
    }
    for (const world_crossing *at = w.crossings; at != w.crossings + w.crossing_count; at++) {
        const uint32_t cell = at->y * w.land.width + at->x;
        kinds[at->kind]++;
        cr_assert(w.land.ways[cell] != 0 &&
                  (land_is_river(&w.land, cell) || w.land.biome[cell] == BIOME_LAKE));
        cr_assert(at->kind != CROSSING_BRIDGE ||
                  (at->arches * at->arch_span_cm >= at->water_width_cm && at->ramp_length_cm > 0 &&
                   at->traffic > TRACK_WEAR));
    }
    cr_assert(ways[WAY_PATH] > ways[WAY_TRACK] && ways[WAY_TRACK] > 0 && ways[WAY_ROAD] > 0);
    cr_assert(kinds[CROSSING_FORD] > 0 && kinds[CROSSING_FERRY] > 0 && kinds[CROSSING_BRIDGE] > 0);
    world_free(&w);
}

/* A road over a river in the middle of a land of one biome. */
static world_material bridge_among(land_biome biome)
{
    enum { SIDE = 16, MIDDLE = SIDE / 2 * SIDE + SIDE / 2 };
    world w = {.land = {.width = SIDE,
                        .height = SIDE,
                        .cell_width_mm = 1000000,
                        .cell_height_mm = 1000000,
                        .river_discharge = 100}};
    world_route route = {.traffic = 5000};
    cr_assert(land_allocate(&w.land));
    memset(w.land.biome, (int)biome, land_cells(&w.land));
    w.land.discharge[MIDDLE] = 5000;
    w.routes = &route;
    w.route_count = 1;
    cr_assert(
        ways_set_cells(&w, &route, &(cell_path){(uint32_t[]){MIDDLE - 1, MIDDLE, MIDDLE + 1}, 3}));
    ways_wear(&w);
    cr_assert(ways_build_crossings(&w));
    cr_assert_eq(route.crossings[CROSSING_BRIDGE], 1);
    const world_material material = w.crossings[0].material;
    w.routes = NULL;
    world_free(&w);
    return material;
}

Test(people, a_bridge_is_built_of_what_lies_around_it)
{
    cr_assert_eq(bridge_among(BIOME_FOREST), MATERIAL_TIMBER);
    cr_assert_eq(bridge_among(BIOME_MOOR), MATERIAL_STONE);
    cr_assert_eq(bridge_among(BIOME_FIELD), MATERIAL_BRICK);
}
