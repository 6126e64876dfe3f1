/* Background threads on Windows. A thread sleeps on an event.
 *
 * A DLL's exit handlers run under the loader's lock, which a thread needs in order to exit. So
 * nothing here waits for a thread's handle alone. A thread sets a second event as it leaves our
 * code, in one system call from which it never returns, and after that the DLL may go. */
#include "record/platform/thread.h"

#if defined(_WIN32) && RTK_HAS_THREADS

#include "record/platform/win32.h"

#include <stdlib.h>

struct rtk_library {
    rtk_atomic unloading;
    rtk_atomic callers;
    DWORD caller_slot;
    SRWLOCK lock;
    rtk_thread *unjoined;
};

struct rtk_thread {
    rtk_library *library;
    rtk_thread_fn run;
    void *argument;
    HANDLE wake;
    HANDLE gone;
    HANDLE handle; /* it and the next two change under the library's lock */
    DWORD id;
    rtk_thread *next;
    rtk_atomic returned;
};

static rtk_library *this_windows_library;

static void WINAPI forget_windows_caller(void *library)
{
    if (library != NULL) {
        rtk_atomic_add(&((rtk_library *)library)->callers, UINT32_MAX);
    }
}

static bool await_windows_thread(const rtk_thread *thread, DWORD milliseconds)
{
    const HANDLE ends[] = {thread->gone, thread->handle};
    return thread->handle == NULL ||
           WaitForMultipleObjects(2, ends, FALSE, milliseconds) != WAIT_TIMEOUT;
}

static void unload_windows_library(void)
{
    rtk_library *library = this_windows_library;
    rtk_atomic_store(&library->unloading, 1);
    /* At the process's exit, a thread may have been killed with the lock. */
    if (TryAcquireSRWLockExclusive(&library->lock)) {
        for (rtk_thread *thread = library->unjoined; thread != NULL; thread = thread->next) {
            rtk_thread_wake(thread);
            await_windows_thread(thread, RTK_UNLOAD_WAIT_MILLISECONDS);
        }
        ReleaseSRWLockExclusive(&library->lock);
    }
    FlsFree(library->caller_slot);
}

static BOOL WINAPI make_windows_library(INIT_ONCE *once, void *parameter, void **context)
{
    (void)once;
    (void)parameter;
    (void)context;
#if defined(RETICK_BUILD_SHARED)
    /* retick.dll stays, so that a recording goes on while the game's own DLL is reloaded. */
    HMODULE module = NULL;
    GetModuleHandleExW(GET_MODULE_HANDLE_EX_FLAG_PIN | GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS,
                       (const wchar_t *)(void *)&this_windows_library, &module);
#endif
    rtk_library *library = rtk_pages_allocate(sizeof *library, NULL);
    if (library != NULL) {
        InitializeSRWLock(&library->lock);
        library->caller_slot = FlsAlloc(forget_windows_caller);
    }
    if (library != NULL && library->caller_slot != FLS_OUT_OF_INDEXES) {
        this_windows_library = library;
        atexit(unload_windows_library); /* in a DLL, that is when it is unloaded */
    }
    return TRUE;
}

const rtk_library *rtk_library_current(void)
{
    static INIT_ONCE once = INIT_ONCE_STATIC_INIT;
    InitOnceExecuteOnce(&once, make_windows_library, NULL, NULL);
    return this_windows_library;
}

uint32_t rtk_library_process(const rtk_library *library)
{
    (void)library;
    return rtk_process_id();
}

bool rtk_library_is_gone(const rtk_library *library)
{
    return library != NULL && rtk_atomic_load(&library->unloading) != 0 &&
           library != this_windows_library;
}

static DWORD WINAPI enter_windows_thread(void *argument)
{
    rtk_thread *thread = argument;
    thread->run(thread, thread->argument);
    rtk_atomic_store(&thread->returned, 1);
    if (QueueUserAPC((PAPCFUNC)(void (*)(void))ExitThread, GetCurrentThread(), 0)) {
        SignalObjectAndWait(thread->gone, GetCurrentThread(), INFINITE, TRUE);
    }
    SetEvent(thread->gone);
    return 0;
}

