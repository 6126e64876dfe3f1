/* What the files that read DWARF share. Not for other callers.
 *
 * libdw looks an address up by walking a whole compilation unit, and a search for a root asks about
 * thousands. So each unit is indexed once, when it is first needed. Without memory an index is
 * short, and less is known. */
#ifndef RTK_SYMBOLS_DWARF_H
#define RTK_SYMBOLS_DWARF_H

#include "record/base/bytes.h"
#include "replay/symbols/debug_info.h"
#include "replay/symbols/image.h"
#include "replay/symbols/pdb.h"
#include "support/list.h"

#ifdef __linux__
#include <dwarf.h>
#include <elfutils/libdwfl.h>
#else
#include "replay/symbols/portable/libdw.h"
#endif

enum { RTK_MAX_SCOPE_DEPTH = 128 };

/* Addresses from `start` on have this line, up to the next row. */
typedef struct rtk_line_row {
    uint64_t start;
    uint32_t order; /* in the table, where later rows of one address win */
    uint32_t file;
    int32_t line;
    bool ends_sequence;
} rtk_line_row;

typedef struct rtk_code_range {
    uint64_t start;
    uint64_t end;
    size_t owner; /* the index of a unit, or of a function among its scopes */
} rtk_code_range;

/* A function, or a class or namespace that may hold one. */
typedef struct rtk_named_scope {
    Dwarf_Die die;
    uint32_t parent; /* its index plus one, or zero */
    const char *name;
} rtk_named_scope;

typedef struct rtk_symbol_name {
    uint64_t hash;
    const rtk_symbol *symbol;
} rtk_symbol_name;

typedef RTK_LIST(rtk_code_range) rtk_code_ranges;
typedef RTK_LIST(rtk_symbol) rtk_symbol_list;

typedef struct rtk_unit {
    Dwarf_Die skeleton; /* which has the lines */
    Dwarf_Die whole;    /* the same, but with -gsplit-dwarf */
    bool has_lines;
    bool has_scopes;
    uintptr_t indexed_to; /* the last entry that was looked at for them */
    RTK_LIST(rtk_line_row) rows;
    RTK_LIST(const char *) files;
    rtk_code_ranges functions;
    RTK_LIST(rtk_named_scope) scopes;
    RTK_LIST(Dwarf_Die) globals; /* variables, declared or defined */
} rtk_unit;

struct rtk_debug_info {
#ifdef __linux__
    Dwfl *session;
    Dwfl_Module *module; /* null if the file is an image */
    Elf *wrapper;        /* an image's debug sections, as libdw takes them */
    rtk_buffer wrapper_bytes;
#endif
    rtk_image image;
    rtk_pdb *pdb;
    const char *obstacle;
    Dwarf *dwarf;
    rtk_span line_section;
    Dwarf_Addr bias; /* from DWARF's addresses to offsets */
    bool symbols_only;
    bool has_units;
    bool has_symbols;
    RTK_LIST(rtk_unit) units;
    rtk_code_ranges unit_ranges;
    rtk_symbol_list symbols; /* by offset */
    rtk_symbol_list imports;
    RTK_LIST(rtk_symbol_name) by_name;
    rtk_arena arena;
};

/* ---- debug_info_linux.c, or without libdw debug_info_none.c ---- */

/* False if libdw does not know the file, which may still be an image. */
bool rtk_libdw_open(rtk_debug_info *info, const char *path);
void rtk_libdw_close(rtk_debug_info *info);

/* Sets `dwarf` and `line_section`, of either kind of file, or else maybe `obstacle`. */
void rtk_libdw_begin(rtk_debug_info *info);

/* Adds the symbols and imports of a file that libdw opened. */
void rtk_libdw_read_symbols(rtk_debug_info *info);

/* Null if the name is not mangled, or cannot be demangled. The caller frees the result. */
char *rtk_demangle(const char *name);

/* ---- symbol_table.c ---- */

rtk_symbol rtk_symbol_of(const char *name, uint64_t offset, uint64_t size, bool is_function);

/* ---- debug_info.c ---- */

void rtk_dwarf_read_units(rtk_debug_info *info);

/* An absolute path with slashes, as far as it can be told; null without memory. */
const char *rtk_source_path(rtk_debug_info *info, const char *folder, const char *file);

/* The unit that holds an offset, or an entry; or null. */
rtk_unit *rtk_dwarf_unit_at(rtk_debug_info *info, uint64_t offset);
rtk_unit *rtk_dwarf_unit_of(rtk_debug_info *info, Dwarf_Die *die);

/* Adds an entry's ranges, but not those of code that the linker dropped. */
void rtk_code_ranges_add(rtk_code_ranges *ranges, Dwarf_Die *die, size_t owner);
void rtk_code_ranges_sort(rtk_code_ranges *ranges);
rtk_code_range *rtk_code_ranges_find(const rtk_code_ranges *ranges, uint64_t offset);

/* Whether an address is what the linker leaves for code that it dropped. */
bool rtk_dwarf_is_dropped(uint64_t address);

/* ---- line_table.c ---- */

const rtk_line_row *rtk_unit_line(rtk_debug_info *info, rtk_unit *unit, uint64_t offset);
const char *rtk_unit_file(rtk_debug_info *info, rtk_unit *unit, uint64_t index);

/* ---- scopes.c ---- */

void rtk_unit_read_scopes(rtk_unit *unit);

/* The functions, inlined calls and blocks that hold an offset, outermost first. */
uint32_t rtk_unit_scopes_at(rtk_unit *unit, uint64_t offset, Dwarf_Die scopes[RTK_MAX_SCOPE_DEPTH]);

/* Follows a reference from an entry, or from the entries that it is a copy of. */
bool rtk_dwarf_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target);

/* With its class and namespace, or null. */
const char *rtk_dwarf_function_name(rtk_debug_info *info, Dwarf_Die *function);

/* A name without its template arguments, after `scope` unless that is null. */
const char *rtk_dwarf_plain_name(rtk_debug_info *info, const char *scope, const char *name);

/* ---- variables_linux.c, or variables_none.c ---- */

/* False unless the variable is a global or a static one. */
bool rtk_dwarf_fixed_address(Dwarf_Die *variable, uint64_t *address);

#endif
