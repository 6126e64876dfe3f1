/* Traces the rivers and roads of a world as lines of cells, for GeoJSON and for drawing. */
#ifndef SIM_WORLD_LINES_H
#define SIM_WORLD_LINES_H

#include "sim/settlers/world.h"

/* `cells` has at least two, each a neighbour of the one before, and lasts only for the call. */
typedef struct world_line {
    const uint32_t *cells;
    size_t count;
    world_way way;    /* of a road */
    uint32_t traffic; /* of a road, at its busiest */
} world_line;

typedef void (*line_visitor)(void *user, const world_line *line);

/* A river runs from its source to a cell of the sea, to the map's edge, or to a cell of the greater
 * river that it joins. False if there is no memory. */
bool lines_trace_rivers(const world_land *land, line_visitor visit, void *user);

/* Each stretch between two junctions once, however many routes share it, and then the sea routes.
 * False if there is no memory. */
bool lines_trace_roads(const world *w, line_visitor visit, void *user);

#endif
