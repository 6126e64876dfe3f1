/* A thread a task, and a pipe that wakes the screen. */
#include "tui/work/task.h"

#include "support/os/process.h"

#include <stdio.h>
#include <string.h>

void tui_task_init(tui_task *task, const rtk_wake_pipe *wake_pipe)
{
    memset(task, 0, sizeof *task);
    task->wake_pipe = wake_pipe;
    rtk_mutex_init(&task->lock);
}

static void join(tui_task *task)
{
    if (task->is_running && task->has_thread) {
        rtk_background_join(&task->thread);
    }
    task->is_running = false;
}

void tui_task_free(tui_task *task)
{
    tui_task_cancel(task);
    join(task);
    rtk_mutex_free(&task->lock);
}

static void end(tui_task *task, bool succeeded)
{
    task->succeeded = succeeded;
    atomic_store(&task->is_done, true);
    rtk_wake_pipe_write(task->wake_pipe);
}

static void run(void *argument)
{
    tui_task *task = argument;
    end(task, task->work(task->job, task, &task->error));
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
    task->thread = (rtk_background){.run = run, .argument = task};
    task->has_thread = rtk_background_start(&task->thread, &task->error);
    if (!task->has_thread) {
        end(task, false);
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
    rtk_mutex_lock(&task->lock);
    const tui_task_state status = task->status;
    rtk_mutex_unlock(&task->lock);
    return status;
}

static bool report(void *user, const char *what, uint64_t done, uint64_t total)
{
    tui_task *task = user;
    rtk_mutex_lock(&task->lock);
    snprintf(task->status.what, sizeof task->status.what, "%s", what);
    task->status.done = done;
    task->status.total = total;
    rtk_mutex_unlock(&task->lock);
    return !tui_task_is_cancelled(task);
}

rtk_progress tui_task_progress(tui_task *task)
{
    return (rtk_progress){report, task};
}
