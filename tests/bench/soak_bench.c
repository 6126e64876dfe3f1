/* How many frames a soak plays, against the same program playing by itself on every core with no
 * log. Wall times need idle cores. CPU times do not. */
#include "replay/soak/soak.h"
#include "support/os/workers.h"
#include "tests/bench/bisect/game.h"
#include "tests/bench/measure.h"

#include <stdatomic.h>
#include <stdlib.h>

enum { SECONDS = 8, MAX_WORDS = 12 };

static const double target = 0.7;

typedef struct subject {
    const char *name;
    const char *words[MAX_WORDS]; /* that play a match with no log */
    uint64_t frames;              /* of that match */
} subject;

typedef struct effort {
    double wall_seconds;
    double cpu_seconds;
    uint64_t frames;
} effort;

typedef struct lone_runs {
    const subject *game;
    double deadline;
    atomic_uint_fast64_t frames;
} lone_runs;

static effort start_effort(void)
{
    return (effort){-bench_wall_seconds(), -bench_family_seconds(), 0};
}

static effort finish_effort(effort begun, uint64_t frames)
{
    return (effort){begun.wall_seconds + bench_wall_seconds(),
                    begun.cpu_seconds + bench_family_seconds(), frames};
}

static void run_until_deadline(size_t worker, void *user)
{
    lone_runs *runs = user;
    (void)worker;
    while (bench_wall_seconds() < runs->deadline) {
        rtk_error error;
        rtk_exit_status exit;
        rtk_process *process =
            rtk_process_start(&(rtk_process_spec){.arguments = runs->game->words}, &error);
        if (process == NULL) {
            bench_fail(error.message);
        }
        while (!rtk_process_poll(process, &exit)) {
            rtk_process_wait(&process, 1, 1.0);
        }
        rtk_process_close(process);
        if (exit.status != 0 || exit.signal != 0) {
            bench_fail("a plain run failed");
        }
        atomic_fetch_add(&runs->frames, runs->game->frames);
    }
}

static effort play_alone(const subject *game)
{
    const effort begun = start_effort();
    lone_runs runs = {.game = game, .deadline = bench_wall_seconds() + SECONDS};
    rtk_jobs_run(&(rtk_jobs){rtk_cpu_count(), run_until_deadline, NULL, &runs}, rtk_cpu_count());
    return finish_effort(begun, atomic_load(&runs.frames));
}

static void stay_quiet(const rtk_soak *soak, const rtk_soak_failure *found, void *user)
{
    (void)soak;
    (void)user;
    if (found != NULL) {
        bench_fail("soak found a failure in a clean game");
    }
}

static effort play_soak(const subject *game, const char *folder)
{
    const rtk_soak_side side = {.launch = {.name = game->name, .arguments = game->words}};
    const rtk_soak_side sides[] = {side, side};
    const rtk_recorder_env env = rtk_recorder_env_default();
    rtk_scratch scratch = {0};
    rtk_run recording;
    if (!rtk_run_once(&recording, &side.launch, &env, NULL, &scratch)) {
        bench_fail(recording.report.error.message);
    }
    const char *const logs[] = {recording.log.text};
    const rtk_soak_options options = {.logs = logs,
                                      .log_count = 1,
                                      .sides = sides,
                                      .side_count = RETICK_COUNT(sides),
                                      .folder = folder,
                                      .seconds = SECONDS,
                                      .shard = {1, 1},
                                      .jobs = rtk_cpu_count(),
                                      .report = stay_quiet};
    rtk_soak soak;
    rtk_error error;
    rtk_soak_init(&soak);
    const effort begun = start_effort();
    if (!rtk_soak_run(&options, &soak, &error)) {
        bench_fail(error.message);
    }
    const effort spent = finish_effort(begun, soak.frames);
    rtk_soak_free(&soak);
    rtk_scratch_close(&scratch);
    return spent;
}

static void measure(const subject *game, const char *folder)
{
    const effort soak = play_soak(game, folder);
    const effort alone = play_alone(game);
    const double ours = 1e6 / (double)soak.frames;
    const double theirs = 1e6 / (double)alone.frames;
    bench_ratio(game->name, soak.wall_seconds * ours, alone.wall_seconds * theirs, "us",
                BENCH_AT_LEAST, target);
    bench_ratio("  CPU time", soak.cpu_seconds * ours, alone.cpu_seconds * theirs, "us",
                BENCH_AT_LEAST, target);
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--game") == 0) {
        return bisect_game_play(
            (bisect_game_options){.frames = strtol(argv[2], NULL, 10), .bad_frame = -1});
    }
    if (argc != 2) {
        bench_fail("give the build folder");
    }
    rtk_path sim;
    snprintf(sim.text, sizeof sim.text, "%s/retick-sim", argv[1]);
    const subject games[] = {
        {"256 units, 10,000 frames", {argv[0], "--game", "10000"}, 10000},
        {"256 units, 500 frames", {argv[0], "--game", "500"}, 500},
        {"2,000 boids, 600 frames",
         {sim.text, "boids", "--count", "2000", "--frames", "600", "--threads", "1"},
         600}};
    bench_heading("a frame of soak on two platforms, against one of the program alone");
    for (size_t i = 0; i < RETICK_COUNT(games); i++) {
        measure(&games[i], argv[1]);
    }
    return 0;
}
