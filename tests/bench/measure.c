#include "tests/bench/measure.h"

#include <limits.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <time.h>
#include <unistd.h>

enum { COMMAND_SIZE = 8192 };

static double read_clock(clockid_t clock)
{
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

double bench_wall_seconds(void)
{
    return read_clock(CLOCK_MONOTONIC);
}

double bench_process_seconds(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID);
}

double bench_family_seconds(void)
{
    struct rusage games = {0};
    getrusage(RUSAGE_CHILDREN, &games);
    return bench_process_seconds() + (double)(games.ru_utime.tv_sec + games.ru_stime.tv_sec) +
           (double)(games.ru_utime.tv_usec + games.ru_stime.tv_usec) * 1e-6;
}

double bench_run(const char *format, ...)
{
    char command[COMMAND_SIZE];
    char line[2 * COMMAND_SIZE];
    va_list values;
    va_start(values, format);
    vsnprintf(command, sizeof command, format, values);
    va_end(values);
    snprintf(line, sizeof line, "{ %s; } >/dev/null 2>&1", command);
    const double start = bench_family_seconds();
    if (system(line) != 0) {
        bench_fail(command);
    }
    return bench_family_seconds() - start;
}

void bench_enter_folder(const char *build, const char *name)
{
    char root[PATH_MAX];
    char whole[PATH_MAX];
    char text[COMMAND_SIZE + PATH_MAX];
    if (realpath(".", root) == NULL || realpath(build, whole) == NULL) {
        bench_fail("there is no such build folder");
    }
    const char *path = getenv("PATH");
    snprintf(text, sizeof text, "%s:%s", whole, path != NULL ? path : "");
    setenv("PATH", text, 1);
    setenv("ROOT", root, 1);
    setenv("BUILD", whole, 1);
    bench_run("rm -rf \"$BUILD/bench/%s.d\" && mkdir -p \"$BUILD/bench/%s.d\"", name, name);
    snprintf(text, sizeof text, "%s/bench/%s.d", whole, name);
    if (chdir(text) != 0) {
        bench_fail(text);
    }
}

double bench_thread_seconds(void)
{
    return read_clock(CLOCK_THREAD_CPUTIME_ID);
}

static int compare_samples(const void *left, const void *right)
{
    const double first = *(const double *)left;
    const double second = *(const double *)right;
    return (first > second) - (first < second);
}

double bench_percentile(double *samples, size_t count, double fraction)
{
    qsort(samples, count, sizeof *samples, compare_samples);
    const size_t rank = (size_t)(fraction * (double)count);
    return samples[rank < count ? rank : count - 1];
}

void bench_heading(const char *title)
{
    printf("\n%-62s %10s %10s %-6s %8s  %s\n", title, "measured", "baseline", "", "ratio",
           "target");
}

static void print_target(double value, bench_goal goal, double target)
{
    if (goal == BENCH_AT_MOST || goal == BENCH_AT_LEAST) {
        const bool met = goal == BENCH_AT_MOST ? value <= target : value >= target;
        printf("  %s %g: %s", goal == BENCH_AT_MOST ? "at most" : "at least", target,
               met ? "met" : "MISSED");
    }
    printf("\n");
    fflush(stdout);
}

void bench_ratio(const char *work, double ours, double baseline, const char *unit, bench_goal goal,
                 double target)
{
    const double ratio =
        goal == BENCH_COST || goal == BENCH_AT_MOST ? ours / baseline : baseline / ours;
    printf("  %-60s %10.4g %10.4g %-6s %7.2fx", work, ours, baseline, unit, ratio);
    print_target(ratio, goal, target);
}

void bench_figure(const char *work, double value, const char *unit, bench_goal goal, double target)
{
    printf("  %-60s %10.4g %10s %-6s %8s", work, value, "", unit, "");
    print_target(value, goal, target);
}

void bench_fail(const char *reason)
{
    fprintf(stderr, "benchmark failed: %s\n", reason);
    exit(1);
}
