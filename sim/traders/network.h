/* Places joined by two-way routes, and a search that visits them nearest first. The caller offers
 * the neighbours of each place that it visits, and so decides what a route costs. */
#ifndef SIM_TRADERS_NETWORK_H
#define SIM_TRADERS_NETWORK_H

#include "sim/traders/baked.h"

typedef struct traders_link {
    uint32_t to;
    uint32_t route;
} traders_link;

/* The links of a place run from first_link[place] up to first_link[place + 1]. */
typedef struct traders_network {
    uint32_t place_count;
    uint32_t route_count;
    uint32_t *first_link;
    traders_link *links;
} traders_network;

typedef struct traders_mark {
    uint64_t cost;
    uint32_t previous; /* BAKED_NONE at a starting place */
    uint32_t route;    /* from `previous` */
    bool offered;
    bool visited;
} traders_mark;

typedef struct traders_search {
    traders_mark *marks; /* one for each place */
    uint32_t *offered;   /* the places whose marks are in use */
    uint32_t offered_count;
    uint64_t *heap;
    uint32_t heap_size;
} traders_search;

/* The time that a way takes, in units of which TRADERS_DAY_EFFORT make a day. */
enum { TRADERS_DAY_EFFORT = 180000 };
uint64_t traders_effort(const uint32_t metres[BAKED_WAYS]);

/* The same in whole days, and at least one. */
int32_t traders_days_for(const uint32_t metres[BAKED_WAYS]);

/* Both return false without memory, and are freed whatever the outcome. */
bool traders_network_init(traders_network *network, uint32_t place_count, const baked_route *routes,
                          uint32_t route_count);
void traders_network_free(traders_network *network);
bool traders_search_init(traders_search *search, const traders_network *network);
void traders_search_free(traders_search *search);

/* Forgets the last search. */
void traders_search_clear(traders_search *search);

/* Keeps this way to the place if it is the cheapest so far. Offer each link at most once. */
void traders_search_offer(traders_search *search, uint32_t place, uint64_t cost, uint32_t previous,
                          uint32_t route);

/* The cheapest place not yet visited, the lowest of equals; BAKED_NONE at the end. */
uint32_t traders_search_next(traders_search *search);

#endif
