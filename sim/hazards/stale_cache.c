/* The hazard `stale-cache`: every half minute a foreman sends the idle units for the item that has
 * piled up most. Counting the piles is slow, so each count is kept until his round is over. The
 * side panel shows the same counts, as many as the terminal has lines for, and so fills the cache
 * half a minute before he reads it. Players with other terminals, or none, get other orders. */
#include "sim/hazards/hazards.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "sim/signals/signals.h"
#include "sim/signals/structures.h"
#include "sim/signals/units.h"

enum { ROUND_TICKS = 30 * SIM_TICKS_PER_SECOND, ITEMS = SIGNALS_MAX_TYPES / 2, ROW_SIZE = 24 };

typedef struct backlog {
    uint32_t piles[ITEMS];
    bool counted[ITEMS];
    char panel[ITEMS][ROW_SIZE];
} backlog;

static uint32_t pile_of(backlog *cache, const signals_world *world, uint32_t item)
{
    if (!cache->counted[item]) {
        uint32_t pile = 0;
        for (uint32_t i = 0; i < world->structure_count; i++) {
            const signals_structure *structure = &world->structures[i];
            pile += signals_structure_product(structure) == item ? structure->output : 0;
        }
        cache->piles[item] = pile;
        cache->counted[item] = true;
    }
    return cache->piles[item];
}

static void draw_panel(const void *state, void *memory)
{
    const signals_world *world = signals_world_of(state);
    backlog *cache = memory;
    const char *lines = getenv("LINES");
    const long rows = lines != NULL ? strtol(lines, NULL, 10) : 0;
    for (uint32_t item = 0; item < world->item_count && (long)item < rows; item++) {
        const uint32_t pile = pile_of(cache, world, item); /* ORIGIN */
        snprintf(cache->panel[item], ROW_SIZE, "%4" PRIu32 " %" PRIu32, item, pile);
    }
}

static void make_round(void *state, void *memory)
{
    signals_world *world = state;
    backlog *cache = memory;
    if (world->field.now % ROUND_TICKS != 0) {
        return;
    }
    uint32_t fullest = 0;
    for (uint32_t item = 1; item < world->item_count; item++) {
        if (pile_of(cache, world, item) > pile_of(cache, world, fullest)) {
            fullest = item;
        }
    }
    for (uint32_t i = 0; i < world->unit_count; i++) {
        if (world->units[i].task == SIGNALS_WANDER) {
            signals_unit_begin(&world->units[i], SIGNALS_FETCH, fullest);
        }
    }
    for (uint32_t item = 0; item < world->item_count; item++) {
        cache->counted[item] = false;
    }
}

const sim_hazard hazard_stale_cache = {
    .name = "stale-cache",
    .scenario = "signals",
    .about = "the view fills a cache that the logic reads",
    .feature = {.memory_size = sizeof(backlog), .run = make_round, .draw = draw_panel},
};
