/* Everything is handed over as live rows, the land's fixed rasters too, so that a difference in the
 * drainage shows in the first frame under its own name. */
#include "sim/settlers/tables.h"

static const retick_field world_fields[] = {
    RETICK_FIELD_NAMED(proving, world.generations, "generations", RETICK_U32, 0),
    RETICK_FIELD(proving, last_person_id, RETICK_U32, 0),
    RETICK_FIELD(proving, last_household_id, RETICK_U32, 0),
};

static const retick_field site_fields[] = {
    RETICK_FIELD(proving_site, cell, RETICK_U32, 0),
    RETICK_FIELD(proving_site, settlement, RETICK_U32, 0),
    RETICK_FIELD_ARRAY(proving_site, niches, RETICK_U32, 0),
    RETICK_FIELD(proving_site, town_reach, RETICK_U8, 0),
    RETICK_FIELD(proving_site, field_reach, RETICK_U8, 0),
    RETICK_FIELD(proving_site, pasture_reach, RETICK_U8, 0),
};

static const retick_field link_fields[] = {
    RETICK_FIELD(proving_link, metres, RETICK_U32, 0),
    RETICK_FIELD(proving_link, route, RETICK_U32, 0),
    RETICK_FIELD(proving_link, sea, RETICK_BOOL, 0),
};

static const retick_field route_cell_fields[] = {
    RETICK_FIELD_COLUMN("cell", uint32_t, RETICK_U32, 0),
};

enum { MOST_NAMES = 16 };

/* Room for the names of the enums of one table. */
typedef struct enum_names {
    retick_enum_name of[2][MOST_NAMES];
    uint32_t used;
} enum_names;

/* Turns a field of one byte into an enum with these words. */
static retick_field with_names(retick_field field, enum_names *names, const char *const *words,
                               uint32_t count)
{
    retick_enum_name *list = names->of[names->used++];
    for (uint32_t index = 0; index < count; index++) {
        list[index] = (retick_enum_name){(int32_t)index, words[index]};
    }
    field.type = RETICK_ENUM;
    field.names = list;
    field.detail = count;
    return field;
}

#define NUMBER(row, member) RETICK_FIELD(row, member, RETICK_U32, 0)
#define ID(row) RETICK_FIELD(row, id, RETICK_U32, RETICK_KEY)
#define WORD(row, member, words)                                                                   \
    with_names((retick_field)RETICK_FIELD(row, member, RETICK_U8, 0), &names, words,               \
               RETICK_COUNT(words))
#define DEFINE(recorder, name, fields)                                                             \
    retick_define(recorder, name, RETICK_STATE, fields, RETICK_COUNT(fields))

static retick_table define_cells(retick_recorder *recorder)
{
    enum_names names = {0};
    const retick_field fields[] = {
        RETICK_FIELD_COLUMN("altitude", int32_t, RETICK_I32, 0),
        RETICK_FIELD_COLUMN("flow", uint8_t, RETICK_U8, 0),
        RETICK_FIELD_COLUMN("discharge", uint32_t, RETICK_U32, 0),
        RETICK_FIELD_COLUMN("rain", uint8_t, RETICK_U8, 0),
        RETICK_FIELD_COLUMN("climax", uint8_t, RETICK_U8, 0),
        RETICK_FIELD_COLUMN("parish", uint32_t, RETICK_U32, 0),
        RETICK_FIELD_COLUMN("remoteness", uint8_t, RETICK_U8, 0),
        with_names((retick_field)RETICK_FIELD_COLUMN("biome", uint8_t, RETICK_U8, 0), &names,
                   world_biome_names, BIOME_COUNT),
        RETICK_FIELD_COLUMN("soil", uint8_t, RETICK_U8, 0),
        RETICK_FIELD_COLUMN("ways", uint8_t, RETICK_U8, 0),
        RETICK_FIELD_COLUMN("wear", uint16_t, RETICK_U16, 0),
    };
    return DEFINE(recorder, "cells", fields);
}

static retick_table define_settlements(retick_recorder *recorder)
{
    enum_names names = {0};
    const retick_field fields[] = {
        ID(world_settlement),
        NUMBER(world_settlement, x),
        NUMBER(world_settlement, y),
        NUMBER(world_settlement, population),
        NUMBER(world_settlement, culture),
        NUMBER(world_settlement, market),
        NUMBER(world_settlement, founded),
        RETICK_FIELD_ARRAY(world_settlement, households, RETICK_U32, 0),
        WORD(world_settlement, rank, world_rank_names),
        RETICK_FIELD(world_settlement, port, RETICK_BOOL, 0),
    };
    return DEFINE(recorder, "settlements", fields);
}

