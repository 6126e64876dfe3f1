/* Work on a thread of its own, which the screen's thread starts, watches, cancels and collects. */
#ifndef TUI_TASK_H
#define TUI_TASK_H

#include "support/os/background.h"
#include "support/text/progress.h"

#include <stdatomic.h>

enum { TUI_LABEL_SIZE = 96 };

typedef struct tui_task_state {
    char what[TUI_LABEL_SIZE];
    uint64_t done;
    uint64_t total; /* zero if it is not known */
} tui_task_state;

typedef struct tui_task tui_task;
typedef bool (*tui_work)(void *job, tui_task *task, rtk_error *error);

/* From start to collection, the job belongs to the task's thread. */
struct tui_task {
    bool is_running; /* until it is collected */
    double started_at;
    bool succeeded; /* these two once it is collected */
    rtk_error error;

    /* Private. */
    const rtk_wake_pipe *wake_pipe;
    tui_work work;
    void *job;
    rtk_background thread;
    bool has_thread;
    atomic_bool is_done;
    atomic_bool is_cancelled;
    rtk_mutex lock;
    tui_task_state status;
};

/* The pipe is written to as the task ends. */
void tui_task_init(tui_task *task, const rtk_wake_pipe *wake_pipe);
/* Cancels it and waits. */
void tui_task_free(tui_task *task);

/* One that cannot start has failed, and is collected like any other. */
void tui_task_start(tui_task *task, const char *what, tui_work work, void *job);
void tui_task_cancel(tui_task *task);
bool tui_task_is_cancelled(const tui_task *task);

/* True once, when it has ended. */
bool tui_task_collect(tui_task *task);

tui_task_state tui_task_status(tui_task *task);

/* For the work itself: sets the status, and says whether to go on. */
rtk_progress tui_task_progress(tui_task *task);

#endif
