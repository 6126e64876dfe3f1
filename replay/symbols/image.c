#include "replay/symbols/image.h"

#include "replay/symbols/numbers.h"
#include "support/os/files.h"

#include <stdlib.h>

/* Offsets and sizes from the PE format's specification. */
enum {
    PE_HEADER_POINTER = 0x3c,
    PE_SECTION_COUNT = 6,
    PE_SYMBOL_TABLE = 12,
    PE_SYMBOL_COUNT = 16,
    PE_OPTIONAL_SIZE = 20,
    PE_OPTIONAL = 24,
    PE_MAGIC_64 = 0x20b,
    PE_IMAGE_BASE = PE_OPTIONAL + 24,
    PE_DEBUG_DIRECTORY = PE_OPTIONAL + 112 + 6 * 8,
    PE_NAME_SIZE = 8,
    PE_SECTION_SIZE = 40,
    PE_SECTION_LENGTH = 8,
    PE_SECTION_ADDRESS = 12,
    PE_SECTION_STORED = 20,
    PE_SYMBOL_SIZE = 18,
    PE_SYMBOL_VALUE = 8,
    PE_SYMBOL_SECTION = 12,
    PE_SYMBOL_TYPE = 14,
    PE_SYMBOL_EXTRAS = 17,
    PE_FUNCTION = 0x20,
    PE_DEBUG_ENTRY_SIZE = 28,
    PE_DEBUG_TYPE = 12,
    PE_DEBUG_STORED = 24,
    PE_CODEVIEW = 2,
    PE_CODEVIEW_PATH = 24
};

/* And from ELF's. */
enum {
    ELF_SECTION_TABLE = 0x28,
    ELF_SECTION_COUNT = 0x3c,
    ELF_SECTION_NAMES = 0x3e,
    ELF_SECTION_SIZE = 64,
    ELF_SECTION_TYPE = 4,
    ELF_SECTION_FLAGS = 8,
    ELF_SECTION_STORED = 24,
    ELF_SECTION_LENGTH = 32,
    ELF_SECTION_LINK = 40,
    ELF_SYMTAB = 2,
    ELF_COMPRESSED = 0x800,
    ELF_SYMBOL_SIZE = 24,
    ELF_SYMBOL_INFO = 4,
    ELF_SYMBOL_VALUE = 8,
    ELF_SYMBOL_LENGTH = 16,
    ELF_FUNCTION = 2
};

const char *const rtk_debug_section_names[RTK_DEBUG_SECTIONS] = {
    [RTK_DEBUG_INFO] = ".debug_info",        [RTK_DEBUG_ABBREV] = ".debug_abbrev",
    [RTK_DEBUG_LINE] = ".debug_line",        [RTK_DEBUG_LINE_STR] = ".debug_line_str",
    [RTK_DEBUG_STR] = ".debug_str",          [RTK_DEBUG_STR_OFFSETS] = ".debug_str_offsets",
    [RTK_DEBUG_ADDR] = ".debug_addr",        [RTK_DEBUG_RANGES] = ".debug_ranges",
    [RTK_DEBUG_RNGLISTS] = ".debug_rnglists"};

static void keep_section(rtk_image *image, const char *name, rtk_span bytes, bool is_compressed)
{
    for (size_t i = 0; name != NULL && i < RTK_DEBUG_SECTIONS; i++) {
        if (strcmp(name, rtk_debug_section_names[i]) == 0) {
            image->sections[i] = is_compressed ? (rtk_span){NULL, 0} : bytes;
            image->is_compressed |= is_compressed;
        }
    }
}

static rtk_span entry_of(rtk_span table, uint64_t index, size_t size)
{
    return rtk_span_within(table, index * size, size);
}

