/* Checks and carries out the player's commands. */
#include "sim/signals/commands.h"

#include "sim/signals/structures.h"

static signals_kind kind_of(const signals_command *command)
{
    return (signals_kind)(SIGNALS_MINE + command->action - SIGNALS_BUILD_MINE);
}

static signals_ground ground_of(const signals_command *command)
{
    return (signals_ground)(SIGNALS_WALL + command->action - SIGNALS_PLACE_WALL);
}

static bool holds_unit(const signals_world *world, hex tile)
{
    for (uint32_t i = 0; i < world->unit_count; i++) {
        if (hex_equal(world->units[i].tile, tile)) {
            return true;
        }
    }
    return false;
}

static const char *building_refusal(const signals_world *world, const signals_command *command)
{
    if (!signals_map_open(&world->field.map, command->tile)) {
        return "a wall is in the way";
    }
    if (signals_structure_on(world, command->tile) != NULL) {
        return "a structure is in the way";
    }
    if (command->item >= world->item_count) {
        return "there is no such item";
    }
    if (!signals_kind_suits(kind_of(command), command->item)) {
        return kind_of(command) == SIGNALS_MINE ? "a mine makes only ore"
                                                : "nothing is made from tools";
    }
    return NULL;
}

static const char *ground_refusal(const signals_world *world, const signals_command *command)
{
    const signals_ground present = signals_map_ground(&world->field.map, command->tile);
    if (present == ground_of(command)) {
        return "it is there already";
    }
    if (present == SIGNALS_WALL) {
        return "a wall is in the way";
    }
    if (ground_of(command) != SIGNALS_WALL) {
        return NULL;
    }
    if (signals_structure_on(world, command->tile) != NULL) {
        return "a structure is in the way";
    }
    return holds_unit(world, command->tile) ? "a unit is in the way" : NULL;
}

const char *signals_command_refusal(const signals_world *world, const signals_command *command)
{
    if (command->action < SIGNALS_BUILD_MINE || command->action > SIGNALS_REMOVE) {
        return "there is no such command";
    }
    if (!signals_map_holds(&world->field.map, command->tile)) {
        return "that is off the map";
    }
    if (command->action <= SIGNALS_BUILD_STORE) {
        return building_refusal(world, command);
    }
    if (command->action != SIGNALS_REMOVE) {
        return ground_refusal(world, command);
    }
    const bool bare = signals_structure_on(world, command->tile) == NULL &&
                      signals_map_ground(&world->field.map, command->tile) == SIGNALS_PLAIN;
    return bare ? "there is nothing to remove" : NULL;
}

void signals_command_obey(signals_world *world, const signals_command *command)
{
    if (signals_command_refusal(world, command) != NULL) {
        return;
    }
    signals_structure *structure = signals_structure_on(world, command->tile);
    if (command->action <= SIGNALS_BUILD_STORE) {
        signals_structure_build(world, (signals_structure){.tile = command->tile,
                                                           .item = (uint16_t)command->item,
                                                           .kind = (uint8_t)kind_of(command)});
    } else if (command->action != SIGNALS_REMOVE) {
        signals_map_set(&world->field.map, command->tile, ground_of(command));
    } else if (structure != NULL) {
        signals_structure_remove(world, structure);
    } else {
        signals_map_set(&world->field.map, command->tile, SIGNALS_PLAIN);
    }
}
