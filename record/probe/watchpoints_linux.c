/* Watchpoints on Linux. A SIGTRAP handler records perf's hits; a debugger writes its own into the
 * same array, guided by the mailbox. */
#include "record/probe/hits.h"
#include "record/probe/modules.h"
#include "record/probe/perf_linux.h"

#if RTK_PROBE_LINUX

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum { ATTACH_POLL_NANOSECONDS = 5 * 1000 * 1000, ATTACH_POLLS = 12000 };

struct rtk_watchpoints {
    volatile rtk_mailbox mailbox;
    const retick_allocator *allocator;
    const char *debugger_file;
    bool debugger_invited;
    int memory; /* /proc/self/mem, through which unmapped addresses read as errors */
    long game_thread;
    rtk_watch_status status;
    int system_error;
    rtk_perf perf;
    uint32_t signals; /* since the slots were set */
    uint32_t signal_hits;
    uint32_t settled_hits; /* of a debugger's: those whose modules are remembered */
    uint64_t unloads;      /* of libraries, when that was last done */
    rtk_hit hits[RTK_MAX_HITS];
};

/* The handler has no argument of ours. Only one recorder in a process can claim a probe. */
static rtk_watchpoints *volatile active;
static struct sigaction games_handler;

uint64_t rtk_watchpoints_read(const rtk_watchpoints *watchpoints, rtk_region region)
{
    uint8_t bytes[sizeof(uint64_t)] = {0};
    if (region.size == 0 || region.size > sizeof bytes ||
        pread64(watchpoints->memory, bytes, (size_t)region.size, (off64_t)region.address) < 0) {
        return 0;
    }
    return rtk_load64(bytes);
}

static void record_hit(rtk_watchpoints *watchpoints, uint64_t address, uint64_t instruction)
{
    __atomic_fetch_add(&watchpoints->signals, 1, __ATOMIC_RELAXED);
    const uint32_t index = __atomic_fetch_add(&watchpoints->signal_hits, 1, __ATOMIC_RELAXED);
    if (index >= RTK_MAX_HITS) {
        rtk_perf_pause(&watchpoints->perf);
        return;
    }
    rtk_hit *hit = &watchpoints->hits[index];
    rtk_hit_read(hit, watchpoints, &watchpoints->mailbox, address);
    hit->on_worker = syscall(SYS_gettid) != watchpoints->game_thread;
    hit->depth = rtk_machine_stack(instruction, hit->stack);
}

static void on_trap(int number, siginfo_t *info, void *context)
{
    const int saved_errno = errno;
    rtk_watchpoints *watchpoints = active;
    uint64_t instruction = 0;
    if (rtk_perf_signal(info->si_code, context, &instruction)) {
        if (watchpoints) {
            record_hit(watchpoints, (uintptr_t)info->si_addr, instruction);
        }
    } else if (games_handler.sa_flags & SA_SIGINFO) {
        games_handler.sa_sigaction(number, info, context);
    } else if (games_handler.sa_handler == SIG_DFL) {
        signal(number, SIG_DFL);
        raise(number);
    } else if (games_handler.sa_handler != SIG_IGN) {
        games_handler.sa_handler(number);
    }
    errno = saved_errno;
}

/* It is never removed: a thread that blocks the signal may take it long after the last write. */
static void install_handler(void)
{
    struct sigaction ours = {.sa_sigaction = on_trap, .sa_flags = SA_SIGINFO | SA_RESTART};
    struct sigaction before;
    if (sigaction(SIGTRAP, &ours, &before) == 0 && before.sa_sigaction != on_trap) {
        games_handler = before;
    }
}

/* The debugger keeps a breakpoint here. */
__attribute__((noinline)) static void rtk_debugger_rendezvous(volatile rtk_mailbox *mailbox)
{
    __asm__ volatile("" : : "r"(mailbox) : "memory");
}

static bool write_invitation(const rtk_watchpoints *watchpoints)
{
    uint8_t words[3 * sizeof(uint64_t)];
    rtk_store64(words, (uint64_t)getpid());
    rtk_store64(words + sizeof(uint64_t), (uintptr_t)&watchpoints->mailbox);
    rtk_store64(words + 2 * sizeof(uint64_t), (uintptr_t)rtk_debugger_rendezvous);
    char program[RTK_MAX_MODULE_PATH + 1] = "";
    const ssize_t length = readlink("/proc/self/exe", program, RTK_MAX_MODULE_PATH);
    const int file =
        open(watchpoints->debugger_file, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        return false;
    }
    const bool written = length > 0 && write(file, words, sizeof words) == sizeof words &&
                         write(file, program, (size_t)length + 1) == length + 1;
    close(file);
    return written;
}

static void wait_for_debugger(rtk_watchpoints *watchpoints)
{
    const struct timespec pause = {0, ATTACH_POLL_NANOSECONDS};
    /* Yama lets only ancestors attach unless told otherwise, and the debugger is a sibling. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    if (write_invitation(watchpoints)) {
        for (int i = 0; i < ATTACH_POLLS && !watchpoints->mailbox.attached; i++) {
            nanosleep(&pause, NULL);
        }
    }
    prctl(PR_SET_PTRACER, 0, 0, 0, 0);
    watchpoints->debugger_invited = true;
    watchpoints->status =
        watchpoints->mailbox.attached ? RTK_WATCH_BY_DEBUGGER : RTK_WATCH_NO_DEBUGGER;
}

static void ask_debugger(rtk_watchpoints *watchpoints, uint64_t request)
{
    /* Through a pointer, so that the compiler cannot call a clone of it. */
    void (*volatile rendezvous)(volatile rtk_mailbox *) = rtk_debugger_rendezvous;
    if (!watchpoints->debugger_invited && request != RTK_DEBUGGER_LEAVE) {
        wait_for_debugger(watchpoints);
    }
    watchpoints->mailbox.request = request;
    rendezvous(&watchpoints->mailbox);
}

