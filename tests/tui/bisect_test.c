/* Bisecting behind the screen, with the game of tests/replay/faulty. */
#include "tests/tui/driver.h"

#include "support/os/files.h"

#include <signal.h>
#include <stdlib.h>

TestSuite(bisect, .init = driver_start, .fini = driver_stop);

Test(bisect, ends_on_the_value_and_reruns_for_any_frame)
{
    start_bisecting("", "--bump-at 77 --by 5");
    expect_text("[2 Timeline]");
    expect_text("Bisecting");
    press("");
    expect_text("[1 State]");
    expect_text("Diverged at frame 77, in phase cool");
    expect_text("≠ units[103].heat 0 *5 +5");
    press(":1900{Enter}");
    expect_text("frame 1900: diverged");
    expect_text("≠ units[103].heat 0 5 +5");
    press("03");
    expect_text("units[103].heat first differs in frame 77 in the dumps of 0 to 1999");
    press("2");
    expect_text("? has no dump");
    press("r");
    expect_no_text("? has no dump");
}

Test(bisect, shows_the_line_and_asks_for_the_editor)
{
    start_bisecting("", "--bump-at 77");
    press("6");
    if (app->session.finding->first.site.stack.depth == 0) {
        cr_skip_test("no write could be watched here");
    }
    expect_text("target->heat += bump; /* the bump */");
    expect_text("in cool");
    press("e");
    const int32_t bump_line = app->edit_line;
    char marked[TUI_NUMBER_SIZE];
    snprintf(marked, sizeof marked, "> %d target->heat", (int)bump_line);
    expect_text(marked);
    cr_assert(strstr(contents(app->edit_file.text), "/* the bump */") != NULL);
    resize(200, 50);
    click_on(" in play");
    expect_text(" cool(bump);");
    press("e");
    cr_assert_gt(app->edit_line, bump_line);
}

Test(bisect, ignoring_a_field_bisects_again)
{
    start_bisecting("", "--junk --bump-at 77");
    press("");
    expect_text("Diverged at frame 0");
    press("i");
    expect_text("Diverged at frame 77");
    expect_text("ignored");
}

static pid_t hung_game(void)
{
    const double deadline = rtk_clock_seconds() + 60;
    while (rtk_file_size("pid") == 0 && rtk_clock_seconds() < deadline) {
        rtk_wake_pipe_wait(&app->session.wake_pipe, 10);
        tui_app_update(app, 0);
    }
    const pid_t game = (pid_t)strtol(contents("pid"), NULL, 10);
    cr_assert_gt(game, 0);
    return game;
}

static void expect_gone(pid_t game)
{
    char path[TUI_NUMBER_SIZE];
    snprintf(path, sizeof path, "/proc/%d/stat", (int)game);
    cr_assert(kill(game, 0) != 0 || strstr(contents(path), ") S ") == NULL);
}

Test(bisect, narrows_while_it_runs_and_can_be_cancelled)
{
    start_bisecting("", "--hang-at 1800 --pid-file pid");
    const pid_t game = hung_game();
    await_text("Bisecting: equal through frame");
    await_text("━·");
    expect_text("??\n");
    cr_assert(strstr(screen(), "suspect   ?") == NULL);
    expect_text("Esc cancels");
    type_keys("{Esc}");
    press("");
    expect_text("The search was cancelled; r starts it again");
    expect_gone(game);
}

Test(bisect, a_rerun_that_hangs_is_cancelled_and_the_finding_stays)
{
    start_bisecting("", "--bump-at 77 --hang-at 1900 --pid-file pid");
    press("");
    remove("pid");
    type_keys(":1950{Enter}");
    const pid_t game = hung_game();
    await_text("Re-running both sides for frames");
    type_keys("{Esc}");
    press("");
    expect_text("Frame 1950 has no dump yet; r runs both sides");
    expect_gone(game);
    press("0");
    expect_text("≠ units[103].heat");
}

Test(bisect, says_why_a_rerun_failed)
{
    start_bisecting("", "--bump-at 77 --crash-at 1000");
    press(":1950{Enter}");
    expect_text("The re-run failed, and r tries again: the right side");
}

Test(bisect, says_why_a_side_failed_with_its_output)
{
    start_bisecting("--crash-at 30", "");
    press("");
    expect_text("[6 Why]");
    expect_text("Trouble the left side");
    expect_text("Output the last words");
}

Test(bisect, says_that_equal_sides_are_identical)
{
    start_bisecting("", "");
    press("");
    expect_text("The runs are identical: 2000 frames compared");
    expect_text("━━ 1999");
}
