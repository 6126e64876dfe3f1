/* For targets without threads: none starts, so the caller does all the work. */
#include "sim/core/threads.h"

#ifdef SIM_SINGLE_THREADED

uint32_t sim_processor_count(void)
{
    return 1;
}

bool sim_thread_start(sim_thread *thread, sim_thread_main run, void *argument)
{
    (void)thread;
    (void)run;
    (void)argument;
    return false;
}

void sim_thread_join(sim_thread thread)
{
    (void)thread;
}

bool sim_monitor_init(sim_monitor *monitor)
{
    (void)monitor;
    return true;
}

void sim_monitor_free(sim_monitor *monitor)
{
    (void)monitor;
}

void sim_monitor_lock(sim_monitor *monitor)
{
    (void)monitor;
}

void sim_monitor_unlock(sim_monitor *monitor)
{
    (void)monitor;
}

void sim_monitor_wait(sim_monitor *monitor)
{
    (void)monitor;
}

void sim_monitor_wake_all(sim_monitor *monitor)
{
    (void)monitor;
}

#endif
