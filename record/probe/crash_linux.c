/* Takes the stack of a fatal signal, and then leaves the signal to the handler that the game had.
 */
#include "record/probe/machine.h"

#if RTK_PROBE_LINUX

#include <signal.h>
#include <sys/mman.h>
#include <ucontext.h>

enum { CRASH_STACK_BYTES = 256 << 10 };

static const int crash_signals[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
static struct sigaction crash_actions_before[RETICK_COUNT(crash_signals)];
static rtk_crash_function crash_function;
static void *crash_user;

static uint64_t crash_address(const ucontext_t *context)
{
#if defined(__x86_64__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_RIP];
#elif defined(__i386__)
    return (uintptr_t)context->uc_mcontext.gregs[REG_EIP];
#elif defined(__aarch64__)
    return context->uc_mcontext.pc;
#else
    (void)context;
    return 0;
#endif
}

static void on_crash_signal(int number, siginfo_t *info, void *context)
{
    uint64_t stack[RTK_MAX_DEPTH];
    const uint32_t depth = rtk_machine_stack(crash_address(context), stack);
    stack[0]++; /* as if it were a return address */
    for (size_t i = 0; i < RETICK_COUNT(crash_signals); i++) {
        sigaction(crash_signals[i], &crash_actions_before[i], NULL);
    }
    if (crash_function != NULL && stack[0] > 1) {
        crash_function(crash_user, stack, depth);
    }
    /* A fault comes again by itself. */
    if (info->si_code <= 0) {
        raise(number);
    }
}

/* The usual stack is of no use if the crash is that it overflowed. */
static void give_crash_stack(void)
{
    stack_t present;
    if (sigaltstack(NULL, &present) != 0 || present.ss_size >= CRASH_STACK_BYTES) {
        return;
    }
    const stack_t ours = {.ss_sp = mmap(NULL, CRASH_STACK_BYTES, PROT_READ | PROT_WRITE,
                                        MAP_PRIVATE | MAP_ANONYMOUS, -1, 0),
                          .ss_size = CRASH_STACK_BYTES};
    if (ours.ss_sp != MAP_FAILED) {
        sigaltstack(&ours, NULL);
    }
}

void rtk_machine_catch_crash(rtk_crash_function function, void *user)
{
    const struct sigaction ours = {.sa_sigaction = on_crash_signal,
                                   .sa_flags = SA_SIGINFO | SA_ONSTACK};
    crash_function = function;
    crash_user = user;
    for (size_t i = 0; function != NULL && i < RETICK_COUNT(crash_signals); i++) {
        struct sigaction before;
        if (sigaction(crash_signals[i], &ours, &before) == 0 &&
            before.sa_sigaction != on_crash_signal) {
            crash_actions_before[i] = before;
        }
    }
    if (function != NULL) {
        give_crash_stack();
    }
}

#endif
