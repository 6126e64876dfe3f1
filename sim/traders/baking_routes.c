/* Reduces the ways between settlements to routes between markets. A search from all markets at once
 * gives each settlement its nearest; a way between two settlements with different nearest markets
 * then joins those two markets, and the quickest such way becomes their route. */
#include <stdlib.h>
#include <string.h>

#include "sim/traders/baking_steps.h"
#include "sim/traders/network.h"

/* Trade needs several markets, so a world with fewer market towns has its largest villages too. */
enum { FEWEST_MARKETS = 6, DETOUR_PERCENT = 130 };

/* A settlement's way to its nearest market. */
typedef struct approach {
    uint32_t market; /* in the baked world */
    uint32_t metres[BAKED_WAYS];
} approach;

typedef struct oven {
    const world *proved;
    baked_world *baked;
    uint32_t *new_index;
    bool promoted;
    baked_route *ways; /* the proved routes, between proved settlements */
    approach *approaches;
    traders_network network;
    traders_search search;
} oven;

static uint32_t largest_unchosen(const oven *work)
{
    const world_settlement *settlements = work->proved->settlements;
    uint32_t largest = BAKED_NONE;
    for (uint32_t i = 0; i < work->proved->settlement_count; i++) {
        if (work->new_index[i] == BAKED_NONE &&
            (largest == BAKED_NONE ||
             settlements[i].population > settlements[largest].population)) {
            largest = i;
        }
    }
    return largest;
}

static void number_settlements(oven *work)
{
    const uint32_t total = work->proved->settlement_count;
    uint32_t count = 0;
    for (uint32_t i = 0; i < total; i++) {
        const bool is_town = work->proved->settlements[i].rank == RANK_MARKET_TOWN;
        work->new_index[i] = is_town ? count++ : BAKED_NONE;
    }
    for (; count < FEWEST_MARKETS && count < total; count++) {
        work->new_index[largest_unchosen(work)] = count;
        work->promoted = true;
    }
    work->baked->market_count = count;
    for (uint32_t i = 0; i < total; i++) {
        work->new_index[i] = work->new_index[i] == BAKED_NONE ? count++ : work->new_index[i];
    }
    work->baked->settlement_count = count;
}

/* Adds as much of a way as the format's limit allows. */
static void lengthen(uint32_t metres[BAKED_WAYS], const uint32_t more[BAKED_WAYS])
{
    for (uint32_t way = 0; way < BAKED_WAYS; way++) {
        const uint32_t room = BAKED_MAX_WAY_METRES / BAKED_WAYS - metres[way];
        metres[way] += more[way] < room ? more[way] : room;
    }
}

static void list_ways(oven *work)
{
    static const baked_way kinds[WAY_COUNT] = {[WAY_PATH] = BAKED_BY_PATH,
                                               [WAY_TRACK] = BAKED_BY_ROAD,
                                               [WAY_ROAD] = BAKED_BY_ROAD,
                                               [WAY_SEA] = BAKED_BY_SEA};
    const world *proved = work->proved;
    for (uint32_t i = 0; i < proved->route_count; i++) {
        const world_route *route = &proved->routes[i];
        baked_route *way = &work->ways[i];
        way->from = route->from;
        way->to = route->to;
        way->metres[kinds[route->way]] = route->metres;
        const uint32_t middle = route->cell_count > 0
                                    ? proved->route_cells[route->first_cell + route->cell_count / 2]
                                    : world_settlement_cell(proved, route->from);
        baking_ground_locate(&proved->land, middle, &way->via_x, &way->via_y);
    }
}

static void find_approaches(oven *work)
{
    traders_search *search = &work->search;
    for (uint32_t i = 0; i < work->proved->settlement_count; i++) {
        if (work->new_index[i] < work->baked->market_count) {
            work->approaches[i].market = work->new_index[i];
            traders_search_offer(search, i, 0, BAKED_NONE, BAKED_NONE);
        }
    }
    for (uint32_t at = traders_search_next(search); at != BAKED_NONE;
         at = traders_search_next(search)) {
        const traders_mark mark = search->marks[at];
        if (mark.previous != BAKED_NONE) {
            work->approaches[at] = work->approaches[mark.previous];
            lengthen(work->approaches[at].metres, work->ways[mark.route].metres);
        }
        for (uint32_t i = work->network.first_link[at]; i < work->network.first_link[at + 1]; i++) {
            const traders_link link = work->network.links[i];
            const uint64_t effort = mark.cost + traders_effort(work->ways[link.route].metres);
            traders_search_offer(search, link.to, effort, at, link.route);
        }
    }
}

/* A settlement keeps the market that it was proved or kneaded with. If that is not the nearest, the
 * way there is taken to be a winding path. */
