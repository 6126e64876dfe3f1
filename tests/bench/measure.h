/* Clocks, statistics and the one table format that all benchmarks print. */
#ifndef BENCH_MEASURE_H
#define BENCH_MEASURE_H

#include <stddef.h>

/* The first two have no target. */
typedef enum bench_goal { BENCH_NO_TARGET, BENCH_COST, BENCH_AT_MOST, BENCH_AT_LEAST } bench_goal;

double bench_wall_seconds(void);
double bench_process_seconds(void); /* CPU time of all threads */
double bench_family_seconds(void);  /* and of the children that have been waited for */
double bench_thread_seconds(void);  /* CPU time of this thread */

/* Sorts `samples`. A fraction of 0.5 gives the median. */
double bench_percentile(double *samples, size_t count, double fraction);

void bench_heading(const char *title);

/* A row with both figures and their ratio: ours over the baseline for BENCH_COST and BENCH_AT_MOST,
 * and the baseline over ours otherwise. */
void bench_ratio(const char *work, double ours, double baseline, const char *unit, bench_goal goal,
                 double target);

/* A row with a figure that has no baseline. */
void bench_figure(const char *work, double value, const char *unit, bench_goal goal, double target);

/* Moves into an empty folder of this name beneath the build folder. Commands then find its programs
 * on PATH, and have $ROOT and $BUILD. */
void bench_enter_folder(const char *build, const char *name);

/* Runs a shell command line, which must succeed, without its output. Returns its CPU time. */
double bench_run(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Prints the reason and exits with 1. */
_Noreturn void bench_fail(const char *reason);

#endif
