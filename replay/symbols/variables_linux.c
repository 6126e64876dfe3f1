/* A name is built by descending through a variable's type to the member or element that holds a
 * byte. The insides of the standard library's containers are left out of it. */
#include "replay/symbols/variables.h"

#include "replay/symbols/dwarf.h"

#ifdef __linux__

#include "record/base/error.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_TYPE_DEPTH = 32, MAX_DIMENSIONS = 8, MAX_ELEMENT = 1 << 28 };

_Static_assert(sizeof(Dwarf_Die) <= sizeof((rtk_variable *)0)->type, "a type fits");

RTK_PRINTF(2, 3) static void append(rtk_variable *variable, const char *format, ...)
{
    const size_t size = strlen(variable->name);
    va_list values;
    va_start(values, format);
    vsnprintf(variable->name + size, sizeof variable->name - size, format, values);
    va_end(values);
}

static bool type_of(Dwarf_Die *die, Dwarf_Die *type)
{
    return rtk_dwarf_follow(die, DW_AT_type, type) && dwarf_peel_type(type, type) == 0;
}

static uint64_t size_of(Dwarf_Die *type)
{
    Dwarf_Word size = 0;
    return dwarf_aggregate_size(type, &size) == 0 ? size : 0;
}

static bool get_number(Dwarf_Die *die, unsigned name, uint64_t *number)
{
    Dwarf_Attribute attribute;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), number) == 0;
}

static bool is_pointer(Dwarf_Die *type)
{
    const int tag = dwarf_tag(type);
    return tag == DW_TAG_pointer_type || tag == DW_TAG_reference_type ||
           tag == DW_TAG_rvalue_reference_type;
}

static bool is_record(Dwarf_Die *type)
{
    const int tag = dwarf_tag(type);
    return tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
}

static rtk_scalar_kind kind_of(Dwarf_Die *type)
{
    uint64_t encoding = 0;
    if (is_pointer(type)) {
        return RTK_SCALAR_POINTER;
    }
    if (dwarf_tag(type) == DW_TAG_enumeration_type) {
        return RTK_SCALAR_SIGNED;
    }
    if (!get_number(type, DW_AT_encoding, &encoding)) {
        return RTK_SCALAR_UNKNOWN;
    }
    if (encoding == DW_ATE_float) {
        return RTK_SCALAR_FLOAT;
    }
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char ? RTK_SCALAR_SIGNED
                                                                       : RTK_SCALAR_UNSIGNED;
}

static bool enter_element(rtk_variable *variable, Dwarf_Die *type, uint64_t *byte)
{
    uint64_t lengths[MAX_DIMENSIONS];
    uint32_t count = 0;
    Dwarf_Die child;
    for (int status = dwarf_child(type, &child); status == 0 && count < MAX_DIMENSIONS;
         status = dwarf_siblingof(&child, &child)) {
        if (!get_number(&child, DW_AT_count, &lengths[count])) {
            lengths[count] =
                get_number(&child, DW_AT_upper_bound, &lengths[count]) ? lengths[count] + 1 : 1;
        }
        count++;
    }
    if (!type_of(type, type)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        uint64_t stride = size_of(type);
        for (uint32_t k = i + 1; k < count; k++) {
            stride *= lengths[k];
        }
        if (stride == 0) {
            return false;
        }
        append(variable, "[%" PRIu64 "]", *byte / stride);
        *byte %= stride;
    }
    return true;
}

/* An array of no stated length. */
static bool is_flexible(Dwarf_Die *type)
{
    Dwarf_Die range;
    return dwarf_tag(type) == DW_TAG_array_type && dwarf_child(type, &range) == 0 &&
           !dwarf_hasattr(&range, DW_AT_count) && !dwarf_hasattr(&range, DW_AT_upper_bound);
}

static bool has_flexible_member(Dwarf_Die *record)
{
    Dwarf_Die child;
    Dwarf_Die type;
    for (int status = dwarf_child(record, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration) &&
            type_of(&child, &type) && is_flexible(&type)) {
            return true;
        }
    }
    return false;
}

static bool is_library_name(const char *name)
{
    return strncmp(name, "_M_", 3) == 0 || strncmp(name, "__", 2) == 0;
}

