#include "tests/sim/signals/scenes.h"

#include "sim/signals/snapshot.h"

#include <criterion/criterion.h>
#include <stdlib.h>

void open_field(signals_field *field, int32_t side, uint32_t types)
{
    cr_assert(signals_field_init(field, side, types, sim_simd_best()));
}

void add_grown_emitter(signals_field *field, uint32_t type, hex tile)
{
    const int32_t now = field->now;
    field->now = now - SIGNALS_MAX_AGE;
    cr_assert(signals_field_switch(field, type, tile, true));
    field->now = now;
}

hex random_tile(const signals_map *map, sim_random *random)
{
    return signals_map_tile(map, sim_random_below(random, (uint32_t)signals_map_tiles(map)));
}

void scatter_ground(signals_map *map, signals_ground ground, uint32_t percent, sim_random *random)
{
    for (size_t i = 0; i < signals_map_tiles(map); i++) {
        if (sim_random_below(random, 100) < percent) {
            signals_map_set(map, signals_map_tile(map, i), ground);
        }
    }
}

void wall_column(signals_map *map, int32_t q)
{
    for (int32_t r = 0; r < map->side; r++) {
        signals_map_set(map, hex_at(q, r), SIGNALS_WALL);
    }
}

static void dig_from(signals_map *map, hex room, sim_random *random)
{
    static const hex ways[4] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
    signals_map_set(map, room, SIGNALS_PLAIN);
    const uint32_t first = sim_random_below(random, 4);
    for (uint32_t i = 0; i < 4; i++) {
        const hex door = hex_plus(room, ways[(first + i) % 4]);
        const hex next = hex_plus(door, ways[(first + i) % 4]);
        if (signals_map_holds(map, next) && !signals_map_open(map, next)) {
            signals_map_set(map, door, SIGNALS_PLAIN);
            dig_from(map, next, random);
        }
    }
}

void dig_maze(signals_map *map, uint64_t seed)
{
    sim_random random;
    sim_random_init(&random, seed, "maze");
    scatter_ground(map, SIGNALS_WALL, 100, &random);
    dig_from(map, hex_at(0, 0), &random);
}

uint32_t *steps_from(const signals_map *map, hex start)
{
    const size_t tiles = signals_map_tiles(map);
    uint32_t *steps = malloc(tiles * sizeof *steps);
    hex *queue = malloc(tiles * sizeof *queue);
    cr_assert(steps != NULL && queue != NULL);
    for (size_t i = 0; i < tiles; i++) {
        steps[i] = UNREACHED;
    }
    size_t length = 0;
    if (signals_map_open(map, start)) {
        steps[signals_map_index(map, start)] = 0;
        queue[length++] = start;
    }
    for (size_t i = 0; i < length; i++) {
        for (uint32_t direction = 0; direction < HEX_DIRECTIONS; direction++) {
            const hex next = hex_neighbour(queue[i], direction);
            if (signals_map_open(map, next) && steps[signals_map_index(map, next)] == UNREACHED) {
                steps[signals_map_index(map, next)] = steps[signals_map_index(map, queue[i])] + 1;
                queue[length++] = next;
            }
        }
    }
    free(queue);
    return steps;
}

void open_world(signals_world *world, int32_t side, uint32_t units, hex start)
{
    cr_assert(signals_world_init(world, (signals_size){side, 1, units}, 1, sim_simd_best()));
    for (uint32_t i = 0; i < units; i++) {
        world->units[i].tile = start;
    }
}

void obey(signals_world *world, signals_action action, hex tile, uint32_t item)
{
    const signals_command command = {(int32_t)action, tile, item};
    const char *refusal = signals_command_refusal(world, &command);
    cr_assert_null(refusal, "refused: %s", refusal);
    signals_command_obey(world, &command);
}

void run_ticks(signals_world *world, uint32_t ticks)
{
    const sim_host host = {0};
    for (uint32_t i = 0; i < ticks; i++) {
        signals_tick(world, &host, NULL, 0);
    }
}

void run_bot(signals_world *world, sim_pool *pool, uint32_t ticks)
{
    const sim_host host = {.pool = pool};
    for (uint32_t i = 0; i < ticks; i++) {
        signals_command commands[SIGNALS_BOT_COMMANDS];
        const size_t count = signals_bot(world, false, commands);
        signals_tick(world, &host, commands, count);
    }
}

uint64_t digest_of(const signals_world *world)
{
    sim_writer writer = {0};
    signals_save(world, &writer);
    cr_assert_not(writer.failed);
    uint64_t digest = 0;
    for (size_t i = 0; i < writer.size; i++) {
        digest = sim_mix(digest + writer.bytes[i] + 1);
    }
    sim_writer_free(&writer);
    return digest;
}
