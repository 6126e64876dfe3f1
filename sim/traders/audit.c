/* Checks a state that may have come from a stranger's snapshot: first each row alone, and then the
 * sums, which the rows' own limits keep from overflowing. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "sim/settlers/ways.h"
#include "sim/traders/phases.h"
#include "sim/traders/tables.h"

#define MOST_HELD (INT64_C(1) << 40) /* coins, or measures of one good, in the whole world */
#define MOST_MADE (INT64_C(1) << 60)

enum { MOST_DAYS = 2048 /* of any journey or plague */, MOST_HARVEST = 2 * TRADERS_WHOLE };

typedef bool (*row_check)(const traders_game *game, uint32_t row);

static bool within(int64_t value, int64_t low, int64_t high)
{
    return value >= low && value <= high;
}

static bool none_or_below(uint32_t index, uint32_t count)
{
    return index == BAKED_NONE || index < count;
}

static bool name_holds(const traders_game *game, traders_name name)
{
    return name.given < game->baked.text_count && name.family < game->baked.text_count;
}

static bool tales_hold(const traders_game *game, const traders_tale *tales, uint32_t count)
{
    const uint32_t places = game->baked.settlement_count;
    bool sound = true;
    for (const traders_tale *tale = tales; sound && tale < tales + count; tale++) {
        sound = tale->place < places && tale->other_place < places && tale->kind < NEWS_COUNT &&
                within(tale->day, 0, tale->heard) && tale->heard <= game->chronicle.day &&
                tale->amount >= 0 && tale->retellings <= TRADERS_MOST_RETELLINGS &&
                name_holds(game, tale->actor) && name_holds(game, tale->other);
    }
    return sound;
}

static bool quotes_hold(const traders_game *game, const traders_quote quotes[TRADERS_QUOTES])
{
    bool sound = true;
    for (const traders_quote *quote = quotes; sound && quote < quotes + TRADERS_QUOTES; quote++) {
        sound = none_or_below(quote->market, game->baked.market_count) &&
                within(quote->day, 0, game->chronicle.day) && quote->coin >= 0;
        for (uint32_t good = 0; quote->market != BAKED_NONE && good < GOOD_COUNT; good++) {
            const int32_t dearest = traders_goods[good].price * TRADERS_DEAREST;
            sound = sound && within(quote->price[good], 1, dearest);
        }
    }
    return sound;
}

static bool leads_from(const traders_game *game, uint32_t route, uint32_t market)
{
    return route < game->baked.route_count &&
           (game->baked.routes[route].from == market || game->baked.routes[route].to == market);
}

static bool journey_holds(const traders_game *game, const traders_journey *journey, uint32_t places)
{
    if (journey->at >= places || journey->to >= places) {
        return false;
    }
    if (journey->days_left == 0) {
        return journey->to == journey->at && journey->route == BAKED_NONE;
    }
    const bool local =
        !traders_is_market(game, journey->at) || !traders_is_market(game, journey->to);
    const bool on_a_way =
        local ? journey->route == BAKED_NONE
              : leads_from(game, journey->route, journey->at) &&
                    traders_other_end(game, journey->route, journey->at) == journey->to;
    return on_a_way && within(journey->days_left, 1, MOST_DAYS);
}

static bool ledger_holds(const traders_game *game, uint32_t row)
{
    const traders_ledger *ledger = &game->ledger[row];
    return ledger->good == row && within(ledger->used, 0, ledger->made) &&
           ledger->made <= MOST_MADE && ledger->made - ledger->used <= MOST_HELD;
}

static bool player_holds(const traders_game *game, uint32_t row)
{
    (void)row;
    const traders_player *player = &game->player;
    const uint32_t places = game->baked.settlement_count;
    bool sound = journey_holds(game, &player->journey, places) && player->goal < places &&
                 within(player->coin, 0, MOST_HELD) && player->outcome < OUTCOME_COUNT &&
                 quotes_hold(game, player->quotes) &&
                 tales_hold(game, player->journal, TRADERS_JOURNAL_TALES);
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        sound = sound && within(player->pack[good], 0, TRADERS_CART_BULK);
    }
    return sound && traders_pack_room(player) >= 0;
}

