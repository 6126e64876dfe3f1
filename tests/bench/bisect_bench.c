/* What a whole bisect costs, down to the line, in plain runs up to the bad frame. Both are wall
 * times, and the sides run at once, so it needs two idle cores. */
#include "replay/bisect/bisect.h"
#include "tests/bench/bisect/game.h"
#include "tests/bench/measure.h"

#include <stdio.h>
#include <stdlib.h>

#define LOG_FRAMES "100000"
#define BAD_FRAME "60000"
#define NEVER "-1"

enum { ROUNDS = 3, GAME_ARGUMENTS = 5 };

static double time_plain_run(const char *self)
{
    const char *const words[] = {self, "--game", BAD_FRAME, NEVER, "plain", NULL};
    rtk_error error;
    rtk_exit_status exit;
    const double start = bench_wall_seconds();
    rtk_process *process = rtk_process_start(&(rtk_process_spec){.arguments = words}, &error);
    if (process == NULL) {
        bench_fail(error.message);
    }
    while (!rtk_process_poll(process, &exit)) {
        rtk_process_wait(&process, 1, 1.0);
    }
    rtk_process_close(process);
    if (exit.status != 0 || exit.signal != 0) {
        bench_fail("the plain run failed");
    }
    return bench_wall_seconds() - start;
}

static double time_bisect(const char *log, const rtk_launch *good, const rtk_launch *bad)
{
    const rtk_bisect_options options = {.log = log, .sides = {good, bad}};
    rtk_bisection bisection;
    rtk_error error;
    const double start = bench_wall_seconds();
    if (!rtk_bisect(&options, &bisection, &error)) {
        bench_fail(error.message);
    }
    const rtk_divergence *first = &bisection.finding.first;
    if (first->frame != strtol(BAD_FRAME, NULL, 10) || first->phase == NULL) {
        bench_fail("bisect missed the bad frame or its phase");
    }
    if (first->stack_count == 0) {
        printf("no line was found, so this is less than a whole bisect: %s\n",
               first->no_line_reason);
    }
    rtk_bisection_free(&bisection);
    return bench_wall_seconds() - start;
}

static void measure(const char *self, const char *saving, const char *work, double target)
{
    const char *const good_words[] = {self, "--game", LOG_FRAMES, NEVER, saving, NULL};
    const char *const bad_words[] = {self, "--game", LOG_FRAMES, BAD_FRAME, saving, NULL};
    const rtk_launch good = {.arguments = good_words};
    const rtk_launch bad = {.arguments = bad_words};
    const rtk_recorder_env steering = rtk_recorder_env_default();
    rtk_scratch scratch = {0};
    rtk_run recording;
    if (!rtk_run_once(&recording, &good, &steering, NULL, &scratch)) {
        bench_fail(recording.report.error.message);
    }
    double plain[ROUNDS];
    double bisect[ROUNDS];
    for (size_t round = 0; round < ROUNDS; round++) {
        plain[round] = time_plain_run(self);
        bisect[round] = time_bisect(recording.log.text, &good, &bad);
    }
    bench_ratio(work, bench_percentile(bisect, ROUNDS, 0.5), bench_percentile(plain, ROUNDS, 0.5),
                "s", BENCH_AT_MOST, target);
    rtk_scratch_close(&scratch);
}

int main(int argc, char **argv)
{
    if (argc == GAME_ARGUMENTS && strcmp(argv[1], "--game") == 0) {
        return bisect_game_play((bisect_game_options){.frames = strtol(argv[2], NULL, 10),
                                                      .bad_frame = strtol(argv[3], NULL, 10),
                                                      .can_save = strcmp(argv[4], "saves") == 0});
    }
    bench_heading("bisect of " LOG_FRAMES " frames, against one plain run to frame " BAD_FRAME);
    measure(argv[0], "plain", "a game that cannot save", 4.0);
    measure(argv[0], "saves", "with snapshots", 1.5);
    return 0;
}
