/* Baking a proved world. */
#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "sim/settlers/names.h"
#include "sim/settlers/prove.h"
#include "sim/traders/baking.h"
#include "sim/traders/network.h"

static world proved;
static baked_world baked;

static void prove(void)
{
    cr_assert(world_prove_fractal(&proved, 5, 96, 4000, NULL, NULL, NULL));
}

static void clear(void)
{
    baked_free(&baked);
    world_free(&proved);
}

TestSuite(baking, .init = prove, .fini = clear);

static void bake(void)
{
    sim_error error = {""};
    cr_assert(baked_from_proved(&baked, &proved, &error), "%s", error.message);
}

static uint32_t baked_index(uint32_t settlement)
{
    const world_settlement *wanted = &proved.settlements[settlement];
    for (uint32_t i = 0; i < baked.settlement_count; i++) {
        const baked_settlement *place = &baked.settlements[i];
        if (place->x == wanted->x * 1000 + 500 && place->y == wanted->y * 1000 + 500) {
            cr_assert_str_eq(baked_text(&baked, place->name), world_text(&proved, wanted->name));
            return i;
        }
    }
    cr_assert_fail("settlement %u was lost", settlement);
    return 0;
}

Test(baking, every_settlement_keeps_its_place_name_and_people)
{
    bake();
    cr_assert_eq(baked.settlement_count, proved.settlement_count);
    cr_assert_geq(baked.market_count, 6);
    for (uint32_t i = 0; i < proved.settlement_count; i++) {
        const uint32_t index = baked_index(i);
        uint32_t people = 0;
        for (uint32_t person = 0; person < baked.person_count; person++) {
            people += baked.people[person].home == index;
        }
        cr_assert_eq(people, proved.settlements[i].population);
        cr_assert(proved.settlements[i].rank != RANK_MARKET_TOWN || index < baked.market_count);
    }
}

Test(baking, no_route_is_shorter_than_the_straight_line)
{
    bake();
    cr_assert_geq(baked.route_count, baked.market_count - 1);
    for (uint32_t i = 0; i < baked.route_count; i++) {
        const baked_route *route = &baked.routes[i];
        const int64_t east =
            (int64_t)baked.settlements[route->from].x - baked.settlements[route->to].x;
        const int64_t south =
            (int64_t)baked.settlements[route->from].y - baked.settlements[route->to].y;
        const int64_t metres = 100 + (int64_t)route->metres[BAKED_BY_PATH] +
                               route->metres[BAKED_BY_ROAD] + route->metres[BAKED_BY_SEA];
        cr_assert_geq(metres * metres, east * east + south * south);
    }
}

Test(baking, kneaded_characters_quests_and_buildings_are_kept)
{
    proved.quests = calloc(2, sizeof *proved.quests);
    proved.tags = calloc(1, sizeof *proved.tags);
    proved.buildings = calloc(1, sizeof *proved.buildings);
    cr_assert(proved.quests != NULL && proved.tags != NULL && proved.buildings != NULL);
    proved.quest_count = 2;
    proved.tag_count = 1;
    proved.building_count = 1;
    proved.tags[0] = (world_tag){.quest = 1, .person = 77};
    proved.people[77].designed = 1;
    proved.buildings[0] = (world_building){.x = 9, .y = 8, .width = 7, .depth = 6, .settlement = 3};
    cr_assert(world_add_text(&proved, "Old Mother Hubbard", &proved.people[77].name));
    cr_assert(world_add_text(&proved, "Needs nobody", &proved.quests[0].name));
    cr_assert(world_add_text(&proved, "The Bone", &proved.quests[1].name));
    cr_assert(world_add_text(&proved, "The Cupboard", &proved.buildings[0].name));
    bake();

    cr_assert_eq(baked.quest_count, 1);
    cr_assert_str_eq(baked_text(&baked, baked.quests[0].name), "The Bone");
    const baked_person *character = &baked.people[baked.roles[0].person];
    cr_assert_str_eq(baked_text(&baked, character->given_name), "Old Mother Hubbard");
    cr_assert_eq(character->home, baked_index(proved.people[77].settlement));
    cr_assert_str_eq(baked_text(&baked, baked.buildings[0].name), "The Cupboard");
    cr_assert_eq(baked.buildings[0].settlement, baked_index(3));
    cr_assert_eq(baked.buildings[0].depth, 6);
}
