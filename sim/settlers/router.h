/* Finds the easiest way between two cells, on foot or by sea. */
#ifndef SIM_SETTLERS_ROUTER_H
#define SIM_SETTLERS_ROUTER_H

#include "sim/settlers/land.h"

typedef enum router_result { ROUTE_FOUND, ROUTE_IMPOSSIBLE, ROUTE_NO_MEMORY } router_result;

/* Each cell is a neighbour of the one before. Free `cells`. */
typedef struct cell_path {
    uint32_t *cells;
    uint32_t count;
} cell_path;

/* On foot a step costs its length, more for a climb, rough ground or water to cross, and less along
 * a way that is already worn. By sea only the two ends are land. It only reads `land`. */
router_result router_find(const world_land *land, uint32_t from, uint32_t to, bool by_sea,
                          cell_path *path);

#endif
