/* On random tables, printed in any form and any order of rows and columns, or imported as logs,
 * the command `diff` agrees with a naive comparison. */
#include "support/text/escape.h"
#include "tests/faults/fixture.h"

#include <criterion/criterion.h>
#include <stdlib.h>

TestSuite(naive, .init = trials_enter, .fini = trials_leave);

enum { FRAMES = 5, ROWS = 7, COLUMNS = 3, SIDES = 2 };

typedef enum form { FORM_CSV, FORM_JSON, FORM_PAIRS, FORMS } form;

typedef struct table {
    bool has_row[FRAMES][ROWS];
    int32_t cells[FRAMES][ROWS][COLUMNS];
} table;

typedef struct verdict {
    int64_t frame; /* or -1 */
    int64_t cells;
    int64_t lone_rows;
} verdict;

static uint64_t random_state;

static uint32_t random_below(uint32_t limit)
{
    random_state = random_state * 6364136223846793005U + 1442695040888963407U;
    return (uint32_t)(random_state >> 33) % limit;
}

/* The first row is always there, so that no frame is missing. */
static void invent(table sides[SIDES])
{
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        for (uint32_t row = 0; row < ROWS; row++) {
            sides[0].has_row[frame][row] = row == 0 || random_below(4) > 0;
            for (uint32_t column = 0; column < COLUMNS; column++) {
                sides[0].cells[frame][row][column] = (int32_t)random_below(2000) - 1000;
            }
        }
    }
    sides[1] = sides[0];
    for (uint32_t changes = random_below(2) * random_below(9); changes > 0; changes--) {
        table *side = &sides[random_below(SIDES)];
        const uint32_t frame = random_below(FRAMES);
        const uint32_t row = random_below(ROWS);
        if (row > 0 && random_below(3) == 0) {
            side->has_row[frame][row] = !side->has_row[frame][row];
        } else {
            side->cells[frame][row][random_below(COLUMNS)]++;
        }
    }
}

static verdict compare_naively(const table sides[SIDES])
{
    for (uint32_t frame = 0; frame < FRAMES; frame++) {
        verdict found = {.frame = frame};
        for (uint32_t row = 0; row < ROWS; row++) {
            const int present = sides[0].has_row[frame][row] + sides[1].has_row[frame][row];
            found.lone_rows += present == 1;
            for (uint32_t column = 0; present == SIDES && column < COLUMNS; column++) {
                found.cells +=
                    sides[0].cells[frame][row][column] != sides[1].cells[frame][row][column];
            }
        }
        if (found.cells + found.lone_rows > 0) {
            return found;
        }
    }
    return (verdict){.frame = -1};
}

/* With `as_header`, the names alone. */
static void put_line(rtk_buffer *out, form chosen, const int32_t *values, uint32_t first_column,
                     bool as_header)
{
    static const char *const names[2 + COLUMNS] = {"frame", "id", "x", "gold", "heat"};
    rtk_put_string(out, chosen == FORM_JSON ? "{" : "");
    for (uint32_t i = 0; i < RETICK_COUNT(names); i++) {
        const size_t at = (first_column + i) % RETICK_COUNT(names);
        rtk_put_string(out, i == 0 ? "" : chosen == FORM_PAIRS ? " " : ",");
        if (as_header) {
            rtk_put_string(out, names[at]);
        } else if (chosen == FORM_CSV) {
            rtk_put_format(out, "%d", values[at]);
        } else {
            rtk_put_format(out, chosen == FORM_JSON ? "\"%s\":%d" : "%s=%d", names[at], values[at]);
        }
    }
    rtk_put_string(out, chosen == FORM_JSON ? "}\n" : "\n");
}

static void print_table(const table *side, const char *path)
{
    const form chosen = (form)random_below(FORMS);
    const uint32_t first_column = random_below(2 + COLUMNS);
    /* The step shares no factor with the number of lines, so each line comes once. The order of a
     * log's lines is its history. */
    const uint32_t step = random_below(2) == 0 || chosen == FORM_PAIRS ? 1 : 11;
    rtk_buffer text = {0};
    if (chosen == FORM_CSV) {
        put_line(&text, chosen, NULL, first_column, true);
    }
    for (uint32_t line = 0; line < FRAMES * ROWS; line++) {
        const uint32_t frame = line * step % (FRAMES * ROWS) / ROWS;
        const uint32_t row = line * step % ROWS;
        int32_t values[2 + COLUMNS] = {(int32_t)frame, (int32_t)(100 + row)};
        memcpy(values + 2, side->cells[frame][row], sizeof side->cells[frame][row]);
        if (side->has_row[frame][row]) {
            put_line(&text, chosen, values, first_column, false);
        }
    }
    file_put(path, rtk_buffer_span(&text));
    rtk_buffer_free(&text);
}

static bool agrees(const command_result *result, verdict expected)
{
    if (expected.frame < 0) {
        return result->code == 0 && atoi(json_member(result, "frames_compared")) == FRAMES;
    }
    return result->code == 1 && atoi(json_member(result, "first.frame")) == expected.frame &&
           atoi(json_member(result, "first.cells")) == expected.cells &&
           atoi(json_member(result, "first.one_sided_row_count")) == expected.lone_rows;
}

Test(naive, diff_agrees_on_text_dumps_and_on_their_logs)
{
    const uint64_t trials = trials_are_all() ? 2000 : 60;
    uint64_t diverged = 0;
    for (uint64_t trial = 0; trial < trials; trial++) {
        table sides[SIDES];
        random_state = trial;
        invent(sides);
        print_table(&sides[0], "left");
        print_table(&sides[1], "right");
        const bool imported = trial % 3 == 0 && COMMAND("import", "left", "-o", "l.rtk").code == 0;
        const command_result result =
            COMMAND("diff", imported ? "l.rtk" : "left", "right", "--json");
        const verdict expected = compare_naively(sides);
        cr_assert(imported == (trial % 3 == 0) && agrees(&result, expected), "trial %d: %s%s",
                  (int)trial, result.out, result.err);
        diverged += expected.frame >= 0;
    }
    cr_expect(diverged > trials / 5 && diverged < trials * 4 / 5);
    trials_report(trials, "random pairs of tables compared");
}
