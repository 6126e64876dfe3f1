#include "replay/inject/conditions/scheduler.h"

#include <errno.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

/* The scheduler's own time decides when a sleeper wakes while others run. */
enum {
    MAX_THREADS = 1024,
    LONGEST_TURN = 1000, /* in points */
    POINT_NANOSECONDS = 1000,
    YIELD_NANOSECONDS = 100000,
    FRAME_NANOSECONDS = 16000000,
    NEWEST_FIRST = 0,
    OLDEST_FIRST = 1
};

static rtk_scheduled_thread threads[MAX_THREADS];

static struct {
    atomic_flag lock;
    atomic_bool is_active; /* since the first thread was started */
    bool is_traced;
    pthread_key_t exit_key;
    rtk_scheduled_thread *end; /* of the places ever used */
    rtk_scheduled_thread *holder;
    uint32_t ready_count;
    uint32_t turn_points;
    bool has_news; /* a thread has become ready since the last choice */
    uint64_t progress;
    uint64_t serials;
    uint64_t frames;
    uint64_t choices; /* starts anew in each frame, so that one frame's do not shift the next's */
    int64_t time;
} scheduler = {.lock = ATOMIC_FLAG_INIT, .end = threads};

static RTK_THREAD_LOCAL rtk_scheduled_thread *self;
static RTK_THREAD_LOCAL bool is_inside;  /* for a signal handler to see */
static RTK_THREAD_LOCAL bool holds_lock; /* likewise */

static void lock(void)
{
    holds_lock = true;
    rtk_spin_lock(&scheduler.lock);
}

static void unlock(void)
{
    rtk_spin_unlock(&scheduler.lock);
    holds_lock = false;
}

/* False if it timed out. */
static bool futex(rtk_scheduled_thread *thread, int operation, uint32_t value,
                  const struct timespec *until)
{
    const int saved = errno;
    const bool timed_out = RTK_NEXT(syscall)(SYS_futex, &thread->state, operation, value, until,
                                             NULL, FUTEX_BITSET_MATCH_ANY) < 0 &&
                           errno == ETIMEDOUT;
    errno = saved;
    return !timed_out;
}

static uint32_t seed(void)
{
    return rtk_setting_or(RTK_VARY_SCHEDULING, NEWEST_FIRST);
}

static uint64_t choose(uint64_t count)
{
    return rtk_mix(seed(), scheduler.choices++) % count;
}

static void make_ready(rtk_scheduled_thread *thread)
{
    thread->state = RTK_THREAD_READY;
    scheduler.ready_count++;
    scheduler.has_news = true;
}

static void end_wait(rtk_scheduled_thread *thread, bool timed_out)
{
    thread->object = NULL;
    thread->timed_out = timed_out;
    if (thread->state == RTK_THREAD_WAITING) {
        make_ready(thread);
    }
}

/* When nobody can run, time passes to the first deadline, but no faster than it really does. */
static void wake_sleepers(bool is_idle)
{
    rtk_scheduled_thread *first = NULL;
    for (rtk_scheduled_thread *each = threads; each < scheduler.end; each++) {
        if (each->state != RTK_THREAD_WAITING || each->deadline == RTK_NEVER) {
            continue;
        }
        if (each->due <= scheduler.time || each->deadline <= rtk_clock_now()) {
            end_wait(each, true);
        } else if (first == NULL || each->due < first->due) {
            first = each;
        }
    }
    if (is_idle && scheduler.ready_count == 0 && first != NULL && first->has_expired) {
        scheduler.time = first->due;
        end_wait(first, true);
    }
}

/* Of the threads that are ready, the one that the seed prefers. */
static rtk_scheduled_thread *preferred(void)
{
    rtk_scheduled_thread *best = NULL;
    uint64_t passed_over = seed() > OLDEST_FIRST ? choose(scheduler.ready_count) : 0;
    for (rtk_scheduled_thread *each = threads; each < scheduler.end; each++) {
        if (each->state != RTK_THREAD_READY) {
            continue;
        }
        if (seed() > OLDEST_FIRST && passed_over-- == 0) {
            return each;
        }
        if (best == NULL || (each->serial > best->serial) == (seed() == NEWEST_FIRST)) {
            best = each;
        }
    }
    return best;
}

static rtk_scheduled_thread *next_in_ring(rtk_scheduled_thread *thread)
{
    do {
        thread = thread + 1 < scheduler.end ? thread + 1 : threads;
    } while (thread->state != RTK_THREAD_READY);
    return thread;
}

static void give_turn(rtk_scheduled_thread *thread)
{
    scheduler.holder = thread;
    scheduler.ready_count--;
    scheduler.turn_points = 0;
    scheduler.has_news = false;
    scheduler.progress++;
    thread->state = RTK_THREAD_RUNNING;
}

