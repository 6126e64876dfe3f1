/* What routes leave on the land: worn ways, and crossings where they meet water. */
#ifndef SIM_SETTLERS_WAYS_H
#define SIM_SETTLERS_WAYS_H

#include "sim/settlers/router.h"
#include "sim/settlers/world.h"

/* Journeys a year that wear a path into a track, and a track into a road. */
enum { TRACK_WEAR = 110, ROAD_WEAR = 600 };

static inline world_way way_of_wear(uint32_t wear)
{
    if (wear >= ROAD_WEAR) {
        return WAY_ROAD;
    }
    return wear >= TRACK_WEAR ? WAY_TRACK : WAY_PATH;
}

enum {
    MOST_TRAFFIC = 1000000,
    PEOPLE_A_NEAR_JOURNEY = 6 /* a year, from one town to each of its neighbours */
};

/* A route's traffic after one more count of its journeys a year. A way wears in, and grows over, in
 * a few counts. */
uint32_t ways_next_traffic(uint32_t traffic, uint64_t journeys);

/* Gives a route these cells, which it copies, and their length. False if there is no memory. */
bool ways_set_cells(world *w, world_route *route, const cell_path *path);

/* Marks a route's cells in land.ways, unless it goes by sea. */
void ways_mark(world *w, const world_route *route);

/* Sets land.wear from the routes' traffic. */
void ways_wear(world *w);

/* Sets each land route's grade from the wear along it. */
void ways_grade(world *w);

/* Replaces the crossings by those that the routes and their wear call for. False without memory. */
bool ways_build_crossings(world *w);

/* Counts the crossings on each route. False if there is no memory. */
bool ways_count_crossings(world *w);

#endif
