/* Exports of recorded logs, and what importing them gives back. */
#include "tests/diff/text/fixture.h"

#include "diff/text/export/export.h"

enum { FRAMES = 40, ROWS = 6 };

typedef struct thing {
    uint32_t id;
    int8_t small;
    uint64_t big;
    int64_t low;
    float single;
    double real;
    int32_t fix;
    int64_t wide_fix;
    int32_t mood;
    uint8_t on;
    char frame[12];
    uint8_t blob[3];
} thing;

typedef struct order {
    int32_t dx;
} order;

static const retick_enum_name moods[] = {{0, "calm"}, {1, "=angry"}, {2, "3"}, {4, "calm"}};

static const retick_field thing_fields[] = {
    RETICK_FIELD(thing, id, RETICK_U32, RETICK_KEY),
    RETICK_FIELD(thing, small, RETICK_I8, 0),
    RETICK_FIELD(thing, big, RETICK_U64, RETICK_RNG),
    RETICK_FIELD(thing, low, RETICK_I64, 0),
    RETICK_FIELD(thing, single, RETICK_F32, 0),
    RETICK_FIELD(thing, real, RETICK_F64, 0),
    RETICK_FIELD(thing, fix, RETICK_FIX16, 0),
    RETICK_FIELD_FIXED(thing, wide_fix, RETICK_FIXED64, 40, 0),
    RETICK_FIELD_ENUM(thing, mood, moods, 0),
    RETICK_FIELD(thing, on, RETICK_BOOL, 0),
    RETICK_FIELD(thing, frame, RETICK_STRING, 0),
    RETICK_FIELD(thing, blob, RETICK_BLOB, 0),
};

static const retick_field order_fields[] = {RETICK_FIELD(order, dx, RETICK_I32, 0)};

static int append(const void *bytes, size_t size, void *user)
{
    rtk_put_bytes(user, bytes, size);
    return 0;
}

static int save(retick_recorder *recorder, void *user)
{
    static const uint8_t state[20000] = {1, [19999] = 2};
    (void)user;
    retick_save_bytes(recorder, state, sizeof state);
    return 0;
}

static void scramble(thing *row, uint64_t *seed, uint32_t index)
{
    static const char *const texts[] = {"=1+1", " -x",     "'q",        "a,\"b\"\nc",
                                        "",     "'hex:41", "\x1b[2J\r", "\xff\xc3",
                                        "# 1",  "007",     "null"};
    static const uint64_t odd_doubles[] = {0x8000000000000000U, 0x7ff0000000000000U,
                                           0xfff8000000000000U, 0x7ff0000000000123U, 1};
    static const uint32_t odd_floats[] = {0x80000000U, 0xff800000U, 0x7fc00000U, 0xffc00123U, 1};
    for (size_t i = 0; i < sizeof *row; i++) {
        *seed = *seed * 6364136223846793005U + 1442695040888963407U;
        ((uint8_t *)row)[i] = (uint8_t)(*seed >> 56);
    }
    if (index < RETICK_COUNT(odd_floats)) {
        memcpy(&row->real, &odd_doubles[index], sizeof row->real);
        memcpy(&row->single, &odd_floats[index], sizeof row->single);
        row->low = row->wide_fix = index % 2 == 0 ? INT64_MIN : INT64_MAX;
    }
    row->id = index;
    row->mood = (int32_t)(index % 6);
    row->on %= 2;
    snprintf(row->frame, sizeof row->frame, "%s", texts[index % RETICK_COUNT(texts)]);
}

/* With `irregular`, frame numbers follow no pattern. */
static rtk_buffer record(retick_level level, bool irregular)
{
    rtk_buffer log = {0};
    const retick_desc desc = {.size = sizeof desc,
                              .program = "things",
                              .level = level,
                              .save = save,
                              .snapshot_every = 4096,
                              .flags = RETICK_IGNORE_ENVIRONMENT | RETICK_NO_THREADS,
                              .io = {.write = append, .user = &log}};
    retick_recorder *recorder = retick_open(&desc);
    const retick_table things =
        retick_define(recorder, "things", RETICK_STATE, thing_fields, RETICK_COUNT(thing_fields));
    const retick_table orders = retick_define(recorder, "orders", RETICK_INPUT, order_fields, 1);
    order list[] = {{5}, {-6}};
    uint64_t seed = 7;
    retick_input(recorder, orders, list, 1, 2, sizeof *list);
    for (uint32_t i = 0; i < (irregular ? 600 : FRAMES); i++) {
        thing rows[ROWS];
        const uint32_t count = i % 7 == 6 || i >= FRAMES ? 0 : ROWS;
        retick_begin(recorder, irregular ? i * i : i);
        retick_input(recorder, orders, list, i == 3 ? 2 : 0, 2, sizeof *list);
        retick_input(recorder, orders, list + 1, i == 3 || i == 9, 1, sizeof *list);
        retick_phase(recorder, "move");
        if (i % 5 == 0) {
            RETICK_TRACE(recorder, "roll", -(int64_t)i);
        }
        for (uint32_t row = 0; row < count; row++) {
            scramble(&rows[row], &seed, i * ROWS + row);
        }
        retick_rows(recorder, things, rows, count, sizeof *rows);
        retick_end(recorder);
    }
    cr_assert(retick_close(recorder) == RETICK_OK);
    return log;
}

static rtk_log *open_log(const rtk_buffer *bytes)
{
    rtk_error error;
    rtk_log *log =
        rtk_log_open_source(rtk_source_from_memory(rtk_buffer_span(bytes)), "log", NULL, &error);
    cr_assert(log != NULL, "%s", error.message);
    return log;
}

