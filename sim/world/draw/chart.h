/* map.png while it is being drawn, a layer at a time. */
#ifndef SIM_WORLD_DRAW_CHART_H
#define SIM_WORLD_DRAW_CHART_H

#include "sim/core/pool.h"
#include "sim/settlers/world.h"
#include "sim/world/draw/picture.h"

enum { CHART_PAPER = 0xf6f0e0, CHART_INK = 0x33291f, CHART_RIVER = 0x4f8fbf };

/* The biomes in the map's quieter tints. */
extern const uint32_t chart_tints[BIOME_COUNT];

typedef struct chart {
    const world *w;
    sim_pool *pool;
    picture image; /* the land, and below it the legend */
    int32_t width; /* of the land, in pixels */
    int32_t height;
    float scale_x; /* pixels a cell */
    float scale_y;
    float spacing; /* the usual pixels between two settlements */
    float pen;     /* grows with the picture, from 1 */
} chart;

static inline picture_point chart_grid_point(const chart *map, uint32_t cell)
{
    const uint32_t row = cell / map->w->land.width;
    return (picture_point){((float)(cell % map->w->land.width) + 0.5F) * map->scale_x,
                           ((float)row + 0.5F) * map->scale_y};
}

/* Where a cell is many pixels, all that is drawn is pushed about alike, so that no grid shows. */
picture_point chart_warp(const chart *map, picture_point at);

static inline picture_point chart_point(const chart *map, uint32_t cell)
{
    return chart_warp(map, chart_grid_point(map, cell));
}

/* A crowded map leaves out the lesser places and ways. */
bool chart_shows_rank(const chart *map, world_rank rank);
bool chart_shows_way(const chart *map, world_way way);
bool chart_shows_bridges(const chart *map);

/* Those that return false have run out of memory. */
bool chart_paint_terrain(chart *map);
bool chart_draw_lines(chart *map);
bool chart_mark_places(chart *map);

/* The legend's height in pixels, which is found by drawing it on no picture. */
int32_t chart_draw_legend(chart *map);

/* Marks that the legend shows too. */
void chart_mark_settlement(chart *map, picture_point at, world_rank rank, bool port);
void chart_trace_way(chart *map, const picture_point *points, size_t count, world_way way);
void chart_ink_way(chart *map, world_way way);
void chart_mark_city(chart *map, picture_point at, uint32_t population);
void chart_mark_bridge(chart *map, picture_point at);

enum { CHART_CITY_PEOPLE = 2500 };

static inline bool chart_is_city(const world_settlement *place)
{
    return place->rank == RANK_MARKET_TOWN && place->population >= CHART_CITY_PEOPLE;
}

#endif
