/* A seeded player that meddles about twice a second. It removes about as much as it places, so that
 * a long match neither fills up nor empties. */
#include "sim/signals/commands.h"

#include "sim/core/random.h"
#include "sim/signals/structures.h"

enum { TICKS_A_COMMAND = 5, TRIES = 32 };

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

bool signals_bot_command(const signals_world *world, signals_command *command)
{
    sim_random random;
    sim_random_init(&random, sim_hash(world->seed, -1, world->field.now), "bot");
    if (sim_random_below(&random, TICKS_A_COMMAND) != 0) {
        return false;
    }
    const uint32_t choice = sim_random_below(&random, CHOICES);
    for (uint32_t attempt = 0; attempt < TRIES; attempt++) {
        const signals_command proposal = propose(world, choice, &random);
        if (signals_command_refusal(world, &proposal) == NULL) {
            *command = proposal;
            return true;
        }
    }
    return false;
}
