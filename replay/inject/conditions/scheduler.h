/* Runs a game's threads one at a time, in an order that follows from a seed.
 *
 * One thread has the turn. It passes it on only at a point: where it starts a thread, takes or
 * gives up a lock, signals, waits, sleeps or begins a frame. A wait that would block is made here
 * and not in the kernel, so the scheduler knows who can run. Pinned, the newest thread that can run
 * does; with seed 1 the oldest; with any other seed the choice is by chance.
 *
 * A thread may also block in the kernel, or spin, with the turn. watchdog.c then takes the turn
 * from it, and it runs loose until its next point. */
#ifndef RTK_SCHEDULER_H
#define RTK_SCHEDULER_H

#include "replay/inject/conditions/library.h"

#include <pthread.h>

typedef enum rtk_thread_state {
    RTK_THREAD_UNUSED,
    RTK_THREAD_NEW,
    RTK_THREAD_READY,
    RTK_THREAD_RUNNING,
    RTK_THREAD_WAITING,
    RTK_THREAD_LOOSE
} rtk_thread_state;

typedef struct rtk_scheduled_thread {
    _Atomic rtk_thread_state state; /* it sleeps on this word */
    uint64_t serial;                /* in order of creation */
    pthread_t handle;
    _Atomic int32_t id;     /* the kernel's */
    atomic_bool is_joining; /* it blocks in the kernel for a thread that is ending */
    void *(*start)(void *);
    void *argument;

    /* Its wait. */
    const void *object;
    uint64_t ticket; /* the first to wait is the first to be woken */
    int64_t deadline;
    int64_t due;      /* the same in the scheduler's own time */
    bool has_expired; /* as much real time has passed */
    bool timed_out;
    bool may_retry; /* waking it for nothing does no harm */
} rtk_scheduled_thread;

/* ---- scheduler.c ---- */

void rtk_scheduler_start(bool is_traced);

/* Whether the calling thread takes turns. If not, it must wait in the kernel. */
bool rtk_takes_turns(void);

/* Each is a point, and does nothing in a thread that takes no turns. */
void rtk_schedule_point(void);
void rtk_schedule_yield(void);
void rtk_scheduler_begin_frame(int64_t frame);

/* A wait has two steps, so that a wake-up between them is not lost. A null object withdraws from
 * it. The second gives false if the deadline came first. */
void rtk_wait_prepare(const void *object);
bool rtk_wait_commit(int64_t deadline, bool may_retry);

/* Any thread may call it. Returns how many it woke. */
uint32_t rtk_wake(const void *object, uint32_t most);

/* Calls `attempt` until it gives something else than ETIMEDOUT, and between two calls waits for the
 * object to be woken. Gives ETIMEDOUT at the deadline. */
int rtk_wait_until(int (*attempt)(void *user), void *user, const void *object, int64_t deadline);

/* A place for a thread that is about to be created, or null if it is to take no turns. Its creator
 * then admits it, and it enters. When it ends, its place is woken. */
rtk_scheduled_thread *rtk_thread_reserve(void);
void rtk_thread_admit(rtk_scheduled_thread *thread, const pthread_t *created);
void rtk_thread_enter(rtk_scheduled_thread *thread);

rtk_scheduled_thread *rtk_thread_find(pthread_t handle);

/* Ends the thread's wait, so that it sees that it was cancelled. */
void rtk_thread_interrupt(pthread_t handle);

/* What the watchdog sees. */
typedef struct rtk_turn {
    uint64_t progress; /* changes with each point */
    int32_t holder;    /* the kernel's id of the thread, or zero */
    bool is_joining;
    bool is_awaited; /* another thread could run, now or when its time is up */
    bool is_over;    /* no thread is left */
    uint64_t frames;
} rtk_turn;

rtk_turn rtk_turn_now(void);

/* Unless there has been progress: lets the holder loose, or if there is none has waiters retry. */
void rtk_turn_take_away(uint64_t progress);

/* ---- watchdog.c ---- */

void rtk_watchdog_start(bool is_traced);

#endif
