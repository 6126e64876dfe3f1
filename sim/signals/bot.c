/* A seeded player that meddles about twice a second. It removes about as much as it places. But if
 * it demolishes one structure and builds another at random, some link of every chain of production
 * dies out in the end. With `rebuilding` it only moves them. */
#include "sim/signals/commands.h"

#include "sim/core/random.h"
#include "sim/signals/structures.h"

enum { TICKS_A_COMMAND = 5, TRIES = 32, MOST_LOOKS = 4096, SPAN = 8 };

/* Of every 16 commands. */
enum { CHOICES = 16, BUILDS = 1, DEMOLITIONS = 1, WALLS = 5, MODIFIERS = 2 };

static hex any_tile(const signals_world *world, sim_random *random)
{
    const signals_map *map = &world->field.map;
    return signals_map_tile(map, sim_random_below(random, (uint32_t)signals_map_tiles(map)));
}

/* One more of a structure that the map has, or a first mine. */
static signals_command build(const signals_world *world, sim_random *random)
{
    signals_command command = {SIGNALS_BUILD_MINE, any_tile(world, random), 0};
    if (world->structure_count > 0) {
        const signals_structure *model =
            &world->structures[sim_random_below(random, world->structure_count)];
        command.action = SIGNALS_BUILD_MINE + model->kind;
        command.item = model->item;
    }
    return command;
}

/* Whether one takes what the other makes. */
static bool supplies(const signals_structure *maker, const signals_structure *taker)
{
    return maker->kind != SIGNALS_STORE && taker->kind != SIGNALS_MINE &&
           signals_structure_product(maker) == taker->item;
}

/* One that the structure trades with, or else the structure itself. */
static const signals_structure *find_partner(const signals_world *world, uint32_t row,
                                             sim_random *random)
{
    const signals_structure *moving = &world->structures[row];
    const uint32_t first = sim_random_below(random, world->structure_count);
    for (uint32_t i = 0; i < world->structure_count && i < MOST_LOOKS; i++) {
        const signals_structure *other = &world->structures[(first + i) % world->structure_count];
        if (supplies(moving, other) || supplies(other, moving)) {
            return other;
        }
    }
    return moving;
}

/* Builds a structure anew near a partner, and pulls the old one down. */
static size_t move_structure(const signals_world *world, sim_random *random,
                             signals_command *commands)
{
    const uint32_t row = sim_random_below(random, world->structure_count);
    const signals_structure *moving = &world->structures[row];
    const hex centre = find_partner(world, row, random)->tile;
    for (uint32_t attempt = 0; attempt < TRIES; attempt++) {
        const int32_t q = sim_random_between(random, -SPAN, SPAN);
        const int32_t r = sim_random_between(random, -SPAN, SPAN);
        commands[0] = (signals_command){SIGNALS_BUILD_MINE + moving->kind,
                                        hex_plus(centre, hex_at(q, r)), moving->item};
        if (signals_command_refusal(world, &commands[0]) == NULL) {
            commands[1] = (signals_command){SIGNALS_REMOVE, moving->tile, 0};
            return 2;
        }
    }
    return 0;
}

/* Returns a command that may be refused. */
static signals_command propose(const signals_world *world, uint32_t choice, sim_random *random)
{
    if (choice < BUILDS) {
        return build(world, random);
    }
    const hex tile = any_tile(world, random);
    if (choice < BUILDS + DEMOLITIONS && world->structure_count > 0) {
        const uint32_t row = sim_random_below(random, world->structure_count);
        return (signals_command){SIGNALS_REMOVE, world->structures[row].tile, 0};
    }
    if (choice < BUILDS + DEMOLITIONS + WALLS) {
        return (signals_command){SIGNALS_PLACE_WALL, tile, 0};
    }
    if (choice < BUILDS + DEMOLITIONS + WALLS + MODIFIERS) {
        return (signals_command){choice % 2 == 0 ? SIGNALS_PLACE_BOOST : SIGNALS_PLACE_DAMP, tile,
                                 0};
    }
    const bool built_on = signals_structure_on(world, tile) != NULL;
    return built_on ? (signals_command){0} : (signals_command){SIGNALS_REMOVE, tile, 0};
}

size_t signals_bot(const signals_world *world, bool rebuilding, signals_command *commands)
{
    sim_random random;
    sim_random_init(&random, sim_hash(world->seed, -1, world->field.now), "bot");
    if (sim_random_below(&random, TICKS_A_COMMAND) != 0) {
        return 0;
    }
    const uint32_t choice = sim_random_below(&random, CHOICES);
    if (rebuilding && choice < BUILDS + DEMOLITIONS && world->structure_count > 0) {
        return choice < BUILDS ? move_structure(world, &random, commands) : 0;
    }
    for (uint32_t attempt = 0; attempt < TRIES; attempt++) {
        commands[0] = propose(world, choice, &random);
        if (signals_command_refusal(world, &commands[0]) == NULL) {
            return 1;
        }
    }
    return 0;
}
