/* The probe's machine where it lacks what hunt needs, or call stacks and watchpoints too. */
#include "record/probe/machine.h"

#if !RTK_PROBE_LINUX

int rtk_machine_scribble(int result, uint8_t byte, size_t size)
{
    (void)byte;
    (void)size;
    return result;
}

size_t rtk_machine_stack_room(void)
{
    return 0;
}

void rtk_machine_preloaded(void *function, const char *name)
{
    (void)function;
    (void)name;
}

bool rtk_machine_had_threads(void)
{
    return false;
}

#endif

#if !RTK_HAS_PROBE

uint32_t rtk_machine_stack(uint64_t innermost, uint64_t stack[RTK_MAX_DEPTH])
{
    (void)innermost;
    (void)stack;
    return 0;
}

void rtk_machine_modules(rtk_buffer *out)
{
    (void)out;
}

void rtk_machine_anchors(uint64_t anchors[RTK_ANCHORS], const void *mapped)
{
    (void)mapped;
    memset(anchors, 0, RTK_ANCHORS * sizeof *anchors);
}

void rtk_machine_catch_crash(rtk_crash_function function, void *user)
{
    (void)function;
    (void)user;
}

rtk_watchpoints *rtk_watchpoints_open(const retick_allocator *allocator, const char *debugger_file)
{
    (void)allocator;
    (void)debugger_file;
    return NULL;
}

void rtk_watchpoints_close(rtk_watchpoints *watchpoints)
{
    (void)watchpoints;
}

void rtk_watchpoints_set(rtk_watchpoints *watchpoints, const rtk_region slots[RTK_SLOTS],
                         uint32_t byte, const rtk_region witnesses[RTK_WITNESSES])
{
    (void)watchpoints;
    (void)slots;
    (void)byte;
    (void)witnesses;
}

uint64_t rtk_watchpoints_read(const rtk_watchpoints *watchpoints, rtk_region region)
{
    (void)watchpoints;
    (void)region;
    return 0;
}

uint32_t rtk_watchpoints_hits(const rtk_watchpoints *watchpoints, const rtk_hit **hits)
{
    (void)watchpoints;
    *hits = NULL;
    return 0;
}

void rtk_watchpoints_clear(rtk_watchpoints *watchpoints)
{
    (void)watchpoints;
}

rtk_watch_status rtk_watchpoints_status(const rtk_watchpoints *watchpoints, int *system_error)
{
    (void)watchpoints;
    *system_error = 0;
    return RTK_WATCH_UNSUPPORTED;
}

void rtk_watchpoints_stop_at_trace(rtk_watchpoints *watchpoints)
{
    (void)watchpoints;
}

#endif
