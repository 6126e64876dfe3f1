/* Only x86 reports a write after it is done and then carries on by itself, so other processors
 * refuse here and leave the work to a debugger. */
#include "record/probe/perf_linux.h"

#if RTK_PROBE_LINUX

#include <errno.h>
#include <fcntl.h>
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <ucontext.h>
#include <unistd.h>

/* The headers of Linux 5.13, which brought `sigtrap`, also brought this size. */
#if defined(__x86_64__) && defined(PERF_ATTR_SIZE_VER7)
#define INSTRUCTION_REGISTER REG_RIP
#elif defined(__i386__) && defined(PERF_ATTR_SIZE_VER7)
#define INSTRUCTION_REGISTER REG_EIP
#endif

enum {
    TRAP_FROM_PERF = 6,
    /* In a record of getdents64. */
    ENTRY_LENGTH_AT = 16,
    ENTRY_NAME_AT = 19
};

static int open_event(long thread, rtk_region region)
{
#ifdef INSTRUCTION_REGISTER
    struct perf_event_attr event = {.type = PERF_TYPE_BREAKPOINT, .size = sizeof event};
    event.bp_type = HW_BREAKPOINT_W;
    event.bp_addr = region.address;
    event.bp_len = region.size;
    event.sample_period = 1;
    event.exclude_kernel = 1;
    event.exclude_hv = 1;
    event.inherit = 1;
    event.inherit_thread = 1;
    event.remove_on_exec = 1;
    event.sigtrap = 1;
    return (int)syscall(SYS_perf_event_open, &event, thread, -1, -1, PERF_FLAG_FD_CLOEXEC);
#else
    (void)thread;
    (void)region;
    errno = EOPNOTSUPP;
    return -1;
#endif
}

static int arm_thread(rtk_perf *perf, long thread, const rtk_region slots[RTK_SLOTS])
{
    if (!rtk_reserve(perf->allocator, &perf->events, &perf->capacity, perf->count + RTK_SLOTS,
                     sizeof *perf->events)) {
        return ENOMEM;
    }
    for (uint32_t slot = 0; slot < RTK_SLOTS; slot++) {
        if (slots[slot].size == 0) {
            continue;
        }
        const int event = open_event(thread, slots[slot]);
        if (event < 0) {
            return errno == ESRCH ? 0 : errno; /* a thread that has ended writes nothing */
        }
        perf->events[perf->count++] = event;
    }
    return 0;
}

/* opendir would allocate. */
static int arm_threads(rtk_perf *perf, int folder, const rtk_region slots[RTK_SLOTS])
{
    char entries[1024];
    int failure = 0;
    long size = 0;
    while (!failure && (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0) {
        uint16_t length = 0;
        for (long at = 0; !failure && at < size; at += length) {
            memcpy(&length, entries + at + ENTRY_LENGTH_AT, sizeof length);
            const long thread = strtol(entries + at + ENTRY_NAME_AT, NULL, 10);
            failure = thread > 0 ? arm_thread(perf, thread, slots) : 0;
        }
    }
    return failure;
}

int rtk_perf_arm(rtk_perf *perf, const rtk_region slots[RTK_SLOTS])
{
    const int folder = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (folder < 0) {
        return errno;
    }
    const int failure = arm_threads(perf, folder, slots);
    close(folder);
    if (failure) {
        rtk_perf_disarm(perf);
    }
    return failure;
}

void rtk_perf_pause(const rtk_perf *perf)
{
    for (size_t i = 0; i < perf->count; i++) {
        ioctl(perf->events[i], PERF_EVENT_IOC_DISABLE, 0);
    }
}

uint64_t rtk_perf_disarm(rtk_perf *perf)
{
    uint64_t most = 0;
    for (size_t i = 0; i < perf->count; i++) {
        uint64_t writes = 0;
        if (read(perf->events[i], &writes, sizeof writes) == sizeof writes && writes > most) {
            most = writes;
        }
        close(perf->events[i]);
    }
    perf->count = 0;
    return most;
}

bool rtk_perf_signal(int code, const void *context, uint64_t *instruction)
{
#ifdef INSTRUCTION_REGISTER
    const ucontext_t *interrupted = context;
    *instruction = (uintptr_t)interrupted->uc_mcontext.gregs[INSTRUCTION_REGISTER];
#else
    (void)context;
    *instruction = 0;
#endif
    return code == TRAP_FROM_PERF;
}

#endif
