/* DWARF through libdw. */
#include "replay/symbols/debug_info.h"

#ifdef __linux__

#include "support/os/files.h"
#include "support/text/escape.h"

#include <dwarf.h>
#include <elfutils/libdwfl.h>
#include <fcntl.h>
#include <unistd.h>
#include <zlib.h>

enum { MAX_SCOPE_DEPTH = 128 };

struct rtk_debug_info {
    Dwfl *session;
    Dwfl_Module *module;
};

static int open_by_build_id(Dwfl_Module *module)
{
    const unsigned char *id = NULL;
    GElf_Addr ignored = 0;
    const int size = dwfl_module_build_id(module, &id, &ignored);
    rtk_buffer path = {0};
    rtk_put_string(&path, "/usr/lib/debug/.build-id/");
    for (int i = 0; i < size; i++) {
        rtk_put_format(&path, "%02x%s", id[i], i == 0 ? "/" : "");
    }
    rtk_put_string(&path, ".debug");
    const int file = size > 0 ? open(rtk_buffer_string(&path), O_RDONLY | O_CLOEXEC) : -1;
    rtk_buffer_free(&path);
    return file;
}

/* A debug file left from another build would give wrong lines. */
static bool has_checksum(int file, uint32_t wanted)
{
    unsigned char block[1 << 14];
    uLong sum = crc32(0, NULL, 0);
    ssize_t size = 0;
    for (off_t at = 0; (size = pread(file, block, sizeof block, at)) > 0; at += size) {
        sum = crc32(sum, block, (uInt)size);
    }
    return sum == wanted;
}

static int open_by_link(const char *program, const char *folder, const char *link, uint32_t sum)
{
    rtk_buffer path = {0};
    rtk_put_format(&path, "%.*s%s%s", (int)(rtk_base_name(program) - program), program, folder,
                   rtk_base_name(link));
    int file = open(rtk_buffer_string(&path), O_RDONLY | O_CLOEXEC);
    rtk_buffer_free(&path);
    if (file >= 0 && !has_checksum(file, sum)) {
        close(file);
        file = -1;
    }
    return file;
}

/* libdw's own search would ask a debuginfod server. */
static int find_debug_file(Dwfl_Module *module, void **user, const char *name, Dwarf_Addr base,
                           const char *program, const char *link, GElf_Word sum, char **found_name)
{
    (void)user;
    (void)name;
    (void)base;
    (void)found_name;
    if (link && sum == 0) {
        return -1; /* a file shared through dwz, which libdw then opens by its path */
    }
    int file = open_by_build_id(module);
    if (file < 0 && link && program) {
        file = open_by_link(program, "", link, sum);
    }
    if (file < 0 && link && program) {
        file = open_by_link(program, ".debug/", link, sum);
    }
    return file;
}

rtk_debug_info *rtk_debug_info_open(const rtk_module *module)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    if (rtk_path_kind_of(module->path) != RTK_PATH_FILE) {
        return NULL;
    }
    rtk_debug_info *info = rtk_allocate(NULL, sizeof *info);
    if (info && (info->session = dwfl_begin(&callbacks)) != NULL) {
        info->module =
            dwfl_report_elf(info->session, module->path, module->path, -1, module->bias, true);
        dwfl_report_end(info->session, NULL, NULL);
    }
    if (info && !info->module) {
        rtk_debug_info_close(info);
        return NULL;
    }
    return info;
}

void rtk_debug_info_close(rtk_debug_info *info)
{
    if (info) {
        dwfl_end(info->session);
        rtk_release(NULL, info);
    }
}

static const char *copy_text(rtk_arena *arena, const char *text)
{
    return text ? rtk_arena_copy(arena, text, strlen(text)) : NULL;
}

static const char *copy_path(rtk_arena *arena, Dwarf_Die *unit, const char *file)
{
    Dwarf_Attribute attribute;
    const char *folder = dwarf_formstring(dwarf_attr(unit, DW_AT_comp_dir, &attribute));
    if (!file || file[0] == '/' || !folder || folder[0] != '/') {
        return copy_text(arena, file);
    }
    rtk_buffer path = {0};
    rtk_put_format(&path, "%s/%s", folder, file);
    const char *copy = path.failed ? NULL : copy_text(arena, rtk_buffer_string(&path));
    rtk_buffer_free(&path);
    return copy;
}

/* clang writes no .debug_aranges, on which dwfl_module_addrdie relies. */
static Dwarf_Die *find_unit(Dwfl_Module *module, uint64_t address, Dwarf_Addr *bias)
{
    Dwarf_Die *unit = dwfl_module_addrdie(module, address, bias);
    if (unit && dwarf_haspc(unit, address - *bias) > 0) {
        return unit;
    }
    unit = NULL;
    while ((unit = dwfl_module_nextcu(module, unit, bias)) != NULL &&
           dwarf_haspc(unit, address - *bias) <= 0) {
    }
    return unit;
}

