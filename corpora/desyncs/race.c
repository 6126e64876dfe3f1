/* A path job reads its quarry's position while the tick moves the quarry. On one CPU the job system
 * runs jobs at once, before the move; with more, the slow job reads after it. */
#include "corpora/desyncs/harness.h"

#include <pthread.h>
#include <sched.h>
#include <stdatomic.h>
#include <sys/mman.h>

typedef struct hunter {
    int32_t goal;
} hunter;

enum { SIGHTING_FRAME = 18, SEARCH_BYTES = 128 << 20 };

static hunter hunters[1];
static atomic_int quarry;

static void *plan_path(void *job)
{
    /* Clearing the memory of the search is what takes the time. */
    munmap(mmap(NULL, SEARCH_BYTES, PROT_READ | PROT_WRITE,
                MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0),
           SEARCH_BYTES);
    ((hunter *)job)->goal = atomic_load(&quarry); /* BUG */ /* ORIGIN */
    return NULL;
}

static bool has_spare_cpu(void)
{
    cpu_set_t cpus;
    return sched_getaffinity(0, sizeof cpus, &cpus) == 0 && CPU_COUNT(&cpus) > 1;
}

static void tick(int64_t frame)
{
    pthread_t worker;
    const bool on_worker = frame == SIGHTING_FRAME && has_spare_cpu() &&
                           pthread_create(&worker, NULL, plan_path, hunters) == 0;
    if (frame == SIGHTING_FRAME && !on_worker) {
        plan_path(hunters);
    }
    atomic_fetch_add(&quarry, 1);
    if (on_worker) {
        pthread_join(worker, NULL);
    }
}

static const retick_field fields[] = {RETICK_FIELD(hunter, goal, RETICK_I32, 0)};

const game the_game = {GAME_TABLE("hunters", fields), GAME_ROWS(hunters), .tick = tick};
