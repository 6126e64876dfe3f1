/* A snapshot holds the ground, structures, emitters, units and totals, in that order. */
#include "sim/signals/snapshot.h"

#include "sim/signals/structures.h"

#include <string.h>

enum { STRUCTURE_BYTES = 10, EMITTER_BYTES = 6 + SIGNALS_BATCHES * 10 };

static void write_tile(sim_writer *writer, hex tile)
{
    sim_write_u16(writer, (uint16_t)tile.q);
    sim_write_u16(writer, (uint16_t)tile.r);
}

static void write_structure(sim_writer *writer, const signals_structure *structure)
{
    write_tile(writer, structure->tile);
    sim_write_u16(writer, structure->item);
    sim_write_u8(writer, structure->kind);
    sim_write_u8(writer, structure->input);
    sim_write_u8(writer, structure->output);
    sim_write_u8(writer, structure->progress);
}

static void write_emitter(sim_writer *writer, const signals_emitter *emitter)
{
    write_tile(writer, emitter->tile);
    sim_write_u16(writer, (uint16_t)emitter->type);
    for (uint32_t i = 0; i < SIGNALS_BATCHES; i++) {
        sim_write_i32(writer, emitter->batches[i].from);
        sim_write_i32(writer, emitter->batches[i].until);
        sim_write_u16(writer, (uint16_t)emitter->batches[i].rate);
    }
}

static void write_unit(sim_writer *writer, const signals_unit *unit)
{
    write_tile(writer, unit->tile);
    write_tile(writer, unit->target);
    sim_write_u16(writer, unit->item);
    sim_write_u8(writer, unit->task);
    sim_write_u8(writer, unit->course);
    sim_write_u8(writer, unit->patience);
    sim_write_u8(writer, unit->rest);
}

void signals_save(const signals_world *world, sim_writer *writer)
{
    sim_write_bytes(writer, world->field.map.ground, signals_map_tiles(&world->field.map));
    sim_write_u32(writer, world->structure_count);
    for (uint32_t i = 0; i < world->structure_count; i++) {
        write_structure(writer, &world->structures[i]);
    }
    sim_write_u32(writer, world->field.emitters.count);
    for (uint32_t i = 0; i < world->field.emitters.count; i++) {
        write_emitter(writer, &world->field.emitters.rows[i]);
    }
    for (uint32_t i = 0; i < world->unit_count; i++) {
        write_unit(writer, &world->units[i]);
    }
    sim_write_u64(writer, world->totals.mined);
    sim_write_u64(writer, world->totals.crafted);
    sim_write_u64(writer, world->totals.picked_up);
    sim_write_u64(writer, world->totals.delivered);
    sim_write_u64(writer, world->totals.used);
    sim_write_u64(writer, world->totals.lost);
}

/* Each of these gives zero for a value that is not below its bound. */
static uint8_t read_u8_below(sim_reader *reader, uint32_t bound, const char *fault)
{
    const uint8_t value = sim_read_u8(reader);
    return sim_reader_require(reader, value < bound, fault) ? value : 0;
}

static uint16_t read_u16_below(sim_reader *reader, uint32_t bound, const char *fault)
{
    const uint16_t value = sim_read_u16(reader);
    return sim_reader_require(reader, value < bound, fault) ? value : 0;
}

static hex read_tile(sim_reader *reader, const signals_map *map)
{
    const uint16_t q = read_u16_below(reader, (uint32_t)map->side, "a tile is off the map");
    const uint16_t r = read_u16_below(reader, (uint32_t)map->side, "a tile is off the map");
    return hex_at(q, r);
}

static void load_ground(signals_map *map, sim_reader *reader)
{
    for (size_t i = 0; i < signals_map_tiles(map) && reader->fault == NULL; i++) {
        const uint8_t ground = read_u8_below(reader, SIGNALS_GROUND_KINDS, "unknown ground");
        signals_map_set(map, signals_map_tile(map, i), (signals_ground)ground);
    }
}

static signals_structure read_structure(sim_reader *reader, const signals_world *world)
{
    signals_structure structure = {.tile = read_tile(reader, &world->field.map)};
    structure.item = read_u16_below(reader, world->item_count, "unknown item");
    structure.kind = read_u8_below(reader, SIGNALS_KINDS, "unknown kind of structure");
    const signals_kind kind = (signals_kind)structure.kind;
    structure.input = read_u8_below(reader, kind == SIGNALS_MINE ? 1 : SIGNALS_STOCK + 1,
                                    "a structure holds too much input");
    structure.output = read_u8_below(reader, kind == SIGNALS_STORE ? 1 : SIGNALS_STOCK + 1,
                                     "a structure holds too much output");
    structure.progress =
        read_u8_below(reader, signals_kind_seconds(kind), "a structure's work is overdue");
    sim_reader_require(reader, signals_kind_suits(kind, structure.item),
                       "a structure has an item that does not suit it");
    sim_reader_require(reader, signals_map_open(&world->field.map, structure.tile),
                       "a structure is on a wall");
    sim_reader_require(reader, signals_structure_on(world, structure.tile) == NULL,
                       "two structures share a tile");
    return structure;
}

