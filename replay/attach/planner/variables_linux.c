/* The globals, and the symbols by which pointers are named.
 *
 * An optimiser may split a static struct into its members, drop some of them, or keep a static that
 * has only two values as one byte. Each such variable gets a type that reads it as it was declared.
 */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "record/base/hash.h"
#include "support/text/escape.h"

#include <libiberty/demangle.h>
#include <stdlib.h>

enum { MAX_PIECES = 256 };

/* A part of a variable. It is missing if it has no address. */
typedef struct piece {
    uint64_t start;
    uint64_t size;
    uint64_t address;
    int64_t scale[2]; /* factor and addend of a byte that stands for it, or zeros */
} piece;

typedef struct piece_list {
    piece items[MAX_PIECES];
    size_t count;
    uint64_t lowest;
    uint64_t highest;
} piece_list;

static int64_t constant_of(const Dwarf_Op *operation)
{
    const bool is_literal = operation->atom >= DW_OP_lit0 && operation->atom <= DW_OP_lit31;
    return is_literal ? operation->atom - DW_OP_lit0 : (int64_t)operation->number;
}

/* Reads an address, and then maybe: deref_size 1, a constant, mul, a constant, plus. */
static void read_piece(Dwarf_Attribute *attribute, Dwarf_Op *operations, size_t count, piece *part)
{
    Dwarf_Attribute indexed;
    if (count > 0 && operations->atom == DW_OP_addr) {
        part->address = operations->number;
    } else if (count > 0 &&
               (operations->atom == DW_OP_addrx || operations->atom == DW_OP_GNU_addr_index) &&
               dwarf_getlocation_attr(attribute, operations, &indexed) == 0) {
        dwarf_formaddr(&indexed, &part->address);
    }
    if (count == 2 && operations[1].atom == DW_OP_plus_uconst) {
        part->address += operations[1].number;
    } else if (count >= 6 && operations[1].atom == DW_OP_deref_size &&
               operations[3].atom == DW_OP_mul) {
        part->scale[0] = constant_of(&operations[2]);
        part->scale[1] = constant_of(&operations[4]);
    } else if (count != 1) {
        part->address = 0;
    }
    part->address = rtk_dwarf_is_dropped(part->address) ? 0 : part->address;
}

static bool read_pieces(Dwarf_Die *variable, uint64_t size, piece_list *pieces)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    pieces->count = 0;
    pieces->lowest = UINT64_MAX;
    pieces->highest = 0;
    if (dwarf_attr(variable, DW_AT_location, &attribute) == NULL ||
        dwarf_getlocation(&attribute, &operations, &count) != 0) {
        return false;
    }
    for (size_t first = 0, end = 0, start = 0; first < count && pieces->count < MAX_PIECES;
         first = ++end) {
        while (end < count && operations[end].atom != DW_OP_piece) {
            end++;
        }
        piece part = {.start = start, .size = end < count ? operations[end].number : size};
        read_piece(&attribute, operations + first, end - first, &part);
        start += part.size;
        if (part.address != 0) {
            pieces->items[pieces->count++] = part;
            pieces->lowest = part.address < pieces->lowest ? part.address : pieces->lowest;
            pieces->highest = part.address + part.size > pieces->highest ? part.address + part.size
                                                                         : pieces->highest;
        }
    }
    return pieces->count > 0;
}

