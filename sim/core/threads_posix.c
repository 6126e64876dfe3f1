/* Threads on POSIX systems. */
#include "sim/core/threads.h"

#ifdef SIM_POSIX_THREADS
#include <sched.h>
#include <unistd.h>

uint32_t sim_processor_count(void)
{
#ifdef CPU_COUNT
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) {
        return (uint32_t)CPU_COUNT(&allowed);
    }
#endif
    const long online = sysconf(_SC_NPROCESSORS_ONLN);
    return online > 1 ? (uint32_t)online : 1;
}

bool sim_thread_start(sim_thread *thread, sim_thread_main run, void *argument)
{
    return pthread_create(thread, NULL, run, argument) == 0;
}

void sim_thread_join(sim_thread thread)
{
    pthread_join(thread, NULL);
}

bool sim_monitor_init(sim_monitor *monitor)
{
    if (pthread_mutex_init(&monitor->lock, NULL) != 0) {
        return false;
    }
    if (pthread_cond_init(&monitor->changed, NULL) != 0) {
        pthread_mutex_destroy(&monitor->lock);
        return false;
    }
    return true;
}

void sim_monitor_free(sim_monitor *monitor)
{
    pthread_cond_destroy(&monitor->changed);
    pthread_mutex_destroy(&monitor->lock);
}

void sim_monitor_lock(sim_monitor *monitor)
{
    pthread_mutex_lock(&monitor->lock);
}

void sim_monitor_unlock(sim_monitor *monitor)
{
    pthread_mutex_unlock(&monitor->lock);
}

void sim_monitor_wait(sim_monitor *monitor)
{
    pthread_cond_wait(&monitor->changed, &monitor->lock);
}

void sim_monitor_wake_all(sim_monitor *monitor)
{
    pthread_cond_broadcast(&monitor->changed);
}

#endif
