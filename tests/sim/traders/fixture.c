/* Builds the world that the traders' tests share. */
#include "tests/sim/traders/fixture.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>

#include "sim/traders/baking_steps.h"
#include "sim/traders/dealing.h"

static void *rows_of(const void *rows, size_t size)
{
    void *copy = calloc(1, size);
    cr_assert_not_null(copy);
    return rows != NULL ? memcpy(copy, rows, size) : copy;
}

static void add_places(baked_world *baked, baking_texts *texts)
{
    static const char *const names[PLACES] = {"Ash",    "Birch",   "Cedar",  "Dun",    "Eyot",
                                              "Ashham", "Birkham", "Cedham", "Dunham", "Eyham"};
    static const baked_route routes[ROUTES] = {
        {ASH, BIRCH, {0, 60000, 0}, 40000, 20000},   {ASH, CEDAR, {100000, 0, 0}, 60000, 35000},
        {BIRCH, CEDAR, {0, 60000, 0}, 80000, 20000}, {CEDAR, DUN, {0, 60000, 0}, 120000, 20000},
        {DUN, EYOT, {0, 0, 180000}, 160000, 20000},
    };
    baked->settlements = rows_of(NULL, PLACES * sizeof *baked->settlements);
    for (uint32_t i = 0; i < PLACES; i++) {
        baked_settlement *place = &baked->settlements[i];
        place->name = baking_texts_add(texts, names[i]);
        place->market = i % MARKETS;
        place->x = 20000 + 40000 * place->market;
        place->y = i < MARKETS ? 20000 : 8000;
        place->metres[BAKED_BY_PATH] = i < MARKETS ? 0 : 15000;
        memset(place->land, 30, sizeof place->land);
        place->land[place->market] = 220;
    }
    baked->routes = rows_of(routes, sizeof routes);
    baked->settlement_count = PLACES;
    baked->market_count = MARKETS;
    baked->route_count = ROUTES;
}

static void add_people(baked_world *baked, baking_texts *texts, uint32_t people_a_place)
{
    static const char *const given[] = {"Alan", "Ada", "Bran", "Bea"};
    static const char *const families[] = {"Reed", "Stone", "Wold", "Marsh", "Fell"};
    baked->person_count = PLACES * people_a_place;
    baked->people = rows_of(NULL, baked->person_count * sizeof *baked->people);
    for (uint32_t i = 0; i < baked->person_count; i++) {
        const uint32_t couple = i % people_a_place / 2;
        baked_person *person = &baked->people[i];
        person->given_name = baking_texts_add(texts, given[i % 4]);
        person->family_name = baking_texts_add(texts, families[i / 2 % 5]);
        person->home = i / people_a_place;
        person->age = (uint8_t)((30 + couple * 7) % 55);
        person->spouse = person->age >= 20 ? i ^ 1 : BAKED_NONE;
        person->female = i % 2;
        person->trade = (uint8_t)((couple + BAKED_MERCHANT) % BAKED_TRADES);
    }
}

baked_world fixture_world(uint32_t people_a_place)
{
    cr_assert(people_a_place % 2 == 0);
    baked_world baked = {.width_metres = 200000, .height_metres = 40000, .columns = 10, .rows = 2};
    baked.ground = rows_of(NULL, 20);
    memset(baked.ground, BAKED_GRASS, 8);
    memset(baked.ground + 10, BAKED_FOREST, 8);
    baking_texts texts = {0};
    baking_texts_add(&texts, "");
    add_places(&baked, &texts);
    add_people(&baked, &texts, people_a_place);

    baked_quest quests[2] = {0};
    quests[0].name = baking_texts_add(&texts, "The Ring");
    quests[0].description = baking_texts_add(&texts, "It was lost at sea.");
    quests[1].name = baking_texts_add(&texts, "The Will");
    const baked_role roles[] = {
        {0, 0}, {0, (MARKETS + EYOT) * people_a_place}, {1, 0}, {1, CEDAR * people_a_place}};
    baked_building keep = {.settlement = ASH, .x = 20100, .y = 20100, .width = 30, .depth = 20};
    keep.name = baking_texts_add(&texts, "Ash Keep");
    keep.kind = baking_texts_add(&texts, "castle");
    baked.quests = rows_of(quests, sizeof quests);
    baked.roles = rows_of(roles, sizeof roles);
    baked.buildings = rows_of(&keep, sizeof keep);
    baked.quest_count = 2;
    baked.role_count = 4;
    baked.building_count = 1;
    cr_assert(baking_texts_finish(&texts, &baked));
    sim_error error;
    cr_assert(baked_check(&baked, &error), "%s", error.message);
    return baked;
}

traders_game *fixture_game_under(uint32_t people_a_place, uint64_t seed, const uint32_t *parameters)
{
    baked_world baked = fixture_world(people_a_place);
    traders_game *game = traders_open(&baked, seed, parameters, &(sim_host){0}, NULL);
    cr_assert_not_null(game);
    return game;
}

traders_game *fixture_game(uint32_t people_a_place, uint64_t seed)
{
    return fixture_game_under(people_a_place, seed, NULL);
}

void fixture_wait(traders_game *game, int32_t days)
{
    for (int32_t day = 0; day < days; day++) {
        traders_run_day(game, NULL, 0);
    }
}

void fixture_let_bot_play(traders_game *game, int32_t days)
{
    for (int32_t day = 0; day < days; day++) {
        traders_command commands[TRADERS_BOT_COMMANDS];
        const size_t count = traders_bot(game, commands);
        traders_run_day(game, commands, count);
    }
}

traders_outcome fixture_command(traders_game *game, traders_command command)
{
    traders_run_day(game, &command, 1);
    return (traders_outcome)game->player.outcome;
}

void fixture_keep_merchants(traders_game *game, uint32_t kept)
{
    while (game->merchant_count > kept) {
        game->all_coin -= game->merchants[--game->merchant_count].coin;
    }
}

void fixture_set_stock(traders_game *game, uint32_t place, uint32_t good, int64_t stock)
{
    const int64_t change = stock - game->settlements[place].stock[good];
    traders_add_stock(&game->settlements[place], good, change);
    game->ledger[good].made += change > 0 ? change : 0;
    game->ledger[good].used -= change < 0 ? change : 0;
}
