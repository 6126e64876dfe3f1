/* Tables of random layouts, handed over in every way, against a digest that is computed here a
 * value at a time, from the definitions in docs/format.md. */
#include "record/base/hash.h"
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <stdio.h>
#include <stdlib.h>

enum { MOST_FIELDS = 72, TILE = 256, MOST_FRAMES = 24 };

typedef struct shape {
    retick_field fields[MOST_FIELDS];
    char names[MOST_FIELDS][4]; /* in name order */
    uint32_t field_count;
    uint32_t flags;
    size_t stride;
    uint32_t count;
    uint8_t *rows; /* with no byte after the last member, so that ASan sees an overrun */
    size_t size;
    uint32_t seed;
} shape;

typedef struct expected_digest {
    uint64_t checksum;
    uint64_t sketch[3];
    uint64_t fields[MOST_FIELDS];
} expected_digest;

static uint32_t below(shape *table, uint32_t limit)
{
    return (next_random(&table->seed) >> 4) % limit;
}

static void read_first_byte(const void *row, retick_value *value, void *user)
{
    (void)user;
    value->integer = *(const uint8_t *)row - 100;
}

static retick_field random_field(shape *table, bool only_numbers)
{
    static const struct {
        retick_type type;
        uint32_t size;
    } kinds[] = {{RETICK_U8, 1},      {RETICK_I8, 1},     {RETICK_I16, 2},  {RETICK_U16, 2},
                 {RETICK_I32, 4},     {RETICK_U32, 4},    {RETICK_F32, 4},  {RETICK_I64, 8},
                 {RETICK_F64, 8},     {RETICK_I64, 4},    {RETICK_U64, 2},  {RETICK_I32, 1},
                 {RETICK_BOOL, 1},    {RETICK_BOOL, 4},   {RETICK_BOOL, 8}, {RETICK_STRING, 40},
                 {RETICK_STRING, 80}, {RETICK_BLOB, 300}, {RETICK_I32, 0},  {RETICK_I64, 0}};
    enum { NUMBERS = 15 };
    const uint32_t kind = below(table, only_numbers ? NUMBERS : RETICK_COUNT(kinds));
    retick_field field = {.type = kinds[kind].type, .size = kinds[kind].size};
    if (field.size == 0) {
        field.read = read_first_byte;
    } else if (kind >= NUMBERS) {
        field.size = 1 + below(table, field.size);
    }
    return field;
}

/* Members are aligned or packed, and some overlap. The key is the first, and is the row's number.
 */
static void make_shape(shape *table, uint32_t seed, uint32_t most_fields, bool only_numbers)
{
    *table = (shape){.seed = seed * 2654435761U + 1};
    const bool packed = below(table, 4) == 0;
    const bool keyed = below(table, 2) == 0;
    table->flags = below(table, 3) == 0 ? RETICK_UNORDERED : 0;
    table->field_count = 1 + below(table, most_fields);
    uint32_t end = 0;
    uint32_t alignment = 1;
    for (uint32_t i = 0; i < table->field_count; i++) {
        retick_field *field = &table->fields[i];
        *field = random_field(table, only_numbers || i == 0);
        if (i == 0 && keyed) {
            *field = (retick_field){.type = RETICK_I32, .flags = RETICK_KEY, .size = 4};
        } else if (i > 0 && below(table, 12) == 0) {
            field->flags = RETICK_COSMETIC;
        }
        snprintf(table->names[i], sizeof table->names[i], "f%02u", i % 100);
        field->name = table->names[i];
        if (field->read == NULL) {
            const uint32_t align = packed || field->type >= RETICK_STRING ? 1 : field->size;
            const uint32_t gap = below(table, 10) == 0 ? below(table, 9) : 0;
            const bool overlaps =
                i > 1 && table->fields[i - 1].offset >= 4 && below(table, 10) == 0;
            field->offset =
                overlaps ? table->fields[i - 1].offset : (end + gap + align - 1) / align * align;
            end = field->offset + field->size > end ? field->offset + field->size : end;
            alignment = align > alignment ? align : alignment;
        }
    }
    table->stride = (end + alignment - 1) / alignment * alignment + (below(table, 5) == 0 ? 8 : 0);
    table->size = end;
}

static bool is_keyed(const shape *table)
{
    return table->fields[0].flags == RETICK_KEY;
}

static void set_key(shape *table, uint32_t row)
{
    const int32_t key = 500 - (int32_t)row;
    if (is_keyed(table)) {
        memcpy(table->rows + row * table->stride + table->fields[0].offset, &key, sizeof key);
    }
}

