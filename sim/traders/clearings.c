/* Finds where new villages could stand. The baked ground is turned back into land, and proving's
 * own code chooses the sites on it, surveys them and names them. Only the gaps between the world's
 * settlements are open to it. */
#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/names.h"
#include "sim/settlers/proving.h"
#include "sim/traders/baking_steps.h"
#include "sim/traders/clearings.h"

enum { NEAREST_PERCENT = 45, FURTHEST_PERCENT = 200, CLOSEST_CELLS = 3, MOST_ATTEMPTS = 64 };

typedef struct site_finder {
    baked_world *baked;
    proving state; /* `parish` has the nearest settlement, and `remoteness` the steps to it */
    baking_texts taken;
    sim_writer text; /* the world's, with the new names after it */
} site_finder;

static uint32_t cell_size(uint32_t metres, uint32_t cells)
{
    return (uint32_t)sim_clamp((int64_t)metres * 1000 / cells, LAND_MIN_CELL_MM, LAND_MAX_CELL_MM);
}

static bool restore_land(proving *state, const baked_world *baked)
{
    static const struct {
        uint8_t biome;
        uint8_t soil;
    } grounds[BAKED_GROUNDS] = {
        [BAKED_SEA] = {BIOME_SEA, 0},          [BAKED_FRESH_WATER] = {BIOME_LAKE, 0},
        [BAKED_HIGHWAY] = {BIOME_MEADOW, 150}, [BAKED_FIELD] = {BIOME_MEADOW, 100},
        [BAKED_GRASS] = {BIOME_MEADOW, 130},   [BAKED_FOREST] = {BIOME_FOREST, 200},
        [BAKED_HEATH] = {BIOME_MOOR, 50},      [BAKED_DESERT] = {BIOME_DESERT, 8},
        [BAKED_MOUNTAIN] = {BIOME_ROCK, 0}};
    world_land *land = &state->world.land;
    *land = (world_land){.width = baked->columns,
                         .height = baked->rows,
                         .cell_width_mm = cell_size(baked->width_metres, baked->columns),
                         .cell_height_mm = cell_size(baked->height_metres, baked->rows),
                         .river_discharge = 1};
    const size_t cells = land_cells(land);
    state->climax = calloc(cells, 1);
    state->soil = calloc(cells, 1);
    state->remoteness = calloc(cells, 1);
    state->parish = calloc(cells, sizeof *state->parish);
    if (!land_allocate(land) || !state->climax || !state->soil || !state->remoteness ||
        !state->parish) {
        return false;
    }
    for (size_t cell = 0; cell < cells; cell++) {
        land->biome[cell] = grounds[baked->ground[cell]].biome;
        state->soil[cell] = grounds[baked->ground[cell]].soil;
        state->parish[cell] = WORLD_NONE;
        state->dry_cells += land->biome[cell] != BIOME_SEA;
    }
    return true;
}

static uint32_t cell_of(const baked_world *baked, const baked_settlement *place)
{
    const uint64_t column = (uint64_t)place->x * baked->columns / (baked->width_metres + 1);
    const uint64_t row = (uint64_t)place->y * baked->rows / (baked->height_metres + 1);
    return (uint32_t)(row * baked->columns + column);
}

/* Spreads over the land from the settlements, for at most `furthest` steps. */
static void spread_parishes(site_finder *finder, uint32_t *queue, uint32_t furthest)
{
    proving *state = &finder->state;
    const world_land *land = &state->world.land;
    size_t count = 0;
    for (uint32_t place = 0; place < finder->baked->settlement_count; place++) {
        const uint32_t cell = cell_of(finder->baked, &finder->baked->settlements[place]);
        if (state->parish[cell] == WORLD_NONE) {
            state->parish[cell] = place;
            queue[count++] = cell;
        }
    }
    for (size_t next = 0; next < count && state->remoteness[queue[next]] < furthest; next++) {
        const uint32_t cell = queue[next];
        for (uint32_t direction = 0; direction < LAND_DIRECTIONS; direction += 2) {
            const uint32_t beside = land_neighbour(land, cell, direction);
            if (land_contains(land, (int64_t)(cell % land->width) + land_step_x[direction],
                              (int64_t)(cell / land->width) + land_step_y[direction]) &&
                land->biome[beside] != BIOME_SEA && state->parish[beside] == WORLD_NONE) {
                state->parish[beside] = state->parish[cell];
                state->remoteness[beside] = (uint8_t)(state->remoteness[cell] + 1);
                queue[count++] = beside;
            }
        }
    }
}

