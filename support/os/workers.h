/* Runs numbered jobs on a few threads. */
#ifndef RTK_WORKERS_H
#define RTK_WORKERS_H

#include <stddef.h>
#include <stdint.h>

typedef struct rtk_jobs {
    size_t count;
    void (*work)(size_t index, void *user);
    void (*done)(size_t index, void *user); /* may be null; never called by two threads at once */
    void *user;
} rtk_jobs;

/* Starts the jobs in order, at most `threads` at a time, and returns when all are done. */
void rtk_jobs_run(const rtk_jobs *jobs, uint32_t threads);

/* How many CPUs this process may use; at least 1. */
uint32_t rtk_cpu_count(void);

#endif
