/* Lookups of one type. A few emitters get a search each, and a crowd shares floods from the tile;
 * both find the same paths, so the choice never shows in a result. */
#include "sim/signals/field.h"

#include "sim/signals/pulses.h"

#include <stdlib.h>
#include <string.h>

#if defined(__GNUC__) && !defined(__TINYC__)
#define PREFETCH(address) __builtin_prefetch(address)
#else
#define PREFETCH(address) ((void)(address))
#endif

enum {
    MAX_CELLS = 4,
    /* Past these numbers of emitters, one flood or seven are cheaper than searches. */
    CROWD_FOR_VALUE = 6,
    CROWD_FOR_GRADIENT = 40
};

/* The emitters of one type that may reach a tile or its neighbours, found a handful at a time. */
typedef struct nearby {
    hex tile;
    const signals_bucket *buckets[MAX_CELLS];
    uint32_t bucket_count;
    uint32_t bucket;
    uint32_t entry;
    signals_entry found[CROWD_FOR_GRADIENT + 1];
    uint32_t count;
} nearby;

bool signals_field_init(signals_field *field, int32_t side, uint32_t type_count, sim_simd simd)
{
    *field = (signals_field){.paths = signals_paths_choose(simd)};
    field->kernel = malloc(sizeof *field->kernel);
    if (field->kernel == NULL) {
        return false;
    }
    signals_kernel_init(field->kernel);
    return signals_map_init(&field->map, side) &&
           signals_emitters_init(&field->emitters, side, type_count);
}

void signals_field_free(signals_field *field)
{
    signals_emitters_free(&field->emitters);
    signals_map_free(&field->map);
    free(field->kernel);
    *field = (signals_field){0};
}

bool signals_field_switch(signals_field *field, uint32_t type, hex tile, bool on)
{
    return signals_emitters_switch(&field->emitters, field->kernel, tile, type, on, field->now);
}

static uint32_t cell_of(const signals_field *field, int32_t coordinate)
{
    const int32_t last = field->map.side - 1;
    const int32_t inside = coordinate < last ? coordinate : last;
    return inside < 0 ? 0 : (uint32_t)inside / SIGNALS_CELL_SIDE;
}

