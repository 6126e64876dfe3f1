/* The layout of world.sqlite, which docs/world.md describes. */
#ifndef SIM_WORLD_SCHEMA_H
#define SIM_WORLD_SCHEMA_H

#include <stddef.h>

enum {
    WORLD_APPLICATION_ID = 0x52544B57, /* "RTKW", in SQLite's header */
    WORLD_SCHEMA_VERSION = 1
};

/* One statement a table, and then null. */
extern const char *const world_schema[];

#endif
