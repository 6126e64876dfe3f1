/* From DWARF's types to the plan's: qualifiers and typedefs go, and each struct is there once. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "record/base/hash.h"

enum { MAX_PEELED = 64, MAX_DIMENSIONS = 16, WORD = 8, X87_BYTES = 10 };

uint32_t rtk_plan_add_type(rtk_planner *planner, rtk_plan_type type)
{
    RTK_PLAN_ADD(&planner->types, (rtk_planned_type){.plan = type, .stage = RTK_TYPE_BEGUN});
    return (uint32_t)planner->types.count - 1;
}

uint32_t rtk_plan_pointer_to(rtk_planner *planner, uint32_t element, uint32_t flags)
{
    return rtk_plan_add_type(planner, (rtk_plan_type){.kind = RTK_KIND_POINTER,
                                                      .flags = flags | RTK_TYPE_LEADS_ON,
                                                      .size = WORD,
                                                      .alignment = WORD,
                                                      .element = element});
}

uint32_t rtk_plan_number(rtk_planner *planner, retick_type number, uint64_t size)
{
    return rtk_plan_add_type(planner, (rtk_plan_type){.kind = RTK_KIND_NUMBER,
                                                      .number = number,
                                                      .size = size,
                                                      .alignment = (uint32_t)size});
}

rtk_plan_member rtk_plan_member_named(rtk_planner *planner, const char *name, uint32_t type)
{
    return (rtk_plan_member){.name = rtk_plan_text(planner, name),
                             .word = rtk_hash_bytes(name, strlen(name)),
                             .type = type};
}

void rtk_plan_set_members(rtk_planner *planner, uint32_t type, rtk_member_list *members)
{
    rtk_planned(planner, type)->first_member = (uint32_t)planner->members.count;
    rtk_planned(planner, type)->member_count = (uint32_t)members->count;
    for (size_t i = 0; i < members->count; i++) {
        RTK_PLAN_ADD(&planner->members, members->items[i]);
    }
    rtk_release(NULL, members->items);
}

uint32_t rtk_plan_copy_type(rtk_planner *planner, uint32_t type)
{
    rtk_plan_complete(planner, type);
    const rtk_plan_type original = *rtk_planned(planner, type);
    const uint32_t copy = rtk_plan_add_type(planner, original);
    rtk_member_list members = {0};
    for (uint32_t i = 0; i < original.member_count; i++) {
        RTK_PLAN_ADD(&members, planner->members.items[original.first_member + i]);
    }
    rtk_plan_set_members(planner, copy, &members);
    return copy;
}

uint32_t rtk_plan_find_member(const rtk_planner *planner, uint32_t type, const char *name)
{
    const rtk_plan_type *plan = rtk_planned(planner, type);
    for (uint32_t i = plan->first_member; i < plan->first_member + plan->member_count; i++) {
        if (strcmp(rtk_planned_text(planner, planner->members.items[i].name), name) == 0) {
            return i;
        }
    }
    return 0;
}

static bool is_record(int tag)
{
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

/* What the C library keeps behind a typedef of an array or a plain number. */
static bool is_system_typedef(const char *name)
{
    static const char *const names[] = {"sem_t",  "jmp_buf", "sigjmp_buf", "mtx_t", "cnd_t",
                                        "thrd_t", "va_list", "ucontext_t", "DIR"};
    bool is_system = strncmp(name, "pthread_", strlen("pthread_")) == 0;
    for (size_t i = 0; i < RETICK_COUNT(names); i++) {
        is_system |= strcmp(name, names[i]) == 0;
    }
    return is_system;
}

static uint32_t plan_typedef(rtk_planner *planner, Dwarf_Die *die)
{
    const rtk_named_die *named = rtk_names_of(&planner->names, die);
    const char *name = named != NULL ? named->name : "";
    Dwarf_Word size = 0;
    if (is_system_typedef(name)) {
        dwarf_aggregate_size(die, &size);
        return rtk_plan_add_type(planner, (rtk_plan_type){.size = size, .alignment = WORD});
    }
    uint32_t type = rtk_plan_type_of(planner, die);
    if (strcmp(name, "uintptr_t") == 0 || strcmp(name, "intptr_t") == 0) {
        type = rtk_plan_copy_type(planner, type);
        rtk_planned(planner, type)->kind = RTK_KIND_WORD;
    }
    return rtk_plan_apply_to_typedef(planner, name, type);
}

/* A struct that is only declared here is looked for in the other units. */
static uint64_t find_definition(rtk_planner *planner, Dwarf_Die *die)
{
    Dwarf_Attribute attribute;
    dwarf_formref_die(dwarf_attr(die, DW_AT_signature, &attribute), die);
    const rtk_named_die *named = rtk_names_of(&planner->names, die);
    if (named == NULL) {
        return 0;
    }
    const rtk_named_die *defined = rtk_names_type(&planner->names, named->name);
    Dwarf_Die definition = defined != NULL ? defined->die : *die;
    if (dwarf_hasattr(die, DW_AT_declaration) && is_record(dwarf_tag(&definition))) {
        *die = definition;
    }
    return rtk_hash_pair(rtk_hash_bytes(named->name, strlen(named->name)),
                         rtk_dwarf_number(die, DW_AT_byte_size, 0) << 32 |
                             rtk_dwarf_number(die, DW_AT_decl_line, 0));
}

