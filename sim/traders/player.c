/* The player: commands, which may come from a stranger's log, and journeys. */
#include "sim/traders/dealing.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

int32_t traders_pack_room(const traders_player *player)
{
    int32_t room = TRADERS_CART_BULK;
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        room -= player->pack[good] * traders_goods[good].bulk;
    }
    return room;
}

static traders_outcome deal(traders_game *game, const traders_command *command)
{
    if (command->good >= GOOD_COUNT || command->amount <= 0) {
        return OUTCOME_NONSENSE;
    }
    traders_player *player = &game->player;
    traders_settlement *here = &game->settlements[player->journey.at];
    const uint32_t good = command->good;
    if (command->verb == VERB_BUY) {
        const int32_t fits = traders_pack_room(player) / traders_goods[good].bulk;
        const int32_t lot = (int32_t)traders_least(command->amount, fits);
        const int32_t bought = traders_buy(here, good, lot, &player->coin);
        player->pack[good] += bought;
        return bought > 0 ? OUTCOME_BOUGHT : OUTCOME_NO_DEAL;
    }
    const int32_t lot = (int32_t)traders_least(command->amount, player->pack[good]);
    const int32_t sold = traders_sell(here, good, lot, &player->coin);
    player->pack[good] -= sold;
    return sold > 0 ? OUTCOME_SOLD : OUTCOME_NO_DEAL;
}

static traders_outcome outcome_of(traders_game *game, const traders_command *command)
{
    traders_player *player = &game->player;
    if (command->verb == VERB_WAIT) {
        return (traders_outcome)player->outcome;
    }
    if (command->verb >= VERB_COUNT ||
        (command->verb == VERB_TRAVEL && command->place >= game->baked.settlement_count)) {
        return OUTCOME_NONSENSE;
    }
    if (command->verb == VERB_TRAVEL) {
        player->goal = command->place;
        const bool there = player->journey.days_left == 0 && player->goal == player->journey.at;
        return there ? OUTCOME_ARRIVED : OUTCOME_SET_OUT;
    }
    if (player->journey.days_left > 0) {
        return OUTCOME_ON_THE_ROAD;
    }
    if (command->verb == VERB_LISTEN) {
        return traders_listen(game) > 0 ? OUTCOME_HEARD_NEWS : OUTCOME_NO_NEWS;
    }
    return command->verb == VERB_TALK ? traders_run_errands(game) : deal(game, command);
}

void traders_obey(traders_game *game, const traders_command *command)
{
    game->player.outcome = (uint8_t)outcome_of(game, command);
}

/* The first route of the quickest way between two different markets. A lone traveller slips
 * between armies, so no route is closed. */
static uint32_t first_route(traders_game *game, uint32_t from, uint32_t goal)
{
    const traders_network *network = &game->network;
    traders_search *search = &game->scratch[0].search;
    traders_search_clear(search);
    traders_search_offer(search, goal, 0, BAKED_NONE, BAKED_NONE);
    for (uint32_t at = traders_search_next(search); at != from; at = traders_search_next(search)) {
        for (uint32_t i = network->first_link[at]; i < network->first_link[at + 1]; i++) {
            const traders_link link = network->links[i];
            const uint64_t days = search->marks[at].cost + (uint64_t)game->route_days[link.route];
            traders_search_offer(search, link.to, days, at, link.route);
        }
    }
    return search->marks[from].route;
}

/* The way to or from a village lies through its market. */
static void set_out(traders_game *game)
{
    traders_journey *journey = &game->player.journey;
    const uint32_t goal = game->player.goal;
    if (!traders_is_market(game, journey->at)) {
        journey->to = traders_market_of(game, journey->at);
        journey->days_left = game->origins[journey->at].market_days;
    } else if (traders_market_of(game, goal) == journey->at) {
        journey->to = goal;
        journey->days_left = game->origins[goal].market_days;
    } else {
        journey->route = first_route(game, journey->at, traders_market_of(game, goal));
        journey->to = traders_other_end(game, journey->route, journey->at);
        journey->days_left = game->route_days[journey->route];
    }
}

void traders_move_player(traders_game *game)
{
    traders_player *player = &game->player;
    traders_journey *journey = &player->journey;
    const bool was_in_town = journey->days_left == 0;
    if (!was_in_town && --journey->days_left == 0) {
        const bool robbed = traders_waylay_player(game);
        *journey = (traders_journey){.at = journey->to, .to = journey->to, .route = BAKED_NONE};
        player->outcome = robbed ? OUTCOME_ROBBED : OUTCOME_ARRIVED;
    }
    if (journey->days_left == 0 && traders_is_market(game, journey->at)) {
        traders_note_prices(player->quotes, &game->settlements[journey->at], game->chronicle.day);
    }
    if (was_in_town && player->goal != journey->at) {
        set_out(game);
    }
}
