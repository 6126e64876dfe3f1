/* Shortest paths around walls, by breadth-first search on bitboards. Nothing is cached, so a wall
 * counts from the moment it is set. */
#ifndef SIM_SIGNALS_PATHS_H
#define SIM_SIGNALS_PATHS_H

#include "sim/core/simd.h"
#include "sim/signals/kernel.h"
#include "sim/signals/map.h"

enum {
    /* Any number of steps above SIGNALS_REACH means out of reach; this is the most a route gives.
     */
    SIGNALS_NO_PATH = SIGNALS_REACH + 2,

    /* Every path of up to SIGNALS_REACH + 1 steps between two tiles lies in a square of this side
     * around their midpoint. */
    SIGNALS_WINDOW = 32,

    SIGNALS_FLOOD_SIDE = 64,
    SIGNALS_FLOOD_CENTRE = 32
};

/* The steps from an emitter to a tile, and which neighbours are one step nearer or no further.
 * The masks have a bit for each tile of the 3 by 3 square around the tile. */
typedef struct signals_route {
    uint32_t steps;
    uint32_t nearer;
    uint32_t no_further;
} signals_route;

/* One search. `start` and `end` count from the window's corner. */
typedef struct signals_window {
    const uint32_t *west; /* the window's rows in the two strips that it straddles */
    const uint32_t *east;
    uint32_t shift;
    hex start;
    hex end;
    uint32_t least_steps;
} signals_window;

/* The tiles within each number of steps of a centre. A level has an empty row at each end. */
typedef struct signals_flood {
    uint64_t open[SIGNALS_FLOOD_SIDE];
    uint64_t within[SIGNALS_REACH + 1][SIGNALS_FLOOD_SIDE + 2];
} signals_flood;

/* The two kernels, in one instruction set. The plain ones define the result. */
typedef struct signals_paths {
    signals_route (*search)(const signals_window *window);
    void (*spread)(const uint64_t *restrict open, const uint64_t *restrict from,
                   uint64_t *restrict to);
} signals_paths;

const signals_paths *signals_paths_choose(sim_simd simd);

/* Each exists only in a build for its processor. */
extern const signals_paths signals_paths_avx2;
extern const signals_paths signals_paths_neon;

/* Both tiles are on the map, at most SIGNALS_REACH + 1 steps apart in the open, and `tile` is not
 * a wall. */
signals_route signals_find_route(const signals_paths *paths, const signals_map *map, hex emitter,
                                 hex tile);

/* For many emitters one flood is cheaper than a route to each. `centre` is on the map. */
void signals_flood_from(const signals_paths *paths, const signals_map *map, hex centre,
                        signals_flood *flood);

/* The steps to the route's tile (HEX_HERE), or to a neighbour that is not a wall. */
static inline uint32_t signals_route_steps(signals_route route, uint32_t direction)
{
    const hex offset = hex_direction(direction);
    const uint32_t bit = (uint32_t)(3 * (offset.r + 1) + offset.q + 1);
    return route.steps + 1 - (route.nearer >> bit & 1) - (route.no_further >> bit & 1);
}

/* The steps from the flood's centre to an offset from it. */
static inline uint32_t signals_flood_steps(const signals_flood *flood, hex offset)
{
    uint32_t steps = hex_steps(offset);
    const int32_t row = SIGNALS_FLOOD_CENTRE + 1 + offset.r;
    const int32_t column = SIGNALS_FLOOD_CENTRE + offset.q;
    while (steps <= SIGNALS_REACH && (flood->within[steps][row] >> column & 1) == 0) {
        steps++;
    }
    return steps;
}

/* For kernels: notes which tiles around the end, in three rows, are reached after `steps`. Returns
 * true once the route is complete. `route` starts zeroed. */
static inline bool signals_route_note(signals_route *route, const signals_window *window,
                                      uint32_t steps, const uint32_t rows[3])
{
    enum { CENTRE_BIT = 1 << 4 };
    uint32_t square = 0;
    for (uint32_t row = 0; row < 3; row++) {
        square |= (uint32_t)((uint64_t)rows[row] << 1 >> window->end.q & 7) << (3 * row);
    }
    if ((square & CENTRE_BIT) == 0 && steps > SIGNALS_REACH) {
        *route = (signals_route){.steps = SIGNALS_NO_PATH};
        return true;
    }
    *route = (signals_route){.steps = steps, .nearer = route->no_further, .no_further = square};
    return (square & CENTRE_BIT) != 0;
}

#endif
