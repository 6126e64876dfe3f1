/* Starting, joining, yielding, sleeping and futexes, as points of the scheduler. In a thread that
 * takes no turns, only the deadlines change, from the pinned clock to the real one. */
#include "replay/inject/conditions/scheduler.h"

#include <errno.h>
#include <linux/futex.h>
#include <sched.h>
#include <stdarg.h>
#include <sys/random.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { SYSTEM_ARGUMENTS = 6, MICROSECONDS = 1000000 };

static void *run_thread(void *place)
{
    rtk_scheduled_thread *thread = place;
    rtk_thread_enter(thread);
    return thread->start(thread->argument);
}

/* What the C library allocates for a thread depends on which libraries are loaded. */
static int create_thread(pthread_t *handle, const pthread_attr_t *attributes,
                         void *(*start)(void *), void *argument)
{
    rtk_note_use(RTK_USED_THREADS);
    rtk_allocating_aside++;
    rtk_scheduled_thread *thread = rtk_thread_reserve();
    int result = 0;
    if (thread == NULL) {
        result = RTK_NEXT(pthread_create)(handle, attributes, start, argument);
    } else {
        thread->start = start;
        thread->argument = argument;
        result = RTK_NEXT(pthread_create)(handle, attributes, run_thread, thread);
        rtk_thread_admit(thread, result == 0 ? handle : NULL);
    }
    rtk_allocating_aside--;
    rtk_schedule_point();
    return result;
}

static int has_ended(void *handle)
{
    return rtk_thread_find(*(const pthread_t *)handle) != NULL ? ETIMEDOUT : 0;
}

static int join_thread(pthread_t handle, void **result)
{
    rtk_schedule_point();
    if (!rtk_takes_turns() || pthread_equal(handle, pthread_self())) {
        return RTK_NEXT(pthread_join)(handle, result);
    }
    rtk_scheduled_thread *joiner = rtk_thread_find(pthread_self());
    rtk_wait_until(has_ended, &handle, rtk_thread_find(handle), RTK_NEVER);
    joiner->is_joining = true;
    const int failure = RTK_NEXT(pthread_join)(handle, result);
    joiner->is_joining = false;
    return failure;
}

static int cancel_thread(pthread_t handle)
{
    const int result = RTK_NEXT(pthread_cancel)(handle);
    rtk_thread_interrupt(handle);
    return result;
}

static int yield(void)
{
    if (!rtk_takes_turns()) {
        return RTK_NEXT(sched_yield)();
    }
    rtk_schedule_yield();
    return 0;
}

static int sleep_until(int64_t deadline, struct timespec *left)
{
    if (!rtk_takes_turns()) {
        const struct timespec until = rtk_real_time_of(CLOCK_MONOTONIC, deadline);
        const int result = RTK_NEXT(clock_nanosleep)(CLOCK_MONOTONIC, TIMER_ABSTIME, &until, NULL);
        if (result == 0) {
            rtk_clock_reach(deadline);
        } else if (left != NULL) {
            const int64_t rest =
                until.tv_sec * 1000000000 + until.tv_nsec - rtk_real_clock(CLOCK_MONOTONIC);
            *left = (struct timespec){rest > 0 ? rest / 1000000000 : 0,
                                      rest > 0 ? rest % 1000000000 : 0};
        }
        return result;
    }
    if (deadline <= rtk_clock_now()) {
        rtk_schedule_yield();
    }
    for (bool is_early = deadline > rtk_clock_now(); is_early;) {
        pthread_testcancel();
        rtk_wait_prepare(&deadline);
        is_early = rtk_wait_commit(deadline, false);
    }
    return 0;
}

static int sleep_on_clock(clockid_t clock, int flags, const struct timespec *time,
                          struct timespec *left)
{
    return (flags & TIMER_ABSTIME) != 0 ? sleep_until(rtk_deadline_at(clock, time), NULL)
                                        : sleep_until(rtk_deadline_after(time), left);
}

static int fail_with(int error)
{
    if (error != 0) {
        errno = error;
    }
    return error != 0 ? -1 : 0;
}

