/* One walk over every unit collects the names. An entry that only refers to a declaration gets its
 * name afterwards, since that may come later or lie in another unit. */
#include "replay/symbols/names_linux.h"

#ifdef __linux__

#include "record/base/hash.h"
#include "support/os/files.h"
#include "support/text/escape.h"
#include "support/text/suggest.h"

#include <stdlib.h>

enum { MAX_REFERENCES = 8, NEAREST = 3 };

uint64_t rtk_dwarf_number(Dwarf_Die *die, unsigned attribute, uint64_t otherwise)
{
    Dwarf_Attribute found;
    Dwarf_Word number = 0;
    return dwarf_formudata(dwarf_attr_integrate(die, attribute, &found), &number) == 0 ? number
                                                                                       : otherwise;
}

const rtk_named_die *rtk_names_of(const rtk_names *names, const Dwarf_Die *die)
{
    const uint32_t number = rtk_number_map_get(&names->by_die, (uintptr_t)die->addr);
    return number != 0 ? &names->scopes.items[number - 1] : NULL;
}

const rtk_named_die *rtk_names_type(const rtk_names *names, const char *name)
{
    const uint32_t number = rtk_number_map_get(&names->types, rtk_hash_bytes(name, strlen(name)));
    return number != 0 ? &names->scopes.items[number - 1] : NULL;
}

void rtk_put_type_name(rtk_buffer *out, const char *name)
{
    static const char *const spellings[][2] = {{"long long unsigned int", "unsigned long long"},
                                               {"long long int", "long long"},
                                               {"long unsigned int", "unsigned long"},
                                               {"short unsigned int", "unsigned short"},
                                               {"long int", "long"},
                                               {"short int", "short"},
                                               {"(anonymous namespace)::", ""},
                                               {"__cxx11::", ""},
                                               {"__1::", ""},
                                               {" >", ">"},
                                               {" *", "*"},
                                               {" &", "&"}};
    if (strpbrk(name, " :") == NULL) {
        rtk_put_string(out, name);
        return;
    }
    while (*name != '\0') {
        size_t i = 0;
        while (i < RETICK_COUNT(spellings) &&
               (*name != *spellings[i][0] ||
                strncmp(name, spellings[i][0], strlen(spellings[i][0])) != 0)) {
            i++;
        }
        if (i < RETICK_COUNT(spellings)) {
            rtk_put_string(out, spellings[i][1]);
            name += strlen(spellings[i][0]);
        } else {
            rtk_put_u8(out, (uint8_t)*name++);
        }
    }
}

static const char *qualify(rtk_names *names, const char *scope, const char *name)
{
    rtk_buffer text = {0};
    if (scope != NULL) {
        rtk_put_string(&text, scope);
        rtk_put_string(&text, "::");
    }
    rtk_put_type_name(&text, name);
    const char *copy = rtk_arena_copy(&names->arena, text.data, text.size);
    names->failed |= text.failed || copy == NULL;
    rtk_buffer_free(&text);
    return copy != NULL ? copy : "";
}

static void add_scope(rtk_names *names, rtk_named_die entry, bool defines_type)
{
    const uint32_t number = (uint32_t)names->scopes.count + 1;
    if (!RTK_LIST_ADD(&names->scopes, entry)) {
        names->failed = true;
        return;
    }
    *rtk_number_map_at(&names->by_die, (uintptr_t)entry.die.addr) = number;
    const rtk_named_die *known = defines_type ? rtk_names_type(names, entry.name) : NULL;
    Dwarf_Die known_die = known != NULL ? known->die : entry.die;
    if (defines_type && (known == NULL || (dwarf_tag(&known_die) == DW_TAG_typedef &&
                                           dwarf_tag(&entry.die) != DW_TAG_typedef))) {
        *rtk_number_map_at(&names->types, rtk_hash_bytes(entry.name, strlen(entry.name))) = number;
    }
}

static void add_typedef(rtk_names *names, rtk_named_die entry)
{
    add_scope(names, entry, true);
    if (rtk_dwarf_follow(&entry.die, DW_AT_type, &entry.die) && dwarf_diename(&entry.die) == NULL &&
        dwarf_hasattr(&entry.die, DW_AT_byte_size) &&
        dwarf_tag(&entry.die) != DW_TAG_pointer_type && rtk_names_of(names, &entry.die) == NULL) {
        add_scope(names, entry, false);
    }
}

/* The name of the declaration that an entry completes or is a copy of, or else its own. */
static const char *declared_name(const rtk_names *names, const rtk_named_die *entry)
{
    Dwarf_Attribute attribute;
    Dwarf_Die die = entry->die;
    for (int i = 0; i < MAX_REFERENCES; i++) {
        if (!dwarf_formref_die(dwarf_attr(&die, DW_AT_abstract_origin, &attribute), &die) &&
            !dwarf_formref_die(dwarf_attr(&die, DW_AT_specification, &attribute), &die)) {
            break;
        }
    }
    const rtk_named_die *declaration = rtk_names_of(names, &die);
    return declaration != NULL ? declaration->name : entry->name;
}

