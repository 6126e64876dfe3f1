/* The thread pool. */
#include <criterion/criterion.h>
#include <stdatomic.h>

#include "sim/core/pool.h"

enum { ITEMS = 1000, CHUNK = 7, ROUNDS = 50 };

typedef struct tally {
    uint32_t visits[ITEMS];
    uint32_t threads;
    atomic_bool misfit;
} tally;

static void visit(void *context, size_t begin, size_t end, uint32_t worker)
{
    tally *counts = context;
    if (begin % CHUNK != 0 || (end - begin != CHUNK && end != ITEMS) || worker >= counts->threads) {
        counts->misfit = true;
    }
    for (size_t i = begin; i < end; i++) {
        counts->visits[i]++;
    }
}

Test(pool, each_item_runs_once_in_the_same_chunks_at_any_size, .timeout = 60)
{
    for (uint32_t threads = 0; threads <= 5; threads++) {
        sim_pool *pool = threads == 0 ? NULL : sim_pool_open(threads);
        tally counts = {.threads = sim_pool_size(pool)};
        cr_assert_eq(counts.threads, threads == 0 ? 1 : threads);
        for (size_t round = 0; round < ROUNDS; round++) {
            sim_pool_run(pool, ITEMS, CHUNK, visit, &counts);
            sim_pool_run(pool, 0, CHUNK, visit, &counts);
        }
        sim_pool_close(pool);
        cr_assert_not(counts.misfit);
        for (size_t i = 0; i < ITEMS; i++) {
            cr_assert_eq(counts.visits[i], ROUNDS);
        }
    }
}

static void meet(void *context, size_t begin, size_t end, uint32_t worker)
{
    (void)begin;
    (void)end;
    atomic_uint *arrived = context;
    *arrived |= 1u << worker;
    while (*arrived != 3) {
    }
}

Test(pool, two_threads_work_at_the_same_time, .timeout = 60)
{
    sim_pool *pool = sim_pool_open(2);
    atomic_uint arrived = 0;
    sim_pool_run(pool, 2, 1, meet, &arrived);
    sim_pool_close(pool);
    cr_assert_eq(arrived, 3);
}
