/* Jobs on POSIX threads. */
#include "support/os/workers.h"

#ifndef _WIN32
#include <pthread.h>
#include <sched.h>
#include <stdbool.h>
#include <unistd.h>

enum { MAX_THREADS = 256, STACK_BYTES = 8 << 20 };

typedef struct queue {
    const rtk_jobs *jobs;
    pthread_mutex_t lock;
    size_t next;
} queue;

static void *work_through(void *argument)
{
    queue *shared = argument;
    const rtk_jobs *jobs = shared->jobs;
    pthread_mutex_lock(&shared->lock);
    while (shared->next < jobs->count) {
        const size_t index = shared->next++;
        pthread_mutex_unlock(&shared->lock);
        jobs->work(index, jobs->user);
        pthread_mutex_lock(&shared->lock);
        if (jobs->done != NULL) {
            jobs->done(index, jobs->user);
        }
    }
    pthread_mutex_unlock(&shared->lock);
    return NULL;
}

void rtk_jobs_run(const rtk_jobs *jobs, uint32_t threads)
{
    queue shared = {.jobs = jobs, .lock = PTHREAD_MUTEX_INITIALIZER};
    pthread_t helpers[MAX_THREADS];
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    /* The caller works too, so threads that cannot be had only make it slower. */
    size_t started = 0;
    while (started + 1 < threads && started + 1 < jobs->count && started < MAX_THREADS &&
           pthread_create(&helpers[started], &attributes, work_through, &shared) == 0) {
        started++;
    }
    work_through(&shared);
    for (size_t i = 0; i < started; i++) {
        pthread_join(helpers[i], NULL);
    }
    pthread_attr_destroy(&attributes);
}

uint32_t rtk_cpu_count(void)
{
#ifdef __linux__
    cpu_set_t ours;
    if (sched_getaffinity(0, sizeof ours, &ours) == 0) {
        return (uint32_t)CPU_COUNT(&ours);
    }
#endif
    const long count = sysconf(_SC_NPROCESSORS_ONLN);
    return count > 0 ? (uint32_t)count : 1;
}

#endif
