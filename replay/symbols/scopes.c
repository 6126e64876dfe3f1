/* The functions that hold an address, inlined ones included, and their names. */
#include "replay/symbols/dwarf.h"

#include "support/text/escape.h"

enum { MAX_REFERENCES = 8 };

bool rtk_dwarf_follow(Dwarf_Die *die, unsigned attribute, Dwarf_Die *target)
{
    Dwarf_Attribute found;
    return dwarf_formref_die(dwarf_attr_integrate(die, attribute, &found), target) != NULL;
}

static bool can_name_functions(int tag)
{
    return tag == DW_TAG_subprogram || tag == DW_TAG_namespace || tag == DW_TAG_class_type ||
           tag == DW_TAG_structure_type || tag == DW_TAG_union_type;
}

/* C++ nests functions in namespaces, classes and other functions, whose own code lies elsewhere. */
static void index_children(rtk_unit *unit, Dwarf_Die *parent, uint32_t scope, bool in_function,
                           uint32_t depth)
{
    Dwarf_Die child;
    int status = depth < RTK_MAX_SCOPE_DEPTH ? dwarf_child(parent, &child) : 1;
    for (; status == 0; status = dwarf_siblingof(&child, &child)) {
        const int tag = dwarf_tag(&child);
        if ((uintptr_t)child.addr <= unit->indexed_to) {
            return; /* a damaged sibling leads back */
        }
        unit->indexed_to = (uintptr_t)child.addr;
        if (can_name_functions(tag) &&
            RTK_LIST_ADD(&unit->scopes, (rtk_named_scope){child, scope, NULL})) {
            if (tag == DW_TAG_subprogram) {
                rtk_code_ranges_add(&unit->functions, &child, unit->scopes.count - 1);
            }
            index_children(unit, &child, (uint32_t)unit->scopes.count,
                           in_function || tag == DW_TAG_subprogram, depth + 1);
        } else if (tag == DW_TAG_lexical_block) {
            index_children(unit, &child, scope, in_function, depth + 1);
        } else if (tag == DW_TAG_variable && RTK_LIST_GROW(&unit->globals)) {
            uint64_t address = 0;
            unit->globals.items[unit->globals.count] = child;
            unit->globals.count += !in_function || rtk_dwarf_fixed_address(&child, &address);
        }
    }
}

/* With -gsplit-dwarf the program keeps only the lines, and the functions are in a .dwo file. */
void rtk_unit_read_scopes(rtk_unit *unit)
{
    uint8_t type = 0;
    if (unit->has_scopes) {
        return;
    }
    unit->has_scopes = true;
    if (dwarf_cu_info(unit->skeleton.cu, NULL, &type, NULL, &unit->whole, NULL, NULL, NULL) != 0 ||
        type != DW_UT_skeleton || unit->whole.addr == NULL) {
        unit->whole = unit->skeleton;
    }
    index_children(unit, &unit->whole, 0, false, 0);
    rtk_code_ranges_sort(&unit->functions);
}

static bool find_inner_scope(Dwarf_Die *outer, uint64_t offset, Dwarf_Die *inner)
{
    for (int status = dwarf_child(outer, inner); status == 0;
         status = dwarf_siblingof(inner, inner)) {
        const int tag = dwarf_tag(inner);
        if ((tag == DW_TAG_inlined_subroutine || tag == DW_TAG_lexical_block) &&
            dwarf_haspc(inner, offset) > 0) {
            return true;
        }
    }
    return false;
}

uint32_t rtk_unit_scopes_at(rtk_unit *unit, uint64_t offset, Dwarf_Die scopes[RTK_MAX_SCOPE_DEPTH])
{
    rtk_unit_read_scopes(unit);
    const rtk_code_range *function = rtk_code_ranges_find(&unit->functions, offset);
    if (!function) {
        return 0;
    }
    uint32_t count = 1;
    scopes[0] = unit->scopes.items[function->owner].die;
    while (count < RTK_MAX_SCOPE_DEPTH &&
           find_inner_scope(&scopes[count - 1], offset, &scopes[count])) {
        count++;
    }
    return count;
}

const char *rtk_dwarf_plain_name(rtk_debug_info *info, const char *scope, const char *name)
{
    rtk_buffer text = {0};
    rtk_put_format(&text, "%s%s", scope ? scope : "", scope ? "::" : "");
    for (uint32_t depth = 0; *name != '\0'; name++) {
        if (depth == 0 && strncmp(name, "operator", strlen("operator")) == 0) {
            const size_t size = strlen("operator") + strspn(name + strlen("operator"), "<>=-");
            rtk_put_bytes(&text, name, size);
            name += size - 1;
        } else if (*name == '<' || (*name == '>' && depth > 0)) {
            depth = *name == '<' ? depth + 1 : depth - 1;
        } else if (depth == 0) {
            rtk_put_u8(&text, (uint8_t)*name);
        }
    }
    const char *copy = text.failed ? NULL : rtk_arena_copy(&info->arena, text.data, text.size);
    rtk_buffer_free(&text);
    return copy;
}

