/* glibc builds <threads.h> on its POSIX threads, but calls them directly. These go through ours. */
#include "replay/inject/conditions/library.h"

#include <errno.h>
#include <pthread.h>
#include <threads.h>

static int result_of(int error)
{
    switch (error) {
    case 0:
        return thrd_success;
    case ETIMEDOUT:
        return thrd_timedout;
    case EBUSY:
        return thrd_busy;
    default:
        return thrd_error;
    }
}

/* An int comes back in the register of a pointer, of which thrd_join keeps the low half. */
static int on_thrd_create(pthread_t *thread, void *(*start)(void *), void *argument)
{
    return result_of(pthread_create(thread, NULL, start, argument));
}

static int on_thrd_join(pthread_t thread, int *result)
{
    void *returned = NULL;
    const int error = pthread_join(thread, &returned);
    if (result != NULL) {
        *result = (int)(uintptr_t)returned;
    }
    return result_of(error);
}

/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define REPLACE_BY(name, posix, parameters, arguments)                                             \
    static int on_##name parameters                                                                \
    {                                                                                              \
        return result_of(posix arguments);                                                         \
    }                                                                                              \
    RTK_REPLACE(name, on_##name)
/* NOLINTEND(bugprone-macro-parentheses) */

/* clang-format off */
REPLACE_BY(mtx_lock, pthread_mutex_lock, (void *mutex), (mutex));
REPLACE_BY(mtx_trylock, pthread_mutex_trylock, (void *mutex), (mutex));
REPLACE_BY(mtx_timedlock, pthread_mutex_timedlock, (void *mutex, void *until), (mutex, until));
REPLACE_BY(mtx_unlock, pthread_mutex_unlock, (void *mutex), (mutex));
REPLACE_BY(cnd_signal, pthread_cond_signal, (void *condition), (condition));
REPLACE_BY(cnd_broadcast, pthread_cond_broadcast, (void *condition), (condition));
REPLACE_BY(cnd_wait, pthread_cond_wait, (void *condition, void *mutex), (condition, mutex));
REPLACE_BY(cnd_timedwait, pthread_cond_timedwait, (void *condition, void *mutex, void *until),
           (condition, mutex, until));
REPLACE_BY(thrd_yield, sched_yield, (void), ());
/* clang-format on */

static int on_thrd_sleep(const struct timespec *duration, struct timespec *left)
{
    return nanosleep(duration, left);
}

RTK_REPLACE(thrd_create, on_thrd_create);
RTK_REPLACE(thrd_join, on_thrd_join);
RTK_REPLACE(thrd_sleep, on_thrd_sleep);
