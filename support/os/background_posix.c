/* Background work on POSIX threads. */
#include "support/os/background.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { STACK_BYTES = 8 << 20, BYTES_AT_ONCE = 64 };

static void *run(void *argument)
{
    const rtk_background *background = argument;
    background->run(background->argument);
    return NULL;
}

bool rtk_background_start(rtk_background *background, rtk_error *error)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    for (size_t i = 0; i < RETICK_COUNT(faults); i++) {
        sigdelset(&blocked, faults[i]);
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    pthread_sigmask(SIG_SETMASK, &blocked, &before);
    const int failure = pthread_create(&background->thread, &attributes, run, background);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure == 0 ||
           RTK_FAIL(error, RETICK_ERROR_MEMORY, "cannot start a thread: %s", strerror(failure));
}

void rtk_background_join(rtk_background *background)
{
    pthread_join(background->thread, NULL);
}

void rtk_mutex_init(rtk_mutex *mutex)
{
    pthread_mutex_init(&mutex->lock, NULL);
}

void rtk_mutex_lock(rtk_mutex *mutex)
{
    pthread_mutex_lock(&mutex->lock);
}

void rtk_mutex_unlock(rtk_mutex *mutex)
{
    pthread_mutex_unlock(&mutex->lock);
}

void rtk_mutex_free(rtk_mutex *mutex)
{
    pthread_mutex_destroy(&mutex->lock);
}

bool rtk_wake_pipe_open(rtk_wake_pipe *wake_pipe, rtk_error *error)
{
    int ends[2];
    if (pipe(ends) != 0) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cannot make a pipe: %s", strerror(errno));
    }
    for (size_t i = 0; i < RETICK_COUNT(ends); i++) {
        fcntl(ends[i], F_SETFD, FD_CLOEXEC);
        fcntl(ends[i], F_SETFL, O_NONBLOCK);
    }
    *wake_pipe = (rtk_wake_pipe){ends[0], ends[1]};
    return true;
}

/* If the pipe is full, its reader has been woken already. */
void rtk_wake_pipe_write(const rtk_wake_pipe *wake_pipe)
{
    (void)!write((int)wake_pipe->write_end, "", 1);
}

void rtk_wake_pipe_wait(const rtk_wake_pipe *wake_pipe, int milliseconds)
{
    struct pollfd waited = {.fd = (int)wake_pipe->read_end, .events = POLLIN};
    char bytes[BYTES_AT_ONCE];
    if (poll(&waited, 1, milliseconds) > 0) {
        (void)!read(waited.fd, bytes, sizeof bytes);
    }
}

void rtk_wake_pipe_close(rtk_wake_pipe *wake_pipe)
{
    close((int)wake_pipe->read_end);
    close((int)wake_pipe->write_end);
}

#endif
