/* Merchants on the road: arriving, selling, settling up, buying and setting out. They take their
 * turns in order of id, since each deal moves the price for the next. */
#include "sim/traders/dealing.h"
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

enum {
    BOARD_A_DAY = 50,
    SALE_LOTS = 4,
    RESERVE_PERCENT = 80, /* of the reserve, after each market that left some cargo unsold */
    SEIZED_SHARE = 3,     /* of a cargo that comes into a town at war */
    RICH = 2 * TRADERS_MERCHANT_CAPITAL,
    RUINED = TRADERS_MERCHANT_CAPITAL / 4,
    LOAN_SHARE = 8,      /* of the market's purse, at most */
    CONTAGION_ODDS = 150 /* that a merchant from a town with the plague brings it along */
};

/* Sells a part at a time, until the price falls below the reserve. */
static void sell_cargo(traders_game *game, traders_merchant *merchant, traders_settlement *market)
{
    const int32_t brought = merchant->cargo;
    const int32_t part = (brought + SALE_LOTS - 1) / SALE_LOTS;
    for (int32_t i = 0; i < SALE_LOTS && market->price[merchant->good] >= merchant->reserve; i++) {
        const int32_t lot = (int32_t)traders_least(part, merchant->cargo);
        merchant->cargo -= traders_sell(market, merchant->good, lot, &merchant->coin);
    }
    merchant->reserve = merchant->cargo > 0 ? merchant->reserve * RESERVE_PERCENT / 100 : 0;
    game->chronicle.deliveries += merchant->cargo < brought;
}

/* Board, luxuries and loans return a merchant's gains to the towns, and make good their losses. */
static void settle_up(traders_merchant *merchant, traders_settlement *market, int32_t days)
{
    traders_pay(&merchant->coin, &market->coin, (int64_t)days * BOARD_A_DAY);
    traders_pay(&merchant->coin, &market->coin, (merchant->coin - RICH) / 2);
    if (merchant->cargo == 0 && merchant->coin < RUINED) {
        traders_pay(&market->coin, &merchant->coin,
                    traders_least(RUINED, market->coin / LOAN_SHARE));
    }
}

static void enter_market(traders_game *game, traders_merchant *merchant)
{
    traders_journey *journey = &merchant->journey;
    traders_settlement *market = &game->settlements[journey->to];
    const int32_t days = game->route_days[journey->route];
    traders_waylay_merchant(game, merchant);
    traders_use_own_luck(game, STREAM_SEASONS, LUCK_OF_MERCHANT, merchant->id);
    if (game->markets[journey->at].plague_days > 0 &&
        sim_random_below(&game->streams[STREAM_SEASONS], CONTAGION_ODDS) == 0) {
        traders_start_plague(game, journey->to);
    }
    game->chronicle.voyages += traders_is_by_sea(game, journey->route);
    *journey = (traders_journey){.at = market->id, .to = market->id, .route = BAKED_NONE};

    if (game->markets[market->id].war != BAKED_NONE) {
        const int32_t seized = merchant->cargo / SEIZED_SHARE;
        merchant->cargo -= seized;
        traders_add_stock(market, merchant->good, seized);
    }
    if (merchant->leg_count == 0) {
        sell_cargo(game, merchant, market);
    }
    settle_up(merchant, market, days);
    traders_swap_tales(game, merchant);
}

/* What a merchant in town does each day before planning. */
static void look_around(traders_game *game, traders_merchant *merchant)
{
    const uint32_t market = merchant->journey.at;
    if (!traders_follows(game, merchant->person, CALLING_MERCHANT)) {
        merchant->person = traders_recruit(game, market, CALLING_MERCHANT);
        if (merchant->person != BAKED_NONE) {
            traders_take_to_the_road(game, merchant->person);
        }
    }
    if (merchant->leg_count > 0 &&
        traders_is_closed(game, merchant->legs[merchant->leg_count - 1])) {
        merchant->leg_count = 0;
    }
    traders_note_prices(merchant->quotes, &game->settlements[market], game->chronicle.day);
}

void traders_arrive(traders_game *game)
{
    for (uint32_t i = 0; i < game->merchant_count; i++) {
        traders_merchant *merchant = &game->merchants[i];
        if (merchant->journey.days_left > 0 && --merchant->journey.days_left == 0) {
            enter_market(game, merchant);
        }
        if (merchant->journey.days_left == 0) {
            look_around(game, merchant);
        }
    }
}

/* Those ahead in the queue may have raised the price past what the plan was worth. */
static void load_cargo(traders_merchant *merchant, traders_settlement *market)
{
    const int64_t purse = merchant->coin;
    if (market->price[merchant->good] < merchant->reserve) {
        merchant->cargo = traders_buy(market, merchant->good, merchant->lot, &merchant->coin);
    }
    merchant->reserve =
        merchant->cargo > 0 ? (int32_t)((purse - merchant->coin) / merchant->cargo) : 0;
    merchant->lot = 0;
}

void traders_depart(traders_game *game)
{
    for (uint32_t i = 0; i < game->merchant_count; i++) {
        traders_merchant *merchant = &game->merchants[i];
        traders_journey *journey = &merchant->journey;
        if (journey->days_left > 0 || merchant->leg_count == 0) {
            continue;
        }
        if (merchant->lot > 0) {
            load_cargo(merchant, &game->settlements[journey->at]);
        }
        journey->route = merchant->legs[--merchant->leg_count];
        journey->to = traders_other_end(game, journey->route, journey->at);
        journey->days_left = game->route_days[journey->route];
        game->routes[journey->route].journeys++;
    }
}
