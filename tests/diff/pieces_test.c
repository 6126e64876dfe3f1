/* Values as text, escapes, patterns, row matching and trace alignment. */
#include "diff/compare/match.h"
#include "diff/compare/traces.h"
#include "diff/log/value.h"
#include "support/text/escape.h"

#include <criterion/criterion.h>

static void expect_number(rtk_field field, uint64_t bits, rtk_notation notation, const char *wanted)
{
    rtk_buffer text = {0};
    rtk_put_number(&text, &field, bits, notation);
    cr_expect_str_eq(rtk_buffer_string(&text), wanted, "%s", rtk_buffer_string(&text));
    rtk_buffer_free(&text);
}

Test(value, numbers_are_written_exactly)
{
    static const retick_enum_name names[] = {{-2, "lost"}};
    const rtk_field mood = {.type = RETICK_ENUM, .names = names, .name_count = 1};
    expect_number((rtk_field){.type = RETICK_F32}, 0x3e99999a, RTK_DECIMAL, "0.30000001");
    expect_number((rtk_field){.type = RETICK_F32}, 0x80000000, RTK_DECIMAL, "-0");
    expect_number((rtk_field){.type = RETICK_F32}, 0xffc00001, RTK_DECIMAL, "-nan(0x400001)");
    expect_number((rtk_field){.type = RETICK_F64}, 0x3fd3333333333334, RTK_DECIMAL,
                  "0.30000000000000004");
    expect_number((rtk_field){.type = RETICK_FIX16}, UINT64_MAX, RTK_DECIMAL,
                  "-0.0000152587890625");
    expect_number((rtk_field){.type = RETICK_FIXED64, .fraction_bits = 63}, 1ULL << 63, RTK_DECIMAL,
                  "-1");
    expect_number((rtk_field){.type = RETICK_FIXED64, .fraction_bits = 62}, 7ULL << 60, RTK_DECIMAL,
                  "1.75");
    expect_number((rtk_field){.type = RETICK_U64}, UINT64_MAX, RTK_DECIMAL, "18446744073709551615");
    expect_number((rtk_field){.type = RETICK_I16}, (uint64_t)-2, RTK_HEX, "0xfffe");
    expect_number((rtk_field){.type = RETICK_U8}, 5, RTK_BITS, "00000101");
    expect_number(mood, (uint64_t)-2, RTK_DECIMAL, "lost");
    expect_number(mood, 9, RTK_DECIMAL, "9");
}

Test(value, ulps_are_counted_across_zero)
{
    cr_expect_eq(rtk_ulps_apart(RETICK_F32, 0x00000002, 0x80000001), 3);
    cr_expect_eq(rtk_ulps_apart(RETICK_F64, 0, 1ULL << 63), 0);
    cr_expect_eq(rtk_ulps_apart(RETICK_F32, 0x7fc00000, 0x7fc00001), UINT64_MAX);
}

static void expect_escaped(const char *raw, rtk_escaping escaping, const char *wanted)
{
    rtk_buffer text = {0};
    rtk_put_escaped(&text, rtk_span_of(raw), escaping);
    cr_expect_str_eq(rtk_buffer_string(&text), wanted, "%s", rtk_buffer_string(&text));
    rtk_buffer_free(&text);
}

Test(escape, a_strangers_text_stays_text)
{
    expect_escaped("\033[2J\n\xc2\x9b", RTK_ESCAPE_TERMINAL, "\\x1b[2J\\n\\u009b");
    expect_escaped("\xc3\xa9\xf0\x9f\x90\x9f", RTK_ESCAPE_TERMINAL, "\xc3\xa9\xf0\x9f\x90\x9f");
    expect_escaped("\xc0\xaf\xed\xa0\x80\xe2\n", RTK_ESCAPE_UTF8,
                   "\\xc0\\xaf\\xed\\xa0\\x80\\xe2\n");
    expect_escaped("<b>[x](http://y)|@z a_b _c", RTK_ESCAPE_MARKDOWN,
                   "&lt;b&gt;\\[x\\](http\\://y)\\|\\@z a_b \\_c");
    expect_escaped("=1+\"2\"", RTK_ESCAPE_CSV, "\"'=1+\"\"2\"\"\"");
    expect_escaped("it's $HOME", RTK_ESCAPE_SHELL, "'it'\\''s $HOME'");
    expect_escaped("logs/a.rtk", RTK_ESCAPE_SHELL, "logs/a.rtk");
}

Test(pattern, covers_whole_parts_of_a_name)
{
    cr_expect(rtk_pattern_covers("units.pos", "units", "pos.x"));
    cr_expect(rtk_pattern_covers("units.ammo", "units", "ammo[2]"));
    cr_expect(rtk_pattern_covers("*.guns[?].heat", "units", "guns[1].heat"));
    cr_expect(rtk_pattern_covers("units", "units", "x"));
    cr_expect_not(rtk_pattern_covers("units.pos", "units", "position"));
    cr_expect_not(rtk_pattern_covers("unit", "units", "x"));
    cr_expect_not(rtk_pattern_covers("units.*", "units", NULL));
}

/* Two tables "t" of the fields a and b. */
typedef struct table_pair {
    rtk_schema schemas[RTK_SIDES];
    rtk_rows rows[RTK_SIDES];
    rtk_pairing pairing;
    rtk_match match;
} table_pair;

static table_pair two;

static void free_tables(void)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_rows_free(&two.rows[side]);
        rtk_schema_free(&two.schemas[side]);
    }
    rtk_pairing_free(&two.pairing);
    rtk_match_free(&two.match);
}

TestSuite(match, .fini = free_tables);

