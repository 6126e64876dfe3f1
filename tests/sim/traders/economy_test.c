/* Goods, coin, prices, and what merchants, robbers and wars do to them. */
#include <criterion/criterion.h>
#include <math.h>

#include "sim/traders/dealing.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"
#include "sim/traders/scenario.h"
#include "tests/sim/traders/fixture.h"

typedef struct wealth {
    int64_t coin;
    int64_t goods[GOOD_COUNT];
} wealth;

static wealth count_wealth(const traders_game *game)
{
    wealth sum = {.coin = game->player.coin};
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        sum.goods[good] = game->player.pack[good];
        for (uint32_t i = 0; i < PLACES; i++) {
            cr_assert_geq(game->settlements[i].stock[good], 0);
            sum.goods[good] += game->settlements[i].stock[good];
            sum.coin += good == 0 ? game->settlements[i].coin : 0;
        }
        for (uint32_t i = 0; i < game->band_count; i++) {
            sum.goods[good] += game->bands[i].loot[good];
            sum.coin += good == 0 ? game->bands[i].coin : 0;
        }
    }
    for (uint32_t i = 0; i < game->merchant_count; i++) {
        sum.goods[game->merchants[i].good] += game->merchants[i].cargo;
        sum.coin += game->merchants[i].coin;
    }
    return sum;
}

Test(economy, goods_and_coin_are_conserved_every_day_of_ten_years)
{
    traders_game *game = fixture_game(100, 1);
    const int64_t coin = count_wealth(game).coin;
    for (int32_t day = 0; day < 10 * TRADERS_YEAR_DAYS; day++) {
        fixture_let_bot_play(game, 1);
        const wealth now = count_wealth(game);
        cr_assert_eq(now.coin, coin, "day %d", day);
        for (uint32_t good = 0; good < GOOD_COUNT; good++) {
            cr_assert_eq(now.goods[good], game->ledger[good].made - game->ledger[good].used);
        }
    }
    const traders_chronicle *chronicle = &game->chronicle;
    cr_assert(chronicle->deliveries > 100 && chronicle->voyages > 10);
    cr_assert(chronicle->robberies > 0 && chronicle->wars > 0 && game->player.quests_done == 2);
    traders_close(game);
}

/* Without the ledger: only work and war may make or destroy goods. */
Test(economy, carrying_trading_and_robbing_only_move_goods)
{
    traders_game *game = fixture_game(100, 2);
    for (int32_t day = 0; day < 3 * TRADERS_YEAR_DAYS; day++, game->chronicle.day++) {
        traders_live(game);
        traders_produce(game);
        const wealth before = count_wealth(game);
        traders_command commands[TRADERS_BOT_COMMANDS];
        const size_t count = traders_bot(game, commands);
        for (size_t i = 0; i < count; i++) {
            traders_obey(game, &commands[i]);
        }
        traders_send_carts(game);
        traders_move_robbers(game);
        traders_arrive(game);
        traders_plan(game);
        traders_depart(game);
        traders_move_player(game);
        const wealth after = count_wealth(game);
        cr_assert_arr_eq(&after, &before, sizeof before);
    }
    cr_assert(game->chronicle.deliveries > 0 && game->chronicle.robberies > 0);
    traders_close(game);
}

/* The mean log ratio of the prices at the two ends of a route, over two years. */
static double price_gap(traders_game *game, bool with_merchants)
{
    cr_assert_not_null(game);
    const uint32_t pairs = game->baked.route_count * GOOD_COUNT;
    fixture_keep_merchants(game, with_merchants ? game->merchant_count : 0);
    fixture_wait(game, TRADERS_YEAR_DAYS);
    double sum = 0;
    for (int32_t month = 0; month < 24; month++) {
        fixture_wait(game, TRADERS_MONTH_DAYS);
        for (uint32_t i = 0; i < pairs; i++) {
            const baked_route *route = &game->baked.routes[i / GOOD_COUNT];
            const double one = game->settlements[route->from].price[i % GOOD_COUNT];
            sum += fabs(log(one / game->settlements[route->to].price[i % GOOD_COUNT]));
        }
    }
    traders_close(game);
    return sum / (24 * pairs);
}

