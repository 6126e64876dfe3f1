/* Gives a grid its meaning: heights above a sea, or rain. */
#ifndef SIM_WORLD_MAPS_INTERPRET_H
#define SIM_WORLD_MAPS_INTERPRET_H

#include "sim/world/maps/grid.h"

/* Zero means default. */
typedef struct map_reading {
    bool invert;
    bool has_sea_level;
    int32_t
        sea_level; /* a value of the grid: this is sea, and so is all that is lower (or higher) */
    uint32_t scale_um; /* micrometres of height to one unit of the file */
    uint32_t cell_mm;
} map_reading;

typedef struct map_findings {
    size_t voids_filled;
    size_t voids_flooded; /* a wide void that reaches the map's edge is taken as sea */
    bool looks_inverted;  /* as it is being read */
    bool cell_guessed;
} map_findings;

/* Takes the grid's values. Free `relief` also on failure. */
bool map_to_relief(map_grid *grid, const map_reading *reading, world_relief *relief,
                   map_findings *findings, sim_error *error);

/* Gives the relief this rain. `scale_um` is of rain a year to one unit of the file, or zero. */
bool map_to_rain(map_grid *grid, uint32_t scale_um, world_relief *relief, map_findings *findings,
                 sim_error *error);

/* Fills each void from its rim. Those that are taken as sea get the value `sea`, unless that is
 * GRID_VOID. */
bool map_fill_voids(map_grid *grid, int32_t sea, map_findings *findings, sim_error *error);

#endif
