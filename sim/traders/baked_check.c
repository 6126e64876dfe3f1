/* The rules that a baked world must keep, so that play can trust every index in it. */
#include <inttypes.h>
#include <stdlib.h>

#include "sim/traders/baked.h"

/* Returns what is wrong with a row, or null. */
typedef const char *(*row_fault)(const baked_world *baked, uint32_t row);

static const char unknown_text[] = "it names a text that does not exist";
static const char off_the_map[] = "it lies off the map";
static const char too_long[] = "its way is longer than 20,000 km";

static bool on_the_map(const baked_world *baked, uint64_t x, uint64_t y)
{
    return x <= baked->width_metres && y <= baked->height_metres;
}

static bool within_reach(const uint32_t metres[BAKED_WAYS])
{
    const uint64_t sum =
        (uint64_t)metres[BAKED_BY_PATH] + metres[BAKED_BY_ROAD] + metres[BAKED_BY_SEA];
    return sum <= BAKED_MAX_WAY_METRES;
}

static const char *ground_fault(const baked_world *baked, uint32_t row)
{
    const uint8_t *cells = baked->ground + (size_t)row * baked->columns;
    for (uint32_t x = 0; x < baked->columns; x++) {
        if (cells[x] >= BAKED_GROUNDS) {
            return "it holds an unknown kind of ground";
        }
    }
    return NULL;
}

static const char *text_fault(const baked_world *baked, uint32_t row)
{
    enum { DELETE_CODE = 0x7f, C1_LEAD = 0xc2, C1_END = 0xa0 };
    const unsigned char *text = (const unsigned char *)baked_text(baked, row);
    size_t length = 0;
    for (; text[length] != '\0'; length++) {
        const bool upper_control = text[length] == C1_LEAD && text[length + 1] < C1_END;
        if (text[length] < ' ' || text[length] == DELETE_CODE || upper_control) {
            return "it holds a control character";
        }
    }
    if (row == 0 && length > 0) {
        return "the first text is not empty";
    }
    return length > BAKED_MAX_TEXT ? "it is longer than 1,023 bytes" : NULL;
}

static const char *settlement_fault(const baked_world *baked, uint32_t row)
{
    const baked_settlement *settlement = &baked->settlements[row];
    if (settlement->name >= baked->text_count) {
        return unknown_text;
    }
    if (!on_the_map(baked, settlement->x, settlement->y)) {
        return off_the_map;
    }
    if (settlement->market >= baked->market_count) {
        return "it trades at a place that is no market";
    }
    if (row < baked->market_count && settlement->market != row) {
        return "it is a market, but trades at another";
    }
    return within_reach(settlement->metres) ? NULL : too_long;
}

static const char *route_fault(const baked_world *baked, uint32_t row)
{
    const baked_route *route = &baked->routes[row];
    if (route->from >= route->to || route->to >= baked->market_count) {
        return "it does not lead from one market to a later one";
    }
    if (!on_the_map(baked, route->via_x, route->via_y)) {
        return off_the_map;
    }
    return within_reach(route->metres) ? NULL : too_long;
}

static const char *person_fault(const baked_world *baked, uint32_t row)
{
    const baked_person *person = &baked->people[row];
    if (person->given_name >= baked->text_count || person->family_name >= baked->text_count) {
        return unknown_text;
    }
    if (person->home >= baked->settlement_count) {
        return "the home is no settlement";
    }
    if (person->female > 1 || person->trade >= BAKED_TRADES) {
        return "the sex or the trade is unknown";
    }
    const uint32_t spouse = person->spouse;
    if (spouse == BAKED_NONE) {
        return NULL;
    }
    const bool mutual = spouse < baked->person_count && baked->people[spouse].spouse == row;
    return mutual && spouse != row ? NULL : "the spouse is not married to this person";
}

static const char *building_fault(const baked_world *baked, uint32_t row)
{
    const baked_building *building = &baked->buildings[row];
    if (building->name >= baked->text_count || building->kind >= baked->text_count) {
        return unknown_text;
    }
    if (building->settlement >= baked->settlement_count) {
        return "it belongs to no settlement";
    }
    const uint64_t east = (uint64_t)building->x + building->width;
    const uint64_t south = (uint64_t)building->y + building->depth;
    return on_the_map(baked, east, south) ? NULL : off_the_map;
}

static const char *quest_fault(const baked_world *baked, uint32_t row)
{
    const baked_quest *quest = &baked->quests[row];
    if (quest->name >= baked->text_count || quest->description >= baked->text_count) {
        return unknown_text;
    }
    const bool cast = baked->role_count > 0 && baked->roles[baked->role_count - 1].quest >= row;
    return cast ? NULL : "it needs nobody";
}

