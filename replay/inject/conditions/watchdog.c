/* A thread that takes the turn from one that keeps others waiting: one that sleeps in a call that
 * the scheduler does not know, such as read, or that spins. Load on the machine never sets it off,
 * since it goes by the thread's state and CPU time. A game that needs it often is waited for less
 * and less. */
#include "replay/inject/conditions/scheduler.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    LOOK_NANOSECONDS = 2000000,
    SPIN_NANOSECONDS = 500000000, /* of CPU time without a point */
    SLEEP_LOOKS = 16,
    JOIN_LOOKS = 1000,
    IDLE_LOOKS = 100,
    MOST_HASTE = 10, /* halvings of the above */
    TRACED_SLOWDOWN = 40
};

typedef struct stall {
    uint64_t progress;
    int64_t first_cpu_time;
    int64_t cpu_time;
    uint32_t still_looks; /* in a row at which the holder had not run */
} stall;

static int64_t longest_spin = SPIN_NANOSECONDS;

/* The kernel's name for a thread's CPU clock, which stays safe to read if the thread has ended. */
static int64_t cpu_time_of(int32_t thread)
{
    return thread != 0 ? rtk_real_clock((clockid_t)(~(uint32_t)thread << 3 | 6)) : 0;
}

static bool is_asleep(int32_t thread)
{
    char text[128];
    snprintf(text, sizeof text, "/proc/self/task/%d/stat", thread);
    const long file = RTK_NEXT(syscall)(SYS_openat, AT_FDCWD, text, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return true;
    }
    const long size = RTK_NEXT(syscall)(SYS_read, file, text, sizeof text - 1);
    RTK_NEXT(syscall)(SYS_close, file);
    text[size > 0 ? size : 0] = '\0';
    const char *name_end = strrchr(text, ')');
    return name_end != NULL && strncmp(name_end, ") S", 3) == 0;
}

static bool has_stalled(stall *seen, const rtk_turn *turn, uint32_t haste)
{
    const int64_t cpu_time = cpu_time_of(turn->holder);
    if (turn->progress != seen->progress || seen->first_cpu_time == 0) {
        seen->first_cpu_time = cpu_time;
    }
    const bool is_still = turn->progress == seen->progress && cpu_time == seen->cpu_time;
    seen->still_looks = is_still ? seen->still_looks + 1 : 0;
    seen->progress = turn->progress;
    seen->cpu_time = cpu_time;
    if (turn->holder == 0) {
        return !turn->is_awaited && seen->still_looks % IDLE_LOOKS == IDLE_LOOKS - 1;
    }
    const uint32_t patience = turn->is_joining ? JOIN_LOOKS : (uint32_t)SLEEP_LOOKS >> haste;
    return turn->is_awaited && (cpu_time - seen->first_cpu_time > longest_spin >> haste ||
                                (seen->still_looks > patience && is_asleep(turn->holder)));
}

static void *watch(void *unused)
{
    const struct timespec pause = {0, LOOK_NANOSECONDS};
    stall seen = {0};
    uint32_t haste = 0;
    uint64_t calm_since = 0;
    rtk_allocating_aside++;
    for (rtk_turn turn = rtk_turn_now(); !turn.is_over; turn = rtk_turn_now()) {
        if (has_stalled(&seen, &turn, haste)) {
            rtk_turn_take_away(turn.progress);
            haste += turn.holder != 0 && haste < MOST_HASTE ? 2 : 0;
            calm_since = turn.frames;
        } else if (haste > 0 && turn.frames > calm_since + 16) {
            haste--;
            calm_since = turn.frames;
        }
        RTK_NEXT(syscall)(SYS_nanosleep, &pause, NULL);
    }
    return unused;
}

void rtk_watchdog_start(bool is_traced)
{
    sigset_t all;
    sigset_t before;
    pthread_t thread;
    longest_spin = (int64_t)SPIN_NANOSECONDS * (is_traced ? TRACED_SLOWDOWN : 1);
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    if (RTK_NEXT(pthread_create)(&thread, NULL, watch, NULL) == 0) {
        pthread_detach(thread);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}