rtk_watchpoints *rtk_watchpoints_open(const retick_allocator *allocator, const char *debugger_file)
{
    rtk_watchpoints *watchpoints = rtk_allocate(allocator, sizeof *watchpoints);
    if (!watchpoints) {
        return NULL;
    }
    watchpoints->allocator = allocator;
    watchpoints->perf.allocator = allocator;
    watchpoints->debugger_file = debugger_file;
    watchpoints->mailbox.hits = (uintptr_t)watchpoints->hits;
    watchpoints->memory = open("/proc/self/mem", O_RDONLY | O_CLOEXEC);
    if (watchpoints->memory < 0 || !rtk_little_endian()) {
        watchpoints->status = RTK_WATCH_UNSUPPORTED;
    }
    /* The unwinder sets itself up on its first call, which must not be in the handler. */
    rtk_machine_stack(RTK_RETURN_ADDRESS(), watchpoints->hits[0].stack);
    active = watchpoints;
    return watchpoints;
}

void rtk_watchpoints_close(rtk_watchpoints *watchpoints)
{
    if (!watchpoints) {
        return;
    }
    rtk_perf_disarm(&watchpoints->perf);
    active = NULL;
    if (watchpoints->debugger_file) {
        ask_debugger(watchpoints, RTK_DEBUGGER_LEAVE);
    }
    if (watchpoints->memory >= 0) {
        close(watchpoints->memory);
    }
    rtk_release(watchpoints->allocator, watchpoints->perf.events);
    rtk_release(watchpoints->allocator, watchpoints);
}

/* A debugger's stacks come to light only now, when their libraries may have been replaced. */
static void settle_debugger_hits(rtk_watchpoints *watchpoints)
{
    const rtk_hit *hits = NULL;
    const uint32_t count = rtk_watchpoints_hits(watchpoints, &hits);
    const uint64_t unloads = rtk_modules_unloads();
    for (; watchpoints->settled_hits < count; watchpoints->settled_hits++) {
        rtk_hit *hit = &watchpoints->hits[watchpoints->settled_hits];
        if (unloads == watchpoints->unloads) {
            rtk_modules_remember(hit->stack, (uint32_t)hit->depth);
        } else {
            rtk_modules_forget(hit->stack, (uint32_t)hit->depth);
        }
    }
    watchpoints->unloads = unloads;
}

void rtk_watchpoints_set(rtk_watchpoints *watchpoints, const rtk_region slots[RTK_SLOTS],
                         uint32_t byte, const rtk_region witnesses[RTK_WITNESSES])
{
    const int saved_errno = errno;
    if (rtk_perf_disarm(&watchpoints->perf) >
        __atomic_exchange_n(&watchpoints->signals, 0, __ATOMIC_RELAXED)) {
        watchpoints->status = RTK_WATCH_MISSED;
    }
    watchpoints->game_thread = syscall(SYS_gettid);
    rtk_region aligned[RTK_SLOTS];
    rtk_mailbox_aim(&watchpoints->mailbox, slots, byte, witnesses, aligned);
    if (watchpoints->debugger_file && watchpoints->status != RTK_WATCH_UNSUPPORTED) {
        settle_debugger_hits(watchpoints);
        ask_debugger(watchpoints, RTK_DEBUGGER_WATCH);
    } else if (watchpoints->status == RTK_WATCH_IN_PROCESS) {
        install_handler();
        watchpoints->system_error = rtk_perf_arm(&watchpoints->perf, aligned);
        watchpoints->status = watchpoints->system_error ? RTK_WATCH_REFUSED : RTK_WATCH_IN_PROCESS;
    }
    errno = saved_errno;
}

uint32_t rtk_watchpoints_hits(const rtk_watchpoints *watchpoints, const rtk_hit **hits)
{
    const uint64_t count = watchpoints->debugger_file
                               ? watchpoints->mailbox.hit_count
                               : __atomic_load_n(&watchpoints->signal_hits, __ATOMIC_RELAXED);
    *hits = watchpoints->hits;
    return count < RTK_MAX_HITS ? (uint32_t)count : RTK_MAX_HITS;
}

void rtk_watchpoints_clear(rtk_watchpoints *watchpoints)
{
    watchpoints->mailbox.hit_count = 0;
    watchpoints->settled_hits = 0;
    __atomic_store_n(&watchpoints->signal_hits, 0, __ATOMIC_RELAXED);
}

rtk_watch_status rtk_watchpoints_status(const rtk_watchpoints *watchpoints, int *system_error)
{
    *system_error = watchpoints->system_error;
    return watchpoints->status;
}

void rtk_watchpoints_stop_at_trace(rtk_watchpoints *watchpoints)
{
    ask_debugger(watchpoints, RTK_DEBUGGER_AT_TRACE);
}

#endif