static bool has_code(Dwarf_Die *die)
{
    return dwarf_hasattr(die, DW_AT_low_pc) || dwarf_hasattr(die, DW_AT_ranges);
}

static void add_variable(rtk_names *names, rtk_named_die entry, bool in_function)
{
    Dwarf_Attribute attribute;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    bool is_static = !in_function;
    if (in_function && dwarf_attr(&entry.die, DW_AT_location, &attribute) &&
        dwarf_hasform(&attribute, DW_FORM_exprloc) &&
        dwarf_getlocation(&attribute, &operations, &count) == 0 && count > 0) {
        /* A local whose value is an address has the same start. */
        is_static = (operations[0].atom == DW_OP_addr || operations[0].atom == DW_OP_addrx) &&
                    (count == 1 || operations[1].atom == DW_OP_piece ||
                     (count > 3 && operations[1].atom == DW_OP_deref_size &&
                      operations[3].atom == DW_OP_mul));
    }
    if (is_static && entry.name != NULL) {
        add_scope(names, entry, false);
    }
    if (is_static && !dwarf_hasattr(&entry.die, DW_AT_declaration)) {
        names->failed |= !RTK_LIST_ADD(&names->variables, entry);
    }
}

static void add_children(rtk_names *names, rtk_named_die scope, bool in_function, uint32_t depth);

static void add_function(rtk_names *names, rtk_named_die entry, uint32_t depth)
{
    if (entry.name != NULL) {
        add_scope(names, entry, false);
    }
    if (has_code(&entry.die)) {
        names->failed |= !RTK_LIST_ADD(&names->functions, entry);
    }
    if (!dwarf_hasattr(&entry.die, DW_AT_declaration)) {
        entry.name = declared_name(names, &entry);
        add_children(names, entry, true, depth + 1);
    }
}

static void add_child(rtk_names *names, rtk_named_die entry, bool in_function, uint32_t depth)
{
    Dwarf_Attribute attribute;
    const char *scope = entry.name;
    const int tag = dwarf_tag(&entry.die);
    const char *own = dwarf_formstring(dwarf_attr(&entry.die, DW_AT_name, &attribute));
    const bool is_record =
        tag == DW_TAG_structure_type || tag == DW_TAG_class_type || tag == DW_TAG_union_type;
    const bool is_declared = dwarf_hasattr(&entry.die, DW_AT_declaration);
    if (tag == DW_TAG_namespace) {
        const bool is_hidden = own == NULL || (scope != NULL && strcmp(scope, "std") == 0 &&
                                               (!strcmp(own, "__1") || !strcmp(own, "__cxx11")));
        entry.is_libcxx |= own != NULL && strcmp(own, "__1") == 0;
        entry.name = is_hidden ? scope : qualify(names, scope, own);
        add_children(names, entry, false, depth + 1);
    } else if (tag == DW_TAG_lexical_block) {
        add_children(names, entry, in_function, depth + 1);
    } else if (tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine) {
        entry.name = own != NULL ? qualify(names, scope, own) : NULL;
        add_function(names, entry, depth);
    } else if (tag == DW_TAG_variable || (tag == DW_TAG_member && is_declared)) {
        entry.name = own != NULL ? qualify(names, scope, own) : NULL;
        add_variable(names, entry, in_function);
    } else if (own != NULL && tag == DW_TAG_typedef) {
        entry.name = qualify(names, scope, own);
        add_typedef(names, entry);
    } else if (own != NULL &&
               (is_record || tag == DW_TAG_enumeration_type || tag == DW_TAG_base_type)) {
        entry.name = qualify(names, scope, own);
        add_scope(names, entry, !is_declared);
        if (is_record) {
            add_children(names, entry, false, depth + 1);
        }
    }
}

static void add_children(rtk_names *names, rtk_named_die scope, bool in_function, uint32_t depth)
{
    rtk_named_die child = scope;
    int status = depth < RTK_MAX_SCOPE_DEPTH ? dwarf_child(&scope.die, &child.die) : 1;
    for (; status == 0; status = dwarf_siblingof(&child.die, &child.die)) {
        add_child(names, child, in_function, depth);
    }
}

