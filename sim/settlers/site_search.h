/* Shortest paths between sites, from one start or several. The results are in proving.search. */
#ifndef SIM_SETTLERS_SITE_SEARCH_H
#define SIM_SETTLERS_SITE_SEARCH_H

#include "sim/settlers/proving.h"

typedef enum search_over {
    OVER_LINKS, /* all of them, by their length */
    OVER_ROUTES /* those with a route, by the effort of travelling it */
} search_over;

bool site_search_init(site_search *search, uint32_t site_count);

/* Once the links are final: makes searching them faster. False if there is no memory. */
bool site_search_pack_links(proving *state);
void site_search_free(site_search *search);

/* Forgets the last search. */
void site_search_reset(site_search *search);
void site_search_start_at(site_search *search, uint32_t site);

/* Reaches each site that costs at most `limit` metres. If memory runs out, search.heap.failed is
 * set, and stays set. */
void site_search_run(proving *state, search_over over, uint32_t limit);

/* The three calls above, for one start. */
void site_search_from(proving *state, uint32_t site, search_over over, uint32_t limit);

#endif