static void change_bytes(shape *table, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t at = count == table->size ? i : below(table, (uint32_t)table->size);
        table->rows[at] = (uint8_t)(below(table, 8) == 0 ? 0 : below(table, 256));
        set_key(table, (uint32_t)(at / table->stride));
    }
}

static void make_rows(shape *table, uint32_t count)
{
    table->count = count;
    table->size += (count - 1) * table->stride;
    table->rows = calloc(table->size, 1);
    cr_assert_not_null(table->rows);
    change_bytes(table, table->size);
}

/* ---- The definition ---- */

static uint64_t pair(uint64_t first, uint64_t second)
{
    uint8_t bytes[16];
    rtk_store64(bytes, first);
    rtk_store64(bytes + 8, second);
    return XXH3_64bits(bytes, sizeof bytes);
}

static bool is_wide(const retick_field *field)
{
    return rtk_type_words((retick_type)field->type) == 2;
}

static uint64_t value_of(const shape *table, uint32_t row, const retick_field *field)
{
    const uint8_t *at = table->rows + row * table->stride + field->offset;
    if (field->type >= RETICK_STRING) {
        return XXH3_64bits(at, field->type == RETICK_BLOB ? field->size
                                                          : strnlen((const char *)at, field->size));
    }
    uint64_t bits = (uint64_t)(*at - 100);
    if (field->read == NULL) {
        const uint64_t sign =
            rtk_type_is_signed((retick_type)field->type) ? (uint64_t)1 << (8 * field->size - 1) : 0;
        bits = 0;
        memcpy((uint8_t *)&bits + (rtk_little_endian() ? 0 : 8 - field->size), at, field->size);
        bits = field->type == RETICK_BOOL ? bits != 0 : (bits ^ sign) - sign;
    }
    return is_wide(field) ? bits : (uint32_t)bits;
}

static uint64_t chain_tiles(const shape *table, uint32_t count, const retick_field *field)
{
    uint64_t hash = 0;
    for (uint32_t first = 0; first < count; first += TILE) {
        const size_t in_tile = count - first < TILE ? count - first : TILE;
        uint8_t words[2][4 * TILE];
        for (uint32_t i = 0; i < in_tile; i++) {
            const uint64_t value = value_of(table, first + i, field);
            rtk_store32(words[0] + 4 * i, (uint32_t)value);
            rtk_store32(words[1] + 4 * i, (uint32_t)(value >> 32));
        }
        hash = pair(hash, XXH3_64bits(words[0], 4 * in_tile));
        hash = is_wide(field) ? pair(hash, XXH3_64bits(words[1], 4 * in_tile)) : hash;
    }
    return hash;
}

static expected_digest define_digest(const shape *table, uint32_t count)
{
    const uint64_t name = XXH3_64bits("t", 1);
    const bool unordered = table->flags == RETICK_UNORDERED;
    expected_digest digest = {0};
    uint64_t names[MOST_FIELDS] = {0};
    uint64_t row_hashes = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        names[i] = XXH3_64bits(table->names[i], 3);
    }
    for (uint32_t row = 0; row < count; row++) {
        const uint64_t key = is_keyed(table) ? pair(0, (uint64_t)(500 - (int64_t)row)) : 0;
        uint64_t chain = 0;
        uint64_t weighed = 0;
        for (uint32_t i = 0; i < table->field_count; i++) {
            if (table->fields[i].flags != RETICK_COSMETIC) {
                const uint64_t value = value_of(table, row, &table->fields[i]);
                weighed += (value ^ value >> 32) * ((uint32_t)names[i] | 0x80000001U);
                chain = unordered ? pair(chain, value) : 0;
                digest.fields[i] += unordered ? pair(key, value) : 0;
            }
        }
        row_hashes += chain;
        digest.sketch[0] += weighed;
        for (uint32_t which = 0; which < 2 && (!unordered || is_keyed(table)); which++) {
            const uint64_t weight = pair(name + which, unordered ? key : row / TILE) | 1;
            digest.sketch[1 + which] +=
                weighed * weight * (unordered ? 1 : (uint32_t)pair(which, row % TILE) | 1);
        }
    }
    digest.checksum = pair(pair(0, 0), pair(name, count));
    for (uint32_t i = 0; i < table->field_count; i++) {
        if (table->fields[i].flags != RETICK_COSMETIC) {
            digest.fields[i] =
                unordered ? digest.fields[i] : chain_tiles(table, count, &table->fields[i]);
            digest.checksum =
                pair(digest.checksum, pair(names[i], unordered ? row_hashes : digest.fields[i]));
        }
    }
    return digest;
}