static int sleep_for(const struct timespec *duration, struct timespec *left)
{
    return fail_with(sleep_until(rtk_deadline_after(duration), left));
}

static int sleep_microseconds(useconds_t count)
{
    const struct timespec duration = {count / MICROSECONDS, (long)(count % MICROSECONDS) * 1000};
    return sleep_for(&duration, NULL);
}

static unsigned sleep_seconds(unsigned count)
{
    struct timespec left = {0};
    sleep_for(&(struct timespec){count, 0}, &left);
    return (unsigned)left.tv_sec;
}

static long wait_on_futex(_Atomic uint32_t *word, int operation, uint32_t expected,
                          int64_t deadline, long bits)
{
    rtk_schedule_point();
    if (!rtk_takes_turns()) {
        const struct timespec until = rtk_real_time_of(CLOCK_MONOTONIC, deadline);
        const long result =
            RTK_NEXT(syscall)(SYS_futex, word, FUTEX_WAIT_BITSET | (operation & FUTEX_PRIVATE_FLAG),
                              expected, deadline != RTK_NEVER ? &until : NULL, NULL, bits);
        if (result < 0 && errno == ETIMEDOUT) {
            rtk_clock_reach(deadline);
        }
        return result;
    }
    rtk_wait_prepare((const void *)word);
    if (*word != expected) {
        rtk_wait_prepare(NULL);
        return fail_with(EAGAIN);
    }
    return fail_with(rtk_wait_commit(deadline, true) ? 0 : ETIMEDOUT);
}

/* std::future, atomic waits and Rust's locks come this way. A waiter may always be woken for
 * nothing, so any operation that is not a plain wake-up wakes them all. */
static long call_futex(const long given[SYSTEM_ARGUMENTS])
{
    _Atomic uint32_t *word = (_Atomic uint32_t *)given[0];
    const int operation = (int)given[1];
    const int command = operation & FUTEX_CMD_MASK;
    const struct timespec *time = (const struct timespec *)given[3];
    const clockid_t clock = operation & FUTEX_CLOCK_REALTIME ? CLOCK_REALTIME : CLOCK_MONOTONIC;
    if (command == FUTEX_WAIT) {
        return wait_on_futex(word, operation, (uint32_t)given[2], rtk_deadline_after(time),
                             FUTEX_BITSET_MATCH_ANY);
    }
    if (command == FUTEX_WAIT_BITSET) {
        return wait_on_futex(word, operation, (uint32_t)given[2], rtk_deadline_at(clock, time),
                             given[5]);
    }
    const long result =
        RTK_NEXT(syscall)(SYS_futex, word, operation, given[2], time, given[4], given[5]);
    const uint32_t woken =
        rtk_wake((const void *)word, command == FUTEX_WAKE ? (uint32_t)given[2] : UINT32_MAX);
    rtk_schedule_point();
    return result >= 0 ? result + woken : result;
}

static long call_system(long number, ...)
{
    long given[SYSTEM_ARGUMENTS];
    va_list list;
    va_start(list, number);
    for (size_t i = 0; i < SYSTEM_ARGUMENTS; i++) {
        given[i] = va_arg(list, long);
    }
    va_end(list);
    if (number == SYS_futex) {
        return call_futex(given);
    }
    if (number == SYS_getrandom) {
        return getrandom((void *)given[0], (size_t)given[1], (unsigned)given[2]);
    }
    return RTK_NEXT(syscall)(number, given[0], given[1], given[2], given[3], given[4], given[5]);
}

RTK_REPLACE(pthread_create, create_thread);
RTK_REPLACE(pthread_join, join_thread);
RTK_REPLACE(pthread_cancel, cancel_thread);
RTK_REPLACE(sched_yield, yield);
RTK_REPLACE(clock_nanosleep, sleep_on_clock);
RTK_REPLACE(nanosleep, sleep_for);
RTK_REPLACE(usleep, sleep_microseconds);
RTK_REPLACE(sleep, sleep_seconds);
RTK_REPLACE(syscall, call_system);
