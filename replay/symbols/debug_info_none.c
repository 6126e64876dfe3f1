/* Debug information where there is no libdw: no file opens, so nothing is known. */
#include "replay/symbols/members.h"
#include "replay/symbols/variables.h"

#ifndef __linux__

#include <stddef.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

rtk_debug_info *rtk_debug_info_open(const char *path, bool symbols_only)
{
    return NULL;
}

void rtk_debug_info_close(rtk_debug_info *info)
{
}

const char *rtk_debug_info_obstacle(rtk_debug_info *info)
{
    return NULL;
}

uint32_t rtk_debug_info_calls(rtk_debug_info *info, uint64_t offset,
                              rtk_call calls[RTK_MAX_INLINED])
{
    return 1;
}

const char *rtk_debug_info_file(rtk_debug_info *info, uint64_t offset)
{
    return NULL;
}

uint64_t rtk_debug_info_next_line(rtk_debug_info *info, uint64_t offset)
{
    return UINT64_MAX;
}

const char *rtk_debug_info_producer(rtk_debug_info *info, uint64_t offset)
{
    return NULL;
}

const rtk_symbol *rtk_debug_info_symbol(rtk_debug_info *info, uint64_t offset)
{
    return NULL;
}

const rtk_symbol *rtk_debug_info_counterpart(rtk_debug_info *info, rtk_debug_info *other,
                                             const rtk_symbol *others)
{
    return NULL;
}

const rtk_symbol *rtk_debug_info_import(rtk_debug_info *info, uint64_t offset)
{
    return NULL;
}

const char *rtk_debug_info_demangle(rtk_debug_info *info, const rtk_symbol *symbol)
{
    return symbol->name;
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
