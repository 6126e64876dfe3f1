/* What the files of this folder share. */
#ifndef RTK_PORTABLE_UNITS_H
#define RTK_PORTABLE_UNITS_H

#include "replay/symbols/numbers.h"
#include "replay/symbols/portable/libdw.h"
#include "support/list.h"

/* Those that the code must tell apart. forms.c has the sizes of all. */
enum {
    DW_FORM_addr = 0x01,
    DW_FORM_string = 0x08,
    DW_FORM_strp = 0x0e,
    DW_FORM_ref_addr = 0x10,
    DW_FORM_ref1 = 0x11,
    DW_FORM_ref_udata = 0x15,
    DW_FORM_indirect = 0x16,
    DW_FORM_strx = 0x1a,
    DW_FORM_addrx = 0x1b,
    DW_FORM_line_strp = 0x1f,
    DW_FORM_implicit_const = 0x21,
    DW_FORM_rnglistx = 0x23,
    DW_FORM_strx1 = 0x25,
    DW_FORM_strx4 = 0x28,
    DW_FORM_addrx1 = 0x29,
    DW_FORM_addrx4 = 0x2c
};

struct Dwarf_CU {
    Dwarf *dwarf;
    uint64_t offset; /* in .debug_info */
    rtk_span bytes;  /* with its header */
    const uint8_t *entry;
    uint8_t version;
    uint8_t type;
    uint8_t address_size;
    uint8_t offset_size;
    uint64_t abbreviations_offset;
    bool has_abbreviations;
    RTK_LIST(uint64_t) abbreviations; /* by code: the offset of each one's tag, or zero */
    RTK_LIST(const char *) files;
};

struct Dwarf {
    const rtk_span *sections;
    RTK_LIST(Dwarf_CU) units;
    rtk_arena arena;
};

/* Reads a value of a form. An unknown form fails the cursor. */
Dwarf_Attribute rtk_dwarf_get_value(rtk_cursor *cursor, Dwarf_CU *unit, uint64_t form);

/* A number of the unit's own entry, or zero. */
uint64_t rtk_dwarf_unit_number(Dwarf_CU *unit, unsigned name);

/* False if the attribute holds no address. */
bool rtk_dwarf_address(const Dwarf_Attribute *attribute, uint64_t *address);
uint64_t rtk_dwarf_indexed_address(Dwarf_CU *unit, uint64_t index);

#endif
