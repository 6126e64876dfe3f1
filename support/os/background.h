/* A thread that works while the main one waits for the user, the lock that they share, and the way
 * in which the first wakes the second. */
#ifndef RTK_BACKGROUND_H
#define RTK_BACKGROUND_H

#include "record/base/error.h"

#ifdef _WIN32
typedef void *rtk_system_thread;
typedef void *rtk_system_lock;
#else
#include <pthread.h>
typedef pthread_t rtk_system_thread;
typedef pthread_mutex_t rtk_system_lock;
#endif

typedef struct rtk_background {
    void (*run)(void *argument);
    void *argument;
    rtk_system_thread thread;
} rtk_background;

/* Set `run` and `argument` first. Signals from outside never go to this thread. */
bool rtk_background_start(rtk_background *background, rtk_error *error);
void rtk_background_join(rtk_background *background);

typedef struct rtk_mutex {
    rtk_system_lock lock;
} rtk_mutex;

void rtk_mutex_init(rtk_mutex *mutex);
void rtk_mutex_lock(rtk_mutex *mutex);
void rtk_mutex_unlock(rtk_mutex *mutex);
void rtk_mutex_free(rtk_mutex *mutex);

/* `read_end` can be waited for beside the keyboard: a descriptor, or on Windows an event. */
typedef struct rtk_wake_pipe {
    intptr_t read_end;
    intptr_t write_end;
} rtk_wake_pipe;

bool rtk_wake_pipe_open(rtk_wake_pipe *wake_pipe, rtk_error *error);
void rtk_wake_pipe_write(const rtk_wake_pipe *wake_pipe);
/* Returns once it has been written to, or after the time; a negative time is for ever. */
void rtk_wake_pipe_wait(const rtk_wake_pipe *wake_pipe, int milliseconds);
void rtk_wake_pipe_close(rtk_wake_pipe *wake_pipe);

#endif
