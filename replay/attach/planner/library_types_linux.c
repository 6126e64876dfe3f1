/* The standard library's types, by what they hold. Their layouts are part of the x86-64 ABI of
 * libstdc++ and of libc++, so they are known here by offset: a compiler often leaves their members
 * out of the debug information. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include <stdio.h>

enum { WORD = 8, MAX_ARGUMENTS = 32, GNU_BLOCK = 512, LIBCXX_BLOCK = 4096 };

typedef struct library_type {
    rtk_planner *planner;
    uint32_t index;
    rtk_plan_type plan;
    const char *name;
    bool is_libcxx;
    uint32_t arguments[MAX_ARGUMENTS];
    uint32_t argument_count;
} library_type;

/* Offsets are libstdc++'s and then libc++'s. A negative one counts from the container's end. */
static const struct {
    const char *name;
    rtk_kind kind;
    uint32_t flags;
    int8_t at[2][3];
} containers[] = {
    {"vector", RTK_KIND_VECTOR, 0, {{0}}},
    {"deque", RTK_KIND_DEQUE, 0, {{0}}},
    {"list", RTK_KIND_NODES, 0, {{0, 0, 16}, {8, 8, 16}}},
    {"forward_list", RTK_KIND_NODES, 0, {{0, 0, 8}, {0, 0, 8}}},
    {"map", RTK_KIND_TREE, RTK_TYPE_MAP, {{-32, 16, 32}, {8, 0, 25}}},
    {"multimap", RTK_KIND_TREE, RTK_TYPE_MAP | RTK_TYPE_MULTI, {{-32, 16, 32}, {8, 0, 25}}},
    {"set", RTK_KIND_TREE, RTK_TYPE_SET, {{-32, 16, 32}, {8, 0, 25}}},
    {"multiset", RTK_KIND_TREE, RTK_TYPE_SET | RTK_TYPE_MULTI, {{-32, 16, 32}, {8, 0, 25}}},
    {"unordered_map",
     RTK_KIND_NODES,
     RTK_TYPE_UNORDERED | RTK_TYPE_MAP,
     {{-40, 0, 8}, {16, 0, 16}}},
    {"unordered_multimap",
     RTK_KIND_NODES,
     RTK_TYPE_UNORDERED | RTK_TYPE_MAP | RTK_TYPE_MULTI,
     {{-40, 0, 8}, {16, 0, 16}}},
    {"unordered_set",
     RTK_KIND_NODES,
     RTK_TYPE_UNORDERED | RTK_TYPE_SET,
     {{-40, 0, 8}, {16, 0, 16}}},
    {"unordered_multiset",
     RTK_KIND_NODES,
     RTK_TYPE_UNORDERED | RTK_TYPE_SET | RTK_TYPE_MULTI,
     {{-40, 0, 8}, {16, 0, 16}}}};

/* What belongs to the system, or holds nothing that can be read. A name is matched by its start. */
static const char *const opaque_names[] = {
    "_IO_",           "std::mutex",         "std::recursive_",    "std::shared_mutex",
    "std::timed_",    "std::shared_timed_", "std::condition_var", "std::thread",
    "std::jthread",   "std::function<",     "std::any",           "std::locale",
    "std::ios_base",  "std::basic_ios",     "std::basic_ostream", "std::basic_istream",
    "std::basic_of",  "std::basic_if",      "std::basic_f",       "std::basic_stringstream",
    "std::basic_ost", "std::basic_ist",     "std::future<",       "std::shared_future<",
    "std::promise<",  "std::packaged_task", "std::once_flag",     "std::random_device",
    "std::type_info", "std::basic_regex",   "std::allocator<",    "std::enable_shared_from_this<",
    "std::pmr::",     "std::filesystem::",  "std::exception_ptr", "std::counting_semaphore"};

static bool is(const library_type *type, const char *name)
{
    const size_t size = strlen(name);
    return strncmp(type->name, name, size) == 0 && type->name[size] == '<';
}

static void read_arguments(library_type *type, Dwarf_Die *parent)
{
    Dwarf_Die child;
    for (int status = dwarf_child(parent, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_GNU_template_parameter_pack) {
            read_arguments(type, &child);
        } else if (dwarf_tag(&child) == DW_TAG_template_type_parameter &&
                   type->argument_count < MAX_ARGUMENTS) {
            type->arguments[type->argument_count++] = rtk_plan_type_of(type->planner, &child);
        }
    }
}

static rtk_plan_type argument(const library_type *type, uint32_t index)
{
    rtk_plan_complete(type->planner, type->arguments[index]);
    return *rtk_planned(type->planner, type->arguments[index]);
}

