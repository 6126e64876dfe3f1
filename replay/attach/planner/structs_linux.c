/* A struct's members, as its source names them: those of its bases and of its anonymous parts are
 * its own. They are sorted by name, so two layouts of one struct give one value. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "support/text/escape.h"

#include <stdlib.h>

enum { WORD = 8 };

typedef struct building {
    rtk_planner *planner;
    rtk_member_list members;
    uint32_t flags;
    uint32_t alignment;
} building;

/* A name that is taken, as by a base's member that is hidden, gets a number. A virtual base that
 * is reached twice is there once. */
static void add_member(building *to, rtk_plan_member member)
{
    const char *name = rtk_planned_text(to->planner, member.name);
    name = rtk_plan_copy(to->planner, name, strlen(name));
    for (size_t i = 0, repeats = 1; i < to->members.count; i++) {
        const rtk_plan_member *other = &to->members.items[i];
        if (other->name != member.name) {
            continue;
        }
        if (other->vtable_slot != 0 && member.vtable_slot != 0 && other->offset == member.offset) {
            return;
        }
        rtk_buffer numbered = {0};
        rtk_put_format(&numbered, "%s#%zu", name, ++repeats);
        const rtk_plan_member renamed =
            rtk_plan_member_named(to->planner, rtk_buffer_string(&numbered), 0);
        rtk_buffer_free(&numbered);
        member.name = renamed.name;
        member.word = renamed.word;
    }
    RTK_PLAN_ADD(&to->members, member);
}

/* The usual expression is: dup, deref, a constant, minus, deref, plus. */
static uint16_t vtable_slot_of(Dwarf_Die *base)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (dwarf_attr(base, DW_AT_data_member_location, &attribute) == NULL ||
        dwarf_getlocation(&attribute, &operations, &count) != 0 || count < 4 ||
        operations[3].atom != DW_OP_minus) {
        return 0;
    }
    const bool is_literal = operations[2].atom >= DW_OP_lit0 && operations[2].atom <= DW_OP_lit31;
    return (uint16_t)(is_literal ? (uint64_t)operations[2].atom - DW_OP_lit0
                                 : operations[2].number);
}

static void merge_members(building *to, uint32_t type, int64_t offset, uint16_t vtable_slot)
{
    const rtk_plan_type inner = *rtk_planned(to->planner, type);
    for (uint32_t i = 0; i < inner.member_count; i++) {
        rtk_plan_member member = to->planner->members.items[inner.first_member + i];
        if (member.vtable_slot == 0) {
            member.offset += offset;
            member.vtable_slot = vtable_slot;
        } else if (vtable_slot == 0) {
            member.value += offset;
        } else {
            continue; /* a virtual base of a virtual base */
        }
        add_member(to, member);
    }
}

/* DWARF 4 counts a bit field from the top of its unit, and DWARF 5 from the start of the struct. */
static void place_bits(rtk_plan_member *member, Dwarf_Die *die, uint64_t unit_size)
{
    const uint64_t size = rtk_dwarf_number(die, DW_AT_bit_size, 0);
    uint64_t start = rtk_dwarf_number(die, DW_AT_data_bit_offset, 8 * (uint64_t)member->offset);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) {
        start += 8 * rtk_dwarf_number(die, DW_AT_byte_size, unit_size) -
                 rtk_dwarf_number(die, DW_AT_bit_offset, 0) - size;
    }
    if (size > 0 && size <= 64) {
        member->offset = (int64_t)(start / 8);
        member->bit_offset = (uint8_t)(start % 8);
        member->bit_size = (uint8_t)size;
    }
}

static void add_child(building *to, Dwarf_Die *die)
{
    rtk_planner *planner = to->planner;
    const bool is_base = dwarf_tag(die) == DW_TAG_inheritance;
    const char *name = dwarf_diename(die);
    if (name != NULL && strncmp(name, "_vptr", strlen("_vptr")) == 0) {
        to->flags |= RTK_TYPE_POLYMORPHIC;
        to->alignment = to->alignment > WORD ? to->alignment : WORD;
        return;
    }
    const uint32_t type = rtk_plan_complete(planner, rtk_plan_type_of(planner, die));
    const rtk_plan_type inner = *rtk_planned(planner, type);
    const uint16_t vtable_slot =
        is_base && rtk_dwarf_number(die, DW_AT_virtuality, 0) != 0 ? vtable_slot_of(die) : 0;
    const int64_t offset =
        vtable_slot == 0 ? (int64_t)rtk_dwarf_number(die, DW_AT_data_member_location, 0) : 0;
    to->alignment = inner.alignment > to->alignment ? inner.alignment : to->alignment;
    to->flags |= inner.flags & (RTK_TYPE_LEADS_ON | RTK_TYPE_OPEN_ENDED);
    to->flags |= is_base ? inner.flags & RTK_TYPE_POLYMORPHIC : 0;
    if (!is_base && offset == 0 && (inner.flags & RTK_TYPE_CHAINED) != 0) {
        rtk_planned(planner, type)->flags |= RTK_TYPE_SINGLE; /* C's way to derive from it */
    }
    if (name == NULL && inner.kind == RTK_KIND_STRUCT) {
        merge_members(to, type, offset, vtable_slot);
    } else if (name != NULL || is_base) {
        rtk_plan_member member =
            rtk_plan_member_named(planner, name != NULL ? name : "(base)", type);
        member.offset = offset;
        member.vtable_slot = vtable_slot;
        place_bits(&member, die, inner.size);
        add_member(to, member);
    }
}