/* A class with no name is a lambda's, and a namespace with none adds nothing. */
static const char *scope_name(rtk_debug_info *info, rtk_unit *unit, rtk_named_scope *scope)
{
    if (scope->name) {
        return scope->name;
    }
    const char *name = dwarf_diename(&scope->die);
    rtk_named_scope *parent = scope->parent > 0 ? &unit->scopes.items[scope->parent - 1] : NULL;
    const char *outer = NULL;
    scope->name = ""; /* for damaged references that lead back here */
    if (parent && dwarf_tag(&parent->die) == DW_TAG_subprogram) {
        outer = rtk_dwarf_function_name(info, &parent->die);
    } else if (parent) {
        outer = scope_name(info, unit, parent);
    }
    if (dwarf_tag(&scope->die) == DW_TAG_namespace && (!name || strncmp(name, "__", 2) == 0)) {
        scope->name = outer;
        return outer;
    }
    scope->name = rtk_dwarf_plain_name(info, outer, name && name[0] != '<' ? name : "(lambda)");
    return scope->name;
}

static rtk_named_scope *find_scope(rtk_unit *unit, const Dwarf_Die *die)
{
    size_t low = 0;
    size_t high = unit->scopes.count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (unit->scopes.items[middle].die.addr < die->addr) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low < unit->scopes.count && unit->scopes.items[low].die.addr == die->addr
               ? &unit->scopes.items[low]
               : NULL;
}

/* A function's class is that around its first declaration. */
const char *rtk_dwarf_function_name(rtk_debug_info *info, Dwarf_Die *function)
{
    Dwarf_Attribute attribute;
    Dwarf_Die declaration = *function;
    for (uint32_t i = 0; i < MAX_REFERENCES; i++) {
        if (!dwarf_formref_die(dwarf_attr(&declaration, DW_AT_abstract_origin, &attribute),
                               &declaration) &&
            !dwarf_formref_die(dwarf_attr(&declaration, DW_AT_specification, &attribute),
                               &declaration)) {
            break;
        }
    }
    rtk_unit *unit = rtk_dwarf_unit_of(info, &declaration);
    if (unit) {
        rtk_unit_read_scopes(unit);
    }
    rtk_named_scope *scope =
        unit && dwarf_diename(&declaration) ? find_scope(unit, &declaration) : NULL;
    return scope ? scope_name(info, unit, scope) : dwarf_diename(function);
}

static uint64_t number_of(Dwarf_Die *die, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, name, &attribute), &number) == 0 ? number : 0;
}

/* gcc can split a function and inline one part into the other, as if called from its first line. */
static bool is_split_off(Dwarf_Die *outer, Dwarf_Die *inner)
{
    const char *names[2] = {dwarf_diename(outer), dwarf_diename(inner)};
    return names[0] && names[1] && strcmp(names[0], names[1]) == 0 &&
           number_of(inner, DW_AT_call_line) == number_of(inner, DW_AT_decl_line);
}

static void place(rtk_call *call, const char *file, uint64_t line)
{
    call->file = file;
    call->line = file && line <= INT32_MAX ? (int32_t)line : 0;
}

/* Keeps the functions among the scopes, and of too many the outer ones. Returns how many. */
static uint32_t keep_functions(Dwarf_Die *scopes, uint32_t count)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (dwarf_tag(&scopes[i]) != DW_TAG_lexical_block &&
            (kept == 0 || !is_split_off(&scopes[kept - 1], &scopes[i]))) {
            kept -= kept == RTK_MAX_INLINED;
            scopes[kept++] = scopes[i];
        }
    }
    return kept;
}

static uint32_t calls_from_pdb(rtk_debug_info *info, uint64_t offset,
                               rtk_call calls[RTK_MAX_INLINED])
{
    const uint32_t count = rtk_pdb_calls(info->pdb, offset, &info->arena, calls);
    for (uint32_t i = 0; i < count; i++) {
        rtk_call *call = &calls[i];
        call->function = call->function ? rtk_dwarf_plain_name(info, NULL, call->function) : NULL;
        place(call, call->file ? rtk_source_path(info, NULL, call->file) : NULL,
              (uint64_t)call->line);
    }
    return count > 0 ? count : 1;
}

uint32_t rtk_debug_info_calls(rtk_debug_info *info, uint64_t offset,
                              rtk_call calls[RTK_MAX_INLINED])
{
    Dwarf_Die functions[RTK_MAX_SCOPE_DEPTH];
    rtk_unit *unit = rtk_dwarf_unit_at(info, offset);
    if (!unit && info && info->pdb) {
        return calls_from_pdb(info, offset, calls);
    }
    const rtk_line_row *row = unit ? rtk_unit_line(info, unit, offset - info->bias) : NULL;
    const uint32_t count =
        unit ? keep_functions(functions, rtk_unit_scopes_at(unit, offset - info->bias, functions))
             : 0;
    if (row) {
        place(&calls[0], rtk_unit_file(info, unit, row->file), (uint64_t)row->line);
    }
    for (uint32_t i = 0; i < count; i++) {
        Dwarf_Die *function = &functions[count - 1 - i];
        calls[i].function = rtk_dwarf_function_name(info, function);
        calls[i].function_line = (int32_t)(number_of(function, DW_AT_decl_line) & INT32_MAX);
        calls[i].inlined = i + 1 < count;
        if (calls[i].inlined) {
            place(&calls[i + 1], rtk_unit_file(info, unit, number_of(function, DW_AT_call_file)),
                  number_of(function, DW_AT_call_line));
        }
    }
    rtk_call *outermost = &calls[count > 0 ? count - 1 : 0];
    const rtk_symbol *symbol = outermost->function ? NULL : rtk_debug_info_symbol(info, offset);
    if (symbol) {
        outermost->function = rtk_debug_info_demangle(info, symbol);
    }
    return count > 0 ? count : 1;
}