static void become(library_type *type, uint32_t inner, int64_t offset)
{
    rtk_plan_complete(type->planner, inner);
    type->plan.kind = RTK_KIND_MOVED;
    type->plan.element = inner;
    type->plan.at[0] = offset;
    type->plan.alignment = rtk_planned(type->planner, inner)->alignment;
    type->plan.flags = rtk_planned(type->planner, inner)->flags & RTK_TYPE_LEADS_ON;
}

static bool plan_string(library_type *type)
{
    const bool is_view = is(type, "basic_string_view");
    if (!is_view && !is(type, "basic_string")) {
        return false;
    }
    const char *letter = strchr(type->name, '<') + 1;
    uint64_t width = strncmp(letter, "char16_t", strlen("char16_t")) == 0 ? 2 : 1;
    width = *letter == 'w' || strncmp(letter, "char32_t", strlen("char32_t")) == 0 ? 4 : width;
    type->plan.element = rtk_plan_number(type->planner, RETICK_U8, width);
    type->plan.kind = type->is_libcxx && !is_view ? RTK_KIND_SHORT_STRING : RTK_KIND_STRING;
    type->plan.at[1] = WORD;
    if (is_view) {
        type->plan.size = 2 * (uint64_t)WORD;
        type->plan.at[0] = type->is_libcxx ? 0 : WORD;
        type->plan.at[1] = WORD - type->plan.at[0];
    } else {
        type->plan.size = type->plan.size != 0 ? type->plan.size : (4U - type->is_libcxx) * WORD;
        type->plan.at[0] = type->is_libcxx ? 2 * WORD : 0;
    }
    return true;
}

static uint32_t entry_of(library_type *type)
{
    const uint32_t entry = rtk_plan_add_type(
        type->planner, (rtk_plan_type){.kind = RTK_KIND_STRUCT, .flags = RTK_TYPE_LEADS_ON});
    rtk_member_list members = {0};
    RTK_PLAN_ADD(&members, rtk_plan_member_named(type->planner, "first", type->arguments[0]));
    RTK_PLAN_ADD(&members, rtk_plan_member_named(type->planner, "second", type->arguments[1]));
    rtk_plan_set_members(type->planner, entry, &members);
    return entry;
}

static bool plan_container(library_type *type)
{
    size_t i = 0;
    while (i < RETICK_COUNT(containers) && !is(type, containers[i].name)) {
        i++;
    }
    if (strncmp(type->name, "vector<bool,", strlen("vector<bool,")) == 0) {
        type->plan.kind = RTK_KIND_BITS;
        type->plan.flags = type->is_libcxx ? RTK_TYPE_LIBCXX : 0;
        type->plan.element = rtk_plan_number(type->planner, RETICK_BOOL, 1);
        return true;
    }
    if (i == RETICK_COUNT(containers) || type->argument_count == 0) {
        return false;
    }
    type->plan.kind = containers[i].kind;
    type->plan.flags =
        containers[i].flags | RTK_TYPE_LEADS_ON | (type->is_libcxx ? RTK_TYPE_LIBCXX : 0);
    type->plan.element =
        (containers[i].flags & RTK_TYPE_MAP) != 0 ? entry_of(type) : type->arguments[0];
    for (size_t k = 0; k < RETICK_COUNT(type->plan.at); k++) {
        const int8_t at = containers[i].at[type->is_libcxx][k];
        type->plan.at[k] = at < 0 ? (int64_t)type->plan.size + at : at;
    }
    if (type->plan.kind == RTK_KIND_VECTOR && !type->is_libcxx &&
        type->plan.size > 3 * (uint64_t)WORD) {
        const int64_t allocator = (int64_t)type->plan.size - 3 * (int64_t)WORD;
        become(type, rtk_plan_add_type(type->planner, type->plan), allocator);
    }
    return true;
}

static bool plan_smart_pointer(library_type *type)
{
    const bool is_weak = is(type, "weak_ptr");
    if (type->argument_count == 0 || (!is_weak && !is(type, "unique_ptr") &&
                                      !is(type, "shared_ptr") && !is(type, "reference_wrapper"))) {
        return false;
    }
    Dwarf_Die target = type->planner->types.items[type->arguments[0]].die;
    const bool is_array = target.addr != NULL && dwarf_tag(&target) == DW_TAG_array_type;
    const uint32_t element = is_array ? argument(type, 0).element : type->arguments[0];
    const uint32_t flags = (is_array ? 0U : RTK_TYPE_SINGLE) | (is_weak ? RTK_TYPE_WEAK : 0U);
    const bool is_last = is(type, "unique_ptr") && !type->is_libcxx;
    become(type, rtk_plan_pointer_to(type->planner, element, flags),
           is_last ? (int64_t)type->plan.size - WORD : 0);
    return true;
}

