/* Bisect as a library call, on the game of tests/replay/faulty. */
#include "replay/bisect/bisect.h"

#include <criterion/criterion.h>

static rtk_path game;
static rtk_scratch scratch;
static rtk_run recording;
static const char *const good_words[] = {game.text, "--frames", "3000", NULL};
static const char *const bad_words[] = {game.text, "--bump-at", "1200", NULL};
static const rtk_launch good = {.arguments = good_words};
static const rtk_launch bad = {.arguments = bad_words};
static rtk_bisection bisection;

static void record_game(void)
{
    const rtk_recorder_env env = rtk_recorder_env_default();
    cr_assert(rtk_path_beside_self(&game, "faulty"));
    cr_assert(rtk_run_once(&recording, &good, &env, NULL, &scratch));
}

static void clean_up(void)
{
    rtk_bisection_free(&bisection);
    rtk_scratch_close(&scratch);
}

TestSuite(bisection, .init = record_game, .fini = clean_up);

static bool has_dump(const rtk_path *path, int64_t number)
{
    rtk_error error;
    rtk_frame frame;
    rtk_log *log = rtk_log_open(path->text, &error);
    cr_assert_not_null(log, "%s", error.message);
    rtk_log_seek(log, number);
    const bool found = rtk_log_next(log, &frame, &error) == RTK_FOUND && frame.number == number &&
                       rtk_log_has_dump(log, &frame, &error) == RTK_FOUND;
    rtk_log_close(log);
    return found;
}

Test(bisection, any_window_can_be_dumped_afterwards)
{
    const rtk_bisect_options options = {
        .log = recording.log.text, .sides = {&good, &bad}, .depth = RTK_BISECT_TO_FIELD};
    rtk_error error;
    rtk_path logs[RTK_SIDES];
    cr_assert(rtk_bisect(&options, &bisection, &error), "%s", error.message);
    cr_assert_eq(bisection.finding.first.frame, 1200);
    cr_assert(rtk_bisection_dump(&bisection, 1100, 5000, RTK_NO_FRAME, logs, &error), "%s",
              error.message);
    for (size_t side = 0; side < RTK_SIDES; side++) {
        cr_assert(!has_dump(&logs[side], 1099));
        cr_assert(has_dump(&logs[side], 1100));
        cr_assert(has_dump(&logs[side], 2999));
    }
}

static void note_narrowing(const rtk_bisect_progress *progress, void *user)
{
    rtk_bisect_progress *latest = user;
    *latest = *progress;
}

static bool cancel_once_narrowed(void *user)
{
    const rtk_bisect_progress *latest = user;
    return latest->stage == RTK_STAGE_DUMPS;
}

Test(bisection, it_reports_the_narrowing_and_can_be_cancelled)
{
    rtk_bisect_progress latest = {0};
    const rtk_bisect_options options = {.log = recording.log.text,
                                        .sides = {&good, &bad},
                                        .control = {.progress = note_narrowing,
                                                    .cancelled = cancel_once_narrowed,
                                                    .user = &latest}};
    rtk_error error;
    cr_assert(!rtk_bisect(&options, &bisection, &error));
    cr_assert_eq(latest.last_equal_frame, 1199);
    cr_assert_eq(latest.first_bad_frame, 1200);
}