static retick_table define_households(retick_recorder *recorder)
{
    enum_names names = {0};
    const retick_field fields[] = {
        ID(world_household),
        NUMBER(world_household, settlement),
        NUMBER(world_household, culture),
        NUMBER(world_household, surname),
        NUMBER(world_household, holding),
        WORD(world_household, trade, world_trade_names),
    };
    return DEFINE(recorder, "households", fields);
}

static retick_table define_people(retick_recorder *recorder)
{
    enum_names names = {0};
    const retick_field fields[] = {
        ID(world_person),
        NUMBER(world_person, settlement),
        NUMBER(world_person, household),
        NUMBER(world_person, spouse),
        NUMBER(world_person, culture),
        RETICK_FIELD(world_person, age, RETICK_U8, 0),
        WORD(world_person, sex, world_sex_names),
        WORD(world_person, trade, world_trade_names),
    };
    return DEFINE(recorder, "settlers", fields);
}

static retick_table define_routes(retick_recorder *recorder)
{
    enum_names names = {0};
    const retick_field fields[] = {
        ID(world_route),
        NUMBER(world_route, from),
        NUMBER(world_route, to),
        NUMBER(world_route, metres),
        NUMBER(world_route, traffic),
        NUMBER(world_route, first_cell),
        NUMBER(world_route, cell_count),
        RETICK_FIELD_ARRAY(world_route, crossings, RETICK_U16, 0),
        WORD(world_route, way, world_way_names),
    };
    return DEFINE(recorder, "routes", fields);
}

static retick_table define_crossings(retick_recorder *recorder)
{
    enum_names names = {0};
    const retick_field fields[] = {
        ID(world_crossing),
        NUMBER(world_crossing, x),
        NUMBER(world_crossing, y),
        NUMBER(world_crossing, water_width_cm),
        NUMBER(world_crossing, traffic),
        NUMBER(world_crossing, arches),
        NUMBER(world_crossing, arch_span_cm),
        NUMBER(world_crossing, ramp_length_cm),
        NUMBER(world_crossing, deck_height_cm),
        WORD(world_crossing, material, world_material_names),
        WORD(world_crossing, kind, world_crossing_names),
    };
    return DEFINE(recorder, "crossings", fields);
}

void proving_define_tables(proving_tables *tables, retick_recorder *recorder)
{
    tables->world = DEFINE(recorder, "world", world_fields);
    tables->random = sim_random_define(recorder);
    tables->cells = define_cells(recorder);
    tables->sites = DEFINE(recorder, "sites", site_fields);
    tables->links = DEFINE(recorder, "links", link_fields);
    tables->settlements = define_settlements(recorder);
    tables->households = define_households(recorder);
    tables->people = define_people(recorder);
    tables->routes = define_routes(recorder);
    tables->route_cells = DEFINE(recorder, "route_cells", route_cell_fields);
    tables->crossings = define_crossings(recorder);
}

void proving_capture(const proving *state, const proving_tables *tables, retick_recorder *recorder)
{
    const world *w = &state->world;
    const world_land *land = &w->land;
    const void *const cells[] = {land->altitude, land->flow,    land->discharge,   state->rain,
                                 state->climax,  state->parish, state->remoteness, land->biome,
                                 state->soil,    land->ways,    land->wear};
    const void *const route_cells[] = {w->route_cells};
    retick_rows(recorder, tables->world, state, 1, sizeof *state);
    retick_rows(recorder, tables->random, state->streams, STREAM_COUNT, sizeof *state->streams);
    retick_columns(recorder, tables->cells, cells, land_cells(land));
    retick_rows(recorder, tables->sites, state->sites, state->site_count, sizeof *state->sites);
    retick_rows(recorder, tables->links, state->links, state->link_count, sizeof *state->links);
    retick_rows(recorder, tables->settlements, w->settlements, w->settlement_count,
                sizeof *w->settlements);
    retick_rows(recorder, tables->households, w->households, w->household_count,
                sizeof *w->households);
    retick_rows(recorder, tables->people, w->people, w->person_count, sizeof *w->people);
    retick_rows(recorder, tables->routes, w->routes, w->route_count, sizeof *w->routes);
    retick_columns(recorder, tables->route_cells, route_cells, w->route_cell_count);
    retick_rows(recorder, tables->crossings, w->crossings, w->crossing_count, sizeof *w->crossings);
}