static void plan_alternatives(library_type *type, int64_t first_value, uint16_t tag_size)
{
    rtk_planner *planner = type->planner;
    rtk_member_list members = {0};
    uint64_t size = 1;
    type->plan.alignment = 1;
    for (uint32_t i = 0; i < type->argument_count; i++) {
        const rtk_plan_type held = argument(type, i);
        char name[16];
        snprintf(name, sizeof name, "%u", i);
        const char *own = rtk_planned_text(planner, held.name);
        const bool has_name =
            held.name != 0 && held.kind != RTK_KIND_NUMBER && strchr(own, '<') == NULL;
        rtk_plan_member member = rtk_plan_member_named(
            planner, has_name ? rtk_plan_copy(planner, own, strlen(own)) : name,
            type->arguments[i]);
        member.value = first_value + i;
        RTK_PLAN_ADD(&members, member);
        size = held.size > size ? held.size : size;
        type->plan.alignment =
            held.alignment > type->plan.alignment ? held.alignment : type->plan.alignment;
        type->plan.flags |= held.flags & RTK_TYPE_LEADS_ON;
    }
    const uint64_t unit = type->plan.alignment > tag_size ? type->plan.alignment : tag_size;
    rtk_plan_set_members(planner, type->index, &members);
    type->plan.first_member = rtk_planned(planner, type->index)->first_member;
    type->plan.member_count = type->argument_count;
    type->plan.kind = RTK_KIND_CHOICE;
    type->plan.alignment = (uint32_t)unit;
    type->plan.operand = rtk_plan_location(
        planner, (rtk_location){.origin = RTK_ORIGIN_SELF,
                                .offsets = {(int64_t)((size + unit - 1) / unit * unit)},
                                .size = tag_size});
}

/* Finds the one member that holds a wrapper's value, through the bases and members around it. */
static bool unwrap(library_type *type)
{
    rtk_planner *planner = type->planner;
    rtk_plan_struct(planner, type->index);
    const rtk_plan_type *plan = rtk_planned(planner, type->index);
    for (uint32_t i = 0; i < plan->member_count; i++) {
        const rtk_plan_member member = planner->members.items[plan->first_member + i];
        if (rtk_planned(planner, member.type)->kind != RTK_KIND_STRUCT ||
            rtk_planned(planner, member.type)->member_count > 0) {
            become(type, member.type, member.offset);
            return true;
        }
    }
    return false;
}

