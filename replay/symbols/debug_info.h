/* Names the function, file and line of an address, from the files of a program that retick has just
 * run. It reads local files only. Where there is no libdw, nothing is ever known. */
#ifndef RTK_DEBUG_INFO_H
#define RTK_DEBUG_INFO_H

#include "replay/line/line.h"
#include "replay/line/notes.h"

enum { RTK_MAX_INLINED = 32 };

typedef struct rtk_debug_info rtk_debug_info;

/* Null if the module's file cannot be read. */
rtk_debug_info *rtk_debug_info_open(const rtk_module *module);
/* Accepts null. */
void rtk_debug_info_close(rtk_debug_info *info);

/* Fills `function`, `file`, `line` and `inlined` of zeroed calls, innermost first, and returns how
 * many: at least one. Strings are copied into the arena; files are as absolute as can be told. */
uint32_t rtk_debug_info_calls(rtk_debug_info *info, uint64_t address, rtk_arena *arena,
                              rtk_call calls[RTK_MAX_INLINED]);

#endif
