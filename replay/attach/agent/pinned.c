/* A made-up clock and made-up entropy, for the runs of a survey that must repeat each other. The
 * clock moves on by an odd step whenever it is read. Only the main thread and the tick's have it: a
 * thread that waits for a made-up time would spin. */
#include "replay/attach/agent/agent.h"

#include <dlfcn.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/types.h>
#include <time.h>
#include <unistd.h>

enum {
    NANOSECONDS = 1000000000,
    STEP = 7300013,
    START_SECONDS = 1000,
    SEED_NANOSECONDS = 1100000037
};

static bool is_pinned;
static uint64_t pinned_seed;
static bool has_ticked;
static RTK_AGENT_LOCAL bool has_made_up_clock;
static RTK_AGENT_LOCAL uint64_t readings;
static RTK_AGENT_LOCAL uint64_t draws;

static struct timespec read_clock(void)
{
    const uint64_t seeded = has_ticked ? 0 : pinned_seed * SEED_NANOSECONDS;
    const uint64_t now = (uint64_t)START_SECONDS * NANOSECONDS + ++readings * STEP - seeded;
    return (struct timespec){(time_t)(now / NANOSECONDS), (long)(now % NANOSECONDS)};
}

static int pinned_clock_gettime(clockid_t clock, struct timespec *now)
{
    if (!has_made_up_clock) {
        return (int)syscall(SYS_clock_gettime, clock, now);
    }
    *now = read_clock();
    return 0;
}

static clock_t pinned_clock(void)
{
    const struct timespec now = read_clock();
    return now.tv_sec * CLOCKS_PER_SEC + now.tv_nsec / (NANOSECONDS / CLOCKS_PER_SEC);
}

static ssize_t pinned_getrandom(void *bytes, size_t size, unsigned flags)
{
    (void)flags;
    for (size_t i = 0; i < size; i++) {
        ((uint8_t *)bytes)[i] = (uint8_t)(rtk_stir(pinned_seed << 32, ++draws) >> 32);
    }
    return (ssize_t)size;
}

static int pinned_getentropy(void *bytes, size_t size)
{
    pinned_getrandom(bytes, size, 0);
    return 0;
}

/* The C library's own two are the kernel's code, which cannot be hooked. */
static int replaced_gettimeofday(struct timeval *now, void *zone)
{
    (void)zone;
    struct timespec precise;
    const int result = clock_gettime(CLOCK_REALTIME, &precise);
    if (now != NULL) {
        *now = (struct timeval){precise.tv_sec, precise.tv_nsec / 1000};
    }
    return result;
}

static void *next_function(const char *name)
{
    return dlsym(RTLD_NEXT, name);
}

static int exported_gettimeofday(struct timeval *now, void *zone)
{
    static int (*next)(struct timeval *, void *);
    if (next == NULL) {
        void *address = next_function("gettimeofday");
        memcpy((void *)&next, (const void *)&address, sizeof next);
    }
    return is_pinned ? replaced_gettimeofday(now, zone) : next(now, zone);
}

static time_t exported_time(time_t *copy)
{
    static time_t (*next)(time_t *);
    if (next == NULL) {
        void *address = next_function("time");
        memcpy((void *)&next, (const void *)&address, sizeof next);
    }
    const time_t now = is_pinned ? read_clock().tv_sec : next(NULL);
    if (copy != NULL) {
        *copy = now;
    }
    return now;
}

RTK_AGENT_REPLACE(gettimeofday, exported_gettimeofday);
RTK_AGENT_REPLACE(time, exported_time);

void rtk_pin_surroundings(uint64_t seed)
{
    static const struct {
        const char *name;
        void (*replacement)(void);
    } functions[] = {{"clock_gettime", (void (*)(void))pinned_clock_gettime},
                     {"clock", (void (*)(void))pinned_clock},
                     {"getrandom", (void (*)(void))pinned_getrandom},
                     {"getentropy", (void (*)(void))pinned_getentropy}};
    is_pinned = true;
    has_made_up_clock = true;
    pinned_seed = seed;
    for (size_t i = 0; i < RETICK_COUNT(functions); i++) {
        const uintptr_t address = (uintptr_t)next_function(functions[i].name);
        if (address != 0) {
            rtk_hook_replace(address, functions[i].replacement);
        }
    }
}

void rtk_pinned_ticks_begin(void)
{
    has_ticked = true;
    has_made_up_clock = true;
}