/* ---- The recorder ---- */

typedef enum way { AT_ONCE, SINGLY, IN_PIECES, BY_COLUMN, WAYS } way;

static void hand_over_columns(retick_recorder *recorder, const shape *table, uint32_t count)
{
    void *columns[MOST_FIELDS];
    for (uint32_t i = 0; i < table->field_count; i++) {
        const retick_field *field = &table->fields[i];
        uint8_t *column = columns[i] = malloc((size_t)count * field->size);
        for (size_t row = 0; row < count; row++) {
            memcpy(column + row * field->size, table->rows + row * table->stride + field->offset,
                   field->size);
        }
    }
    retick_columns(recorder, 1, (const void *const *)columns, count);
    for (uint32_t i = 0; i < table->field_count; i++) {
        free(columns[i]);
    }
}

static void hand_over(retick_recorder *recorder, shape *table, uint32_t count, way how)
{
    bool has_arrays = true;
    for (uint32_t i = 0; i < table->field_count; i++) {
        has_arrays &= table->fields[i].read == NULL;
    }
    if (how == BY_COLUMN && has_arrays) {
        hand_over_columns(recorder, table, count);
        return;
    }
    for (uint32_t row = 0, piece = how == SINGLY ? 1 : count; row < count; row += piece) {
        piece =
            how == IN_PIECES ? 1 + below(table, 1 + below(table, 3) * below(table, 300)) : piece;
        piece = piece < count - row ? piece : count - row;
        retick_rows(recorder, 1, table->rows + row * table->stride, piece, table->stride);
    }
}

static bool digest_is(const rtk_digest *digest, const rtk_table *table,
                      const expected_digest *expected)
{
    bool equal = digest->checksum == expected->checksum &&
                 memcmp(digest->sketch, expected->sketch, sizeof expected->sketch) == 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        equal &= rtk_digest_field(digest, &table->fields[i]) == expected->fields[i];
    }
    return equal;
}

/* A dump must have the digest too, which shows that its values are the game's. */
static void check_log(const rtk_buffer *bytes, const expected_digest *expected, uint32_t frames,
                      uint32_t round)
{
    (void)round; /* the stand-in for Criterion prints no message */
    rtk_log *log = open_log(bytes);
    const rtk_schema *schema = rtk_log_schema(log);
    rtk_digest of_dump = {0};
    for (uint32_t i = 0; i < frames; i++) {
        rtk_error error;
        rtk_frame frame;
        const rtk_state *state = NULL;
        cr_assert_eq(rtk_log_next(log, &frame, &error), RTK_FOUND);
        cr_assert(digest_is(frame.digest, schema->tables[0], &expected[i]), "round %u, frame %u",
                  round, i);
        if (frame.captured) {
            cr_assert(rtk_log_dump(log, &frame, &state, &error) == RTK_FOUND &&
                      rtk_digest_compute(&of_dump, schema, state, &error));
            cr_assert(digest_is(&of_dump, schema->tables[0], &expected[i]), "round %u, dump %u",
                      round, i);
        }
    }
    rtk_digest_free(&of_dump);
    rtk_log_close(log);
}

static int append(const void *bytes, size_t size, void *user)
{
    rtk_put_bytes(user, bytes, size);
    return 0;
}

/* A few bytes change in each frame. In the eighth the table is shorter, in the ninth it comes in
 * another way, and in frames 12 to 17 everything changes. */
static void play(shape *table, uint32_t round, uint32_t frames)
{
    static expected_digest expected[MOST_FRAMES];
    rtk_buffer bytes = {0};
    const retick_desc desc = {.size = sizeof desc,
                              .level = round % 5 == 0 ? RETICK_LEVEL_DUMPS : RETICK_LEVEL_CHECKSUMS,
                              .flags = RETICK_NO_THREADS | RETICK_FULL_HASHES |
                                       (round % 3 == 0 ? RETICK_NO_SIMD : 0),
                              .io = {.write = append, .user = &bytes}};
    retick_recorder *recorder = retick_open(&desc);
    cr_assert_eq(retick_define(recorder, "t", RETICK_STATE | table->flags, table->fields,
                               table->field_count),
                 1);
    for (uint32_t frame = 0; frame < frames; frame++) {
        const uint32_t count = frame == 7 ? 1 + below(table, table->count) : table->count;
        change_bytes(table, frame >= 12 && frame <= 17 ? table->size / 8 : below(table, 4));
        expected[frame] = define_digest(table, count);
        retick_begin(recorder, frame);
        hand_over(recorder, table, count, (way)((round + (frame == 8)) % WAYS));
        retick_end(recorder);
    }
    cr_assert_eq(retick_close(recorder), RETICK_OK);
    check_log(&bytes, expected, frames, round);
    rtk_buffer_free(&bytes);
    free(table->rows);
}

