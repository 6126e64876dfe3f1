/* Trade within a district, and the rents that keep coin from pooling. Once a week each village
 * brings its surplus to market and takes home what it lacks. */
#include "sim/traders/dealing.h"
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

enum {
    SHARE_ONE = 1 << 20,
    DISTRICT_RENT = 4, /* closes one part in this many of the gap in coin a head, each week */
    REALM_RENT = 4     /* likewise between neighbouring markets, each month */
};

/* What the first of two holders has above their share of the whole; negative if below. */
static int64_t excess(int64_t held, int64_t claim, int64_t other_held, int64_t other_claim)
{
    const int64_t share = claim * SHARE_ONE / (claim + other_claim);
    return held - (held + other_held) * share / SHARE_ONE;
}

static void level_coin(traders_game *game, uint32_t one, uint32_t other, int64_t parts)
{
    int64_t *purse = &game->settlements[one].coin;
    int64_t *other_purse = &game->settlements[other].coin;
    const int64_t rent =
        excess(*purse, traders_custom(game, one), *other_purse, traders_custom(game, other)) /
        parts;
    traders_pay(purse, other_purse, rent);
    traders_pay(other_purse, purse, -rent);
}

static void hand_over(traders_settlement *seller, traders_settlement *buyer, uint32_t good,
                      int64_t amount, int64_t price)
{
    const int64_t lot = traders_least(amount, buyer->coin / price);
    traders_pay(&buyer->coin, &seller->coin, lot * price);
    traders_add_stock(seller, good, -lot);
    traders_add_stock(buyer, good, lot);
}

/* The village sells first, so that it has the coin to buy. */
static void go_to_market(traders_game *game, uint32_t place)
{
    traders_settlement *village = &game->settlements[place];
    traders_settlement *market = &game->settlements[traders_market_of(game, place)];
    int64_t surplus[GOOD_COUNT];
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        surplus[good] = excess(village->stock[good], village->wanted[good], market->stock[good],
                               market->wanted[good]);
        if (surplus[good] > 0) {
            hand_over(village, market, good, surplus[good], market->price[good]);
        }
    }
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        if (surplus[good] < 0) {
            hand_over(market, village, good, -surplus[good], market->price[good]);
        }
    }
    level_coin(game, place, market->id, DISTRICT_RENT);
    traders_bring_tale(game, place);
}

/* A city cannot feed itself. Each town that trades through it sends the food that it can better
 * spare, and its rents, unless it is at war. */
static void provision(traders_game *game, uint32_t market)
{
    const uint32_t centre = game->districts[market].centre;
    if (centre == BAKED_NONE || game->markets[market].war != BAKED_NONE) {
        return;
    }
    traders_settlement *town = &game->settlements[market];
    traders_settlement *city = &game->settlements[centre];
    for (uint32_t good = 0; good < TRADERS_FOODS; good++) {
        const int64_t surplus =
            excess(town->stock[good], town->wanted[good], city->stock[good], city->wanted[good]);
        if (surplus > 0) {
            hand_over(town, city, good, surplus, town->price[good]);
        }
    }
    level_coin(game, market, centre, DISTRICT_RENT);
}

void traders_send_carts(traders_game *game)
{
    const baked_world *baked = &game->baked;
    const uint32_t first = baked->market_count + traders_first_due(game, TRADERS_WEEK_DAYS);
    for (uint32_t place = first; place < baked->settlement_count; place += TRADERS_WEEK_DAYS) {
        if (!traders_is_wild(game, place)) {
            go_to_market(game, place);
        }
    }
    for (uint32_t market = traders_first_due(game, TRADERS_WEEK_DAYS); market < baked->market_count;
         market += TRADERS_WEEK_DAYS) {
        provision(game, market);
    }
    for (uint32_t route = traders_first_due(game, TRADERS_MONTH_DAYS); route < baked->route_count;
         route += TRADERS_MONTH_DAYS) {
        if (!traders_is_closed(game, route)) {
            level_coin(game, baked->routes[route].from, baked->routes[route].to, REALM_RENT);
        }
    }
}
