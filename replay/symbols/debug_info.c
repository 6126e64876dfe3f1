/* Opens a program's file, and finds its compilation units. */
#include "replay/symbols/dwarf.h"

#include "support/os/files.h"
#include "support/text/escape.h"

#include <stdlib.h>

rtk_debug_info *rtk_debug_info_open(const char *path, bool symbols_only)
{
    rtk_debug_info *info =
        rtk_path_kind_of(path) == RTK_PATH_FILE ? rtk_allocate(NULL, sizeof *info) : NULL;
    if (!info || (!rtk_libdw_open(info, path) && !rtk_image_open(&info->image, path))) {
        rtk_debug_info_close(info);
        return NULL;
    }
    info->symbols_only = symbols_only;
    info->bias -= info->image.base;
    if (info->image.names_pdb && !symbols_only) {
        info->pdb = rtk_pdb_open(path, &info->obstacle);
    }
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
    rtk_libdw_close(info);
    rtk_pdb_close(info->pdb);
    rtk_image_close(&info->image);
    rtk_release(NULL, info);
}

/* A path of Windows may have either separator. */
const char *rtk_source_path(rtk_debug_info *info, const char *folder, const char *file)
{
    rtk_buffer joined = {0};
    if (folder && rtk_path_is_absolute(folder) && !rtk_path_is_absolute(file)) {
        rtk_put_format(&joined, "%s/", folder);
    }
    rtk_put_string(&joined, file);
    for (size_t i = 0; info->image.is_pe && i < joined.size; i++) {
        joined.data[i] = joined.data[i] == '\\' ? '/' : joined.data[i];
    }
    const char *path =
        joined.failed ? NULL : rtk_arena_copy(&info->arena, joined.data, joined.size);
    rtk_buffer_free(&joined);
    return path;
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
    rtk_libdw_begin(info);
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
    if (!info) {
        return NULL;
    }
    rtk_dwarf_read_units(info);
    return info->obstacle;
}
