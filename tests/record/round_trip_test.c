/* Any schema and any values come back from a log as they went in. */
#include "record/log/writer.h"
#include "tests/record/skirmish.h"

#include <criterion/criterion.h>
#include <stdio.h>

enum { TABLES = 3, MOST_FIELDS = 9, FRAMES = 12 };

static void random_schema(rtk_schema *schema, uint32_t *seed)
{
    for (uint32_t table = 0; table < TABLES; table++) {
        char names[MOST_FIELDS + 1][8];
        rtk_field fields[MOST_FIELDS] = {{0}};
        const uint32_t count = 1 + next_random(seed) % MOST_FIELDS;
        for (uint32_t i = 0; i < count; i++) {
            snprintf(names[i], sizeof names[i], "f%u", i);
            fields[i].name = names[i];
            fields[i].type = (retick_type)(1 + next_random(seed) % RETICK_BLOB);
        }
        fields[0].flags = next_random(seed) % 4 != 0 ? RETICK_KEY : 0;
        snprintf(names[count], sizeof names[count], "t%u", table);
        rtk_error error;
        cr_assert_not_null(
            rtk_schema_add(schema, names[count], RETICK_STATE, fields, count, &error));
    }
}

/* Each field of a changing row moves in one of the ways that a predictor looks for, or in none. */
static void change_row(rtk_rows *rows, uint32_t row, uint32_t style, uint32_t *seed)
{
    rtk_error error;
    for (uint32_t i = 0; i < rows->table->field_count; i++) {
        const rtk_field *field = &rows->table->fields[i];
        const uint32_t noise = next_random(seed);
        if (rtk_type_is_text(field->type)) {
            cr_assert(rtk_rows_set_text(rows, row, field,
                                        (rtk_span){(const uint8_t *)&noise, noise % 5}, &error));
            continue;
        }
        const uint64_t bits = rtk_rows_bits(rows, row, field);
        const int32_t other = (int32_t)*rtk_rows_word(rows, row, 0);
        const uint64_t next[] = {bits + 1,
                                 bits * 1664525 + 7,
                                 bits + (uint64_t)(other / 8),
                                 bits + noise % 100,
                                 (uint64_t)noise << (noise % 40),
                                 bits};
        rtk_rows_set_bits(rows, row, field, next[(style + i) % RETICK_COUNT(next)]);
    }
}

static void random_step(rtk_state *next, const rtk_state *last, const rtk_table *table,
                        uint32_t style, uint32_t *seed)
{
    static const uint32_t births[] = {0, 0, 1, 3, 40, 300, 2300};
    static const uint32_t odds[] = {0, 1, 10, 100};
    rtk_error error;
    const rtk_rows *from = rtk_tables_get(&last->tables, table);
    rtk_rows *rows = rtk_tables_edit(&next->tables, table, &error);
    const uint32_t deaths = odds[next_random(seed) % 16 / 5];
    const uint32_t changes = odds[next_random(seed) % 4];
    const uint32_t rotation = next_random(seed) % 4 == 0 ? next_random(seed) % 1000 : 0;
    bool ok = true;
    for (uint32_t row = 0; row < from->count; row++) {
        if (next_random(seed) % 100 >= deaths) {
            ok &= rtk_rows_append_copy(rows, from, (row + rotation) % from->count, &error);
        }
    }
    const uint32_t old_count = rows->count;
    for (uint32_t left = old_count < 2300 ? births[next_random(seed) % RETICK_COUNT(births)] : 0;
         left > 0; left--) {
        ok &= rtk_rows_append(rows, &error);
        if (!rtk_type_is_text(table->fields[0].type)) {
            rtk_rows_set_bits(rows, rows->count - 1, &table->fields[0], next_random(seed) >> 4);
        }
    }
    cr_assert(ok);
    for (uint32_t row = 0; row < rows->count; row++) {
        if (row >= old_count || next_random(seed) % 100 < changes) {
            change_row(rows, row, style, seed);
        }
    }
}

static bool rows_equal(const rtk_rows *left, const rtk_rows *right)
{
    bool equal = left->count == right->count;
    for (uint32_t row = 0; equal && row < left->count; row++) {
        for (uint32_t i = 0; i < left->table->field_count; i++) {
            const rtk_field *field = &left->table->fields[i];
            equal &= rtk_type_is_text(field->type)
                         ? rtk_span_equal(rtk_rows_text(left, row, field),
                                          rtk_rows_text(right, row, field))
                         : rtk_rows_bits(left, row, field) == rtk_rows_bits(right, row, field);
        }
    }
    return equal;
}

