/* Loads the folder that `retick-world prove` wrote, with every edit made since. */
#ifndef SIM_WORLD_LOAD_H
#define SIM_WORLD_LOAD_H

#include <sqlite3.h>

#include "sim/core/error.h"
#include "sim/settlers/world.h"

/* Reads world.sqlite and biomes.png, and changes neither. An edit that makes no sense is refused,
 * naming the row or pixel. A settlement that was added or moved gets a route. On success, free
 * `out` with world_free. */
bool world_load(world *out, const char *folder, sim_error *error);

/* The same in steps, for those who add to the database. Close `database` also on failure. */
bool world_open_folder(const char *folder, bool writable, sqlite3 **database, sim_error *error);

/* Without `people`, the households, settlers and quests are neither read nor checked. */
bool world_load_from(world *out, sqlite3 *database, const char *folder, bool people,
                     sim_error *error);

#endif
