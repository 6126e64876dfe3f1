/* Threads on Windows. */
#include "sim/core/threads.h"

#ifdef _WIN32

uint32_t sim_processor_count(void)
{
    SYSTEM_INFO system;
    GetSystemInfo(&system);
    return system.dwNumberOfProcessors > 1 ? (uint32_t)system.dwNumberOfProcessors : 1;
}

bool sim_thread_start(sim_thread *thread, sim_thread_main run, void *argument)
{
    *thread = CreateThread(NULL, 0, run, argument, 0, NULL);
    return *thread != NULL;
}

void sim_thread_join(sim_thread thread)
{
    WaitForSingleObject(thread, INFINITE);
    CloseHandle(thread);
}

bool sim_monitor_init(sim_monitor *monitor)
{
    InitializeSRWLock(&monitor->lock);
    InitializeConditionVariable(&monitor->changed);
    return true;
}

void sim_monitor_free(sim_monitor *monitor)
{
    (void)monitor;
}

void sim_monitor_lock(sim_monitor *monitor)
{
    AcquireSRWLockExclusive(&monitor->lock);
}

void sim_monitor_unlock(sim_monitor *monitor)
{
    ReleaseSRWLockExclusive(&monitor->lock);
}

void sim_monitor_wait(sim_monitor *monitor)
{
    SleepConditionVariableSRW(&monitor->changed, &monitor->lock, INFINITE, 0);
}

void sim_monitor_wake_all(sim_monitor *monitor)
{
    WakeAllConditionVariable(&monitor->changed);
}

#endif
