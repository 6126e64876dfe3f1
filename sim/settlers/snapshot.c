/* Saves and loads a proving between two generations. What follows from the set-up, or from the rest
 * of the snapshot, is left out, so that a snapshot cannot contradict it. */
#include "sim/settlers/proving.h"

#include <stdlib.h>
#include <string.h>

#include "sim/settlers/ways.h"

enum { HOUSEHOLD_BYTES = 21, PERSON_BYTES = 18, MOST_PEOPLE = 1 << 24 };

static void save_places(const proving *state, sim_writer *writer)
{
    const world *w = &state->world;
    for (const proving_site *site = state->sites; site != state->sites + state->site_count;
         site++) {
        for (uint32_t trade = 0; trade < TRADE_COUNT; trade++) {
            sim_write_u32(writer, site->niches[trade]);
        }
        sim_write_u8(writer, site->town_reach);
        sim_write_u8(writer, site->field_reach);
        sim_write_u8(writer, site->pasture_reach);
    }
    sim_write_u32(writer, w->settlement_count);
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        const world_settlement *place = &w->settlements[index];
        sim_write_u32(writer, proving_site_of(state, index));
        sim_write_u32(writer, place->culture);
        sim_write_u32(writer, place->market);
        sim_write_u32(writer, place->founded);
        sim_write_u32(writer, place->rank);
    }
}

static void save_people(const world *w, sim_writer *writer)
{
    sim_write_u32(writer, w->household_count);
    for (uint32_t index = 0; index < w->household_count; index++) {
        const world_household *household = &w->households[index];
        sim_write_u32(writer, household->id);
        sim_write_u32(writer, household->settlement);
        sim_write_u32(writer, household->culture);
        sim_write_u32(writer, household->surname);
        sim_write_u32(writer, household->holding);
        sim_write_u8(writer, household->trade);
    }
    sim_write_u32(writer, w->person_count);
    for (uint32_t index = 0; index < w->person_count; index++) {
        const world_person *person = &w->people[index];
        sim_write_u32(writer, person->id);
        sim_write_u32(writer, person->household);
        sim_write_u32(writer, person->spouse);
        sim_write_u32(writer, person->culture);
        sim_write_u8(writer, person->age);
        sim_write_u8(writer, person->sex);
    }
}

/* The end of the link that leads from the route's first settlement to its second. */
static uint32_t end_of_route(const proving *state, uint32_t route)
{
    uint32_t end = state->sites[proving_site_of(state, state->world.routes[route].from)].first_end;
    while (state->links[end / 2].route != route) {
        end = state->ends[end].next;
    }
    return end;
}

static void save_routes(const proving *state, sim_writer *writer)
{
    const world *w = &state->world;
    sim_write_u32(writer, w->route_count);
    for (uint32_t index = 0; index < w->route_count; index++) {
        const world_route *route = &w->routes[index];
        const uint32_t *cells = w->route_cells + route->first_cell;
        sim_write_u32(writer, end_of_route(state, index) / 2);
        sim_write_u32(writer, route->traffic);
        sim_write_u32(writer, route->cell_count - 1);
        for (uint32_t step = 1; step < route->cell_count; step++) {
            sim_write_u8(writer, (uint8_t)land_direction(&w->land, cells[step - 1], cells[step]));
        }
    }
}

void proving_save(const proving *state, sim_writer *writer)
{
    const world_land *land = &state->world.land;
    sim_random_save(state->streams, STREAM_COUNT, writer);
    sim_write_u32(writer, state->last_person_id);
    sim_write_u32(writer, state->last_household_id);
    sim_write_bytes(writer, land->biome, land_cells(land));
    sim_write_bytes(writer, state->soil, land_cells(land));
    save_places(state, writer);
    save_people(&state->world, writer);
    save_routes(state, writer);
}

/* Gives zero, and a fault, for an index that is not below `count`. */
static uint32_t read_index(sim_reader *reader, size_t count)
{
    const uint32_t index = sim_read_u32(reader);
    return sim_reader_require(reader, index < count, "it refers to a row that does not exist")
               ? index
               : 0;
}

static uint8_t read_below(sim_reader *reader, uint32_t bound)
{
    const uint8_t value = sim_read_u8(reader);
    return sim_reader_require(reader, value < bound, "a value is out of range") ? value : 0;
}

static void load_cells(proving *state, sim_reader *reader)
{
    world_land *land = &state->world.land;
    for (size_t cell = 0; cell < land_cells(land); cell++) {
        const uint8_t biome = read_below(reader, BIOME_COUNT);
        const bool wet = biome_is_water(biome) || biome_is_water(state->climax[cell]);
        sim_reader_require(reader, !wet || biome == state->climax[cell], "it moves a shore");
        land->biome[cell] = biome;
    }
    sim_read_bytes(reader, state->soil, land_cells(land));
    memset(land->ways, 0, land_cells(land) * sizeof *land->ways);
    memset(land->wear, 0, land_cells(land) * sizeof *land->wear);
}

