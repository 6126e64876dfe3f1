/* The land of a world: one value a cell in each of several rasters, row by row from the top left.
 * A cell's index is y * width + x. */
#ifndef SIM_SETTLERS_LAND_H
#define SIM_SETTLERS_LAND_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Stands for "no such row" wherever an index is expected. */
#define WORLD_NONE UINT32_MAX

enum {
    LAND_MIN_SIDE = 8,
    LAND_MAX_SIDE = 32768,
    LAND_MAX_CELLS = 160000000,
    LAND_MIN_CELL_MM = 100,
    LAND_MAX_CELL_MM = 20000000,
    LAND_MAX_HEIGHT_CM = 7000000,   /* in a map */
    LAND_MAX_ALTITUDE_CM = 7100000, /* once detail is added */
    LAND_USUAL_RAIN = 16,     /* what a cell with a metre of rain a year adds to `discharge` */
    LAND_NAVIGABLE_CM = 3000, /* a river this wide drains about 700 square kilometres */
    LAND_DIRECTIONS = 8,
    LAND_OUTLET = 8 /* in `flow`: the water stays in the sea, or leaves the map here */
};

typedef enum land_biome {
    BIOME_SEA,
    BIOME_LAKE,
    BIOME_MARSH,
    BIOME_MEADOW,
    BIOME_HEATH,
    BIOME_MOOR,
    BIOME_SCRUB,
    BIOME_FOREST,
    BIOME_SAVANNAH,
    BIOME_DESERT,
    BIOME_ROCK,
    BIOME_SNOW,
    BIOME_PASTURE,
    BIOME_FIELD,
    BIOME_TOWN,
    BIOME_COUNT
} land_biome;

typedef struct world_land {
    uint32_t width;
    uint32_t height;
    uint32_t cell_width_mm; /* cells of a map in degrees are not square */
    uint32_t cell_height_mm;
    uint32_t river_discharge; /* a cell with at least this much is a river */
    int32_t *altitude;        /* centimetres above the sea, of the ground or a lake's surface */
    uint8_t *flow;            /* the direction that water leaves by, or LAND_OUTLET */
    uint32_t *discharge;      /* the catchment in cells, each weighted by its rain */
    uint8_t *biome;           /* land_biome */
    uint8_t *ways;            /* bit d is set if a road leads to the neighbour in direction d */
    uint16_t *wear;           /* of the road through the cell, in journeys a year */
} world_land;

/* Direction 0 is east, and they turn clockwise; the odd ones are diagonal. */
static const int8_t land_step_x[LAND_DIRECTIONS] = {1, 1, 0, -1, -1, -1, 0, 1};
static const int8_t land_step_y[LAND_DIRECTIONS] = {0, 1, 1, 1, 0, -1, -1, -1};

static inline size_t land_cells(const world_land *land)
{
    return (size_t)land->width * land->height;
}

static inline bool land_contains(const world_land *land, int64_t x, int64_t y)
{
    return x >= 0 && y >= 0 && x < land->width && y < land->height;
}

static inline bool biome_is_water(uint32_t biome)
{
    return biome <= BIOME_LAKE;
}

static inline uint32_t land_opposite(uint32_t direction)
{
    return direction ^ 4U;
}

/* The neighbour must be on the map. */
static inline uint32_t land_neighbour(const world_land *land, uint32_t cell, uint32_t direction)
{
    return cell +
           (uint32_t)(land_step_y[direction] * (int32_t)land->width + land_step_x[direction]);
}

/* Rivers run on through lakes. */
static inline bool land_is_river(const world_land *land, uint32_t cell)
{
    return land->discharge[cell] >= land->river_discharge && land->biome[cell] != BIOME_SEA;
}

/* Allocates zeroed rasters for the size that is set, keeping any `altitude`. False if there is no
 * memory. */
bool land_allocate(world_land *land);
void land_free(world_land *land);

/* The side of a square as large as a cell. */
uint32_t land_cell_mm(const world_land *land);

/* The distance to the neighbour in a direction. */
uint32_t land_step_mm(const world_land *land, uint32_t direction);

/* The straight line between two cells' centres. */
uint32_t land_metres_between(const world_land *land, uint32_t from, uint32_t to);

/* The direction from a cell to its neighbour, or LAND_OUTLET if the two are not neighbours. */
uint32_t land_direction(const world_land *land, uint32_t from, uint32_t to);

/* Whether a neighbour of the cell is sea. */
bool land_is_coast(const world_land *land, uint32_t cell);

/* How steep the ground is, in thousandths. */
uint32_t land_slope(const world_land *land, uint32_t cell);

/* The greatest river that flows into the cell, or WORLD_NONE. */
uint32_t land_main_inflow(const world_land *land, uint32_t cell);

/* Whether ships can sail a river in the cell or beside it. */
bool land_is_navigable(const world_land *land, uint32_t cell);

/* The width of the river in a cell. */
uint32_t land_river_width_cm(const world_land *land, uint32_t cell);

#endif
