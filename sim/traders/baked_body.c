/* Turns a baked world into its canonical bytes and back. A table is stored a column at a time, and
 * a column a byte plane at a time, because that is what compresses well. */
#include <stdlib.h>
#include <string.h>

#include "sim/traders/baked.h"

typedef enum column_coding {
    COLUMN_BYTE,
    COLUMN_WORD,
    COLUMN_PARTNER /* another row, as a distance from this one; zero for none */
} column_coding;

typedef struct column {
    size_t offset;
    column_coding coding;
} column;

typedef struct table_layout {
    const column *columns;
    size_t column_count;
    size_t row_size;
    uint32_t most_rows;
} table_layout;

/* clang-format off */
#define BYTE(row, member) {offsetof(row, member), COLUMN_BYTE}
#define WORD(row, member) {offsetof(row, member), COLUMN_WORD}
#define LAYOUT(columns, row, most) {columns, sizeof(columns) / sizeof(column), sizeof(row), most}
/* clang-format on */

static const column settlement_columns[] = {
    WORD(baked_settlement, name),
    WORD(baked_settlement, x),
    WORD(baked_settlement, y),
    WORD(baked_settlement, market),
    WORD(baked_settlement, metres[BAKED_BY_PATH]),
    WORD(baked_settlement, metres[BAKED_BY_ROAD]),
    WORD(baked_settlement, metres[BAKED_BY_SEA]),
    BYTE(baked_settlement, land[BAKED_ARABLE]),
    BYTE(baked_settlement, land[BAKED_GRAZING]),
    BYTE(baked_settlement, land[BAKED_WOODS]),
    BYTE(baked_settlement, land[BAKED_HILLS]),
    BYTE(baked_settlement, land[BAKED_WATERS]),
};

static const column route_columns[] = {
    WORD(baked_route, from),
    WORD(baked_route, to),
    WORD(baked_route, metres[BAKED_BY_PATH]),
    WORD(baked_route, metres[BAKED_BY_ROAD]),
    WORD(baked_route, metres[BAKED_BY_SEA]),
    WORD(baked_route, via_x),
    WORD(baked_route, via_y),
};

static const column person_columns[] = {
    WORD(baked_person, given_name), WORD(baked_person, family_name),
    WORD(baked_person, home),       {offsetof(baked_person, spouse), COLUMN_PARTNER},
    BYTE(baked_person, age),        BYTE(baked_person, female),
    BYTE(baked_person, trade),
};

static const column building_columns[] = {
    WORD(baked_building, name),  WORD(baked_building, kind), WORD(baked_building, settlement),
    WORD(baked_building, x),     WORD(baked_building, y),    WORD(baked_building, width),
    WORD(baked_building, depth),
};

static const column quest_columns[] = {WORD(baked_quest, name), WORD(baked_quest, description)};
static const column role_columns[] = {WORD(baked_role, quest), WORD(baked_role, person)};

static const table_layout settlement_layout =
    LAYOUT(settlement_columns, baked_settlement, BAKED_MAX_SETTLEMENTS);
static const table_layout route_layout = LAYOUT(route_columns, baked_route, BAKED_MAX_ROUTES);
static const table_layout person_layout = LAYOUT(person_columns, baked_person, BAKED_MAX_PEOPLE);
static const table_layout building_layout =
    LAYOUT(building_columns, baked_building, BAKED_MAX_BUILDINGS);
static const table_layout quest_layout = LAYOUT(quest_columns, baked_quest, BAKED_MAX_ROLES);
static const table_layout role_layout = LAYOUT(role_columns, baked_role, BAKED_MAX_ROLES);

static const char no_memory[] = "there is not enough memory for it";

static uint32_t planes_of(const column *field)
{
    return field->coding == COLUMN_BYTE ? 1 : sizeof(uint32_t);
}

static uint32_t stored_value(const column *field, const uint8_t *member, uint32_t row)
{
    if (field->coding == COLUMN_BYTE) {
        return *member;
    }
    uint32_t value;
    memcpy(&value, member, sizeof value);
    if (field->coding == COLUMN_PARTNER) {
        return value == BAKED_NONE ? 0 : value - row;
    }
    return value;
}

static void write_table(sim_writer *body, const table_layout *layout, const void *rows,
                        uint32_t count)
{
    sim_write_u32(body, count);
    for (size_t i = 0; i < layout->column_count; i++) {
        const column *field = &layout->columns[i];
        for (uint32_t plane = 0; plane < planes_of(field); plane++) {
            for (uint32_t row = 0; row < count; row++) {
                const uint8_t *start = (const uint8_t *)rows + row * layout->row_size;
                const uint32_t value = stored_value(field, start + field->offset, row);
                sim_write_u8(body, (uint8_t)(value >> (8 * plane)));
            }
        }
    }
}

