/* Loads the routes, and finds new ones for the settlements that were moved or added. */
#include "sim/world/rows.h"

#include <stdlib.h>
#include <string.h>

#include "sim/settlers/ways.h"

enum { MOST_ROUTES = 1000000, NEW_TRAFFIC = 10 };

/* Follows the digits from the route's first settlement. Gives no cells if they do not lead to the
 * second, or leave the route's element. */
static cell_path follow_steps(row_reader *rows, const world_route *route, const char *steps)
{
    const world_land *land = &rows->w->land;
    const size_t count = strlen(steps);
    if (strspn(steps, "01234567") != count) {
        row_fault(rows, "steps must be digits from 0 to 7, or NULL");
        return (cell_path){0};
    }
    cell_path path = {malloc((count + 1) * sizeof *path.cells), 0};
    if (path.cells == NULL) {
        return path;
    }
    uint32_t cell = world_settlement_cell(rows->w, route->from);
    path.cells[path.count++] = cell;
    for (size_t step = 0; step < count; step++) {
        const uint32_t direction = (uint32_t)(steps[step] - '0');
        if (!land_contains(land, (int64_t)(cell % land->width) + land_step_x[direction],
                           (int64_t)(cell / land->width) + land_step_y[direction])) {
            break;
        }
        cell = land_neighbour(land, cell, direction);
        if ((land->biome[cell] == BIOME_SEA) != (route->way == WAY_SEA && step + 1 < count)) {
            break;
        }
        path.cells[path.count++] = cell;
    }
    if (path.count != count + 1 || cell != world_settlement_cell(rows->w, route->to)) {
        free(path.cells);
        return (cell_path){0};
    }
    return path;
}

/* Gives the route `path`, or a new one if that has no cells, and frees it. */
static router_result lay_route(world *w, world_route *route, cell_path path)
{
    router_result result = ROUTE_FOUND;
    if (path.cells == NULL) {
        result = router_find(&w->land, world_settlement_cell(w, route->from),
                             world_settlement_cell(w, route->to), route->way == WAY_SEA, &path);
    }
    if (result == ROUTE_FOUND && !ways_set_cells(w, route, &path)) {
        result = ROUTE_NO_MEMORY;
    }
    if (result == ROUTE_FOUND) {
        ways_mark(w, route);
        w->settlements[route->from].port |= route->way == WAY_SEA;
        w->settlements[route->to].port |= route->way == WAY_SEA;
    }
    free(path.cells);
    return result;
}

static void load_route(row_reader *rows, world_route *route)
{
    world *w = rows->w;
    const id_list settlements = ID_LIST("settlement", w->settlements, w->settlement_count);
    route->id = rows->id;
    route->from = row_reference(rows, settlements);
    route->to = row_reference(rows, settlements);
    route->way = row_word(rows, world_way_names, WAY_COUNT);
    const uint32_t metres = row_skip_null(rows) ? 0 : row_number(rows, 1, INT32_MAX);
    route->traffic = row_number(rows, 0, MOST_TRAFFIC);
    if (route->from == route->to) {
        row_fault(rows, "it must join two different settlements");
    }
    const char *steps = (const char *)sqlite3_column_text(rows->select, rows->column);
    const cell_path path =
        steps != NULL && !rows->failed ? follow_steps(rows, route, steps) : (cell_path){0};
    const bool as_written = path.cells != NULL;
    const router_result result = rows->failed ? ROUTE_FOUND : lay_route(w, route, path);
    if (result == ROUTE_NO_MEMORY) {
        row_fault(rows, "out of memory");
    } else if (result == ROUTE_IMPOSSIBLE) {
        row_fault(rows, "there is no way by %s from '%s' to '%s'",
                  route->way == WAY_SEA ? "sea" : "land",
                  world_text(w, w->settlements[route->from].name),
                  world_text(w, w->settlements[route->to].name));
    }
    route->metres = as_written && metres != 0 ? metres : route->metres;
}

/* `groups` is a union-find forest over the settlements. */
static uint32_t group_of(uint32_t *groups, uint32_t settlement)
{
    while (groups[settlement] != settlement) {
        groups[settlement] = groups[groups[settlement]];
        settlement = groups[settlement];
    }
    return settlement;
}

static bool can_join(const world *w, uint32_t settlement, bool by_sea)
{
    return !by_sea || land_is_coast(&w->land, world_settlement_cell(w, settlement));
}

/* Proposes the shortest route from a settlement of `group` to one outside it. */
static bool propose_route(const world *w, uint32_t *groups, uint32_t group, bool by_sea,
                          world_route *route)
{
    uint32_t least = UINT32_MAX;
    for (uint32_t from = 0; from < w->settlement_count; from++) {
        if (group_of(groups, from) != group || !can_join(w, from, by_sea)) {
            continue;
        }
        for (uint32_t to = 0; to < w->settlement_count; to++) {
            const uint32_t metres = land_metres_between(&w->land, world_settlement_cell(w, from),
                                                        world_settlement_cell(w, to));
            if (metres < least && group_of(groups, to) != group && can_join(w, to, by_sea)) {
                least = metres;
                *route = (world_route){.from = from,
                                       .to = to,
                                       .traffic = NEW_TRAFFIC,
                                       .way = by_sea ? WAY_SEA : WAY_PATH};
            }
        }
    }
    return least != UINT32_MAX;
}

/* Joins the settlement's group to another, by land if it can. */
static void join_group(row_reader *rows, uint32_t *groups, uint32_t settlement)
{
    world *w = rows->w;
    world_route *route = &w->routes[w->route_count];
    const uint32_t group = group_of(groups, settlement);
    for (uint32_t by_sea = 0; by_sea <= 1; by_sea++) {
        if (propose_route(w, groups, group, by_sea, route) &&
            lay_route(w, route, (cell_path){0}) == ROUTE_FOUND) {
            route->id = w->route_count == 0 ? 1 : route[-1].id + 1;
            groups[group] = group_of(groups, route->to);
            w->route_count++;
            return;
        }
    }
    rows->table = "settlements";
    rows->id = w->settlements[settlement].id;
    row_fault(rows,
              "no way leads from '%s' to the nearest settlement; add a row to routes, or move it "
              "to the coast",
              world_text(w, w->settlements[settlement].name));
}

static void join_all_settlements(row_reader *rows, uint32_t *groups)
{
    const world *w = rows->w;
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        groups[index] = index;
    }
    for (uint32_t index = 0; index < w->route_count; index++) {
        const uint32_t joined = group_of(groups, w->routes[index].to);
        groups[group_of(groups, w->routes[index].from)] = joined;
    }
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        while (!rows->failed &&
               group_of(groups, index) != group_of(groups, w->settlements[0].market)) {
            join_group(rows, groups, index);
        }
    }
}

void load_routes(row_reader *rows)
{
    world *w = rows->w;
    w->routes = rows_start(rows, "routes", "from_id, to_id, kind, metres, traffic, steps",
                           sizeof *w->routes, MOST_ROUTES);
    while (rows_next(rows)) {
        load_route(rows, &w->routes[w->route_count++]);
    }
    if (rows->failed) {
        return;
    }
    world_route *grown =
        realloc(w->routes, ((size_t)w->route_count + w->settlement_count) * sizeof *grown);
    uint32_t *groups = calloc(w->settlement_count, sizeof *groups);
    w->routes = grown != NULL ? grown : w->routes;
    if (grown == NULL || groups == NULL) {
        row_fault(rows, "out of memory");
    } else {
        join_all_settlements(rows, groups);
        ways_wear(w);
    }
    free(groups);
}
