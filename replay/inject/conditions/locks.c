/* Locks and semaphores, as points of the scheduler. The real object is still taken and given up, so
 * threads that take no turns can share it; only the waiting is the scheduler's. */
#include "replay/inject/conditions/scheduler.h"

#include <errno.h>
#include <semaphore.h>

/* Takes an object, waiting until a time on the real clock. Gives an error number. */
typedef int (*timed_taker)(void *object, const struct timespec *until);

typedef struct taking {
    timed_taker take;
    void *object;
} taking;

static int take_mutex(void *mutex, const struct timespec *until)
{
    return RTK_NEXT(pthread_mutex_timedlock)(mutex, until);
}

static int take_for_reading(void *lock, const struct timespec *until)
{
    return RTK_NEXT(pthread_rwlock_timedrdlock)(lock, until);
}

static int take_for_writing(void *lock, const struct timespec *until)
{
    return RTK_NEXT(pthread_rwlock_timedwrlock)(lock, until);
}

static int take_semaphore(void *semaphore, const struct timespec *until)
{
    const int saved = errno;
    const int result = RTK_NEXT(sem_timedwait)(semaphore, until) == 0 ? 0 : errno;
    errno = saved;
    return result;
}

/* A time before 1970 is refused without a system call. */
static int take_now(void *user)
{
    static const struct timespec long_ago = {-1, 0};
    const taking *wanted = user;
    return wanted->take(wanted->object, &long_ago);
}

static int take_by(timed_taker take, void *object, int64_t deadline)
{
    if (rtk_takes_turns()) {
        rtk_schedule_point();
        return rtk_wait_until(take_now, &(taking){take, object}, object, deadline);
    }
    const struct timespec until = rtk_real_time_of(CLOCK_REALTIME, deadline);
    const int result = take(object, &until);
    if (result == ETIMEDOUT) {
        rtk_clock_reach(deadline);
    }
    return result;
}

static int released(const void *object, int result)
{
    rtk_wake(object, UINT32_MAX);
    rtk_schedule_point();
    return result;
}

static int as_errno(int error)
{
    if (error != 0) {
        errno = error;
    }
    return error != 0 ? -1 : 0;
}

#define AS_RESULT(error) (error)

/* The three ways to wait for one kind of object: for ever, until a date, and on a chosen clock. */
/* NOLINTBEGIN(bugprone-macro-parentheses) */
#define REPLACE_WAITS(type, take, finish, plain, timed, clocked)                                   \
    static int on_##plain(type *object)                                                            \
    {                                                                                              \
        return rtk_takes_turns() ? finish(take_by(take, object, RTK_NEVER))                        \
                                 : RTK_NEXT(plain)(object);                                        \
    }                                                                                              \
    static int on_##clocked(type *object, clockid_t clock, const struct timespec *until)           \
    {                                                                                              \
        return finish(take_by(take, object, rtk_deadline_at(clock, until)));                       \
    }                                                                                              \
    static int on_##timed(type *object, const struct timespec *until)                              \
    {                                                                                              \
        return on_##clocked(object, CLOCK_REALTIME, until);                                        \
    }                                                                                              \
    RTK_REPLACE(plain, on_##plain);                                                                \
    RTK_REPLACE(timed, on_##timed);                                                                \
    RTK_REPLACE(clocked, on_##clocked)

#define REPLACE_TRY(type, function)                                                                \
    static int on_##function(type *object)                                                         \
    {                                                                                              \
        rtk_schedule_point();                                                                      \
        return RTK_NEXT(function)(object);                                                         \
    }                                                                                              \
    RTK_REPLACE(function, on_##function)

#define REPLACE_RELEASE(type, function)                                                            \
    static int on_##function(type *object)                                                         \
    {                                                                                              \
        return released(object, RTK_NEXT(function)(object));                                       \
    }                                                                                              \
    RTK_REPLACE(function, on_##function)
/* NOLINTEND(bugprone-macro-parentheses) */

REPLACE_WAITS(pthread_mutex_t, take_mutex, AS_RESULT, pthread_mutex_lock, pthread_mutex_timedlock,
              pthread_mutex_clocklock);
REPLACE_WAITS(pthread_rwlock_t, take_for_reading, AS_RESULT, pthread_rwlock_rdlock,
              pthread_rwlock_timedrdlock, pthread_rwlock_clockrdlock);
REPLACE_WAITS(pthread_rwlock_t, take_for_writing, AS_RESULT, pthread_rwlock_wrlock,
              pthread_rwlock_timedwrlock, pthread_rwlock_clockwrlock);
REPLACE_WAITS(sem_t, take_semaphore, as_errno, sem_wait, sem_timedwait, sem_clockwait);
REPLACE_TRY(pthread_mutex_t, pthread_mutex_trylock);
REPLACE_TRY(sem_t, sem_trywait);
REPLACE_RELEASE(pthread_mutex_t, pthread_mutex_unlock);
REPLACE_RELEASE(pthread_rwlock_t, pthread_rwlock_unlock);
REPLACE_RELEASE(sem_t, sem_post);

static int on_pthread_spin_lock(pthread_spinlock_t *lock)
{
    rtk_schedule_point();
    while (pthread_spin_trylock(lock) != 0) {
        sched_yield();
    }
    return 0;
}

RTK_REPLACE(pthread_spin_lock, on_pthread_spin_lock);
