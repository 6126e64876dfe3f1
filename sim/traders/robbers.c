/* Bands of robbers. Each haunts one route over land, fences its loot at a market, moves on when
 * the route is quiet, and in the end is broken up. */
#include "sim/traders/dealing.h"
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

/* Odds are one in so many. */
enum {
    AMBUSH_ODDS = 16,
    MURDER_ODDS = 24,
    FORMING_ODDS = 6, /* each month; in a district that is hungry or at war it is certain */
    MOVING_ODDS = 3,
    HANGING_ROBBERIES = 24, /* each robbery adds one part in this many to the monthly risk */
    COIN_SHARE = 4,
    CARGO_SHARE = 2
};

static int32_t draw(traders_game *game, int32_t low, int32_t high)
{
    return SIM_DRAW(game->host.recorder, &game->streams[STREAM_ROBBERS], low, high);
}

static bool can_be_haunted(const traders_game *game, uint32_t route)
{
    return game->routes[route].band == BAKED_NONE && !traders_is_by_sea(game, route);
}

static void haunt(traders_game *game, traders_band *band, uint32_t route)
{
    if (band->route != BAKED_NONE) {
        game->routes[band->route].band = BAKED_NONE;
    }
    band->route = route;
    if (route != BAKED_NONE) {
        game->routes[route].band = band->id;
    }
}

/* Only a game with a history tells of it. */
static void tell_of_forming(traders_game *game, const traders_band *band,
                            const traders_market *market)
{
    traders_event event = {
        .kind = NEWS_OUTLAWS, .place = market->id, .actor = &game->people[band->leader]};
    if (market->starving) {
        event.cause = game->districts[market->id].famine;
    } else if (market->war != BAKED_NONE) {
        event.cause = game->campaigns[market->war].declaration;
    }
    game->gangs[band->id] = (traders_gang){
        .id = band->id, .formation = game->has_history ? traders_report(game, event) : 0};
}

static void try_to_form(traders_game *game, traders_band *band)
{
    const uint32_t route = (uint32_t)draw(game, 0, (int32_t)game->baked.route_count - 1);
    const traders_market *market = &game->markets[game->baked.routes[route].from];
    const bool desperate = market->starving || market->war != BAKED_NONE;
    if (!can_be_haunted(game, route) || (!desperate && draw(game, 1, FORMING_ODDS) != 1)) {
        return;
    }
    band->leader = traders_recruit(game, market->id, CALLING_ROBBER);
    if (band->leader != BAKED_NONE) {
        tell_of_forming(game, band, market);
        haunt(game, band, route);
    }
}

/* Loot is given for a song, and coin is spent freely: `share` is the part of it that goes. */
static void carouse(traders_band *band, traders_settlement *market, int64_t share)
{
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        traders_add_stock(market, good, band->loot[good]);
        band->loot[good] = 0;
    }
    traders_pay(&band->coin, &market->coin, band->coin / share);
}

static void break_up(traders_game *game, traders_band *band, uint32_t market)
{
    if (traders_follows(game, band->leader, CALLING_ROBBER) &&
        traders_kill(game, band->leader, DEATH_VIOLENCE)) {
        const traders_event event = {.kind = NEWS_HANGING,
                                     .place = market,
                                     .actor = &game->people[band->leader],
                                     .cause = game->gangs[band->id].last_crime,
                                     .amount = (int32_t)traders_least(band->robberies, INT32_MAX)};
        traders_report(game, event);
    }
    carouse(band, &game->settlements[market], 1);
    haunt(game, band, BAKED_NONE);
    band->leader = BAKED_NONE;
    band->robberies = 0;
}

/* To the busiest free route from this market, if that is busier than its own. */
static void move_on(traders_game *game, traders_band *band, uint32_t market)
{
    const traders_network *network = &game->network;
    uint32_t best = band->route;
    for (uint32_t i = network->first_link[market]; i < network->first_link[market + 1]; i++) {
        const uint32_t route = network->links[i].route;
        if (can_be_haunted(game, route) &&
            game->routes[route].journeys > game->routes[best].journeys) {
            best = route;
        }
    }
    haunt(game, band, best);
}

