/* Seeded properties: diff names exactly the planted cell, and agrees with a naive comparison. */
#include "tests/diff/skirmish.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

enum { FRAMES = 5, MOST_ROWS = 300, TEXT_SIZE = 12, NAME_SIZE = 40 };

typedef struct point {
    int16_t a;
    float b;
} point;

typedef struct sample {
    uint32_t id;
    int8_t i8;
    uint8_t u8;
    int16_t i16;
    uint16_t u16;
    int32_t i32;
    uint32_t u32;
    int64_t i64;
    uint64_t u64;
    float f32;
    double f64;
    int32_t fix16;
    int32_t fixed32;
    int64_t fixed64;
    uint8_t flag;
    int32_t mood;
    char name[TEXT_SIZE];
    uint8_t blob[5];
    uint16_t ammo[2];
    point guns[2];
    char motto[TEXT_SIZE];
    const char *motto_pointer;
} sample;

static const retick_enum_name moods[] = {{0, "calm"}, {1, "angry"}};
static const retick_field point_fields[] = {RETICK_FIELD(point, a, RETICK_I16, 0),
                                            RETICK_FIELD(point, b, RETICK_F32, 0)};
static const retick_field sample_fields[] = {
    RETICK_FIELD(sample, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(sample, i8, RETICK_I8, 0),
    RETICK_FIELD(sample, u8, RETICK_U8, 0),
    RETICK_FIELD(sample, i16, RETICK_I16, 0),
    RETICK_FIELD(sample, u16, RETICK_U16, 0),
    RETICK_FIELD(sample, i32, RETICK_I32, 0),
    RETICK_FIELD(sample, u32, RETICK_U32, 0),
    RETICK_FIELD(sample, i64, RETICK_I64, 0),
    RETICK_FIELD(sample, u64, RETICK_U64, 0),
    RETICK_FIELD(sample, f32, RETICK_F32, 0),
    RETICK_FIELD(sample, f64, RETICK_F64, 0),
    RETICK_FIELD(sample, fix16, RETICK_FIX16, 0),
    RETICK_FIELD_FIXED(sample, fixed32, RETICK_FIXED32, 8, 0),
    RETICK_FIELD_FIXED(sample, fixed64, RETICK_FIXED64, 32, 0),
    RETICK_FIELD(sample, flag, RETICK_BOOL, 0),
    RETICK_FIELD_ENUM(sample, mood, moods, 0),
    RETICK_FIELD(sample, name, RETICK_STRING, 0),
    RETICK_FIELD(sample, blob, RETICK_BLOB, 0),
    RETICK_FIELD_ARRAY(sample, ammo, RETICK_U16, 0),
    RETICK_FIELD_STRUCTS(sample, guns, point_fields, 0),
    RETICK_FIELD_NAMED(sample, motto_pointer, "motto", RETICK_CSTRING, 0),
};

/* The bytes of a row that stand for each field, and the bits of each byte that a test may flip. */
typedef struct target {
    const char *name;
    size_t offset;
    size_t size;
    uint8_t bits;
} target;

/* clang-format off */
#define TARGET(member) {#member, offsetof(sample, member), sizeof(((sample *)0)->member), 0xff}
#define TEXT_TARGET(member) {#member, offsetof(sample, member), TEXT_SIZE - 1, 0x0f}
static const target targets[] = {
    TARGET(i8), TARGET(u8), TARGET(i16), TARGET(u16), TARGET(i32), TARGET(u32), TARGET(i64),
    TARGET(u64), TARGET(f32), TARGET(f64), TARGET(fix16), TARGET(fixed32), TARGET(fixed64),
    {"flag", offsetof(sample, flag), 1, 0x01}, TARGET(mood), TEXT_TARGET(name), TARGET(blob),
    TARGET(ammo[0]), TARGET(ammo[1]), TARGET(guns[0].a), TARGET(guns[0].b), TARGET(guns[1].a),
    TARGET(guns[1].b), TEXT_TARGET(motto),
};
/* clang-format on */

typedef struct history {
    sample rows[FRAMES][MOST_ROWS];
    size_t counts[FRAMES];
} history;

static history sides[RTK_SIDES];
static uint64_t random_state;

static uint32_t random_below(size_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)((random_state >> 33) % limit);
}