/* Of a union's members, the first that holds the byte is taken. */
static bool enter_member(rtk_variable *variable, Dwarf_Die *type, uint64_t *byte,
                         const char **joint)
{
    Dwarf_Die child;
    for (int status = dwarf_child(type, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        Dwarf_Die member_type;
        uint64_t offset = 0;
        if ((tag != DW_TAG_member && tag != DW_TAG_inheritance) ||
            dwarf_hasattr(&child, DW_AT_declaration) || !type_of(&child, &member_type)) {
            continue;
        }
        if (!get_number(&child, DW_AT_data_member_location, &offset) &&
            get_number(&child, DW_AT_data_bit_offset, &offset)) {
            offset = offset / 8 / (size_of(&member_type) | 1) * size_of(&member_type);
        }
        const bool is_empty_base = tag == DW_TAG_inheritance && size_of(&member_type) == 1;
        if (*byte < offset || is_empty_base ||
            (*byte - offset >= size_of(&member_type) && !is_flexible(&member_type))) {
            continue;
        }
        const char *name = tag == DW_TAG_member ? dwarf_diename(&child) : NULL;
        if (name && is_library_name(name)) {
            variable->is_in_container = true;
        } else if (name) {
            append(variable, "%s%s", *joint, name);
            variable->is_in_container = false;
            *joint = ".";
        }
        *type = member_type;
        *byte -= offset;
        return true;
    }
    return false;
}

/* `joint` comes before the first member's name. */
static bool descend(rtk_variable *variable, Dwarf_Die type, uint64_t byte, const char *joint)
{
    variable->object_size = size_of(&type);
    variable->object_byte = byte;
    variable->is_in_container = false;
    bool entered = true;
    for (uint32_t depth = 0; entered && depth < MAX_TYPE_DEPTH; depth++) {
        if (dwarf_tag(&type) == DW_TAG_array_type) {
            entered = enter_element(variable, &type, &byte);
        } else {
            entered = is_record(&type) && enter_member(variable, &type, &byte, &joint);
        }
    }
    variable->kind = kind_of(&type);
    variable->size = (uint32_t)size_of(&type);
    variable->byte = (uint32_t)byte;
    memcpy(variable->type, &type, sizeof type);
    return variable->name[0] != '\0';
}

static bool name_part(rtk_variable *variable, Dwarf_Die *die, uint64_t byte)
{
    Dwarf_Die type;
    uint64_t line = 0;
    const char *name = dwarf_diename(die);
    *variable = (rtk_variable){
        .line = get_number(die, DW_AT_decl_line, &line) ? (int32_t)(line & INT32_MAX) : 0};
    append(variable, "%s", name ? name : "");
    return name && !is_library_name(name) && type_of(die, &type) &&
           descend(variable, type, byte, ".");
}

bool rtk_variable_follow(rtk_variable *pointer, uint64_t distance)
{
    Dwarf_Die type;
    memcpy(&type, pointer->type, sizeof type);
    const bool is_reference =
        pointer->kind == RTK_SCALAR_POINTER && dwarf_tag(&type) != DW_TAG_pointer_type;
    const uint64_t size =
        pointer->kind == RTK_SCALAR_POINTER && type_of(&type, &type) ? size_of(&type) : 0;
    if (size == 0 || distance / size > MAX_ELEMENT) {
        return false;
    }
    if (distance < size && is_reference) {
        return descend(pointer, type, distance, ".");
    }
    if (is_record(&type) && !pointer->is_in_container &&
        (distance < size || has_flexible_member(&type))) {
        const bool is_this = strcmp(pointer->name, "this") == 0;
        pointer->name[is_this ? 0 : strlen(pointer->name)] = '\0';
        return descend(pointer, type, distance, is_this ? "" : "->");
    }
    /* In a tree, a list or a hash table, the distance from a node says nothing of the key. */
    const char *type_name = dwarf_diename(&type);
    if (pointer->is_in_container && type_name != NULL && type_name[0] == '_' &&
        strstr(type_name, "_node") != NULL) {
        append(pointer, "%s", "[...]");
        pointer->kind = RTK_SCALAR_UNKNOWN;
        return true;
    }
    append(pointer, "[%" PRIu64 "]", distance / size);
    return descend(pointer, type, distance % size, ".");
}

bool rtk_dwarf_fixed_address(Dwarf_Die *variable, uint64_t *address)
{
    Dwarf_Attribute attribute;
    Dwarf_Attribute indexed;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (!dwarf_attr(variable, DW_AT_location, &attribute) ||
        !dwarf_hasform(&attribute, DW_FORM_exprloc) ||
        dwarf_getlocation(&attribute, &operations, &count) != 0 || count != 1) {
        return false;
    }
    *address = operations[0].number;
    if (operations[0].atom == DW_OP_addrx || operations[0].atom == DW_OP_GNU_addr_index) {
        return dwarf_getlocation_attr(&attribute, operations, &indexed) == 0 &&
               dwarf_formaddr(&indexed, address) == 0;
    }
    return operations[0].atom == DW_OP_addr;
}

static bool find_global(rtk_unit *unit, const rtk_symbol *symbol, uint64_t offset,
                        rtk_variable *variable)
{
    rtk_unit_read_scopes(unit);
    for (size_t i = 0; i < unit->globals.count; i++) {
        Dwarf_Die *die = &unit->globals.items[i];
        uint64_t address = 0;
        const char *name = dwarf_diename(die);
        const bool is_it =
            rtk_dwarf_fixed_address(die, &address)
                ? address == symbol->offset
                : dwarf_hasattr(die, DW_AT_external) && name && strcmp(name, symbol->name) == 0;
        if (is_it && name_part(variable, die, offset - symbol->offset)) {
            return true;
        }
    }
    return false;
}

bool rtk_variable_at_offset(rtk_debug_info *info, uint64_t offset, uint64_t code_offset,
                            rtk_variable *variable)
{
    const rtk_symbol *symbol = rtk_debug_info_symbol(info, offset);
    rtk_unit *near = rtk_dwarf_unit_at(info, code_offset);
    if (!symbol || symbol->is_function) {
        return false;
    }
    bool found = near && find_global(near, symbol, offset, variable);
    for (size_t i = 0; !found && i < info->units.count; i++) {
        found = find_global(&info->units.items[i], symbol, offset, variable);
    }
    if (!found) {
        *variable = (rtk_variable){0};
        append(variable, "%s", rtk_debug_info_demangle(info, symbol));
    }
    return true;
}

/* Where a variable is at one instruction: in a register, or at a distance from one's value. */
typedef struct placement {
    uint32_t reg;
    int64_t distance;
    bool is_memory;
    bool from_frame_base;
    bool from_frame_top;
} placement;

static bool placement_of(Dwarf_Die *die, unsigned name, uint64_t offset, placement *place)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (!dwarf_attr(die, name, &attribute) ||
        dwarf_getlocation_addr(&attribute, offset, &operations, &count, 1) != 1 || count == 0) {
        return false;
    }
    const uint8_t atom = operations[0].atom;
    const bool is_value = count == 2 && operations[1].atom == DW_OP_stack_value;
    *place = (placement){.distance = (int64_t)operations[0].number, .is_memory = !is_value};
    if (atom >= DW_OP_reg0 && atom <= DW_OP_reg31) {
        *place = (placement){.reg = atom - (uint32_t)DW_OP_reg0};
    } else if (atom == DW_OP_regx) {
        *place = (placement){.reg = (uint32_t)operations[0].number};
    } else if (atom >= DW_OP_breg0 && atom <= DW_OP_breg31) {
        place->reg = atom - (uint32_t)DW_OP_breg0;
    } else if (atom == DW_OP_fbreg) {
        place->from_frame_base = true;
    } else if (atom == DW_OP_call_frame_cfa) {
        *place = (placement){.from_frame_top = true};
    } else {
        return false;
    }
    return count == 1 || is_value;
}

