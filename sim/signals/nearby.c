/* Reads the buckets around a tile. On a large map a lookup mostly waits for memory, so what it will
 * need is asked for early. */
#include "sim/signals/nearby.h"

static uint32_t cell_of(const signals_field *field, int32_t coordinate)
{
    const int32_t last = field->map.side - 1;
    const int32_t inside = coordinate < last ? coordinate : last;
    return inside < 0 ? 0 : (uint32_t)inside / SIGNALS_CELL_SIDE;
}

/* Returns how many there are. */
static uint32_t find_buckets(const signals_field *field, uint32_t type, hex tile,
                             const signals_bucket *buckets[SIGNALS_NEARBY_CELLS])
{
    const int32_t reach = SIGNALS_REACH + 1;
    const uint32_t west = cell_of(field, tile.q - reach);
    const uint32_t east = cell_of(field, tile.q + reach);
    const uint32_t north = cell_of(field, tile.r - reach);
    const uint32_t south = cell_of(field, tile.r + reach);
    uint32_t count = 0;
    for (uint32_t r = north; r <= south; r++) {
        for (uint32_t q = west; q <= east; q++) {
            buckets[count] = signals_emitters_bucket(&field->emitters, type, q, r);
            SIGNALS_PREFETCH(buckets[count]);
            count++;
        }
    }
    return count;
}

/* The rows of the tile and of its neighbours. */
static void expect_ground(const signals_map *map, hex tile)
{
    const uint8_t *ground = &map->ground[signals_map_index(map, tile)];
    SIGNALS_PREFETCH(ground);
    SIGNALS_PREFETCH(tile.r > 0 ? ground - map->side : ground);
    SIGNALS_PREFETCH(tile.r + 1 < map->side ? ground + map->side : ground);
}

void signals_field_expect(const signals_field *field, uint32_t type, hex tile)
{
    const signals_bucket *buckets[SIGNALS_NEARBY_CELLS];
    find_buckets(field, type, tile, buckets);
    expect_ground(&field->map, tile);
}

bool signals_nearby_next(signals_nearby *near, const signals_field *field)
{
    const hex tile = near->tile;
    uint32_t count = 0;
    for (; near->bucket < near->bucket_count; near->bucket++) {
        const signals_bucket *bucket = near->buckets[near->bucket];
        const signals_entry *entries = bucket->entries;
        const uint32_t end = bucket->count;
        uint32_t entry = near->entry;
        for (; entry < end && count < SIGNALS_HANDFUL; entry++) {
            near->found[count] = entries[entry];
            count += hex_steps(hex_minus(tile, entries[entry].tile)) <= SIGNALS_REACH + 1;
        }
        near->entry = entry < end ? entry : 0;
        if (entry < end) {
            break;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        signals_emitter_expect(&field->emitters, near->found[i].row);
        SIGNALS_PREFETCH(&field->map.ground[signals_map_index(&field->map, near->found[i].tile)]);
    }
    near->count = count;
    return count != 0;
}

void signals_nearby_start(signals_nearby *near, const signals_field *field, uint32_t type, hex tile)
{
    near->tile = tile;
    near->bucket_count = 0;
    if (signals_map_holds(&field->map, tile)) {
        const uint32_t count = find_buckets(field, type, tile, near->buckets);
        expect_ground(&field->map, tile);
        near->bucket_count = signals_map_open(&field->map, tile) ? count : 0;
    }
    near->bucket = 0;
    near->entry = 0;
    signals_nearby_next(near, field);
}

signals_entry signals_nearby_nearest(signals_nearby *near, uint32_t first)
{
    uint32_t nearest = first;
    uint32_t least = UINT32_MAX;
    for (uint32_t i = first; i < near->count; i++) {
        const uint32_t square = hex_square(hex_minus(near->tile, near->found[i].tile));
        nearest = square < least ? i : nearest;
        least = square < least ? square : least;
    }
    const signals_entry entry = near->found[nearest];
    near->found[nearest] = near->found[first];
    near->found[first] = entry;
    return entry;
}