static rtk_buffer write_states(const rtk_schema *schema, const rtk_state *states, bool no_simd)
{
    rtk_error error;
    rtk_buffer bytes = {0};
    const rtk_writer_options options = {.no_simd = no_simd};
    rtk_writer *writer =
        rtk_writer_open(rtk_sink_to_buffer(&bytes), &(rtk_header){0}, &options, &error);
    bool ok = true;
    for (uint32_t i = 0; i < TABLES; i++) {
        ok &= rtk_writer_table(writer, schema->tables[i], &error);
    }
    rtk_state copy = {0};
    for (uint32_t i = 1; i <= FRAMES; i++) {
        const rtk_frame frame = {.number = i, .serial = i, .captured = true};
        ok = ok && rtk_state_copy(&copy, &states[i], &error) &&
             rtk_writer_dump(writer, i, i, &copy, &error) &&
             rtk_writer_frame(writer, &frame, &error) &&
             (i % 5 != 0 || rtk_writer_flush(writer, &error));
    }
    cr_assert(ok && rtk_writer_close(writer, (rtk_writer_ending){0}, &error), "%s", error.message);
    rtk_state_free(&copy);
    return bytes;
}

static void check_states(const rtk_buffer *bytes, const rtk_schema *schema, const rtk_state *states,
                         uint32_t *seed)
{
    rtk_log *log = open_log(bytes);
    for (uint32_t step = 1; step <= FRAMES + 3; step++) {
        const uint32_t number = step <= FRAMES ? step : 1 + next_random(seed) % FRAMES;
        rtk_error error;
        rtk_frame frame;
        const rtk_state *state = NULL;
        rtk_log_seek(log, number);
        cr_assert_eq(rtk_log_next(log, &frame, &error), RTK_FOUND);
        cr_assert_eq(rtk_log_dump(log, &frame, &state, &error), RTK_FOUND, "%s", error.message);
        for (uint32_t i = 0; i < TABLES; i++) {
            cr_assert(rows_equal(rtk_tables_get(&states[number].tables, schema->tables[i]),
                                 rtk_tables_get(&state->tables, schema->tables[i])),
                      "frame %u", number);
        }
    }
    rtk_log_close(log);
}

Test(round_trip, random_schemas_and_values_come_back_and_simd_writes_the_same_bytes)
{
    for (uint32_t round = 0; round < 24; round++) {
        uint32_t seed = round;
        static rtk_schema schema;
        rtk_state states[FRAMES + 1] = {{{0}, {0}}};
        random_schema(&schema, &seed);
        for (uint32_t frame = 1; frame <= FRAMES; frame++) {
            for (uint32_t i = 0; i < TABLES; i++) {
                random_step(&states[frame], &states[frame - 1], schema.tables[i], round + i, &seed);
            }
        }
        rtk_buffer tuned = write_states(&schema, states, false);
        rtk_buffer plain = write_states(&schema, states, true);
        cr_assert(rtk_span_equal(rtk_buffer_span(&tuned), rtk_buffer_span(&plain)), "round %u",
                  round);
        check_states(&tuned, &schema, states, &seed);
        for (uint32_t frame = 0; frame <= FRAMES; frame++) {
            rtk_state_free(&states[frame]);
        }
        rtk_buffer_free(&tuned);
        rtk_buffer_free(&plain);
        rtk_schema_free(&schema);
    }
}

Test(round_trip, any_frame_of_a_long_log_is_found_with_its_own_dump)
{
    enum { LONG = 2600 }; /* a chunk each: enough to thin the index twice */
    rtk_buffer bytes = skirmish_record(
        (retick_desc){.level = RETICK_LEVEL_DUMPS, .flags = RETICK_NO_THREADS}, 5, LONG);
    rtk_digest digest = {0};
    uint32_t seed = 9;
    for (uint32_t cut = 0; cut < 2; cut++, bytes.size -= 1) {
        rtk_log *log = open_log(&bytes);
        cr_assert_eq(rtk_log_describe(log)->condition, cut ? RTK_LOG_CUT_SHORT : RTK_LOG_COMPLETE);
        for (uint32_t look = 0; look < 40; look++) {
            const int64_t number = look < 2 ? look * (LONG - 1) : next_random(&seed) % LONG;
            rtk_error error;
            rtk_frame frame;
            const rtk_state *state = NULL;
            rtk_log_seek(log, number);
            cr_assert_eq(rtk_log_next(log, &frame, &error), RTK_FOUND);
            cr_assert_eq(frame.number, number);
            cr_assert_eq(rtk_log_dump(log, &frame, &state, &error), RTK_FOUND);
            cr_assert(rtk_digest_compute(&digest, rtk_log_schema(log), state, &error));
            cr_assert_eq(digest.checksum, frame.digest->checksum);
        }
        rtk_log_close(log);
    }
    rtk_digest_free(&digest);
    rtk_buffer_free(&bytes);
}