/* Land that is taken or out of reach is shown to sites_choose as rock. */
static bool choose_sites(site_finder *finder)
{
    proving *state = &finder->state;
    const world_land *land = &state->world.land;
    const uint32_t cells_apart =
        (uint32_t)sim_clamp(sim_isqrt(state->dry_cells / finder->baked->settlement_count),
                            CLOSEST_CELLS, UINT8_MAX / 2);
    uint32_t *queue = malloc(land_cells(land) * sizeof *queue);
    if (queue == NULL) {
        return false;
    }
    spread_parishes(finder, queue, cells_apart * FURTHEST_PERCENT / 100);
    free(queue);
    for (size_t cell = 0; cell < land_cells(land); cell++) {
        const bool open = state->remoteness[cell] > cells_apart * NEAREST_PERCENT / 100;
        state->climax[cell] = open ? land->biome[cell] : BIOME_ROCK;
    }
    state->spacing_metres = cells_apart * (land_cell_mm(land) / 1000);
    return sites_choose(state);
}

/* In the tongue of its neighbour's name. Returns false if it found none that is free. */
static bool name_site(site_finder *finder, uint32_t cell, const baked_settlement *neighbour,
                      char name[WORLD_NAME_SIZE])
{
    const world_land *land = &finder->state.world.land;
    world_culture culture = {.tongue = world_tongue_of(baked_text(finder->baked, neighbour->name))};
    world_settlement site = {.id = cell, .x = cell % land->width, .y = cell / land->width};
    const world named = {.seed = finder->state.settings.seed,
                         .land = *land,
                         .cultures = &culture,
                         .settlements = &site};
    const uint32_t names = finder->taken.count;
    for (uint32_t attempt = 0; attempt < MOST_ATTEMPTS && finder->taken.count == names; attempt++) {
        world_settlement_name(&named, 0, attempt, name);
        baking_texts_add(&finder->taken, name);
    }
    return finder->taken.count > names;
}

/* It trades where its nearest neighbour does, by a path to that neighbour. */
static void add_site(site_finder *finder, uint32_t cell)
{
    baked_world *baked = finder->baked;
    const world_land *land = &finder->state.world.land;
    const baked_settlement *neighbour = &baked->settlements[finder->state.parish[cell]];
    char name[WORLD_NAME_SIZE];
    if (!name_site(finder, cell, neighbour, name)) {
        return;
    }
    baked_settlement *site = &baked->settlements[baked->settlement_count++];
    *site = *neighbour;
    site->name = baked->text_count;
    baked->text_starts[baked->text_count++] = (uint32_t)finder->text.size;
    sim_write_bytes(&finder->text, name, strlen(name) + 1);
    site->x = (uint32_t)((2 * (cell % land->width) + 1) * (uint64_t)baked->width_metres /
                         (2 * (uint64_t)land->width));
    site->y = (uint32_t)((2 * (cell / land->width) + 1) * (uint64_t)baked->height_metres /
                         (2 * (uint64_t)land->height));
    site->metres[BAKED_BY_PATH] += finder->state.remoteness[cell] * (land_cell_mm(land) / 1000);
    baking_ground_survey(land, cell, site->land);
    /* Its people will make fields of the woods, as their neighbours have. */
    site->land[BAKED_ARABLE] = neighbour->land[BAKED_ARABLE];
    site->land[BAKED_GRAZING] = neighbour->land[BAKED_GRAZING];
}

static bool make_room(baked_world *baked, size_t more)
{
    baked_settlement *rows =
        realloc(baked->settlements, (baked->settlement_count + more) * sizeof *rows);
    baked->settlements = rows != NULL ? rows : baked->settlements;
    uint32_t *starts = realloc(baked->text_starts, (baked->text_count + more) * sizeof *starts);
    baked->text_starts = starts != NULL ? starts : baked->text_starts;
    return rows != NULL && starts != NULL;
}

static bool add_sites(site_finder *finder)
{
    baked_world *baked = finder->baked;
    const proving *state = &finder->state;
    if (!make_room(baked, state->site_count)) {
        return false;
    }
    for (uint32_t place = 0; place < baked->settlement_count; place++) {
        baking_texts_add(&finder->taken, baked_text(baked, baked->settlements[place].name));
    }
    sim_write_bytes(&finder->text, baked->text, baked->text_size);
    for (uint32_t site = 0;
         site < state->site_count && baked->settlement_count < BAKED_MAX_SETTLEMENTS; site++) {
        if (climax_is_arable(state->climax[state->sites[site].cell])) {
            add_site(finder, state->sites[site].cell);
        }
    }
    free(baked->text);
    baked->text = (char *)finder->text.bytes;
    baked->text_size = (uint32_t)finder->text.size;
    return !finder->text.failed;
}

bool traders_add_clearings(baked_world *baked, uint64_t seed)
{
    site_finder finder = {.baked = baked, .state = {.settings = {.seed = seed}}};
    bool done = restore_land(&finder.state, baked) && choose_sites(&finder) && add_sites(&finder);
    baked_world names = {0};
    done = baking_texts_finish(&finder.taken, &names) && done;
    baked_free(&names);
    proving_close(&finder.state);
    return done;
}