/* Gives the member, which lies `member.offset` into the variable, its real place and type. */
static rtk_plan_member scatter(rtk_planner *planner, const piece_list *pieces,
                               rtk_plan_member member)
{
    const rtk_plan_type type = *rtk_planned(planner, member.type);
    const uint64_t start = (uint64_t)member.offset;
    for (const piece *part = pieces->items; part < pieces->items + pieces->count; part++) {
        const uint64_t size = member.bit_size != 0 ? 1 : type.size;
        if (start >= part->start && start + size <= part->start + part->size) {
            member.offset = (int64_t)(part->address - pieces->lowest + start - part->start);
            if (part->scale[0] != 0) {
                member.type = rtk_plan_add_type(
                    planner, (rtk_plan_type){.kind = RTK_KIND_SCALED,
                                             .size = 1,
                                             .element = member.type,
                                             .at = {part->scale[0], part->scale[1]}});
            }
            return member;
        }
    }
    if (type.kind == RTK_KIND_MOVED) {
        member.offset += type.at[0];
        member.type = type.element;
        return scatter(planner, pieces, member);
    }
    const bool is_array = type.kind == RTK_KIND_ARRAY && type.count <= MAX_PIECES;
    rtk_member_list parts = {0};
    for (uint64_t i = 0;
         i < (is_array ? type.count : type.member_count * (uint64_t)(type.kind == RTK_KIND_STRUCT));
         i++) {
        rtk_plan_member part = {.type = type.element,
                                .offset = (int64_t)(i * rtk_planned(planner, type.element)->size)};
        part = is_array ? part : planner->members.items[type.first_member + i];
        part.offset += member.offset;
        part = scatter(planner, pieces, part);
        RTK_PLAN_ADD(&parts, part);
    }
    member.offset = 0;
    member.bit_size = 0;
    member.type = rtk_plan_add_type(
        planner, (rtk_plan_type){.kind = parts.count > 0 ? RTK_KIND_STRUCT : RTK_KIND_MISSING,
                                 .flags = (type.flags & RTK_TYPE_LEADS_ON) |
                                          (is_array ? RTK_TYPE_AS_LIST : 0),
                                 .name = type.name,
                                 .count = pieces->highest - pieces->lowest});
    rtk_plan_set_members(planner, member.type, &parts);
    return member;
}

static bool is_constant(Dwarf_Die *variable)
{
    Dwarf_Die type = *variable;
    for (int i = 0; i < RTK_MAX_SCOPE_DEPTH && rtk_dwarf_follow(&type, DW_AT_type, &type); i++) {
        const int tag = dwarf_tag(&type);
        if (tag != DW_TAG_typedef && tag != DW_TAG_array_type && tag != DW_TAG_volatile_type) {
            return tag == DW_TAG_const_type;
        }
    }
    return false;
}

static uint64_t name_key(const char *name)
{
    return rtk_hash_bytes(name, strcspn(name, "@"));
}

/* A library's variable that the program uses is copied into the program, and lives there. */
static void follow_copy(rtk_planner *planner, const rtk_number_map *program_symbols,
                        rtk_location *location)
{
    const rtk_symbol *own =
        rtk_debug_info_symbol(planner->modules[location->index], (uint64_t)location->offsets[0]);
    const uint32_t copy =
        own != NULL ? rtk_number_map_get(program_symbols, name_key(own->name)) : 0;
    if (copy != 0) {
        location->index = 0;
        location->offsets[0] = (int64_t)planner->modules[0]->symbols.items[copy - 1].offset;
    }
}

static void list_copies(rtk_planner *planner, rtk_number_map *copies)
{
    rtk_debug_info *program = planner->modules[0];
    rtk_debug_info_symbol(program, 0);
    for (size_t i = 0; program != NULL && i < program->symbols.count; i++) {
        const rtk_symbol *symbol = &program->symbols.items[i];
        const rtk_symbol *import = rtk_debug_info_import(program, symbol->offset);
        if (!symbol->is_function && import != NULL &&
            name_key(import->name) == name_key(symbol->name)) {
            rtk_plan_remember(copies, name_key(symbol->name), (uint32_t)i + 1);
        }
    }
}

void rtk_plan_variables(rtk_planner *planner)
{
    static piece_list pieces;
    rtk_number_map copies = {0};
    list_copies(planner, &copies);
    const char *last = "";
    for (size_t i = 0; i < planner->names.variables.count; i++) {
        rtk_named_die *named = &planner->names.variables.items[i];
        if (strcmp(named->name, last) == 0 || strncmp(named->name, "std::", strlen("std::")) == 0 ||
            strncmp(named->name, "__", 2) == 0 || !dwarf_hasattr(&named->die, DW_AT_location)) {
            continue;
        }
        const uint32_t type = rtk_plan_complete(planner, rtk_plan_type_of(planner, &named->die));
        if (!read_pieces(&named->die, rtk_planned(planner, type)->size, &pieces)) {
            continue;
        }
        const rtk_plan_member placed = scatter(planner, &pieces, (rtk_plan_member){.type = type});
        rtk_planned_variable variable = {
            .name = named->name,
            .type = placed.type,
            .location = {.origin = RTK_ORIGIN_MODULE,
                         .index = named->module,
                         .offsets = {(int64_t)pieces.lowest + placed.offset}},
            .is_constant = is_constant(&named->die)};
        if (named->module != 0 && dwarf_hasattr_integrate(&named->die, DW_AT_external)) {
            follow_copy(planner, &copies, &variable.location);
        }
        RTK_PLAN_ADD(&planner->variables, variable);
        last = named->name;
    }
    rtk_number_map_free(&copies);
}

