/* Carries out a player's commands. */
#include "sim/settlers/proving.h"

#include "sim/core/fixed.h"

enum { LARGEST_PARTY = 50, WIDEST_CELLS = 16 };

static bool obey_in_parish(proving *state, const settlers_command *command, uint32_t site)
{
    const uint32_t settlement = state->sites[site].settlement;
    if (command->action == SETTLERS_LAND) {
        return wandering_land_party(state, site,
                                    (uint32_t)command->culture % state->world.culture_count,
                                    (uint32_t)sim_clamp(command->amount, 1, LARGEST_PARTY));
    }
    if (command->action == SETTLERS_PLAGUE && settlement != WORLD_NONE) {
        return families_suffer_plague(state, settlement,
                                      (uint32_t)sim_clamp(command->amount, 0, 100));
    }
    if (command->action == SETTLERS_CHARTER && settlement != WORLD_NONE) {
        state->world.settlements[settlement].rank = RANK_MARKET_TOWN;
    }
    return true;
}

bool commands_obey(proving *state, const settlers_command *command)
{
    const world_land *land = &state->world.land;
    if (!land_contains(land, command->x, command->y)) {
        return true;
    }
    const uint32_t cell = (uint32_t)command->y * land->width + (uint32_t)command->x;
    if (command->action == SETTLERS_BURN || command->action == SETTLERS_PLANT) {
        const uint32_t metres =
            (uint32_t)sim_clamp(command->amount, 1, WIDEST_CELLS) * (land_cell_mm(land) / 1000);
        vegetation_cover(state, cell, metres,
                         command->action == SETTLERS_BURN ? BIOME_MEADOW : BIOME_FOREST);
        return true;
    }
    return state->parish[cell] == WORLD_NONE || obey_in_parish(state, command, state->parish[cell]);
}