Test(economy, trade_narrows_price_gaps)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const sim_setup setup = {.seed = seed, .count = 6000};
        const sim_host host = {0};
        const double traded = price_gap(traders_scenario.open(&setup, &host, NULL), true);
        const double alone = price_gap(traders_scenario.open(&setup, &host, NULL), false);
        cr_assert_lt(traded, 0.6 * alone, "%f against %f", traded, alone);
    }
}

Test(economy, even_one_merchant_a_market_narrows_the_gaps_between_unlike_districts)
{
    for (uint64_t seed = 1; seed <= 3; seed++) {
        const double traded = price_gap(fixture_game(200, seed), true);
        const double alone = price_gap(fixture_game(200, seed), false);
        cr_assert_lt(traded, 0.8 * alone, "%f against %f", traded, alone);
    }
}

Test(economy, stock_drives_the_price)
{
    cr_assert_eq(traders_price(GOOD_GRAIN, 0, 1000), 200);
    cr_assert_eq(traders_price(GOOD_GRAIN, 250, 1000), 100);
    cr_assert_eq(traders_price(GOOD_GRAIN, 1000, 1000), 40);
    cr_assert_eq(traders_price(GOOD_GRAIN, 1000000000, 1000), 1);
}

Test(economy, buying_and_selling_in_one_place_never_pays)
{
    sim_random random;
    sim_random_init(&random, 1, "deals");
    for (uint32_t trial = 0; trial < 3000; trial++) {
        const uint32_t good = trial % GOOD_COUNT;
        traders_settlement town = {.coin = 100000000};
        town.wanted[good] = sim_random_between(&random, 8, 500);
        traders_add_stock(&town, good, sim_random_between(&random, 1, 2000));
        int64_t purse = 100000000;
        int32_t held = 0;
        for (uint32_t deal = 0; deal < 4; deal++) {
            held += traders_buy(&town, good, sim_random_between(&random, 1, 600), &purse);
        }
        while (held > 0) {
            held -= traders_sell(&town, good, sim_random_between(&random, 1, held), &purse);
        }
        cr_assert_lt(purse, 100000000);
    }
}

/* The first merchant is at Ash, where tools are cheap, and last saw these prices elsewhere. */
static traders_game *merchant_who_recalls(uint32_t dear_market, int32_t age, uint64_t seed)
{
    traders_game *game = fixture_game(200, seed);
    game->chronicle.day = 2000;
    traders_merchant *merchant = &game->merchants[0];
    for (uint32_t market = 0; market < MARKETS; market++) {
        traders_settlement *town = &game->settlements[market];
        for (uint32_t good = 0; good < GOOD_COUNT; good++) {
            fixture_set_stock(game, market, good, 2 * (int64_t)town->wanted[good]);
        }
        traders_settlement recalled = *town;
        if (market == dear_market) {
            recalled.price[GOOD_TOOLS] *= 2;
        }
        traders_note_prices(merchant->quotes, &recalled, 2000 - (market == dear_market ? age : 0));
    }
    return game;
}

static uint32_t goal_of(const traders_game *game, const traders_merchant *merchant)
{
    uint32_t goal = merchant->journey.at;
    for (uint32_t leg = merchant->leg_count; leg-- > 0;) {
        goal = traders_other_end(game, merchant->legs[leg], goal);
    }
    return goal;
}

/* Of 24 merchants, since now and then one goes exploring instead. */
static uint32_t count_taking_tools(uint32_t market, int32_t age)
{
    uint32_t count = 0;
    for (uint64_t seed = 0; seed < 24; seed++) {
        traders_game *game = merchant_who_recalls(market, age, seed);
        traders_plan(game);
        const traders_merchant *merchant = &game->merchants[0];
        count +=
            merchant->lot > 0 && merchant->good == GOOD_TOOLS && goal_of(game, merchant) == market;
        traders_close(game);
    }
    return count;
}

