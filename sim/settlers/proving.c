/* The order of the stages, before the first generation and within each. */
#include "sim/settlers/proving.h"

#include <stdlib.h>
#include <string.h>

#include "sim/core/fixed.h"
#include "sim/settlers/names.h"
#include "sim/settlers/noise.h"
#include "sim/settlers/site_search.h"
#include "sim/settlers/ways.h"

static void report(const proving *state, const char *stage, uint32_t done, uint32_t total)
{
    if (state->progress.report != NULL) {
        state->progress.report(state->progress.user, stage, done, total);
    }
}

/* Three people to a square kilometre, but enough for a few markets on a small map. */
static void settle_defaults(proving *state)
{
    enum {
        PEOPLE_A_SQUARE_KM = 3,
        FEWEST = 6000,
        MOST = 2000000,
        PEOPLE_A_CELL = 12,
        CLOSEST_CELLS = 3
    };
    const world_land *land = &state->world.land;
    prove_settings *settings = &state->settings;
    const uint64_t cell_m2 = (uint64_t)land->cell_width_mm * land->cell_height_mm / 1000000;
    const uint64_t land_m2 = cell_m2 * state->dry_cells;
    if (settings->settlers == 0) {
        const int32_t by_area =
            sim_clamp((int64_t)(land_m2 / 1000000 * PEOPLE_A_SQUARE_KM), FEWEST, MOST);
        settings->settlers = (uint32_t)sim_clamp((int64_t)state->dry_cells * PEOPLE_A_CELL,
                                                 PROVE_MIN_SETTLERS, by_area);
    }
    if (settings->cultures == 0) {
        settings->cultures =
            (uint32_t)sim_min(2 + (int32_t)sim_isqrt(settings->settlers / 20000), WORLD_TONGUES);
    }
    const uint32_t spacing =
        sim_isqrt(land_m2 / settings->settlers * PEOPLE_A_SITE +
                  land_m2 % settings->settlers * PEOPLE_A_SITE / settings->settlers);
    const uint32_t closest =
        (uint32_t)sim_max((int32_t)land_cell_mm(land) / 1000, 1) * CLOSEST_CELLS;
    state->spacing_metres = spacing > closest ? spacing : closest;
}

static bool allocate_rasters(proving *state)
{
    const size_t cells = land_cells(&state->world.land);
    state->rain = calloc(cells, 1);
    state->climax = calloc(cells, 1);
    state->soil = calloc(cells, 1);
    state->remoteness = calloc(cells, 1);
    state->next_biome = calloc(cells, 1);
    state->parish = calloc(cells, sizeof *state->parish);
    return land_allocate(&state->world.land) && state->rain && state->climax && state->soil &&
           state->remoteness && state->next_biome && state->parish;
}

static bool ready_land(proving *state, const world_relief *relief)
{
    report(state, "finding the sea", 0, 0);
    if (!allocate_rasters(state) || !water_find_sea(state)) {
        return false;
    }
    settle_defaults(state);
    report(state, "raining", 0, 0);
    if (!climate_make_rain(state, relief->rain)) {
        return false;
    }
    report(state, "draining", 0, 0);
    if (!water_drain(state, relief)) {
        return false;
    }
    report(state, "seeding", 0, 0);
    climate_set_climax(state);
    report(state, "choosing sites", 0, 0);
    return sites_choose(state);
}

static bool ready_people(proving *state)
{
    static const char *const stream_names[STREAM_COUNT] = {"landings", "fires", "lives",
                                                           "wandering"};
    world *w = &state->world;
    report(state, "linking sites", 0, 0);
    if (!links_join_sites(state)) {
        return false;
    }
    for (uint32_t stream = 0; stream < STREAM_COUNT; stream++) {
        sim_random_init(&state->streams[stream], w->seed, stream_names[stream]);
    }
    w->cultures = calloc(state->settings.cultures, sizeof *w->cultures);
    w->settlements = calloc(state->site_count, sizeof *w->settlements);
    w->routes = calloc((size_t)state->link_count + 1, sizeof *w->routes);
    state->centres = calloc(state->site_count, sizeof *state->centres);
    if (w->cultures == NULL || w->settlements == NULL || w->routes == NULL ||
        state->centres == NULL) {
        return false;
    }
    w->culture_count = state->settings.cultures;
    for (uint32_t culture = 0; culture < w->culture_count; culture++) {
        w->cultures[culture].id = culture + 1;
        w->cultures[culture].tongue =
            (noise_seed(w->seed, "tongues") % WORLD_TONGUES + culture) % WORLD_TONGUES;
    }
    return true;
}

bool proving_open(proving *state, world_relief *relief, const prove_settings *settings,
                  sim_error *error)
{
    if (!relief_check(relief, error)) {
        relief_free(relief);
        return false;
    }
    state->settings = *settings;
    state->world.seed = settings->seed;
    state->world.place = relief->place;
    state->world.land = (world_land){.width = relief->width,
                                     .height = relief->height,
                                     .cell_width_mm = relief->cell_width_mm,
                                     .cell_height_mm = relief->cell_height_mm,
                                     .altitude = relief->altitude};
    relief->altitude = NULL;
    const bool ready = ready_land(state, relief);
    relief_free(relief);
    if (ready && state->site_count == 0) {
        return sim_fail(error,
                        "the map has no dry land to settle: all of it is sea, lake or river");
    }
    return (ready && ready_people(state)) ||
           sim_fail(error, "out of memory for a map of this size");
}

void proving_close(proving *state)
{
    world_free(&state->world);
    free(state->rain);
    free(state->climax);
    free(state->soil);
    free(state->remoteness);
    free(state->next_biome);
    free(state->parish);
    free(state->sites);
    free(state->ends);
    free(state->links);
    free(state->centres);
    site_search_free(&state->search);
    memset(state, 0, sizeof *state);
}

static bool live_a_generation(proving *state, const settlers_command *commands, size_t count)
{
    retick_phase(state->recorder, "vegetation");
    if (!livings_count_niches(state)) {
        return false;
    }
    vegetation_burn(state);
    vegetation_grow(state);

    retick_phase(state->recorder, "families");
    if (!families_age(state) || !families_marry(state)) {
        return false;
    }
    if (state->world.generations == 0 && !wandering_land_cultures(state)) {
        return false;
    }
    livings_take_census(state);

    retick_phase(state->recorder, "commands");
    for (size_t index = 0; index < count; index++) {
        if (!commands_obey(state, &commands[index])) {
            return false;
        }
        livings_take_census(state);
    }

    retick_phase(state->recorder, "wandering");
    if (!wandering_find_livings(state)) {
        return false;
    }
    retick_phase(state->recorder, "births");
    if (!families_bear_children(state)) {
        return false;
    }
    livings_take_census(state);

    retick_phase(state->recorder, "journeys");
    return journeys_open_routes(state) && journeys_travel(state) &&
           ways_build_crossings(&state->world) && !state->search.heap.failed;
}

bool proving_step(proving *state, const settlers_command *commands, size_t count, sim_error *error)
{
    report(state, "generation", state->world.generations + 1, state->settings.generations);
    if (!live_a_generation(state, commands, count)) {
        return sim_fail(error, "out of memory for this many settlers");
    }
    state->world.generations++;
    return true;
}
