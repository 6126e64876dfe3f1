/* A thread pool that shares out a loop.
 *
 * The loop is cut into the same chunks whatever the number of threads, but they run in any order. A
 * job therefore writes only what belongs to its chunk, reads nothing that another chunk writes, and
 * never calls the recorder. */
#ifndef SIM_CORE_POOL_H
#define SIM_CORE_POOL_H

#include <stddef.h>
#include <stdint.h>

enum { SIM_MAX_THREADS = 256 };

typedef struct sim_pool sim_pool;

/* Handles the items from `begin` up to `end`; the chunk's number is begin / chunk_size. `worker` is
 * below sim_pool_size and picks scratch memory: it must not reach a result. */
typedef void (*sim_job)(void *context, size_t begin, size_t end, uint32_t worker);

/* `threads` counts the caller; zero means one for each processor. The pool is smaller if the system
 * refuses threads. Returns null without memory; a null pool is valid, and has one thread. */
sim_pool *sim_pool_open(uint32_t threads);
void sim_pool_close(sim_pool *pool);

uint32_t sim_pool_size(const sim_pool *pool);

/* Runs `job` over `count` items, `chunk_size` at a time, and returns when all are done. A chunk
 * should take some tens of microseconds or more. A job must not call this. */
void sim_pool_run(sim_pool *pool, size_t count, size_t chunk_size, sim_job job, void *context);

#endif
