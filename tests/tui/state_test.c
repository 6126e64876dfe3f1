/* The first screen, and the view of the state. */
#include "support/os/output.h"
#include "tests/tui/driver.h"

#include <math.h>

TestSuite(state, .init = driver_start, .fini = driver_stop);

static const pond_plan plain = {0};

static void nudge(pond *game)
{
    game->fish[2].x += game->frame == 13 ? 4 : 0;
}

static void warm(pond *game)
{
    game->fish[3].heat = game->frame >= 5 ? nextafterf(0.5F, 1) : 0.5F;
}

static void warm_and_nudge(pond *game)
{
    warm(game);
    nudge(game);
}

Test(state, opens_on_the_first_divergence)
{
    open_ponds(plain, (pond_plan){.after = nudge});
    /* clang-format off */
    expect_screen(
        "[1 State] 2 Timeline  3 History  4 Map  5 Inputs  6 Why      frame 13: diverged\n"
        " Diverged at frame 13\n"
        " fish[3].x  left 43  right 47\n"
        " 0 ━━━━━━━━━━━━━━━━━━━━━━━━│■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■■ 39\n"
        "   rows that differ     left         right       right - left  type\n"
        " ▾ fish  6 rows, 1 differs in 1 cell\n"
        "   fish[3].id           3            3                         u32, key\n"
        " ≠ fish[3].x           *43          *47          +4            i32\n"
        "   fish[3].y            300          300                       i32\n"
        "   fish[3].heat         0.5          0.5                       f32\n"
        "   fish[3].name         \"carp\"       \"carp\"                    string\n"
        " ▾ water  1 row, equal\n"
        "\n\n\n\n\n\n"
        "─ fish[3].x  i32  +4 ──────────────────────────────── * changed since 12 ─ 3/7 ─\n"
        "  left  43  0x0000002b  00000000000000000000000000101011  was 42\n"
        "  right 47  0x0000002f  00000000000000000000000000101111  was 42\n"
        "         ^           ^                               ^\n"
        " left a.rtk  right b.rtk\n"
        " h l frame  [ ] divergence  d show  i ignore  / search  f filter  ? help  q quit\n");
    /* clang-format on */
}

Test(state, picks_out_the_digits_in_each_notation)
{
    open_ponds(plain, (pond_plan){.after = warm});
    expect_text("≠ fish[4].heat 0.5 *0.50000006 +1 ULP");
    cr_assert_str_eq(picked_out("≠ fish[4].heat"), "0000006");
    press("b");
    expect_text("0x3f000000 *0x3f000001");
    cr_assert_str_eq(picked_out("≠ fish[4].heat"), "0 1");
    press("b");
    expect_text("left 00111111000000000000000000000000");
    cr_assert_str_eq(picked_out("≠ fish[4].heat"), "0 1");
    press("b");
    expect_text("0.5 *0.50000006");
}

Test(state, lists_rows_that_differ_or_everything_or_differences)
{
    open_ponds(plain, (pond_plan){.after = nudge});
    expect_text("fish[3].y");
    expect_no_text("fish[2].x");
    press("d");
    expect_text("fish[4].x *53 *53");
    expect_text("─ fish[3].x i32");
    press("d");
    expect_text("≠ fish[3].x");
    expect_no_text("fish[3].y");
}

Test(state, keeps_to_its_cell_from_frame_to_frame)
{
    open_ponds(plain, (pond_plan){.after = nudge});
    press("djl");
    expect_text("frame 14: diverged");
    expect_text("─ fish[3].y i32");
    press("k{Left}{Left}");
    expect_text("frame 12: equal");
    expect_text("left 42 0x0000002a");
    expect_text("was 41");
}

Test(state, moves_by_line_page_and_end)
{
    open_ponds((pond_plan){.fish = 50}, (pond_plan){.fish = 50, .after = nudge});
    press("dg");
    expect_text(" 1/253 ");
    press("{PgDn}");
    expect_text(" 13/253 ");
    press("{Down}j{Up}");
    expect_text(" 14/253 ");
    press("G");
    expect_text("─ water[0].tide");
    press("J");
    expect_text("─ fish[3].x");
    press("t");
    expect_text(" 252/253 ");
    press("T{Enter}");
    expect_text("▸ fish");
    expect_text(" 1/3 ");
    press("{Enter}");
    expect_text(" 1/253 ");
}

static void lose_and_gain(pond *game)
{
    if (game->frame == 8) {
        game->fish[5].id = 70;
    }
}

Test(state, shows_rows_that_one_side_has)
{
    open_ponds(plain, (pond_plan){.after = lose_and_gain});
    expect_text("6 rows, 1 left only, 1 right only");
    expect_text("< fish[6].x *68 (no row)");
    expect_text("> fish[70].x (no row) *68");
    cr_assert(strstr(screen_line(2), "fish[6] is on the left only") != NULL, "%s", screen());
}

