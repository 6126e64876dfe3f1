/* The ground: a rhombus of hexagons, each plain, a wall or a modifier. */
#ifndef SIM_SIGNALS_MAP_H
#define SIM_SIGNALS_MAP_H

#include "sim/signals/hex.h"

#include <stddef.h>

typedef enum signals_ground {
    SIGNALS_PLAIN,
    SIGNALS_WALL,
    SIGNALS_BOOST,
    SIGNALS_DAMP,
    SIGNALS_GROUND_KINDS
} signals_ground;

enum {
    SIGNALS_MAX_SIDE = 1000,
    SIGNALS_STRIP_BITS = 32, /* columns in a strip, and the margin of walls around the strips */
    SIGNALS_GAIN_BITS = 1,   /* fraction bits of a gain */
    SIGNALS_MAX_GAIN = 4
};

typedef struct signals_map {
    int32_t side;
    uint8_t *ground; /* signals_ground, a row of tiles after another */

    /* Derived: a bit for each tile that is not a wall. A strip keeps its rows together, so that a
     * search reads a few cache lines. */
    uint32_t *strips;
    size_t strip_rows;
} signals_map;

/* All plain. Returns false without memory; the map can be freed either way. */
bool signals_map_init(signals_map *map, int32_t side);
void signals_map_free(signals_map *map);

void signals_map_set(signals_map *map, hex tile, signals_ground ground);

static inline size_t signals_map_tiles(const signals_map *map)
{
    return (size_t)map->side * (size_t)map->side;
}

static inline bool signals_map_holds(const signals_map *map, hex tile)
{
    return (uint32_t)tile.q < (uint32_t)map->side && (uint32_t)tile.r < (uint32_t)map->side;
}

static inline size_t signals_map_index(const signals_map *map, hex tile)
{
    return (size_t)tile.r * (size_t)map->side + (size_t)tile.q;
}

static inline hex signals_map_tile(const signals_map *map, size_t index)
{
    return hex_at((int32_t)(index % (size_t)map->side), (int32_t)(index / (size_t)map->side));
}

/* Beyond the edge all is wall. */
static inline signals_ground signals_map_ground(const signals_map *map, hex tile)
{
    if (!signals_map_holds(map, tile)) {
        return SIGNALS_WALL;
    }
    return (signals_ground)map->ground[signals_map_index(map, tile)];
}

static inline bool signals_map_open(const signals_map *map, hex tile)
{
    return signals_map_ground(map, tile) != SIGNALS_WALL;
}

/* What a tile does to the signals given off on it, and again to those sensed on it. */
static inline uint32_t signals_map_gain(const signals_map *map, hex tile)
{
    static const uint8_t gains[SIGNALS_GROUND_KINDS] = {
        [SIGNALS_PLAIN] = 2, [SIGNALS_WALL] = 0, [SIGNALS_BOOST] = 4, [SIGNALS_DAMP] = 1};
    return gains[signals_map_ground(map, tile)];
}

/* The index in `strips` of a tile's word, and its bit there. The tile may lie in the margin. */
static inline size_t signals_map_word(const signals_map *map, hex tile)
{
    const size_t strip = (size_t)(tile.q + SIGNALS_STRIP_BITS) / SIGNALS_STRIP_BITS;
    return strip * map->strip_rows + (size_t)(tile.r + SIGNALS_STRIP_BITS);
}

static inline uint32_t signals_map_bit(hex tile)
{
    return (uint32_t)(tile.q + SIGNALS_STRIP_BITS) % SIGNALS_STRIP_BITS;
}

#endif
