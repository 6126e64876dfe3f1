/* The thread pool: threads claim one chunk at a time, so a slow core takes fewer. */
#include "sim/core/pool.h"

#include <stdlib.h>

#include "sim/core/threads.h"

typedef struct pool_worker {
    sim_pool *pool;
    sim_thread thread;
    uint32_t number;
} pool_worker;

typedef struct pool_loop {
    sim_job job;
    void *context;
    size_t count;
    size_t chunk_size;
    size_t claimed;
    size_t finished;
} pool_loop;

struct sim_pool {
    sim_monitor monitor; /* guards `loop` and `closing` */
    pool_loop loop;
    bool closing;
    uint32_t size;
    pool_worker workers[SIM_MAX_THREADS]; /* number 0 is the caller */
};

static size_t chunk_end(size_t begin, size_t count, size_t chunk_size)
{
    return count - begin > chunk_size ? begin + chunk_size : count;
}

/* Runs chunks until none is left to claim. Holds the lock on entry and on return. */
static void run_chunks(sim_pool *pool, uint32_t worker)
{
    pool_loop *loop = &pool->loop;
    while (loop->claimed < loop->count) {
        const size_t begin = loop->claimed;
        const size_t end = chunk_end(begin, loop->count, loop->chunk_size);
        loop->claimed = end;
        sim_monitor_unlock(&pool->monitor);
        loop->job(loop->context, begin, end, worker);
        sim_monitor_lock(&pool->monitor);
        loop->finished += end - begin;
        if (loop->finished == loop->count && worker != 0) {
            sim_monitor_wake_all(&pool->monitor);
        }
    }
}

static sim_thread_result SIM_THREAD_CALL serve(void *argument)
{
    const pool_worker *worker = argument;
    sim_pool *pool = worker->pool;
    sim_monitor_lock(&pool->monitor);
    while (!pool->closing) {
        run_chunks(pool, worker->number);
        sim_monitor_wait(&pool->monitor);
    }
    sim_monitor_unlock(&pool->monitor);
    return 0;
}

sim_pool *sim_pool_open(uint32_t threads)
{
    sim_pool *pool = calloc(1, sizeof *pool);
    if (pool == NULL || !sim_monitor_init(&pool->monitor)) {
        free(pool);
        return NULL;
    }
    const uint32_t wanted = threads == 0 ? sim_processor_count() : threads;
    for (pool->size = 1; pool->size < wanted && pool->size < SIM_MAX_THREADS; pool->size++) {
        pool_worker *worker = &pool->workers[pool->size];
        worker->pool = pool;
        worker->number = pool->size;
        if (!sim_thread_start(&worker->thread, serve, worker)) {
            break;
        }
    }
    return pool;
}

void sim_pool_close(sim_pool *pool)
{
    if (pool == NULL) {
        return;
    }
    sim_monitor_lock(&pool->monitor);
    pool->closing = true;
    sim_monitor_wake_all(&pool->monitor);
    sim_monitor_unlock(&pool->monitor);
    for (uint32_t i = 1; i < pool->size; i++) {
        sim_thread_join(pool->workers[i].thread);
    }
    sim_monitor_free(&pool->monitor);
    free(pool);
}

uint32_t sim_pool_size(const sim_pool *pool)
{
    return pool == NULL ? 1 : pool->size;
}

void sim_pool_run(sim_pool *pool, size_t count, size_t chunk_size, sim_job job, void *context)
{
    chunk_size = chunk_size == 0 ? 1 : chunk_size;
    if (sim_pool_size(pool) == 1 || count <= chunk_size) {
        for (size_t begin = 0; begin < count; begin = chunk_end(begin, count, chunk_size)) {
            job(context, begin, chunk_end(begin, count, chunk_size), 0);
        }
        return;
    }
    sim_monitor_lock(&pool->monitor);
    pool->loop = (pool_loop){job, context, count, chunk_size, 0, 0};
    sim_monitor_wake_all(&pool->monitor);
    run_chunks(pool, 0);
    while (pool->loop.finished < count) {
        sim_monitor_wait(&pool->monitor);
    }
    sim_monitor_unlock(&pool->monitor);
}