static bool is_qualifier(int tag)
{
    return tag == DW_TAG_const_type || tag == DW_TAG_volatile_type || tag == DW_TAG_restrict_type ||
           tag == DW_TAG_atomic_type;
}

uint32_t rtk_plan_type_named(rtk_planner *planner, Dwarf_Die die)
{
    for (int i = 0; is_qualifier(dwarf_tag(&die)); i++) {
        if (i == MAX_PEELED || !rtk_dwarf_follow(&die, DW_AT_type, &die)) {
            return 0;
        }
    }
    const uint64_t name_key = is_record(dwarf_tag(&die)) ? find_definition(planner, &die) : 0;
    const uint64_t key = name_key != 0 ? name_key : rtk_hash_pair((uintptr_t)die.addr, 1);
    uint32_t type = rtk_number_map_get(&planner->type_indices, key);
    if (type != 0) {
        return type;
    }
    if (dwarf_tag(&die) == DW_TAG_typedef) {
        /* Void meanwhile, in case damaged information has it refer to itself. */
        rtk_plan_remember(&planner->type_indices, key,
                          rtk_plan_add_type(planner, (rtk_plan_type){0}));
        type = plan_typedef(planner, &die);
    } else {
        type = (uint32_t)planner->types.count;
        RTK_PLAN_ADD(&planner->types, (rtk_planned_type){.die = die, .stage = RTK_TYPE_NAMED});
    }
    rtk_plan_remember(&planner->type_indices, key, type);
    return type;
}

uint32_t rtk_plan_type_of(rtk_planner *planner, Dwarf_Die *die)
{
    Dwarf_Die type;
    return rtk_dwarf_follow(die, DW_AT_type, &type) ? rtk_plan_type_named(planner, type) : 0;
}

static retick_type integer_type(uint64_t size, bool is_signed)
{
    retick_type type = is_signed ? RETICK_I8 : RETICK_U8;
    for (; size > 1; size /= 2) {
        type += RETICK_I16 - RETICK_I8;
    }
    return type;
}

static void plan_base(rtk_plan_type *type, Dwarf_Die *die)
{
    const uint64_t encoding = rtk_dwarf_number(die, DW_AT_encoding, 0);
    const char *name = dwarf_diename(die) != NULL ? dwarf_diename(die) : "";
    type->kind = RTK_KIND_NUMBER;
    if (type->size == 0) {
        type->kind = RTK_KIND_OPAQUE;
    } else if (type->size > WORD || (type->size & (type->size - 1)) != 0) {
        type->kind = RTK_KIND_BYTES;
        type->count = strstr(name, "long double") != NULL ? X87_BYTES : type->size;
    } else if (encoding == DW_ATE_float && type->size >= sizeof(float)) {
        type->number = type->size == sizeof(float) ? RETICK_F32 : RETICK_F64;
    } else if (encoding == DW_ATE_boolean) {
        type->number = RETICK_BOOL;
    } else {
        type->number =
            integer_type(type->size, encoding == DW_ATE_signed || encoding == DW_ATE_signed_char);
        type->flags = strcmp(name, "char") == 0 ? RTK_TYPE_CHAR : 0;
    }
}

static void plan_enum(rtk_planner *planner, uint32_t type, Dwarf_Die *die)
{
    const uint32_t base = rtk_plan_complete(planner, rtk_plan_type_of(planner, die));
    rtk_plan_type *plan = rtk_planned(planner, type);
    const retick_type base_number = (retick_type)rtk_planned(planner, base)->number;
    plan->size = plan->size != 0 ? plan->size : rtk_planned(planner, base)->size;
    plan->kind = plan->size > 0 && plan->size <= WORD ? RTK_KIND_ENUM : RTK_KIND_OPAQUE;
    plan->number = base_number != 0 ? base_number : integer_type(plan->size, false);
    plan->alignment = (uint32_t)plan->size;
    rtk_member_list names = {0};
    Dwarf_Die child;
    for (int status = dwarf_child(die, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_diename(&child) != NULL) {
            rtk_plan_member name = rtk_plan_member_named(planner, dwarf_diename(&child), 0);
            name.value = (int64_t)rtk_dwarf_number(&child, DW_AT_const_value, 0);
            RTK_PLAN_ADD(&names, name);
        }
    }
    rtk_plan_set_members(planner, type, &names);
}

