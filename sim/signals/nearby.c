/* Reads the buckets around a tile. On a large map a lookup mostly waits for memory, so what it will
 * need is asked for early. */
#include "sim/signals/nearby.h"

static uint32_t cell_of(const signals_field *field, int32_t coordinate)
{
    const int32_t last = field->map.side - 1;
    const int32_t inside = coordinate < last ? coordinate : last;
    return inside < 0 ? 0 : (uint32_t)inside / SIGNALS_CELL_SIDE;
}

static const signals_bucket no_bucket;

static void find_buckets(const signals_field *field, uint32_t type, hex tile,
                         const signals_bucket *buckets[SIGNALS_NEARBY_CELLS])
{
    const int32_t reach = SIGNALS_REACH + 1;
    const uint32_t west = cell_of(field, tile.q - reach);
    const uint32_t north = cell_of(field, tile.r - reach);
    const bool wide = cell_of(field, tile.q + reach) != west;
    const bool tall = cell_of(field, tile.r + reach) != north;
    const signals_bucket *first = signals_emitters_bucket(&field->emitters, type, west, north);
    const size_t down = field->emitters.cells_across;
    buckets[0] = first;
    buckets[1] = wide ? first + 1 : &no_bucket;
    buckets[2] = tall ? first + down : &no_bucket;
    buckets[3] = wide && tall ? first + down + 1 : &no_bucket;
    SIGNALS_UNROLL
    for (uint32_t i = 0; i < SIGNALS_NEARBY_CELLS; i++) {
        SIGNALS_PREFETCH(buckets[i]);
    }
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

/* hex_steps(offset) <= SIGNALS_REACH + 1, without a branch. */
static uint32_t may_reach(hex source, hex tile)
{
    const uint32_t reach = SIGNALS_REACH + 1;
    const uint32_t q = (uint32_t)(source.q - tile.q) + reach;
    const uint32_t r = (uint32_t)(source.r - tile.r) + reach;
    return (uint32_t)(q <= 2 * reach) & (r <= 2 * reach) & (q + r - reach <= 2 * reach);
}

static void expect_found(const signals_nearby *near, const signals_field *field)
{
    for (uint32_t i = 0; i < near->count; i++) {
        signals_emitter_expect(&field->emitters, near->found[i].row);
        SIGNALS_PREFETCH(&field->map.ground[signals_map_index(&field->map, near->found[i].tile)]);
    }
}

bool signals_nearby_next(signals_nearby *near, const signals_field *field)
{
    const hex tile = near->tile;
    uint32_t count = 0;
    for (; near->bucket < SIGNALS_NEARBY_CELLS; near->bucket++) {
        const signals_entry *entries = near->buckets[near->bucket]->entries;
        const uint32_t end = near->buckets[near->bucket]->count;
        uint32_t entry = near->entry;
        for (; entry < end && count < SIGNALS_HANDFUL; entry++) {
            near->found[count] = entries[entry];
            count += may_reach(entries[entry].tile, tile);
        }
        near->entry = entry < end ? entry : 0;
        if (entry < end) {
            break;
        }
    }
    near->count = count;
    expect_found(near, field);
    return count != 0;
}

/* The usual case, in which no bucket has outgrown its own entries. Reading all of those, used or
 * not, is cheaper than a loop whose length cannot be predicted. */
static bool find_among_few(signals_nearby *near)
{
    const hex tile = near->tile;
    uint32_t count = 0;
    for (uint32_t i = 0; i < SIGNALS_NEARBY_CELLS; i++) {
        const signals_bucket *bucket = near->buckets[i];
        const uint32_t used = bucket->count;
        if (bucket->capacity > SIGNALS_OWN_ENTRIES) {
            return false;
        }
        SIGNALS_UNROLL
        for (uint32_t entry = 0; entry < SIGNALS_OWN_ENTRIES; entry++) {
            near->found[count] = bucket->own[entry];
            count += may_reach(bucket->own[entry].tile, tile) & (entry < used);
        }
    }
    near->count = count;
    return true;
}

void signals_nearby_start(signals_nearby *near, const signals_field *field, uint32_t type, hex tile)
{
    near->tile = tile;
    near->count = 0;
    near->bucket = SIGNALS_NEARBY_CELLS;
    near->entry = 0;
    if (!signals_map_holds(&field->map, tile)) {
        return;
    }
    find_buckets(field, type, tile, near->buckets);
    expect_ground(&field->map, tile);
    if (!signals_map_open(&field->map, tile)) {
        return;
    }
    if (find_among_few(near)) {
        expect_found(near, field);
    } else {
        near->bucket = 0;
        signals_nearby_next(near, field);
    }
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
