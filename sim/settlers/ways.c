/* Wear, fords, ferries and bridges. All of it follows from the routes and the land. */
#include "sim/settlers/ways.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/heap.h"

uint32_t ways_next_traffic(uint32_t traffic, uint64_t journeys)
{
    enum { VISITS = 10 };
    return (uint32_t)sim_clamp((int64_t)((2 * (uint64_t)traffic + VISITS + journeys) / 3), 1,
                               MOST_TRAFFIC);
}

bool ways_set_cells(world *w, world_route *route, const cell_path *path)
{
    /* Room is taken in whole blocks, so the count alone says how much there is. */
    enum { BLOCK = 1 << 16 };
    const uint64_t total = (uint64_t)w->route_cell_count + path->count;
    if (total > LAND_MAX_CELLS) {
        return false;
    }
    if (w->route_cells == NULL || total / BLOCK > w->route_cell_count / BLOCK) {
        uint32_t *grown =
            realloc(w->route_cells, (size_t)(total / BLOCK + 1) * BLOCK * sizeof *grown);
        if (grown == NULL) {
            return false;
        }
        w->route_cells = grown;
    }
    memcpy(w->route_cells + w->route_cell_count, path->cells, path->count * sizeof *path->cells);
    route->first_cell = w->route_cell_count;
    route->cell_count = path->count;
    w->route_cell_count = (uint32_t)total;
    int64_t millimetres = 0;
    for (uint32_t index = 1; index < path->count; index++) {
        millimetres += land_step_mm(
            &w->land, land_direction(&w->land, path->cells[index - 1], path->cells[index]));
    }
    route->metres = (uint32_t)sim_clamp(millimetres / 1000, 1, INT32_MAX);
    return true;
}

void ways_mark(world *w, const world_route *route)
{
    const uint32_t *cells = w->route_cells + route->first_cell;
    for (uint32_t index = 1; route->way != WAY_SEA && index < route->cell_count; index++) {
        const uint32_t direction = land_direction(&w->land, cells[index - 1], cells[index]);
        w->land.ways[cells[index - 1]] |= (uint8_t)(1U << direction);
        w->land.ways[cells[index]] |= (uint8_t)(1U << land_opposite(direction));
    }
}

void ways_wear(world *w)
{
    uint16_t *wear = w->land.wear;
    for (uint32_t index = 0; index < w->route_cell_count; index++) {
        wear[w->route_cells[index]] = 0;
    }
    for (const world_route *route = w->routes; route != w->routes + w->route_count; route++) {
        const uint32_t *cells = w->route_cells + route->first_cell;
        for (uint32_t index = 0; route->way != WAY_SEA && index < route->cell_count; index++) {
            wear[cells[index]] =
                (uint16_t)sim_clamp((int64_t)wear[cells[index]] + route->traffic, 1, UINT16_MAX);
        }
    }
}

void ways_grade(world *w)
{
    const uint16_t *wear = w->land.wear;
    for (world_route *route = w->routes; route != w->routes + w->route_count; route++) {
        uint32_t counts[WAY_COUNT] = {0};
        if (route->way == WAY_SEA) {
            continue;
        }
        for (uint32_t index = 0; index < route->cell_count; index++) {
            counts[way_of_wear(wear[w->route_cells[route->first_cell + index]])]++;
        }
        route->way = counts[WAY_PATH] * 2 >= route->cell_count  ? WAY_PATH
                     : counts[WAY_ROAD] * 2 > route->cell_count ? WAY_ROAD
                                                                : WAY_TRACK;
    }
}

/* Builders use what lies near: stone in hills and on bare ground, timber among woods, and
 * otherwise brick from the clay of the plain. */
static world_material material_around(const world_land *land, uint32_t cell)
{
    enum { RINGS = 3, RING_METRES = 900, HILLY_CM = 9000, WOODED_PERCENT = 25, STONY_PERCENT = 25 };
    const int64_t stride = 1 + (int64_t)RING_METRES * 1000 / land_cell_mm(land);
    uint32_t samples = 0;
    uint32_t wooded = 0;
    uint32_t stony = 0;
    for (int64_t row = -RINGS; row <= RINGS; row++) {
        for (int64_t column = -RINGS; column <= RINGS; column++) {
            const int64_t x = cell % land->width + column * stride;
            const int64_t y = cell / land->width + row * stride;
            if (!land_contains(land, x, y) || land->biome[y * land->width + x] == BIOME_SEA) {
                continue;
            }
            const uint8_t biome = land->biome[y * land->width + x];
            samples++;
            wooded += biome == BIOME_FOREST;
            stony += biome == BIOME_ROCK || biome == BIOME_MOOR ||
                     land->altitude[y * land->width + x] - land->altitude[cell] > HILLY_CM;
        }
    }
    if (stony * 100 >= samples * STONY_PERCENT) {
        return MATERIAL_STONE;
    }
    return wooded * 100 >= samples * WOODED_PERCENT ? MATERIAL_TIMBER : MATERIAL_BRICK;
}

