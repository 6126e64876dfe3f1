/* A thread a task, and a pipe that wakes the screen. */
#include "tui/work/task.h"

#include "support/os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { STACK_BYTES = 8 << 20, RINGS_AT_ONCE = 64 };

bool tui_wake_pipe_open(tui_wake_pipe *wake_pipe, rtk_error *error)
{
    if (pipe(wake_pipe->pipe) != 0) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cannot make a pipe: %s", strerror(errno));
    }
    for (size_t i = 0; i < RETICK_COUNT(wake_pipe->pipe); i++) {
        fcntl(wake_pipe->pipe[i], F_SETFD, FD_CLOEXEC);
        fcntl(wake_pipe->pipe[i], F_SETFL, O_NONBLOCK);
    }
    return true;
}

void tui_wake_pipe_wait(const tui_wake_pipe *wake_pipe, int milliseconds)
{
    struct pollfd waited = {.fd = wake_pipe->pipe[0], .events = POLLIN};
    char rings[RINGS_AT_ONCE];
    if (poll(&waited, 1, milliseconds) > 0) {
        (void)!read(wake_pipe->pipe[0], rings, sizeof rings);
    }
}

void tui_wake_pipe_close(tui_wake_pipe *wake_pipe)
{
    close(wake_pipe->pipe[0]);
    close(wake_pipe->pipe[1]);
}

void tui_task_init(tui_task *task, const tui_wake_pipe *wake_pipe)
{
    memset(task, 0, sizeof *task);
    task->wake_pipe = wake_pipe;
    pthread_mutex_init(&task->lock, NULL);
}

static void join(tui_task *task)
{
    if (task->is_running && task->has_thread) {
        pthread_join(task->thread, NULL);
    }
    task->is_running = false;
}

void tui_task_free(tui_task *task)
{
    tui_task_cancel(task);
    join(task);
    pthread_mutex_destroy(&task->lock);
}

static void end(tui_task *task, bool succeeded)
{
    task->succeeded = succeeded;
    atomic_store(&task->is_done, true);
    /* If the pipe is full, the screen has been woken already. */
    (void)!write(task->wake_pipe->pipe[1], "", 1);
}

static void *run(void *argument)
{
    tui_task *task = argument;
    end(task, task->work(task->job, task, &task->error));
    return NULL;
}

/* Signals from outside go to the screen's thread, where ncurses expects them. */
static int start_thread(tui_task *task)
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
    const int failure = pthread_create(&task->thread, &attributes, run, task);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    pthread_attr_destroy(&attributes);
    return failure;
}

void tui_task_start(tui_task *task, const char *what, tui_work work, void *job)
{
    task->is_running = true;
    task->started_at = rtk_clock_seconds();
    task->work = work;
    task->job = job;
    task->status = (tui_task_state){0};
    snprintf(task->status.what, sizeof task->status.what, "%s", what);
    atomic_store(&task->is_done, false);
    atomic_store(&task->is_cancelled, false);
    const int failure = start_thread(task);
    task->has_thread = failure == 0;
    if (failure != 0) {
        end(task, RTK_FAIL(&task->error, RETICK_ERROR_MEMORY, "cannot start a thread: %s",
                           strerror(failure)));
    }
}

void tui_task_cancel(tui_task *task)
{
    atomic_store(&task->is_cancelled, true);
}

bool tui_task_is_cancelled(const tui_task *task)
{
    return atomic_load(&task->is_cancelled);
}

bool tui_task_collect(tui_task *task)
{
    if (!task->is_running || !atomic_load(&task->is_done)) {
        return false;
    }
    join(task);
    return true;
}

tui_task_state tui_task_status(tui_task *task)
{
    pthread_mutex_lock(&task->lock);
    const tui_task_state status = task->status;
    pthread_mutex_unlock(&task->lock);
    return status;
}

static bool report(void *user, const char *what, uint64_t done, uint64_t total)
{
    tui_task *task = user;
    pthread_mutex_lock(&task->lock);
    snprintf(task->status.what, sizeof task->status.what, "%s", what);
    task->status.done = done;
    task->status.total = total;
    pthread_mutex_unlock(&task->lock);
    return !tui_task_is_cancelled(task);
}

rtk_progress tui_task_progress(tui_task *task)
{
    return (rtk_progress){report, task};
}
