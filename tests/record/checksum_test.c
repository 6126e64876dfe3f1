/* What a checksum depends on, and what it must not. */
#include "diff/log/locate.h"
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>

enum { ROWS = 700, FRAMES = 30 };

typedef struct gun {
    int16_t ammo;
    double heat;
} gun;

typedef struct tank {
    int8_t team;
    uint32_t id;
    int32_t x;
    int32_t y;
    long score;
    gun guns[2];
    uint8_t glow;
    float angle;
} tank;

/* The same values in another order, with other sizes and other padding. */
typedef struct packed_tank {
    float angle;
    double heat[2];
    int32_t score;
    int16_t ammo[2];
    int32_t y;
    int32_t x;
    int8_t team;
} packed_tank;

static const retick_field gun_fields[] = {RETICK_FIELD(gun, ammo, RETICK_I16, 0),
                                          RETICK_FIELD(gun, heat, RETICK_F64, 0)};

static const retick_field tank_fields[] = {
    RETICK_FIELD(tank, team, RETICK_I8, 0),
    RETICK_FIELD(tank, id, RETICK_U64, RETICK_KEY),
    RETICK_FIELD(tank, x, RETICK_FIX16, 0),
    RETICK_FIELD(tank, y, RETICK_FIX16, 0),
    RETICK_FIELD(tank, score, RETICK_I64, 0),
    RETICK_FIELD_STRUCTS(tank, guns, gun_fields, 0),
    RETICK_FIELD(tank, glow, RETICK_U8, RETICK_COSMETIC),
    RETICK_FIELD(tank, angle, RETICK_F32, 0),
};

static void read_angle(const void *row, retick_value *value, void *user)
{
    (void)user;
    value->real = ((const packed_tank *)row)->angle;
}

static const retick_field packed_fields[] = {
    RETICK_FIELD_READ("angle", RETICK_F32, 0, read_angle),
    RETICK_FIELD_NAMED(packed_tank, heat[0], "guns[0].heat", RETICK_F64, 0),
    RETICK_FIELD_NAMED(packed_tank, heat[1], "guns[1].heat", RETICK_F64, 0),
    RETICK_FIELD(packed_tank, score, RETICK_I64, 0),
    RETICK_FIELD_NAMED(packed_tank, ammo[0], "guns[0].ammo", RETICK_I16, 0),
    RETICK_FIELD_NAMED(packed_tank, ammo[1], "guns[1].ammo", RETICK_I16, 0),
    RETICK_FIELD(packed_tank, y, RETICK_FIX16, 0),
    RETICK_FIELD(packed_tank, x, RETICK_FIX16, 0),
    RETICK_FIELD(packed_tank, team, RETICK_I8, 0),
    RETICK_GIVEN_KEY("id"),
};

static tank tanks[ROWS];

static void make_tanks(int garbage)
{
    uint32_t seed = 4;
    memset(tanks, garbage, sizeof tanks);
    for (uint32_t i = 0; i < ROWS; i++) {
        tanks[i].team = (int8_t)next_random(&seed);
        tanks[i].id = i * 11 % ROWS;
        tanks[i].x = (int32_t)next_random(&seed);
        tanks[i].y = (int32_t)next_random(&seed);
        tanks[i].score = (int32_t)next_random(&seed);
        tanks[i].angle = (float)i / 3;
        for (uint32_t j = 0; j < 2; j++) {
            tanks[i].guns[j].ammo = (int16_t)next_random(&seed);
            tanks[i].guns[j].heat = next_random(&seed) / 7.0;
        }
    }
}

typedef enum way { AT_ONCE, IN_PIECES, SINGLY, BACKWARDS, BY_COLUMN, PACKED } way;

static void push_columns(retick_recorder *recorder, retick_table table)
{
    static _Alignas(8) uint8_t arrays[RETICK_COUNT(tank_fields)][ROWS * sizeof tanks[0].guns];
    const void *columns[RETICK_COUNT(tank_fields)];
    for (size_t i = 0; i < RETICK_COUNT(tank_fields); i++) {
        const size_t size =
            (size_t)tank_fields[i].size * (tank_fields[i].count > 0 ? tank_fields[i].count : 1);
        for (size_t row = 0; row < ROWS; row++) {
            memcpy(arrays[i] + row * size, (const uint8_t *)&tanks[row] + tank_fields[i].offset,
                   size);
        }
        columns[i] = arrays[i];
    }
    retick_columns(recorder, table, columns, ROWS);
}

static void push_tanks(retick_recorder *recorder, retick_table table, way how)
{
    uint32_t seed = 8;
    for (uint32_t i = 0, count = 1; i < ROWS && how != BY_COLUMN; i += count) {
        const tank *one = &tanks[how == BACKWARDS ? ROWS - 1 - i : i];
        count = how == AT_ONCE ? ROWS : 1 + (how == IN_PIECES ? next_random(&seed) % 12 : 0);
        count = count < ROWS - i ? count : ROWS - i;
        const packed_tank packed = {one->angle,
                                    {one->guns[0].heat, one->guns[1].heat},
                                    (int32_t)one->score,
                                    {one->guns[0].ammo, one->guns[1].ammo},
                                    one->y,
                                    one->x,
                                    one->team};
        if (how == PACKED) {
            retick_row(recorder, table, one->id, &packed);
        } else {
            retick_rows(recorder, table, one, count, sizeof *one);
        }
    }
    if (how == BY_COLUMN) {
        push_columns(recorder, table);
    }
}

static int append(const void *bytes, size_t size, void *user)
{
    rtk_put_bytes(user, bytes, size);
    return 0;
}

