/* The pinned clock. It starts at one instant, and moves on by a step with each reading and by the
 * length of each wait that times out. All the system's clocks are this one. */
#include "replay/inject/conditions/library.h"

#include <sys/time.h>

enum { SECOND = 1000000000, MILLISECOND = 1000000 };

static const int64_t pinned_date = 1614834367; /* 2021-03-04 05:06:07 UTC */
static const int64_t pinned_uptime = 1000;
static const int64_t longest_seconds = (int64_t)1 << 32;

static _Atomic int64_t elapsed;

/* Each shift has an odd part too, so that no small modulus hides it. */
static int64_t start_of(clockid_t clock)
{
    const bool is_date =
        clock == CLOCK_REALTIME || clock == CLOCK_REALTIME_COARSE || clock == CLOCK_TAI;
    int64_t start = (is_date ? pinned_date : pinned_uptime) * SECOND;
    if (rtk_is_varied(RTK_VARY_CLOCK_HOURS)) {
        start += ((int64_t)rtk_setting(RTK_VARY_CLOCK_HOURS) * 3600 + 1417) * SECOND + 371234567;
    }
    if (rtk_is_varied(RTK_VARY_CLOCK_YEARS)) {
        start += ((int64_t)rtk_setting(RTK_VARY_CLOCK_YEARS) * 365 + 299) * 86400 * SECOND;
    }
    return start;
}

static int64_t read_clock(clockid_t clock)
{
    /* The library's own readings, and those of a sanitizer as a thread starts, do not count. */
    const int64_t step = rtk_allocating_aside == 0 ? rtk_setting_or(RTK_VARY_CLOCK_SPEED, 1) : 0;
    return start_of(clock) + atomic_fetch_add(&elapsed, step * MILLISECOND);
}

int64_t rtk_clock_now(void)
{
    return elapsed;
}

void rtk_clock_reach(int64_t time)
{
    int64_t now = elapsed;
    while (now < time && !atomic_compare_exchange_weak(&elapsed, &now, time)) {
    }
}

static struct timespec timespec_of(int64_t time)
{
    return (struct timespec){time / SECOND, time % SECOND};
}

int64_t rtk_deadline_at(clockid_t clock, const struct timespec *time)
{
    if (time == NULL || time->tv_sec > start_of(clock) / SECOND + longest_seconds / 4) {
        return RTK_NEVER;
    }
    return (time->tv_sec > 0 ? time->tv_sec : 0) * SECOND + time->tv_nsec - start_of(clock);
}

int64_t rtk_deadline_after(const struct timespec *duration)
{
    if (duration == NULL || duration->tv_sec > longest_seconds / 4) {
        return RTK_NEVER;
    }
    return elapsed + (duration->tv_sec > 0 ? duration->tv_sec : 0) * SECOND + duration->tv_nsec;
}

int64_t rtk_real_clock(clockid_t clock)
{
    struct timespec now = {0};
    RTK_NEXT(clock_gettime)(clock, &now);
    return now.tv_sec * SECOND + now.tv_nsec;
}

struct timespec rtk_real_time_of(clockid_t clock, int64_t deadline)
{
    const int64_t now = elapsed;
    if (deadline == RTK_NEVER) {
        return (struct timespec){longest_seconds, 0};
    }
    return timespec_of(rtk_real_clock(clock) + (deadline > now ? deadline - now : 0));
}

static int pinned_clock_gettime(clockid_t clock, struct timespec *time)
{
    *time = timespec_of(read_clock(clock));
    return 0;
}

static int pinned_gettimeofday(struct timeval *time, struct timezone *zone)
{
    const struct timespec now = timespec_of(read_clock(CLOCK_REALTIME));
    if (time != NULL) {
        *time = (struct timeval){now.tv_sec, now.tv_nsec / 1000};
    }
    if (zone != NULL) {
        *zone = (struct timezone){0, 0};
    }
    return 0;
}

static time_t pinned_time(time_t *copy)
{
    const time_t now = read_clock(CLOCK_REALTIME) / SECOND;
    if (copy != NULL) {
        *copy = now;
    }
    return now;
}

static int pinned_timespec_get(struct timespec *time, int base)
{
    const struct timespec now = timespec_of(read_clock(CLOCK_REALTIME));
    rtk_conditions_answer(time, &now, sizeof now);
    return base;
}

static clock_t pinned_clock(void)
{
    return read_clock(CLOCK_PROCESS_CPUTIME_ID) / (SECOND / CLOCKS_PER_SEC);
}

RTK_REPLACE(clock_gettime, pinned_clock_gettime);
RTK_REPLACE(gettimeofday, pinned_gettimeofday);
RTK_REPLACE(time, pinned_time);
RTK_REPLACE(timespec_get, pinned_timespec_get);
RTK_REPLACE(clock, pinned_clock);