static void flip_a_bit(sample *row, const target *field)
{
    uint8_t bit = 0;
    while (bit == 0) {
        bit = (uint8_t)(1U << random_below(8)) & field->bits;
    }
    ((uint8_t *)row)[field->offset + random_below(field->size)] ^= bit;
}

static void invent_history(size_t count)
{
    for (size_t frame = 0; frame < FRAMES; frame++) {
        sides[RTK_LEFT].counts[frame] = count;
        for (size_t i = 0; i < count; i++) {
            sample *row = &sides[RTK_LEFT].rows[frame][i];
            *row = frame > 0 ? sides[RTK_LEFT].rows[frame - 1][i]
                             : (sample){.id = (uint32_t)(i * 7 + 3),
                                        .name = "ppppppppppp",
                                        .motto = "@@@@@@@@@@@"};
            for (int flips = frame > 0 ? 3 : 60; flips > 0; flips--) {
                flip_a_bit(row, &targets[random_below(RETICK_COUNT(targets))]);
            }
        }
    }
    sides[RTK_RIGHT] = sides[RTK_LEFT];
}

static rtk_buffer record(history *run, retick_level level, uint32_t table_flags)
{
    rtk_buffer bytes = {0};
    const retick_desc desc = {.size = sizeof desc,
                              .program = "property",
                              .level = level,
                              .flags = RETICK_NO_THREADS,
                              .io = {.write = write_to_buffer, .user = &bytes}};
    retick_recorder *recorder = retick_open(&desc);
    const retick_table table = retick_define(recorder, "samples", RETICK_STATE | table_flags,
                                             sample_fields, RETICK_COUNT(sample_fields));
    for (int frame = 0; frame < FRAMES; frame++) {
        for (size_t i = 0; i < run->counts[frame]; i++) {
            run->rows[frame][i].motto_pointer = run->rows[frame][i].motto;
        }
        retick_begin(recorder, frame);
        retick_rows(recorder, table, run->rows[frame], run->counts[frame], sizeof(sample));
        retick_end(recorder);
    }
    cr_assert_eq(retick_close(recorder), 0);
    return bytes;
}

static rtk_finding compare_sides(retick_level left_level, uint32_t table_flags,
                                 const rtk_compare_options *options)
{
    rtk_buffer left = record(&sides[RTK_LEFT], left_level, table_flags);
    rtk_buffer right = record(&sides[RTK_RIGHT], RETICK_LEVEL_DUMPS, table_flags);
    rtk_finding finding;
    rtk_error error = {0};
    cr_assert(
        compare_bytes(rtk_buffer_span(&left), rtk_buffer_span(&right), options, &finding, &error),
        "%s", error.message);
    rtk_buffer_free(&left);
    rtk_buffer_free(&right);
    return finding;
}

Test(property, one_changed_value_of_each_type_is_named_exactly)
{
    for (size_t trial = 0; trial < 3 * RETICK_COUNT(targets); trial++) {
        random_state = trial;
        const target *field = &targets[trial % RETICK_COUNT(targets)];
        const size_t count = trial % 7 == 0 ? MOST_ROWS : 1 + random_below(20);
        const uint32_t flags = random_below(2) == 0 ? RETICK_UNORDERED : 0;
        invent_history(count);
        const uint32_t frame = random_below(FRAMES);
        sample *row = &sides[RTK_RIGHT].rows[frame][random_below(count)];
        flip_a_bit(row, field);
        char key[NAME_SIZE];
        snprintf(key, sizeof key, "%" PRIu32, row->id);

        rtk_finding exact = compare_sides(RETICK_LEVEL_DUMPS, flags, NULL);
        const rtk_change *change = exact.first.state.changes;
        cr_assert_eq(exact.first.frame, frame, "trial %zu", trial);
        cr_assert(exact.first.state.cells == 1 && exact.first.state.change_count == 1);
        cr_assert_str_eq(change->key, key);
        cr_assert_str_eq(change->field, field->name);
        cr_assert_str_neq(change->value[RTK_LEFT], change->value[RTK_RIGHT]);
        cr_assert_eq(exact.healed_frame, frame + 1 < FRAMES ? (int64_t)frame + 1 : RTK_NO_FRAME);

        /* From checksums less may be said, but nothing wrong. */
        rtk_finding hashed = compare_sides(RETICK_LEVEL_CHECKSUMS, flags, NULL);
        cr_assert_eq(hashed.first.frame, frame);
        cr_assert(hashed.first.state.change_count == 1 || hashed.first.unexplained);
        for (size_t i = 0; i < hashed.first.state.change_count; i++) {
            const rtk_change *told = &hashed.first.state.changes[i];
            cr_assert_str_eq(told->field, field->name);
            cr_assert(told->key == NULL || strcmp(told->key, key) == 0);
            cr_assert(told->value[RTK_LEFT] == NULL ||
                      strcmp(told->value[RTK_LEFT], change->value[RTK_LEFT]) == 0);
        }
        rtk_finding_free(&exact);
        rtk_finding_free(&hashed);
    }
}

