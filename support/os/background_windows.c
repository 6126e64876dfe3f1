/* Background work on Windows threads. */
#include "support/os/background.h"

#ifdef _WIN32

#include "record/platform/win32.h"

#include <errno.h>
#include <process.h>
#include <string.h>

enum { STACK_BYTES = 8 << 20 };

_Static_assert(sizeof(SRWLOCK) == sizeof(rtk_system_lock), "a slim lock is one pointer");

static unsigned __stdcall run(void *argument)
{
    const rtk_background *background = argument;
    background->run(background->argument);
    return 0;
}

bool rtk_background_start(rtk_background *background, rtk_error *error)
{
    background->thread = (HANDLE)_beginthreadex(NULL, STACK_BYTES, run, background,
                                                STACK_SIZE_PARAM_IS_A_RESERVATION, NULL);
    return background->thread != NULL ||
           RTK_FAIL(error, RETICK_ERROR_MEMORY, "cannot start a thread: %s", strerror(errno));
}

void rtk_background_join(rtk_background *background)
{
    WaitForSingleObject(background->thread, INFINITE);
    CloseHandle(background->thread);
}

void rtk_mutex_init(rtk_mutex *mutex)
{
    InitializeSRWLock((SRWLOCK *)&mutex->lock);
}

void rtk_mutex_lock(rtk_mutex *mutex)
{
    AcquireSRWLockExclusive((SRWLOCK *)&mutex->lock);
}

void rtk_mutex_unlock(rtk_mutex *mutex)
{
    ReleaseSRWLockExclusive((SRWLOCK *)&mutex->lock);
}

void rtk_mutex_free(rtk_mutex *mutex)
{
    (void)mutex;
}

/* An event that stays set until it is reset, as a byte stays in a pipe until it is read. */
bool rtk_wake_pipe_open(rtk_wake_pipe *wake_pipe, rtk_error *error)
{
    rtk_win32_reason reason;
    HANDLE event = CreateEventW(NULL, TRUE, FALSE, NULL);
    *wake_pipe = (rtk_wake_pipe){(intptr_t)event, (intptr_t)event};
    return event != NULL || RTK_FAIL(error, RETICK_ERROR_IO, "cannot make an event: %s",
                                     rtk_win32_explain(&reason, GetLastError()));
}

void rtk_wake_pipe_write(const rtk_wake_pipe *wake_pipe)
{
    SetEvent((HANDLE)wake_pipe->write_end);
}

void rtk_wake_pipe_wait(const rtk_wake_pipe *wake_pipe, int milliseconds)
{
    HANDLE event = (HANDLE)wake_pipe->read_end;
    if (WaitForSingleObject(event, milliseconds < 0 ? INFINITE : (DWORD)milliseconds) ==
        WAIT_OBJECT_0) {
        ResetEvent(event);
    }
}

void rtk_wake_pipe_close(rtk_wake_pipe *wake_pipe)
{
    CloseHandle((HANDLE)wake_pipe->read_end);
}

#endif