/* mingw's linker stores a build id as a CodeView record with no path. */
static bool directory_names_pdb(const rtk_image *image, rtk_span directory)
{
    bool names_pdb = false;
    for (size_t i = 0; i < directory.size / PE_DEBUG_ENTRY_SIZE; i++) {
        const rtk_span entry = entry_of(directory, i, PE_DEBUG_ENTRY_SIZE);
        const uint64_t record = rtk_fixed_at(entry, PE_DEBUG_STORED, 4);
        names_pdb |= rtk_fixed_at(entry, PE_DEBUG_TYPE, 4) == PE_CODEVIEW &&
                     rtk_fixed_at(image->bytes, record + PE_CODEVIEW_PATH, 1) != 0;
    }
    return names_pdb;
}

/* A long name is a slash, and its offset among the symbols' names in decimal. */
static void read_pe_section(rtk_image *image, rtk_span section, uint64_t header)
{
    char name[PE_NAME_SIZE + 1] = "";
    memcpy(name, section.data, PE_NAME_SIZE);
    const rtk_span bytes =
        rtk_span_within(image->bytes, rtk_fixed_at(section, PE_SECTION_STORED, 4),
                        rtk_fixed_at(section, PE_SECTION_LENGTH, 4));
    if (name[0] == '/') {
        keep_section(image, rtk_text_at(image->symbol_names, strtoul(name + 1, NULL, 10)), bytes,
                     false);
    }
    const uint64_t directory = rtk_fixed_at(image->bytes, header + PE_DEBUG_DIRECTORY, 4) -
                               rtk_fixed_at(section, PE_SECTION_ADDRESS, 4);
    const uint64_t size = rtk_fixed_at(image->bytes, header + PE_DEBUG_DIRECTORY + 4, 4);
    image->names_pdb |= directory_names_pdb(image, rtk_span_within(bytes, directory, size));
}

static bool read_pe(rtk_image *image)
{
    const rtk_span file = image->bytes;
    const uint64_t header = rtk_fixed_at(file, PE_HEADER_POINTER, 4);
    if (!rtk_span_equal(rtk_span_within(file, header, 4), (rtk_span){(const uint8_t *)"PE\0", 4}) ||
        rtk_fixed_at(file, header + PE_OPTIONAL, 2) != PE_MAGIC_64) {
        return false;
    }
    const uint64_t symbols = rtk_fixed_at(file, header + PE_SYMBOL_TABLE, 4);
    const uint64_t symbols_size = rtk_fixed_at(file, header + PE_SYMBOL_COUNT, 4) * PE_SYMBOL_SIZE;
    image->is_pe = true;
    image->base = rtk_fixed_at(file, header + PE_IMAGE_BASE, 8);
    image->symbol_table = rtk_span_within(file, symbols, symbols_size);
    image->symbol_names = rtk_span_within(file, symbols + symbols_size,
                                          rtk_fixed_at(file, symbols + symbols_size, 4));
    image->section_table = rtk_span_within(
        file, header + PE_OPTIONAL + rtk_fixed_at(file, header + PE_OPTIONAL_SIZE, 2),
        rtk_fixed_at(file, header + PE_SECTION_COUNT, 2) * PE_SECTION_SIZE);
    for (size_t i = 0; i < image->section_table.size / PE_SECTION_SIZE; i++) {
        read_pe_section(image, entry_of(image->section_table, i, PE_SECTION_SIZE), header);
    }
    return true;
}

static rtk_span elf_section(const rtk_image *image, uint64_t index)
{
    const rtk_span section = entry_of(image->section_table, index, ELF_SECTION_SIZE);
    return rtk_span_within(image->bytes, rtk_fixed_at(section, ELF_SECTION_STORED, 8),
                           rtk_fixed_at(section, ELF_SECTION_LENGTH, 8));
}

