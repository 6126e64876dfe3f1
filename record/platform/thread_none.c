/* Where there are no threads. */
#include "record/platform/thread.h"

#if !RTK_HAS_THREADS

rtk_thread *rtk_thread_start(rtk_thread_fn run, void *argument)
{
    (void)run;
    (void)argument;
    return NULL;
}

bool rtk_thread_keep_running(rtk_thread *thread)
{
    (void)thread;
    return false;
}

void rtk_thread_wait(rtk_thread *thread, uint32_t milliseconds)
{
    (void)thread;
    (void)milliseconds;
}

rtk_demand rtk_thread_demand(const rtk_thread *thread)
{
    (void)thread;
    return RTK_THREAD_UNLOADING;
}

void rtk_thread_wake(rtk_thread *thread)
{
    (void)thread;
}

bool rtk_thread_has_ended(const rtk_thread *thread)
{
    (void)thread;
    return true;
}

bool rtk_thread_is_current(const rtk_thread *thread)
{
    (void)thread;
    return false;
}

void rtk_thread_join(rtk_thread *thread)
{
    (void)thread;
}

void rtk_thread_abandon(rtk_thread *thread)
{
    (void)thread;
}

const rtk_library *rtk_library_current(void)
{
    return NULL;
}

uint32_t rtk_library_process(const rtk_library *library)
{
    (void)library;
    return rtk_process_id();
}

bool rtk_library_is_gone(const rtk_library *library)
{
    (void)library;
    return false;
}

#endif
