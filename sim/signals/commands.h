/* What the player can do, and the bot that does it in the player's place. */
#ifndef SIM_SIGNALS_COMMANDS_H
#define SIM_SIGNALS_COMMANDS_H

#include "sim/signals/world.h"

/* The values are in logs, and fixed for good. */
typedef enum signals_action {
    SIGNALS_BUILD_MINE = 1,
    SIGNALS_BUILD_WORKSHOP = 2,
    SIGNALS_BUILD_STORE = 3,
    SIGNALS_PLACE_WALL = 4,
    SIGNALS_PLACE_BOOST = 5,
    SIGNALS_PLACE_DAMP = 6,
    SIGNALS_REMOVE = 7 /* the structure, or without one the wall or modifier */
} signals_action;

typedef struct signals_command {
    int32_t action; /* signals_action */
    hex tile;
    uint32_t item; /* of a structure */
} signals_command;

/* Why a command would do nothing, in words for the player, or null. It may hold any values. */
const char *signals_command_refusal(const signals_world *world, const signals_command *command);

/* Carries a command out, unless it is refused. */
void signals_command_obey(signals_world *world, const signals_command *command);

/* Fills in the bot's commands for this tick, and returns how many. */
enum { SIGNALS_BOT_COMMANDS = 2 };
size_t signals_bot(const signals_world *world, bool rebuilding, signals_command *commands);

#endif