static void pass_month(traders_game *game, traders_band *band)
{
    const baked_route *route = &game->baked.routes[band->route];
    const uint32_t market = draw(game, 0, 1) == 0 ? route->from : route->to;
    if (!traders_follows(game, band->leader, CALLING_ROBBER) ||
        (uint32_t)draw(game, 1, HANGING_ROBBERIES) <= band->robberies) {
        break_up(game, band, market);
        return;
    }
    carouse(band, &game->settlements[market], 2);
    if (draw(game, 1, MOVING_ODDS) == 1) {
        move_on(game, band, market);
    }
}

void traders_move_robbers(traders_game *game)
{
    for (uint32_t i = traders_first_due(game, TRADERS_MONTH_DAYS); i < game->band_count;
         i += TRADERS_MONTH_DAYS) {
        traders_use_own_luck(game, STREAM_ROBBERS, LUCK_OF_BAND, i);
        if (game->bands[i].route == BAKED_NONE) {
            try_to_form(game, &game->bands[i]);
        } else {
            pass_month(game, &game->bands[i]);
        }
    }
}

static const traders_person *leader_of(const traders_game *game, const traders_band *band)
{
    return traders_follows(game, band->leader, CALLING_ROBBER) ? &game->people[band->leader] : NULL;
}

/* The band that falls on a traveller and takes coin from this purse, or null. The town that was
 * waiting for them blames the one that they came from. */
static traders_band *ambush(traders_game *game, const traders_journey *journey, int64_t *purse,
                            const traders_person *victim)
{
    if (journey->route == BAKED_NONE || game->routes[journey->route].band == BAKED_NONE ||
        draw(game, 1, AMBUSH_ODDS) != 1) {
        return NULL;
    }
    traders_band *band = &game->bands[game->routes[journey->route].band];
    const int64_t coin = traders_least(*purse / COIN_SHARE, INT32_MAX);
    const traders_event event = {.kind = NEWS_ROBBERY,
                                 .place = journey->to,
                                 .actor = victim,
                                 .other = leader_of(game, band),
                                 .amount = (int32_t)coin,
                                 .cause = game->gangs[band->id].formation};
    const uint32_t robbery =
        traders_report_between(game, event, game->has_history ? journey->at : journey->to);
    if (robbery == 0) {
        return NULL;
    }
    traders_pay(purse, &band->coin, coin);
    band->robberies++;
    game->chronicle.robberies++;
    game->gangs[band->id].last_crime = robbery;
    traders_aggrieve(game, journey->to, journey->at, ANGER_AT_ROBBERY, robbery);
    return band;
}

static void murder_merchant(traders_game *game, const traders_band *band,
                            const traders_merchant *merchant)
{
    const traders_journey *journey = &merchant->journey;
    const traders_event event = {.kind = NEWS_MURDER,
                                 .place = journey->to,
                                 .actor = &game->people[merchant->person],
                                 .other = game->has_history ? leader_of(game, band) : NULL,
                                 .cause = game->gangs[band->id].last_crime};
    const uint32_t murder =
        traders_can_die(game, merchant->person, DEATH_VIOLENCE) ? traders_report(game, event) : 0;
    if (murder != 0) {
        traders_kill(game, merchant->person, DEATH_VIOLENCE);
        game->gangs[band->id].last_crime = murder;
        traders_aggrieve(game, journey->to, journey->at, ANGER_AT_MURDER, murder);
    }
}

void traders_waylay_merchant(traders_game *game, traders_merchant *merchant)
{
    const bool led = traders_follows(game, merchant->person, CALLING_MERCHANT);
    traders_use_own_luck(game, STREAM_ROBBERS, LUCK_OF_MERCHANT, merchant->id);
    traders_band *band = ambush(game, &merchant->journey, &merchant->coin,
                                led ? &game->people[merchant->person] : NULL);
    if (band == NULL) {
        return;
    }
    const int32_t taken = merchant->cargo / CARGO_SHARE;
    merchant->cargo -= taken;
    band->loot[merchant->good] += taken;
    if (led && draw(game, 1, MURDER_ODDS) == 1) {
        murder_merchant(game, band, merchant);
    }
}

bool traders_waylay_player(traders_game *game)
{
    traders_player *player = &game->player;
    traders_use_own_luck(game, STREAM_ROBBERS, LUCK_OF_PLAYER, 0);
    traders_band *band = ambush(game, &player->journey, &player->coin, NULL);
    for (uint32_t good = 0; band != NULL && good < GOOD_COUNT; good++) {
        const int32_t taken = player->pack[good] / CARGO_SHARE;
        player->pack[good] -= taken;
        band->loot[good] += taken;
    }
    return band != NULL;
}
