/* A file's symbols, sorted by offset and by name, and the symbols that it imports. */
#include "replay/symbols/dwarf_linux.h"

#ifdef __linux__

#include "record/base/hash.h"

#include <libiberty/demangle.h>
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

static rtk_symbol symbol_of(const char *name, uint64_t offset, const GElf_Sym *entry)
{
    const bool is_function = GELF_ST_TYPE(entry->st_info) != STT_OBJECT;
    return (rtk_symbol){.name = name,
                        .offset = offset,
                        .size = entry->st_size,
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

static void read_imports(rtk_debug_info *info, Elf *elf, Elf_Scn *section, const GElf_Shdr *header)
{
    GElf_Shdr table_header;
    Elf_Scn *table = elf_getscn(elf, header->sh_link);
    Elf_Data *relocations = elf_getdata(section, NULL);
    Elf_Data *entries =
        table && gelf_getshdr(table, &table_header) ? elf_getdata(table, NULL) : NULL;
    GElf_Rela relocation;
    for (int i = 0; entries && relocations && gelf_getrela(relocations, i, &relocation); i++) {
        GElf_Sym entry;
        const int index = (int)GELF_R_SYM(relocation.r_info);
        const char *name = index != 0 && gelf_getsym(entries, index, &entry)
                               ? elf_strptr(elf, table_header.sh_link, entry.st_name)
                               : NULL;
        if (name && RTK_LIST_GROW(&info->imports)) {
            info->imports.items[info->imports.count++] =
                symbol_of(name, relocation.r_offset, &entry);
        }
    }
}

static void read_symbols(rtk_debug_info *info)
{
    if (info->has_symbols) {
        return;
    }
    info->has_symbols = true;
    const int count = dwfl_module_getsymtab(info->module);
    for (int i = 1; i < count; i++) {
        GElf_Sym entry;
        GElf_Addr offset = 0;
        GElf_Word section = SHN_UNDEF;
        const char *name =
            dwfl_module_getsym_info(info->module, i, &entry, &offset, &section, NULL, NULL);
        const bool is_placed =
            name && section != SHN_UNDEF && entry.st_size > 0 &&
            (GELF_ST_TYPE(entry.st_info) == STT_FUNC || GELF_ST_TYPE(entry.st_info) == STT_OBJECT);
        if (is_placed && RTK_LIST_GROW(&info->symbols)) {
            info->symbols.items[info->symbols.count++] = symbol_of(name, offset, &entry);
        }
    }
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(info->module, &bias);
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            (header.sh_flags & SHF_ALLOC) != 0) {
            read_imports(info, elf, section, &header);
        }
    }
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
    char *demangled = plain ? cplus_demangle_v3(plain, DMGL_NO_OPTS) : NULL;
    const char *copy = demangled ? rtk_dwarf_plain_name(info, NULL, demangled) : plain;
    free(demangled);
    return copy ? copy : symbol->name;
}

#endif
