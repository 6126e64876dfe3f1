/* Reads an ELF file's symbols, and those that it imports, through libdw. */
#include "replay/symbols/dwarf.h"

#ifdef __linux__

#include <libiberty/demangle.h>

static rtk_symbol symbol_of(const char *name, uint64_t offset, const GElf_Sym *entry)
{
    return rtk_symbol_of(name, offset, entry->st_size, GELF_ST_TYPE(entry->st_info) != STT_OBJECT);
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

void rtk_libdw_read_symbols(rtk_debug_info *info)
{
    const int count = info->module ? dwfl_module_getsymtab(info->module) : 0;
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
    Elf *elf = info->module ? dwfl_module_getelf(info->module, &bias) : NULL;
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == SHT_RELA &&
            (header.sh_flags & SHF_ALLOC) != 0) {
            read_imports(info, elf, section, &header);
        }
    }
}

char *rtk_demangle(const char *name)
{
    return cplus_demangle_v3(name, DMGL_NO_OPTS);
}

#endif
