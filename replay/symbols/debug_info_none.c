/* Where there is no libdw, every file is an image, and portable/ reads its DWARF. */
#include "replay/symbols/dwarf.h"

#ifndef __linux__

bool rtk_libdw_open(rtk_debug_info *info, const char *path)
{
    (void)info;
    (void)path;
    return false;
}

void rtk_libdw_close(rtk_debug_info *info)
{
    dwarf_end(info->dwarf);
}

void rtk_libdw_begin(rtk_debug_info *info)
{
    info->dwarf = rtk_dwarf_over(&info->image);
    info->line_section = info->image.sections[RTK_DEBUG_LINE];
    if (info->image.is_compressed) {
        info->obstacle = "its debug information is compressed, which only retick for Linux reads. "
                         "Run objcopy --decompress-debug-sections on it";
    }
}

void rtk_libdw_read_symbols(rtk_debug_info *info)
{
    (void)info;
}

char *rtk_demangle(const char *name)
{
    (void)name;
    return NULL;
}

#endif
