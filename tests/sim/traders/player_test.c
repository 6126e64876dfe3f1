/* The player's commands, and the view that gives them. */
#include <criterion/criterion.h>
#include <string.h>

#include "sim/traders/phases.h"
#include "sim/traders/tables.h"
#include "sim/view/traders_view.h"
#include "tests/sim/traders/fixture.h"

static traders_game *game;

static void open_game(void)
{
    game = fixture_game(100, 1);
    game->band_count = 0;
}

static void close_game(void)
{
    traders_close(game);
}

TestSuite(player, .init = open_game, .fini = close_game);

static traders_outcome deal(traders_verb verb, uint32_t good, int32_t amount)
{
    return fixture_command(game, (traders_command){.verb = verb, .good = good, .amount = amount});
}

static int32_t days_to_reach(uint32_t place)
{
    const int32_t start = game->chronicle.day;
    fixture_command(game, (traders_command){.verb = VERB_TRAVEL, .place = place});
    while (game->player.journey.at != place) {
        cr_assert_lt(game->chronicle.day, start + 100);
        fixture_wait(game, 1);
    }
    return game->chronicle.day - start;
}

Test(player, travels_the_quickest_way_with_a_day_at_each_stop)
{
    cr_assert_eq(days_to_reach(MARKETS + EYOT), 4 * (1 + 2) + (1 + 1));
    cr_assert_eq(days_to_reach(DUN), (1 + 1) + (1 + 2));
    cr_assert_eq(game->player.quotes[1].market, BIRCH);
}

Test(player, buys_and_sells_within_purse_pack_and_stock)
{
    const int64_t coin = game->player.coin;
    const int64_t price = game->settlements[ASH].price[GOOD_GRAIN];
    cr_assert_eq(deal(VERB_BUY, GOOD_GRAIN, 10), OUTCOME_BOUGHT);
    cr_assert_eq(game->player.pack[GOOD_GRAIN], 10);
    cr_assert(coin - game->player.coin > 10 * price && coin - game->player.coin < 12 * price);
    cr_assert_eq(deal(VERB_SELL, GOOD_GRAIN, INT32_MAX), OUTCOME_SOLD);
    cr_assert_eq(game->player.pack[GOOD_GRAIN], 0);
    cr_assert_eq(deal(VERB_SELL, GOOD_GRAIN, 1), OUTCOME_NO_DEAL);
    cr_assert_eq(deal(VERB_BUY, GOOD_GRAIN, INT32_MAX), OUTCOME_BOUGHT);
    cr_assert(game->player.coin >= 0 && game->player.coin < 100);
    game->player.coin = 100000000;
    deal(VERB_BUY, GOOD_GRAIN, INT32_MAX);
    cr_assert_eq(game->player.pack[GOOD_GRAIN], 3000);
    cr_assert_eq(deal(VERB_BUY, GOOD_TIMBER, 1), OUTCOME_NO_DEAL);
}

Test(player, cannot_deal_on_the_road)
{
    fixture_command(game, (traders_command){.verb = VERB_TRAVEL, .place = BIRCH});
    cr_assert_eq(deal(VERB_BUY, GOOD_GRAIN, 1), OUTCOME_ON_THE_ROAD);
    cr_assert_eq(game->player.pack[GOOD_GRAIN], 0);
}

Test(player, commands_that_make_no_sense_change_nothing)
{
    static const traders_command commands[] = {
        {VERB_COUNT, 0, 0, 1},       {UINT32_MAX, 0, 0, 1},
        {VERB_TRAVEL, PLACES, 0, 0}, {VERB_BUY, 0, GOOD_COUNT, 1},
        {VERB_BUY, 0, GOOD_ALE, -5}, {VERB_SELL, 0, GOOD_ALE, INT32_MIN},
    };
    const int64_t coin = game->player.coin;
    for (size_t i = 0; i < RETICK_COUNT(commands); i++) {
        game->player.outcome = OUTCOME_NONE;
        cr_assert_eq(fixture_command(game, commands[i]), OUTCOME_NONSENSE);
    }
    cr_assert(game->player.coin == coin && game->player.goal == ASH && traders_audit(game, NULL));
}

