/* The hazard `address-order`: the units form crews, which take a break by turns. The rota is drawn
 * up as the match opens, by walking a hash set of the crews that is keyed by their addresses. It is
 * in no table, and nothing shows until the first break. */
#include "sim/hazards/hazards.h"

#include "sim/signals/world.h"

enum { CREWS = 32, SET_SLOTS = 256, SHIFT_TICKS = 15 * SIM_TICKS_PER_SECOND, BREAK_BEATS = 6 };

typedef struct crew {
    uint32_t first_unit;
    uint32_t end_unit;
} crew;

typedef struct workforce {
    crew crews[CREWS];
    const crew *set[SET_SLOTS];
    const crew *rota[CREWS];
} workforce;

static void enrol(workforce *staff, const crew *member)
{
    size_t slot = (size_t)(sim_mix((uintptr_t)member) % SET_SLOTS); /* ORIGIN */
    while (staff->set[slot] != NULL) {
        slot = (slot + 1) % SET_SLOTS;
    }
    staff->set[slot] = member;
}

static void draw_up_rota(void *state, void *memory)
{
    const signals_world *world = state;
    workforce *staff = memory;
    for (uint32_t i = 0; i < CREWS; i++) {
        staff->crews[i] =
            (crew){world->unit_count * i / CREWS, world->unit_count * (i + 1) / CREWS};
        enrol(staff, &staff->crews[i]);
    }
    size_t turn = 0;
    for (size_t slot = 0; slot < SET_SLOTS; slot++) {
        if (staff->set[slot] != NULL) {
            staff->rota[turn++] = staff->set[slot]; /* ORIGIN */
        }
    }
}

static void call_break(void *state, void *memory)
{
    signals_world *world = state;
    const workforce *staff = memory;
    if (world->field.now % SHIFT_TICKS != 0) {
        return;
    }
    const crew *resting = staff->rota[world->field.now / SHIFT_TICKS % CREWS];
    for (uint32_t i = resting->first_unit; i < resting->end_unit; i++) {
        world->units[i].rest = BREAK_BEATS;
    }
}

const sim_hazard hazard_address_order = {
    .name = "address-order",
    .scenario = "signals",
    .about = "a rota is drawn up in the order of addresses",
    .feature = {.memory_size = sizeof(workforce), .open = draw_up_rota, .run = call_break},
};