static void add_symbol(rtk_planner *planner, rtk_plan_symbol symbol, const char *name)
{
    symbol.name = rtk_plan_text(planner, name);
    symbol.word = rtk_hash_bytes(name, strlen(name));
    if (symbol.size > 0) {
        RTK_PLAN_ADD(&planner->symbols, symbol);
    }
}

static void add_vtable(rtk_planner *planner, rtk_plan_symbol symbol, const char *mangled)
{
    static const char start[] = "vtable for ";
    char *demangled =
        cplus_demangle_v3(rtk_plan_copy(planner, mangled, strcspn(mangled, "@.")), DMGL_PARAMS);
    rtk_buffer name = {0};
    if (demangled != NULL && strncmp(demangled, start, strlen(start)) == 0) {
        rtk_put_type_name(&name, demangled + strlen(start));
    }
    const rtk_named_die *class = rtk_names_type(&planner->names, rtk_buffer_string(&name));
    if (class != NULL) {
        symbol.kind = RTK_SYMBOL_VTABLE;
        symbol.type = rtk_plan_type_named(planner, class->die);
        add_symbol(planner, symbol, class->name);
    }
    rtk_buffer_free(&name);
    free(demangled);
}

static int by_place(const void *one, const void *other)
{
    const rtk_plan_symbol *symbols[2] = {one, other};
    if (symbols[0]->module != symbols[1]->module) {
        return symbols[0]->module < symbols[1]->module ? -1 : 1;
    }
    if (symbols[0]->offset != symbols[1]->offset) {
        return symbols[0]->offset < symbols[1]->offset ? -1 : 1;
    }
    return (symbols[0]->word > symbols[1]->word) - (symbols[0]->word < symbols[1]->word);
}

void rtk_plan_symbols(rtk_planner *planner)
{
    for (size_t i = 0; i < planner->variables.count; i++) {
        const rtk_planned_variable *variable = &planner->variables.items[i];
        const bool is_state = !variable->is_constant && !variable->is_cosmetic;
        if (variable->location.origin == RTK_ORIGIN_MODULE) {
            add_symbol(
                planner,
                (rtk_plan_symbol){.offset = (uint64_t)variable->location.offsets[0],
                                  .size = rtk_planned(planner, variable->type)->size,
                                  .module = variable->location.index,
                                  .kind = is_state ? RTK_SYMBOL_VARIABLE : RTK_SYMBOL_CONSTANT,
                                  .type = variable->type},
                variable->name);
        }
    }
    for (uint32_t module = 0; module < planner->module_count; module++) {
        rtk_debug_info *info = planner->modules[module];
        rtk_debug_info_symbol(info, 0);
        for (size_t i = 0; info != NULL && i < info->symbols.count; i++) {
            const rtk_symbol *found = &info->symbols.items[i];
            const rtk_plan_symbol symbol = {.offset = found->offset,
                                            .size = found->size,
                                            .module = module,
                                            .kind = RTK_SYMBOL_FUNCTION};
            if (strncmp(found->name, "_ZTV", strlen("_ZTV")) == 0) {
                add_vtable(planner, symbol, found->name);
            } else if (found->is_function && !info->symbols_only) {
                add_symbol(planner, symbol, rtk_debug_info_demangle(info, found));
            }
        }
    }
    if (planner->symbols.count > 0) {
        qsort(planner->symbols.items, planner->symbols.count, sizeof *planner->symbols.items,
              by_place);
    }
}

#endif
