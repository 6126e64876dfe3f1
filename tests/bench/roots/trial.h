/* Prepares trials and keeps them. A trial is a folder of the cache that holds:
 *   right/       a checkout with one changed line, and its build, `game`
 *   truth.json   what was changed, for the score alone
 *   command      a script that bisects the unchanged build against it; it passes on its arguments
 */
#ifndef BENCH_ROOTS_TRIAL_H
#define BENCH_ROOTS_TRIAL_H

#include "support/os/files.h"

/* The paths are absolute. */
typedef struct trial_series {
    const char *cache;
    const char *build;
    const char *program;  /* one that tests/bench/roots/build knows */
    const char *compiler; /* of the changed side; the unchanged side's is gcc */
    uint32_t seed;
} trial_series;

/* Fetches and builds the unchanged program, unless the cache has it. */
void trial_series_prepare(const trial_series *series);

/* Returns the folder of a trial, which depends only on the series and the number. */
rtk_path trial_prepare(const trial_series *series, uint32_t number);

#endif