static bool read_elf(rtk_image *image)
{
    static const uint8_t start[] = {0x7f, 'E', 'L', 'F', 2, 1}; /* 64 bits, little-endian */
    const rtk_span file = image->bytes;
    if (!rtk_span_equal(rtk_span_within(file, 0, sizeof start), (rtk_span){start, sizeof start})) {
        return false;
    }
    image->section_table =
        rtk_span_within(file, rtk_fixed_at(file, ELF_SECTION_TABLE, 8),
                        rtk_fixed_at(file, ELF_SECTION_COUNT, 2) * ELF_SECTION_SIZE);
    const rtk_span names = elf_section(image, rtk_fixed_at(file, ELF_SECTION_NAMES, 2));
    for (size_t i = 0; i < image->section_table.size / ELF_SECTION_SIZE; i++) {
        const rtk_span section = entry_of(image->section_table, i, ELF_SECTION_SIZE);
        keep_section(image, rtk_text_at(names, rtk_fixed_at(section, 0, 4)), elf_section(image, i),
                     (rtk_fixed_at(section, ELF_SECTION_FLAGS, 8) & ELF_COMPRESSED) != 0);
        if (rtk_fixed_at(section, ELF_SECTION_TYPE, 4) == ELF_SYMTAB) {
            image->symbol_table = elf_section(image, i);
            image->symbol_names = elf_section(image, rtk_fixed_at(section, ELF_SECTION_LINK, 4));
        }
    }
    return true;
}

bool rtk_image_open(rtk_image *image, const char *path)
{
    rtk_error ignored;
    *image = (rtk_image){0};
    return rtk_file_map(path, &image->bytes, &ignored) && (read_elf(image) || read_pe(image));
}

void rtk_image_close(rtk_image *image)
{
    rtk_file_unmap(image->bytes);
    *image = (rtk_image){0};
}

/* A symbol has no size, and its name is either in place or, after four zeros, at an offset. */
static void list_pe_functions(const rtk_image *image, rtk_function_handler *handler, void *user)
{
    for (uint64_t i = 0; i < image->symbol_table.size / PE_SYMBOL_SIZE; i++) {
        const rtk_span symbol = entry_of(image->symbol_table, i, PE_SYMBOL_SIZE);
        const rtk_span section = entry_of(
            image->section_table, rtk_fixed_at(symbol, PE_SYMBOL_SECTION, 2) - 1, PE_SECTION_SIZE);
        const uint64_t value = rtk_fixed_at(symbol, PE_SYMBOL_VALUE, 4);
        const uint64_t length = rtk_fixed_at(section, PE_SECTION_LENGTH, 4);
        char in_place[PE_NAME_SIZE + 1] = "";
        memcpy(in_place, symbol.data, PE_NAME_SIZE);
        const char *name = in_place[0] != '\0'
                               ? in_place
                               : rtk_text_at(image->symbol_names, rtk_fixed_at(symbol, 4, 4));
        if (name != NULL && value < length &&
            rtk_fixed_at(symbol, PE_SYMBOL_TYPE, 2) == PE_FUNCTION) {
            handler(user, name, rtk_fixed_at(section, PE_SECTION_ADDRESS, 4) + value,
                    length - value);
        }
        i += rtk_fixed_at(symbol, PE_SYMBOL_EXTRAS, 1);
    }
}

void rtk_image_functions(const rtk_image *image, rtk_function_handler *handler, void *user)
{
    if (image->is_pe) {
        list_pe_functions(image, handler, user);
        return;
    }
    for (uint64_t i = 0; i < image->symbol_table.size / ELF_SYMBOL_SIZE; i++) {
        const rtk_span symbol = entry_of(image->symbol_table, i, ELF_SYMBOL_SIZE);
        const char *name = rtk_text_at(image->symbol_names, rtk_fixed_at(symbol, 0, 4));
        const uint64_t size = rtk_fixed_at(symbol, ELF_SYMBOL_LENGTH, 8);
        if (name != NULL && size > 0 &&
            (rtk_fixed_at(symbol, ELF_SYMBOL_INFO, 1) & 0xf) == ELF_FUNCTION) {
            handler(user, name, rtk_fixed_at(symbol, ELF_SYMBOL_VALUE, 8), size);
        }
    }
}
