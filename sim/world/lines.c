/* Follows `flow` for rivers, and the routes' cells for roads. */
#include "sim/world/lines.h"

#include <stdlib.h>
#include <string.h>

#include "sim/settlers/ways.h"

bool lines_trace_rivers(const world_land *land, line_visitor visit, void *user)
{
    size_t river_cells = 0;
    for (uint32_t cell = 0; cell < land_cells(land); cell++) {
        river_cells += land_is_river(land, cell);
    }
    uint32_t *cells = malloc((river_cells + 1) * sizeof *cells);
    if (cells == NULL) {
        return false;
    }
    for (uint32_t source = 0; source < land_cells(land); source++) {
        if (!land_is_river(land, source) || land_main_inflow(land, source) != WORLD_NONE) {
            continue;
        }
        world_line line = {.cells = cells};
        cells[line.count++] = source;
        for (uint32_t cell = source; land->flow[cell] != LAND_OUTLET;) {
            const uint32_t next = land_neighbour(land, cell, land->flow[cell]);
            cells[line.count++] = next;
            if (!land_is_river(land, next) || land_main_inflow(land, next) != cell) {
                break;
            }
            cell = next;
        }
        if (line.count > 1) {
            visit(user, &line);
        }
    }
    free(cells);
    return true;
}

static bool is_junction(uint8_t ways)
{
    const uint32_t without_first = ways & (ways - 1U);
    return (without_first & (without_first - 1)) != 0;
}

/* `untraced` is a copy of land.ways, from which each step is struck as it is visited. */
static void trace_route(const world *w, const world_route *route, uint8_t *untraced,
                        line_visitor visit, void *user)
{
    const world_land *land = &w->land;
    const uint32_t *cells = w->route_cells + route->first_cell;
    world_line line = {0};
    for (uint32_t index = 1; index < route->cell_count; index++) {
        const uint32_t from = cells[index - 1];
        const uint32_t to = cells[index];
        const uint32_t direction = land_direction(land, from, to);
        const uint32_t wear = land->wear[from] < land->wear[to] ? land->wear[from] : land->wear[to];
        const bool fresh = (untraced[from] >> direction & 1) != 0;
        if (line.count > 0 && (!fresh || is_junction(land->ways[from]))) {
            visit(user, &line);
            line.count = 0;
        }
        if (!fresh) {
            continue;
        }
        if (line.count == 0) {
            line = (world_line){.cells = cells + index - 1, .count = 1};
        }
        line.count++;
        line.traffic = wear > line.traffic ? wear : line.traffic;
        line.way = way_of_wear(line.traffic);
        untraced[from] &= (uint8_t) ~(1U << direction);
        untraced[to] &= (uint8_t) ~(1U << land_opposite(direction));
    }
    if (line.count > 0) {
        visit(user, &line);
    }
}

bool lines_trace_roads(const world *w, line_visitor visit, void *user)
{
    uint8_t *untraced = malloc(land_cells(&w->land));
    if (untraced == NULL) {
        return false;
    }
    memcpy(untraced, w->land.ways, land_cells(&w->land));
    for (uint32_t index = 0; index < w->route_count; index++) {
        if (w->routes[index].way != WAY_SEA) {
            trace_route(w, &w->routes[index], untraced, visit, user);
        }
    }
    free(untraced);
    for (uint32_t index = 0; index < w->route_count; index++) {
        const world_route *route = &w->routes[index];
        if (route->way == WAY_SEA && route->cell_count > 1) {
            visit(user, &(world_line){w->route_cells + route->first_cell, route->cell_count,
                                      WAY_SEA, route->traffic});
        }
    }
    return true;
}