Test(player, completes_a_quest_by_bringing_each_character_their_goods)
{
    const traders_command talk = {.verb = VERB_TALK};
    cr_assert_eq(fixture_command(game, talk), OUTCOME_ERRAND_UNMET);
    deal(VERB_BUY, game->errands[0].good, game->errands[0].amount);
    const int64_t coin = game->player.coin;
    cr_assert_eq(fixture_command(game, talk), OUTCOME_ERRAND_DONE);
    cr_assert_gt(game->player.coin, coin);
    deal(VERB_BUY, game->errands[1].good, game->errands[1].amount);
    days_to_reach(EYOT);
    cr_assert_eq(fixture_command(game, talk), OUTCOME_NOBODY_WAITING);
    days_to_reach(MARKETS + EYOT);
    cr_assert_eq(fixture_command(game, talk), OUTCOME_QUEST_DONE);
    cr_assert_eq(game->player.quests_done, 1);
}

static bool shows(void *view, const char *words)
{
    enum { WIDTH = 80, HEIGHT = 22 };
    sim_canvas canvas = {0};
    cr_assert(sim_canvas_reset(&canvas, WIDTH, HEIGHT));
    traders_view.draw(view, game, SIM_ONE / 2, &canvas);
    char screen[WIDTH * HEIGHT + 1] = "";
    for (uint32_t i = 0; i < WIDTH * HEIGHT; i++) {
        screen[i] = canvas.cells[i].character;
    }
    sim_canvas_free(&canvas);
    return strstr(screen, words) != NULL;
}

static void press(void *view, int32_t key)
{
    traders_command command = {0};
    if (traders_view.press(view, game, key, &command)) {
        traders_view.remember(view, game);
        fixture_command(game, command);
    }
}

Test(player, plays_through_the_view)
{
    void *view = traders_view.open(game);
    cr_assert(shows(view, "Ash, market of 100") && shows(view, "Ash Keep (castle)"));
    press(view, SIM_KEY_DOWN);
    press(view, 'b');
    cr_assert(game->player.pack[GOOD_MEAT] == 37 && shows(view, "Bought."));
    press(view, SIM_KEY_RIGHT);
    cr_assert(shows(view, "There: Cedar, 80 km") && shows(view, "do not know its prices"));
    press(view, SIM_KEY_ENTER);
    cr_assert(shows(view, "By road to Birch, 2 days") && shows(view, "Bound for Cedar"));
    press(view, SIM_KEY_TAB);
    cr_assert(shows(view, "No gossip yet"));
    press(view, SIM_KEY_TAB);
    cr_assert(shows(view, "It was lost at sea.") && shows(view, "Alan Reed of Eyham"));
    traders_view.close(view);
}

Test(player, the_view_keeps_the_player_in_sight_on_any_canvas)
{
    static const int32_t keys[] = {'z', 'z', 'z', 'z', 'z', 'z', 'g', 'v', SIM_KEY_LEFT, 'x',
                                   'x', 'x', 'x', 'x', 'x', 'x', 'x', 'x', 'x'};
    void *view = traders_view.open(game);
    sim_canvas canvas = {0};
    for (int32_t step = 0; step < 300; step++) {
        press(view, keys[(size_t)step % RETICK_COUNT(keys)]);
        fixture_let_bot_play(game, 1);
        const int32_t width = step % 100;
        const int32_t height = step % 31;
        cr_assert(sim_canvas_reset(&canvas, width, height));
        traders_view.draw(view, game, SIM_ONE / 3, &canvas);
        int32_t players = 0;
        for (int32_t cell = 0; cell < width * height; cell++) {
            players += canvas.cells[cell].character == '@';
        }
        cr_assert_eq(players, width > 38 && height > 3, "%d x %d", width, height);
    }
    sim_canvas_free(&canvas);
    traders_view.close(view);
}
