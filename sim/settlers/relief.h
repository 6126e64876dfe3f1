/* What a world is proved from: heights, read from a map or grown as a fractal. */
#ifndef SIM_SETTLERS_RELIEF_H
#define SIM_SETTLERS_RELIEF_H

#include "sim/core/error.h"
#include "sim/core/pool.h"
#include "sim/settlers/world.h"

typedef struct world_relief {
    uint32_t width;
    uint32_t height;
    uint32_t cell_width_mm;
    uint32_t cell_height_mm;
    uint32_t step_cm;     /* between two heights that the map can tell apart */
    uint32_t surveyed_mm; /* the cell that the heights were measured at, before any resampling */
    int32_t *altitude;    /* centimetres; zero or less is water */
    uint16_t *rain;       /* millimetres a year, or null to derive it from wind and relief */
    world_place place;
} world_relief;

void relief_free(world_relief *relief);

/* Whether a map of this shape is within the limits of land.h. */
bool relief_check_size(uint64_t width, uint64_t height, sim_error *error);

/* Checks the size, the cells and the heights, and that the map is neither flat nor all sea. */
bool relief_check(const world_relief *relief, sim_error *error);

/* Grows an island. One seed gives much the same island at any number of cells. */
bool relief_fractal(world_relief *relief, uint32_t width, uint32_t height, uint32_t cell_mm,
                    uint64_t seed, sim_pool *pool, sim_error *error);

/* Replaces the cells by square ones of `cell_mm`, with fractal detail where the land is rough. */
bool relief_resample(world_relief *relief, uint32_t cell_mm, uint64_t seed, sim_pool *pool,
                     sim_error *error);

#endif
