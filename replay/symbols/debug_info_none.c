/* Debug information where there is no libdw. */
#include "replay/symbols/debug_info.h"

#ifndef __linux__

rtk_debug_info *rtk_debug_info_open(const rtk_module *module)
{
    (void)module;
    return NULL;
}

void rtk_debug_info_close(rtk_debug_info *info)
{
    (void)info;
}

uint32_t rtk_debug_info_calls(rtk_debug_info *info, uint64_t address, rtk_arena *arena,
                              rtk_call calls[RTK_MAX_INLINED])
{
    (void)info;
    (void)address;
    (void)arena;
    (void)calls;
    return 1;
}

#endif