static void design_bridge(const world_land *land, uint32_t cell, world_crossing *bridge)
{
    enum { RAMP_RUN_A_RISE = 10, CLEARANCE_CM = 120 };
    static const uint32_t longest_span_cm[MATERIAL_COUNT] = {
        [MATERIAL_TIMBER] = 600, [MATERIAL_STONE] = 1400, [MATERIAL_BRICK] = 900};
    bridge->kind = CROSSING_BRIDGE;
    bridge->material = (uint8_t)material_around(land, cell);
    const uint32_t longest = longest_span_cm[bridge->material];
    bridge->arches = (bridge->water_width_cm + longest - 1) / longest;
    bridge->arch_span_cm = (bridge->water_width_cm + bridge->arches - 1) / bridge->arches;
    bridge->deck_height_cm = CLEARANCE_CM + bridge->arch_span_cm / 3;
    bridge->ramp_length_cm = bridge->deck_height_cm * RAMP_RUN_A_RISE;
}

/* Small streams are forded and wide ones ferried, until the traffic pays for a bridge. */
static world_crossing crossing_at(const world_land *land, uint32_t cell)
{
    enum { WIDEST_FORD_CM = 2400, CM_A_JOURNEY = 20 };
    world_crossing crossing = {.x = cell % land->width, .y = cell / land->width};
    crossing.traffic = land->wear[cell];
    if (land->biome[cell] == BIOME_LAKE) {
        crossing.water_width_cm = land_cell_mm(land) / 10;
        crossing.kind = CROSSING_FERRY;
        return crossing;
    }
    crossing.water_width_cm = land_river_width_cm(land, cell);
    crossing.kind = crossing.water_width_cm <= WIDEST_FORD_CM ? CROSSING_FORD : CROSSING_FERRY;
    if (crossing.traffic >= 2 * TRACK_WEAR + crossing.water_width_cm / CM_A_JOURNEY) {
        design_bridge(land, cell, &crossing);
    }
    return crossing;
}

/* Lists the cell with the most water in each wet stretch of each land route. */
static size_t find_wet_stretches(const world *w, uint64_t *found)
{
    const world_land *land = &w->land;
    size_t count = 0;
    for (const world_route *route = w->routes; route != w->routes + w->route_count; route++) {
        bool wading = false;
        for (uint32_t index = 0; route->way != WAY_SEA && index < route->cell_count; index++) {
            const uint32_t cell = w->route_cells[route->first_cell + index];
            const bool wet = land->biome[cell] == BIOME_LAKE || land_is_river(land, cell);
            if (wet && !wading) {
                found[count++] = cell;
            } else if (wet && land->discharge[cell] > land->discharge[found[count - 1]]) {
                found[count - 1] = cell;
            }
            wading = wet;
        }
    }
    return count;
}

bool ways_build_crossings(world *w)
{
    uint64_t *cells = malloc(((size_t)w->route_cell_count + 1) * sizeof *cells);
    if (cells == NULL) {
        return false;
    }
    const size_t count = find_wet_stretches(w, cells);
    qsort(cells, count, sizeof *cells, compare_packed_keys);
    world_crossing *crossings = realloc(w->crossings, (count + 1) * sizeof *crossings);
    if (crossings != NULL) {
        w->crossings = crossings;
        w->crossing_count = 0;
        for (size_t index = 0; index < count; index++) {
            if (index == 0 || cells[index] != cells[index - 1]) {
                crossings[w->crossing_count] = crossing_at(&w->land, (uint32_t)cells[index]);
                crossings[w->crossing_count].id = w->crossing_count + 1;
                w->crossing_count++;
            }
        }
    }
    free(cells);
    return crossings != NULL && ways_count_crossings(w);
}

static int compare_cell_with_key(const void *cell, const void *key)
{
    const uint64_t key_cell = *(const uint64_t *)key >> 32;
    return compare_packed_keys(cell, &key_cell);
}

bool ways_count_crossings(world *w)
{
    const world_land *land = &w->land;
    uint64_t *keys = malloc(((size_t)w->crossing_count + 1) * sizeof *keys);
    if (keys == NULL) {
        return false;
    }
    for (uint32_t index = 0; index < w->crossing_count; index++) {
        const world_crossing *crossing = &w->crossings[index];
        keys[index] = (uint64_t)(crossing->y * land->width + crossing->x) << 32 | crossing->kind;
    }
    qsort(keys, w->crossing_count, sizeof *keys, compare_packed_keys);
    for (world_route *route = w->routes; route != w->routes + w->route_count; route++) {
        memset(route->crossings, 0, sizeof route->crossings);
        for (uint32_t index = 0; route->way != WAY_SEA && index < route->cell_count; index++) {
            const uint64_t cell = w->route_cells[route->first_cell + index];
            if (land->biome[cell] != BIOME_LAKE && !land_is_river(land, (uint32_t)cell)) {
                continue;
            }
            const uint64_t *key =
                bsearch(&cell, keys, w->crossing_count, sizeof *keys, compare_cell_with_key);
            if (key != NULL) {
                route->crossings[(uint32_t)*key]++;
            }
        }
    }
    free(keys);
    return true;
}
