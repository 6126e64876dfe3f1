/* No change to a value, a name or a word passes as "identical", unless it is to a wall clock. */
#include "tests/diff/text/fixture.h"
#include "tests/diff/text/samples.h"

#include "support/text/span.h"

static const char *const samples[] = {
    SAMPLE_TABLE,   SAMPLE_CLOCK_COLUMN, SAMPLE_HEADINGS, SAMPLE_CHECKSUMS,    SAMPLE_ITEMS,
    SAMPLE_COUNTED, SAMPLE_JSON_LINES,   SAMPLE_DOCUMENT, SAMPLE_TIME_KEYS,    SAMPLE_XML,
    SAMPLE_YAML,    SAMPLE_PAIRS,        SAMPLE_PREFIX,   SAMPLE_CLOCK_PREFIX, SAMPLE_TIMES,
    SAMPLE_TURNS,   SAMPLE_HEX_COUNTER,  SAMPLE_COMMITS,  SAMPLE_CPU_TRACE,    SAMPLE_TREE,
    SAMPLE_UNITS,   SAMPLE_REPORT,       SAMPLE_EVENTS,   SAMPLE_COUNTERS,     SAMPLE_PROSE};

static bool is_token_byte(uint8_t byte)
{
    return rtk_is_digit(byte) || (rtk_is_letter(byte) && byte != '_');
}

static bool passes(const char *left, const char *right)
{
    return strncmp(compared(left, right), "identical", strlen("identical")) == 0;
}

Test(never_worse, a_change_to_any_token_but_a_wall_clock_is_seen)
{
    for (size_t i = 0; i < RETICK_COUNT(samples); i++) {
        const rtk_span marked = rtk_span_of(samples[i]);
        char *original = strdup(without_marks(samples[i]));
        char *changed = strdup(original);
        bool in_clock = false;
        cr_expect(passes(original, changed), "%s\ngives %s", original, compared(original, changed));
        for (size_t at = 0, plain = 0; at < marked.size; at++) {
            const uint8_t byte = marked.data[at];
            in_clock ^= byte == '`';
            plain += byte != '`';
            const bool ends_token = is_token_byte(byte) && !is_token_byte(marked.data[at + 1]);
            if (!ends_token || (in_clock && marked.data[at + 1] != '`')) {
                continue;
            }
            /* Within a clock, only the last token changes, which leaves it a clock. */
            const uint8_t base = rtk_is_digit(byte) ? '0' : (uint8_t)((byte & 0x20) | 'A');
            changed[plain - 1] = (char)(base + (byte - base + 1) % (rtk_is_digit(byte) ? 10 : 26));
            if (passes(original, changed) != in_clock && (rtk_is_digit(byte) || !in_clock)) {
                cr_expect_fail("byte %d of:\n%s\ngives %s", (int)plain, changed,
                               compared(original, changed));
            }
            changed[plain - 1] = (char)byte;
        }
        free(original);
        free(changed);
    }
}

Test(never_worse, punctuation_that_holds_state_is_compared)
{
    static const char *const pairs[][2] = {{"..*..", ".*..."},
                                           {". # .", ". . #"},
                                           {"#..g..#", "#...g.#"},
                                           {"| |X| |", "|X| | |"},
                                           {"|  @  |", "|   @ |"},
                                           {"row 3 ..#.", "row 3 .#.."},
                                           {"lives: ***", "lives: **"},
                                           {"hp [====  ]", "hp [==    ]"},
                                           {"slots a,,b", "slots a,b,"},
                                           {"pad|5||", "pad||5|"},
                                           {"bag [a, b] [c]", "bag [a] [b, c]"},
                                           {"queue []", "queue [[]]"},
                                           {"id=4 x=1 ..*", "id=4 x=1 .*."},
                                           {"turn 2 ..*", "turn 2 .*."}};
    for (size_t i = 0; i < RETICK_COUNT(pairs); i++) {
        char texts[RTK_SIDES][96];
        for (size_t side = 0; side < RTK_SIDES; side++) {
            snprintf(texts[side], sizeof texts[side], "turn 1\nall is well\nturn 2\n%s\n",
                     pairs[i][side]);
        }
        expect_part(compared(texts[0], texts[1]), "frame 2 ");
        expect_text(compared(texts[0], texts[0]), "identical 2");
    }
}

Test(never_worse, rules_around_a_heading_and_plain_separators_are_layout)
{
    expect_text(compared("--- tick 1 ---\nx=1, y=2\n--- tick 2 ---\nx=1 | y=3\n",
                         "tick 1\nx=1 y=2\n===== tick 2\nx=1; y=3\n"),
                "identical 2");
}