/* A longer run: -DSHAPE_ROUNDS=20. */
#ifndef SHAPE_ROUNDS
#define SHAPE_ROUNDS 1
#endif

Test(shapes, any_layout_in_any_way_has_the_defined_digest)
{
    for (uint32_t round = 0; round < 120 * SHAPE_ROUNDS; round++) {
        shape table;
        make_shape(&table, round, round % 7 == 0 ? MOST_FIELDS : 12, false);
        make_rows(&table, 1 + below(&table, 600));
        play(&table, round, 2);
    }
}

Test(shapes, so_has_a_large_table_that_hardly_changes)
{
    enum { CELLS = 18000 };
    for (uint32_t round = 0; round < 20 * SHAPE_ROUNDS; round++) {
        shape table;
        make_shape(&table, round, round % 7 < 3 ? 3 : 30, true);
        make_rows(&table, CELLS / table.field_count + 4 * TILE + below(&table, TILE));
        play(&table, round, round % 10 == 1 ? 24 : 11);
    }
}

Test(shapes, a_given_key_counts_as_a_member_does)
{
    enum { ROWS = 700 };
    const retick_field value = {.name = "v", .type = RETICK_U64, .offset = 8, .size = 8};
    const retick_field fields[2][2] = {
        {value, {.name = "id", .type = RETICK_U64, .flags = RETICK_KEY, .size = 8}},
        {value, RETICK_GIVEN_KEY("id")}};
    uint64_t checksums[2] = {0};
    for (size_t given = 0; given < 2; given++) {
        retick_recorder *recorder =
            retick_open(&(retick_desc){.size = sizeof(retick_desc), .flags = RETICK_LIVE});
        retick_define(recorder, "t", RETICK_STATE, fields[given], 2);
        retick_begin(recorder, 0);
        for (uint64_t i = 0; i < ROWS; i++) {
            const uint64_t row[2] = {pair(0, i), pair(1, i)};
            if (given == 1) {
                retick_row(recorder, 1, row[0], row);
            } else {
                retick_rows(recorder, 1, row, 1, sizeof row);
            }
        }
        retick_end(recorder);
        cr_assert(retick_checksum(recorder, 0, &checksums[given]));
        cr_assert_eq(retick_close(recorder), RETICK_OK);
    }
    cr_assert_eq(checksums[0], checksums[1]);
}

static void ignore_failure(int result, const char *message, void *user)
{
    (void)result;
    (void)message;
    (void)user;
}

/* Whatever the keys were a frame before, and however far apart they lie. */
Test(shapes, a_duplicate_key_is_found_among_keys_that_were_distinct)
{
    enum { ROWS = 700 };
    const retick_field field = {.name = "id", .type = RETICK_U64, .flags = RETICK_KEY, .size = 8};
    uint32_t seed = 9;
    for (uint32_t round = 0; round < 60; round++) {
        uint64_t keys[ROWS];
        const uint32_t first_count = 2 + next_random(&seed) % (ROWS - 2);
        const uint32_t later = round % 2 == 0 ? first_count : 1 + next_random(&seed) % (ROWS - 1);
        for (uint64_t row = 0; row < ROWS; row++) {
            keys[row] = (round % 5 == 0 ? row : row * 11 % ROWS) << round % 3 * 20;
        }
        retick_recorder *recorder = retick_open(&(retick_desc){
            .size = sizeof(retick_desc), .flags = RETICK_LIVE, .log = ignore_failure});
        retick_define(recorder, "t", RETICK_STATE, &field, 1);
        for (int64_t frame = 0; frame < 3; frame++) {
            cr_assert_eq(retick_status(recorder, NULL), RETICK_OK);
            if (frame == 2) {
                keys[later] = keys[next_random(&seed) % later];
            }
            retick_begin(recorder, frame);
            retick_rows(recorder, 1, keys, frame < 2 ? first_count : later + 1, sizeof *keys);
            retick_end(recorder);
        }
        cr_assert_eq(retick_close(recorder), RETICK_ERROR_MISUSE, "round %u", round);
    }
}