/* The address of a variable in memory, or else its value. */
static bool evaluate(const placement *place, Dwarf_Die *function, const rtk_thread_view *view,
                     uint64_t *result)
{
    placement base;
    *result = view->frame_top;
    const bool known = place->from_frame_base
                           ? placement_of(function, DW_AT_frame_base, view->offset, &base) &&
                                 !base.from_frame_base && evaluate(&base, function, view, result)
                           : place->from_frame_top || view->read_register(view, place->reg, result);
    *result += (uint64_t)place->distance;
    return known;
}

typedef bool (*local_test)(Dwarf_Die *local, Dwarf_Die *function, const placement *place,
                           void *user);

/* Tries the local variables at an offset, innermost first, but not the standard library's. */
static bool find_local(rtk_debug_info *info, uint64_t offset, local_test test, void *user)
{
    Dwarf_Die scopes[RTK_MAX_SCOPE_DEPTH];
    rtk_unit *unit = rtk_dwarf_unit_at(info, offset);
    for (uint32_t i = unit ? rtk_unit_scopes_at(unit, offset, scopes) : 0; i-- > 0;) {
        const char *function = dwarf_tag(&scopes[i]) != DW_TAG_lexical_block
                                   ? rtk_dwarf_function_name(info, &scopes[i])
                                   : NULL;
        Dwarf_Die local;
        int status =
            function && strncmp(function, "std::", 5) == 0 ? 1 : dwarf_child(&scopes[i], &local);
        for (; status == 0; status = dwarf_siblingof(&local, &local)) {
            const int tag = dwarf_tag(&local);
            placement place;
            if ((tag == DW_TAG_variable || tag == DW_TAG_formal_parameter) &&
                placement_of(&local, DW_AT_location, offset, &place) &&
                test(&local, &scopes[0], &place, user)) {
                return true;
            }
        }
    }
    return false;
}

