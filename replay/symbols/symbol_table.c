/* A file's symbols, sorted by offset and by name. */
#include "replay/symbols/dwarf.h"

#include "record/base/hash.h"

#include <stdlib.h>

/* gcc names a function's static variable "count.0", and clang "function.count". Both add suffixes
 * to the names of clones, such as ".isra.0". */
static uint64_t hash_name(const char *name, bool is_function)
{
    const char *dot = strchr(name, '.');
    if (!is_function && dot && dot != name && (dot[1] < '0' || dot[1] > '9')) {
        name = dot + 1;
    }
    return rtk_hash_bytes(name, strcspn(name, ".@"));
}

rtk_symbol rtk_symbol_of(const char *name, uint64_t offset, uint64_t size, bool is_function)
{
    return (rtk_symbol){.name = name,
                        .offset = offset,
                        .size = size,
                        .name_hash = hash_name(name, is_function),
                        .is_function = is_function,
                        .is_clone = is_function && strchr(name, '.') != NULL,
                        .is_cold = is_function && strstr(name, ".cold") != NULL};
}

/* Of aliases, the plainest name comes last, where a search finds it. */
static int by_offset(const void *one, const void *other)
{
    const rtk_symbol *symbols[2] = {one, other};
    if (symbols[0]->offset != symbols[1]->offset) {
        return symbols[0]->offset < symbols[1]->offset ? -1 : 1;
    }
    const int underscores = (int)strspn(symbols[1]->name, "_") - (int)strspn(symbols[0]->name, "_");
    return underscores != 0 ? underscores : strcmp(symbols[1]->name, symbols[0]->name);
}

static void sort(rtk_symbol_list *symbols)
{
    if (symbols->count > 0) {
        qsort(symbols->items, symbols->count, sizeof *symbols->items, by_offset);
    }
}

static void add_function(void *user, const char *name, uint64_t offset, uint64_t size)
{
    rtk_debug_info *info = user;
    const char *copy = rtk_arena_copy(&info->arena, name, strlen(name));
    if (copy && RTK_LIST_GROW(&info->symbols)) {
        info->symbols.items[info->symbols.count++] = rtk_symbol_of(copy, offset, size, true);
    }
}

static void read_symbols(rtk_debug_info *info)
{
    if (info->has_symbols) {
        return;
    }
    info->has_symbols = true;
    rtk_libdw_read_symbols(info);
    rtk_image_functions(&info->image, add_function, info);
    sort(&info->symbols);
    sort(&info->imports);
}

const rtk_symbol *rtk_debug_info_symbol(rtk_debug_info *info, uint64_t offset)
{
    if (!info) {
        return NULL;
    }
    read_symbols(info);
    const size_t count = RTK_COUNT_UP_TO(&info->symbols, offset, offset);
    const rtk_symbol *symbol = count > 0 ? &info->symbols.items[count - 1] : NULL;
    return symbol && offset - symbol->offset < symbol->size ? symbol : NULL;
}

const rtk_symbol *rtk_debug_info_import(rtk_debug_info *info, uint64_t offset)
{
    if (!info) {
        return NULL;
    }
    read_symbols(info);
    const size_t count = RTK_COUNT_UP_TO(&info->imports, offset, offset);
    return count > 0 && info->imports.items[count - 1].offset == offset
               ? &info->imports.items[count - 1]
               : NULL;
}

static int by_name(const void *one, const void *other)
{
    const rtk_symbol_name *names[2] = {one, other};
    if (names[0]->hash != names[1]->hash) {
        return names[0]->hash < names[1]->hash ? -1 : 1;
    }
    return (names[0]->symbol > names[1]->symbol) - (names[0]->symbol < names[1]->symbol);
}

/* The symbols of one name and size, in the order of their offsets. Returns how many there are. */
static size_t find_namesakes(rtk_debug_info *info, const rtk_symbol *like,
                             const rtk_symbol_name **first)
{
    read_symbols(info);
    if (info->by_name.count == 0) {
        for (size_t i = 0; i < info->symbols.count && RTK_LIST_GROW(&info->by_name); i++) {
            const rtk_symbol *symbol = &info->symbols.items[i];
            const uint64_t hash = symbol->name_hash + (symbol->is_function ? 0 : symbol->size);
            info->by_name.items[info->by_name.count++] = (rtk_symbol_name){hash, symbol};
        }
        if (info->by_name.count > 0) {
            qsort(info->by_name.items, info->by_name.count, sizeof *info->by_name.items, by_name);
        }
    }
    const uint64_t hash = like->name_hash + (like->is_function ? 0 : like->size);
    const size_t start = RTK_COUNT_UP_TO(&info->by_name, hash, hash - 1);
    const size_t count = RTK_COUNT_UP_TO(&info->by_name, hash, hash) - start;
    *first = count > 0 ? &info->by_name.items[start] : NULL;
    return count;
}

/* Static variables of one name lie in the order in which their files were linked. */
const rtk_symbol *rtk_debug_info_counterpart(rtk_debug_info *info, rtk_debug_info *other,
                                             const rtk_symbol *others)
{
    const rtk_symbol_name *ours = NULL;
    const rtk_symbol_name *theirs = NULL;
    const size_t count = info && other ? find_namesakes(info, others, &ours) : 0;
    if (count == 0 || find_namesakes(other, others, &theirs) != count) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        if (theirs[i].symbol == others) {
            return ours[i].symbol;
        }
    }
    return NULL;
}

const char *rtk_debug_info_demangle(rtk_debug_info *info, const rtk_symbol *symbol)
{
    const char *plain = rtk_arena_copy(&info->arena, symbol->name, strcspn(symbol->name, ".@"));
    char *demangled = plain ? rtk_demangle(plain) : NULL;
    const char *copy = demangled ? rtk_dwarf_plain_name(info, NULL, demangled) : plain;
    free(demangled);
    return copy ? copy : symbol->name;
}
