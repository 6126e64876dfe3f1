/* The boids tick against its baselines. Every fish steers every tick, after the shoals have
 * settled, and each figure is the median of whole ticks taken in turn from the same states.
 * Kernels are compared by CPU time, and thread counts by wall time. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "sim/boids/sense.h"
#include "sim/core/match.h"
#include "sim/program/scenarios.h"
#include "tests/bench/measure.h"
#include "tests/bench/sim_boids/baselines.h"

enum { MANY = 100000, MILLION = 1000000, SETTLING_TICKS = 50, SAMPLES = 41, SLOW_SAMPLES = 7 };

static const double milliseconds = 1000.0;

typedef struct contender {
    sim_match match;
    boids_world *world;
    double samples[SAMPLES];
    size_t sample_count;
} contender;

static void open_contender(contender *entrant, uint32_t count, uint32_t threads)
{
    const sim_match_desc desc = {.scenarios = sim_scenarios,
                                 .scenario = "boids",
                                 .seed = 1,
                                 .count = count,
                                 .threads = threads,
                                 .simd = sim_simd_best()};
    sim_error error;
    if (!sim_match_open(&entrant->match, &desc, &error)) {
        bench_fail(error.message);
    }
    entrant->sample_count = 0;
    entrant->world = entrant->match.state;
    entrant->world->near_range = INT32_MAX;
    for (size_t i = 0; i < SETTLING_TICKS; i++) {
        sim_match_step_bot(&entrant->match);
    }
}

static void time_tick(contender *entrant, double (*seconds)(void))
{
    const double start = seconds();
    if (!sim_match_step_bot(&entrant->match)) {
        bench_fail("the match ended early");
    }
    entrant->samples[entrant->sample_count++] = (seconds() - start) * milliseconds;
}

static double median(contender *entrant)
{
    return bench_percentile(entrant->samples, entrant->sample_count, 0.5);
}

static void require_same_bits(const contender *a, const contender *b)
{
    if (memcmp(a->world->fish, b->world->fish, a->world->fish_count * sizeof(boids_fish)) != 0) {
        bench_fail("two versions of the boids tick disagree");
    }
}

/* Counts, for a sample of the fish, all others within sight, without the grid. */
static double mean_neighbours(const boids_world *world)
{
    const uint64_t sight = UINT64_C(1) << (2 * BOIDS_CELL_BITS);
    const uint32_t stride = 97;
    double neighbours = 0.0;
    double sampled = 0.0;
    for (uint32_t i = 0; i < world->fish_count; i += stride, sampled++) {
        for (uint32_t j = 0; j < world->fish_count; j++) {
            const sim_vector apart =
                sim_vector_sub(world->fish[i].position, world->fish[j].position);
            neighbours += i != j && sim_vector_square(apart) < sight;
        }
    }
    return neighbours / sampled;
}

static void against_kernel(const char *work, boids_sense_kernel kernel, double target)
{
    contender ours;
    contender theirs;
    open_contender(&ours, MANY, 1);
    open_contender(&theirs, MANY, 1);
    theirs.world->sense_kernel = kernel;
    for (size_t i = 0; i < SLOW_SAMPLES; i++) {
        time_tick(&ours, bench_thread_seconds);
        time_tick(&theirs, bench_thread_seconds);
    }
    require_same_bits(&ours, &theirs);
    bench_ratio(work, median(&ours), median(&theirs), "ms", BENCH_AT_LEAST, target);
    sim_match_close(&ours.match, NULL);
    sim_match_close(&theirs.match, NULL);
}

#if SIM_HAS_AVX2
static void require_same_kin(const boids_world *world, const float_sea *sea)
{
    double kin = 0.0;
    for (uint32_t i = 0; i < world->fish_count; i++) {
        kin += world->senses[i].kin;
    }
    if (fabs(kin / world->fish_count / float_sea_kin(sea) - 1.0) > 0.01) {
        bench_fail("the float grid finds other neighbours");
    }
}

static void against_floats(void)
{
    contender ours;
    open_contender(&ours, MANY, 1);
    float_sea *sea = float_sea_open(ours.world);
    if (sea != NULL) {
        double samples[SAMPLES];
        for (size_t i = 0; i < SAMPLES; i++) {
            float_sea_copy(sea, ours.world);
            const double start = bench_thread_seconds();
            float_sea_tick(sea);
            samples[i] = (bench_thread_seconds() - start) * milliseconds;
            time_tick(&ours, bench_thread_seconds);
        }
        require_same_kin(ours.world, sea);
        bench_ratio("tick, against a float grid with AVX2", median(&ours),
                    bench_percentile(samples, SAMPLES, 0.5), "ms", BENCH_AT_MOST, 1.2);
        float_sea_close(sea);
    }
    sim_match_close(&ours.match, NULL);
}
#endif

static void on_two_cores(void)
{
    contender one;
    contender two;
    open_contender(&one, MANY, 1);
    open_contender(&two, MANY, 2);
    for (size_t i = 0; i < SAMPLES; i++) {
        time_tick(&one, bench_wall_seconds);
        time_tick(&two, bench_wall_seconds);
    }
    require_same_bits(&one, &two);
    bench_ratio("tick on two threads, against one", median(&two), median(&one), "ms",
                BENCH_AT_LEAST, 1.7);
    bench_figure("tick on two threads", median(&two), "ms", BENCH_AT_MOST, 16.7);

    contender million;
    open_contender(&million, MILLION, 2);
    for (size_t i = 0; i < SAMPLES; i++) {
        time_tick(&million, bench_wall_seconds);
    }
    bench_ratio("a million on two threads, against 100,000", median(&million), median(&two), "ms",
                BENCH_AT_MOST, 15.0);
    bench_figure("neighbours of a fish", mean_neighbours(two.world), "fish", BENCH_NO_TARGET, 0.0);
    sim_match_close(&one.match, NULL);
    sim_match_close(&two.match, NULL);
    sim_match_close(&million.match, NULL);
}

int main(void)
{
    char title[128];
    snprintf(title, sizeof title, "Boids: 100,000 fish, all steering every tick; SIMD: %s",
             sim_simd_name(sim_simd_best()));
    bench_heading(title);
    against_kernel("tick, against a grid that calls libfixmath", sense_with_libfixmath, 10.0);
    against_kernel("tick, against --simd off", boids_sense_kernel_for(SIM_SIMD_OFF), 3.0);
#if SIM_HAS_AVX2
    against_floats();
#endif
    on_two_cores();
    return 0;
}
