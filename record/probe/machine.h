/* What the probe needs of the machine: call stacks, loaded modules and watchpoints. Linux with
 * glibc has them, and Windows on x86-64. Elsewhere, and with -DRETICK_NO_PROBE, each function
 * answers "not available". None of them calls malloc. */
#ifndef RTK_PROBE_MACHINE_H
#define RTK_PROBE_MACHINE_H

#include "record/probe/protocol.h"

#if defined(__linux__) && defined(__GLIBC__) && defined(__GNUC__) && !defined(__TINYC__) &&        \
    !defined(RETICK_NO_PROBE)
#define RTK_PROBE_LINUX 1
#else
#define RTK_PROBE_LINUX 0
#endif

#if defined(_WIN32) && (defined(__x86_64__) || defined(_M_X64)) && !defined(_M_ARM64EC) &&         \
    !defined(__TINYC__) && !defined(RETICK_NO_PROBE)
#define RTK_PROBE_WINDOWS 1
#else
#define RTK_PROBE_WINDOWS 0
#endif

#define RTK_HAS_PROBE (RTK_PROBE_LINUX || RTK_PROBE_WINDOWS)

#if !RTK_HAS_PROBE
#define RTK_RETURN_ADDRESS() ((uint64_t)0)
#elif defined(_MSC_VER)
#include <intrin.h>
#define RTK_RETURN_ADDRESS() ((uint64_t)(uintptr_t)_ReturnAddress())
#else
#define RTK_RETURN_ADDRESS() ((uint64_t)(uintptr_t)__builtin_return_address(0))
#endif

enum { RTK_DEEP_SCRIBBLE = 48 << 10, RTK_SHALLOW_SCRIBBLE = 8 << 10 };

/* The return addresses from `innermost` outwards. Safe in a signal handler after its first call. */
uint32_t rtk_machine_stack(uint64_t innermost, uint64_t stack[RTK_MAX_DEPTH]);

/* Appends the body of a modules note. */
void rtk_machine_modules(rtk_buffer *out);

/* `mapped` is any block from the recorder's allocator. */
void rtk_machine_anchors(uint64_t anchors[RTK_ANCHORS], const void *mapped);

/* Fills `size` bytes of the stack below its return address with `byte`, and returns `result`. */
int rtk_machine_scribble(int result, uint8_t byte, size_t size);

/* How many bytes below the caller are this thread's own stack; none on a fiber. Its first call on a
 * thread is the one here that may call malloc. */
size_t rtk_machine_stack_room(void);

/* Points a null function pointer at what a library that a tool has preloaded exports, if one does.
 */
void rtk_machine_preloaded(void *function, const char *name);

/* Has `function` called with the stack of the next fatal signal or exception; null for no call. */
typedef void (*rtk_crash_function)(void *user, const uint64_t *stack, uint32_t depth);
void rtk_machine_catch_crash(rtk_crash_function function, void *user);

/* Whether the process is known to have started a thread, now or earlier. */
bool rtk_machine_had_threads(void);

typedef struct rtk_watchpoints rtk_watchpoints;

/* Null without memory, or if the build has none. With `debugger_file` they are a debugger's, whose
 * tool learns from that file where to attach; otherwise the process sets them itself. */
rtk_watchpoints *rtk_watchpoints_open(const retick_allocator *allocator, const char *debugger_file);
void rtk_watchpoints_close(rtk_watchpoints *watchpoints);

/* Watches these regions on all threads, in place of the last ones. Where a region is not aligned,
 * the part of it that holds `byte` is watched. The witnesses are only read, at each hit. */
void rtk_watchpoints_set(rtk_watchpoints *watchpoints, const rtk_region slots[RTK_SLOTS],
                         uint32_t byte, const rtk_region witnesses[RTK_WITNESSES]);

/* The region's bytes, or zero if they cannot be read. */
uint64_t rtk_watchpoints_read(const rtk_watchpoints *watchpoints, rtk_region region);

/* The hits since the last clear. RTK_MAX_HITS of them means that later ones were lost. */
uint32_t rtk_watchpoints_hits(const rtk_watchpoints *watchpoints, const rtk_hit **hits);
void rtk_watchpoints_clear(rtk_watchpoints *watchpoints);

/* `system_error` gets the system's code for a refusal. */
rtk_watch_status rtk_watchpoints_status(const rtk_watchpoints *watchpoints, int *system_error);

/* Has the debugger stop the program here. */
void rtk_watchpoints_stop_at_trace(rtk_watchpoints *watchpoints);

#endif
