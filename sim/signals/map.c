/* Keeps the ground and its bitboard in step. */
#include "sim/signals/map.h"

#include <stdlib.h>

/* The margin on the west, the last part strip, and what a flood reads past it. */
enum { SPARE_STRIPS = 4 };

bool signals_map_init(signals_map *map, int32_t side)
{
    *map = (signals_map){.side = side, .strip_rows = (size_t)side + 2 * (size_t)SIGNALS_STRIP_BITS};
    const size_t strip_count = (size_t)side / SIGNALS_STRIP_BITS + SPARE_STRIPS;
    map->ground = malloc(signals_map_tiles(map));
    map->strips = calloc(strip_count * map->strip_rows, sizeof *map->strips);
    if (map->ground == NULL || map->strips == NULL) {
        return false;
    }
    for (int32_t r = 0; r < side; r++) {
        for (int32_t q = 0; q < side; q++) {
            signals_map_set(map, hex_at(q, r), SIGNALS_PLAIN);
        }
    }
    return true;
}

void signals_map_free(signals_map *map)
{
    free(map->ground);
    free(map->strips);
    *map = (signals_map){0};
}

void signals_map_set(signals_map *map, hex tile, signals_ground ground)
{
    uint32_t *word = &map->strips[signals_map_word(map, tile)];
    const uint32_t bit = UINT32_C(1) << signals_map_bit(tile);
    *word = ground == SIGNALS_WALL ? *word & ~bit : *word | bit;
    map->ground[signals_map_index(map, tile)] = (uint8_t)ground;
}
