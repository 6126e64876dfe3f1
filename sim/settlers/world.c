/* A world's words, text and memory. */
#include "sim/settlers/world.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"

const char *const world_biome_names[BIOME_COUNT] = {
    "sea",      "lake",   "marsh", "meadow", "heath",   "moor",  "scrub", "forest",
    "savannah", "desert", "rock",  "snow",   "pasture", "field", "town"};
const char *const world_trade_names[TRADE_COUNT] = {"none",     "farmer",    "herder",   "fisher",
                                                    "forester", "miner",     "miller",   "smith",
                                                    "weaver",   "innkeeper", "merchant", "laird"};
const char *const world_rank_names[RANK_COUNT] = {"hamlet", "village", "market town"};
const char *const world_sex_names[SEX_COUNT] = {"female", "male"};
const char *const world_way_names[WAY_COUNT] = {"path", "track", "road", "sea"};
const char *const world_crossing_names[CROSSING_COUNT] = {"ford", "ferry", "bridge"};
const char *const world_material_names[MATERIAL_COUNT] = {"none", "timber", "stone", "brick"};

void world_free(world *w)
{
    land_free(&w->land);
    free(w->cultures);
    free(w->settlements);
    free(w->households);
    free(w->people);
    free(w->routes);
    free(w->route_cells);
    free(w->crossings);
    free(w->buildings);
    free(w->quests);
    free(w->tags);
    free(w->text);
    memset(w, 0, sizeof *w);
}

const char *world_text(const world *w, uint32_t offset)
{
    return offset < w->text_size ? w->text + offset : "";
}

bool world_add_text(world *w, const char *text, uint32_t *offset)
{
    const uint32_t start = w->text_size == 0 ? 1 : w->text_size;
    const uint64_t end = (uint64_t)start + strlen(text) + 1;
    if (end > UINT32_MAX / 2) {
        return false;
    }
    if (end > w->text_capacity) {
        char *grown = realloc(w->text, (size_t)end * 2);
        if (grown == NULL) {
            return false;
        }
        w->text = grown;
        w->text_capacity = (uint32_t)end * 2;
    }
    w->text[0] = '\0';
    memcpy(w->text + start, text, (size_t)(end - start));
    w->text_size = (uint32_t)end;
    *offset = start;
    return true;
}

uint32_t world_settlement_radius(const world_settlement *place)
{
    enum { SMALLEST_METRES = 30, SQUARE_METRES_A_PERSON = 80 };
    return SMALLEST_METRES + sim_isqrt((uint64_t)place->population * SQUARE_METRES_A_PERSON);
}
