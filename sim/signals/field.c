/* Lookups of one type. Shortcuts here change the work done, and never the result. */
#include "sim/signals/field.h"

#include "sim/signals/nearby.h"
#include "sim/signals/pulses.h"

#include <stdlib.h>

/* For the value alone, more emitters than this share one flood from the tile. */
enum { CROWD = 6 };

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

static signals_route route_from(const signals_field *field, signals_entry entry, hex tile)
{
    return signals_find_route(field->paths, &field->map, entry.tile, tile);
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

static reading read_crowd(const signals_field *field, signals_nearby *near)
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
    } while (signals_nearby_next(near, field));
    return result;
}

static reading read_tile(const signals_field *field, uint32_t type, hex tile)
{
    signals_nearby near;
    signals_nearby_start(&near, field, type, tile);
    if (near.count > CROWD) {
        return read_crowd(field, &near);
    }
    reading result = {0};
    for (uint32_t i = 0; i < near.count; i++) {
        const signals_entry entry = near.found[i];
        const signals_route route = route_from(field, entry, tile);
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

bool signals_field_reaches(const signals_field *field, uint32_t type, hex tile)
{
    signals_nearby near;
    signals_nearby_start(&near, field, type, tile);
    do {
        for (uint32_t i = 0; i < near.count; i++) {
            const signals_entry entry = signals_nearby_nearest(&near, i);
            const uint32_t steps = route_from(field, entry, tile).steps;
            const signals_emitter *emitter = &field->emitters.rows[entry.row];
            if (signals_emitter_on(emitter) &&
                signals_emitter_gives(field, emitter, tile, steps) != 0) {
                return true;
            }
        }
    } while (signals_nearby_next(&near, field));
    return false;
}

/* Adds one emitter's signal on the tile and its neighbours. On a wall it means nothing. */
static void sense_emitter(const signals_field *field, signals_entry entry, hex tile,
                          signals_route route, uint64_t sums[HEX_AROUND])
{
    if (route.steps == SIGNALS_NO_PATH) {
        return;
    }
    signals_pulses pulses;
    signals_pulses_init(&pulses, field, &field->emitters.rows[entry.row]);
    signals_pulses_around(&pulses, field->kernel, hex_minus(tile, entry.tile), route, sums);
}

/* The searches come first, while the emitters' rows are on their way from memory. */
static void sense_handful(const signals_field *field, const signals_nearby *near,
                          uint64_t sums[HEX_AROUND])
{
    signals_route routes[SIGNALS_HANDFUL];
    const uint32_t count = near->count;
    for (uint32_t i = 0; i < count; i++) {
        routes[i] = route_from(field, near->found[i], near->tile);
    }
    for (uint32_t i = 0; i < count; i++) {
        sense_emitter(field, near->found[i], near->tile, routes[i], sums);
    }
}

static void gains_around(const signals_map *map, hex tile, uint32_t gains[HEX_AROUND])
{
    SIGNALS_UNROLL
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        gains[direction] = signals_map_gain(map, hex_neighbour(tile, direction));
    }
}

static void apply_gains(const uint32_t gains[HEX_AROUND], const uint64_t sums[HEX_AROUND],
                        uint64_t values[HEX_AROUND])
{
    SIGNALS_UNROLL
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        values[direction] = sums[direction] * gains[direction] >> SIGNALS_GAIN_BITS;
    }
}

void signals_field_sense(const signals_field *field, uint32_t type, hex tile,
                         uint64_t values[HEX_AROUND])
{
    signals_nearby near;
    signals_nearby_start(&near, field, type, tile);
    uint32_t gains[HEX_AROUND];
    gains_around(&field->map, tile, gains);
    uint64_t sums[HEX_AROUND] = {0};
    do {
        sense_handful(field, &near, sums);
    } while (near.count == SIGNALS_HANDFUL && signals_nearby_next(&near, field));
    apply_gains(gains, sums, values);
}

uint32_t signals_uphill(const uint64_t values[HEX_AROUND])
{
    uint32_t best = HEX_HERE;
    uint64_t most = values[HEX_HERE];
    SIGNALS_UNROLL
    for (uint32_t direction = 0; direction < HEX_DIRECTIONS; direction++) {
        best = values[direction] > most ? direction : best;
        most = values[direction] > most ? values[direction] : most;
    }
    return best;
}

/* The most that an emitter could add to the tile or a neighbour: full-grown, and with no detour. */
static uint64_t most_from(const signals_field *field, hex source, hex tile)
{
    const uint32_t square = hex_square(hex_minus(tile, source));
    const uint32_t root =
        field->kernel->roots[square < SIGNALS_SQUARES ? square : SIGNALS_SQUARES - 1];
    const uint32_t step = (1 << SIGNALS_ROOT_BITS) + 1; /* and the root's rounding */
    const uint32_t length = root > step ? root - step : 0;
    const uint32_t least = length * length >> (2 * SIGNALS_ROOT_BITS);
    return signals_sensed(field, source, signals_kernel_full_grown(field->kernel, least));
}

/* Whether `best` stays the strongest, whichever direction gets up to `unread` more. */
static bool is_settled(const uint64_t values[HEX_AROUND], const uint32_t gains[HEX_AROUND],
                       uint32_t best, uint64_t unread)
{
    uint32_t contenders = 0;
    SIGNALS_UNROLL
    for (uint32_t direction = 0; direction < HEX_AROUND; direction++) {
        const uint64_t most = (unread * gains[direction] >> SIGNALS_GAIN_BITS) + 1;
        contenders += values[direction] + most >= values[best];
    }
    return contenders == 1;
}

uint32_t signals_field_climb(const signals_field *field, uint32_t type, hex tile)
{
    uint64_t values[HEX_AROUND];
    signals_nearby near;
    signals_nearby_start(&near, field, type, tile);
    if (near.count == SIGNALS_HANDFUL) {
        signals_field_sense(field, type, tile, values);
        return signals_uphill(values);
    }
    uint32_t gains[HEX_AROUND];
    gains_around(&field->map, tile, gains);
    uint64_t unread = 0;
    for (uint32_t i = 0; i < near.count; i++) {
        unread += most_from(field, near.found[i].tile, tile);
    }
    uint64_t sums[HEX_AROUND] = {0};
    uint32_t best = HEX_HERE;
    for (uint32_t i = 0; i < near.count; i++) {
        const signals_entry entry = signals_nearby_nearest(&near, i);
        sense_emitter(field, entry, tile, route_from(field, entry, tile), sums);
        unread -= most_from(field, entry.tile, tile);
        apply_gains(gains, sums, values);
        best = signals_uphill(values);
        if (is_settled(values, gains, best, unread)) {
            break;
        }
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
    SIGNALS_UNROLL
    for (uint32_t direction = 0; direction < HEX_DIRECTIONS; direction++) {
        const uint32_t square = hex_square(hex_minus(source, hex_neighbour(tile, direction)));
        if (signals_route_steps(route, direction) < route.steps && square < least) {
            best = direction;
            least = square;
        }
    }
    return best;
}
