/* What a program's file says of its code: symbols, functions, files and lines. It reads local files
 * only: ELF or PE, with DWARF, or on Windows with a PDB file.
 *
 * Addresses here are offsets: those of the file, before it is loaded. Each function accepts a null
 * file, and what it returns lives as long as the file is open. */
#ifndef RTK_DEBUG_INFO_H
#define RTK_DEBUG_INFO_H

#include "diff/finding/stack.h"

enum { RTK_MAX_INLINED = 32 };

typedef struct rtk_debug_info rtk_debug_info;

typedef struct rtk_symbol {
    const char *name; /* as the linker has it */
    uint64_t offset;
    uint64_t size;
    uint64_t name_hash; /* alike for a function's clones, and across compilers */
    bool is_function;
    bool is_clone; /* the compiler made it from a function, and may have changed its arguments */
    bool is_cold;  /* a part of a function, which is reached by a jump */
} rtk_symbol;

/* Null if the file cannot be read. With `symbols_only` it has no functions or lines. */
rtk_debug_info *rtk_debug_info_open(const char *path, bool symbols_only);
void rtk_debug_info_close(rtk_debug_info *info);

/* Why the file has debug information that cannot be read, or null. */
const char *rtk_debug_info_obstacle(rtk_debug_info *info);

/* Fills in zeroed calls, innermost first, but for their modules. Returns how many: at least one.
 * Files are as absolute as can be told. */
uint32_t rtk_debug_info_calls(rtk_debug_info *info, uint64_t offset,
                              rtk_call calls[RTK_MAX_INLINED]);

/* The source file of the code at an offset, or null. It is quicker to find than its functions. */
const char *rtk_debug_info_file(rtk_debug_info *info, uint64_t offset);

/* Where the code after an offset next comes from another line; UINT64_MAX if that is not known. */
uint64_t rtk_debug_info_next_line(rtk_debug_info *info, uint64_t offset);

/* The compiler, and maybe its flags, of the code at an offset; or null. */
const char *rtk_debug_info_producer(rtk_debug_info *info, uint64_t offset);

/* The function or variable that holds an offset, or null. */
const rtk_symbol *rtk_debug_info_symbol(rtk_debug_info *info, uint64_t offset);

/* The symbol of this file that stands for one of another build, or null. */
const rtk_symbol *rtk_debug_info_counterpart(rtk_debug_info *info, rtk_debug_info *other,
                                             const rtk_symbol *others);

/* The symbol whose address the dynamic linker puts at an offset, or null. */
const rtk_symbol *rtk_debug_info_import(rtk_debug_info *info, uint64_t offset);

/* A symbol's name as the source has it. */
const char *rtk_debug_info_demangle(rtk_debug_info *info, const rtk_symbol *symbol);

#endif
