/* The hazard `unordered`: the creatures that need a new course are put in a hash set keyed by
 * address, and draw their random numbers in the set's order. Addresses change from run to run. */
#include "sim/hazards/hazards.h"

#include "sim/boids/species.h"

enum { SET_SLOTS = 8192, SET_CAPACITY = SET_SLOTS / 2 };

typedef struct creature_set {
    boids_creature *slots[SET_SLOTS];
} creature_set;

static void insert(creature_set *set, boids_creature *creature)
{
    size_t slot = (size_t)(sim_mix((uintptr_t)creature) % SET_SLOTS);
    while (set->slots[slot] != NULL) {
        slot = (slot + 1) % SET_SLOTS;
    }
    set->slots[slot] = creature;
}

static void drain(boids_world *world, creature_set *set)
{
    sim_random *stream = &world->streams[BOIDS_STREAM_CREATURES];
    for (size_t slot = 0; slot < SET_SLOTS; slot++) {
        boids_creature *creature = set->slots[slot];
        if (creature != NULL) {
            const fix16_t agility = boids_kind_table[creature->kind].agility;
            creature->turn =
                sim_mul(agility, SIM_DRAW(world->host.recorder, stream, -SIM_ONE, SIM_ONE));
            set->slots[slot] = NULL;
        }
    }
}

static void roam_in_set_order(boids_world *world)
{
    if (!boids_second_ends(world)) {
        return;
    }
    creature_set *set = world->hazard_memory;
    for (uint32_t i = 0; i < world->creature_count; i++) {
        insert(set, &world->creatures[i]);
        if ((i + 1) % SET_CAPACITY == 0) {
            drain(world, set);
        }
    }
    drain(world, set);
}

static const boids_hazard hooks = {BOIDS_PHASE_ROAM, roam_in_set_order, sizeof(creature_set)};

const sim_hazard hazard_unordered = {.name = "unordered",
                                     .scenario = "boids",
                                     .about = "a table keyed by address is iterated",
                                     .hooks = &hooks};
