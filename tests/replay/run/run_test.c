/* Running programs, with the shell standing in for a game. */
#include "replay/run/run.h"
#include "replay/run/status.h"
#include "replay/verify/corpus.h"
#include "support/os/workers.h"

#include <criterion/criterion.h>
#include <signal.h>
#include <stdlib.h>

#define OPEN "echo open 1 >\"$RETICK_STATUS\"; "

static rtk_run_report run_launch(rtk_launch launch, rtk_recorder_env env, rtk_control control)
{
    rtk_scratch scratch = {0};
    rtk_run run;
    rtk_run_once(&run, &launch, &env, &control, &scratch);
    rtk_scratch_close(&scratch);
    return run.report;
}

static rtk_run_report run_command(const char *command)
{
    return run_launch((rtk_launch){.command = command}, rtk_recorder_env_default(),
                      (rtk_control){0});
}

static rtk_status parse(const char *text)
{
    rtk_status status;
    rtk_status_parse(&status, (rtk_span){(const uint8_t *)text, strlen(text)});
    return status;
}

Test(status, a_line_counts_once_it_is_whole)
{
    cr_assert(!parse("open 7\nfinished").finished);
    cr_assert(parse("open 7\r\nfinished\r\n").finished);
    cr_assert(!parse("opened\nsomething new\n").opened);
}

Test(status, the_first_failure_is_kept)
{
    const rtk_status status = parse("open 7\nfailed 3 the disk is full\nfailed 1 later\n");
    cr_assert_eq(status.failure.code, RETICK_ERROR_IO);
    cr_assert_str_eq(status.failure.message, "the disk is full");
}

Test(run, each_way_of_ending_has_its_outcome)
{
    cr_assert_eq(run_command(OPEN "true").outcome, RTK_RUN_DONE);
    cr_assert_eq(run_command("true").outcome, RTK_RUN_NO_RECORDER);
    cr_assert_eq(run_command("/no/such/program").outcome, RTK_RUN_MISSING);
    cr_assert_eq(run_command(OPEN "exit 127").outcome, RTK_RUN_EXITED);
    cr_assert_eq(run_command("echo failed 8 no >\"$RETICK_STATUS\"; sleep 600").outcome,
                 RTK_RUN_RECORDER_FAILED);
}

Test(run, a_crash_is_seen_through_a_shell)
{
    const rtk_run_report report = run_command("sh -c 'kill -SEGV $$'; exit $?");
    cr_assert_eq(report.outcome, RTK_RUN_CRASHED);
    cr_assert_eq(report.exit.signal, SIGSEGV);
}

Test(run, a_flood_of_output_still_times_out)
{
    const rtk_run_report report =
        run_launch((rtk_launch){.command = "yes"}, rtk_recorder_env_default(),
                   (rtk_control){.timeout_seconds = 0.05});
    cr_assert_eq(report.outcome, RTK_RUN_TIMED_OUT);
}

Test(run, the_end_of_the_output_is_twenty_lines)
{
    const rtk_run_report report = run_command("seq 5000");
    const char *end = rtk_output_end(report.output);
    cr_assert_eq(strncmp(end, "4981\n", 5), 0);
    cr_assert_eq(strlen(end), 20 * strlen("4981\n"));
}

Test(run, a_stray_variable_cannot_steer_a_replay)
{
    static const char *const changes[] = {"RETICK_EVERY=5", "HOME", NULL};
    rtk_recorder_env env = rtk_recorder_env_default();
    env.replay = "/a.rtk";
    setenv("RETICK_STOP_AFTER", "3", 1);
    const rtk_launch launch = {
        .command = "echo ${RETICK_STOP_AFTER-unset} $RETICK_REPLAY $RETICK_EVERY ${HOME-unset}",
        .environment = changes};
    cr_assert_str_eq(run_launch(launch, env, (rtk_control){0}).output, "unset /a.rtk 5 unset\n");
}

Test(run, a_wrapper_and_a_set_up_reach_the_program)
{
    static const char *const wrapper[] = {"env", "WRAPPED=yes", NULL};
    const rtk_launch launch = {
        .command = "echo $WRAPPED $(nproc)", .wrapper = wrapper, .setup = {.cpu_count = 1}};
    cr_assert_str_eq(run_launch(launch, rtk_recorder_env_default(), (rtk_control){0}).output,
                     "yes 1\n");
}

static bool cancel_at_third_look(void *user)
{
    int *looks = user;
    return ++*looks >= 3;
}

Test(run, a_callback_cancels_it)
{
    int looks = 0;
    const rtk_control control = {.cancelled = cancel_at_third_look, .user = &looks};
    const rtk_launch launch = {.command = "sleep 600"};
    cr_assert_eq(run_launch(launch, rtk_recorder_env_default(), control).outcome,
                 RTK_RUN_CANCELLED);
}

static void mark_job(size_t index, void *user)
{
    int *marks = user;
    marks[index]++;
}

Test(jobs, each_is_worked_and_reported_once)
{
    int marks[100] = {0};
    rtk_jobs_run(&(rtk_jobs){RETICK_COUNT(marks), mark_job, mark_job, marks}, 4);
    for (size_t i = 0; i < RETICK_COUNT(marks); i++) {
        cr_assert_eq(marks[i], 2);
    }
}

Test(shard, only_i_of_n_is_accepted)
{
    static const char *const bad[] = {"", "1", "0/2", "3/2", "1/2x", "-1/2", "1/99999999999"};
    rtk_shard shard;
    rtk_error error;
    for (size_t i = 0; i < RETICK_COUNT(bad); i++) {
        cr_assert(!rtk_shard_parse(&shard, bad[i], &error), "%s", bad[i]);
    }
    cr_assert(rtk_shard_parse(&shard, "12/40", &error));
    cr_assert(shard.index == 12 && shard.count == 40);
}
