/* Opens routes between neighbouring settlements, charters market towns, and sends people to them.
 */
#include "sim/settlers/proving.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/site_search.h"
#include "sim/settlers/ways.h"

enum {
    ROUTES_A_BATCH = 32,
    MARKET_CUSTOM = 40, /* households in and next to a settlement that make a market */
    MARKET_LIVINGS = 8, /* households with a trade in the settlement itself */
    GREAT_TOWNS = 10,   /* that trade with every market */
    VILLAGE_PEOPLE = 90
};

/* Routes that are found at once, each on the ways as they were before the batch. */
typedef struct route_batch {
    const proving *state;
    uint32_t links[ROUTES_A_BATCH];
    cell_path paths[ROUTES_A_BATCH];
    uint32_t count;
} route_batch;

static const proving_site *site_at_end(const proving *state, uint32_t end)
{
    return &state->sites[state->ends[end].far_site];
}

static void find_routes(void *context, size_t begin, size_t end, uint32_t worker)
{
    route_batch *batch = context;
    const proving *state = batch->state;
    (void)worker;
    for (size_t index = begin; index < end; index++) {
        const uint32_t link = batch->links[index];
        /* Linked sites always have a way between them, so no cells means no memory. */
        router_find(&state->world.land, site_at_end(state, 2 * link + 1)->cell,
                    site_at_end(state, 2 * link)->cell, state->links[link].sea,
                    &batch->paths[index]);
    }
}

bool journeys_link_awaits_route(const proving *state, uint32_t link)
{
    return state->links[link].route == WORLD_NONE &&
           site_at_end(state, 2 * link)->settlement != WORLD_NONE &&
           site_at_end(state, 2 * link + 1)->settlement != WORLD_NONE;
}

bool journeys_add_route(proving *state, uint32_t link, const cell_path *path)
{
    world *w = &state->world;
    world_route *route = &w->routes[w->route_count];
    *route = (world_route){.id = w->route_count + 1,
                           .from = site_at_end(state, 2 * link + 1)->settlement,
                           .to = site_at_end(state, 2 * link)->settlement,
                           .way = state->links[link].sea ? WAY_SEA : WAY_PATH};
    if (path->cells == NULL || !ways_set_cells(w, route, path)) {
        return false;
    }
    ways_mark(w, route);
    w->settlements[route->from].port |= state->links[link].sea;
    w->settlements[route->to].port |= state->links[link].sea;
    state->links[link].route = w->route_count++;
    return true;
}

bool journeys_open_routes(proving *state)
{
    route_batch batch = {.state = state};
    bool done = true;
    for (uint32_t link = 0; link < state->link_count && done; link++) {
        if (journeys_link_awaits_route(state, link)) {
            batch.links[batch.count++] = link;
        }
        /* A small world has small batches, or its new routes would never share a way. */
        if (batch.count < ROUTES_A_BATCH && batch.count <= state->site_count / 100 &&
            link + 1 < state->link_count) {
            continue;
        }
        sim_pool_run(state->pool, batch.count, 1, find_routes, &batch);
        for (uint32_t index = 0; index < batch.count; index++) {
            done = done && journeys_add_route(state, batch.links[index], &batch.paths[index]);
            free(batch.paths[index].cells);
        }
        batch.count = 0;
    }
    return done;
}

/* The households in and next to a settlement, and one more for each few travellers. */
static uint32_t custom_of(const proving *state, uint32_t settlement)
{
    enum { JOURNEYS_A_CUSTOMER = 30, HARBOUR_CUSTOM = 25 };
    const world *w = &state->world;
    uint32_t custom = 2 * w->settlements[settlement].population / PEOPLE_A_HOUSEHOLD;
    for (uint32_t end = state->sites[proving_site_of(state, settlement)].first_end;
         end != WORLD_NONE; end = state->ends[end].next) {
        const uint32_t route = state->links[end / 2].route;
        if (route != WORLD_NONE && !state->links[end / 2].sea) {
            custom += w->settlements[site_at_end(state, end)->settlement].population /
                          PEOPLE_A_HOUSEHOLD +
                      w->routes[route].traffic / JOURNEYS_A_CUSTOMER;
        }
    }
    if (custom < MARKET_CUSTOM) {
        return custom;
    }
    const proving_site *site = &state->sites[proving_site_of(state, settlement)];
    const uint64_t shipped = (uint64_t)custom * proving_shipping_percent(state, site) / 100;
    return custom + site->coast * (uint32_t)HARBOUR_CUSTOM + (uint32_t)shipped;
}

/* Wanderers who crowd a place that cannot feed them do not make it a town. */
static bool can_keep_a_market(const world_settlement *place)
{
    uint32_t livings = 0;
    for (uint32_t trade = TRADE_FARMER; trade < TRADE_COUNT; trade++) {
        livings += place->households[trade];
    }
    return livings >= MARKET_LIVINGS;
}

/* A charter is for good. It goes to the places with the most custom that have no market near, once
 * the land around them is settled; and the first goes to the best place that there is. */