static void fill(rtk_side side, retick_type type, uint32_t key, const uint64_t *values,
                 size_t count)
{
    const rtk_field fields[] = {{.name = "a", .type = RETICK_I32, .flags = key},
                                {.name = "b", .type = type}};
    rtk_error error;
    rtk_rows *rows = &two.rows[side];
    rows->table =
        rtk_schema_add(&two.schemas[side], "t", RETICK_STATE | RETICK_UNORDERED, fields, 2, &error);
    for (uint32_t i = 0; i < count; i++) {
        cr_assert(i % 2 == 1 || rtk_rows_append(rows, &error));
        rtk_rows_set_bits(rows, i / 2, &rows->table->fields[i % 2], values[i]);
    }
}

static bool match_tables(const rtk_compare_options *options, rtk_error *error)
{
    return rtk_pairing_init(&two.pairing, &two.schemas[RTK_LEFT], &two.schemas[RTK_RIGHT], options,
                            error) &&
           rtk_match_rows(&two.match, two.pairing.tables, &two.rows[RTK_LEFT], &two.rows[RTK_RIGHT],
                          error);
}

static bool b_is_equal(uint32_t row)
{
    return rtk_cell_equal(&two.pairing.tables->fields[1], &two.rows[RTK_LEFT], row,
                          &two.rows[RTK_RIGHT], row);
}

Test(match, rows_without_key_or_order_pair_with_their_likest)
{
    rtk_error error;
    fill(RTK_LEFT, RETICK_I32, 0, (const uint64_t[]){7, 7, 1, 10, 2, 20, 2, 20}, 8);
    fill(RTK_RIGHT, RETICK_I32, 0, (const uint64_t[]){2, 20, 2, 20, 1, 11}, 6);
    cr_assert(match_tables(&(rtk_compare_options){0}, &error));
    cr_expect_eq(two.match.partner[RTK_LEFT][0], RTK_NO_ROW);
    cr_expect_eq(two.match.partner[RTK_LEFT][1], 2);
    cr_expect_eq(two.match.lone[RTK_RIGHT], 0);
}

Test(match, a_duplicate_key_is_refused_by_name)
{
    rtk_error error;
    fill(RTK_LEFT, RETICK_I32, RETICK_KEY, (const uint64_t[]){5, 1, 5, 2}, 4);
    fill(RTK_RIGHT, RETICK_I32, RETICK_KEY, (const uint64_t[]){6, 1, 7, 2}, 4);
    cr_assert_not(match_tables(&(rtk_compare_options){0}, &error));
    cr_expect_not_null(strstr(error.message, "duplicate key 5"));
}

Test(match, a_field_that_changes_type_is_compared_by_value)
{
    const uint64_t two_to_53 = 0x4340000000000000;
    rtk_error error;
    fill(RTK_LEFT, RETICK_I64, RETICK_KEY, (const uint64_t[]){1, 1ULL << 53, 2, (1ULL << 53) + 1},
         4);
    fill(RTK_RIGHT, RETICK_F64, RETICK_KEY, (const uint64_t[]){1, two_to_53, 2, two_to_53}, 4);
    cr_assert(match_tables(&(rtk_compare_options){0}, &error));
    cr_expect(b_is_equal(0));
    cr_expect_not(b_is_equal(1));
}

static uint64_t bits_of(double value)
{
    uint64_t bits = 0;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

Test(match, a_coarser_print_is_equal_within_half_its_last_digit)
{
    const rtk_precision precision = {"t", "b", 3, false};
    rtk_error error;
    fill(RTK_LEFT, RETICK_F64, RETICK_KEY,
         (const uint64_t[]){1, bits_of(1.23), 2, bits_of(1.23), 3, bits_of(10)}, 6);
    fill(RTK_RIGHT, RETICK_F64, RETICK_KEY,
         (const uint64_t[]){1, bits_of(1.235), 2, bits_of(1.2351), 3, bits_of(9.96)}, 6);
    cr_assert(match_tables(&(rtk_compare_options){.precisions = &precision, .precision_count = 1},
                           &error));
    cr_expect(b_is_equal(0));
    cr_expect_not(b_is_equal(1));
    cr_expect_not(b_is_equal(2));
}

/* `count` draws from one generator at line 10, with `extras` more at line 99 after the `at`th. */
static rtk_state draws(int count, int at, int extras)
{
    rtk_state state = {0};
    rtk_error error;
    for (int i = 0; i < count + extras; i++) {
        const rtk_trace trace = {"draw", i * 37, "", "game.c",
                                 i >= at && i < at + extras ? 99 : 10};
        cr_assert(rtk_trace_append(&state.traces, &trace, &error));
    }
    return state;
}

Test(traces, extra_draws_are_found_at_their_site_however_many_follow)
{
    static const int cases[][3] = {
        {0, 0, 2}, {5, 0, 1}, {5, 5, 1}, {1000, 400, 3}, {9000, 7, 3000}};
    for (size_t i = 0; i < RETICK_COUNT(cases); i++) {
        rtk_state left = draws(cases[i][0], 0, 0);
        rtk_state right = draws(cases[i][0], cases[i][1], cases[i][2]);
        rtk_alignment alignment;
        rtk_error error;
        cr_assert(rtk_alignment_init(&alignment, &left, &right, &error));
        cr_assert_eq(alignment.pair_count, (size_t)(cases[i][0] + cases[i][2]));
        for (int at = 0; at < (int)alignment.pair_count; at++) {
            const bool is_extra = at >= cases[i][1] && at < cases[i][1] + cases[i][2];
            cr_assert_eq(alignment.pairs[at].index[RTK_LEFT] == RTK_UNKNOWN, is_extra, "case %zu",
                         i);
        }
        rtk_alignment_free(&alignment);
        rtk_state_free(&left);
        rtk_state_free(&right);
    }
}
