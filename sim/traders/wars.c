/* Wars between neighbouring markets and their allies. The routes between the sides close; other
 * files slow the work, kill the people and seize the cargoes of a district at war. */
#include "sim/core/fixed.h"
#include "sim/traders/dealing.h"
#include "sim/traders/history.h"
#include "sim/traders/news.h"
#include "sim/traders/phases.h"

enum {
    PEACE_MONTHS = 30, /* between the wars of one row, on average */
    SHORTEST_MONTHS = 4,
    LONGEST_MONTHS = 18,
    ALLY_ODDS = 3,   /* one neighbour in this many joins in */
    BATTLE_ODDS = 2, /* one month in this many has a battle */
    PLUNDER_SHARE = 12,
    BURNT_SHARE = 6,
    SACK_ODDS = 12, /* one battle in this many costs the loser a village */
    INDEMNITY_SHARE = 4,
    WINNER_STANDING = 170, /* percent */
    LOSER_STANDING = 55,
    COOLING_MONTHS = 24, /* anger loses one part in this many each month */
    CERTAIN = 1 << 16
};

static int32_t draw(traders_game *game, int32_t low, int32_t high)
{
    return SIM_DRAW(game->host.recorder, &game->streams[STREAM_WARS], low, high);
}

static bool has_grievances(const traders_game *game)
{
    return game->parameters[TRADERS_GRIEVANCE] > 0;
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
static uint32_t proclaim(traders_game *game, traders_news kind, uint32_t attacker,
                         uint32_t defender, uint32_t cause)
{
    traders_event event = {.kind = kind, .place = attacker, .cause = cause};
    const uint32_t number = traders_report_between(game, event, defender);
    event.place = defender;
    event.echo = true;
    if (number != 0) {
        traders_report_between(game, event, attacker);
    }
    return number;
}

void traders_declare_war(traders_game *game, uint32_t war, uint32_t attacker, uint32_t defender,
                         uint32_t cause)
{
    const uint32_t declaration = proclaim(game, NEWS_WAR, attacker, defender, cause);
    if (declaration == 0) {
        return;
    }
    traders_war *row = &game->wars[war];
    row->attacker = attacker;
    row->defender = defender;
    row->months_left = draw(game, SHORTEST_MONTHS, LONGEST_MONTHS);
    game->campaigns[war] = (traders_campaign){.id = war, .declaration = declaration};
    enlist(game, attacker, war, true);
    enlist(game, defender, war, false);
    call_allies(game, defender);
    call_allies(game, attacker);
    game->chronicle.wars++;
}

/* A war by dice. Grievances take the place of their percentage of these. */
static void look_for_a_quarrel(traders_game *game, uint32_t war)
{
    if (game->baked.route_count == 0 || draw(game, 1, PEACE_MONTHS) != 1 ||
        (has_grievances(game) &&
         draw(game, 1, 100) <= (int32_t)game->parameters[TRADERS_GRIEVANCE])) {
        return;
    }
    const uint32_t route = (uint32_t)draw(game, 0, (int32_t)game->baked.route_count - 1);
    const baked_route *border = &game->baked.routes[route];
    const uint32_t attacker = draw(game, 0, 1) == 0 ? border->from : border->to;
    if (game->markets[border->from].war == BAKED_NONE &&
        game->markets[border->to].war == BAKED_NONE) {
        traders_declare_war(game, war, attacker, traders_other_end(game, route, attacker), 0);
    }
}

void traders_aggrieve(traders_game *game, uint32_t market, uint32_t rival, traders_anger anger,
                      uint32_t cause)
{
    traders_district *district = &game->districts[market];
    const int32_t felt = (int32_t)anger * (int32_t)game->parameters[TRADERS_GRIEVANCE] / 100;
    if (cause != 0 && rival != market && felt > district->anger) {
        district->rival = rival;
        district->grievance = cause;
        district->anger = felt;
    }
}

/* The luck is the grievance's own, so another grievance does not start the same war. */
static void nurse_grievance(traders_game *game, traders_district *district)
{
    const int32_t anger = district->anger;
    district->anger -= 1 + anger / COOLING_MONTHS;
    traders_use_own_luck(game, STREAM_WARS, LUCK_OF_GRIEVANCE,
                         district->id << 10 ^ (uint32_t)anger);
    if (game->markets[district->id].war != BAKED_NONE ||
        game->markets[district->rival].war != BAKED_NONE || draw(game, 1, CERTAIN) > anger) {
        return;
    }
    for (uint32_t war = 0; war < game->war_count; war++) {
        if (game->wars[war].months_left == 0) {
            district->anger = 0;
            traders_declare_war(game, war, district->id, district->rival, district->grievance);
            return;
        }
    }
}

/* With grievances, a small town fights above its weight. */
static int32_t strength_of(const traders_game *game, uint32_t market)
{
    const int32_t people = game->markets[market].people;
    return has_grievances(game) ? (int32_t)sim_isqrt((uint64_t)people) : people;
}

/* The larger district is the likelier to win. It takes coin, and burns grain or a village. */
static void fight_battle(traders_game *game, const traders_war *war)
{
    traders_campaign *campaign = &game->campaigns[war->id];
    const int32_t attackers = strength_of(game, war->attacker);
    const bool stormed = draw(game, 0, attackers + strength_of(game, war->defender)) < attackers;
    traders_settlement *winner = &game->settlements[stormed ? war->attacker : war->defender];
    traders_settlement *loser = &game->settlements[stormed ? war->defender : war->attacker];
    const int64_t plunder = traders_least(loser->coin / PLUNDER_SHARE, INT32_MAX);
    const traders_event event = {.kind = NEWS_BATTLE,
                                 .place = loser->id,
                                 .amount = (int32_t)plunder,
                                 .cause = campaign->declaration};
    const uint32_t battle = traders_report_between(game, event, winner->id);
    if (battle == 0) {
        return;
    }
    traders_pay(&loser->coin, &winner->coin, plunder);
    const int64_t burnt = loser->stock[GOOD_GRAIN] / BURNT_SHARE;
    traders_add_stock(loser, GOOD_GRAIN, -burnt);
    game->ledger[GOOD_GRAIN].used += burnt;
    campaign->lead += stormed ? 1 : -1;
    if (game->parameters[TRADERS_MIGRATION] > 0 && draw(game, 1, SACK_ODDS) == 1) {
        traders_sack_village(game, loser->id, winner->id, campaign->declaration);
    }
}

/* The side that won more battles, or else the defender, takes coin and trading rights. */
static void impose_terms(traders_game *game, const traders_war *war)
{
    const traders_campaign *campaign = &game->campaigns[war->id];
    const uint32_t winner = campaign->lead > 0 ? war->attacker : war->defender;
    const uint32_t loser = campaign->lead > 0 ? war->defender : war->attacker;
    int64_t *purse = &game->settlements[loser].coin;
    const int64_t price = traders_least(*purse / INDEMNITY_SHARE, INT32_MAX);
    const traders_event event = {.kind = NEWS_VICTORY,
                                 .place = winner,
                                 .amount = (int32_t)price,
                                 .cause = campaign->declaration};
    const uint32_t victory = traders_report_between(game, event, loser);
    if (victory != 0) {
        traders_pay(purse, &game->settlements[winner].coin, price);
        traders_change_standing(game, winner, WINNER_STANDING, victory);
        traders_change_standing(game, loser, LOSER_STANDING, victory);
        traders_aggrieve(game, loser, winner, ANGER_AT_DEFEAT, victory);
    }
}

static void make_peace(traders_game *game, const traders_war *war)
{
    for (uint32_t market = 0; market < game->baked.market_count; market++) {
        if (game->markets[market].war == war->id) {
            enlist(game, market, BAKED_NONE, false);
        }
    }
    if (has_grievances(game)) {
        impose_terms(game, war);
    }
    proclaim(game, NEWS_PEACE, war->attacker, war->defender, game->campaigns[war->id].declaration);
}

void traders_wage_wars(traders_game *game)
{
    const uint32_t due = traders_first_due(game, TRADERS_MONTH_DAYS);
    for (uint32_t i = due; i < game->war_count; i += TRADERS_MONTH_DAYS) {
        traders_war *war = &game->wars[i];
        traders_use_own_luck(game, STREAM_WARS, LUCK_OF_WAR, i);
        if (war->months_left == 0) {
            look_for_a_quarrel(game, i);
        } else if (--war->months_left == 0) {
            make_peace(game, war);
        } else if (draw(game, 1, BATTLE_ODDS) == 1) {
            fight_battle(game, war);
        }
    }
    for (uint32_t i = due; i < game->baked.market_count; i += TRADERS_MONTH_DAYS) {
        if (game->districts[i].anger > 0) {
            nurse_grievance(game, &game->districts[i]);
        }
    }
}