static bool person_holds(const traders_game *game, uint32_t row)
{
    const traders_person *person = &game->people[row];
    const uint32_t spouse = person->spouse;
    const bool single_or_wed =
        spouse == BAKED_NONE || (person->alive && spouse != row && spouse < game->person_count &&
                                 game->people[spouse].spouse == row);
    return single_or_wed && person->id <= game->chronicle.last_person &&
           name_holds(game, person->name) && person->home < game->baked.settlement_count &&
           none_or_below(person->next_grave, game->person_count) && person->alive <= 1 &&
           (person->alive || person->quests == 0) && person->female <= 1 &&
           person->trade < BAKED_TRADES && person->calling < CALLING_COUNT;
}

static bool settlement_holds(const traders_game *game, uint32_t row)
{
    const traders_settlement *place = &game->settlements[row];
    bool sound = place->id == row && within(place->hunger, 0, TRADERS_WHOLE) &&
                 within(place->coin, 0, MOST_HELD) && tales_hold(game, &place->tale, 1);
    for (uint32_t good = 0; sound && good < GOOD_COUNT; good++) {
        sound = within(place->stock[good], 0, MOST_HELD) &&
                within(place->wanted[good], 1, TRADERS_MOST_WANTED) &&
                place->price[good] == traders_price(good, place->stock[good], place->wanted[good]);
    }
    return sound;
}

static bool market_holds(const traders_game *game, uint32_t row)
{
    const traders_market *market = &game->markets[row];
    return market->id == row && within(market->harvest, 0, MOST_HARVEST) &&
           within(market->plague_days, 0, MOST_DAYS) && market->immune_days >= 0 &&
           none_or_below(market->war, game->war_count) && market->attacker <= 1 &&
           market->starving <= 1 && none_or_below(market->suitors[0], game->person_count) &&
           none_or_below(market->suitors[1], game->person_count) &&
           none_or_below(market->volunteer, game->person_count) &&
           tales_hold(game, market->tales, TRADERS_MARKET_TALES);
}

static bool route_holds(const traders_game *game, uint32_t row)
{
    const uint32_t band = game->routes[row].band;
    return game->routes[row].id == row &&
           (band == BAKED_NONE || (band < game->band_count && game->bands[band].route == row));
}

static bool merchant_holds(const traders_game *game, uint32_t row)
{
    const traders_merchant *merchant = &game->merchants[row];
    bool sound = merchant->id == row && none_or_below(merchant->person, game->person_count) &&
                 journey_holds(game, &merchant->journey, game->baked.market_count) &&
                 within(merchant->coin, 0, MOST_HELD) &&
                 within(merchant->cargo, 0, TRADERS_CART_BULK) &&
                 within(merchant->reserve, 0, UINT16_MAX) && merchant->lot == 0 &&
                 merchant->good < GOOD_COUNT && merchant->leg_count <= TRADERS_LEGS &&
                 quotes_hold(game, merchant->quotes) &&
                 tales_hold(game, merchant->tales, TRADERS_CARRIED_TALES);
    uint32_t market = merchant->journey.to;
    for (uint32_t leg = merchant->leg_count; sound && leg-- > 0;) {
        sound = leads_from(game, merchant->legs[leg], market);
        market = sound ? traders_other_end(game, merchant->legs[leg], market) : market;
    }
    return sound;
}

static bool band_holds(const traders_game *game, uint32_t row)
{
    const traders_band *band = &game->bands[row];
    bool sound = band->id == row && none_or_below(band->route, game->baked.route_count) &&
                 none_or_below(band->leader, game->person_count) &&
                 within(band->coin, 0, MOST_HELD);
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        sound = sound && within(band->loot[good], 0, MOST_HELD);
    }
    return sound;
}

static bool war_holds(const traders_game *game, uint32_t row)
{
    const traders_war *war = &game->wars[row];
    return war->id == row && traders_is_market(game, war->attacker) &&
           traders_is_market(game, war->defender) && war->months_left >= 0;
}

