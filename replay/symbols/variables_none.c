/* Where there is no libdw, nothing is known of variables and types. */
#include "replay/symbols/dwarf.h"
#include "replay/symbols/members.h"
#include "replay/symbols/variables.h"

#ifndef __linux__

#include <stddef.h>

#ifdef __GNUC__
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

bool rtk_dwarf_fixed_address(Dwarf_Die *variable, uint64_t *address)
{
    return false;
}

bool rtk_variable_at_offset(rtk_debug_info *info, uint64_t offset, uint64_t code_offset,
                            rtk_variable *variable)
{
    return false;
}

bool rtk_variable_at_address(rtk_debug_info *info, const rtk_thread_view *view, uint64_t address,
                             rtk_variable *variable)
{
    return false;
}

bool rtk_variable_in_register(rtk_debug_info *info, uint64_t offset, uint32_t reg,
                              rtk_variable *variable)
{
    return false;
}

bool rtk_variable_follow(rtk_variable *pointer, uint64_t distance)
{
    return false;
}

size_t rtk_record_members(rtk_debug_info *info, const rtk_record_query *query,
                          rtk_member_info members[RTK_MAX_MEMBERS])
{
    return 0;
}

bool rtk_layouts_differ(rtk_debug_info *const infos[2], const uint64_t offsets[2])
{
    return false;
}

#endif
