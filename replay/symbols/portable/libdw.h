/* The part of libdw's interface that lines and functions need, for the systems that libdw does not
 * build on. It reads DWARF 2 to 5 from one little-endian file: no .dwo file, and none from dwz.
 * Each function does what libdw's of that name does, and accepts the null result of another. */
#ifndef RTK_PORTABLE_LIBDW_H
#define RTK_PORTABLE_LIBDW_H

#include "replay/symbols/image.h"

#include <stddef.h>

enum {
    DW_TAG_class_type = 0x02,
    DW_TAG_lexical_block = 0x0b,
    DW_TAG_structure_type = 0x13,
    DW_TAG_union_type = 0x17,
    DW_TAG_inlined_subroutine = 0x1d,
    DW_TAG_subprogram = 0x2e,
    DW_TAG_variable = 0x34,
    DW_TAG_namespace = 0x39
};

enum {
    DW_AT_sibling = 0x01,
    DW_AT_name = 0x03,
    DW_AT_stmt_list = 0x10,
    DW_AT_low_pc = 0x11,
    DW_AT_high_pc = 0x12,
    DW_AT_comp_dir = 0x1b,
    DW_AT_producer = 0x25,
    DW_AT_abstract_origin = 0x31,
    DW_AT_decl_line = 0x3b,
    DW_AT_specification = 0x47,
    DW_AT_ranges = 0x55,
    DW_AT_call_file = 0x58,
    DW_AT_call_line = 0x59,
    DW_AT_str_offsets_base = 0x72,
    DW_AT_addr_base = 0x73,
    DW_AT_rnglists_base = 0x74
};

enum {
    DW_UT_compile = 1,
    DW_UT_type = 2,
    DW_UT_partial = 3,
    DW_UT_skeleton = 4,
    DW_UT_split_type = 6
};

enum {
    DW_LNS_copy = 1,
    DW_LNS_advance_pc = 2,
    DW_LNS_advance_line = 3,
    DW_LNS_set_file = 4,
    DW_LNS_const_add_pc = 8,
    DW_LNS_fixed_advance_pc = 9,
    DW_LNE_end_sequence = 1,
    DW_LNE_set_address = 2
};

typedef uint64_t Dwarf_Addr;
typedef uint64_t Dwarf_Word;
typedef struct Dwarf Dwarf;
typedef struct Dwarf_CU Dwarf_CU;
typedef struct Dwarf_CU Dwarf_Files;

typedef struct Dwarf_Die {
    const uint8_t *addr;
    Dwarf_CU *cu;
} Dwarf_Die;

typedef struct Dwarf_Attribute {
    Dwarf_CU *cu;
    uint64_t form;
    uint64_t value;
    const char *text; /* if it lies in the entry itself */
} Dwarf_Attribute;

/* In place of dwarf_begin. The image must outlive the result, which is null without memory. */
Dwarf *rtk_dwarf_over(const rtk_image *image);
void dwarf_end(Dwarf *dwarf);

/* Of their last arguments, only the type and the unit's entry are filled in. */
int dwarf_get_units(Dwarf *dwarf, Dwarf_CU *unit, Dwarf_CU **next, void *version, uint8_t *type,
                    Dwarf_Die *entry, Dwarf_Die *split);
int dwarf_cu_info(Dwarf_CU *unit, void *version, uint8_t *type, Dwarf_Die *entry, Dwarf_Die *split,
                  void *id, void *address_size, void *offset_size);

int dwarf_tag(Dwarf_Die *die);
int dwarf_child(Dwarf_Die *die, Dwarf_Die *child);
int dwarf_siblingof(Dwarf_Die *die, Dwarf_Die *sibling);

Dwarf_Attribute *dwarf_attr(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);
Dwarf_Attribute *dwarf_attr_integrate(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute);
Dwarf_Die *dwarf_formref_die(Dwarf_Attribute *attribute, Dwarf_Die *die);
const char *dwarf_formstring(Dwarf_Attribute *attribute);
int dwarf_formudata(Dwarf_Attribute *attribute, Dwarf_Word *number);
const char *dwarf_diename(Dwarf_Die *die);

ptrdiff_t dwarf_ranges(Dwarf_Die *die, ptrdiff_t at, Dwarf_Addr *base, Dwarf_Addr *start,
                       Dwarf_Addr *end);
int dwarf_haspc(Dwarf_Die *die, Dwarf_Addr address);

int dwarf_getsrcfiles(Dwarf_Die *unit, Dwarf_Files **files, size_t *count);
const char *dwarf_filesrc(Dwarf_Files *files, size_t index, void *time, void *size);

#endif
