/* Mines, workshops and stores: what they make, and the signals that they give off. */
#ifndef SIM_SIGNALS_STRUCTURES_H
#define SIM_SIGNALS_STRUCTURES_H

#include "sim/signals/world.h"

/* Null if there is none. The tile is on the map. Valid until a structure is removed. */
static inline signals_structure *signals_structure_on(const signals_world *world, hex tile)
{
    const uint32_t row = world->structure_on[signals_map_index(&world->field.map, tile)];
    return row == SIGNALS_NO_ROW ? NULL : &world->structures[row];
}

static inline uint32_t signals_structure_product(const signals_structure *structure)
{
    return structure->item + (structure->kind == SIGNALS_WORKSHOP ? 1U : 0U);
}

/* Whether its push signal, or its pull signal, is on. */
static inline bool signals_structure_pushes(const signals_structure *structure)
{
    return structure->output > 0;
}

static inline bool signals_structure_pulls(const signals_structure *structure)
{
    return structure->kind != SIGNALS_MINE && structure->input < SIGNALS_STOCK;
}

/* Mines make only a family's first stage, and no workshop takes its last. */
bool signals_kind_suits(signals_kind kind, uint32_t item);

/* The seconds of work in one item. */
uint32_t signals_kind_seconds(signals_kind kind);

/* The tile must be free. Its stock counts as mined. */
void signals_structure_build(signals_world *world, signals_structure structure);
void signals_structure_remove(signals_world *world, signals_structure *structure);

/* Starts or stops its signals to match its stock. */
void signals_structure_announce(signals_world *world, const signals_structure *structure);

/* A second of work for the structures whose turn it is. */
void signals_structures_work(signals_world *world);

#endif