/* The leaves of a tuple are numbered in the names of its bases: _Head_base<N, or __tuple_leaf<N. */
static void add_tuple_leaves(library_type *type, Dwarf_Die *record, int64_t offset,
                             rtk_member_list *members)
{
    const char *name = dwarf_diename(record);
    const bool is_leaf =
        name != NULL && (strncmp(name, "_Head_base<", strlen("_Head_base<")) == 0 ||
                         strncmp(name, "__tuple_leaf<", strlen("__tuple_leaf<")) == 0);
    Dwarf_Die child;
    for (int status = dwarf_child(record, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        const int64_t at =
            offset + (int64_t)rtk_dwarf_number(&child, DW_AT_data_member_location, 0);
        Dwarf_Die inner;
        if (is_leaf && tag == DW_TAG_member) {
            const char *digits = strchr(name, '<') + 1;
            const char *index = rtk_plan_copy(type->planner, digits, strspn(digits, "0123456789"));
            const uint32_t leaf =
                rtk_plan_complete(type->planner, rtk_plan_type_of(type->planner, &child));
            rtk_plan_member member = rtk_plan_member_named(type->planner, index, leaf);
            member.offset = at;
            RTK_PLAN_ADD(members, member);
        } else if (!is_leaf && (tag == DW_TAG_member || tag == DW_TAG_inheritance) &&
                   rtk_dwarf_follow(&child, DW_AT_type, &inner) &&
                   dwarf_peel_type(&inner, &inner) == 0) {
            add_tuple_leaves(type, &inner, at, members);
        }
    }
}

static void plan_tuple(library_type *type, Dwarf_Die *die)
{
    rtk_member_list members = {0};
    add_tuple_leaves(type, die, 0, &members);
    type->plan.alignment = 1;
    for (size_t i = 0; i < members.count; i++) {
        const rtk_plan_type *leaf = rtk_planned(type->planner, members.items[i].type);
        type->plan.flags |= leaf->flags & RTK_TYPE_LEADS_ON;
        type->plan.alignment =
            leaf->alignment > type->plan.alignment ? leaf->alignment : type->plan.alignment;
    }
    rtk_plan_sort_members(type->planner, &members);
    type->plan.member_count = (uint32_t)members.count;
    rtk_plan_set_members(type->planner, type->index, &members);
    type->plan.first_member = rtk_planned(type->planner, type->index)->first_member;
    type->plan.kind = RTK_KIND_STRUCT;
}

static bool plan_wrapper(library_type *type, Dwarf_Die *die)
{
    static const char *const wrappers[] = {"array",
                                           "stack",
                                           "queue",
                                           "priority_queue",
                                           "bitset",
                                           "chrono::duration",
                                           "chrono::time_point",
                                           "__wrap_iter"};
    bool is_wrapper = false;
    for (size_t i = 0; i < RETICK_COUNT(wrappers); i++) {
        is_wrapper |= is(type, wrappers[i]);
    }
    if (type->argument_count > 0 && is(type, "atomic")) {
        become(type, type->arguments[0], 0);
    } else if (type->argument_count > 0 && is(type, "optional")) {
        plan_alternatives(type, 1, 1);
        type->plan.flags |= RTK_TYPE_UNNAMED;
    } else if (type->argument_count > 0 && is(type, "variant")) {
        plan_alternatives(type, 0, type->is_libcxx ? sizeof(uint32_t) : 1);
    } else if (is(type, "tuple")) {
        plan_tuple(type, die);
    } else {
        return is_wrapper && unwrap(type);
    }
    return true;
}

bool rtk_plan_library_type(rtk_planner *planner, uint32_t type, const rtk_named_die *named)
{
    for (size_t i = 0; i < RETICK_COUNT(opaque_names); i++) {
        if (strncmp(named->name, opaque_names[i], strlen(opaque_names[i])) == 0) {
            return true;
        }
    }
    const bool is_iterator = strncmp(named->name, "__gnu_cxx::__normal_iterator<",
                                     strlen("__gnu_cxx::__normal_iterator<")) == 0;
    if (strncmp(named->name, "std::", strlen("std::")) != 0 && !is_iterator) {
        return false;
    }
    library_type found = {
        planner, type, *rtk_planned(planner, type), named->name + strlen("std::"), named->is_libcxx,
        {0},     0};
    Dwarf_Die die = named->die;
    found.plan.alignment = WORD;
    read_arguments(&found, &die);
    const bool is_defined = !dwarf_hasattr(&die, DW_AT_declaration);
    const bool is_outermost = named->name[strlen(named->name) - 1] == '>';
    if (is_outermost &&
        (plan_string(&found) ||
         (is_defined && (is_iterator ? unwrap(&found)
                                     : plan_container(&found) || plan_smart_pointer(&found) ||
                                           plan_wrapper(&found, &die))))) {
        *rtk_planned(planner, type) = found.plan;
        return true;
    }
    rtk_planned(planner, type)->flags |= is(&found, "pair") ? 0 : RTK_TYPE_LIBRARY;
    return false;
}

static uint64_t round_up(uint64_t size, uint64_t unit)
{
    return unit > 1 ? (size + unit - 1) / unit * unit : size;
}

static void lay_out_entry(rtk_planner *planner, rtk_plan_type *entry)
{
    rtk_plan_member *members = &planner->members.items[entry->first_member];
    const rtk_plan_type *key = rtk_planned(planner, members[0].type);
    const rtk_plan_type *value = rtk_planned(planner, members[1].type);
    members[1].offset = (int64_t)round_up(key->size, value->alignment);
    entry->alignment = key->alignment > value->alignment ? key->alignment : value->alignment;
    entry->size = round_up((uint64_t)members[1].offset + value->size, entry->alignment);
}

/* An element may hold its own container, so its size is known only now. */
void rtk_plan_finish_container(rtk_planner *planner, uint32_t type)
{
    rtk_plan_type *plan = rtk_planned(planner, type);
    rtk_plan_type *element = rtk_planned(planner, plan->element);
    if (plan->kind < RTK_KIND_VECTOR) {
        return;
    }
    if ((plan->flags & RTK_TYPE_MAP) != 0) {
        lay_out_entry(planner, element);
    }
    if (element->size == 0) {
        plan->kind = RTK_KIND_OPAQUE;
    } else if (plan->kind == RTK_KIND_DEQUE && (plan->flags & RTK_TYPE_LIBCXX) != 0) {
        plan->count = element->size < LIBCXX_BLOCK / 16 ? LIBCXX_BLOCK / element->size : 16;
    } else if (plan->kind == RTK_KIND_DEQUE) {
        plan->count = element->size < GNU_BLOCK ? GNU_BLOCK / element->size : 1;
    }
    plan->at[2] = (int64_t)round_up((uint64_t)plan->at[2], element->alignment);
}

#endif