static void load_structures(signals_world *world, sim_reader *reader)
{
    const size_t tiles = signals_map_tiles(&world->field.map);
    memset(world->structure_on, 0xff, tiles * sizeof *world->structure_on); /* SIGNALS_NO_ROW */
    world->structure_count = sim_read_count(reader, (uint32_t)tiles, STRUCTURE_BYTES);
    for (uint32_t row = 0; row < world->structure_count && reader->fault == NULL; row++) {
        world->structures[row] = read_structure(reader, world);
        world->structure_on[signals_map_index(&world->field.map, world->structures[row].tile)] =
            row;
    }
}

static signals_emitter read_emitter(sim_reader *reader, const signals_field *field)
{
    const signals_emitters *emitters = &field->emitters;
    signals_emitter emitter = {.tile = read_tile(reader, &field->map)};
    emitter.type = read_u16_below(reader, emitters->type_count, "unknown type of signal");
    for (uint32_t i = 0; i < SIGNALS_BATCHES; i++) {
        emitter.batches[i].from = sim_read_i32(reader);
        emitter.batches[i].until = sim_read_i32(reader);
        emitter.batches[i].rate =
            read_u16_below(reader, SIGNALS_FULL_RATE + 1, "an emitter is too strong");
    }
    sim_reader_require(reader, signals_batches_sound(emitter.batches, field->now),
                       "an emitter's pulses are out of order");
    sim_reader_require(reader, signals_emitters_find(emitters, emitter.tile, emitter.type) == NULL,
                       "an emitter is listed twice");
    sim_reader_require(reader,
                       signals_emitters_on_tile(emitters, emitter.tile) < SIGNALS_TILE_EMITTERS,
                       "a tile has too many emitters");
    return emitter;
}

static bool load_emitters(signals_field *field, sim_reader *reader)
{
    signals_emitters *emitters = &field->emitters;
    const uint32_t limit = (uint32_t)signals_map_tiles(&field->map) * SIGNALS_TILE_EMITTERS;
    const uint32_t count = sim_read_count(reader, limit, EMITTER_BYTES);
    signals_emitters_clear(emitters);
    if (!signals_emitters_reserve(emitters, count)) {
        return false;
    }
    for (uint32_t row = 0; row < count && reader->fault == NULL; row++) {
        const signals_emitter emitter = read_emitter(reader, field);
        if (reader->fault == NULL && !signals_emitters_add(emitters, &emitter)) {
            return false;
        }
    }
    return true;
}

static bool is_announced(const signals_structure *structure, uint32_t type)
{
    if (type == signals_pull_type(structure->item)) {
        return signals_structure_pulls(structure);
    }
    return type == signals_push_type(signals_structure_product(structure)) &&
           signals_structure_pushes(structure);
}

/* The emitters that are on must be just those that the structures' stock calls for. */
static bool signals_match_stock(const signals_world *world)
{
    uint32_t missing = 0;
    for (uint32_t i = 0; i < world->structure_count; i++) {
        missing += signals_structure_pushes(&world->structures[i]);
        missing += signals_structure_pulls(&world->structures[i]);
    }
    for (uint32_t i = 0; i < world->field.emitters.count; i++) {
        const signals_emitter *emitter = &world->field.emitters.rows[i];
        if (!signals_emitter_on(emitter)) {
            continue;
        }
        const signals_structure *structure = signals_structure_on(world, emitter->tile);
        if (structure == NULL || !is_announced(structure, emitter->type)) {
            return false;
        }
        missing--;
    }
    return missing == 0;
}

static void load_unit(signals_unit *unit, const signals_world *world, sim_reader *reader)
{
    unit->tile = read_tile(reader, &world->field.map);
    unit->target = read_tile(reader, &world->field.map);
    unit->item = read_u16_below(reader, world->item_count, "unknown item");
    unit->task = read_u8_below(reader, SIGNALS_TASKS, "unknown task");
    unit->course = read_u8_below(reader, SIGNALS_ARRIVED, "unknown course");
    unit->patience = sim_read_u8(reader);
    unit->rest = sim_read_u8(reader);
    sim_reader_require(reader, signals_map_open(&world->field.map, unit->tile),
                       "a unit is in a wall");
    sim_reader_require(reader, unit->task == SIGNALS_WANDER || unit->patience > 0,
                       "a unit has a task and no patience");
}

bool signals_load(signals_world *world, int32_t now, sim_reader *reader)
{
    world->field.now = now;
    load_ground(&world->field.map, reader);
    load_structures(world, reader);
    if (!load_emitters(&world->field, reader)) {
        return false;
    }
    sim_reader_require(reader, reader->fault == NULL && signals_match_stock(world),
                       "the signals do not match the structures");
    for (uint32_t i = 0; i < world->unit_count && reader->fault == NULL; i++) {
        load_unit(&world->units[i], world, reader);
    }
    world->totals.mined = sim_read_u64(reader);
    world->totals.crafted = sim_read_u64(reader);
    world->totals.picked_up = sim_read_u64(reader);
    world->totals.delivered = sim_read_u64(reader);
    world->totals.used = sim_read_u64(reader);
    world->totals.lost = sim_read_u64(reader);
    return true;
}