bool rtk_names_add(rtk_names *names, rtk_debug_info *info, uint32_t module)
{
    const Dwarf *shared = NULL;
    if (info == NULL) {
        return false;
    }
    rtk_dwarf_read_units(info);
    /* Besides the units of code: type units, and those that dwz moved to a file of their own. */
    for (Dwarf *dwarf = info->dwarf; dwarf != NULL && dwarf != shared;
         shared = dwarf, dwarf = dwarf_getalt(dwarf)) {
        Dwarf_CU *unit = NULL;
        Dwarf_Die die;
        Dwarf_Die split;
        uint8_t type = 0;
        while (dwarf_get_units(dwarf, unit, &unit, NULL, &type, &die, &split) == 0) {
            die = type == DW_UT_skeleton && split.addr != NULL ? split : die;
            const char *file = dwarf_diename(&die);
            add_children(names,
                         (rtk_named_die){die, NULL, rtk_base_name(file ? file : ""), module, false},
                         false, 0);
        }
    }
    return info->units.count > 0;
}

static int by_name(const void *one, const void *other)
{
    const rtk_named_die *entries[2] = {one, other};
    const int order = strcmp(entries[0]->name, entries[1]->name);
    return order != 0 ? order : strcmp(entries[0]->file, entries[1]->file);
}

static void name_and_sort(rtk_names *names, rtk_named_dies *list, bool sorts)
{
    size_t kept = 0;
    for (size_t i = 0; i < list->count; i++) {
        list->items[kept] = list->items[i];
        list->items[kept].name = declared_name(names, &list->items[i]);
        kept += list->items[kept].name != NULL;
    }
    list->count = kept;
    if (sorts && kept > 0) {
        qsort(list->items, kept, sizeof *list->items, by_name);
    }
}

static bool is_one_variable(rtk_named_die *one, rtk_named_die *other)
{
    uint64_t addresses[2] = {0, 1};
    return strcmp(one->file, other->file) == 0 ||
           (dwarf_hasattr_integrate(&one->die, DW_AT_external) &&
            dwarf_hasattr_integrate(&other->die, DW_AT_external)) ||
           (rtk_dwarf_fixed_address(&one->die, &addresses[0]) &&
            rtk_dwarf_fixed_address(&other->die, &addresses[1]) && addresses[0] == addresses[1]);
}

void rtk_names_finish(rtk_names *names)
{
    names->failed |= names->by_die.failed || names->types.failed;
    name_and_sort(names, &names->functions, false);
    name_and_sort(names, &names->variables, true);
    rtk_named_die *variables = names->variables.items;
    for (size_t first = 0, end = 0; first < names->variables.count; first = end) {
        bool is_shared = false;
        for (; end < names->variables.count &&
               strcmp(variables[end].name, variables[first].name) == 0;
             end++) {
            is_shared |= !is_one_variable(&variables[first], &variables[end]);
        }
        for (size_t i = first; is_shared && i < end; i++) {
            if (!dwarf_hasattr_integrate(&variables[i].die, DW_AT_external)) {
                variables[i].name = qualify(names, variables[i].file, variables[i].name);
            }
        }
    }
    if (names->variables.count > 0) {
        qsort(variables, names->variables.count, sizeof *variables, by_name);
    }
}

void rtk_names_free(rtk_names *names)
{
    void *const blocks[] = {names->scopes.items, names->variables.items, names->functions.items};
    for (size_t i = 0; i < RETICK_COUNT(blocks); i++) {
        rtk_release(NULL, blocks[i]);
    }
    rtk_number_map_free(&names->by_die);
    rtk_number_map_free(&names->types);
    rtk_arena_free(&names->arena);
}

bool rtk_name_ends_in(const char *name, const char *typed)
{
    const size_t size = strlen(name);
    const size_t before = size - strlen(typed);
    return before <= size && strcmp(name + before, typed) == 0 &&
           (before == 0 || name[before - 1] == ':');
}

void rtk_put_nearest(rtk_buffer *out, const rtk_named_dies *among, const char *typed)
{
    const char *shown[NEAREST] = {"", "", ""};
    const char *last_typed = strrchr(typed, ':') != NULL ? strrchr(typed, ':') + 1 : typed;
    size_t count = 0;
    for (; count < NEAREST; count++) {
        rtk_suggestion suggestion = {.typed = last_typed};
        const char *best = NULL;
        for (size_t i = 0; i < among->count; i++) {
            const char *name = among->items[i].name;
            const char *last = strrchr(name, ':') != NULL ? strrchr(name, ':') + 1 : name;
            if (strncmp(name, "std::", strlen("std::")) == 0 || *name == '_' ||
                strcmp(name, shown[0]) == 0 || strcmp(name, shown[1]) == 0) {
                continue;
            }
            rtk_suggestion_offer(&suggestion, last);
            if (suggestion.best == last || (best == NULL && strcasestr(last, last_typed) != NULL)) {
                best = name;
            }
        }
        if (best == NULL) {
            break;
        }
        shown[count] = best;
        rtk_put_format(out, "%s%s", count == 0 ? "; did you mean " : " or ", best);
    }
    rtk_put_string(out, count > 0 ? "?" : "");
}

#endif
