/* Call stacks and stack scribbling on Linux. glibc's backtrace() loads a library
 * and allocates, which would move the game's heap, so the unwinder is called directly. */
#include "record/probe/modules.h"

#if RTK_PROBE_LINUX

#include <dlfcn.h>
#include <pthread.h>
#include <sys/auxv.h>
#include <unistd.h>
#include <unwind.h>

#if __GLIBC_PREREQ(2, 32)
#include <sys/single_threaded.h>
#endif

enum { MAX_SKIPPED_CALLS = 16, SPARED_STACK_BYTES = 4096 };

typedef struct stack_walk {
    uint64_t innermost;
    uint64_t *stack;
    uint32_t depth;
    uint32_t skipped;
} stack_walk;

static _Unwind_Reason_Code visit_call(struct _Unwind_Context *context, void *user)
{
    stack_walk *walk = user;
    const uint64_t address = _Unwind_GetIP(context);
    if (walk->depth == 0 && address != walk->innermost) {
        return ++walk->skipped < MAX_SKIPPED_CALLS ? _URC_NO_REASON : _URC_END_OF_STACK;
    }
    if (address == 0) {
        return _URC_END_OF_STACK;
    }
    walk->stack[walk->depth++] = address;
    return walk->depth < RTK_MAX_DEPTH ? _URC_NO_REASON : _URC_END_OF_STACK;
}

uint32_t rtk_machine_stack(uint64_t innermost, uint64_t stack[RTK_MAX_DEPTH])
{
    stack_walk walk = {innermost, stack, 0, 0};
    _Unwind_Backtrace(visit_call, &walk);
    /* Without unwind tables the innermost address is still known. */
    stack[0] = innermost;
    const uint32_t depth = walk.depth > 0 ? walk.depth : 1;
    rtk_modules_remember(stack, depth);
    return depth;
}

void rtk_machine_anchors(uint64_t anchors[RTK_ANCHORS], const void *mapped)
{
    anchors[0] = (uintptr_t)__builtin_frame_address(0);
    anchors[1] = (uintptr_t)sbrk(0);
    anchors[RTK_ANCHOR_PROGRAM] = getauxval(AT_PHDR);
    anchors[3] = (uintptr_t)mapped;
}

/* Weak, since an old C library keeps it in libdl, which the tracer then brings with it. */
#pragma weak dlsym

void rtk_machine_preloaded(void *function, const char *name)
{
    void *(*volatile look_up)(void *, const char *) = dlsym;
    void *address = look_up ? look_up(RTLD_DEFAULT, name) : NULL;
    memcpy(function, &address, sizeof address);
}

bool rtk_machine_had_threads(void)
{
#if __GLIBC_PREREQ(2, 32)
    return !__libc_single_threaded;
#else
    return false;
#endif
}

size_t rtk_machine_stack_room(void)
{
    static _Thread_local void *lowest;
    static _Thread_local size_t size;
    pthread_attr_t attributes;
    if (size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &lowest, &size);
        pthread_attr_destroy(&attributes);
    }
    const size_t room = (uintptr_t)__builtin_frame_address(0) - (uintptr_t)lowest;
    return room < size && room > SPARED_STACK_BYTES ? room - SPARED_STACK_BYTES : 0;
}

#if defined(__x86_64__) && !defined(__ILP32__) && __has_attribute(no_stack_protector)

/* A frame made by the compiler would leave out the top bytes, where a leaf keeps its locals. A
 * canary would be stored in the caller's frame. */
__attribute__((naked, no_stack_protector, no_instrument_function)) int
rtk_machine_scribble(int result __attribute__((unused)), uint8_t byte __attribute__((unused)),
                     size_t size __attribute__((unused)))
{
    __asm__("mov %edi, %r8d\n"
            "mov %esi, %eax\n"
            "mov %rdx, %rcx\n"
            "mov %rsp, %rdi\n"
            "sub %rdx, %rdi\n"
            "rep stosb\n"
            "mov %r8d, %eax\n"
            "ret\n");
}

#else

__attribute__((noinline, no_sanitize_address)) int rtk_machine_scribble(int result, uint8_t byte,
                                                                        size_t size)
{
    uint8_t *below = __builtin_alloca(size);
    memset(below, byte, size);
    __asm__ volatile("" : : "r"(below) : "memory");
    return result;
}

#endif

#endif
