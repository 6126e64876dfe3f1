/* Lookups over all types: the full sum, and a draw in proportion to it that seldom needs it.
 *
 * No tile can give more than two full-grown emitters on a boost would in the open. The draw throws
 * darts under that ceiling, and a dart that lands within a real signal picks its type. A crowded
 * map takes a few darts. An empty one takes the full sum, which is cheap there. Both ways give each
 * type the same chance. */
#include "sim/signals/field.h"

#include "sim/core/random.h"
#include "sim/signals/pulses.h"

#include <string.h>

enum {
    MAX_DARTS = 96,
    RUN_TILES = 256,
    EMITTERS_ON = 2,
    CEILING = EMITTERS_ON * SIGNALS_MAX_GAIN >> SIGNALS_GAIN_BITS
};

/* Adds the emitters on a run of the kernel's offsets. They are listed first, so that the waits for
 * their rows overlap. */
static void add_run(const signals_field *field, const signals_flood *flood, hex tile,
                    uint32_t first, uint64_t *values)
{
    const signals_emitters *emitters = &field->emitters;
    uint32_t rows[RUN_TILES];
    uint32_t count = 0;
    for (uint32_t i = first; i < first + RUN_TILES && i < SIGNALS_REACH_TILES; i++) {
        const hex source = hex_plus(tile, field->kernel->offsets[i]);
        if (signals_map_holds(&field->map, source)) {
            rows[count] = *signals_emitters_first(emitters, source);
            count += rows[count] != SIGNALS_NO_ROW;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        signals_emitter_expect(emitters, rows[i]);
        SIGNALS_PREFETCH(&emitters->next_on_tile[rows[i]]);
    }
    for (uint32_t i = 0; i < count; i++) {
        const hex offset = hex_minus(emitters->rows[rows[i]].tile, tile);
        const uint32_t steps = signals_flood_steps(flood, offset);
        for (uint32_t row = rows[i]; row != SIGNALS_NO_ROW; row = emitters->next_on_tile[row]) {
            const signals_emitter *emitter = &emitters->rows[row];
            values[emitter->type] += signals_emitter_gives(field, emitter, tile, steps);
        }
    }
}

uint64_t signals_field_all(const signals_field *field, hex tile, uint64_t *values)
{
    memset(values, 0, field->emitters.type_count * sizeof *values);
    if (!signals_map_open(&field->map, tile)) {
        return 0;
    }
    signals_flood flood;
    signals_flood_from(field->paths, &field->map, tile, &flood);
    for (uint32_t first = 0; first < SIGNALS_REACH_TILES; first += RUN_TILES) {
        add_run(field, &flood, tile, first, values);
    }
    uint64_t total = 0;
    for (uint32_t type = 0; type < field->emitters.type_count; type++) {
        values[type] = signals_sensed(field, tile, values[type]);
        total += values[type];
    }
    return total;
}

/* The offset whose share of the running total holds `point`. */
static uint32_t offset_under(const signals_kernel *kernel, uint64_t point)
{
    uint32_t first = 0;
    for (uint32_t length = SIGNALS_REACH_TILES; length > 1; length -= length / 2) {
        const uint32_t middle = first + length / 2;
        first = kernel->running_total[middle] <= point ? middle : first;
    }
    return first;
}

/* The type whose signal from `source` covers `height`, with the tile's emitters stacked by type. */
static uint32_t type_at_height(const signals_field *field, hex source, hex tile, uint32_t steps,
                               uint64_t height)
{
    const signals_emitters *emitters = &field->emitters;
    for (uint32_t row = *signals_emitters_first(emitters, source); row != SIGNALS_NO_ROW;
         row = emitters->next_on_tile[row]) {
        const uint64_t value = signals_emitter_gives(field, &emitters->rows[row], tile, steps);
        if (height < value) {
            return emitters->rows[row].type;
        }
        height -= value;
    }
    return SIGNALS_NO_TYPE;
}

/* The cheap ways to miss come first. */
static uint32_t throw_dart(const signals_field *field, hex tile, uint64_t bits)
{
    const signals_kernel *kernel = field->kernel;
    const uint64_t point = bits % (kernel->running_total[SIGNALS_REACH_TILES] * CEILING);
    const uint32_t index = offset_under(kernel, point / CEILING);
    const uint64_t height = point - kernel->running_total[index] * CEILING;
    const hex offset = kernel->offsets[index];
    const hex source = hex_plus(tile, offset);
    const uint64_t full_grown = signals_kernel_full_grown(kernel, hex_square(offset));
    if (height >= signals_sensed(field, source, EMITTERS_ON * full_grown)) {
        return SIGNALS_NO_TYPE;
    }
    const uint32_t open_steps = hex_steps(offset);
    const uint32_t in_the_open = type_at_height(field, source, tile, open_steps, height);
    if (in_the_open == SIGNALS_NO_TYPE) {
        return SIGNALS_NO_TYPE;
    }
    const uint32_t steps = signals_find_route(field->paths, &field->map, source, tile).steps;
    return steps == open_steps ? in_the_open : type_at_height(field, source, tile, steps, height);
}

static uint32_t draw_from_sum(const signals_field *field, hex tile, uint64_t bits)
{
    uint64_t values[SIGNALS_MAX_TYPES];
    const uint64_t total = signals_field_all(field, tile, values);
    if (total == 0) {
        return SIGNALS_NO_TYPE;
    }
    uint32_t type = 0;
    for (uint64_t point = bits % total; point >= values[type]; type++) {
        point -= values[type];
    }
    return type;
}

uint32_t signals_field_draw(const signals_field *field, hex tile, uint64_t seed)
{
    if (!signals_map_open(&field->map, tile)) {
        return SIGNALS_NO_TYPE;
    }
    for (uint32_t dart = 0; dart < MAX_DARTS; dart++) {
        const uint32_t type = throw_dart(field, tile, sim_hash(seed, dart, 0));
        if (type != SIGNALS_NO_TYPE) {
            return type;
        }
    }
    return draw_from_sum(field, tile, sim_hash(seed, MAX_DARTS, 0));
}
