/* The values of attributes (DWARF 5, section 7.5.6). */
#include "replay/symbols/portable/units.h"

#ifndef __linux__

/* A layout up to 16 is that many bytes. A block is its length, and then that many bytes. */
enum { UNKNOWN = 0, NOTHING = 17, ADDRESS, OFFSET, UNSIGNED, SIGNED, TEXT, BLOCK = 32 };

static const uint8_t layouts[] = {[0x01] = ADDRESS,   [0x03] = BLOCK + 2,
                                  [0x04] = BLOCK + 4, [0x05] = 2,
                                  [0x06] = 4,         [0x07] = 8,
                                  [0x08] = TEXT,      [0x09] = BLOCK + UNSIGNED,
                                  [0x0a] = BLOCK + 1, [0x0b] = 1,
                                  [0x0c] = 1,         [0x0d] = SIGNED,
                                  [0x0e] = OFFSET,    [0x0f] = UNSIGNED,
                                  [0x10] = OFFSET,    [0x11] = 1,
                                  [0x12] = 2,         [0x13] = 4,
                                  [0x14] = 8,         [0x15] = UNSIGNED,
                                  [0x17] = OFFSET,    [0x18] = BLOCK + UNSIGNED,
                                  [0x19] = NOTHING,   [0x1a] = UNSIGNED,
                                  [0x1b] = UNSIGNED,  [0x1c] = 4,
                                  [0x1d] = OFFSET,    [0x1e] = 16,
                                  [0x1f] = OFFSET,    [0x20] = 8,
                                  [0x21] = NOTHING,   [0x22] = UNSIGNED,
                                  [0x23] = UNSIGNED,  [0x24] = 8,
                                  [0x25] = 1,         [0x26] = 2,
                                  [0x27] = 3,         [0x28] = 4,
                                  [0x29] = 1,         [0x2a] = 2,
                                  [0x2b] = 3,         [0x2c] = 4};

static uint64_t get_number(rtk_cursor *cursor, const Dwarf_CU *unit, uint8_t layout)
{
    switch (layout) {
    case UNKNOWN:
        rtk_cursor_fail(cursor);
        return 0;
    case NOTHING:
        return 0;
    case ADDRESS:
        return rtk_get_fixed(cursor, unit->address_size);
    case OFFSET:
        return rtk_get_fixed(cursor, unit->offset_size);
    case UNSIGNED:
    case SIGNED:
        return rtk_get_leb128(cursor, layout == SIGNED);
    default:
        rtk_get_bytes(cursor, layout > sizeof(uint64_t) ? layout : 0);
        return rtk_get_fixed(cursor, layout);
    }
}

Dwarf_Attribute rtk_dwarf_get_value(rtk_cursor *cursor, Dwarf_CU *unit, uint64_t form)
{
    Dwarf_Attribute attribute = {
        unit, form == DW_FORM_indirect ? rtk_get_leb128(cursor, false) : form, 0, NULL};
    uint8_t layout = attribute.form < RETICK_COUNT(layouts) ? layouts[attribute.form] : UNKNOWN;
    if (attribute.form == DW_FORM_ref_addr && unit->version == 2) {
        layout = ADDRESS;
    }
    if (layout == TEXT) {
        attribute.text = rtk_get_text(cursor, cursor->left);
    } else if (layout > BLOCK) {
        rtk_get_bytes(cursor, (size_t)get_number(cursor, unit, (uint8_t)(layout - BLOCK)));
    } else {
        attribute.value = get_number(cursor, unit, layout);
    }
    return attribute;
}

int dwarf_formudata(Dwarf_Attribute *attribute, Dwarf_Word *number)
{
    if (attribute == NULL) {
        return -1;
    }
    *number = attribute->value;
    return 0;
}

const char *dwarf_formstring(Dwarf_Attribute *attribute)
{
    if (attribute == NULL) {
        return NULL;
    }
    Dwarf_CU *unit = attribute->cu;
    const rtk_span *sections = unit->dwarf->sections;
    const uint64_t form = attribute->form;
    if (form == DW_FORM_strx || (form >= DW_FORM_strx1 && form <= DW_FORM_strx4)) {
        const uint64_t at = rtk_dwarf_unit_number(unit, DW_AT_str_offsets_base) +
                            attribute->value * unit->offset_size;
        return rtk_text_at(sections[RTK_DEBUG_STR],
                           rtk_fixed_at(sections[RTK_DEBUG_STR_OFFSETS], at, unit->offset_size));
    }
    if (form == DW_FORM_strp || form == DW_FORM_line_strp) {
        return rtk_text_at(sections[form == DW_FORM_strp ? RTK_DEBUG_STR : RTK_DEBUG_LINE_STR],
                           attribute->value);
    }
    return attribute->text;
}

Dwarf_Die *dwarf_formref_die(Dwarf_Attribute *attribute, Dwarf_Die *die)
{
    if (attribute == NULL || attribute->form < DW_FORM_ref_addr ||
        attribute->form > DW_FORM_ref_udata) {
        return NULL;
    }
    Dwarf_CU *unit = attribute->cu;
    uint64_t offset = attribute->value;
    if (attribute->form == DW_FORM_ref_addr) {
        const Dwarf *dwarf = unit->dwarf;
        const size_t count = RTK_COUNT_UP_TO(&dwarf->units, offset, offset);
        unit = count > 0 ? &dwarf->units.items[count - 1] : unit;
        offset -= unit->offset;
    }
    if (offset >= unit->bytes.size) {
        return NULL;
    }
    *die = (Dwarf_Die){unit->bytes.data + offset, unit};
    return die;
}

uint64_t rtk_dwarf_indexed_address(Dwarf_CU *unit, uint64_t index)
{
    return rtk_fixed_at(unit->dwarf->sections[RTK_DEBUG_ADDR],
                        rtk_dwarf_unit_number(unit, DW_AT_addr_base) + index * unit->address_size,
                        unit->address_size);
}

bool rtk_dwarf_address(const Dwarf_Attribute *attribute, uint64_t *address)
{
    const uint64_t form = attribute != NULL ? attribute->form : 0;
    if (form == DW_FORM_addr) {
        *address = attribute->value;
    } else if (form == DW_FORM_addrx || (form >= DW_FORM_addrx1 && form <= DW_FORM_addrx4)) {
        *address = rtk_dwarf_indexed_address(attribute->cu, attribute->value);
    } else {
        return false;
    }
    return true;
}

#endif
