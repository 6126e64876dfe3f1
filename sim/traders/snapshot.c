/* Saves and loads the state by walking the fields of its tables, so that a snapshot holds exactly
 * what a checksum covers. */
#include <string.h>

#include "sim/traders/history.h"
#include "sim/traders/tables.h"

/* Exactly one of the two is set. */
typedef struct transfer {
    sim_writer *writer;
    sim_reader *reader;
} transfer;

static void write_value(sim_writer *writer, const uint8_t *member, uint32_t size)
{
    uint16_t half;
    uint32_t word;
    uint64_t wide;
    switch (size) {
    case sizeof half:
        memcpy(&half, member, sizeof half);
        sim_write_u16(writer, half);
        break;
    case sizeof word:
        memcpy(&word, member, sizeof word);
        sim_write_u32(writer, word);
        break;
    case sizeof wide:
        memcpy(&wide, member, sizeof wide);
        sim_write_u64(writer, wide);
        break;
    default:
        sim_write_u8(writer, *member);
    }
}

static void read_value(sim_reader *reader, uint8_t *member, uint32_t size)
{
    if (size == sizeof(uint16_t)) {
        const uint16_t half = sim_read_u16(reader);
        memcpy(member, &half, sizeof half);
    } else if (size == sizeof(uint32_t)) {
        const uint32_t word = sim_read_u32(reader);
        memcpy(member, &word, sizeof word);
    } else if (size == sizeof(uint64_t)) {
        const uint64_t wide = sim_read_u64(reader);
        memcpy(member, &wide, sizeof wide);
    } else {
        *member = sim_read_u8(reader);
    }
}

static void move_row(const transfer *way, const retick_field *fields, size_t count, uint8_t *row)
{
    for (const retick_field *field = fields; field < fields + count; field++) {
        const uint32_t elements = field->count > 0 ? field->count : 1;
        for (uint32_t i = 0; i < elements; i++) {
            uint8_t *member = row + field->offset + (size_t)i * field->size;
            if (field->type == RETICK_STRUCT) {
                move_row(way, field->members, field->detail, member);
            } else if (way->writer != NULL) {
                write_value(way->writer, member, field->size);
            } else {
                read_value(way->reader, member, field->size);
            }
        }
    }
}

/* Rows are written to only when loading, where the caller's game is not const. */
static void move_tables(const transfer *way, const traders_game *game)
{
    traders_table tables[TRADERS_MOST_TABLES];
    const uint32_t count = traders_list_tables(game, tables);
    for (const traders_table *table = tables; table < tables + count; table++) {
        for (uint32_t row = 0; row < table->row_count; row++) {
            move_row(way, table->fields, table->field_count,
                     (uint8_t *)table->rows + row * table->row_size);
        }
    }
}

void traders_save(const traders_game *game, sim_writer *writer)
{
    sim_write_u64(writer, game->world_hash);
    sim_write_u32(writer, game->person_count);
    sim_random_save(game->streams, STREAM_COUNT, writer);
    move_tables(&(transfer){.writer = writer}, game);
}

bool traders_load(traders_game *game, int64_t day, sim_reader *reader, sim_error *error)
{
    const uint64_t hash = sim_read_u64(reader);
    sim_reader_require(reader, hash == game->world_hash, "it belongs to another world");
    game->person_count = (uint32_t)sim_read_between(reader, (int32_t)game->baked.person_count,
                                                    (int32_t)game->person_capacity);
    sim_random_load(game->streams, STREAM_COUNT, reader);
    move_tables(&(transfer){.reader = reader}, game);
    if (!sim_reader_require(reader, game->chronicle.day == day, "its day is not its frame")) {
        return sim_fail(error, "the snapshot is damaged: %s", reader->fault);
    }
    sim_error fault;
    if (!traders_audit(game, &fault)) {
        return sim_fail(error, "the snapshot is damaged: %s", fault.message);
    }
    for (uint32_t route = 0; route < game->baked.route_count; route++) {
        game->route_days[route] = traders_days_on(game, route);
    }
    return true;
}