void baked_encode(const baked_world *baked, sim_writer *body)
{
    sim_write_u32(body, baked->width_metres);
    sim_write_u32(body, baked->height_metres);
    sim_write_u32(body, baked->columns);
    sim_write_u32(body, baked->rows);
    sim_write_bytes(body, baked->ground, (size_t)baked->columns * baked->rows);
    sim_write_u32(body, baked->text_size);
    sim_write_bytes(body, baked->text, baked->text_size);
    sim_write_u32(body, baked->market_count);
    write_table(body, &settlement_layout, baked->settlements, baked->settlement_count);
    write_table(body, &route_layout, baked->routes, baked->route_count);
    write_table(body, &person_layout, baked->people, baked->person_count);
    write_table(body, &building_layout, baked->buildings, baked->building_count);
    write_table(body, &quest_layout, baked->quests, baked->quest_count);
    write_table(body, &role_layout, baked->roles, baked->role_count);
}

/* Zeroed room for `count` rows, or null with the reader failed. */
static void *allocate(sim_reader *reader, size_t count, size_t size)
{
    void *rows = calloc(count + 1, size);
    sim_reader_require(reader, rows != NULL, no_memory);
    return rows;
}

static void read_column(sim_reader *reader, const column *field, uint8_t *rows, size_t row_size,
                        uint32_t count)
{
    for (uint32_t plane = 0; plane < planes_of(field); plane++) {
        for (uint32_t row = 0; row < count; row++) {
            uint8_t *member = rows + row * row_size + field->offset;
            const uint8_t byte = sim_read_u8(reader);
            if (field->coding == COLUMN_BYTE) {
                *member = byte;
                continue;
            }
            uint32_t value;
            memcpy(&value, member, sizeof value);
            value |= (uint32_t)byte << (8 * plane);
            if (field->coding == COLUMN_PARTNER && plane == sizeof value - 1) {
                sim_reader_require(reader, value + row != BAKED_NONE, "a spouse is out of range");
                value = value == 0 ? BAKED_NONE : value + row;
            }
            memcpy(member, &value, sizeof value);
        }
    }
}

static void *read_table(sim_reader *reader, const table_layout *layout, uint32_t *count)
{
    size_t stored_size = 0;
    for (size_t i = 0; i < layout->column_count; i++) {
        stored_size += planes_of(&layout->columns[i]);
    }
    *count = sim_read_count(reader, layout->most_rows, stored_size);
    uint8_t *rows = allocate(reader, *count, layout->row_size);
    for (size_t i = 0; rows != NULL && i < layout->column_count; i++) {
        read_column(reader, &layout->columns[i], rows, layout->row_size, *count);
    }
    return rows;
}

static void read_ground(baked_world *baked, sim_reader *reader)
{
    baked->width_metres = sim_read_u32(reader);
    baked->height_metres = sim_read_u32(reader);
    baked->columns = (uint32_t)sim_read_between(reader, 1, BAKED_MAX_SIDE);
    baked->rows = (uint32_t)sim_read_between(reader, 1, BAKED_MAX_SIDE);
    const size_t cells = (size_t)baked->columns * baked->rows;
    baked->ground = allocate(reader, cells, 1);
    if (baked->ground != NULL) {
        sim_read_bytes(reader, baked->ground, cells);
    }
}

static void read_texts(baked_world *baked, sim_reader *reader)
{
    baked->text_size = sim_read_count(reader, BAKED_MAX_BYTES, 1);
    baked->text = allocate(reader, baked->text_size, 1);
    if (baked->text == NULL) {
        return;
    }
    sim_read_bytes(reader, baked->text, baked->text_size);
    uint32_t count = 0;
    for (uint32_t i = 0; i < baked->text_size; i++) {
        count += baked->text[i] == '\0';
    }
    const bool ended = count > 0 && baked->text[baked->text_size - 1] == '\0';
    sim_reader_require(reader, ended, "its last text has no end");
    if (!sim_reader_require(reader, count <= BAKED_MAX_TEXTS, "it has too many texts")) {
        return;
    }
    baked->text_starts = allocate(reader, count, sizeof(uint32_t));
    for (uint32_t i = 0; baked->text_starts != NULL && i < baked->text_size; i++) {
        if (baked->text[i] == '\0') {
            baked->text_starts[++baked->text_count] = i + 1;
        }
    }
}

bool baked_decode(baked_world *baked, const void *body, size_t size, sim_error *error)
{
    *baked = (baked_world){0};
    sim_reader reader = sim_reader_over(body, size);
    read_ground(baked, &reader);
    read_texts(baked, &reader);
    baked->market_count = sim_read_u32(&reader);
    baked->settlements = read_table(&reader, &settlement_layout, &baked->settlement_count);
    baked->routes = read_table(&reader, &route_layout, &baked->route_count);
    baked->people = read_table(&reader, &person_layout, &baked->person_count);
    baked->buildings = read_table(&reader, &building_layout, &baked->building_count);
    baked->quests = read_table(&reader, &quest_layout, &baked->quest_count);
    baked->roles = read_table(&reader, &role_layout, &baked->role_count);
    if (reader.fault == no_memory) {
        baked_free(baked);
        return sim_fail(error, "out of memory for the world");
    }
    if (!sim_reader_finish(&reader, "the world's body", error) || !baked_check(baked, error)) {
        baked_free(baked);
        return false;
    }
    return true;
}

void baked_free(baked_world *baked)
{
    free(baked->ground);
    free(baked->text);
    free(baked->text_starts);
    free(baked->settlements);
    free(baked->routes);
    free(baked->people);
    free(baked->buildings);
    free(baked->quests);
    free(baked->roles);
    *baked = (baked_world){0};
}
