/* The background thread on POSIX systems, and its absence where there are no threads. It sleeps on
 * a pipe, because a signal handler may write to one and setting the clock does not disturb it. */
#include "record/platform/platform.h"

#if !RTK_HAS_THREADS

bool rtk_thread_start(rtk_thread *thread, void (*run)(void *argument), void *argument)
{
    thread->run = run;
    thread->argument = argument;
    return false;
}

void rtk_thread_wait(rtk_thread *thread, uint32_t milliseconds)
{
    (void)thread;
    (void)milliseconds;
}

void rtk_thread_wake(rtk_thread *thread)
{
    (void)thread;
}

void rtk_thread_join(rtk_thread *thread)
{
    (void)thread;
}

#elif !defined(_WIN32)

#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

typedef struct posix_thread {
    pthread_t id;
    int pipe_ends[2];
} posix_thread;

_Static_assert(sizeof(posix_thread) <= sizeof(((rtk_thread *)0)->system), "room for a thread");

static posix_thread *posix_thread_of(rtk_thread *thread)
{
    return (posix_thread *)(void *)&thread->system;
}

static void *enter_thread(void *argument)
{
    const rtk_thread *thread = argument;
    thread->run(thread->argument);
    return NULL;
}

bool rtk_thread_start(rtk_thread *thread, void (*run)(void *argument), void *argument)
{
    posix_thread *system = posix_thread_of(thread);
    thread->run = run;
    thread->argument = argument;
    if (pipe(system->pipe_ends) != 0) {
        return false;
    }
    for (int end = 0; end < 2; end++) {
        fcntl(system->pipe_ends[end], F_SETFD, FD_CLOEXEC);
        fcntl(system->pipe_ends[end], F_SETFL, O_NONBLOCK);
    }
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    const bool started = pthread_create(&system->id, NULL, enter_thread, thread) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!started) {
        close(system->pipe_ends[0]);
        close(system->pipe_ends[1]);
    }
    return started;
}

void rtk_thread_wait(rtk_thread *thread, uint32_t milliseconds)
{
    struct pollfd waiting = {.fd = posix_thread_of(thread)->pipe_ends[0], .events = POLLIN};
    char wakes[64];
    if (poll(&waiting, 1, (int)milliseconds) > 0 && read(waiting.fd, wakes, sizeof wakes) <= 0) {
        rtk_sleep_briefly(); /* the game closed the pipe: do not spin */
    }
}

void rtk_thread_wake(rtk_thread *thread)
{
    /* A full pipe means that the thread has been woken already. */
    const ssize_t written = write(posix_thread_of(thread)->pipe_ends[1], "", 1);
    (void)written;
}

void rtk_thread_join(rtk_thread *thread)
{
    const posix_thread *system = posix_thread_of(thread);
    pthread_join(system->id, NULL);
    close(system->pipe_ends[0]);
    close(system->pipe_ends[1]);
}

#endif
