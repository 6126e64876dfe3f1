/* A world's folder, and the guard that keeps proving from overwriting what a person made. */
#ifndef SIM_WORLD_FOLDER_H
#define SIM_WORLD_FOLDER_H

#include "sim/world/outputs.h"

#define WORLD_DATABASE_NAME "world.sqlite"
#define WORLD_BIOMES_NAME "biomes.png"
#define WORLD_LEGEND_NAME "biomes-legend.png"

typedef struct folder_options {
    const char *path;
    uint32_t map_pixels;
    bool force; /* move edited files into a backup folder, where it would otherwise refuse */
    sim_pool *pool;
} folder_options;

/* Refuses if writing would lose an edit. `input`, unless null, must not be one of the outputs. */
bool folder_check(const folder_options *folder, const char *input, sim_error *error);

/* Writes all the files, or on failure none. `backup` is where edits were moved to, or empty. */
bool folder_write(const folder_options *folder, const world *w, char backup[FILE_PATH_SIZE],
                  sim_error *error);

/* Writes again the files that only show the world: the map and the roads. */
bool folder_redraw(const folder_options *folder, const world *w, sim_error *error);

/* Whether `path` is a file that a world is loaded from. */
bool folder_holds_source(const char *folder, const char *path);

#endif
