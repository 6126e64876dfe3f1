/* Units, and the tree of entries in each (DWARF 5, section 7.5). */
#include "replay/symbols/portable/units.h"

#ifndef __linux__

enum {
    MAX_ABBREVIATION_CODE = 1 << 16,
    OLDEST_VERSION = 2,
    NEWEST_VERSION = 5,
    MAX_REFERENCES = 16,
    UNIT_ID_SIZE = 8
};

/* An entry that is being read. Its tag is zero if it ends a list, or cannot be read. */
typedef struct entry_reader {
    Dwarf_CU *unit;
    rtk_cursor values;
    rtk_cursor layout; /* the name and the form of each value */
    uint64_t tag;
    bool has_children;
} entry_reader;

static void read_header(Dwarf_CU *unit, rtk_cursor header)
{
    unit->version = (uint8_t)rtk_get_fixed(&header, 2);
    unit->type = DW_UT_compile;
    if (unit->version >= 5) {
        unit->type = rtk_get_u8(&header);
        unit->address_size = rtk_get_u8(&header);
    }
    unit->abbreviations_offset = rtk_get_fixed(&header, unit->offset_size);
    if (unit->version < 5) {
        unit->address_size = rtk_get_u8(&header);
    }
    rtk_get_bytes(&header, unit->type == DW_UT_skeleton ? UNIT_ID_SIZE : 0);
    const bool is_known =
        !header.failed && unit->address_size > 0 && unit->address_size <= sizeof(uint64_t);
    unit->entry = unit->bytes.data + unit->bytes.size - (is_known ? header.left : 0);
}

Dwarf *rtk_dwarf_over(const rtk_image *image)
{
    Dwarf *dwarf = rtk_allocate(NULL, sizeof *dwarf);
    const rtk_span all = image->sections[RTK_DEBUG_INFO];
    for (rtk_cursor rest = rtk_cursor_over(all); dwarf != NULL && rest.left > 0;) {
        Dwarf_CU unit = {.dwarf = dwarf, .offset = all.size - rest.left};
        const rtk_cursor header = rtk_get_dwarf_unit(&rest, &unit.offset_size);
        if (header.failed || !RTK_LIST_GROW(&dwarf->units)) {
            break;
        }
        unit.bytes = rtk_span_within(all, unit.offset, all.size - rest.left - unit.offset);
        read_header(&unit, header);
        if (unit.version < OLDEST_VERSION || unit.version > NEWEST_VERSION) {
            break;
        }
        dwarf->sections = image->sections;
        dwarf->units.items[dwarf->units.count++] = unit;
    }
    return dwarf;
}

void dwarf_end(Dwarf *dwarf)
{
    if (dwarf == NULL) {
        return;
    }
    for (size_t i = 0; i < dwarf->units.count; i++) {
        rtk_release(NULL, dwarf->units.items[i].abbreviations.items);
        rtk_release(NULL, (void *)dwarf->units.items[i].files.items);
    }
    rtk_release(NULL, dwarf->units.items);
    rtk_arena_free(&dwarf->arena);
    rtk_release(NULL, dwarf);
}

int dwarf_get_units(Dwarf *dwarf, Dwarf_CU *unit, Dwarf_CU **next, void *version, uint8_t *type,
                    Dwarf_Die *entry, Dwarf_Die *split)
{
    const size_t index = unit != NULL ? (size_t)(unit - dwarf->units.items) + 1 : 0;
    if (index >= dwarf->units.count) {
        return 1;
    }
    *next = &dwarf->units.items[index];
    return dwarf_cu_info(*next, version, type, entry, split, NULL, NULL, NULL);
}

int dwarf_cu_info(Dwarf_CU *unit, void *version, uint8_t *type, Dwarf_Die *entry, Dwarf_Die *split,
                  void *id, void *address_size, void *offset_size)
{
    (void)version, (void)split, (void)id, (void)address_size, (void)offset_size;
    *type = unit->type;
    if (entry != NULL) {
        *entry = (Dwarf_Die){unit->entry, unit};
    }
    return 0;
}

/* Zero at the end of the layout. */
static uint64_t next_name(rtk_cursor *layout, uint64_t *form, uint64_t *constant)
{
    const uint64_t name = rtk_get_leb128(layout, false);
    *form = rtk_get_leb128(layout, false);
    *constant = *form == DW_FORM_implicit_const ? rtk_get_leb128(layout, true) : 0;
    return name;
}

static void read_abbreviations(Dwarf_CU *unit)
{
    const rtk_span section = unit->dwarf->sections[RTK_DEBUG_ABBREV];
    rtk_cursor cursor = rtk_cursor_at(section, unit->abbreviations_offset);
    const uint64_t limit =
        cursor.left < MAX_ABBREVIATION_CODE ? cursor.left : MAX_ABBREVIATION_CODE;
    unit->has_abbreviations = true;
    for (;;) {
        const uint64_t code = rtk_get_leb128(&cursor, false);
        while (code < limit && unit->abbreviations.count <= code &&
               RTK_LIST_ADD(&unit->abbreviations, 0)) {
        }
        if (code == 0 || code >= unit->abbreviations.count) {
            return;
        }
        unit->abbreviations.items[code] = section.size - cursor.left;
        rtk_get_leb128(&cursor, false);
        rtk_get_u8(&cursor);
        for (uint64_t form = 0, constant = 0; next_name(&cursor, &form, &constant) != 0;) {
        }
    }
}

