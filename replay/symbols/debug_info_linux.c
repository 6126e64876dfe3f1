/* Opens a program's file and its debug file through libdw, and finds its compilation units. */
#include "replay/symbols/dwarf_linux.h"

#ifdef __linux__

#include "replay/symbols/build_id.h"
#include "support/os/files.h"
#include "support/text/escape.h"

#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

enum { COMPRESSED_BY_ZSTD = 2 };

static int open_by_build_id(Dwfl_Module *module)
{
    const unsigned char *id = NULL;
    GElf_Addr ignored = 0;
    const int size = dwfl_module_build_id(module, &id, &ignored);
    if (size <= 0) {
        return -1;
    }
    rtk_buffer digits = {0};
    rtk_buffer path = {0};
    for (int i = 0; i < size; i++) {
        rtk_put_format(&digits, "%02x", id[i]);
    }
    const char *hex = rtk_buffer_string(&digits);
    if (rtk_debug_files_find(hex) != NULL) {
        rtk_put_string(&path, rtk_debug_files_find(hex));
    } else if (!digits.failed) {
        rtk_put_format(&path, "/usr/lib/debug/.build-id/%.2s/%s.debug", hex, hex + 2);
    }
    const int file = open(rtk_buffer_string(&path), O_RDONLY | O_CLOEXEC);
    rtk_buffer_free(&digits);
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
    const rtk_debug_info *info = *user;
    (void)name;
    (void)base;
    (void)found_name;
    /* A link with no checksum is to a file shared through dwz, which libdw then opens by its path.
     */
    if (info->symbols_only || (link && sum == 0)) {
        return -1;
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

rtk_debug_info *rtk_debug_info_open(const char *path, bool symbols_only)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    if (rtk_path_kind_of(path) != RTK_PATH_FILE) {
        return NULL;
    }
    rtk_debug_info *info = rtk_allocate(NULL, sizeof *info);
    if (info && (info->session = dwfl_begin(&callbacks)) != NULL) {
        info->module = dwfl_report_elf(info->session, path, path, -1, 0, true);
        dwfl_report_end(info->session, NULL, NULL);
    }
    if (!info || !info->module) {
        rtk_debug_info_close(info);
        return NULL;
    }
    void **user = NULL;
    dwfl_module_info(info->module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
    *user = info;
    info->symbols_only = symbols_only;
    return info;
}

void rtk_debug_info_close(rtk_debug_info *info)
{
    if (!info) {
        return;
    }
    for (size_t i = 0; i < info->units.count; i++) {
        const rtk_unit *unit = &info->units.items[i];
        rtk_release(NULL, unit->rows.items);
        rtk_release(NULL, unit->files.items);
        rtk_release(NULL, unit->functions.items);
        rtk_release(NULL, unit->scopes.items);
        rtk_release(NULL, unit->globals.items);
    }
    rtk_release(NULL, info->units.items);
    rtk_release(NULL, info->unit_ranges.items);
    rtk_release(NULL, info->symbols.items);
    rtk_release(NULL, info->imports.items);
    rtk_release(NULL, info->by_name.items);
    rtk_arena_free(&info->arena);
    dwfl_end(info->session);
    rtk_release(NULL, info);
}

/* GNU ld leaves 0, or 1 in a list of ranges; lld may leave the highest addresses. */
bool rtk_dwarf_is_dropped(uint64_t address)
{
    return address <= 1 || address >= UINT64_MAX - 1;
}

void rtk_code_ranges_add(rtk_code_ranges *ranges, Dwarf_Die *die, size_t owner)
{
    Dwarf_Addr base = 0;
    rtk_code_range range = {.owner = owner};
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &range.start, &range.end)) > 0;) {
        if (!rtk_dwarf_is_dropped(range.start) && range.start < range.end &&
            RTK_LIST_GROW(ranges)) {
            ranges->items[ranges->count++] = range;
        }
    }
}

/* Units that share an inline function each claim it, and the linker kept the first one's code. */
static int by_start(const void *one, const void *other)
{
    const rtk_code_range *ranges[2] = {one, other};
    if (ranges[0]->start != ranges[1]->start) {
        return ranges[0]->start < ranges[1]->start ? -1 : 1;
    }
    return (ranges[0]->owner < ranges[1]->owner) - (ranges[0]->owner > ranges[1]->owner);
}

void rtk_code_ranges_sort(rtk_code_ranges *ranges)
{
    if (ranges->count > 0) {
        qsort(ranges->items, ranges->count, sizeof *ranges->items, by_start);
    }
}

rtk_code_range *rtk_code_ranges_find(const rtk_code_ranges *ranges, uint64_t offset)
{
    const size_t count = RTK_COUNT_UP_TO(ranges, start, offset);
    return count > 0 && offset < ranges->items[count - 1].end ? &ranges->items[count - 1] : NULL;
}

void rtk_dwarf_read_units(rtk_debug_info *info)
{
    if (info->has_units || info->symbols_only) {
        return;
    }
    info->has_units = true;
    info->dwarf = dwfl_module_getdwarf(info->module, &info->bias);
    Dwarf_CU *next = NULL;
    uint8_t type = 0;
    rtk_unit unit = {0};
    while (info->dwarf &&
           dwarf_get_units(info->dwarf, next, &next, NULL, &type, &unit.skeleton, NULL) == 0) {
        if (type != DW_UT_type && type != DW_UT_split_type && RTK_LIST_GROW(&info->units)) {
            info->units.items[info->units.count++] = unit;
            rtk_code_ranges_add(&info->unit_ranges, &unit.skeleton, info->units.count - 1);
        }
    }
    rtk_code_ranges_sort(&info->unit_ranges);
}

rtk_unit *rtk_dwarf_unit_of(rtk_debug_info *info, Dwarf_Die *die)
{
    for (size_t i = 0; i < info->units.count; i++) {
        rtk_unit *unit = &info->units.items[i];
        if (unit->skeleton.cu == die->cu || unit->whole.cu == die->cu) {
            return unit;
        }
    }
    return NULL;
}

rtk_unit *rtk_dwarf_unit_at(rtk_debug_info *info, uint64_t offset)
{
    if (!info) {
        return NULL;
    }
    rtk_dwarf_read_units(info);
    const rtk_code_range *range = rtk_code_ranges_find(&info->unit_ranges, offset - info->bias);
    return range ? &info->units.items[range->owner] : NULL;
}

const char *rtk_debug_info_producer(rtk_debug_info *info, uint64_t offset)
{
    Dwarf_Attribute attribute;
    rtk_unit *unit = rtk_dwarf_unit_at(info, offset);
    if (!unit) {
        return NULL;
    }
    rtk_unit_read_scopes(unit);
    return dwarf_formstring(dwarf_attr(&unit->whole, DW_AT_producer, &attribute));
}

const char *rtk_debug_info_obstacle(rtk_debug_info *info)
{
    GElf_Addr bias = 0;
    Elf *elf = info && !dwfl_module_getdwarf(info->module, &bias)
                   ? dwfl_module_getelf(info->module, &bias)
                   : NULL;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Chdr header;
        if (gelf_getchdr(section, &header) && header.ch_type == COMPRESSED_BY_ZSTD) {
            return "the debug information is compressed with zstd, which this libdw cannot read. "
                   "Link with --compress-debug-sections=zlib, or run objcopy "
                   "--decompress-debug-sections on it";
        }
    }
    return NULL;
}

#endif