/* Unlocks, after finding a holder if there is none. The holder is woken outside the lock. */
static void hand_over(rtk_scheduled_thread *chosen)
{
    if (scheduler.holder == NULL && chosen == NULL) {
        wake_sleepers(true);
        chosen = scheduler.ready_count > 0 ? preferred() : NULL;
    }
    if (chosen != NULL) {
        give_turn(chosen);
    }
    unlock();
    if (chosen != NULL && chosen != self) {
        futex(chosen, FUTEX_WAKE_PRIVATE, 1, NULL);
    }
}

static void await_turn(const struct timespec *until)
{
    for (rtk_thread_state state = self->state;
         state != RTK_THREAD_RUNNING && state != RTK_THREAD_LOOSE; state = self->state) {
        if (!futex(self, FUTEX_WAIT_BITSET_PRIVATE, state, until)) {
            until = NULL;
            lock();
            self->has_expired = true;
            hand_over(NULL);
        }
    }
}

/* The thread to run in place of the holder, or null. */
static rtk_scheduled_thread *successor(bool must_yield)
{
    if (must_yield) {
        return seed() > OLDEST_FIRST ? preferred() : next_in_ring(self);
    }
    if (seed() > OLDEST_FIRST) {
        return choose(seed() % 2 == 0 || scheduler.has_news ? 2 : 8) == 0 ? preferred() : NULL;
    }
    rtk_scheduled_thread *best = scheduler.has_news ? preferred() : NULL;
    return best != NULL && (best->serial > self->serial) == (seed() == NEWEST_FIRST) ? best : NULL;
}

static void pass_point(int64_t nanoseconds, bool must_yield)
{
    rtk_scheduled_thread *chosen = NULL;
    is_inside = true;
    lock();
    if (scheduler.holder != self) {
        make_ready(self);
    } else {
        scheduler.progress++;
        scheduler.time += nanoseconds;
        must_yield |= ++scheduler.turn_points % LONGEST_TURN == 0;
        if (must_yield || nanoseconds > POINT_NANOSECONDS) {
            wake_sleepers(false);
        }
        chosen = scheduler.ready_count > 0 ? successor(must_yield) : NULL;
        scheduler.has_news = false;
    }
    if (chosen != NULL) {
        make_ready(self);
    }
    hand_over(chosen);
    await_turn(NULL);
    is_inside = false;
}

bool rtk_takes_turns(void)
{
    return self != NULL && !is_inside && !holds_lock && rtk_allocating_aside == 0;
}

void rtk_schedule_point(void)
{
    if (rtk_takes_turns()) {
        pass_point(POINT_NANOSECONDS, false);
    }
}

void rtk_schedule_yield(void)
{
    if (rtk_takes_turns()) {
        pass_point(YIELD_NANOSECONDS, true);
    }
}

void rtk_scheduler_begin_frame(int64_t frame)
{
    lock();
    scheduler.frames++;
    scheduler.choices = (uint64_t)frame << 32;
    const uint64_t length = seed() == NEWEST_FIRST ? FRAME_NANOSECONDS : choose(FRAME_NANOSECONDS);
    unlock();
    if (rtk_takes_turns()) {
        pass_point(YIELD_NANOSECONDS + (int64_t)length, false);
    }
}

void rtk_wait_prepare(const void *object)
{
    lock();
    self->object = object;
    self->ticket = scheduler.serials++;
    self->timed_out = false;
    unlock();
}

bool rtk_wait_commit(int64_t deadline, bool may_retry)
{
    const struct timespec until = rtk_real_time_of(CLOCK_MONOTONIC, deadline);
    is_inside = true;
    lock();
    if (self->object != NULL) {
        self->state = RTK_THREAD_WAITING;
        self->deadline = deadline;
        self->due = deadline != RTK_NEVER ? scheduler.time + deadline - rtk_clock_now() : deadline;
        self->has_expired = false;
        self->may_retry = may_retry;
        scheduler.holder = scheduler.holder != self ? scheduler.holder : NULL;
        scheduler.progress++;
    }
    hand_over(NULL);
    await_turn(deadline != RTK_NEVER ? &until : NULL);
    is_inside = false;
    if (self->timed_out) {
        rtk_clock_reach(deadline);
    }
    return !self->timed_out;
}

static rtk_scheduled_thread *first_waiter(const void *object)
{
    rtk_scheduled_thread *first = NULL;
    for (rtk_scheduled_thread *each = threads; each < scheduler.end; each++) {
        if (each->object == object && (first == NULL || each->ticket < first->ticket)) {
            first = each;
        }
    }
    return first;
}

uint32_t rtk_wake(const void *object, uint32_t most)
{
    uint32_t woken = 0;
    if (!scheduler.is_active || holds_lock || object == NULL) {
        return 0;
    }
    lock();
    for (rtk_scheduled_thread *waiter = NULL;
         woken < most && (waiter = first_waiter(object)) != NULL; woken++) {
        end_wait(waiter, false);
    }
    hand_over(NULL);
    return woken;
}

