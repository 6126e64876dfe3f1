/* The land between the cells' centres, for survey.c. Positions are centimetres from the top left,
 * and may lie off the map. */
#ifndef SIM_SETTLERS_GROUND_H
#define SIM_SETTLERS_GROUND_H

#include "sim/settlers/world.h"

#define GROUND_FAR INT64_MAX

typedef struct ground_point {
    int64_t x;
    int64_t y;
} ground_point;

ground_point ground_centre(const world_land *land, uint32_t cell);
int64_t ground_distance(ground_point a, ground_point b);

/* Mixes the cells around a point, with noise so that no border follows the grid. Fills in
 * percentages and returns the biome that wins; at a cell's centre that is its own. */
land_biome ground_blend(const world_land *land, uint32_t seed, ground_point point,
                        uint8_t blend[BIOME_COUNT]);

int32_t ground_altitude(const world_land *land, uint32_t seed, ground_point point);

/* Centimetres to the nearest edge of each thing: negative within it, or GROUND_FAR. */
typedef struct ground_nearest {
    int64_t river;
    int64_t road;
    world_way way;
    int64_t shore;
    land_biome water; /* beyond that shore */
} ground_nearest;

/* Finds the rivers and roads that are near enough to touch the point's surroundings. */
ground_nearest ground_look_around(const world_land *land, uint32_t seed, ground_point point);

/* Searches as far as it takes to find the nearest road and the nearest water of any kind. */
ground_nearest ground_search(const world_land *land, uint32_t seed, ground_point point);

#endif
