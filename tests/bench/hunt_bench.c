/* What a whole hunt of a clean game costs, against as many plain runs as it makes. */
#include "tests/bench/measure.h"

#include <jansson.h>

#define GAME "retick-sim boids --count 2000 --frames 600 --threads 1"

enum { PLAIN_RUNS = 5 };

static const double target = 1.3;

int main(int argc, char **argv)
{
    if (argc != 2) {
        bench_fail("give the build folder");
    }
    bench_enter_folder(argv[1], "hunt");
    bench_run("retick record -o run.rtk -- " GAME);
    double plain[PLAIN_RUNS];
    for (size_t i = 0; i < PLAIN_RUNS; i++) {
        plain[i] = bench_run(GAME);
    }
    const double seconds = bench_run("retick hunt run.rtk --json -- " GAME " >hunt.json");
    json_t *hunt = json_load_file("hunt.json", 0, NULL);
    const json_t *experiments = json_object_get(hunt, "experiments");
    json_int_t runs = 0;
    for (size_t i = 0; i < json_array_size(experiments); i++) {
        runs += json_integer_value(json_object_get(json_array_get(experiments, i), "runs"));
    }
    json_decref(hunt);
    if (runs == 0) {
        bench_fail("the hunt made no runs");
    }
    bench_heading("CPU time of a hunt of 2,000 boids and 600 frames, for each run that it makes");
    bench_ratio("against a plain run", seconds / (double)runs,
                bench_percentile(plain, PLAIN_RUNS, 0.5), "s", BENCH_AT_MOST, target);
    bench_figure("runs", (double)runs, "", BENCH_NO_TARGET, 0);
    return 0;
}
