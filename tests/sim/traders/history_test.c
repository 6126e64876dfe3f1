/* Causes and their effects, one rule at a time, and a history that is saved and loaded. */
#include "tests/sim/traders/fixture.h"

#include <criterion/criterion.h>
#include <string.h>

#include "sim/report/annals.h"
#include "sim/settlers/world.h"
#include "sim/traders/history.h"
#include "sim/traders/phases.h"
#include "sim/traders/tables.h"

enum { PEOPLE = 20, SOME_CAUSE = 1000000 };

static annals book;

static traders_game *game_with(const char *changes, uint64_t seed)
{
    uint32_t parameters[TRADERS_PARAMETERS];
    cr_assert(sim_parameters_choose(traders_parameters, changes, parameters, NULL));
    traders_game *game = fixture_game_under(PEOPLE, seed, parameters);
    annals_attach(&book, game);
    return game;
}

static void finish(traders_game *game)
{
    sim_error error = {""};
    cr_assert(traders_audit(game, &error), "%s", error.message);
    traders_close(game);
    annals_free(&book);
}

static const annals_entry *effect_of(uint32_t cause, traders_news kind)
{
    for (uint32_t i = 0; i < book.count; i++) {
        if (book.entries[i].cause == cause && book.entries[i].tale.kind == kind) {
            return &book.entries[i];
        }
    }
    return NULL;
}

/* Lets one person brood on a feeling that never fades, until they act on it. */
static void brood_on(traders_game *game, uint32_t person, traders_feeling feeling, uint32_t other)
{
    do {
        game->ties[person] =
            (traders_tie){SOME_CAUSE, other, game->people[other].id, UINT8_MAX, (uint8_t)feeling};
        traders_brood(game, person);
    } while (game->ties[person].cause == SOME_CAUSE);
}

Test(history, a_grudge_kills_its_object_and_names_the_real_killer)
{
    traders_game *game = game_with(NULL, 1);
    brood_on(game, 2, FEELING_GRUDGE, 4);
    const annals_entry *murder = effect_of(SOME_CAUSE, NEWS_MURDER);
    cr_assert_not_null(murder);
    cr_assert(murder->actor_id == game->people[4].id && murder->other_id == game->people[2].id);
    cr_assert_not(game->people[4].alive);
    finish(game);
}

Test(history, nobody_is_jilted_by_their_own_family)
{
    traders_game *game = game_with(NULL, 1);
    traders_person *rival = &game->people[PEOPLE + 2];
    const traders_person before = *rival;
    rival->female = !game->people[3].female;
    rival->months = game->people[3].months;
    rival->spouse = BAKED_NONE;
    cr_assert_neq(rival->home, game->people[3].home);
    for (uint32_t is_stranger = 0; is_stranger < 2; is_stranger++) {
        rival->name.family = game->people[3].name.family + is_stranger;
        for (uint32_t wedding = 0; wedding < 100; wedding++) {
            traders_jilt(game, 3, PEOPLE + 2);
        }
        cr_assert_eq(effect_of(0, NEWS_JILTING) != NULL, is_stranger);
    }
    *rival = before;
    finish(game);
}

Test(history, an_omitted_murder_leaves_its_victim_alive)
{
    traders_game *game = game_with("omit=1", 1);
    brood_on(game, 2, FEELING_GRUDGE, 4);
    cr_assert(game->people[4].alive && book.count == 0 && game->chronicle.last_event == 1);
    finish(game);
}

Test(history, a_plot_character_is_neither_murdered_nor_hanged_nor_driven_out)
{
    traders_game *game = game_with(NULL, 1);
    brood_on(game, 2, FEELING_GRUDGE, 0);
    cr_assert(game->people[0].alive && book.count == 0);
    for (uint32_t victim = 2; victim < 2 * PEOPLE; victim++) {
        traders_murder(game, 0, victim, SOME_CAUSE);
    }
    cr_assert(game->people[0].alive && game->people[0].home == ASH);
    cr_assert_gt(game->chronicle.reprieves[DEATH_VIOLENCE], 1);
    traders_sack_village(game, EYOT, DUN, SOME_CAUSE);
    cr_assert_eq(game->parishes[MARKETS + EYOT].tenure, TENURE_SETTLED);
    finish(game);
}

Test(history, over_a_third_of_scandals_end_the_marriage_or_start_a_feud)
{
    enum { SCANDALS = 100 };
    uint32_t fateful = 0;
    for (uint64_t seed = 0; seed < SCANDALS; seed++) {
        traders_game *game = game_with("migration=0", seed);
        brood_on(game, 4, FEELING_LONGING, 3);
        const uint32_t scandal = effect_of(SOME_CAUSE, NEWS_SCANDAL)->tale.event;
        const bool divorced = effect_of(scandal, NEWS_DIVORCE) != NULL;
        cr_assert_eq(game->people[3].spouse != 2, divorced);
        fateful += divorced || effect_of(scandal, NEWS_FEUD) != NULL;
        finish(game);
    }
    cr_assert(fateful > SCANDALS / 3 && fateful < 2 * SCANDALS / 3, "%u", fateful);
}

