#include "replay/symbols/build_id.h"

#include "support/list.h"
#include "support/os/files.h"

#ifdef __linux__
#include <elfutils/libdwelf.h>
#include <fcntl.h>
#include <gelf.h>
#endif
#ifndef _WIN32
#include <unistd.h>
#endif

typedef struct debug_file {
    const char *id;
    const char *path;
} debug_file;

static RTK_LIST(debug_file) debug_files;

#ifdef __linux__

/* A debug file has the headers of its program but none of its code, and a library no interpreter.
 */
static void read_elf(rtk_build_identity *identity, Elf *elf, const char *path)
{
    const void *id = NULL;
    const ssize_t size = dwelf_elf_gnu_build_id(elf, &id);
    for (ssize_t i = 0; i < size && 2 * size < RTK_BUILD_ID_SIZE; i++) {
        snprintf(identity->id + 2 * i, sizeof "00", "%02x", ((const uint8_t *)id)[i]);
    }
    size_t names = 0;
    bool has_code = false;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        has_code |= name != NULL && strcmp(name, ".text") == 0 && header.sh_type != SHT_NOBITS;
        identity->has_debug_info |= name != NULL && strcmp(name, ".debug_info") == 0;
    }
    identity->is_program &= has_code && strstr(rtk_base_name(path), ".so") == NULL;
}

#endif

void rtk_build_identity_read(rtk_build_identity *identity, const char *path)
{
    *identity = (rtk_build_identity){0};
#ifdef _WIN32
    const char *extension = strrchr(path, '.');
    identity->is_program = extension != NULL && _stricmp(extension, ".exe") == 0;
#else
    identity->is_program = access(path, X_OK) == 0;
#endif
#ifdef __linux__
    elf_version(EV_CURRENT);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    Elf *elf = file >= 0 ? elf_begin(file, ELF_C_READ_MMAP, NULL) : NULL;
    if (elf != NULL && elf_kind(elf) == ELF_K_ELF) {
        read_elf(identity, elf, path);
    }
    elf_end(elf);
    if (file >= 0) {
        close(file);
    }
#endif
}

bool rtk_debug_files_add(const char *id, const char *path)
{
    return RTK_LIST_ADD(&debug_files, (debug_file){id, path});
}

const char *rtk_debug_files_find(const char *id)
{
    for (size_t i = 0; *id != '\0' && i < debug_files.count; i++) {
        if (strcmp(debug_files.items[i].id, id) == 0) {
            return debug_files.items[i].path;
        }
    }
    return NULL;
}

void rtk_debug_files_forget(void)
{
    rtk_release(NULL, debug_files.items);
    memset(&debug_files, 0, sizeof debug_files);
}
