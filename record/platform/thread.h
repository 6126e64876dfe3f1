/* The recorder's background threads. Each sleeps until it is woken, and takes no signal.
 *
 * A thread of ours must not keep a process alive after the game's last thread has ended, nor run
 * code that is being unloaded. So each asks rtk_thread_demand as it goes, and returns once it is
 * not wanted. If the game calls again after that, the thread is started again. */
#ifndef RTK_THREAD_H
#define RTK_THREAD_H

#include "record/platform/platform.h"

typedef struct rtk_thread rtk_thread;
typedef void (*rtk_thread_fn)(rtk_thread *thread, void *argument);

typedef enum rtk_demand {
    RTK_THREAD_WANTED,
    RTK_THREAD_DESERTED, /* every thread that has called the recorder has ended */
    RTK_THREAD_UNLOADING /* the process is exiting, or the library is being unloaded */
} rtk_demand;

/* How long exiting or unloading waits for a thread to return. */
enum { RTK_UNLOAD_WAIT_MILLISECONDS = 2000 };

/* Null if no thread can be had. */
rtk_thread *rtk_thread_start(rtk_thread_fn run, void *argument);

/* From a thread of the game's: counts the caller among those that want `thread`, and starts it
 * again if it has returned. False if it cannot be started. */
bool rtk_thread_keep_running(rtk_thread *thread);

/* From the thread itself. The wait ends when the thread is woken, or after the time. */
void rtk_thread_wait(rtk_thread *thread, uint32_t milliseconds);
rtk_demand rtk_thread_demand(const rtk_thread *thread);

/* These three are safe in a signal handler. A thread has also ended if the system has killed it,
 * as Windows does before it runs a DLL's exit handlers. */
void rtk_thread_wake(rtk_thread *thread);
bool rtk_thread_has_ended(const rtk_thread *thread);
bool rtk_thread_is_current(const rtk_thread *thread);

/* Waits for the thread to end, and frees it. */
void rtk_thread_join(rtk_thread *thread);

/* Leaves a thread that is stuck to itself. */
void rtk_thread_abandon(rtk_thread *thread);

/* This copy of the library, in memory that outlasts its code. May be null. */
typedef struct rtk_library rtk_library;
const rtk_library *rtk_library_current(void);

/* rtk_process_id without a system call, as of the last fork(). */
uint32_t rtk_library_process(const rtk_library *library);

/* Whether that is another copy, which has been unloaded: pointers to its functions then dangle. */
bool rtk_library_is_gone(const rtk_library *library);

#endif
