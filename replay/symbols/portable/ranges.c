/* The addresses that an entry covers (DWARF 5, sections 2.17 and 7.25). */
#include "replay/symbols/portable/units.h"

#ifndef __linux__

enum {
    END_OF_LIST,
    BASE_ADDRESSX,
    STARTX_ENDX,
    STARTX_LENGTH,
    OFFSET_PAIR,
    BASE_ADDRESS,
    START_END,
    START_LENGTH
};

/* Before DWARF 5 every entry is a pair, which may set the base. Returns the kind that it is like.
 */
static uint8_t get_old_range(rtk_cursor *list, const Dwarf_CU *unit, uint64_t values[2])
{
    const uint64_t highest = UINT64_MAX >> (64 - 8 * unit->address_size);
    values[0] = rtk_get_fixed(list, unit->address_size);
    values[1] = rtk_get_fixed(list, unit->address_size);
    if (values[0] == highest) {
        values[0] = values[1];
        return BASE_ADDRESS;
    }
    return values[0] == 0 && values[1] == 0 ? END_OF_LIST : OFFSET_PAIR;
}

static uint64_t get_address(rtk_cursor *list, Dwarf_CU *unit, bool is_indexed)
{
    return is_indexed ? rtk_dwarf_indexed_address(unit, rtk_get_leb128(list, false))
                      : rtk_get_fixed(list, unit->address_size);
}

/* Returns END_OF_LIST, BASE_ADDRESS, OFFSET_PAIR or START_END. */
static uint8_t get_range(rtk_cursor *list, Dwarf_CU *unit, uint64_t values[2])
{
    const uint8_t kind = rtk_get_u8(list);
    if (kind == END_OF_LIST || kind > START_LENGTH) {
        return END_OF_LIST;
    }
    if (kind == OFFSET_PAIR) {
        values[0] = rtk_get_leb128(list, false);
        values[1] = rtk_get_leb128(list, false);
        return OFFSET_PAIR;
    }
    values[0] = get_address(list, unit, kind < OFFSET_PAIR);
    if (kind == BASE_ADDRESSX || kind == BASE_ADDRESS) {
        return BASE_ADDRESS;
    }
    values[1] = kind == STARTX_LENGTH || kind == START_LENGTH
                    ? values[0] + rtk_get_leb128(list, false)
                    : get_address(list, unit, kind < OFFSET_PAIR);
    return START_END;
}

static bool find_only_range(Dwarf_Die *die, Dwarf_Addr *start, Dwarf_Addr *end)
{
    Dwarf_Attribute low;
    Dwarf_Attribute high;
    if (!rtk_dwarf_address(dwarf_attr(die, DW_AT_low_pc, &low), start) ||
        !dwarf_attr(die, DW_AT_high_pc, &high)) {
        return false;
    }
    if (!rtk_dwarf_address(&high, end)) {
        *end = *start + high.value;
    }
    return true;
}

static uint64_t start_list(const Dwarf_Attribute *ranges, rtk_span section, Dwarf_Addr *base)
{
    Dwarf_CU *unit = ranges->cu;
    Dwarf_Attribute low;
    *base = 0;
    rtk_dwarf_address(dwarf_attr(&(Dwarf_Die){unit->entry, unit}, DW_AT_low_pc, &low), base);
    if (ranges->form != DW_FORM_rnglistx) {
        return ranges->value;
    }
    const uint64_t table = rtk_dwarf_unit_number(unit, DW_AT_rnglists_base);
    return table +
           rtk_fixed_at(section, table + ranges->value * unit->offset_size, unit->offset_size);
}

ptrdiff_t dwarf_ranges(Dwarf_Die *die, ptrdiff_t at, Dwarf_Addr *base, Dwarf_Addr *start,
                       Dwarf_Addr *end)
{
    Dwarf_Attribute ranges;
    Dwarf_CU *unit = die->cu;
    if (!dwarf_attr(die, DW_AT_ranges, &ranges)) {
        return at == 0 && find_only_range(die, start, end);
    }
    const rtk_span section =
        unit->dwarf->sections[unit->version >= 5 ? RTK_DEBUG_RNGLISTS : RTK_DEBUG_RANGES];
    rtk_cursor list =
        rtk_cursor_at(section, at == 0 ? start_list(&ranges, section, base) : (uint64_t)at);
    for (;;) {
        uint64_t values[2] = {0, 0};
        const uint8_t kind = unit->version >= 5 ? get_range(&list, unit, values)
                                                : get_old_range(&list, unit, values);
        if (kind == END_OF_LIST || list.failed) {
            return 0;
        }
        if (kind != BASE_ADDRESS) {
            *start = values[0] + (kind == OFFSET_PAIR ? *base : 0);
            *end = values[1] + (kind == OFFSET_PAIR ? *base : 0);
            return (ptrdiff_t)(section.size - list.left);
        }
        *base = values[0];
    }
}

int dwarf_haspc(Dwarf_Die *die, Dwarf_Addr address)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    for (ptrdiff_t at = 0; (at = dwarf_ranges(die, at, &base, &start, &end)) > 0;) {
        if (address >= start && address < end) {
            return 1;
        }
    }
    return 0;
}

#endif