static bool errand_holds(const traders_game *game, uint32_t row)
{
    const traders_errand *errand = &game->errands[row];
    return errand->id == row && errand->quest < game->quest_count &&
           errand->person < game->person_count && within(errand->amount, 1, TRADERS_CART_BULK) &&
           errand->good < GOOD_COUNT && errand->done <= 1;
}

static bool tie_holds(const traders_game *game, uint32_t row)
{
    const traders_tie *tie = &game->ties[row];
    const bool idle = tie->feeling == FEELING_NONE;
    return tie->other < game->person_count && tie->feeling < FEELING_COUNT &&
           (idle || (tie->months_left > 0 && tie->other != row));
}

static bool feud_holds(const traders_game *game, uint32_t row)
{
    return game->feuds[row].member < game->person_count && game->feuds[row].wronged <= 1;
}

static bool district_holds(const traders_game *game, uint32_t row)
{
    const traders_district *district = &game->districts[row];
    const uint32_t people = game->baked.person_count;
    return district->id == row && traders_is_market(game, district->rival) &&
           within(district->anger, 0, district->rival == row ? 0 : TRADERS_MOST_ANGER) &&
           within(district->standing, TRADERS_LEAST_STANDING, TRADERS_MOST_STANDING) &&
           none_or_below(district->centre, game->baked.market_count) && district->centre != row &&
           within(district->livings, 0, people) && within(district->renown, 0, people) &&
           district->haven < game->baked.settlement_count;
}

static bool parish_holds(const traders_game *game, uint32_t row)
{
    const traders_parish *parish = &game->parishes[row];
    return parish->id == row && within(parish->room, 0, TRADERS_MOST_ROOM) &&
           parish->tenure < TENURE_COUNT &&
           (parish->tenure == TENURE_SETTLED || !traders_is_market(game, row));
}

static bool road_holds(const traders_game *game, uint32_t row)
{
    const traders_road *road = &game->roads[row];
    return road->id == row && road->traffic <= MOST_TRAFFIC && road->way <= WAY_ROAD;
}

static bool campaign_holds(const traders_game *game, uint32_t row)
{
    return game->campaigns[row].id == row &&
           within(game->campaigns[row].lead, -MOST_DAYS, MOST_DAYS);
}

static bool refuse(const char *table, uint32_t row, sim_error *error)
{
    return sim_fail(error, "row %" PRIu32 " of %s holds a value that the rules cannot reach", row,
                    table);
}

static bool check_table(const traders_game *game, const char *table, uint32_t count,
                        row_check holds, sim_error *error)
{
    for (uint32_t row = 0; row < count; row++) {
        if (!holds(game, row)) {
            return refuse(table, row, error);
        }
    }
    return true;
}

/* The counts that the rules keep up to date, taken afresh. */
typedef struct census {
    int32_t people;
    int32_t district_people;
    int32_t workers[BAKED_TRADES];
} census;

static bool check_census(const traders_game *game, census *counts, sim_error *error)
{
    uint32_t dead = 0;
    for (uint32_t row = 0; row < game->person_count; row++) {
        const traders_person *person = &game->people[row];
        const bool works = person->alive && person->months >= TRADERS_ADULT_MONTHS;
        dead += !person->alive;
        counts[person->home].people += person->alive;
        counts[person->home].workers[person->trade] += works;
        counts[traders_market_of(game, person->home)].district_people += person->alive;
    }
    for (uint32_t row = 0; row < game->baked.settlement_count; row++) {
        const traders_settlement *place = &game->settlements[row];
        if (place->people != counts[row].people ||
            memcmp(place->workers, counts[row].workers, sizeof place->workers) != 0) {
            return refuse("settlements", row, error);
        }
        if (traders_is_market(game, row) &&
            game->markets[row].people != counts[row].district_people) {
            return refuse("markets", row, error);
        }
    }
    uint32_t grave = game->chronicle.first_grave;
    for (; dead > 0 && grave < game->person_count && !game->people[grave].alive; dead--) {
        grave = game->people[grave].next_grave;
    }
    return (dead == 0 && grave == BAKED_NONE) || sim_fail(error, "the graves do not form a list");
}

