/* Exits with 0 if perf's watchpoints work here. It shares no code with the probe, so that a broken
 * probe cannot pass for a machine without them. */
#include <linux/hw_breakpoint.h>
#include <linux/perf_event.h>
#include <signal.h>
#include <stdint.h>
#include <stdlib.h>
#include <sys/syscall.h>
#include <unistd.h>

static volatile uint32_t watched;

static void on_trap(int number)
{
    (void)number;
    _exit(EXIT_SUCCESS);
}

int main(void)
{
    struct perf_event_attr watchpoint = {.type = PERF_TYPE_BREAKPOINT,
                                         .size = sizeof watchpoint,
                                         .sample_period = 1,
                                         .exclude_kernel = 1,
                                         .exclude_hv = 1,
                                         .remove_on_exec = 1,
                                         .sigtrap = 1,
                                         .bp_type = HW_BREAKPOINT_W,
                                         .bp_addr = (uintptr_t)&watched,
                                         .bp_len = sizeof watched};
    signal(SIGTRAP, on_trap);
#if defined(__x86_64__) || defined(__i386__)
    syscall(SYS_perf_event_open, &watchpoint, 0, -1, -1, 0);
#else
    (void)watchpoint;
#endif
    watched = 1;
    return EXIT_FAILURE;
}
