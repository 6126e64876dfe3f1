/* The land's memory, and measures taken on it. */
#include "sim/settlers/land.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"

bool land_allocate(world_land *land)
{
    const size_t cells = land_cells(land);
    if (land->altitude == NULL) {
        land->altitude = calloc(cells, sizeof *land->altitude);
    }
    land->flow = calloc(cells, sizeof *land->flow);
    land->discharge = calloc(cells, sizeof *land->discharge);
    land->biome = calloc(cells, sizeof *land->biome);
    land->ways = calloc(cells, sizeof *land->ways);
    land->wear = calloc(cells, sizeof *land->wear);
    return land->altitude && land->flow && land->discharge && land->biome && land->ways &&
           land->wear;
}

void land_free(world_land *land)
{
    free(land->altitude);
    free(land->flow);
    free(land->discharge);
    free(land->biome);
    free(land->ways);
    free(land->wear);
    memset(land, 0, sizeof *land);
}

uint32_t land_cell_mm(const world_land *land)
{
    return sim_isqrt((uint64_t)land->cell_width_mm * land->cell_height_mm);
}

uint32_t land_metres_between(const world_land *land, uint32_t from, uint32_t to)
{
    const int64_t columns = (int64_t)(from % land->width) - to % land->width;
    const int64_t rows = (int64_t)(from / land->width) - to / land->width;
    const int64_t east = columns * land->cell_width_mm / 1000;
    const int64_t south = rows * land->cell_height_mm / 1000;
    return sim_isqrt((uint64_t)(east * east + south * south));
}

uint32_t land_direction(const world_land *land, uint32_t from, uint32_t to)
{
    static const uint8_t directions[3][3] = {{5, 6, 7}, {4, LAND_OUTLET, 0}, {3, 2, 1}};
    const uint32_t column = to % land->width - from % land->width + 1;
    const uint32_t row = to / land->width - from / land->width + 1;
    return column < 3 && row < 3 ? directions[row][column] : LAND_OUTLET;
}

bool land_is_coast(const world_land *land, uint32_t cell)
{
    const int64_t x = cell % land->width;
    const int64_t y = cell / land->width;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        if (land_contains(land, x + land_step_x[direction], y + land_step_y[direction]) &&
            land->biome[land_neighbour(land, cell, direction)] == BIOME_SEA) {
            return true;
        }
    }
    return false;
}

bool land_is_navigable(const world_land *land, uint32_t cell)
{
    const int64_t x = cell % land->width;
    const int64_t y = cell / land->width;
    for (int64_t row = y - 1; row <= y + 1; row++) {
        for (int64_t column = x - 1; column <= x + 1; column++) {
            const uint32_t near = (uint32_t)(row * land->width + column);
            if (land_contains(land, column, row) && land_is_river(land, near) &&
                land_river_width_cm(land, near) >= LAND_NAVIGABLE_CM) {
                return true;
            }
        }
    }
    return false;
}

uint32_t land_main_inflow(const world_land *land, uint32_t cell)
{
    const int64_t x = cell % land->width;
    const int64_t y = cell / land->width;
    uint32_t greatest = WORLD_NONE;
    for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction++) {
        const uint32_t near = land_neighbour(land, cell, direction);
        if (land_contains(land, x + land_step_x[direction], y + land_step_y[direction]) &&
            land->flow[near] == land_opposite(direction) && land_is_river(land, near) &&
            (greatest == WORLD_NONE || land->discharge[near] > land->discharge[greatest])) {
            greatest = near;
        }
    }
    return greatest;
}

uint32_t land_river_width_cm(const world_land *land, uint32_t cell)
{
    /* A river is about a metre wide for each kilometre of the side of its catchment. */
    enum { NARROWEST_CM = 100, MM_OF_SIDE_A_CM = 9000 };
    const uint64_t side_mm =
        (uint64_t)sim_isqrt((uint64_t)land->discharge[cell] * LAND_USUAL_RAIN) *
        land_cell_mm(land) / LAND_USUAL_RAIN;
    return NARROWEST_CM + (uint32_t)(side_mm / MM_OF_SIDE_A_CM);
}

uint32_t land_slope(const world_land *land, uint32_t cell)
{
    const uint32_t x = cell % land->width;
    const uint32_t y = cell / land->width;
    const int32_t *here = land->altitude + cell;
    const int32_t west = x > 0 ? here[-1] : *here;
    const int32_t east = x + 1 < land->width ? here[1] : *here;
    const int32_t north = y > 0 ? *(here - land->width) : *here;
    const int32_t south = y + 1 < land->height ? here[land->width] : *here;
    /* Centimetres over twice a cell's millimetres, in thousandths. */
    const uint64_t across = (uint64_t)sim_magnitude(east - west) * 5000 / land->cell_width_mm;
    const uint64_t down = (uint64_t)sim_magnitude(south - north) * 5000 / land->cell_height_mm;
    return sim_isqrt(across * across + down * down);
}

uint32_t land_step_mm(const world_land *land, uint32_t direction)
{
    const uint64_t east = land_step_x[direction] != 0 ? land->cell_width_mm : 0;
    const uint64_t south = land_step_y[direction] != 0 ? land->cell_height_mm : 0;
    return sim_isqrt(east * east + south * south);
}
