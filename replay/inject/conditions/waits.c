/* Condition variables and barriers. Threads that take turns wait for these in the scheduler alone.
 * Nothing tells an object's clock or count but glibc's layout of it, which is the same since 2.25.
 */
#include "replay/inject/conditions/scheduler.h"

#include <errno.h>
#include <string.h>

enum { SHARED_BETWEEN_PROCESSES = 1, ON_MONOTONIC_CLOCK = 2 };

typedef struct barrier_words {
    uint32_t arrived;
    uint32_t round;
    uint32_t count;
    uint32_t shared;
} barrier_words;

static clockid_t clock_of(const pthread_cond_t *condition)
{
    return condition->__data.__wrefs & ON_MONOTONIC_CLOCK ? CLOCK_MONOTONIC : CLOCK_REALTIME;
}

static int wait_in_kernel(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline)
{
    const struct timespec until = rtk_real_time_of(clock_of(condition), deadline);
    const int result = deadline == RTK_NEVER
                           ? RTK_NEXT(pthread_cond_wait)(condition, mutex)
                           : RTK_NEXT(pthread_cond_timedwait)(condition, mutex, &until);
    if (result == ETIMEDOUT) {
        rtk_clock_reach(deadline);
    }
    return result;
}

static int wait_by(pthread_cond_t *condition, pthread_mutex_t *mutex, int64_t deadline)
{
    if (!rtk_takes_turns() || (condition->__data.__wrefs & SHARED_BETWEEN_PROCESSES) != 0) {
        return wait_in_kernel(condition, mutex, deadline);
    }
    pthread_testcancel();
    rtk_wait_prepare(condition);
    RTK_NEXT(pthread_mutex_unlock)(mutex);
    rtk_wake(mutex, UINT32_MAX);
    const bool in_time = rtk_wait_commit(deadline, false);
    pthread_mutex_lock(mutex);
    pthread_testcancel();
    return in_time ? 0 : ETIMEDOUT;
}

static int wait_for_signal(pthread_cond_t *condition, pthread_mutex_t *mutex)
{
    return wait_by(condition, mutex, RTK_NEVER);
}

static int wait_on_clock(pthread_cond_t *condition, pthread_mutex_t *mutex, clockid_t clock,
                         const struct timespec *until)
{
    return wait_by(condition, mutex, rtk_deadline_at(clock, until));
}

static int wait_until(pthread_cond_t *condition, pthread_mutex_t *mutex,
                      const struct timespec *until)
{
    return wait_on_clock(condition, mutex, clock_of(condition), until);
}

static int signal_one(pthread_cond_t *condition)
{
    const int result = RTK_NEXT(pthread_cond_signal)(condition);
    rtk_wake(condition, 1);
    rtk_schedule_point();
    return result;
}

static int signal_all(pthread_cond_t *condition)
{
    const int result = RTK_NEXT(pthread_cond_broadcast)(condition);
    rtk_wake(condition, UINT32_MAX);
    rtk_schedule_point();
    return result;
}

/* A real mutex guards the count, so that ThreadSanitizer still sees what a barrier orders. */
static int wait_at_barrier(pthread_barrier_t *barrier)
{
    static pthread_mutex_t guard = PTHREAD_MUTEX_INITIALIZER;
    barrier_words *words = (barrier_words *)barrier;
    if (!rtk_takes_turns() || words->shared != 0) {
        return RTK_NEXT(pthread_barrier_wait)(barrier);
    }
    rtk_schedule_point();
    RTK_NEXT(pthread_mutex_lock)(&guard);
    const bool is_last = ++words->arrived == words->count;
    if (is_last) {
        words->arrived = 0;
        rtk_wake(barrier, UINT32_MAX);
    } else {
        rtk_wait_prepare(barrier);
        RTK_NEXT(pthread_mutex_unlock)(&guard);
        rtk_wait_commit(RTK_NEVER, false);
        RTK_NEXT(pthread_mutex_lock)(&guard);
    }
    RTK_NEXT(pthread_mutex_unlock)(&guard);
    rtk_schedule_point();
    return is_last ? PTHREAD_BARRIER_SERIAL_THREAD : 0;
}

RTK_REPLACE(pthread_cond_wait, wait_for_signal);
RTK_REPLACE(pthread_cond_timedwait, wait_until);
RTK_REPLACE(pthread_cond_clockwait, wait_on_clock);
RTK_REPLACE(pthread_cond_signal, signal_one);
RTK_REPLACE(pthread_cond_broadcast, signal_all);
RTK_REPLACE(pthread_barrier_wait, wait_at_barrier);