static rtk_buffer exported(const rtk_buffer *bytes, rtk_export_options options)
{
    rtk_buffer text = {0};
    const rtk_sink sink = rtk_sink_to_buffer(&text);
    rtk_error error;
    rtk_log *log = open_log(bytes);
    cr_assert(rtk_export(log, &options, &sink, &error), "%s", error.message);
    rtk_log_close(log);
    return text;
}

static void expect_same_frames(rtk_log *left, rtk_log *right)
{
    rtk_frame one;
    rtk_frame other;
    rtk_error error;
    cr_expect(rtk_span_equal(rtk_log_setup(left), rtk_log_setup(right)));
    while (rtk_log_next(left, &one, &error) == RTK_FOUND) {
        cr_assert(rtk_log_next(right, &other, &error) == RTK_FOUND);
        const bool same = one.number == other.number && one.captured == other.captured &&
                          one.has_snapshot == other.has_snapshot &&
                          rtk_span_equal(one.inputs, other.inputs) &&
                          (one.digest == NULL) == (other.digest == NULL) &&
                          (one.digest == NULL || one.digest->checksum == other.digest->checksum);
        if (!same) {
            cr_assert_fail("frame %d differs", (int)one.number);
        }
    }
    cr_expect(rtk_log_next(right, &other, &error) == RTK_NONE);
}

static void expect_round_trip(retick_level level, bool irregular, rtk_export_format format)
{
    rtk_error error;
    rtk_buffer original = record(level, irregular);
    rtk_buffer text = exported(&original, (rtk_export_options){.format = format});
    rtk_buffer restored = log_of(rtk_buffer_span(&text), NULL, &error);
    cr_assert(restored.size > 0, "%s", error.message);
    rtk_buffer again = exported(&restored, (rtk_export_options){.format = format});
    rtk_log *logs[] = {open_log(&original), open_log(&restored)};
    expect_same_frames(logs[0], logs[1]);
    expect_text(rtk_log_describe(logs[1])->header.program, "things");
    cr_expect(rtk_span_equal(rtk_buffer_span(&text), rtk_buffer_span(&again)));
    cr_expect(memchr(text.data, '\x1b', text.size) == NULL &&
              memchr(text.data, '\xff', text.size) == NULL);
    rtk_log_close(logs[0]);
    rtk_log_close(logs[1]);
    rtk_buffer_free(&original);
    rtk_buffer_free(&text);
    rtk_buffer_free(&restored);
    rtk_buffer_free(&again);
}

Test(export, every_type_and_level_comes_back_bit_for_bit)
{
    for (int format = RTK_EXPORT_CSV; format <= RTK_EXPORT_JSONL; format++) {
        for (int level = RETICK_LEVEL_INPUTS; level <= RETICK_LEVEL_DUMPS; level++) {
            expect_round_trip((retick_level)level, false, (rtk_export_format)format);
        }
        expect_round_trip(RETICK_LEVEL_DUMPS, true, (rtk_export_format)format);
    }
}

Test(export, one_table_and_range_is_a_plain_table_without_formulas)
{
    static const char *const tables[] = {"thi*"};
    rtk_buffer log = record(RETICK_LEVEL_DUMPS, false);
    rtk_buffer text = exported(
        &log, (rtk_export_options){.tables = tables, .table_count = 1, .has_to = true, .to = 0});
    const char *csv = rtk_buffer_string(&text);
    expect_part(
        csv, "_frame,id,small,big,low,single,real,fix,wide_fix,mood,on,frame,blob,_retick\n0,0,");
    expect_part(csv, ",-9223372036854775808,-0.0,-0.0,");
    expect_part(csv, ",'=1+1,0x");
    expect_part(csv, ",\"' -x\",0x");
    expect_part(csv, ",'=angry,");
    cr_expect(strstr(csv, "\n1,") == NULL);
    rtk_buffer_free(&text);
    rtk_buffer_free(&log);
}

static const char *edited(const char *added_line)
{
    rtk_buffer log = record(RETICK_LEVEL_CHECKSUMS, false);
    rtk_buffer text = exported(
        &log, (rtk_export_options){
                  .format = RTK_EXPORT_JSONL, .inputs_only = true, .has_from = true, .from = 1});
    rtk_put_string(&text, added_line);
    const char *result = imported(rtk_buffer_string(&text));
    rtk_buffer_free(&text);
    rtk_buffer_free(&log);
    return result;
}

Test(export, inputs_can_be_added_in_any_order)
{
    expect_text(edited("# mine\n{\"frame\":3,\"table\":\"orders\",\"dx\":8}\n"),
                "- orders 0: dx=5\n3 orders 0: dx=5\n3 orders 0: dx=-6\n3 orders 0: dx=8\n3 orders "
                "0: dx=-6\n9 orders 0: dx=-6\n");
}

Test(export, a_bad_edit_is_refused_with_its_line)
{
    expect_part(edited("{\"frame\":12,\"table\":\"orders\",\"dx\":3000000000}\n"),
                "line 7: orders.dx is of type i32, and cannot hold '3000000000'");
    expect_part(edited("{\"frame\":12,\"table\":\"orders\",\"dx\":1,\"dy\":1}\n"),
                "line 7: table orders has no field 'dy'");
    expect_part(edited("{\"frame\":12,\"table\":\"orders\"}\n"), "line 7: orders.dx is missing");
    expect_part(edited("{\"frame\":12,\"table\":\"order\",\"dx\":1}\n"),
                "line 7: there is no table 'order'");
    expect_part(edited("{\"table\":\"orders\",\"dx\":1}\n"),
                "line 7: it is not a row with a frame");
    expect_part(imported("{\"_retick\":{\"version\":2}}\n"), "later release");
    expect_part(imported("{\"_retick\":{\"level\":\"inputs\",\"frames\":[[0,99999999999,1]]}}\n"),
                "\"frames\" has a bad value");
}
