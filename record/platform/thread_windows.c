/* The background thread on Windows. It sleeps on an event. */
#include "record/platform/platform.h"

#if defined(_WIN32) && RTK_HAS_THREADS

#include "record/platform/win32.h"

#include <process.h>

typedef struct windows_thread {
    HANDLE handle;
    HANDLE wake;
} windows_thread;

_Static_assert(sizeof(windows_thread) <= sizeof(((rtk_thread *)0)->system), "room for a thread");

static windows_thread *windows_thread_of(rtk_thread *thread)
{
    return (windows_thread *)(void *)&thread->system;
}

static unsigned __stdcall enter_windows_thread(void *argument)
{
    const rtk_thread *thread = argument;
    thread->run(thread->argument);
    return 0;
}

bool rtk_thread_start(rtk_thread *thread, void (*run)(void *argument), void *argument)
{
    windows_thread *system = windows_thread_of(thread);
    thread->run = run;
    thread->argument = argument;
    system->wake = CreateEventW(NULL, FALSE, FALSE, NULL);
    if (system->wake == NULL) {
        return false;
    }
    const uintptr_t handle = _beginthreadex(NULL, 0, enter_windows_thread, thread, 0, NULL);
    system->handle = (HANDLE)handle;
    if (handle == 0) {
        CloseHandle(system->wake);
    }
    return handle != 0;
}

void rtk_thread_wait(rtk_thread *thread, uint32_t milliseconds)
{
    WaitForSingleObject(windows_thread_of(thread)->wake, milliseconds);
}

void rtk_thread_wake(rtk_thread *thread)
{
    SetEvent(windows_thread_of(thread)->wake);
}

void rtk_thread_join(rtk_thread *thread)
{
    const windows_thread *system = windows_thread_of(thread);
    WaitForSingleObject(system->handle, INFINITE);
    CloseHandle(system->handle);
    CloseHandle(system->wake);
}

#endif
