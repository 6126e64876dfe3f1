/* Distant trade, which makes cities of some market towns. Proving and the history of a baked world
 * both use it. */
#ifndef SIM_SETTLERS_COMMERCE_H
#define SIM_SETTLERS_COMMERCE_H

#include "sim/settlers/land.h"

enum { COMMERCE_USUAL_APPEAL = 100, COMMERCE_MOST_APPEAL = 4000 };

typedef struct commerce_town {
    uint32_t x; /* in metres, below 2^30 */
    uint32_t y;
    uint32_t custom; /* the people of its own district; below 2^24 in all the towns */
    uint32_t people; /* who live in the town now; likewise */
    uint32_t appeal; /* to traders, from 1 to COMMERCE_MOST_APPEAL */

    /* The results. */
    uint32_t livings; /* its part of those that are shared out */
    uint32_t centre;  /* the greater town that its trade goes to, or WORLD_NONE */
} commerce_town;

/* Shares `livings`, fewer than 2^24, among the towns. `gap` is the usual metres from one to the
 * next. False if there is no memory. */
bool commerce_share(commerce_town *towns, uint32_t count, uint32_t gap, uint32_t livings);

#endif
