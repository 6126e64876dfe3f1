/* Allocates and frees a world. */
#include "sim/signals/world.h"

#include "sim/core/random.h"

#include <stdlib.h>
#include <string.h>

bool signals_world_init(signals_world *world, signals_size size, uint64_t seed, sim_simd simd)
{
    *world = (signals_world){.item_count = size.families * SIGNALS_STAGES,
                             .seed = sim_seed_for(seed, "units")};
    if (!signals_field_init(&world->field, size.side, 2 * world->item_count, simd)) {
        return false;
    }
    const size_t tiles = signals_map_tiles(&world->field.map);
    world->structures = calloc(tiles, sizeof *world->structures);
    world->structure_on = malloc(tiles * sizeof *world->structure_on);
    world->units = calloc((size_t)size.units + 1, sizeof *world->units);
    if (world->structures == NULL || world->structure_on == NULL || world->units == NULL) {
        return false;
    }
    memset(world->structure_on, 0xff, tiles * sizeof *world->structure_on); /* SIGNALS_NO_ROW */
    world->unit_count = size.units;
    for (uint32_t i = 0; i < size.units; i++) {
        world->units[i].id = i;
    }
    return true;
}

void signals_world_free(signals_world *world)
{
    signals_field_free(&world->field);
    free(world->structures);
    free(world->structure_on);
    free(world->units);
    *world = (signals_world){0};
}
