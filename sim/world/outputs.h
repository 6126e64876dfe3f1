/* The writers of a world's files. Each fills the draft of its output. */
#ifndef SIM_WORLD_OUTPUTS_H
#define SIM_WORLD_OUTPUTS_H

#include "sim/core/pool.h"
#include "sim/settlers/world.h"
#include "sim/world/files.h"

enum { MAP_FEWEST_PIXELS = 400, MAP_MOST_PIXELS = 8000 };

/* The legend of biomes.png, as 0xRRGGBB. */
extern const uint32_t world_biome_colours[BIOME_COUNT];

bool output_rivers(const world *w, const file_output *output, sim_error *error);
bool output_roads(const world *w, const file_output *output, sim_error *error);
bool output_biomes(const world *w, const file_output *output, sim_error *error);
bool output_legend(const world *w, const file_output *output, sim_error *error);
bool output_database(const world *w, const file_output *output, sim_error *error);

/* `pixels` is the map's longer side, or zero to go by the number of cells. */
bool output_map(const world *w, uint32_t pixels, sim_pool *pool, const file_output *output,
                sim_error *error);

/* The square of `metres` a side around a point, as `retick-world at` sees it. */
bool output_close_up(const world *w, uint32_t x, uint32_t y, uint32_t metres, sim_pool *pool,
                     const file_output *output, sim_error *error);

#endif