static bool check_plots(const traders_game *game, uint32_t *errands_left, uint32_t *roles,
                        sim_error *error)
{
    for (uint32_t row = 0; row < game->errand_count; row++) {
        const traders_errand *errand = &game->errands[row];
        errands_left[errand->quest] += !errand->done;
        roles[errand->person] += game->quests[errand->quest].errands_left > 0;
    }
    for (uint32_t row = 0; row < game->quest_count; row++) {
        if (game->quests[row].id != row || game->quests[row].errands_left != errands_left[row]) {
            return refuse("quests", row, error);
        }
    }
    for (uint32_t row = 0; row < game->person_count; row++) {
        if (game->people[row].quests != roles[row]) {
            return refuse("people", row, error);
        }
    }
    return true;
}

static bool check_counts(const traders_game *game, sim_error *error)
{
    census *counts = calloc(game->baked.settlement_count, sizeof *counts);
    uint32_t *tallies = calloc((size_t)game->quest_count + game->person_count, sizeof *tallies);
    const bool sound = counts != NULL && tallies != NULL
                           ? check_census(game, counts, error) &&
                                 check_plots(game, tallies, tallies + game->quest_count, error)
                           : sim_fail(error, "out of memory for checking it");
    free(counts);
    free(tallies);
    return sound;
}

static bool check_sums(const traders_game *game, sim_error *error)
{
    int64_t coin = game->player.coin;
    int64_t held[GOOD_COUNT] = {0};
    for (uint32_t row = 0; row < game->baked.settlement_count; row++) {
        coin += game->settlements[row].coin;
        for (uint32_t good = 0; good < GOOD_COUNT; good++) {
            held[good] += game->settlements[row].stock[good];
        }
    }
    for (uint32_t row = 0; row < game->band_count; row++) {
        coin += game->bands[row].coin;
        for (uint32_t good = 0; good < GOOD_COUNT; good++) {
            held[good] += game->bands[row].loot[good];
        }
    }
    for (uint32_t row = 0; row < game->merchant_count; row++) {
        coin += game->merchants[row].coin;
        held[game->merchants[row].good] += game->merchants[row].cargo;
    }
    for (uint32_t good = 0; good < GOOD_COUNT; good++) {
        if (held[good] + game->player.pack[good] !=
            game->ledger[good].made - game->ledger[good].used) {
            return sim_fail(error, "its %s does not add up", traders_goods[good].name);
        }
    }
    return coin == game->all_coin || sim_fail(error, "its coin does not add up");
}

bool traders_audit(const traders_game *game, sim_error *error)
{
    const baked_world *baked = &game->baked;
    return check_table(game, "ledger", GOOD_COUNT, ledger_holds, error) &&
           check_table(game, "player", 1, player_holds, error) &&
           check_table(game, "people", game->person_count, person_holds, error) &&
           check_table(game, "settlements", baked->settlement_count, settlement_holds, error) &&
           check_table(game, "markets", baked->market_count, market_holds, error) &&
           check_table(game, "routes", baked->route_count, route_holds, error) &&
           check_table(game, "merchants", game->merchant_count, merchant_holds, error) &&
           check_table(game, "bands", game->band_count, band_holds, error) &&
           check_table(game, "wars", game->war_count, war_holds, error) &&
           check_table(game, "errands", game->errand_count, errand_holds, error) &&
           check_table(game, "ties", game->person_count, tie_holds, error) &&
           check_table(game, "feuds", game->feud_count, feud_holds, error) &&
           check_table(game, "districts", baked->market_count, district_holds, error) &&
           check_table(game, "parishes", baked->settlement_count, parish_holds, error) &&
           check_table(game, "roads", baked->route_count, road_holds, error) &&
           check_table(game, "campaigns", game->war_count, campaign_holds, error) &&
           check_counts(game, error) && check_sums(game, error);
}