Test(history, the_wronged_family_strikes_first_unless_a_wedding_ends_the_feud)
{
    for (uint32_t wedding = 0; wedding < 2; wedding++) {
        traders_game *game = game_with(NULL, 1);
        traders_start_feud(game, &game->people[2], &game->people[4], SOME_CAUSE);
        if (wedding) {
            traders_join_families(game, &game->people[5], &game->people[3]);
        }
        for (uint32_t month = 0; month < 10000 && effect_of(1, NEWS_MURDER) == NULL; month++) {
            traders_pursue_feud(game, 4);
            traders_pursue_feud(game, 2);
        }
        const annals_entry *murder = effect_of(1, NEWS_MURDER);
        cr_assert(wedding ? murder == NULL : murder->actor_id == game->people[4].id);
        finish(game);
    }
}

static void pass_month_of_war(traders_game *game)
{
    for (uint32_t day = 0; day < TRADERS_MONTH_DAYS; day++) {
        traders_wage_wars(game);
        game->chronicle.day++;
    }
}

Test(history, there_is_no_war_without_a_grievance_and_the_loser_pays)
{
    traders_game *game = game_with(NULL, 1);
    for (uint32_t month = 0; month < 600; month++) {
        pass_month_of_war(game);
    }
    cr_assert_eq(game->chronicle.wars, 0);
    while (game->chronicle.wars == 0) {
        traders_aggrieve(game, CEDAR, DUN, ANGER_AT_FAMINE, SOME_CAUSE);
        pass_month_of_war(game);
    }
    const traders_tale war = effect_of(SOME_CAUSE, NEWS_WAR)->tale;
    cr_assert(war.place == CEDAR && war.other_place == DUN);
    int64_t coin[MARKETS] = {0};
    while (effect_of(war.event, NEWS_VICTORY) == NULL) {
        coin[CEDAR] = game->settlements[CEDAR].coin;
        coin[DUN] = game->settlements[DUN].coin;
        pass_month_of_war(game);
    }
    const traders_tale *victory = &effect_of(war.event, NEWS_VICTORY)->tale;
    const uint32_t loser = victory->other_place;
    cr_assert_gt(victory->amount, 0);
    cr_assert_eq(game->settlements[loser].coin, coin[loser] - victory->amount);
    cr_assert_lt(game->districts[loser].standing, game->districts[victory->place].standing);
    cr_assert_eq(game->districts[loser].grievance, victory->event);
    finish(game);
}

Test(history, a_burnt_village_empties_and_its_district_founds_another)
{
    enum { VILLAGE = MARKETS + BIRCH };
    traders_game *game = game_with("passion=0,grievance=0", 1);
    traders_sack_village(game, BIRCH, ASH, SOME_CAUSE);
    const uint32_t sack = effect_of(SOME_CAUSE, NEWS_SACK)->tale.event;
    game->parishes[VILLAGE].soil = 200;
    fixture_wait(game, 12 * TRADERS_YEAR_DAYS);
    const annals_entry *desertion = effect_of(sack, NEWS_DESERTION);
    cr_assert(desertion != NULL && desertion->tale.place == VILLAGE);
    cr_assert(effect_of(sack, NEWS_FOUNDING) || effect_of(desertion->tale.event, NEWS_FOUNDING));
    finish(game);
}

Test(history, a_busy_path_becomes_a_quicker_road_and_an_idle_track_grows_over)
{
    traders_game *game = game_with(NULL, 1);
    for (; game->chronicle.day < 60 * TRADERS_YEAR_DAYS; game->chronicle.day++) {
        game->routes[ASH_CEDAR].journeys += 2;
        traders_wear_roads(game);
    }
    cr_assert(game->roads[ASH_CEDAR].way == WAY_ROAD && game->route_days[ASH_CEDAR] == 3);
    cr_assert(game->roads[ASH_BIRCH].way == WAY_PATH && game->route_days[ASH_BIRCH] == 3);
    cr_assert_eq(game->route_days[DUN_EYOT], 2);
    finish(game);
}

static sim_writer saved(const traders_game *game)
{
    sim_writer writer = {0};
    traders_save(game, &writer);
    cr_assert_not(writer.failed);
    return writer;
}

Test(history, a_loaded_game_goes_on_alike_and_no_damage_to_its_past_is_a_crash)
{
    enum { DAYS = 2 * TRADERS_YEAR_DAYS, HISTORY_BYTES = 1200 };
    traders_game *game = game_with("wear=1000", 2);
    traders_start_feud(game, &game->people[2], &game->people[4], SOME_CAUSE);
    traders_sack_village(game, BIRCH, ASH, SOME_CAUSE);
    fixture_wait(game, DAYS);
    sim_writer middle = saved(game);
    fixture_wait(game, DAYS);
    sim_writer end = saved(game);
    finish(game);

    game = game_with("wear=1000", 2);
    sim_reader reader = sim_reader_over(middle.bytes, middle.size);
    cr_assert(traders_load(game, DAYS, &reader, NULL));
    fixture_wait(game, DAYS);
    sim_writer again = saved(game);
    cr_assert(again.size == end.size && memcmp(again.bytes, end.bytes, end.size) == 0);

    game->witness = (traders_witness){0};
    uint32_t refused = 0;
    for (size_t at = middle.size - HISTORY_BYTES; at < middle.size; at += 3) {
        middle.bytes[at] ^= 0xc0;
        reader = sim_reader_over(middle.bytes, middle.size);
        const bool loaded = traders_load(game, DAYS, &reader, NULL);
        refused += !loaded;
        fixture_wait(game, loaded ? MARKETS : 0);
        middle.bytes[at] ^= 0xc0;
    }
    cr_assert_gt(refused, 50);
    traders_close(game);
    annals_free(&book);
    sim_writer_free(&middle);
    sim_writer_free(&end);
    sim_writer_free(&again);
}
