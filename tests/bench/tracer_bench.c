/* What it costs to trace a frame of 50 million instructions, and to search it for a root. */
#include "replay/bisect/bisect.h"
#include "tests/bench/measure.h"
#include "tests/bench/tracer/game.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>

enum { GAME_ARGUMENTS = 3, MAX_SLOWDOWN = 100, MAX_MEGABYTES = 1000 };

/* Of a bisect's runs the quickest is a plain one, and the dearest a traced one. */
static void read_costs(const char *path, double *plain_seconds, tracer_game_cost *traced)
{
    tracer_game_cost cost;
    FILE *file = fopen(path, "rb");
    if (file == NULL) {
        bench_fail("no run noted its cost");
    }
    *plain_seconds = INFINITY;
    *traced = (tracer_game_cost){0};
    while (fread(&cost, sizeof cost, 1, file) == 1) {
        *plain_seconds = fmin(*plain_seconds, cost.seconds);
        traced->seconds = fmax(traced->seconds, cost.seconds);
        traced->peak_bytes = fmax(traced->peak_bytes, cost.peak_bytes);
        traced->written_bytes = fmax(traced->written_bytes, cost.written_bytes);
    }
    fclose(file);
}

static void print_costs(const char *costs, double search_seconds)
{
    double plain_seconds = 0;
    tracer_game_cost traced;
    struct rusage search = {0};
    getrusage(RUSAGE_SELF, &search);
    read_costs(costs, &plain_seconds, &traced);
    bench_heading("tracing a frame of 50 million instructions");
    bench_ratio("CPU time of the frame, against its plain time", traced.seconds, plain_seconds, "s",
                BENCH_AT_MOST, MAX_SLOWDOWN);
    bench_figure("a traced game's peak memory", traced.peak_bytes / 1e6, "MB", BENCH_AT_MOST,
                 MAX_MEGABYTES);
    bench_figure("a side's log of steps, in TMPDIR", traced.written_bytes / 1e6, "MB",
                 BENCH_AT_MOST, MAX_MEGABYTES);
    bench_figure("the search's peak memory, both mapped logs included",
                 (double)search.ru_maxrss * 1024 / 1e6, "MB", BENCH_AT_MOST, MAX_MEGABYTES);
    bench_figure("the search's CPU time", search_seconds, "s", BENCH_NO_TARGET, 0);
}

int main(int argc, char **argv)
{
    if (argc == GAME_ARGUMENTS && strcmp(argv[1], "--game") == 0) {
        const char *gust = getenv("GUST");
        return tracer_game_play(gust != NULL ? (int32_t)strtol(gust, NULL, 10) : 0, argv[2]);
    }
    rtk_scratch scratch = {0};
    rtk_error error;
    const char *costs = rtk_scratch_path(&scratch, ".costs", &error);
    if (costs == NULL) {
        bench_fail(error.message);
    }
    const char *const words[] = {argv[0], "--game", costs, NULL};
    const rtk_launch calm = {.arguments = words};
    const rtk_launch windy = {.arguments = words,
                              .environment = (const char *const[]){"GUST=900", NULL}};
    const rtk_recorder_env env = rtk_recorder_env_default();
    rtk_run recording;
    if (!rtk_run_once(&recording, &calm, &env, NULL, &scratch)) {
        bench_fail(recording.report.error.message);
    }
    const rtk_bisect_options options = {.log = recording.log.text, .sides = {&calm, &windy}};
    static rtk_bisection bisection;
    const double started_at = bench_process_seconds();
    if (!rtk_bisect(&options, &bisection, &error)) {
        bench_fail(error.message);
    }
    const rtk_chain *chain = &bisection.finding.chain;
    if (chain->root.kind != RTK_ROOT_ENVIRONMENT) {
        bench_fail(chain->no_root_reason != NULL ? chain->no_root_reason
                                                 : "the search named a wrong root");
    }
    print_costs(costs, bench_process_seconds() - started_at);
    rtk_bisection_free(&bisection);
    rtk_scratch_close(&scratch);
    return 0;
}
