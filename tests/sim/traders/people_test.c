/* Lives, and the plot characters who cannot lose theirs. */
#include <criterion/criterion.h>

#include "sim/traders/phases.h"
#include "sim/traders/tables.h"
#include "tests/sim/traders/fixture.h"

enum { PEOPLE_A_PLACE = 40, CENTURY = 100 * TRADERS_YEAR_DAYS };

static const uint32_t plot_characters[] = {0, CEDAR *PEOPLE_A_PLACE,
                                           (MARKETS + EYOT) * PEOPLE_A_PLACE};

static void make_misery(traders_game *game)
{
    if (game->wars[0].months_left == 0) {
        traders_declare_war(game, 0, ASH, CEDAR, 0);
    }
    for (uint32_t place = 0; place < PLACES; place++) {
        traders_start_plague(game, place % MARKETS);
        for (uint32_t good = 0; good < TRADERS_FOODS; good++) {
            game->productivity[good] = 0;
            fixture_set_stock(game, place, good, 0);
        }
    }
}

Test(people, plot_characters_outlive_a_century_of_war_and_famine)
{
    traders_game *game = fixture_game(PEOPLE_A_PLACE, 1);
    for (int32_t day = 0; day < CENTURY; day += TRADERS_MONTH_DAYS) {
        make_misery(game);
        fixture_wait(game, TRADERS_MONTH_DAYS);
    }
    uint32_t living = 0;
    for (uint32_t i = 0; i < game->person_count; i++) {
        living += game->people[i].alive;
    }
    cr_assert_eq(living, RETICK_COUNT(plot_characters));
    for (size_t i = 0; i < RETICK_COUNT(plot_characters); i++) {
        const traders_person *person = &game->people[plot_characters[i]];
        cr_assert(person->alive && person->id == plot_characters[i] + 1);
        cr_assert_eq(person->months / TRADERS_YEAR_MONTHS, 130);
    }
    for (uint32_t cause = 0; cause < DEATH_COUNT; cause++) {
        cr_assert_gt(game->chronicle.reprieves[cause], 0, "cause %u never came for them", cause);
    }
    traders_close(game);
}

Test(people, a_plague_kills_and_then_spares_its_district_for_years)
{
    traders_game *game = fixture_game(200, 1);
    traders_start_plague(game, ASH);
    fixture_wait(game, 120);
    cr_assert_eq(game->markets[ASH].plague_days, 0);
    cr_assert_gt(game->chronicle.deaths[DEATH_DISEASE], 20);
    traders_start_plague(game, ASH);
    cr_assert_eq(game->markets[ASH].plague_days, 0);
    traders_close(game);
}

static void run_errand(traders_game *game, uint32_t index)
{
    const traders_errand *errand = &game->errands[index];
    game->player.journey.at = game->people[errand->person].home;
    game->player.pack[errand->good] = errand->amount;
    traders_run_errands(game);
    cr_assert(errand->done);
}

Test(people, a_plot_character_is_mortal_once_all_their_quests_are_complete)
{
    traders_game *game = fixture_game(PEOPLE_A_PLACE, 1);
    run_errand(game, 1);
    cr_assert(!traders_kill(game, plot_characters[2], DEATH_VIOLENCE));
    run_errand(game, 0);
    cr_assert(traders_kill(game, plot_characters[2], DEATH_VIOLENCE));
    cr_assert(!traders_kill(game, plot_characters[0], DEATH_HUNGER));
    run_errand(game, 3);
    if (!game->errands[2].done) {
        run_errand(game, 2);
    }
    cr_assert(traders_kill(game, plot_characters[0], DEATH_HUNGER));
    traders_close(game);
}

Test(people, are_born_age_pair_off_and_die_through_a_century)
{
    traders_game *game = fixture_game(100, 1);
    const uint32_t founders = game->person_count;
    fixture_let_bot_play(game, CENTURY);
    uint32_t living = 0;
    uint32_t married = 0;
    for (uint32_t i = 0; i < game->person_count; i++) {
        const traders_person *person = &game->people[i];
        living += person->alive;
        cr_assert(!person->alive || person->id > founders);
        if (person->spouse != BAKED_NONE) {
            const traders_person *spouse = &game->people[person->spouse];
            cr_assert(spouse->alive && spouse->spouse == i && spouse->home == person->home);
            cr_assert_geq(person->months, 18 * TRADERS_YEAR_MONTHS);
            married++;
        }
    }
    const uint32_t *deaths = game->chronicle.deaths;
    cr_assert_eq(living, founders + game->chronicle.births - deaths[DEATH_AGE] -
                             deaths[DEATH_DISEASE] - deaths[DEATH_HUNGER] - deaths[DEATH_VIOLENCE]);
    cr_assert(living > founders / 2 && living < founders * 3 / 2, "%u are left", living);
    cr_assert_gt(married, living / 5);
    cr_assert_gt(deaths[DEATH_AGE], founders / 5);
    sim_error error = {""};
    cr_assert(traders_audit(game, &error), "%s", error.message);
    traders_close(game);
}