static entry_reader open_entry(Dwarf_CU *unit, const uint8_t *at)
{
    entry_reader entry = {unit,
                          rtk_cursor_at(unit->bytes, (uint64_t)(at - unit->bytes.data)),
                          {.failed = true},
                          0,
                          false};
    if (!unit->has_abbreviations) {
        read_abbreviations(unit);
    }
    const uint64_t code = rtk_get_leb128(&entry.values, false);
    if (code < unit->abbreviations.count && unit->abbreviations.items[code] != 0) {
        entry.layout =
            rtk_cursor_at(unit->dwarf->sections[RTK_DEBUG_ABBREV], unit->abbreviations.items[code]);
        entry.tag = rtk_get_leb128(&entry.layout, false);
        entry.has_children = rtk_get_u8(&entry.layout) != 0;
    } else if (code != 0) {
        rtk_cursor_fail(&entry.values);
    }
    return entry;
}

/* Returns its name, or zero after the last. */
static uint64_t next_attribute(entry_reader *entry, Dwarf_Attribute *attribute)
{
    uint64_t form = 0;
    uint64_t constant = 0;
    const uint64_t name = next_name(&entry->layout, &form, &constant);
    if (name != 0) {
        *attribute = rtk_dwarf_get_value(&entry->values, entry->unit, form);
        attribute->value += constant;
    }
    return entry->values.failed ? 0 : name;
}

/* What follows its attributes, which is the unit's end if they cannot be read. `sibling` gets what
 * follows its children, if it says so. */
static const uint8_t *pass_attributes(entry_reader *entry, Dwarf_Die *sibling)
{
    Dwarf_Attribute attribute;
    for (uint64_t name = 0; (name = next_attribute(entry, &attribute)) != 0;) {
        if (name == DW_AT_sibling) {
            dwarf_formref_die(&attribute, sibling);
        }
    }
    const rtk_span all = entry->unit->bytes;
    return all.data + all.size - (entry->values.failed ? 0 : entry->values.left);
}

int dwarf_tag(Dwarf_Die *die)
{
    return (int)(open_entry(die->cu, die->addr).tag & INT32_MAX);
}

static int land_on(Dwarf_CU *unit, const uint8_t *at, Dwarf_Die *die)
{
    if (open_entry(unit, at).tag == 0) {
        return 1;
    }
    *die = (Dwarf_Die){at, unit};
    return 0;
}

int dwarf_child(Dwarf_Die *die, Dwarf_Die *child)
{
    Dwarf_Die ignored;
    entry_reader entry = open_entry(die->cu, die->addr);
    return entry.has_children ? land_on(die->cu, pass_attributes(&entry, &ignored), child) : 1;
}

int dwarf_siblingof(Dwarf_Die *die, Dwarf_Die *sibling)
{
    Dwarf_CU *unit = die->cu;
    const uint8_t *at = die->addr;
    int64_t depth = 0;
    do {
        Dwarf_Die beyond = {NULL, NULL};
        entry_reader entry = open_entry(unit, at);
        at = pass_attributes(&entry, &beyond);
        if (beyond.cu == unit && beyond.addr >= at) {
            at = beyond.addr;
        } else {
            depth += entry.tag == 0 ? -1 : entry.has_children;
        }
    } while (depth > 0);
    return land_on(unit, at, sibling);
}

Dwarf_Attribute *dwarf_attr(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
    entry_reader entry = open_entry(die->cu, die->addr);
    uint64_t found = 0;
    do {
        found = next_attribute(&entry, attribute);
    } while (found != 0 && found != name);
    return found != 0 ? attribute : NULL;
}

Dwarf_Attribute *dwarf_attr_integrate(Dwarf_Die *die, unsigned name, Dwarf_Attribute *attribute)
{
    Dwarf_Die origin = *die;
    for (uint32_t i = 0; i < MAX_REFERENCES; i++) {
        if (dwarf_attr(&origin, name, attribute) != NULL) {
            return attribute;
        }
        if (!dwarf_formref_die(dwarf_attr(&origin, DW_AT_abstract_origin, attribute), &origin) &&
            !dwarf_formref_die(dwarf_attr(&origin, DW_AT_specification, attribute), &origin)) {
            break;
        }
    }
    return NULL;
}

const char *dwarf_diename(Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(die, DW_AT_name, &attribute));
}

uint64_t rtk_dwarf_unit_number(Dwarf_CU *unit, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_attr(&(Dwarf_Die){unit->entry, unit}, name, &attribute) ? attribute.value : 0;
}

#endif
