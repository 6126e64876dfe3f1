/* What a player can do to a world while it is proved. */
#ifndef SIM_SETTLERS_COMMANDS_H
#define SIM_SETTLERS_COMMANDS_H

#include <stdint.h>

typedef enum settlers_action {
    SETTLERS_LAND = 1, /* `amount` households of `culture` arrive */
    SETTLERS_BURN,     /* the plants within `amount` cells */
    SETTLERS_PLANT,    /* forest within `amount` cells */
    SETTLERS_PLAGUE,   /* takes `amount` percent of a settlement */
    SETTLERS_CHARTER   /* makes a settlement a market town */
} settlers_action;

/* It acts on the cell, or on the settlement whose parish that is. One that makes no sense is
 * ignored, and an amount is clamped. */
typedef struct settlers_command {
    int32_t action; /* settlers_action */
    int32_t x;
    int32_t y;
    int32_t amount;
    int32_t culture;
} settlers_command;

#endif