/* Finds the next handful, and returns whether there were any. */
static bool nearby_next(nearby *near, const signals_field *field)
{
    uint32_t count = 0;
    for (; near->bucket < near->bucket_count; near->bucket++) {
        const signals_bucket *bucket = near->buckets[near->bucket];
        uint32_t entry = near->entry;
        for (; entry < bucket->count && count <= CROWD_FOR_GRADIENT; entry++) {
            near->found[count] = bucket->entries[entry];
            count += hex_steps(hex_minus(near->tile, near->found[count].tile)) <= SIGNALS_REACH + 1;
        }
        near->entry = entry < bucket->count ? entry : 0;
        if (entry < bucket->count) {
            break;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        const signals_emitter *emitter = &field->emitters.rows[near->found[i].row];
        PREFETCH(emitter);
        PREFETCH(&emitter->batches[SIGNALS_BATCHES - 1].rate);
        PREFETCH(&field->map.ground[signals_map_index(&field->map, near->found[i].tile)]);
    }
    near->count = count;
    return count != 0;
}

/* Finds the first handful. A wall has none. */
static void nearby_start(nearby *near, const signals_field *field, uint32_t type, hex tile)
{
    near->tile = tile;
    near->bucket_count = 0;
    near->bucket = 0;
    near->entry = 0;
    near->count = 0;
    if (!signals_map_open(&field->map, tile)) {
        return;
    }
    const int32_t reach = SIGNALS_REACH + 1;
    const uint32_t last_q = cell_of(field, tile.q + reach);
    const uint32_t last_r = cell_of(field, tile.r + reach);
    for (uint32_t r = cell_of(field, tile.r - reach); r <= last_r; r++) {
        for (uint32_t q = cell_of(field, tile.q - reach); q <= last_q; q++) {
            const signals_bucket *bucket = signals_emitters_bucket(&field->emitters, type, q, r);
            PREFETCH(bucket->entries);
            near->buckets[near->bucket_count++] = bucket;
        }
    }
    nearby_next(near, field);
}

/* What the emitters give one tile. */
typedef struct reading {
    uint64_t sum;
    uint64_t most; /* from one that is on */
    hex strongest;
} reading;

static bool comes_first(hex left, hex right)
{
    return left.r != right.r ? left.r < right.r : left.q < right.q;
}

static void read_emitter(reading *result, const signals_field *field, uint32_t row, hex tile,
                         uint32_t steps)
{
    const signals_emitter *emitter = &field->emitters.rows[row];
    const uint64_t value = signals_emitter_gives(field, emitter, tile, steps);
    result->sum += value;
    if (signals_emitter_on(emitter) &&
        (value > result->most ||
         (value == result->most && comes_first(emitter->tile, result->strongest)))) {
        result->most = value;
        result->strongest = emitter->tile;
    }
}

static reading read_crowd(const signals_field *field, nearby *near)
{
    reading result = {0};
    signals_flood flood;
    signals_flood_from(field->paths, &field->map, near->tile, &flood);
    do {
        for (uint32_t i = 0; i < near->count; i++) {
            const signals_entry entry = near->found[i];
            const uint32_t steps = signals_flood_steps(&flood, hex_minus(entry.tile, near->tile));
            read_emitter(&result, field, entry.row, near->tile, steps);
        }
    } while (nearby_next(near, field));
    return result;
}

static reading read_tile(const signals_field *field, uint32_t type, hex tile)
{
    nearby near;
    nearby_start(&near, field, type, tile);
    if (near.count > CROWD_FOR_VALUE) {
        return read_crowd(field, &near);
    }
    reading result = {0};
    for (uint32_t i = 0; i < near.count; i++) {
        const signals_entry entry = near.found[i];
        const signals_route route = signals_find_route(field->paths, &field->map, entry.tile, tile);
        read_emitter(&result, field, entry.row, tile, route.steps);
    }
    return result;
}

uint64_t signals_field_value(const signals_field *field, uint32_t type, hex tile)
{
    return signals_sensed(field, tile, read_tile(field, type, tile).sum);
}

bool signals_field_strongest(const signals_field *field, uint32_t type, hex tile, hex *source)
{
    const reading result = read_tile(field, type, tile);
    *source = result.strongest;
    return result.most != 0;
}

/* Adds one emitter's signal on the tile and its neighbours. On a wall it means nothing. */
static void sense_emitter(const signals_field *field, signals_entry entry, hex tile,
                          uint64_t sums[HEX_AROUND])
{
    const signals_route route = signals_find_route(field->paths, &field->map, entry.tile, tile);
    const hex offset = hex_minus(tile, entry.tile);
    signals_pulses pulses;
    signals_pulses_init(&pulses, field, &field->emitters.rows[entry.row]);
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        sums[direction] +=
            signals_pulses_at(&pulses, field->kernel, hex_neighbour(offset, direction),
                              signals_route_steps(route, direction));
    }
}

void signals_field_sense(const signals_field *field, uint32_t type, hex tile,
                         uint64_t values[HEX_AROUND])
{
    nearby near;
    nearby_start(&near, field, type, tile);
    if (near.count > CROWD_FOR_GRADIENT) {
        for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
            values[direction] = signals_field_value(field, type, hex_neighbour(tile, direction));
        }
        return;
    }
    memset(values, 0, HEX_AROUND * sizeof *values);
    for (uint32_t i = 0; i < near.count; i++) {
        sense_emitter(field, near.found[i], tile, values);
    }
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        values[direction] =
            signals_sensed(field, hex_neighbour(tile, direction), values[direction]);
    }
}

uint32_t signals_uphill(const uint64_t values[HEX_AROUND])
{
    uint32_t best = HEX_HERE;
    uint64_t most = values[HEX_HERE];
    for (uint32_t direction = 0; direction < HEX_DIRECTIONS; direction++) {
        best = values[direction] > most ? direction : best;
        most = values[direction] > most ? values[direction] : most;
    }
    return best;
}

uint32_t signals_field_toward(const signals_field *field, hex source, hex tile)
{
    if (hex_steps(hex_minus(source, tile)) > SIGNALS_REACH) {
        return HEX_HERE;
    }
    const signals_route route = signals_find_route(field->paths, &field->map, source, tile);
    uint32_t best = HEX_HERE;
    uint32_t least = UINT32_MAX;
    for (uint32_t direction = 0; direction < HEX_DIRECTIONS; direction++) {
        const uint32_t square = hex_square(hex_minus(source, hex_neighbour(tile, direction)));
        if (signals_route_steps(route, direction) < route.steps && square < least) {
            best = direction;
            least = square;
        }
    }
    return best;
}
