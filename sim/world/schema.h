/* The layout of world.sqlite, which sim/docs/world.md describes. */
#ifndef SIM_WORLD_SCHEMA_H
#define SIM_WORLD_SCHEMA_H

#include <sqlite3.h>
#include <stdbool.h>
#include <stddef.h>

enum {
    WORLD_APPLICATION_ID = 0x52544B57, /* "RTKW", in SQLite's header */
    WORLD_SCHEMA_VERSION = 1
};

/* The rows of the table `meta`. */
typedef enum world_meta {
    META_SEED,
    META_GENERATIONS,
    META_WIDTH,
    META_HEIGHT,
    META_CELL_WIDTH,
    META_CELL_HEIGHT,
    META_RIVER_DISCHARGE,
    META_WEST,
    META_NORTH,
    META_STEP_X,
    META_STEP_Y,
    META_COUNT
} world_meta;

extern const char *const world_meta_keys[META_COUNT];

/* The statements that make an empty database, and then null. */
extern const char *const world_schema[];

/* Opens a file that may be a stranger's, so none of its views or triggers will run. Close
 * `database` also on failure. */
bool world_open_database(const char *path, int flags, sqlite3 **database);

#endif