/* Roles are in order of quest and then of person, and skip no quest. */
static const char *role_fault(const baked_world *baked, uint32_t row)
{
    const baked_role *role = &baked->roles[row];
    if (role->quest >= baked->quest_count || role->person >= baked->person_count) {
        return "its quest or its person does not exist";
    }
    if (row == 0) {
        return role->quest == 0 ? NULL : "it skips a quest";
    }
    const baked_role *last = &baked->roles[row - 1];
    const bool next_person = role->quest == last->quest && role->person > last->person;
    return next_person || role->quest == last->quest + 1 ? NULL : "it is out of order";
}

static bool check_rows(const baked_world *baked, const char *table, uint32_t count,
                       row_fault find_fault, sim_error *error)
{
    for (uint32_t row = 0; row < count; row++) {
        const char *fault = find_fault(baked, row);
        if (fault != NULL) {
            return sim_fail(error, "row %" PRIu32 " of the world's %s is refused: %s", row, table,
                            fault);
        }
    }
    return true;
}

static bool check_count(const char *what, uint32_t count, uint32_t least, uint32_t most,
                        sim_error *error)
{
    return (count >= least && count <= most) ||
           sim_fail(error,
                    "the world has %" PRIu32 " %s, but a baked world takes %" PRIu32 " to %" PRIu32,
                    count, what, least, most);
}

static bool check_counts(const baked_world *baked, sim_error *error)
{
    const uint32_t settlements = baked->settlement_count;
    const uint32_t most_markets = settlements < BAKED_MAX_MARKETS ? settlements : BAKED_MAX_MARKETS;
    return check_count("metres of width", baked->width_metres, 1, BAKED_MAX_METRES, error) &&
           check_count("metres of height", baked->height_metres, 1, BAKED_MAX_METRES, error) &&
           check_count("texts", baked->text_count, 1, BAKED_MAX_TEXTS, error) &&
           check_count("settlements", settlements, 1, BAKED_MAX_SETTLEMENTS, error) &&
           check_count("markets", baked->market_count, 1, most_markets, error) &&
           check_count("routes", baked->route_count, 0, BAKED_MAX_ROUTES, error) &&
           check_count("people", baked->person_count, 1, BAKED_MAX_PEOPLE, error) &&
           check_count("buildings", baked->building_count, 0, BAKED_MAX_BUILDINGS, error) &&
           check_count("quest tags", baked->role_count, 0, BAKED_MAX_ROLES, error);
}

typedef struct market_ties {
    uint32_t joined_to; /* an earlier market that it can reach, or itself */
    uint32_t routes;
} market_ties;

static uint32_t first_joined(market_ties *ties, uint32_t market)
{
    while (ties[market].joined_to != market) {
        ties[market].joined_to = ties[ties[market].joined_to].joined_to;
        market = ties[market].joined_to;
    }
    return market;
}

static bool check_network(const baked_world *baked, sim_error *error)
{
    market_ties *ties = calloc(baked->market_count, sizeof *ties);
    if (ties == NULL) {
        return sim_fail(error, "out of memory for the world's routes");
    }
    for (uint32_t market = 0; market < baked->market_count; market++) {
        ties[market].joined_to = market;
    }
    for (uint32_t i = 0; i < baked->route_count; i++) {
        const baked_route *route = &baked->routes[i];
        const uint32_t one = first_joined(ties, route->from);
        const uint32_t other = first_joined(ties, route->to);
        ties[one > other ? one : other].joined_to = one > other ? other : one;
        ties[route->from].routes++;
        ties[route->to].routes++;
    }
    bool sound = true;
    for (uint32_t market = 0; sound && market < baked->market_count; market++) {
        const bool crowded = ties[market].routes > BAKED_MAX_MARKET_ROUTES;
        if (crowded || first_joined(ties, market) != 0) {
            sound =
                sim_fail(error, "row %" PRIu32 " of the world's settlements is refused: %s", market,
                         crowded ? "more than 256 routes meet there"
                                 : "no route joins this market to the first");
        }
    }
    free(ties);
    return sound;
}

bool baked_check(const baked_world *baked, sim_error *error)
{
    return check_counts(baked, error) &&
           check_rows(baked, "ground", baked->rows, ground_fault, error) &&
           check_rows(baked, "texts", baked->text_count, text_fault, error) &&
           check_rows(baked, "settlements", baked->settlement_count, settlement_fault, error) &&
           check_rows(baked, "routes", baked->route_count, route_fault, error) &&
           check_rows(baked, "people", baked->person_count, person_fault, error) &&
           check_rows(baked, "buildings", baked->building_count, building_fault, error) &&
           check_rows(baked, "roles", baked->role_count, role_fault, error) &&
           check_rows(baked, "quests", baked->quest_count, quest_fault, error) &&
           check_network(baked, error);
}
