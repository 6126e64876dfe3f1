/* Dijkstra's algorithm, which tidies up only the sites that it touched. */
#include "sim/settlers/site_search.h"

#include <stdlib.h>
#include <string.h>

bool site_search_init(site_search *search, uint32_t site_count)
{
    const size_t size = ((size_t)site_count + 1) * sizeof(uint32_t);
    search->cost = malloc(size);
    search->via = malloc(size);
    search->reached = malloc(size);
    if (search->cost == NULL || search->via == NULL || search->reached == NULL) {
        return false;
    }
    memset(search->cost, 0xff, size);
    return true;
}

void site_search_free(site_search *search)
{
    cost_heap_free(&search->heap);
    free(search->cost);
    free(search->via);
    free(search->reached);
}

void site_search_reset(site_search *search)
{
    for (uint32_t index = 0; index < search->reached_count; index++) {
        search->cost[search->reached[index]] = WORLD_NONE;
    }
    search->reached_count = 0;
}

void site_search_start_at(site_search *search, uint32_t site)
{
    if (search->cost[site] != 0) {
        search->cost[site] = 0;
        search->via[site] = WORLD_NONE;
        cost_heap_push(&search->heap, 0, site);
    }
}

static uint64_t cost_of(const proving *state, const proving_link *link, search_over over)
{
    static const uint8_t effort_percent[WAY_COUNT] = {
        [WAY_PATH] = 100, [WAY_TRACK] = 85, [WAY_ROAD] = 65, [WAY_SEA] = 110};
    if (over == OVER_LINKS) {
        return 1 + (uint64_t)link->metres;
    }
    if (link->route == WORLD_NONE) {
        return WORLD_NONE;
    }
    const world_route *route = &state->world.routes[link->route];
    const uint32_t delays = 3U * route->crossings[CROSSING_FERRY] + route->crossings[CROSSING_FORD];
    return 1 + (uint64_t)route->metres * effort_percent[route->way] / 100 +
           (uint64_t)delays * state->spacing_metres / 20;
}

void site_search_run(proving *state, search_over over, uint32_t limit)
{
    site_search *search = &state->search;
    uint32_t cost = 0;
    uint32_t site = 0;
    while (cost_heap_pop(&search->heap, &cost, &site)) {
        if (cost != search->cost[site]) {
            continue;
        }
        search->reached[search->reached_count++] = site;
        for (uint32_t end = state->sites[site].first_end; end != WORLD_NONE;
             end = state->ends[end].next) {
            const uint32_t far = state->ends[end].far_site;
            const uint64_t total = cost + cost_of(state, &state->links[end / 2], over);
            if (total <= limit && total < search->cost[far]) {
                search->cost[far] = (uint32_t)total;
                search->via[far] = end ^ 1;
                cost_heap_push(&search->heap, (uint32_t)total, far);
            }
        }
    }
}

void site_search_from(proving *state, uint32_t site, search_over over, uint32_t limit)
{
    site_search_reset(&state->search);
    site_search_start_at(&state->search, site);
    site_search_run(state, over, limit);
}