typedef struct naive_result {
    int64_t cells;
    int64_t lone_rows;
    bool reordered;
} naive_result;

static naive_result compare_naively(size_t frame, const target *ignored)
{
    const size_t left_count = sides[RTK_LEFT].counts[frame];
    const size_t right_count = sides[RTK_RIGHT].counts[frame];
    naive_result result = {.lone_rows = (int64_t)(left_count + right_count)};
    size_t last_partner = 0;
    for (size_t i = 0; i < left_count; i++) {
        for (size_t j = 0; j < right_count; j++) {
            const sample *left = &sides[RTK_LEFT].rows[frame][i];
            const sample *right = &sides[RTK_RIGHT].rows[frame][j];
            if (left->id != right->id) {
                continue;
            }
            result.lone_rows -= 2;
            result.reordered |= j < last_partner;
            last_partner = j;
            for (const target *field = targets; field < targets + RETICK_COUNT(targets); field++) {
                result.cells += field != ignored &&
                                memcmp((const uint8_t *)left + field->offset,
                                       (const uint8_t *)right + field->offset, field->size) != 0;
            }
        }
    }
    return result;
}

static void disturb(history *run, const target *ignored)
{
    const size_t frame = 1 + random_below(FRAMES - 1);
    sample *rows = run->rows[frame];
    size_t *count = &run->counts[frame];
    sample *row = &rows[random_below(*count)];
    sample *other = &rows[random_below(*count)];
    const sample held = *row;
    const uint32_t kind = random_below(8);
    if (kind == 0 && *count > 1) {
        *row = rows[--*count];
    } else if (kind == 1) {
        *row = *other;
        *other = held;
    } else if (kind == 2) {
        row->id += 1000000;
    } else {
        flip_a_bit(row, kind < 6 ? ignored : &targets[random_below(RETICK_COUNT(targets))]);
    }
}

Test(property, diff_agrees_with_a_naive_comparison)
{
    int results[2] = {0, 0};
    for (uint64_t trial = 0; trial < 150; trial++) {
        random_state = trial + 1000;
        const bool unordered = random_below(2) == 0;
        const target *ignored = &targets[random_below(RETICK_COUNT(targets))];
        invent_history(trial % 15 == 0 ? MOST_ROWS : 1 + random_below(12));
        for (uint32_t left = random_below(trial % 3 == 0 ? 40 : 5); left > 0; left--) {
            disturb(&sides[random_below(RTK_SIDES)], ignored);
        }
        char pattern[NAME_SIZE];
        snprintf(pattern, sizeof pattern, "samples.%s", ignored->name);
        const rtk_compare_options options = {.ignore = (const char *const[]){pattern},
                                             .ignore_count = 1};
        rtk_finding finding =
            compare_sides(RETICK_LEVEL_DUMPS, unordered ? RETICK_UNORDERED : 0, &options);
        size_t frame = 0;
        naive_result naive = {0};
        for (; frame < FRAMES; frame++) {
            naive = compare_naively(frame, ignored);
            naive.reordered &= !unordered;
            if (naive.cells + naive.lone_rows > 0 || naive.reordered) {
                break;
            }
        }
        cr_assert_eq(finding.first.frame, frame < FRAMES ? (int64_t)frame : RTK_NO_FRAME,
                     "trial %" PRIu64, trial);
        cr_assert_eq(finding.first.state.cells, naive.cells, "trial %" PRIu64, trial);
        cr_assert_eq(finding.first.state.lone_row_total, naive.lone_rows);
        cr_assert_eq(finding.first.state.reordered_count, (size_t)naive.reordered);
        cr_assert(finding.complete);
        results[finding.result]++;
        rtk_finding_free(&finding);
    }
    cr_expect(results[RTK_IDENTICAL] > 20 && results[RTK_DIVERGED] > 20);
}
