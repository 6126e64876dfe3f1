/* A* in a window around the two ends, which is widened until a way is found. */
#include "sim/settlers/router.h"

#include <stdlib.h>

#include "sim/core/fixed.h"
#include "sim/settlers/heap.h"
#include "sim/settlers/noise.h"
#include "sim/settlers/ways.h"

enum {
    STEP = 16,     /* the length of an average cell */
    PLAIN = 16,    /* the effort of a unit of length over easy ground */
    GUESSED = 13,  /* and what the search expects of the way still to go */
    CLOSED = 0x80, /* in `arrival` */
    IMPASSABLE = 0
};

typedef struct window {
    const world_land *land;
    uint32_t from;
    uint32_t to;
    bool by_sea;
    int32_t left;
    int32_t top;
    uint32_t width;
    uint32_t height;
    uint32_t lengths[LAND_DIRECTIONS];
    uint32_t cell_cm;
    uint32_t *cost;   /* zero until reached */
    uint8_t *arrival; /* the direction of the last step */
} window;

static uint32_t sailing_effort(const window *view, uint32_t cell, uint32_t next)
{
    enum { INSHORE = 2 * PLAIN };
    const world_land *land = view->land;
    if (next == view->to) {
        return cell == view->from ? IMPASSABLE : PLAIN;
    }
    if (land->biome[next] != BIOME_SEA) {
        return IMPASSABLE;
    }
    return land_is_coast(land, next) ? INSHORE : GUESSED;
}

/* Nobody slips between two corners of water, so every crossing lies in a cell of the path. */
static bool cuts_a_corner(const world_land *land, uint32_t cell, uint32_t direction)
{
    const uint32_t left = land_neighbour(land, cell, direction - 1);
    const uint32_t right = land_neighbour(land, cell, (direction + 1) % LAND_DIRECTIONS);
    return (biome_is_water(land->biome[left]) || land_is_river(land, left)) &&
           (biome_is_water(land->biome[right]) || land_is_river(land, right));
}

static uint32_t walking_effort(const window *view, uint32_t cell, uint32_t direction)
{
    enum { EASY_SLOPE = 40, STEEPEST = 40 * PLAIN, FORDING = 3 * PLAIN, CM_A_STEP = 40, WHIM = 8 };
    static const uint8_t ground[BIOME_COUNT] = {
        [BIOME_LAKE] = 120,  [BIOME_MARSH] = 40, [BIOME_MEADOW] = 16, [BIOME_HEATH] = 17,
        [BIOME_MOOR] = 21,   [BIOME_SCRUB] = 18, [BIOME_FOREST] = 19, [BIOME_SAVANNAH] = 16,
        [BIOME_DESERT] = 22, [BIOME_ROCK] = 32,  [BIOME_SNOW] = 48,   [BIOME_PASTURE] = 16,
        [BIOME_FIELD] = 16,  [BIOME_TOWN] = 16};
    static const uint8_t worn[WAY_COUNT] = {[WAY_PATH] = 13, [WAY_TRACK] = 11, [WAY_ROAD] = 9};
    const world_land *land = view->land;
    const uint32_t next = land_neighbour(land, cell, direction);
    if (land->biome[next] == BIOME_SEA ||
        (direction % 2 == 1 && cuts_a_corner(land, cell, direction))) {
        return IMPASSABLE;
    }
    const uint64_t run = 1 + (uint64_t)view->cell_cm * view->lengths[direction] / STEP;
    const uint64_t slope =
        (uint64_t)sim_magnitude(land->altitude[next] - land->altitude[cell]) * 1000 / run;
    const uint32_t climb = (uint32_t)sim_clamp(
        (int64_t)(slope * slope * PLAIN / (EASY_SLOPE * EASY_SLOPE * 2)), 0, STEEPEST);
    if ((land->ways[cell] >> direction & 1) != 0) {
        return worn[way_of_wear(land->wear[next])] + climb / 2;
    }
    uint32_t effort = ground[land->biome[next]] + climb + noise_hash(0, next, 0) % WHIM;
    if (land_is_river(land, next) && land->ways[next] == 0) {
        effort += FORDING + land_river_width_cm(land, next) / CM_A_STEP;
    }
    return effort;
}

static uint32_t guess(const window *view, int32_t x, int32_t y)
{
    const uint64_t east =
        sim_magnitude(x - (int32_t)(view->to % view->land->width)) * view->lengths[0];
    const uint64_t south =
        sim_magnitude(y - (int32_t)(view->to / view->land->width)) * view->lengths[2];
    /* At sea any way will do, so the search presses on instead of proving it the best. */
    return sim_isqrt(east * east + south * south) * (view->by_sea ? GUESSED + 2 : GUESSED);
}

static uint32_t index_in(const window *view, uint32_t cell)
{
    return (cell / view->land->width - (uint32_t)view->top) * view->width +
           cell % view->land->width - (uint32_t)view->left;
}

