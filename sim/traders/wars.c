/* Wars between neighbouring markets and their allies. The routes between the sides close; other
 * files slow the work, kill the people and seize the cargoes of a district at war. */
#include "sim/traders/dealing.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

enum {
    PEACE_MONTHS = 30, /* between the wars of one row, on average */
    SHORTEST_MONTHS = 4,
    LONGEST_MONTHS = 18,
    ALLY_ODDS = 3,   /* one neighbour in this many joins in */
    BATTLE_ODDS = 2, /* one month in this many has a battle */
    PLUNDER_SHARE = 12,
    BURNT_SHARE = 6
};

static int32_t draw(traders_game *game, int32_t low, int32_t high)
{
    return SIM_DRAW(game->host.recorder, &game->streams[STREAM_WARS], low, high);
}

bool traders_is_closed(const traders_game *game, uint32_t route)
{
    const traders_market *one = &game->markets[game->baked.routes[route].from];
    const traders_market *other = &game->markets[game->baked.routes[route].to];
    return one->war != BAKED_NONE && one->war == other->war && one->attacker != other->attacker;
}

static void enlist(traders_game *game, uint32_t market, uint32_t war, bool attacker)
{
    game->markets[market].war = war;
    game->markets[market].attacker = attacker;
}

static void call_allies(traders_game *game, uint32_t leader)
{
    const traders_network *network = &game->network;
    for (uint32_t i = network->first_link[leader]; i < network->first_link[leader + 1]; i++) {
        const uint32_t neighbour = network->links[i].to;
        if (game->markets[neighbour].war == BAKED_NONE && draw(game, 1, ALLY_ODDS) == 1) {
            enlist(game, neighbour, game->markets[leader].war, game->markets[leader].attacker);
        }
    }
}

/* Each leader's town knows its own part, and no other town hears of it but from merchants. */
static void proclaim(traders_game *game, const traders_war *war, traders_news kind)
{
    traders_tale event = {.kind = (uint8_t)kind, .place = war->attacker};
    traders_report_between(game, event, war->defender);
    event.place = war->defender;
    traders_report_between(game, event, war->attacker);
}

void traders_declare_war(traders_game *game, uint32_t war, uint32_t attacker, uint32_t defender)
{
    traders_war *row = &game->wars[war];
    row->attacker = attacker;
    row->defender = defender;
    row->months_left = draw(game, SHORTEST_MONTHS, LONGEST_MONTHS);
    enlist(game, attacker, war, true);
    enlist(game, defender, war, false);
    call_allies(game, defender);
    call_allies(game, attacker);
    proclaim(game, row, NEWS_WAR);
    game->chronicle.wars++;
}

static void look_for_a_quarrel(traders_game *game, uint32_t war)
{
    if (game->baked.route_count == 0 || draw(game, 1, PEACE_MONTHS) != 1) {
        return;
    }
    const uint32_t route = (uint32_t)draw(game, 0, (int32_t)game->baked.route_count - 1);
    const baked_route *border = &game->baked.routes[route];
    const uint32_t attacker = draw(game, 0, 1) == 0 ? border->from : border->to;
    if (game->markets[border->from].war == BAKED_NONE &&
        game->markets[border->to].war == BAKED_NONE) {
        traders_declare_war(game, war, attacker, traders_other_end(game, route, attacker));
    }
}

/* The larger district is the likelier to win. It takes coin, and burns grain. */
static void fight_battle(traders_game *game, const traders_war *war)
{
    const int32_t attackers = game->markets[war->attacker].people;
    const int32_t defenders = game->markets[war->defender].people;
    const bool stormed = draw(game, 0, attackers + defenders) < attackers;
    traders_settlement *winner = &game->settlements[stormed ? war->attacker : war->defender];
    traders_settlement *loser = &game->settlements[stormed ? war->defender : war->attacker];
    const int64_t plunder = traders_least(loser->coin / PLUNDER_SHARE, INT32_MAX);
    traders_pay(&loser->coin, &winner->coin, plunder);
    const int64_t burnt = loser->stock[GOOD_GRAIN] / BURNT_SHARE;
    traders_add_stock(loser, GOOD_GRAIN, -burnt);
    game->ledger[GOOD_GRAIN].used += burnt;
    const traders_tale event = {
        .kind = NEWS_BATTLE, .place = loser->id, .amount = (int32_t)plunder};
    traders_report_between(game, event, winner->id);
}

static void make_peace(traders_game *game, const traders_war *war)
{
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        if (game->markets[market].war == war->id) {
            enlist(game, market, BAKED_NONE, false);
        }
    }
    proclaim(game, war, NEWS_PEACE);
}

void traders_wage_wars(traders_game *game)
{
    for (uint32_t i = traders_first_due(game, TRADERS_MONTH_DAYS); i < game->war_count;
         i += TRADERS_MONTH_DAYS) {
        traders_war *war = &game->wars[i];
        if (war->months_left == 0) {
            look_for_a_quarrel(game, i);
        } else if (--war->months_left == 0) {
            make_peace(game, war);
        } else if (draw(game, 1, BATTLE_ODDS) == 1) {
            fight_battle(game, war);
        }
    }
}