static bool is_one_pointer_type(const rtk_planner *planner, const rtk_member_list *members)
{
    for (size_t i = 0; i < members->count; i++) {
        const rtk_plan_type *type = rtk_planned(planner, members->items[i].type);
        if (type->kind != RTK_KIND_POINTER ||
            type->element != rtk_planned(planner, members->items[0].type)->element) {
            return false;
        }
    }
    return true;
}

/* Nothing says which member of a union is in use, so no pointer in it is followed. Each member is
 * read as words, which stand for an address by its name and for anything else as they are. The
 * member's real type is kept for a rule that does say. */
static void blur_union(building *to)
{
    rtk_planner *planner = to->planner;
    const uint32_t word = rtk_plan_number(planner, RETICK_U64, WORD);
    rtk_planned(planner, word)->kind = RTK_KIND_WORD;
    uint64_t pointer_bytes = 0;
    for (size_t i = 0; i < to->members.count; i++) {
        const rtk_plan_type *type = rtk_planned(planner, to->members.items[i].type);
        const uint64_t end = (uint64_t)to->members.items[i].offset + type->size;
        if ((type->flags & RTK_TYPE_LEADS_ON) != 0 && end > pointer_bytes) {
            pointer_bytes = end;
        }
    }
    for (size_t i = 0; i < to->members.count; i++) {
        rtk_plan_member *member = &to->members.items[i];
        if ((uint64_t)member->offset >= pointer_bytes) {
            continue;
        }
        const uint64_t size =
            rtk_planned(planner, member->type)->size + (uint64_t)member->offset % WORD;
        const uint64_t count = (size + WORD - 1) / WORD;
        const rtk_plan_type words = {
            .kind = RTK_KIND_ARRAY, .size = count * WORD, .count = count, .element = word};
        const uint32_t blurred = count > 1 ? rtk_plan_add_type(planner, words) : word;
        member->type =
            rtk_plan_add_type(planner, (rtk_plan_type){.kind = RTK_KIND_MOVED,
                                                       .flags = RTK_TYPE_UNION,
                                                       .size = count * WORD,
                                                       .element = blurred,
                                                       .real_type = member->type,
                                                       .at = {-(member->offset % WORD)}});
        member->bit_size = 0;
    }
}

/* Such as next, m_next, pNext, next_ or nextUnit. */
static bool is_named_next(const char *name)
{
    const char *next = strcasestr(name, "next");
    return next != NULL &&
           (next == name || (next - name <= 3 && (next[-1] == '_' || *next == 'N')));
}

static void find_chain(rtk_planner *planner, uint32_t type)
{
    rtk_plan_type *plan = rtk_planned(planner, type);
    for (uint32_t i = 0; i < plan->member_count; i++) {
        const rtk_plan_member *member = &planner->members.items[plan->first_member + i];
        const rtk_plan_type *pointer = rtk_planned(planner, member->type);
        if (pointer->kind == RTK_KIND_POINTER && pointer->element == type &&
            member->vtable_slot == 0 && is_named_next(rtk_planned_text(planner, member->name))) {
            plan->flags |= RTK_TYPE_CHAINED;
            plan->at[0] = member->offset;
            return;
        }
    }
}

static int by_member_name(const void *one, const void *other, void *planner)
{
    const rtk_plan_member *members[2] = {one, other};
    return strcmp(rtk_planned_text(planner, members[0]->name),
                  rtk_planned_text(planner, members[1]->name));
}

void rtk_plan_sort_members(rtk_planner *planner, rtk_member_list *members)
{
    if (members->count > 0) {
        qsort_r(members->items, members->count, sizeof *members->items, by_member_name, planner);
    }
}

void rtk_plan_struct(rtk_planner *planner, uint32_t type)
{
    Dwarf_Die die = planner->types.items[type].die;
    Dwarf_Die child;
    building built = {.planner = planner,
                      .alignment = (uint32_t)rtk_dwarf_number(&die, DW_AT_alignment, 1)};
    for (int status = dwarf_child(&die, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if ((tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
            !dwarf_hasattr(&child, DW_AT_declaration)) {
            add_child(&built, &child);
        }
    }
    if (dwarf_tag(&die) == DW_TAG_union_type && !is_one_pointer_type(planner, &built.members)) {
        blur_union(&built);
    }
    rtk_plan_sort_members(planner, &built.members);
    rtk_plan_set_members(planner, type, &built.members);
    rtk_plan_type *plan = rtk_planned(planner, type);
    plan->kind = RTK_KIND_STRUCT;
    plan->flags |= built.flags | (dwarf_tag(&die) == DW_TAG_union_type ? RTK_TYPE_UNION : 0);
    plan->alignment = built.alignment;
    find_chain(planner, type);
}

#endif
