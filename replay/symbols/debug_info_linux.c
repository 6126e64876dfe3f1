/* Opens a program's file and its debug file through libdw. */
#include "replay/symbols/dwarf.h"

#ifdef __linux__

#include "record/base/limits.h"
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

bool rtk_libdw_open(rtk_debug_info *info, const char *path)
{
    static const Dwfl_Callbacks callbacks = {.find_debuginfo = find_debug_file};
    info->session = dwfl_begin(&callbacks);
    if (info->session) {
        info->module = dwfl_report_elf(info->session, path, path, -1, 0, true);
        dwfl_report_end(info->session, NULL, NULL);
    }
    if (info->module) {
        void **user = NULL;
        dwfl_module_info(info->module, &user, NULL, NULL, NULL, NULL, NULL, NULL);
        *user = info;
    }
    return info->module != NULL;
}

void rtk_libdw_close(rtk_debug_info *info)
{
    dwarf_end(info->module ? NULL : info->dwarf);
    elf_end(info->wrapper);
    rtk_buffer_free(&info->wrapper_bytes);
    dwfl_end(info->session);
}

static rtk_span line_section(Dwarf *dwarf)
{
    Elf *elf = dwarf_getelf(dwarf);
    size_t names = 0;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section)) != NULL;) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, names, header.sh_name) : NULL;
        const Elf_Data *data =
            name && (strcmp(name, ".debug_line") == 0 || strcmp(name, ".zdebug_line") == 0)
                ? elf_getdata(section, NULL)
                : NULL;
        if (data && data->d_buf) {
            return (rtk_span){data->d_buf, data->d_size};
        }
    }
    return (rtk_span){NULL, 0};
}

static const char *find_obstacle(Dwfl_Module *module)
{
    GElf_Addr bias = 0;
    Elf *elf = dwfl_module_getelf(module, &bias);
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

/* An ELF file that holds only an image's debug sections, and after them their names. */
static void put_wrapper(rtk_buffer *out, const rtk_image *image)
{
    enum { NAMES = RTK_DEBUG_SECTIONS + 1 };
    struct {
        Elf64_Ehdr file;
        Elf64_Shdr sections[NAMES + 1];
    } head = {.file = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB,
                                   EV_CURRENT},
                       .e_type = ET_EXEC,
                       .e_machine = EM_X86_64,
                       .e_version = EV_CURRENT,
                       .e_shoff = sizeof(Elf64_Ehdr),
                       .e_ehsize = sizeof(Elf64_Ehdr),
                       .e_shentsize = sizeof(Elf64_Shdr),
                       .e_shnum = NAMES + 1,
                       .e_shstrndx = NAMES}};
    uint64_t offset = sizeof head;
    uint32_t name = 1;
    for (size_t i = 0; i < RTK_DEBUG_SECTIONS; i++) {
        head.sections[i + 1] = (Elf64_Shdr){.sh_name = name,
                                            .sh_type = SHT_PROGBITS,
                                            .sh_offset = offset,
                                            .sh_size = image->sections[i].size};
        offset += image->sections[i].size;
        name += (uint32_t)strlen(rtk_debug_section_names[i]) + 1;
    }
    head.sections[NAMES] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = offset, .sh_size = name};
    rtk_put_bytes(out, &head, sizeof head);
    for (size_t i = 0; i < RTK_DEBUG_SECTIONS; i++) {
        rtk_put_bytes(out, image->sections[i].data, image->sections[i].size);
    }
    rtk_put_u8(out, 0);
    for (size_t i = 0; i < RTK_DEBUG_SECTIONS; i++) {
        rtk_put_text(out, rtk_debug_section_names[i], RTK_MAX_NAME);
    }
}

void rtk_libdw_begin(rtk_debug_info *info)
{
    if (info->module) {
        info->dwarf = dwfl_module_getdwarf(info->module, &info->bias);
        info->obstacle = info->dwarf ? NULL : find_obstacle(info->module);
    } else {
        rtk_buffer *bytes = &info->wrapper_bytes;
        put_wrapper(bytes, &info->image);
        info->wrapper = bytes->failed ? NULL : elf_memory((char *)bytes->data, bytes->size);
        info->dwarf = info->wrapper ? dwarf_begin_elf(info->wrapper, DWARF_C_READ, NULL) : NULL;
    }
    if (info->dwarf) {
        info->line_section = line_section(info->dwarf);
    }
}

#endif