static void plan_array(rtk_planner *planner, uint32_t type, Dwarf_Die *die)
{
    uint64_t counts[MAX_DIMENSIONS];
    size_t dimensions = 0;
    Dwarf_Die child;
    for (int status = dwarf_child(die, &child); status == 0 && dimensions < MAX_DIMENSIONS;
         status = dwarf_siblingof(&child, &child)) {
        counts[dimensions++] = rtk_dwarf_number(
            &child, DW_AT_count, rtk_dwarf_number(&child, DW_AT_upper_bound, UINT64_MAX) + 1);
    }
    uint32_t element = rtk_plan_complete(planner, rtk_plan_type_of(planner, die));
    while (dimensions > 0) {
        const rtk_plan_type inner = *rtk_planned(planner, element);
        const uint64_t count = counts[--dimensions] <= UINT32_MAX ? counts[dimensions] : 0;
        element = rtk_plan_add_type(planner,
                                    (rtk_plan_type){.kind = RTK_KIND_ARRAY,
                                                    .flags = (inner.flags & RTK_TYPE_LEADS_ON) |
                                                             (count == 0 ? RTK_TYPE_OPEN_ENDED : 0),
                                                    .size = count * inner.size,
                                                    .alignment = inner.alignment,
                                                    .count = count,
                                                    .element = element});
    }
    *rtk_planned(planner, type) = *rtk_planned(planner, element);
}

static void plan_pointer(rtk_planner *planner, uint32_t type, Dwarf_Die *die, uint32_t flags)
{
    const uint32_t pointer = rtk_plan_pointer_to(planner, rtk_plan_type_of(planner, die), flags);
    *rtk_planned(planner, type) = *rtk_planned(planner, pointer);
}

/* A pointer to a method starts with the function, or with a small number if that is virtual. */
static void plan_member_pointer(rtk_planner *planner, uint32_t type, Dwarf_Die *die)
{
    const uint32_t target = rtk_plan_complete(planner, rtk_plan_type_of(planner, die));
    const bool is_method = (rtk_planned(planner, target)->flags & RTK_TYPE_FUNCTION) != 0;
    const uint32_t start = is_method ? rtk_plan_pointer_to(planner, target, RTK_TYPE_WEAK)
                                     : rtk_plan_number(planner, RETICK_I64, WORD);
    *rtk_planned(planner, type) = (rtk_plan_type){.kind = RTK_KIND_MOVED,
                                                  .size = is_method ? 2 * WORD : WORD,
                                                  .alignment = WORD,
                                                  .element = start};
}

uint32_t rtk_plan_complete(rtk_planner *planner, uint32_t type)
{
    if (planner->types.items[type].stage != RTK_TYPE_NAMED) {
        return type;
    }
    planner->types.items[type].stage = RTK_TYPE_BEGUN;
    Dwarf_Die die = planner->types.items[type].die;
    rtk_plan_type *plan = rtk_planned(planner, type);
    const rtk_named_die *named = rtk_names_of(&planner->names, &die);
    const int tag = dwarf_tag(&die);
    plan->size = rtk_dwarf_number(&die, DW_AT_byte_size, 0);
    plan->alignment = plan->size <= 2 * (uint64_t)WORD ? (uint32_t)plan->size : WORD;
    plan->name = named != NULL ? rtk_plan_text(planner, named->name) : 0;
    if (tag == DW_TAG_base_type) {
        plan_base(plan, &die);
    } else if (tag == DW_TAG_enumeration_type) {
        plan_enum(planner, type, &die);
    } else if (tag == DW_TAG_array_type) {
        plan_array(planner, type, &die);
    } else if (tag == DW_TAG_pointer_type) {
        plan_pointer(planner, type, &die, 0);
    } else if (tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type) {
        plan_pointer(planner, type, &die, RTK_TYPE_SINGLE);
    } else if (tag == DW_TAG_ptr_to_member_type) {
        plan_member_pointer(planner, type, &die);
    } else if (tag == DW_TAG_subroutine_type) {
        plan->flags = RTK_TYPE_FUNCTION;
    } else if (is_record(tag) && (named == NULL || !rtk_plan_library_type(planner, type, named)) &&
               !dwarf_hasattr(&die, DW_AT_declaration)) {
        rtk_plan_struct(planner, type);
        rtk_plan_apply_to_struct(planner, type);
    }
    return type;
}

void rtk_plan_finish_types(rtk_planner *planner)
{
    for (uint32_t type = 1; type < planner->types.count; type++) {
        rtk_plan_complete(planner, type);
    }
    for (uint32_t type = 1; type < planner->types.count; type++) {
        rtk_plan_finish_container(planner, type);
    }
    for (size_t i = 0; i < planner->members.count; i++) {
        rtk_plan_member *member = &planner->members.items[i];
        const rtk_plan_type *type = rtk_planned(planner, member->type);
        member->is_plain_number = (type->kind == RTK_KIND_NUMBER || type->kind == RTK_KIND_ENUM) &&
                                  member->bit_size == 0 && member->vtable_slot == 0 &&
                                  (member->flags & RETICK_COSMETIC) == 0;
    }
}

#endif