typedef struct local_query {
    const rtk_thread_view *view;
    uint64_t wanted; /* an address, or a register */
    rtk_variable *variable;
} local_query;

static bool holds_address(Dwarf_Die *local, Dwarf_Die *function, const placement *place, void *user)
{
    const local_query *query = user;
    Dwarf_Die type;
    uint64_t where = 0;
    if (!type_of(local, &type) || (!place->is_memory && !is_pointer(&type)) ||
        !evaluate(place, function, query->view, &where)) {
        return false;
    }
    if (place->is_memory && query->wanted - where < size_of(&type)) {
        return name_part(query->variable, local, query->wanted - where);
    }
    if (!is_pointer(&type) ||
        (place->is_memory && !query->view->read_pointer(query->view, where, &where))) {
        return false;
    }
    return type_of(&type, &type) && query->wanted - where < size_of(&type) &&
           name_part(query->variable, local, 0) &&
           rtk_variable_follow(query->variable, query->wanted - where);
}

bool rtk_variable_at_address(rtk_debug_info *info, const rtk_thread_view *view, uint64_t address,
                             rtk_variable *variable)
{
    local_query query = {view, address, variable};
    return find_local(info, view->offset, holds_address, &query);
}

static bool is_in_register(Dwarf_Die *local, Dwarf_Die *function, const placement *place,
                           void *user)
{
    const local_query *query = user;
    (void)function;
    return !place->is_memory && !place->from_frame_base && place->distance == 0 &&
           place->reg == query->wanted && name_part(query->variable, local, 0);
}

bool rtk_variable_in_register(rtk_debug_info *info, uint64_t offset, uint32_t reg,
                              rtk_variable *variable)
{
    local_query query = {NULL, reg, variable};
    return find_local(info, offset, is_in_register, &query);
}

/* Returns the record's size if it is one that has a name of its own, and zero otherwise. */
static uint64_t record_size(rtk_named_scope *scope, const char **name)
{
    *name = scope->parent == 0 && is_record(&scope->die) ? dwarf_diename(&scope->die) : NULL;
    return *name && !is_library_name(*name) ? size_of(&scope->die) : 0;
}

bool rtk_layouts_differ(rtk_debug_info *const infos[2], const uint64_t offsets[2])
{
    rtk_unit *units[2] = {rtk_dwarf_unit_at(infos[0], offsets[0]),
                          rtk_dwarf_unit_at(infos[1], offsets[1])};
    if (!units[0] || !units[1] || units[0] == units[1]) {
        return false;
    }
    rtk_unit_read_scopes(units[0]);
    rtk_unit_read_scopes(units[1]);
    for (size_t i = 0; i < units[0]->scopes.count; i++) {
        const char *names[2];
        const uint64_t size = record_size(&units[0]->scopes.items[i], &names[0]);
        for (size_t k = 0; size > 0 && k < units[1]->scopes.count; k++) {
            const uint64_t other = record_size(&units[1]->scopes.items[k], &names[1]);
            if (other > 0 && other != size && strcmp(names[0], names[1]) == 0) {
                return true;
            }
        }
    }
    return false;
}

#endif
