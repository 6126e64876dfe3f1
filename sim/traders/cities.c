/* Cities rise and decline. Proving's own rule, commerce_share, divides the livings of distant trade
 * among the markets, and a market's appeal now follows its standing, which wars, plagues and tolls
 * move. */
#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/commerce.h"
#include "sim/traders/history.h"
#include "sim/traders/news.h"

enum {
    SHARING_DAYS = 5 * TRADERS_YEAR_DAYS,
    LEAST_TOWN = 60,        /* people whom a market supports beside a third of its villagers */
    STANDING_A_LIVING = 30, /* at the start, under a square root */
    MOST_HEAD_START = 300,  /* percent */
    NOTABLE_LIVINGS = 150,  /* a smaller change is no news */
    FORTUNE_DAYS = 20 * TRADERS_YEAR_DAYS,
    TOLL_SHARE = 3, /* of its standing, that a town of nothing but trade loses at each sharing */
    RECOVERY_SHARE = 32
};

/* The baked world does not say why a town is large. All that its own district cannot explain is
 * taken to be distant trade, and to have given it a high standing. */
void traders_found_districts(traders_game *game)
{
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        traders_origin *origin = &game->origins[market];
        const int32_t villagers = origin->district_people - origin->people;
        origin->livings = sim_max(origin->people - LEAST_TOWN - villagers / 3, 0);
        const int32_t head_start =
            (int32_t)sim_isqrt((uint64_t)origin->livings * STANDING_A_LIVING);
        game->districts[market] = (traders_district){
            .id = market,
            .rival = market,
            .standing = TRADERS_USUAL_STANDING / 100 * (100 + sim_min(head_start, MOST_HEAD_START)),
            .centre = BAKED_NONE,
            .livings = origin->livings,
            .renown = origin->livings,
            .haven = market};
    }
}

void traders_change_standing(traders_game *game, uint32_t market, int32_t percent, uint32_t cause)
{
    traders_district *district = &game->districts[market];
    district->standing = sim_clamp(district->standing * percent / 100, TRADERS_LEAST_STANDING,
                                   TRADERS_MOST_STANDING);
    district->fortune = cause;
    district->fortune_day = game->chronicle.day;
    district->fortunate = percent > 100;
}

static commerce_town describe_town(const traders_game *game, uint32_t market)
{
    const int32_t people = game->settlements[market].people;
    const int32_t appeal =
        COMMERCE_USUAL_APPEAL + game->baked.settlements[market].land[BAKED_WATERS];
    return (commerce_town){
        .x = game->baked.settlements[market].x,
        .y = game->baked.settlements[market].y,
        .custom = (uint32_t)(game->markets[market].people - people),
        .people = (uint32_t)people,
        .appeal = (uint32_t)(appeal * game->districts[market].standing / TRADERS_USUAL_STANDING)};
}

/* The mean way over land from one market to the next. */
static uint32_t gap_between_markets(const baked_world *baked)
{
    uint64_t metres = 0;
    for (uint32_t route = 0; route < baked->route_count; route++) {
        metres += baked->routes[route].metres[BAKED_BY_PATH];
        metres += baked->routes[route].metres[BAKED_BY_ROAD];
    }
    return (uint32_t)(metres * 2 / 3 / ((uint64_t)baked->route_count + 1));
}

/* A town's own fortune is named as the cause only if it is recent, and points the same way. */
static void tell_of_change(traders_game *game, traders_district *district)
{
    const int32_t larger = sim_max(district->livings, district->renown);
    const int32_t smaller = sim_min(district->livings, district->renown);
    if (larger < 2 * smaller + NOTABLE_LIVINGS) {
        return;
    }
    const bool rising = district->livings > district->renown;
    const bool explained =
        rising == district->fortunate && district->fortune_day > game->chronicle.day - FORTUNE_DAYS;
    const traders_event event = {.kind = rising ? NEWS_RISE : NEWS_DECLINE,
                                 .place = district->id,
                                 .amount = game->settlements[district->id].people,
                                 .cause = explained ? district->fortune : 0};
    traders_report(game, event);
    district->renown = district->livings;
}

/* A town that lives by distant trade takes more in tolls and rents, and wears out its welcome. A
 * good name comes back far more slowly than it goes. */
static void take_tolls(const traders_game *game, traders_district *district)
{
    const traders_origin *origin = &game->origins[district->id];
    const int64_t own = 1 + origin->district_people - origin->livings;
    const int64_t loss =
        (int64_t)district->standing * district->livings / (own + district->livings) / TOLL_SHARE;
    district->standing = sim_max(district->standing - (int32_t)loss, TRADERS_LEAST_STANDING);
    if (district->standing < TRADERS_USUAL_STANDING) {
        district->standing += district->standing / RECOVERY_SHARE;
    }
}

/* Trade moves a third of the way at a time. */
static void follow_trade(traders_game *game, traders_district *district, const commerce_town *town)
{
    district->centre = town->centre;
    if (game->parameters[TRADERS_MIGRATION] > 0 && game->chronicle.day > 0) {
        district->livings += ((int32_t)town->livings - district->livings) / 3;
        tell_of_change(game, district);
        take_tolls(game, district);
    }
}

void traders_share_commerce(traders_game *game)
{
    const uint32_t count = game->baked.market_count;
    if (traders_first_due(game, SHARING_DAYS) != 0) {
        return;
    }
    commerce_town *towns = calloc(count, sizeof *towns);
    uint32_t livings = 0;
    for (uint32_t market = 0; towns != NULL && market < count; market++) {
        towns[market] = describe_town(game, market);
        livings += (uint32_t)game->origins[market].livings;
    }
    if (towns == NULL ||
        !commerce_share(towns, count, gap_between_markets(&game->baked), livings)) {
        game->out_of_memory = true;
    }
    for (uint32_t market = 0; !game->out_of_memory && market < count; market++) {
        follow_trade(game, &game->districts[market], &towns[market]);
    }
    free(towns);
}
