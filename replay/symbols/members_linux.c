#include "replay/symbols/members.h"

#include "replay/symbols/dwarf.h"

#ifdef __linux__

enum { MAX_BASE_DEPTH = 32 };

typedef struct member_list {
    rtk_member_info items[RTK_MAX_MEMBERS];
    size_t count;
} member_list;

static uint64_t number_or(Dwarf_Die *die, unsigned name, uint64_t otherwise)
{
    Dwarf_Attribute attribute;
    uint64_t number = 0;
    return dwarf_formudata(dwarf_attr(die, name, &attribute), &number) == 0 ? number : otherwise;
}

/* A virtual base has no fixed place, and is left out. */
static void add_members(member_list *list, Dwarf_Die *record, uint64_t start, uint32_t depth)
{
    Dwarf_Die child;
    int status = depth < MAX_BASE_DEPTH ? dwarf_child(record, &child) : 1;
    for (; status == 0 && list->count < RTK_MAX_MEMBERS; status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        Dwarf_Die type;
        Dwarf_Word size = 0;
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&child, DW_AT_declaration) || dwarf_hasattr(&child, DW_AT_virtuality) ||
            dwarf_hasattr(&child, DW_AT_artificial) ||
            !rtk_dwarf_follow(&child, DW_AT_type, &type) || dwarf_peel_type(&type, &type) != 0) {
            continue;
        }
        const uint64_t bit = number_or(&child, DW_AT_data_bit_offset, 0);
        const uint64_t offset = start + number_or(&child, DW_AT_data_member_location, bit / 8);
        if (dwarf_hasattr(&child, DW_AT_data_bit_offset)) {
            size = (bit % 8 + number_or(&child, DW_AT_bit_size, 0) + 7) / 8;
        } else if (dwarf_aggregate_size(&type, &size) != 0) {
            size = 1; /* a class that another file defines, such as std::string */
        }
        if (tag == DW_TAG_inheritance || dwarf_diename(&child) == NULL) {
            add_members(list, &type, offset, depth + 1);
        } else {
            list->items[list->count++] = (rtk_member_info){dwarf_diename(&child), offset, size};
        }
    }
}

static bool same_stem(const char *one, const char *other, const char *ends)
{
    const size_t size = strcspn(one, ends);
    return size == strcspn(other, ends) && memcmp(one, other, size) == 0;
}

/* Zero if the type does not fit; it then may have no members listed. */
static size_t fit_of(const rtk_record_query *query, Dwarf_Die *record, member_list *list)
{
    const char *name = dwarf_diename(record);
    list->count = 0;
    if (query->name != NULL && (name == NULL || !same_stem(name, query->name, "<") ||
                                number_or(record, DW_AT_byte_size, 0) != query->size)) {
        return 0;
    }
    add_members(list, record, 0, 0);
    size_t shared = 0;
    for (size_t i = 0; i < query->field_count; i++) {
        size_t at = 0;
        while (at < list->count && !same_stem(list->items[at].name, query->fields[i], ".[")) {
            at++;
        }
        shared += at < list->count;
    }
    if (query->name != NULL) {
        return 1;
    }
    return 2 * shared > query->field_count ? shared : 0;
}

static bool same_members(const member_list *list, const rtk_member_info *others, size_t count)
{
    bool same = list->count == count;
    for (size_t i = 0; same && i < count; i++) {
        same = list->items[i].offset == others[i].offset &&
               strcmp(list->items[i].name, others[i].name) == 0;
    }
    return same;
}

size_t rtk_record_members(rtk_debug_info *info, const rtk_record_query *query,
                          rtk_member_info members[RTK_MAX_MEMBERS])
{
    if (info == NULL) {
        return 0;
    }
    member_list list;
    size_t best = 0;
    size_t count = 0;
    bool is_ambiguous = false;
    rtk_dwarf_read_units(info);
    for (size_t i = 0; i < info->units.count; i++) {
        rtk_unit *unit = &info->units.items[i];
        rtk_unit_read_scopes(unit);
        for (size_t j = 0; j < unit->scopes.count; j++) {
            Dwarf_Die *die = &unit->scopes.items[j].die;
            const bool is_record =
                dwarf_tag(die) == DW_TAG_structure_type || dwarf_tag(die) == DW_TAG_class_type;
            const size_t fit = is_record ? fit_of(query, die, &list) : 0;
            if (fit > best) {
                best = fit;
                count = list.count;
                is_ambiguous = false;
                memcpy(members, list.items, count * sizeof *members);
            } else if (fit > 0 && fit == best) {
                is_ambiguous |= !same_members(&list, members, count);
            }
        }
    }
    return is_ambiguous ? 0 : count;
}

#endif