Test(economy, a_merchant_follows_remembered_prices_until_they_are_stale)
{
    cr_assert_geq(count_taking_tools(BIRCH, 5), 18);
    cr_assert_geq(count_taking_tools(EYOT, 5), 18);
    cr_assert_eq(count_taking_tools(EYOT, 1500), 0);
}

Test(economy, a_merchant_shuns_a_dear_market_that_had_no_coin_to_pay_with)
{
    for (uint32_t broke = 0; broke < 2; broke++) {
        traders_game *game = merchant_who_recalls(BIRCH, 0, 1);
        traders_merchant *merchant = &game->merchants[0];
        merchant->good = GOOD_TOOLS;
        merchant->cargo = 50;
        merchant->quotes[BIRCH].coin = broke ? 0 : merchant->quotes[BIRCH].coin;
        traders_plan(game);
        cr_assert_eq(goal_of(game, merchant) == BIRCH, !broke);
        traders_close(game);
    }
}

Test(economy, a_merchant_goes_round_the_place_of_a_robbery_they_have_heard_of)
{
    for (uint32_t warned = 0; warned < 2; warned++) {
        traders_game *game = merchant_who_recalls(CEDAR, 0, 1);
        traders_merchant *merchant = &game->merchants[0];
        merchant->good = GOOD_TOOLS;
        merchant->cargo = 50;
        merchant->tales[0] =
            (traders_tale){.event = warned, .kind = NEWS_ROBBERY, .place = BIRCH, .day = 1995};
        traders_plan(game);
        cr_assert_eq(goal_of(game, merchant), CEDAR);
        cr_assert_eq(merchant->legs[merchant->leg_count - 1], warned ? ASH_CEDAR : ASH_BIRCH);
        traders_close(game);
    }
}

Test(economy, a_war_stops_trade_between_its_sides_until_the_peace)
{
    traders_game *game = fixture_game(200, 1);
    fixture_wait(game, 200);
    const uint32_t before = game->routes[CEDAR_DUN].journeys;
    cr_assert_gt(before, 0);
    cr_assert_eq(game->wars[0].months_left, 0);
    traders_declare_war(game, 0, CEDAR, DUN, 0);
    while (game->wars[0].months_left > 0) {
        cr_assert_eq(game->routes[CEDAR_DUN].journeys, before);
        fixture_wait(game, 1);
    }
    cr_assert_gt(game->chronicle.deaths[DEATH_VIOLENCE], 0);
    fixture_wait(game, TRADERS_MONTH_DAYS - 1);
    cr_assert_gt(game->routes[CEDAR_DUN].journeys, before);
    traders_close(game);
}

Test(economy, robbers_take_coin_and_cargo_on_their_own_route_only)
{
    traders_game *game = fixture_game(20, 1);
    game->bands[0].route = ASH_BIRCH;
    game->routes[ASH_BIRCH].band = 0;
    traders_merchant *merchant = &game->merchants[0];
    merchant->cargo = 100;
    merchant->journey = (traders_journey){.at = BIRCH, .to = CEDAR, .route = BIRCH_CEDAR};
    for (uint32_t trip = 0; trip < 1000; trip++) {
        traders_waylay_merchant(game, merchant);
    }
    cr_assert_eq(game->chronicle.robberies, 0);
    merchant->journey = (traders_journey){.at = ASH, .to = BIRCH, .route = ASH_BIRCH};
    for (uint32_t trip = 0; trip < 1000 && game->chronicle.robberies == 0; trip++) {
        traders_waylay_merchant(game, merchant);
    }
    cr_assert_eq(merchant->coin, 90000);
    cr_assert_eq(game->bands[0].coin, 30000);
    cr_assert_eq(game->bands[0].loot[merchant->good], 50);
    cr_assert_eq(game->markets[BIRCH].tales[0].kind, NEWS_ROBBERY);
    traders_close(game);
}