Test(state, searches_names_and_values)
{
    open_ponds(plain, (pond_plan){.after = nudge});
    press("/500{Enter}");
    expect_text("No line matches '500' among those listed; d lists more");
    press("dn");
    expect_text("─ fish[5].y");
    press("/HEAT{Enter}");
    expect_text("─ fish[5].heat");
    press("nn");
    expect_text("─ fish[1].heat");
    expect_text("went round the end");
    press("N");
    expect_text("─ fish[6].heat");
    press("/[2] name{Enter}");
    expect_text("─ fish[2].name");
}

Test(state, filters_until_escape)
{
    open_ponds(plain, (pond_plan){.after = nudge});
    press("df.y{Enter}");
    expect_text("fish[1].y 100 100 i32\n fish[2].y");
    expect_no_text("fish[1].x");
    expect_text("filter .y");
    press("{Esc}g");
    expect_text("fish[1].x");
}

Test(state, finds_the_next_divergence_once_a_field_is_ignored)
{
    open_ponds(plain, (pond_plan){.after = warm_and_nudge});
    expect_text("Diverged at frame 5");
    press("i");
    expect_text("Diverged at frame 13");
    expect_text("frame 13: diverged");
    expect_text("fish[3].x left 43 right 47");
    press("h");
    expect_text("frame 12: equal");
    expect_text("ignoring fish.heat");
    press("Inothing.*{Enter}");
    expect_text("No table or field matches 'nothing.*'");
    press("I*.x{Enter}");
    expect_text("The runs are identical: 40 frames compared");
    press("uu");
    expect_text("Diverged at frame 5");
    press("u");
    expect_text("Nothing is ignored");
}

Test(state, says_what_checksums_lack_and_how_to_get_it)
{
    const retick_desc checksums = {.level = RETICK_LEVEL_CHECKSUMS};
    open_ponds((pond_plan){.desc = checksums}, (pond_plan){.desc = checksums, .after = nudge});
    expect_text("≠ fish.x its checksums differ");
    for (const char *view = "134"; *view != '\0'; view++) {
        press((const char[]){*view, '\0'});
        expect_text("Neither log has a dump of frame 13");
        expect_text("retick tui a.rtk --left 'COMMAND' --right 'COMMAND'");
    }
}

Test(state, shows_a_value_worked_out_from_one_dump)
{
    open_ponds(plain, (pond_plan){.desc.level = RETICK_LEVEL_CHECKSUMS, .after = nudge});
    expect_text("fish[3].x left 43 right 47");
    expect_text("b.rtk has no dump of frame 13");
}

static void flake(pond *game)
{
    game->water.scales[3210] = game->frame >= 2 ? 0xab : 0;
}

Test(state, finds_the_byte_that_differs_in_a_long_blob)
{
    open_ponds((pond_plan){.has_scales = true}, (pond_plan){.has_scales = true, .after = flake});
    expect_text("from byte 3210");
    cr_assert_str_eq(picked_out("≠ water[0].scales"), "00 ab");
}

Test(state, has_more_columns_and_the_tables_on_a_wide_screen)
{
    open_ponds(plain, (pond_plan){.after = nudge});
    resize(200, 50);
    expect_text("≠ fish[3].x *43 *47 +4 42 42 i32");
    click_on("water 1 │");
    expect_text(" 7/7 ");
}

Test(state, inspects_one_log)
{
    pond_record("a.rtk", plain);
    open_logs("a.rtk", NULL);
    expect_text("pond: a log of dumps, frames 0 to 39");
    press("]");
    expect_text("frame 10: recorded");
    expect_text("fish[1].x *20");
    press("d");
    expect_text("changes only");
    expect_no_text("fish[1].y");
    press("i");
    expect_text("With one log nothing is compared");
    press("w");
    expect_text("There is no finding to write");
    press("5");
    expect_text("bait[0] fish=2 grams=5");
    press("6");
    expect_text("fish: state, 5 fields");
}

Test(state, reads_text_dumps)
{
    rtk_error error;
    cr_assert(
        rtk_output_write("a.csv", rtk_span_of("frame,id,hp\n0,7,10\n1,7,9\n2,7,8\n"), &error));
    cr_assert(
        rtk_output_write("b.csv", rtk_span_of("frame,id,hp\n0,7,10\n1,7,9\n2,7,5\n"), &error));
    open_logs("a.csv", "b.csv");
    expect_text("Diverged at frame 2");
    expect_text(".hp left 8 right 5");
    press("hhd");
    expect_text(".hp 10 10");
}
