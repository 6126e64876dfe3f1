/* What a bisect costs, to the field and to the line, in plain runs up to the bad frame. The sides
 * run at once, so wall times need two idle cores. CPU times do not. */
#include "replay/bisect/bisect.h"
#include "tests/bench/bisect/game.h"
#include "tests/bench/measure.h"

#include <stdio.h>
#include <stdlib.h>

#define LOG_FRAMES "100000"
#define BAD_FRAME "60000"
#define NEVER "-1"

enum { ROUNDS = 3, GAME_ARGUMENTS = 5 };

static void run_plainly(const char *self)
{
    const char *const words[] = {self, "--game", BAD_FRAME, NEVER, "plain", NULL};
    rtk_error error;
    rtk_exit_status exit;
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
}

static void run_bisect(const char *log, const rtk_launch *good, const rtk_launch *bad,
                       rtk_bisect_depth depth)
{
    const rtk_bisect_options options = {.log = log, .sides = {good, bad}, .depth = depth};
    rtk_bisection bisection;
    rtk_error error;
    if (!rtk_bisect(&options, &bisection, &error)) {
        bench_fail(error.message);
    }
    const rtk_divergence *first = &bisection.finding.first;
    if (first->frame != strtol(BAD_FRAME, NULL, 10) || first->phase == NULL) {
        bench_fail("bisect missed the bad frame or its phase");
    }
    if (depth == RTK_BISECT_TO_LINE && first->site.stack.depth == 0) {
        printf("no line was found, so this is less than a whole bisect\n");
    }
    rtk_bisection_free(&bisection);
}

static void measure(const char *self, const char *saving, rtk_bisect_depth depth, const char *work,
                    double target)
{
    const char *const good_words[] = {self, "--game", LOG_FRAMES, NEVER, saving, NULL};
    const char *const bad_words[] = {self, "--game", LOG_FRAMES, BAD_FRAME, saving, NULL};
    const rtk_launch good = {.arguments = good_words};
    const rtk_launch bad = {.arguments = bad_words};
    const rtk_recorder_env env = rtk_recorder_env_default();
    rtk_scratch scratch = {0};
    rtk_run recording;
    if (!rtk_run_once(&recording, &good, &env, NULL, &scratch)) {
        bench_fail(recording.report.error.message);
    }
    double wall[2][ROUNDS];
    double cpu[2][ROUNDS];
    for (size_t turn = 0; turn < 2 * ROUNDS; turn++) {
        const double started_at = bench_wall_seconds();
        const double cpu_before = bench_family_seconds();
        if (turn % 2 == 0) {
            run_bisect(recording.log.text, &good, &bad, depth);
        } else {
            run_plainly(self);
        }
        wall[turn % 2][turn / 2] = bench_wall_seconds() - started_at;
        cpu[turn % 2][turn / 2] = bench_family_seconds() - cpu_before;
    }
    bench_ratio(work, bench_percentile(wall[0], ROUNDS, 0.5),
                bench_percentile(wall[1], ROUNDS, 0.5), "s", BENCH_AT_MOST, target);
    bench_ratio("  CPU time for each of the two cores", bench_percentile(cpu[0], ROUNDS, 0.5) / 2,
                bench_percentile(cpu[1], ROUNDS, 0.5), "s", BENCH_AT_MOST, target);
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
    measure(argv[0], "plain", RTK_BISECT_TO_FIELD,
            "to the frame and field, a game that cannot save", 2.0);
    measure(argv[0], "saves", RTK_BISECT_TO_FIELD, "to the frame and field, with snapshots", 2.0);
    measure(argv[0], "plain", RTK_BISECT_TO_LINE, "to the line, a game that cannot save", 4.0);
    measure(argv[0], "saves", RTK_BISECT_TO_LINE, "to the line, with snapshots", 1.5);
    return 0;
}