static void expand(window *view, cost_heap *heap, uint32_t index)
{
    const uint32_t column = index % view->width;
    const uint32_t row = index / view->width;
    const uint32_t cell =
        (row + (uint32_t)view->top) * view->land->width + column + (uint32_t)view->left;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        const uint32_t x = (uint32_t)((int32_t)column + land_step_x[direction]);
        const uint32_t y = (uint32_t)((int32_t)row + land_step_y[direction]);
        const uint32_t next = y * view->width + x;
        if (x >= view->width || y >= view->height || view->arrival[next] >= CLOSED) {
            continue;
        }
        const uint32_t effort =
            view->by_sea ? sailing_effort(view, cell, land_neighbour(view->land, cell, direction))
                         : walking_effort(view, cell, direction);
        const uint32_t cost = (uint32_t)sim_clamp(
            view->cost[index] + (int64_t)effort * view->lengths[direction], 1, INT32_MAX);
        if (effort != IMPASSABLE && (view->cost[next] == 0 || cost < view->cost[next])) {
            view->cost[next] = cost;
            view->arrival[next] = (uint8_t)direction;
            cost_heap_push(
                heap, cost + guess(view, (int32_t)x + view->left, (int32_t)y + view->top), next);
        }
    }
}

static uint32_t step_back(const window *view, uint32_t cell)
{
    return land_neighbour(view->land, cell,
                          land_opposite(view->arrival[index_in(view, cell)] % LAND_DIRECTIONS));
}

static router_result trace_back(const window *view, cell_path *path)
{
    path->count = 1;
    for (uint32_t cell = view->to; cell != view->from; cell = step_back(view, cell)) {
        path->count++;
    }
    path->cells = malloc(path->count * sizeof *path->cells);
    if (path->cells == NULL) {
        return ROUTE_NO_MEMORY;
    }
    path->cells[path->count - 1] = view->to;
    for (uint32_t index = path->count - 1; index > 0; index--) {
        path->cells[index - 1] = step_back(view, path->cells[index]);
    }
    return ROUTE_FOUND;
}

static router_result search(window *view, cell_path *path)
{
    const size_t cells = (size_t)view->width * view->height;
    const uint32_t goal = index_in(view, view->to);
    cost_heap heap = {0};
    router_result result = ROUTE_NO_MEMORY;
    view->cost = calloc(cells, sizeof *view->cost);
    view->arrival = calloc(cells, sizeof *view->arrival);
    if (view->cost != NULL && view->arrival != NULL) {
        uint32_t estimate = 0;
        uint32_t index = index_in(view, view->from);
        cost_heap_push(&heap, 0, index);
        while (view->arrival[goal] < CLOSED && cost_heap_pop(&heap, &estimate, &index)) {
            if (view->arrival[index] < CLOSED) {
                view->arrival[index] |= CLOSED;
                expand(view, &heap, index);
            }
        }
        if (!heap.failed) {
            result = view->arrival[goal] >= CLOSED ? trace_back(view, path) : ROUTE_IMPOSSIBLE;
        }
    }
    cost_heap_free(&heap);
    free(view->cost);
    free(view->arrival);
    return result;
}

router_result router_find(const world_land *land, uint32_t from, uint32_t to, bool by_sea,
                          cell_path *path)
{
    enum { LEAST_MARGIN = 6, LONGEST_STEP = 16 * STEP };
    window view = {.land = land, .from = from, .to = to, .by_sea = by_sea};
    const uint32_t cell_mm = land_cell_mm(land);
    view.cell_cm = cell_mm / 10;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        view.lengths[direction] = (uint32_t)sim_clamp(
            ((int64_t)land_step_mm(land, direction) * STEP + cell_mm / 2) / cell_mm, 1,
            LONGEST_STEP);
    }
    const int32_t xs[2] = {(int32_t)(from % land->width), (int32_t)(to % land->width)};
    const int32_t ys[2] = {(int32_t)(from / land->width), (int32_t)(to / land->width)};
    *path = (cell_path){0};
    for (int32_t margin = LEAST_MARGIN + sim_max(abs(xs[0] - xs[1]), abs(ys[0] - ys[1])) / 2;;
         margin *= 3) {
        view.left = sim_max(sim_min(xs[0], xs[1]) - margin, 0);
        view.top = sim_max(sim_min(ys[0], ys[1]) - margin, 0);
        view.width = (uint32_t)(sim_min(sim_max(xs[0], xs[1]) + margin + 1, (int32_t)land->width) -
                                view.left);
        view.height =
            (uint32_t)(sim_min(sim_max(ys[0], ys[1]) + margin + 1, (int32_t)land->height) -
                       view.top);
        const router_result result = search(&view, path);
        if (result != ROUTE_IMPOSSIBLE ||
            (view.width == land->width && view.height == land->height)) {
            return result;
        }
    }
}