static bool launch_windows_thread(rtk_thread *thread)
{
    rtk_library *library = thread->library;
    if (rtk_atomic_load(&library->unloading) != 0) {
        return false;
    }
    AcquireSRWLockExclusive(&library->lock);
    ResetEvent(thread->gone);
    rtk_atomic_store(&thread->returned, 0);
    thread->handle = CreateThread(NULL, 0, enter_windows_thread, thread, 0, &thread->id);
    if (thread->handle != NULL) {
        thread->next = library->unjoined;
        library->unjoined = thread;
    } else {
        rtk_atomic_store(&thread->returned, 1);
    }
    ReleaseSRWLockExclusive(&library->lock);
    return thread->handle != NULL;
}

static void unlist_windows_thread(rtk_thread *thread)
{
    AcquireSRWLockExclusive(&thread->library->lock);
    rtk_thread **link = &thread->library->unjoined;
    while (*link != NULL && *link != thread) {
        link = &(*link)->next;
    }
    if (*link != NULL) {
        *link = thread->next;
        CloseHandle(thread->handle);
        thread->handle = NULL;
    }
    ReleaseSRWLockExclusive(&thread->library->lock);
}

rtk_thread *rtk_thread_start(rtk_thread_fn run, void *argument)
{
    rtk_thread *thread =
        rtk_library_current() != NULL ? rtk_pages_allocate(sizeof *thread, NULL) : NULL;
    if (thread == NULL) {
        return NULL;
    }
    *thread = (rtk_thread){.library = this_windows_library,
                           .run = run,
                           .argument = argument,
                           .wake = CreateEventW(NULL, FALSE, FALSE, NULL),
                           .gone = CreateEventW(NULL, TRUE, FALSE, NULL),
                           .returned = {.value = 1}};
    if (thread->wake == NULL || thread->gone == NULL || !rtk_thread_keep_running(thread)) {
        rtk_thread_join(thread);
        return NULL;
    }
    return thread;
}

bool rtk_thread_keep_running(rtk_thread *thread)
{
    rtk_library *library = thread->library;
    if (rtk_atomic_load(&library->unloading) == 0 && FlsGetValue(library->caller_slot) == NULL &&
        FlsSetValue(library->caller_slot, library)) {
        rtk_atomic_add(&library->callers, 1);
    }
    if (rtk_atomic_load(&thread->returned) == 0) {
        return true;
    }
    await_windows_thread(thread, INFINITE);
    unlist_windows_thread(thread);
    return launch_windows_thread(thread);
}

void rtk_thread_wait(rtk_thread *thread, uint32_t milliseconds)
{
    WaitForSingleObject(thread->wake, milliseconds);
}

rtk_demand rtk_thread_demand(const rtk_thread *thread)
{
    if (rtk_atomic_load(&thread->library->unloading) != 0) {
        return RTK_THREAD_UNLOADING;
    }
    return rtk_atomic_load(&thread->library->callers) > 0 ? RTK_THREAD_WANTED : RTK_THREAD_DESERTED;
}

void rtk_thread_wake(rtk_thread *thread)
{
    SetEvent(thread->wake);
}

bool rtk_thread_has_ended(const rtk_thread *thread)
{
    return await_windows_thread(thread, 0);
}

bool rtk_thread_is_current(const rtk_thread *thread)
{
    return thread->id == GetCurrentThreadId() && !rtk_thread_has_ended(thread);
}

void rtk_thread_join(rtk_thread *thread)
{
    await_windows_thread(thread, INFINITE);
    unlist_windows_thread(thread);
    CloseHandle(thread->wake);
    CloseHandle(thread->gone);
    rtk_pages_release(thread, sizeof *thread, NULL);
}

void rtk_thread_abandon(rtk_thread *thread)
{
    unlist_windows_thread(thread);
}

#endif
