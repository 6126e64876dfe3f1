/* The land in the table `rasters`. */
#ifndef SIM_WORLD_RASTERS_H
#define SIM_WORLD_RASTERS_H

#include <sqlite3.h>

#include "sim/core/error.h"
#include "sim/settlers/land.h"

bool rasters_store(sqlite3 *database, const world_land *land);

/* Fills the allocated rasters of `land`, and checks every value that is later used as an index. */
bool rasters_load(sqlite3 *database, world_land *land, sim_error *error);

#endif
