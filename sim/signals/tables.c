/* Describes each table. All rows are the world's own storage. */
#include "sim/signals/tables.h"

#include "sim/signals/commands.h"

static const retick_enum_name action_names[] = {
    {SIGNALS_BUILD_MINE, "mine"},   {SIGNALS_BUILD_WORKSHOP, "workshop"},
    {SIGNALS_BUILD_STORE, "store"}, {SIGNALS_PLACE_WALL, "wall"},
    {SIGNALS_PLACE_BOOST, "boost"}, {SIGNALS_PLACE_DAMP, "damp"},
    {SIGNALS_REMOVE, "remove"}};

static const retick_enum_name ground_names[] = {{SIGNALS_PLAIN, "plain"},
                                                {SIGNALS_WALL, "wall"},
                                                {SIGNALS_BOOST, "boost"},
                                                {SIGNALS_DAMP, "damp"}};

static const retick_enum_name kind_names[] = {
    {SIGNALS_MINE, "mine"}, {SIGNALS_WORKSHOP, "workshop"}, {SIGNALS_STORE, "store"}};

static const retick_enum_name task_names[] = {
    {SIGNALS_WANDER, "wander"}, {SIGNALS_FETCH, "fetch"}, {SIGNALS_DELIVER, "deliver"}};

static const retick_enum_name course_names[] = {
    {SIGNALS_CLIMBING, "climbing"}, {SIGNALS_HOMING, "homing"}, {SIGNALS_ARRIVED, "arrived"}};

const retick_field signals_command_fields[SIGNALS_COMMAND_FIELDS] = {
    RETICK_FIELD_ENUM(signals_command, action, action_names, 0),
    RETICK_FIELD(signals_command, tile.q, RETICK_I16, 0),
    RETICK_FIELD(signals_command, tile.r, RETICK_I16, 0),
    RETICK_FIELD(signals_command, item, RETICK_U32, 0),
};

static const retick_field clock_fields[] = {RETICK_FIELD(signals_field, now, RETICK_I32, 0)};

/* The shape of one byte of signals_map.ground. */
typedef struct tile_row {
    uint8_t ground;
} tile_row;

static const retick_field tile_fields[] = {RETICK_FIELD_ENUM(tile_row, ground, ground_names, 0)};

static const retick_field structure_fields[] = {
    RETICK_FIELD(signals_structure, tile.q, RETICK_I16, RETICK_KEY),
    RETICK_FIELD(signals_structure, tile.r, RETICK_I16, RETICK_KEY),
    RETICK_FIELD_ENUM(signals_structure, kind, kind_names, 0),
    RETICK_FIELD(signals_structure, item, RETICK_U16, 0),
    RETICK_FIELD(signals_structure, input, RETICK_U8, 0),
    RETICK_FIELD(signals_structure, output, RETICK_U8, 0),
    RETICK_FIELD(signals_structure, progress, RETICK_U8, 0),
};

static const retick_field batch_fields[] = {
    RETICK_FIELD(signals_batch, from, RETICK_I32, 0),
    RETICK_FIELD(signals_batch, until, RETICK_I32, 0),
    RETICK_FIELD_FIXED(signals_batch, rate, RETICK_FIXED32, SIGNALS_RATE_BITS, 0),
};

static const retick_field emitter_fields[] = {
    RETICK_FIELD(signals_emitter, tile.q, RETICK_I16, RETICK_KEY),
    RETICK_FIELD(signals_emitter, tile.r, RETICK_I16, RETICK_KEY),
    RETICK_FIELD(signals_emitter, type, RETICK_U32, RETICK_KEY),
    RETICK_FIELD_STRUCTS(signals_emitter, batches, batch_fields, 0),
};

static const retick_field unit_fields[] = {
    RETICK_FIELD(signals_unit, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(signals_unit, tile.q, RETICK_I16, 0),
    RETICK_FIELD(signals_unit, tile.r, RETICK_I16, 0),
    RETICK_FIELD_ENUM(signals_unit, task, task_names, 0),
    RETICK_FIELD(signals_unit, item, RETICK_U16, 0),
    RETICK_FIELD_ENUM(signals_unit, course, course_names, 0),
    RETICK_FIELD(signals_unit, target.q, RETICK_I16, 0),
    RETICK_FIELD(signals_unit, target.r, RETICK_I16, 0),
    RETICK_FIELD(signals_unit, patience, RETICK_U8, 0),
    RETICK_FIELD(signals_unit, rest, RETICK_U8, 0),
};

static const retick_field totals_fields[] = {
    RETICK_FIELD(signals_totals, mined, RETICK_U64, 0),
    RETICK_FIELD(signals_totals, crafted, RETICK_U64, 0),
    RETICK_FIELD(signals_totals, picked_up, RETICK_U64, 0),
    RETICK_FIELD(signals_totals, delivered, RETICK_U64, 0),
    RETICK_FIELD(signals_totals, used, RETICK_U64, 0),
    RETICK_FIELD(signals_totals, lost, RETICK_U64, 0),
};

#define DEFINE(recorder, name, fields)                                                             \
    retick_define(recorder, name, RETICK_STATE, fields, RETICK_COUNT(fields))

void signals_tables_define(signals_tables *tables, retick_recorder *recorder)
{
    tables->clock = DEFINE(recorder, "clock", clock_fields);
    tables->tiles = DEFINE(recorder, "tiles", tile_fields);
    tables->structures = DEFINE(recorder, "structures", structure_fields);
    tables->emitters = DEFINE(recorder, "emitters", emitter_fields);
    tables->units = DEFINE(recorder, "units", unit_fields);
    tables->totals = DEFINE(recorder, "totals", totals_fields);
}

void signals_tables_capture(const signals_tables *tables, const signals_world *world,
                            retick_recorder *recorder)
{
    const signals_field *field = &world->field;
    retick_rows(recorder, tables->clock, field, 1, sizeof *field);
    retick_rows(recorder, tables->tiles, field->map.ground, signals_map_tiles(&field->map),
                sizeof *field->map.ground);
    retick_rows(recorder, tables->structures, world->structures, world->structure_count,
                sizeof *world->structures);
    retick_rows(recorder, tables->emitters, field->emitters.rows, field->emitters.count,
                sizeof *field->emitters.rows);
    retick_rows(recorder, tables->units, world->units, world->unit_count, sizeof *world->units);
    retick_rows(recorder, tables->totals, &world->totals, 1, sizeof world->totals);
}
