/* The table of files in the header of a unit's line program (DWARF 5, section 6.2.4). */
#include "replay/symbols/portable/units.h"

#ifndef __linux__

#include "support/os/files.h"
#include "support/text/escape.h"

enum { CONTENT_PATH = 1, CONTENT_FOLDER = 2, MAX_CONTENTS = 16 };

typedef struct file_table {
    Dwarf_CU *unit;
    rtk_cursor header;
    RTK_LIST(const char *) folders;
} file_table;

static void add_path(file_table *table, bool is_file, const char *name, uint64_t folder_index)
{
    const char *folder =
        is_file && folder_index < table->folders.count ? table->folders.items[folder_index] : NULL;
    if (name != NULL && folder != NULL && !rtk_path_is_absolute(name)) {
        rtk_buffer path = {0};
        rtk_put_format(&path, "%s/%s", folder, name);
        name =
            path.failed ? NULL : rtk_arena_copy(&table->unit->dwarf->arena, path.data, path.size);
        rtk_buffer_free(&path);
    }
    if (is_file ? !RTK_LIST_ADD(&table->unit->files, name) : !RTK_LIST_ADD(&table->folders, name)) {
        rtk_cursor_fail(&table->header);
    }
}

/* Before DWARF 5 both lists count from 1, and end with an empty name. */
static void read_old_list(file_table *table, bool is_file)
{
    rtk_cursor *header = &table->header;
    add_path(table, is_file, NULL, 0);
    for (const char *name = NULL; *(name = rtk_get_text(header, header->left)) != '\0';) {
        add_path(table, is_file, name, is_file ? rtk_get_leb128(header, false) : 0);
        if (is_file) {
            rtk_get_leb128(header, false); /* its time and size */
            rtk_get_leb128(header, false);
        }
    }
}

static void read_list(file_table *table, bool is_file)
{
    rtk_cursor *header = &table->header;
    uint64_t contents[MAX_CONTENTS];
    uint64_t forms[MAX_CONTENTS];
    const uint32_t content_count = rtk_get_count(header, MAX_CONTENTS);
    for (uint32_t i = 0; i < content_count; i++) {
        contents[i] = rtk_get_leb128(header, false);
        forms[i] = rtk_get_leb128(header, false);
    }
    for (uint64_t left = rtk_get_leb128(header, false); left > 0 && left <= header->left; left--) {
        const char *name = NULL;
        uint64_t folder = 0;
        for (uint32_t i = 0; i < content_count; i++) {
            Dwarf_Attribute value = rtk_dwarf_get_value(header, table->unit, forms[i]);
            name = contents[i] == CONTENT_PATH ? dwarf_formstring(&value) : name;
            folder = contents[i] == CONTENT_FOLDER ? value.value : folder;
        }
        add_path(table, is_file, name, folder);
    }
}

static void read_files(Dwarf_CU *unit)
{
    uint8_t offset_size = 0;
    rtk_cursor section = rtk_cursor_at(unit->dwarf->sections[RTK_DEBUG_LINE],
                                       rtk_dwarf_unit_number(unit, DW_AT_stmt_list));
    file_table table = {.unit = unit, .header = rtk_get_dwarf_unit(&section, &offset_size)};
    const uint64_t version = rtk_get_fixed(&table.header, 2);
    /* The sizes, the header's length, and the numbers of the line program. */
    rtk_get_bytes(&table.header, (version >= 5 ? 2U : 0U) + offset_size + (version >= 4 ? 5U : 4U));
    rtk_get_bytes(&table.header, rtk_get_u8(&table.header) - 1U);
    (version >= 5 ? read_list : read_old_list)(&table, false);
    (version >= 5 ? read_list : read_old_list)(&table, true);
    rtk_release(NULL, (void *)table.folders.items);
}

int dwarf_getsrcfiles(Dwarf_Die *unit, Dwarf_Files **files, size_t *count)
{
    if (unit->cu->files.count == 0) {
        read_files(unit->cu);
    }
    *files = unit->cu;
    *count = unit->cu->files.count;
    return 0;
}

const char *dwarf_filesrc(Dwarf_Files *files, size_t index, void *time, void *size)
{
    (void)time, (void)size;
    return index < files->files.count ? files->files.items[index] : NULL;
}

#endif
