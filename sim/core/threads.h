/* The little that the pool needs of threads: POSIX's, Windows', or none, as on WebAssembly. */
#ifndef SIM_CORE_THREADS_H
#define SIM_CORE_THREADS_H

#include <stdbool.h>
#include <stdint.h>

#if defined(_WIN32)
#include <windows.h>

#define SIM_THREAD_CALL WINAPI
typedef DWORD sim_thread_result;
typedef HANDLE sim_thread;

/* A lock, and a condition to wait on under it. */
typedef struct sim_monitor {
    SRWLOCK lock;
    CONDITION_VARIABLE changed;
} sim_monitor;

#elif defined(__wasm__) || defined(SIM_NO_THREADS)
#define SIM_SINGLE_THREADED
#define SIM_THREAD_CALL
typedef void *sim_thread_result;
typedef int sim_thread;
typedef int sim_monitor;

#else
#include <pthread.h>

#define SIM_POSIX_THREADS
#define SIM_THREAD_CALL
typedef void *sim_thread_result;
typedef pthread_t sim_thread;

typedef struct sim_monitor {
    pthread_mutex_t lock;
    pthread_cond_t changed;
} sim_monitor;
#endif

typedef sim_thread_result(SIM_THREAD_CALL *sim_thread_main)(void *argument);

/* How many processors this process may run on; at least 1. */
uint32_t sim_processor_count(void);

bool sim_thread_start(sim_thread *thread, sim_thread_main run, void *argument);
void sim_thread_join(sim_thread thread);

bool sim_monitor_init(sim_monitor *monitor);
void sim_monitor_free(sim_monitor *monitor);
void sim_monitor_lock(sim_monitor *monitor);
void sim_monitor_unlock(sim_monitor *monitor);
void sim_monitor_wait(sim_monitor *monitor);
void sim_monitor_wake_all(sim_monitor *monitor);

#endif
