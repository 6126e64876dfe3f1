/* Builds, removes and works the structures. */
#include "sim/signals/structures.h"

#include "sim/core/scenario.h"

bool signals_kind_suits(signals_kind kind, uint32_t item)
{
    const uint32_t stage = item % SIGNALS_STAGES;
    if (kind == SIGNALS_MINE) {
        return stage == 0;
    }
    return kind == SIGNALS_STORE || stage + 1 < SIGNALS_STAGES;
}

uint32_t signals_kind_seconds(signals_kind kind)
{
    static const uint8_t seconds[SIGNALS_KINDS] = {
        [SIGNALS_MINE] = 4, [SIGNALS_WORKSHOP] = 2, [SIGNALS_STORE] = 1};
    return seconds[kind];
}

static void set_signals(signals_world *world, const signals_structure *structure, bool push,
                        bool pull)
{
    const uint32_t push_type = signals_push_type(signals_structure_product(structure));
    const uint32_t pull_type = signals_pull_type(structure->item);
    if (!signals_field_switch(&world->field, push_type, structure->tile, push) ||
        !signals_field_switch(&world->field, pull_type, structure->tile, pull)) {
        world->out_of_memory = true;
    }
}

void signals_structure_announce(signals_world *world, const signals_structure *structure)
{
    set_signals(world, structure, signals_structure_pushes(structure),
                signals_structure_pulls(structure));
}

void signals_structure_build(signals_world *world, signals_structure structure)
{
    const uint32_t row = world->structure_count++;
    world->structures[row] = structure;
    world->structure_on[signals_map_index(&world->field.map, structure.tile)] = row;
    world->totals.mined += (uint64_t)structure.input + structure.output;
    signals_structure_announce(world, &structure);
}

void signals_structure_remove(signals_world *world, signals_structure *structure)
{
    const signals_map *map = &world->field.map;
    const size_t emptied = signals_map_index(map, structure->tile);
    set_signals(world, structure, false, false);
    world->totals.lost += (uint64_t)structure->input + structure->output;
    *structure = world->structures[--world->structure_count];
    world->structure_on[signals_map_index(map, structure->tile)] = world->structure_on[emptied];
    world->structure_on[emptied] = SIGNALS_NO_ROW;
}

static void finish_item(signals_world *world, signals_structure *structure)
{
    const bool pushed = signals_structure_pushes(structure);
    const bool pulled = signals_structure_pulls(structure);
    if (structure->kind == SIGNALS_MINE) {
        structure->output++;
        world->totals.mined++;
    } else if (structure->kind == SIGNALS_WORKSHOP) {
        structure->input--;
        structure->output++;
        world->totals.crafted++;
    } else {
        structure->input--;
        world->totals.used++;
    }
    structure->progress = 0;
    if (pushed != signals_structure_pushes(structure) ||
        pulled != signals_structure_pulls(structure)) {
        signals_structure_announce(world, structure);
    }
}

void signals_structures_work(signals_world *world)
{
    const signals_share share =
        signals_share_now(world, world->structure_count, SIM_TICKS_PER_SECOND);
    for (uint32_t row = share.first; row < share.end; row++) {
        signals_structure *structure = &world->structures[row];
        const bool supplied = structure->kind == SIGNALS_MINE || structure->input > 0;
        if (!supplied || structure->output == SIGNALS_STOCK) {
            continue;
        }
        structure->progress++;
        if (structure->progress >= signals_kind_seconds((signals_kind)structure->kind)) {
            finish_item(world, structure);
        }
    }
}