static rtk_buffer record_tanks(way how, uint32_t table_flags, retick_level level)
{
    rtk_buffer bytes = {0};
    const retick_desc desc = {.size = sizeof desc,
                              .level = level,
                              .flags = RETICK_NO_THREADS,
                              .io = {.write = append, .user = &bytes}};
    retick_recorder *recorder = retick_open(&desc);
    retick_begin(recorder, 0);
    const retick_table table = retick_define(
        recorder, "tanks", RETICK_STATE | table_flags, how == PACKED ? packed_fields : tank_fields,
        how == PACKED ? RETICK_COUNT(packed_fields) : RETICK_COUNT(tank_fields));
    push_tanks(recorder, table, how);
    retick_end(recorder);
    cr_assert_eq(retick_close(recorder), RETICK_OK);
    return bytes;
}

static uint64_t checksum_of(way how, uint32_t table_flags, retick_level level)
{
    uint64_t checksum = 0;
    rtk_buffer bytes = record_tanks(how, table_flags, level);
    cr_assert_eq(read_checksums(&bytes, &checksum, 1), 1);
    rtk_buffer_free(&bytes);
    return checksum;
}

Test(checksum, layout_padding_cosmetics_and_the_way_rows_come_do_not_count)
{
    for (uint32_t flags = 0; flags <= RETICK_UNORDERED; flags += RETICK_UNORDERED) {
        make_tanks(0);
        const uint64_t expected = checksum_of(AT_ONCE, flags, RETICK_LEVEL_CHECKSUMS);
        make_tanks(0xa5);
        for (way how = AT_ONCE; how <= PACKED; how++) {
            const bool same = how != BACKWARDS || flags == RETICK_UNORDERED;
            cr_expect_eq(checksum_of(how, flags, RETICK_LEVEL_CHECKSUMS) == expected, same,
                         "way %d", how);
            cr_expect_eq(checksum_of(how, flags, RETICK_LEVEL_DUMPS) == expected, same, "way %d",
                         how);
        }
    }
}

Test(checksum, level_sampling_simd_and_threads_do_not_count)
{
    const retick_desc descs[] = {{.level = RETICK_LEVEL_DUMPS},
                                 {.flags = RETICK_NO_SIMD | RETICK_NO_THREADS},
                                 {.history_frames = 8},
                                 {.every = 7},
                                 {.every = 7, .level = RETICK_LEVEL_DUMPS}};
    uint64_t expected[FRAMES];
    uint64_t actual[FRAMES];
    rtk_buffer bytes = skirmish_record((retick_desc){0}, 1, FRAMES);
    cr_assert_eq(read_checksums(&bytes, expected, FRAMES), FRAMES);
    for (size_t i = 0; i < RETICK_COUNT(descs); i++) {
        rtk_buffer_free(&bytes);
        bytes = skirmish_record(descs[i], 1, FRAMES);
        read_checksums(&bytes, actual, FRAMES);
        for (uint32_t frame = 0; frame < FRAMES; frame++) {
            cr_assert_eq(actual[frame],
                         descs[i].every == 0 || frame % 7 == 0 ? expected[frame] : 0);
        }
    }
    rtk_buffer_free(&bytes);
}

/* Locates the difference between `ours`, a dumps log, and the tanks as they now are. */
static rtk_row_location locate_tanks(rtk_log *ours, uint32_t flags)
{
    rtk_buffer bytes = record_tanks(AT_ONCE, flags, RETICK_LEVEL_CHECKSUMS);
    rtk_log *theirs = open_log(&bytes);
    rtk_error error;
    rtk_frame frames[2];
    const rtk_state *state = NULL;
    rtk_row_location location;
    rtk_log_seek(ours, 0);
    cr_assert(rtk_log_next(ours, &frames[0], &error) == RTK_FOUND &&
              rtk_log_next(theirs, &frames[1], &error) == RTK_FOUND &&
              rtk_log_dump(ours, &frames[0], &state, &error) == RTK_FOUND &&
              rtk_locate(rtk_log_schema(ours), state, frames[1].digest, &location, &error));
    rtk_log_close(theirs);
    rtk_buffer_free(&bytes);
    return location;
}

Test(checksum, one_differing_value_is_recovered_and_several_rows_name_none)
{
    uint32_t seed = 6;
    for (uint32_t round = 0; round < 40; round++) {
        const uint32_t flags = round % 2 * RETICK_UNORDERED;
        const uint32_t row = next_random(&seed) % (ROWS - 2);
        make_tanks(0);
        rtk_buffer bytes = record_tanks(AT_ONCE, flags, RETICK_LEVEL_DUMPS);
        rtk_log *ours = open_log(&bytes);
        cr_assert_null(locate_tanks(ours, flags).table);

        const bool flips_sign = round % 4 < 2;
        const int32_t x = tanks[row].x;
        uint64_t expected = (uint64_t)(int64_t)(x ^ 1 << round % 31);
        if (flips_sign) {
            tanks[row].guns[1].heat *= -1;
            memcpy(&expected, &tanks[row].guns[1].heat, sizeof expected);
        } else {
            tanks[row].x = (int32_t)expected;
        }
        rtk_row_location location = locate_tanks(ours, flags);
        cr_assert(location.field != NULL && location.row == row && location.bits == expected);
        cr_assert_str_eq(location.field->name, flips_sign ? "guns[1].heat" : "x");

        tanks[row].team ^= 1;
        location = locate_tanks(ours, flags);
        cr_assert(location.table != NULL && location.row == row && location.field == NULL);

        make_tanks(0);
        tanks[row].score += 5;
        tanks[row + 2].score += 5;
        cr_assert_null(locate_tanks(ours, flags).table);
        rtk_log_close(ours);
        rtk_buffer_free(&bytes);
    }
}
