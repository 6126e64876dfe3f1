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

bool site_search_pack_links(proving *state)
{
    site_search *search = &state->search;
    search->first_step = malloc(((size_t)state->site_count + 1) * sizeof *search->first_step);
    search->steps = malloc((2 * (size_t)state->link_count + 1) * sizeof *search->steps);
    if (search->first_step == NULL || search->steps == NULL) {
        return false;
    }
    uint32_t count = 0;
    for (uint32_t site = 0; site < state->site_count; site++) {
        search->first_step[site] = count;
        for (uint32_t end = state->sites[site].first_end; end != WORLD_NONE;
             end = state->ends[end].next) {
            search->steps[count++] =
                (site_step){state->ends[end].far_site, end, state->links[end / 2].metres};
        }
    }
    search->first_step[state->site_count] = count;
    return true;
}

void site_search_free(site_search *search)
{
    cost_heap_free(&search->heap);
    free(search->cost);
    free(search->via);
    free(search->reached);
    free(search->steps);
    free(search->first_step);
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

static uint64_t cost_of(const proving *state, site_step step, search_over over)
{
    static const uint8_t effort_percent[WAY_COUNT] = {
        [WAY_PATH] = 100, [WAY_TRACK] = 85, [WAY_ROAD] = 65, [WAY_SEA] = 110};
    if (over == OVER_LINKS) {
        return 1 + (uint64_t)step.metres;
    }
    const proving_link *link = &state->links[step.end / 2];
    if (link->route == WORLD_NONE) {
        return WORLD_NONE;
    }
    const world_route *route = &state->world.routes[link->route];
    const uint32_t delays = 3U * route->crossings[CROSSING_FERRY] + route->crossings[CROSSING_FORD];
    return 1 + (uint64_t)route->metres * effort_percent[route->way] / 100 +
           (uint64_t)delays * state->spacing_metres / 20;
}

static inline void try_step(proving *state, uint32_t cost, site_step step, search_over over,
                            uint32_t limit)
{
    site_search *search = &state->search;
    /* A step costs something, so this spares looking its route up. */
    if (search->cost[step.far_site] <= cost) {
        return;
    }
    const uint64_t total = cost + cost_of(state, step, over);
    if (total <= limit && total < search->cost[step.far_site]) {
        search->cost[step.far_site] = (uint32_t)total;
        search->via[step.far_site] = step.end ^ 1;
        cost_heap_push(&search->heap, (uint32_t)total, step.far_site);
    }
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
        if (search->steps != NULL) {
            for (uint32_t step = search->first_step[site]; step < search->first_step[site + 1];
                 step++) {
                try_step(state, cost, search->steps[step], over, limit);
            }
            continue;
        }
        for (uint32_t end = state->sites[site].first_end; end != WORLD_NONE;
             end = state->ends[end].next) {
            const site_step step = {state->ends[end].far_site, end, state->links[end / 2].metres};
            try_step(state, cost, step, over, limit);
        }
    }
}

void site_search_from(proving *state, uint32_t site, search_over over, uint32_t limit)
{
    site_search_reset(&state->search);
    site_search_start_at(&state->search, site);
    site_search_run(state, over, limit);
}