static void place_settlement(const oven *work, uint32_t old)
{
    const world *proved = work->proved;
    const uint32_t cell = world_settlement_cell(proved, old);
    baked_settlement *settlement = &work->baked->settlements[work->new_index[old]];
    baking_ground_locate(&proved->land, cell, &settlement->x, &settlement->y);
    baking_ground_survey(&proved->land, cell, settlement->land);
    settlement->market = work->approaches[old].market;
    lengthen(settlement->metres, work->approaches[old].metres);

    const uint32_t chosen = proved->settlements[old].market;
    const uint32_t markets = work->baked->market_count;
    if (work->promoted || chosen == WORLD_NONE || work->new_index[old] < markets ||
        work->new_index[chosen] >= markets || work->new_index[chosen] == settlement->market) {
        return;
    }
    const uint64_t straight =
        land_metres_between(&proved->land, cell, world_settlement_cell(proved, chosen));
    const uint32_t path[BAKED_WAYS] = {[BAKED_BY_PATH] =
                                           (uint32_t)(straight * DETOUR_PERCENT / 100)};
    settlement->market = work->new_index[chosen];
    memset(settlement->metres, 0, sizeof settlement->metres);
    lengthen(settlement->metres, path);
}

/* Two markets may have one route over land and another with a sea crossing. */
static uint64_t pair_of(const baked_route *route)
{
    return (uint64_t)route->from << 33 | (uint64_t)route->to << 1 |
           (route->metres[BAKED_BY_SEA] > 0);
}

/* By pair and then by time. The rest only makes the order total, since qsort is not stable. */
static int compare_routes(const void *left, const void *right)
{
    uint64_t keys[2][5];
    const baked_route *routes[2] = {left, right};
    for (uint32_t side = 0; side < 2; side++) {
        const baked_route *route = routes[side];
        keys[side][0] = pair_of(route);
        keys[side][1] = traders_effort(route->metres);
        keys[side][2] = route->metres[BAKED_BY_PATH];
        keys[side][3] = route->metres[BAKED_BY_ROAD];
        keys[side][4] = (uint64_t)route->via_x << 32 | route->via_y;
    }
    for (size_t i = 0; i < sizeof keys[0] / sizeof keys[0][0]; i++) {
        if (keys[0][i] != keys[1][i]) {
            return keys[0][i] < keys[1][i] ? -1 : 1;
        }
    }
    return 0;
}

static void join_markets(oven *work)
{
    baked_route *routes = work->baked->routes;
    uint32_t count = 0;
    for (uint32_t i = 0; i < work->proved->route_count; i++) {
        const baked_route *way = &work->ways[i];
        const approach *one = &work->approaches[way->from];
        const approach *other = &work->approaches[way->to];
        if (one->market == other->market) {
            continue;
        }
        baked_route *route = &routes[count++];
        route->from = one->market < other->market ? one->market : other->market;
        route->to = one->market < other->market ? other->market : one->market;
        route->via_x = way->via_x;
        route->via_y = way->via_y;
        lengthen(route->metres, one->metres);
        lengthen(route->metres, way->metres);
        lengthen(route->metres, other->metres);
    }
    qsort(routes, count, sizeof *routes, compare_routes);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (kept == 0 || pair_of(&routes[i]) != pair_of(&routes[kept - 1])) {
            routes[kept++] = routes[i];
        }
    }
    work->baked->route_count = kept;
}

bool baking_routes(baked_world *baked, const world *proved, uint32_t *new_index)
{
    const size_t settlements = (size_t)proved->settlement_count + 1;
    const size_t routes = (size_t)proved->route_count + 1;
    oven work = {.proved = proved, .baked = baked, .new_index = new_index};
    work.ways = calloc(routes, sizeof *work.ways);
    work.approaches = calloc(settlements, sizeof *work.approaches);
    baked->settlements = calloc(settlements, sizeof *baked->settlements);
    baked->routes = calloc(routes, sizeof *baked->routes);
    bool enough = work.ways != NULL && work.approaches != NULL && baked->settlements != NULL &&
                  baked->routes != NULL;
    if (enough) {
        list_ways(&work);
        enough = traders_network_init(&work.network, proved->settlement_count, work.ways,
                                      proved->route_count) &&
                 traders_search_init(&work.search, &work.network);
    }
    if (enough) {
        number_settlements(&work);
        find_approaches(&work);
        for (uint32_t i = 0; i < proved->settlement_count; i++) {
            place_settlement(&work, i);
        }
        join_markets(&work);
    }
    traders_search_free(&work.search);
    traders_network_free(&work.network);
    free(work.ways);
    free(work.approaches);
    return enough;
}
