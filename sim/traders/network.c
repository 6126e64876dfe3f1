/* Adjacency lists, and Dijkstra's search over them. */
#include "sim/traders/network.h"

#include <stdlib.h>

/* A heap entry is a cost above a place, so that ties break by place. */
enum { PLACE_BITS = 20 };
#define MOST_COST (UINT64_MAX >> PLACE_BITS)

enum { PATH_METRES_A_DAY = 20000, ROAD_METRES_A_DAY = 30000, SEA_METRES_A_DAY = 90000 };

uint64_t traders_effort(const uint32_t metres[BAKED_WAYS])
{
    return (uint64_t)metres[BAKED_BY_PATH] * (TRADERS_DAY_EFFORT / PATH_METRES_A_DAY) +
           (uint64_t)metres[BAKED_BY_ROAD] * (TRADERS_DAY_EFFORT / ROAD_METRES_A_DAY) +
           (uint64_t)metres[BAKED_BY_SEA] * (TRADERS_DAY_EFFORT / SEA_METRES_A_DAY);
}

int32_t traders_days_for(const uint32_t metres[BAKED_WAYS])
{
    const uint64_t days = (traders_effort(metres) + TRADERS_DAY_EFFORT - 1) / TRADERS_DAY_EFFORT;
    return days > 0 ? (int32_t)days : 1;
}

bool traders_network_init(traders_network *network, uint32_t place_count, const baked_route *routes,
                          uint32_t route_count)
{
    *network = (traders_network){.place_count = place_count, .route_count = route_count};
    network->first_link = calloc((size_t)place_count + 1, sizeof(uint32_t));
    network->links = calloc(2 * (size_t)route_count + 1, sizeof(traders_link));
    if (network->first_link == NULL || network->links == NULL) {
        return false;
    }
    /* Each entry first becomes the end of its list, which is then filled backwards. */
    uint32_t *first = network->first_link;
    for (uint32_t route = 0; route < route_count; route++) {
        first[routes[route].from]++;
        first[routes[route].to]++;
    }
    for (uint32_t place = 1; place <= place_count; place++) {
        first[place] += first[place - 1];
    }
    for (uint32_t route = route_count; route-- > 0;) {
        network->links[--first[routes[route].from]] = (traders_link){routes[route].to, route};
        network->links[--first[routes[route].to]] = (traders_link){routes[route].from, route};
    }
    return true;
}

void traders_network_free(traders_network *network)
{
    free(network->first_link);
    free(network->links);
    *network = (traders_network){0};
}

bool traders_search_init(traders_search *search, const traders_network *network)
{
    const size_t places = (size_t)network->place_count + 1;
    *search = (traders_search){0};
    search->marks = calloc(places, sizeof(traders_mark));
    search->offered = calloc(places, sizeof(uint32_t));
    search->heap = calloc(places + network->route_count, sizeof(uint64_t));
    return search->marks != NULL && search->offered != NULL && search->heap != NULL;
}

void traders_search_free(traders_search *search)
{
    free(search->marks);
    free(search->offered);
    free(search->heap);
    *search = (traders_search){0};
}

void traders_search_clear(traders_search *search)
{
    for (uint32_t i = 0; i < search->offered_count; i++) {
        search->marks[search->offered[i]] = (traders_mark){0};
    }
    search->offered_count = 0;
    search->heap_size = 0;
}

void traders_search_offer(traders_search *search, uint32_t place, uint64_t cost, uint32_t previous,
                          uint32_t route)
{
    traders_mark *mark = &search->marks[place];
    cost = cost < MOST_COST ? cost : MOST_COST;
    if (mark->visited || (mark->offered && mark->cost <= cost)) {
        return;
    }
    if (!mark->offered) {
        search->offered[search->offered_count++] = place;
    }
    *mark = (traders_mark){.cost = cost, .previous = previous, .route = route, .offered = true};

    const uint64_t entry = cost << PLACE_BITS | place;
    uint32_t hole = search->heap_size++;
    for (; hole > 0 && search->heap[(hole - 1) / 2] > entry; hole = (hole - 1) / 2) {
        search->heap[hole] = search->heap[(hole - 1) / 2];
    }
    search->heap[hole] = entry;
}

static uint32_t pop_cheapest(traders_search *search)
{
    uint64_t *heap = search->heap;
    const uint64_t cheapest = heap[0];
    const uint32_t size = --search->heap_size;
    uint32_t hole = 0;
    for (uint32_t child = 1; child < size; child = 2 * hole + 1) {
        child += child + 1 < size && heap[child + 1] < heap[child];
        if (heap[child] >= heap[size]) {
            break;
        }
        heap[hole] = heap[child];
        hole = child;
    }
    heap[hole] = heap[size];
    return (uint32_t)(cheapest & ((1U << PLACE_BITS) - 1));
}

uint32_t traders_search_next(traders_search *search)
{
    while (search->heap_size > 0) {
        const uint32_t place = pop_cheapest(search);
        if (!search->marks[place].visited) {
            search->marks[place].visited = true;
            return place;
        }
    }
    return BAKED_NONE;
}
