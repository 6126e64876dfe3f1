/* Timeline, History, Map, Inputs, Why and the help. */
#include "tests/tui/driver.h"

TestSuite(views, .init = driver_start, .fini = driver_stop);

static const pond_plan plain = {0};

/* Fish 3 is off in frames 10 to 12, and from frame 20 one more fish is off in every frame. */
static void spread(pond *game)
{
    game->fish[2].y += game->frame == 10 ? 1 : game->frame == 13 ? -1 : 0;
    if (game->frame >= 20 && game->frame < 20 + POND_FISH) {
        game->fish[game->frame - 20].heat = 1;
    }
}

static const pond_plan spreading = {.after = spread};

static void use_ascii(int width)
{
    app->canvas.has_unicode = false;
    resize(width, 24);
}

Test(views, timeline_marks_each_kind_of_frame)
{
    /* At this width a column is a frame. */
    open_ponds((pond_plan){.desc.snapshot_every = 16}, (pond_plan){.after = spread, .frames = 36});
    use_ascii(52);
    press("2");
    expect_line(14, " frames    ==========###=======################xxxx");
    expect_line(17, " inputs    i         i         i         i");
    expect_line(18, " snapshots S               S               S");
    expect_line(5, "         6+          |             _###########");
    expect_text("Frame 10 diverged, 1 cell");
}

Test(views, timeline_tells_sampled_from_equal)
{
    open_ponds(plain, (pond_plan){.desc = {.level = RETICK_LEVEL_CHECKSUMS, .every = 4}});
    use_ascii(52);
    expect_text("frames =---=---=---=---=---=---=---=---=---=---\n");
}

Test(views, timeline_zooms_around_the_frame)
{
    open_ponds((pond_plan){.frames = 1000}, (pond_plan){.frames = 1000, .after = spread});
    press("2l");
    expect_text("frame 24:");
    press(":500{Enter}+");
    expect_text("showing 250 to 749");
    press("k");
    expect_text("showing 375 to 624");
    press("G");
    expect_text("showing 750 to 999");
    press("j-");
    expect_text("showing 0 to 999");
    press("g{Enter}");
    expect_text("[1 State]");
    expect_text("frame 0: equal");
}

Test(views, brackets_go_from_divergence_to_divergence)
{
    open_ponds(plain, spreading);
    press("]");
    expect_text("frame 20:");
    expect_text("─ fish[1].heat");
    press("]");
    expect_text("frame 21:");
    expect_text("No later divergence begins");
    press("L[");
    expect_text("frame 20:");
    press("[[");
    expect_text("frame 10:");
    expect_text("No earlier frame differs");
    press("}}");
    expect_text("frame 30:");
    press("0");
    expect_text("frame 10:");
}

Test(views, colon_goes_to_a_frame)
{
    open_ponds((pond_plan){.first_frame = -20}, (pond_plan){.first_frame = -20, .after = spread});
    press(":3{Enter}:+4{Enter}");
    expect_text("frame 7:");
    press(":-2{Enter}");
    expect_text("frame 5:");
    press(":=-2{Enter}");
    expect_text("frame -2:");
    press(":99999999999999999999999{Enter}");
    expect_text("frame 19:");
    expect_text("The frames are -20 to 19");
    press(":1x{Enter}");
    expect_text("'1x' is no frame");
    press(":1é\x7f{Enter}:5{Esc}");
    expect_text("frame 1:");
}

Test(views, history_plots_both_sides_and_their_difference)
{
    open_ponds(plain, spreading);
    use_ascii(52);
    press("{Enter}");
    expect_text("fish[3].y first differs in frame 10");
    expect_line(5, " left 300 -----------------------------------------");
    expect_line(6, "       301+          |");
    expect_line(8, "       300+****************************************");
    expect_line(9, " right 301 ----------------------------------------");
    expect_line(10, "       301+          ****");
    expect_line(12, "       300+***********  ***************************");
    expect_line(13, " right - left +1 ----------------------------------");
    expect_line(14, "         1+          ****");
    expect_line(18, "         0+***********  ***************************");
    expect_line(19, " this cell ==========###===========================");
}

Test(views, history_moves_among_fields_and_zooms)
{
    open_ponds(plain, spreading);
    press("3k");
    expect_text("fish[3].x equal in the dumps of 0 to 39");
    expect_text(" 69┤");
    expect_text(" 30┤");
    press("+");
    expect_text(" 49┤");
    press("jj");
    expect_text("fish[3].heat first differs in frame 22");
    press("]");
    expect_text("fish[3].heat first");
    press("{Enter}");
    expect_text("─ fish[3].heat");
}

static int count_on_map(char mark)
{
    int count = 0;
    for (int row = 5; row < 20; row++) {
        for (const char *at = screen_line(row); *at != '\0'; at++) {
            count += *at == mark;
        }
    }
    return count;
}

Test(views, map_plays_a_desync_as_it_spreads)
{
    open_ponds(plain, spreading);
    press("4:20{Enter}");
    expect_text("fish x across, y up 6 rows, 1 differs");
    expect_text("@ fish[3]");
    cr_assert_eq(count_on_map('X'), 1);
    press(" ");
    pass_time(1);
    pass_time(0.01);
    expect_text("frame 21:");
    cr_assert_eq(count_on_map('X'), 2);
    for (int i = 0; i < 4; i++) {
        pass_time(1);
    }
    cr_assert_eq(count_on_map('X'), POND_FISH - 1);
    press(" ");
    pass_time(1);
    expect_text("frame 25:");
    press(">>>> ");
    pass_time(1);
    pass_time(1);
    expect_text("frame 39:");
    expect_no_text("Playing");
}