static void charter_markets(proving *state, uint64_t *ranking)
{
    enum { SETTLING_GENERATIONS = 3 };
    world *w = &state->world;
    uint32_t markets = 0;
    uint32_t count = 0;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        world_settlement *place = &w->settlements[index];
        if (place->rank == RANK_MARKET_TOWN) {
            markets++;
            continue;
        }
        place->rank = place->population >= VILLAGE_PEOPLE ? RANK_VILLAGE : RANK_HAMLET;
        ranking[count++] = (uint64_t)~custom_of(state, index) << 32 | index;
    }
    qsort(ranking, count, sizeof *ranking, compare_packed_keys);
    for (uint32_t index = 0; index < count; index++) {
        world_settlement *place = &w->settlements[(uint32_t)ranking[index]];
        const uint32_t custom = ~(uint32_t)(ranking[index] >> 32);
        if (markets > 0 && (custom < MARKET_CUSTOM || !can_keep_a_market(place) ||
                            place->founded + SETTLING_GENERATIONS > w->generations)) {
            continue;
        }
        site_search_from(state, proving_site_of(state, (uint32_t)ranking[index]), OVER_LINKS,
                         (uint32_t)((uint64_t)state->spacing_metres * MARKET_GAP_PERCENT / 100));
        bool served = false;
        for (uint32_t near = 0; near < state->search.reached_count && !served; near++) {
            const uint32_t other = state->sites[state->search.reached[near]].settlement;
            served = other != WORLD_NONE && w->settlements[other].rank == RANK_MARKET_TOWN;
        }
        if (!served) {
            place->rank = RANK_MARKET_TOWN;
            markets++;
        }
    }
}

/* Besides the ends of sea routes, each market town on the coast has a harbour. */
void journeys_open_harbours(proving *state)
{
    for (uint32_t index = 0; index < state->world.settlement_count; index++) {
        world_settlement *place = &state->world.settlements[index];
        if (place->rank == RANK_MARKET_TOWN && state->sites[proving_site_of(state, index)].coast) {
            place->port = 1;
        }
    }
}

typedef struct traffic_count {
    uint32_t *setting_out; /* by site */
    uint64_t *journeys;    /* by route */
} traffic_count;

/* Everyone who sets out from a site that the search reached travels back to its start. */
static void travel_to_start(const proving *state, traffic_count *count)
{
    const site_search *search = &state->search;
    for (uint32_t index = search->reached_count; index-- > 0;) {
        const uint32_t site = search->reached[index];
        const uint32_t end = search->via[site];
        if (end != WORLD_NONE) {
            count->journeys[state->links[end / 2].route] += count->setting_out[site];
            count->setting_out[state->ends[end].far_site] += count->setting_out[site];
        }
        count->setting_out[site] = 0;
    }
}

static void go_to_market(proving *state, traffic_count *count)
{
    enum { PEOPLE_A_JOURNEY = 3 };
    world *w = &state->world;
    site_search *search = &state->search;
    site_search_reset(search);
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        if (w->settlements[index].rank == RANK_MARKET_TOWN) {
            site_search_start_at(search, proving_site_of(state, index));
        }
    }
    site_search_run(state, OVER_ROUTES, WORLD_NONE - 1);
    for (uint32_t index = 0; index < search->reached_count; index++) {
        const uint32_t site = search->reached[index];
        const uint32_t settlement = state->sites[site].settlement;
        world_settlement *place = &w->settlements[settlement];
        place->market =
            search->via[site] == WORLD_NONE
                ? settlement
                : w->settlements[site_at_end(state, search->via[site])->settlement].market;
        count->setting_out[site] = place->population / PEOPLE_A_JOURNEY;
    }
    travel_to_start(state, count);
}

/* Each other market town within `limit` sends this one a journey for each `people` of its own. */
static void trade_with(proving *state, traffic_count *count, uint32_t town, uint32_t limit,
                       uint32_t people)
{
    site_search_from(state, proving_site_of(state, town), OVER_ROUTES, limit);
    for (uint32_t index = 0; index < state->search.reached_count; index++) {
        const uint32_t site = state->search.reached[index];
        const world_settlement *place = &state->world.settlements[state->sites[site].settlement];
        count->setting_out[site] = place->rank == RANK_MARKET_TOWN ? place->population / people : 0;
    }
    travel_to_start(state, count);
}

static void trade_between_towns(proving *state, traffic_count *count, uint64_t *ranking)
{
    enum { NEAR_SPACINGS = 5, TOWNS_A_GREAT_TOWN = 25 };
    const world *w = &state->world;
    uint32_t towns = 0;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        if (w->settlements[index].rank == RANK_MARKET_TOWN) {
            trade_with(state, count, index, state->spacing_metres * NEAR_SPACINGS,
                       PEOPLE_A_NEAR_JOURNEY);
            ranking[towns++] = (uint64_t)~w->settlements[index].population << 32 | index;
        }
    }
    qsort(ranking, towns, sizeof *ranking, compare_packed_keys);
    /* The more towns there are, the less each sends, so that trunk roads are alike on any map. */
    const uint32_t people = 1 + sim_isqrt(towns) / 3 + towns / 24;
    for (uint32_t index = 0;
         index < towns && index < GREAT_TOWNS && index < 2 + towns / TOWNS_A_GREAT_TOWN; index++) {
        /* Taken from all down the ranking, or they would stand side by side on one road. */
        trade_with(state, count, (uint32_t)ranking[index * (towns / (2 * GREAT_TOWNS) + 1) % towns],
                   WORLD_NONE - 1, people);
    }
}

bool journeys_travel(proving *state)
{
    world *w = &state->world;
    uint64_t *ranking = malloc(((size_t)w->settlement_count + 1) * sizeof *ranking);
    traffic_count count = {calloc(state->site_count, sizeof *count.setting_out),
                           calloc((size_t)w->route_count + 1, sizeof *count.journeys)};
    const bool allocated = ranking != NULL && count.setting_out != NULL && count.journeys != NULL;
    if (allocated) {
        charter_markets(state, ranking);
        journeys_open_harbours(state);
        go_to_market(state, &count);
        trade_between_towns(state, &count, ranking);
        for (uint32_t route = 0; route < w->route_count; route++) {
            w->routes[route].traffic =
                ways_next_traffic(w->routes[route].traffic, count.journeys[route]);
        }
        ways_wear(w);
        ways_grade(w);
    }
    free(ranking);
    free(count.setting_out);
    free(count.journeys);
    return allocated;
}