int rtk_wait_until(int (*attempt)(void *user), void *user, const void *object, int64_t deadline)
{
    int result = attempt(user);
    for (bool in_time = true; result == ETIMEDOUT && in_time;) {
        rtk_wait_prepare(object);
        result = attempt(user);
        if (result != ETIMEDOUT) {
            rtk_wait_prepare(NULL);
        } else {
            in_time = rtk_wait_commit(deadline, true);
        }
    }
    return result;
}

static void leave(void *thread)
{
    if (self != thread) {
        return;
    }
    lock();
    self->state = RTK_THREAD_UNUSED;
    scheduler.holder = scheduler.holder != self ? scheduler.holder : NULL;
    for (rtk_scheduled_thread *joiner = NULL; (joiner = first_waiter(self)) != NULL;) {
        end_wait(joiner, false);
    }
    self = NULL;
    hand_over(NULL);
}

static rtk_scheduled_thread *take_place(void)
{
    rtk_scheduled_thread *place = threads;
    while (place < scheduler.end && place->state != RTK_THREAD_UNUSED) {
        place++;
    }
    if (place == threads + MAX_THREADS) {
        return NULL;
    }
    scheduler.end += place == scheduler.end;
    *place = (rtk_scheduled_thread){.state = RTK_THREAD_NEW, .serial = scheduler.serials++};
    return place;
}

void rtk_thread_enter(rtk_scheduled_thread *thread)
{
    self = thread;
    self->id = (int32_t)RTK_NEXT(syscall)(SYS_gettid);
    is_inside = true;
    await_turn(NULL);
    pthread_setspecific(scheduler.exit_key, thread);
    is_inside = false;
}

void rtk_thread_admit(rtk_scheduled_thread *thread, const pthread_t *created)
{
    lock();
    if (created != NULL) {
        thread->handle = *created;
        make_ready(thread);
    } else {
        thread->state = RTK_THREAD_UNUSED;
    }
    hand_over(NULL);
}

static rtk_scheduled_thread *reserve_place(void)
{
    lock();
    rtk_scheduled_thread *place = take_place();
    unlock();
    return place;
}

rtk_scheduled_thread *rtk_thread_reserve(void)
{
    if (rtk_is_varied(RTK_VARY_CPUS)) {
        return NULL;
    }
    if (!atomic_exchange(&scheduler.is_active, true)) {
        const pthread_t creator = pthread_self();
        rtk_scheduled_thread *first = reserve_place();
        pthread_key_create(&scheduler.exit_key, leave);
        rtk_thread_admit(first, &creator);
        rtk_thread_enter(first);
        rtk_watchdog_start(scheduler.is_traced);
    }
    return reserve_place();
}

rtk_scheduled_thread *rtk_thread_find(pthread_t handle)
{
    for (rtk_scheduled_thread *each = threads; each < scheduler.end; each++) {
        if (each->state > RTK_THREAD_NEW && pthread_equal(each->handle, handle)) {
            return each;
        }
    }
    return NULL;
}

void rtk_thread_interrupt(pthread_t handle)
{
    lock();
    rtk_scheduled_thread *thread = rtk_thread_find(handle);
    if (thread != NULL && thread->object != NULL) {
        end_wait(thread, false);
    }
    hand_over(NULL);
}

rtk_turn rtk_turn_now(void)
{
    lock();
    rtk_turn turn = {.progress = scheduler.progress, .is_over = true, .frames = scheduler.frames};
    if (scheduler.holder != NULL) {
        turn.holder = scheduler.holder->id;
        turn.is_joining = scheduler.holder->is_joining;
    }
    for (const rtk_scheduled_thread *each = threads; each < scheduler.end; each++) {
        turn.is_over &= each->state == RTK_THREAD_UNUSED;
        turn.is_awaited |= each->state == RTK_THREAD_READY ||
                           (each->state == RTK_THREAD_WAITING && each->deadline != RTK_NEVER);
    }
    unlock();
    return turn;
}

void rtk_turn_take_away(uint64_t progress)
{
    lock();
    if (scheduler.progress == progress && scheduler.holder != NULL) {
        scheduler.holder->state = RTK_THREAD_LOOSE;
        scheduler.holder = NULL;
        rtk_note_use(RTK_USED_LOOSE_THREAD);
    } else if (scheduler.progress == progress) {
        for (rtk_scheduled_thread *each = threads; each < scheduler.end; each++) {
            if (each->state == RTK_THREAD_WAITING && each->may_retry) {
                end_wait(each, false);
            }
        }
    }
    hand_over(NULL);
}

/* Only the thread that forked lives on in a child. */
static void start_afresh(void)
{
    atomic_flag_clear(&scheduler.lock);
    scheduler.is_active = false;
    scheduler.end = threads;
    scheduler.holder = NULL;
    scheduler.ready_count = 0;
    self = NULL;
}

void rtk_scheduler_start(bool is_traced)
{
    scheduler.is_traced = is_traced;
    pthread_atfork(NULL, NULL, start_afresh);
}