Test(views, map_places_rows_by_their_fields)
{
    open_ponds(plain, spreading);
    use_ascii(80);
    press("4");
    /* Fish 1 is at the least x and y, and fish 6 at the greatest. */
    expect_line(19, "     100+.");
    cr_assert_eq(strlen(screen_line(5)), 79);
    expect_text(" 20 ---");
    expect_text("--- 70\n");
    mouse(TUI_CLICK, 77, 5);
    expect_text("@ fish[6]");
    press("{Enter}");
    expect_text("- fish[6].y");
}

Test(views, map_takes_any_table_and_fields)
{
    open_ponds(plain, spreading);
    press("4y");
    expect_text("x across, heat up");
    press("X");
    expect_text("id across, heat up");
    press("ay x{Enter}");
    expect_text("y across, x up");
    press("aname x{Enter}");
    expect_text("'name x' is not two numeric fields of fish");
    press("+");
    expect_text("zoom 1");
    press("t");
    expect_text("water tide across");
}

static void overfeed(pond *game)
{
    game->bait.grams = game->frame == 20 ? 6 : 5;
}

Test(views, opens_on_inputs_that_differ)
{
    open_ponds(plain, (pond_plan){.poll = overfeed});
    expect_text("[5 Inputs]");
    expect_text("bait[0].grams left 5 right 6");
    expect_text("≠ bait[0] fish=2 grams=5 fish=2 grams=6");
    cr_assert_str_eq(picked_out("≠ bait[0]"), "5 6");
}

static void bubble(pond *game)
{
    if (game->frame == 6) {
        retick_trace(game->recorder, "bubble", 42, "deep.c", 9);
    }
}

Test(views, aligns_traces_around_an_extra_one)
{
    open_ponds(plain, (pond_plan){.after = bubble});
    expect_text("Traces 2 on the left, 3 on the right, 1 differs\n"
                " ripple 7 pond.c:1 7 pond.c:1\n"
                " > bubble (none) 42 deep.c:9\n"
                " splash 6 pond.c:2 6 pond.c:2\n");
    expect_text("right 42 deep.c:9 in phase swim");
    press("/splash{Enter}");
    expect_text("─ splash ─");
}

Test(views, why_gives_the_symptom_and_the_way_to_the_line)
{
    open_ponds(plain, (pond_plan){.poll = overfeed});
    press("6");
    expect_text("Symptom inputs-differ");
    expect_text("retick tui a.rtk --left 'COMMAND' --right 'COMMAND'");
    press("e");
    expect_text("No line is known");
    cr_assert_eq(app->edit_line, 0);
}

Test(views, writes_the_finding_and_loses_no_file)
{
    open_ponds(plain, spreading);
    press("w{Enter}");
    expect_text("Wrote the finding to desync.md");
    cr_assert(strstr(contents("desync.md"), "The runs diverged at frame 10") != NULL);
    press("iw");
    expect_text("desync-2.md");
    press("desync.md{Enter}");
    expect_text("That file exists");
    cr_assert(strstr(contents("desync.md"), "frame 10") != NULL);
    press("{Enter}");
    cr_assert(strstr(contents("desync.md"), "The runs diverged at frame 20") != NULL);
    press("wb.rtk{Enter}{Enter}");
    expect_no_text("Wrote");
    cr_assert(strstr(contents("b.rtk"), "diverged") == NULL);
    press("wno/such/folder.md{Enter}");
    expect_text("no/such/folder.md");
    expect_no_text("Wrote");
}

Test(views, tab_goes_round_and_q_closes_the_help_first)
{
    open_ponds(plain, spreading);
    press("{S-Tab}");
    expect_text("[6 Why]");
    press("{Tab}{Tab}?");
    expect_text("[ ] the previous or next divergence");
    press("/editor{Enter}");
    expect_text("open $EDITOR");
    press("q");
    expect_text("[2 Timeline]");
    cr_assert_not(app->wants_quit);
    press("q");
    cr_assert(app->wants_quit);
}

Test(views, the_mouse_clicks_and_scrolls)
{
    open_ponds(plain, spreading);
    click_on("fish[3].id");
    expect_text("─ fish[3].id");
    mouse(TUI_WHEEL_DOWN, 10, 10);
    expect_text("─ fish[3].heat");
    mouse(TUI_WHEEL_DOWN, 10, 3);
    expect_text("frame 11:");
    click_on("] divergence");
    expect_text("frame 20:");
    mouse(TUI_CLICK, 75, 3);
    expect_text("frame 39:");
    click_on("Timeline");
    mouse(TUI_CLICK, 11, 14);
    expect_text("Frame 0 equal");
    mouse(TUI_WHEEL_UP, 20, 10);
    expect_text("showing 0 to 19");
}

Test(views, no_key_is_bound_twice_and_the_docs_list_them_all)
{
    for (size_t i = 0; i < tui_binding_count * TUI_MOST_KEYS; i++) {
        const tui_key_binding *binding = &tui_bindings[i / TUI_MOST_KEYS];
        const uint32_t key = binding->keys[i % TUI_MOST_KEYS];
        for (tui_view_id view = 0; key != 0 && view < TUI_VIEWS; view++) {
            int step = 0;
            cr_assert((binding->views >> view & 1) == 0 ||
                          tui_binding_find(key, view, &step) == binding,
                      "%s", binding->help);
        }
    }
    rtk_buffer table = {0};
    tui_put_keys_markdown(&table);
    rtk_put_string(&table, "\n");
    cr_assert(strstr(contents(in_project("docs/debugging.md")), rtk_buffer_string(&table)) != NULL,
              "docs/debugging.md should hold\n%s", rtk_buffer_string(&table));
    rtk_buffer_free(&table);
}