static void load_places(proving *state, sim_reader *reader)
{
    world *w = &state->world;
    for (proving_site *site = state->sites; site != state->sites + state->site_count; site++) {
        for (uint32_t trade = 0; trade < TRADE_COUNT; trade++) {
            site->niches[trade] = sim_read_u32(reader);
        }
        site->town_reach = sim_read_u8(reader);
        site->field_reach = sim_read_u8(reader);
        site->pasture_reach = sim_read_u8(reader);
        site->settlement = WORLD_NONE;
    }
    w->settlement_count = sim_read_count(reader, state->site_count, 1);
    for (uint32_t index = 0; index < w->settlement_count; index++) {
        proving_site *site = &state->sites[read_index(reader, state->site_count)];
        world_settlement *place = &w->settlements[index];
        sim_reader_require(
            reader, site->settlement == WORLD_NONE && state->parish[site->cell] != WORLD_NONE,
            "a settlement stands where none can");
        site->settlement = index;
        *place = (world_settlement){
            .id = index + 1, .x = site->cell % w->land.width, .y = site->cell / w->land.width};
        place->culture = read_index(reader, w->culture_count);
        place->market = read_index(reader, w->settlement_count);
        place->founded = sim_read_u32(reader);
        place->rank = (uint8_t)read_index(reader, RANK_COUNT);
    }
}

static bool load_households(proving *state, sim_reader *reader)
{
    world *w = &state->world;
    const uint32_t count = sim_read_count(reader, MOST_PEOPLE, HOUSEHOLD_BYTES);
    free(w->households);
    w->households = calloc((size_t)count + 1, sizeof *w->households);
    w->household_count = w->households != NULL ? count : 0;
    state->household_capacity = w->household_count;
    for (uint32_t index = 0, last_id = 0; index < w->household_count; index++) {
        world_household *household = &w->households[index];
        household->id = sim_read_u32(reader);
        sim_reader_require(reader,
                           household->id > last_id && household->id <= state->last_household_id,
                           "its households are out of order");
        last_id = household->id;
        household->settlement = read_index(reader, w->settlement_count);
        household->culture = read_index(reader, w->culture_count);
        household->surname = sim_read_u32(reader);
        household->holding = read_index(reader, land_cells(&w->land));
        household->trade = read_below(reader, TRADE_COUNT);
    }
    return w->households != NULL;
}

static bool load_people(proving *state, sim_reader *reader)
{
    world *w = &state->world;
    const uint32_t count = sim_read_count(reader, MOST_PEOPLE, PERSON_BYTES);
    free(w->people);
    w->people = calloc((size_t)count + 1, sizeof *w->people);
    w->person_count = w->people != NULL ? count : 0;
    state->person_capacity = w->person_count;
    for (uint32_t index = 0, last_id = 0; index < w->person_count; index++) {
        world_person *person = &w->people[index];
        person->id = sim_read_u32(reader);
        sim_reader_require(reader, person->id > last_id && person->id <= state->last_person_id,
                           "its settlers are out of order");
        last_id = person->id;
        person->household = read_index(reader, w->household_count);
        person->spouse = sim_read_u32(reader);
        sim_reader_require(reader, person->spouse < count || person->spouse == WORLD_NONE,
                           "a spouse does not exist");
        person->culture = read_index(reader, w->culture_count);
        person->age = read_below(reader, OLDEST_AGE);
        person->sex = read_below(reader, SEX_COUNT);
    }
    return w->people != NULL;
}

/* Reads the steps of a route over `link`, into room for `path->count` cells. */
static void load_steps(const proving *state, uint32_t link, cell_path *path, sim_reader *reader)
{
    const world_land *land = &state->world.land;
    uint32_t cell = state->sites[state->ends[2 * link + 1].far_site].cell;
    path->cells[0] = cell;
    for (uint32_t step = 1; step < path->count && reader->fault == NULL; step++) {
        const uint8_t direction = read_below(reader, LAND_DIRECTIONS);
        sim_reader_require(reader,
                           land_contains(land,
                                         (int64_t)(cell % land->width) + land_step_x[direction],
                                         (int64_t)(cell / land->width) + land_step_y[direction]),
                           "a route leaves the map");
        cell = land_neighbour(land, cell, direction);
        path->cells[step] = cell;
    }
    sim_reader_require(reader, cell == state->sites[state->ends[2 * link].far_site].cell,
                       "a route ends in the wrong place");
}

static bool load_routes(proving *state, sim_reader *reader)
{
    world *w = &state->world;
    for (uint32_t link = 0; link < state->link_count; link++) {
        state->links[link].route = WORLD_NONE;
    }
    free(w->route_cells);
    w->route_cells = NULL;
    w->route_cell_count = 0;
    w->route_count = 0;
    bool done = true;
    for (uint32_t left = sim_read_count(reader, state->link_count, 1);
         left > 0 && done && reader->fault == NULL; left--) {
        const uint32_t link = read_index(reader, state->link_count);
        const uint32_t traffic = sim_read_u32(reader);
        cell_path path = {NULL, 1 + sim_read_count(reader, (uint32_t)land_cells(&w->land), 1)};
        path.cells = malloc(path.count * sizeof *path.cells);
        if (path.cells == NULL) {
            return false;
        }
        load_steps(state, link, &path, reader);
        if (sim_reader_require(reader, journeys_link_awaits_route(state, link),
                               "a route lacks its two settlements")) {
            done = journeys_add_route(state, link, &path);
        }
        if (done && reader->fault == NULL) {
            w->routes[w->route_count - 1].traffic = traffic;
        }
        free(path.cells);
    }
    return done;
}

bool proving_load(proving *state, sim_reader *reader)
{
    sim_random_load(state->streams, STREAM_COUNT, reader);
    state->last_person_id = sim_read_u32(reader);
    state->last_household_id = sim_read_u32(reader);
    load_cells(state, reader);
    load_places(state, reader);
    if (!load_households(state, reader) || !load_people(state, reader) ||
        !load_routes(state, reader)) {
        return false;
    }
    if (reader->fault != NULL) {
        return true;
    }
    livings_take_census(state);
    journeys_open_harbours(state);
    ways_wear(&state->world);
    ways_grade(&state->world);
    return ways_build_crossings(&state->world);
}