typedef struct scope_chain {
    Dwarf_Addr address;
    Dwarf_Die functions[RTK_MAX_INLINED]; /* outermost first */
    uint32_t count;
} scope_chain;

/* gcc can split a function and inline one part into the other, as if called from its first line. */
static bool is_split_off(scope_chain *chain, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Word called_at = 0;
    int declared_at = 0;
    const char *outer =
        chain->count > 0 ? dwarf_diename(&chain->functions[chain->count - 1]) : NULL;
    const char *inner = dwarf_diename(function);
    return outer && inner && strcmp(outer, inner) == 0 &&
           dwarf_formudata(dwarf_attr(function, DW_AT_call_line, &attribute), &called_at) == 0 &&
           dwarf_decl_line(function, &declared_at) == 0 && called_at == (Dwarf_Word)declared_at;
}

/* Every entry is searched, because C++ nests functions in namespaces, classes and other functions
 * whose own code lies elsewhere. */
static bool find_functions(scope_chain *chain, Dwarf_Die *parent, uint32_t depth)
{
    Dwarf_Die child;
    int status = depth < MAX_SCOPE_DEPTH ? dwarf_child(parent, &child) : 1;
    for (; status == 0; status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const bool holds = (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) &&
                           dwarf_haspc(&child, chain->address) > 0;
        if (holds && chain->count == RTK_MAX_INLINED) {
            memmove(chain->functions, chain->functions + 1, --chain->count * sizeof child);
        }
        if (holds && !is_split_off(chain, &child)) {
            chain->functions[chain->count++] = child;
        }
        if (find_functions(chain, &child, depth + 1) || holds) {
            return true;
        }
    }
    return false;
}

/* With -gsplit-dwarf the program keeps only the lines, and the functions are in a .dwo file. */
static Dwarf_Die whole_unit(Dwarf_Die *unit)
{
    Dwarf_Die split = {0};
    uint8_t type = 0;
    const bool is_split =
        dwarf_cu_info(unit->cu, NULL, &type, NULL, &split, NULL, NULL, NULL) == 0 &&
        type == DW_UT_skeleton && split.addr != NULL;
    return is_split ? split : *unit;
}

static void locate_address(rtk_call *call, Dwarf_Die *unit, Dwarf_Addr address, rtk_arena *arena)
{
    Dwarf_Line *row = dwarf_getsrc_die(unit, address);
    int line = 0;
    if (row && dwarf_lineno(row, &line) == 0) {
        call->file = copy_path(arena, unit, dwarf_linesrc(row, NULL, NULL));
        call->line = call->file ? line : 0;
    }
}

static void locate_caller(rtk_call *call, Dwarf_Die *unit, Dwarf_Die *inlined, rtk_arena *arena)
{
    Dwarf_Attribute attribute;
    Dwarf_Word file = 0;
    Dwarf_Word line = 0;
    Dwarf_Files *files = NULL;
    if (dwarf_formudata(dwarf_attr(inlined, DW_AT_call_file, &attribute), &file) == 0 &&
        dwarf_formudata(dwarf_attr(inlined, DW_AT_call_line, &attribute), &line) == 0 &&
        dwarf_getsrcfiles(unit, &files, NULL) == 0 && line <= INT32_MAX) {
        call->file = copy_path(arena, unit, dwarf_filesrc(files, (size_t)file, NULL, NULL));
        call->line = call->file ? (int32_t)line : 0;
    }
}

/* The nearest symbol is not the function unless it reaches the address. */
static const char *symbol_at(Dwfl_Module *module, uint64_t address)
{
    GElf_Off offset = 0;
    GElf_Sym symbol;
    const char *name = dwfl_module_addrinfo(module, address, &offset, &symbol, NULL, NULL, NULL);
    return name && offset < symbol.st_size ? name : NULL;
}

uint32_t rtk_debug_info_calls(rtk_debug_info *info, uint64_t address, rtk_arena *arena,
                              rtk_call calls[RTK_MAX_INLINED])
{
    Dwarf_Addr bias = 0;
    Dwarf_Die *unit = info ? find_unit(info->module, address, &bias) : NULL;
    scope_chain chain = {.address = address - bias};
    if (unit) {
        locate_address(&calls[0], unit, chain.address, arena);
        Dwarf_Die whole = whole_unit(unit);
        find_functions(&chain, &whole, 0);
    }
    for (uint32_t i = 0; i < chain.count; i++) {
        Dwarf_Die *function = &chain.functions[chain.count - 1 - i];
        calls[i].function = copy_text(arena, dwarf_diename(function));
        calls[i].inlined = dwarf_tag(function) == DW_TAG_inlined_subroutine;
        if (i + 1 < chain.count) {
            locate_caller(&calls[i + 1], unit, function, arena);
        }
    }
    const uint32_t count = chain.count > 0 ? chain.count : 1;
    if (info && !calls[count - 1].function) {
        calls[count - 1].function = copy_text(arena, symbol_at(info->module, address));
    }
    return count;
}

#endif
