/* Finds the tick function, or says why it cannot be hooked. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "support/os/files.h"
#include "support/text/escape.h"

enum { WORD = 8, REGISTER_STRUCT = 16, SPARE_STACK = 64 };

/* Whether the tick can still come, in a plug-in or in another program. */
static bool may_load_more(const rtk_planner *planner)
{
    static const char *const starts[] = {"dlopen", "dlmopen", "exec",           "posix_spawn",
                                         "system", "popen",   "SDL_LoadObject", "g_module_open"};
    for (uint32_t i = 0; i < planner->module_count; i++) {
        rtk_debug_info *info = planner->modules[i];
        if (info == NULL || info->symbols_only) {
            continue;
        }
        rtk_debug_info_symbol(info, 0);
        for (size_t k = 0; k < info->imports.count * RETICK_COUNT(starts); k++) {
            const char *start = starts[k % RETICK_COUNT(starts)];
            if (strncmp(info->imports.items[k / RETICK_COUNT(starts)].name, start, strlen(start)) ==
                0) {
                return true;
            }
        }
    }
    return false;
}

static const char *module_with_symbol(const rtk_planner *planner, const char *name)
{
    for (uint32_t i = 0; i < planner->module_count; i++) {
        rtk_debug_info *info = planner->modules[i];
        if (info == NULL || info->symbols_only) {
            continue;
        }
        rtk_debug_info_symbol(info, 0);
        for (size_t k = 0; k < info->symbols.count; k++) {
            const rtk_symbol *symbol = &info->symbols.items[k];
            if (symbol->is_function &&
                rtk_name_ends_in(rtk_debug_info_demangle(info, symbol), name)) {
                return planner->paths[i];
            }
        }
    }
    return NULL;
}

/* The system's own programs, such as the shell of a launcher script, say nothing. */
static rtk_plan_result explain_absence(rtk_planner *planner, const char *name)
{
    const char *program = planner->paths[0];
    if (planner->names.functions.count == 0 &&
        (strncmp(program, "/usr/bin/", strlen("/usr/bin/")) == 0 ||
         strncmp(program, "/bin/", strlen("/bin/")) == 0)) {
        return RTK_PLAN_NOT_HERE;
    }
    const char *bare = module_with_symbol(planner, name);
    const char *obstacle = rtk_debug_info_obstacle(planner->modules[0]);
    if (obstacle != NULL) {
        rtk_planner_fail(planner, "%s: %s", program, obstacle);
    } else if (bare != NULL || !planner->has_dwarf[0]) {
        rtk_planner_fail(
            planner,
            "%s has no debug information for %s; build it with -g, and do not strip it "
            "or keep its debug file beside it",
            bare != NULL ? bare : program, name);
    } else {
        rtk_buffer nearest = {0};
        rtk_put_nearest(&nearest, &planner->names.functions, name);
        rtk_planner_fail(planner, "%s has no function %s%s", program, name,
                         nearest.size > 0 ? rtk_buffer_string(&nearest)
                                          : "; --tick takes the function that runs once a frame");
        rtk_buffer_free(&nearest);
    }
    return bare == NULL && may_load_more(planner) ? RTK_PLAN_NOT_HERE : RTK_PLAN_FAILED;
}

static uint64_t line_of(Dwarf_Die *function)
{
    return rtk_dwarf_number(function, DW_AT_decl_line, 0);
}

static const char *file_of(rtk_named_die *function)
{
    const char *file = dwarf_decl_file(&function->die);
    return file != NULL ? rtk_base_name(file) : function->file;
}

/* By its name, or as FILE:NAME, or as FILE:LINE. */
static bool is_meant(rtk_named_die *function, const char *typed, bool is_exact)
{
    const char *colon = strchr(typed, ':');
    if (colon == NULL || colon[1] == ':') {
        return is_exact ? strcmp(function->name, typed) == 0
                        : rtk_name_ends_in(function->name, typed);
    }
    char line[32];
    snprintf(line, sizeof line, "%lu", (unsigned long)line_of(&function->die));
    const char *file = file_of(function);
    return strlen(file) == (size_t)(colon - typed) && strncmp(file, typed, strlen(file)) == 0 &&
           (rtk_name_ends_in(function->name, colon + 1) || strcmp(line, colon + 1) == 0);
}

/* Its first range is where it is entered; any other is a part that seldom runs. */
static void add_entry(rtk_planner *planner, rtk_named_die *function)
{
    rtk_plan_header *header = &planner->header;
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    if (dwarf_ranges(&function->die, 0, &base, &start, &end) <= 0 || rtk_dwarf_is_dropped(start)) {
        return;
    }
    for (uint32_t i = 0; i < header->entry_count; i++) {
        if (header->entries[i].offset == start && header->entries[i].module == function->module) {
            return;
        }
    }
    if (header->entry_count == RTK_MAX_ENTRIES) {
        rtk_planner_fail(planner, "%s has more than %d copies; name its caller", function->name,
                         RTK_MAX_ENTRIES);
        return;
    }
    header->entries[header->entry_count++] = (rtk_plan_entry){start, end - start, function->module};
    planner->tick = function->die;
}

static bool is_same_function(rtk_named_die *one, rtk_named_die *other)
{
    return strcmp(one->name, other->name) == 0 && line_of(&one->die) == line_of(&other->die) &&
           strcmp(file_of(one), file_of(other)) == 0;
}

/* A copy within the tick itself, as of a recursive call, loses no frame. */
static bool is_within_entry(const rtk_planner *planner, rtk_named_die *copy)
{
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    bool is_within =
        dwarf_ranges(&copy->die, 0, &base, &start, &end) <= 0 || rtk_dwarf_is_dropped(start);
    for (uint32_t i = 0; i < planner->header.entry_count; i++) {
        const rtk_plan_entry *entry = &planner->header.entries[i];
        is_within |= entry->module == copy->module && start - entry->offset < entry->size;
    }
    return is_within;
}

static void check_copies(rtk_planner *planner, const rtk_named_dies *found)
{
    const char *program = planner->paths[found->items->module];
    rtk_named_die *first = found->items;
    for (rtk_named_die *copy = first; copy < first + found->count; copy++) {
        if (dwarf_tag(&copy->die) == DW_TAG_subprogram &&
            dwarf_tag(&first->die) == DW_TAG_subprogram && !is_same_function(first, copy)) {
            rtk_planner_fail(planner,
                             "--tick is ambiguous in %s, which has %s at %s:%lu and %s at %s:%lu; "
                             "give its full name, or FILE:LINE",
                             program, first->name, file_of(first),
                             (unsigned long)line_of(&first->die), copy->name, file_of(copy),
                             (unsigned long)line_of(&copy->die));
        }
    }
    for (rtk_named_die *copy = first; copy < first + found->count; copy++) {
        if (dwarf_tag(&copy->die) != DW_TAG_subprogram && !is_within_entry(planner, copy)) {
            rtk_planner_fail(planner,
                             "%s was inlined in %s (%s), so its calls cannot be seen; mark it "
                             "__attribute__((noinline)), or build with -fno-inline",
                             copy->name, program, copy->file);
        }
    }
}

rtk_plan_result rtk_plan_tick(rtk_planner *planner, const char *name)
{
    const rtk_named_dies *functions = &planner->names.functions;
    rtk_named_dies found = {0};
    for (int is_exact = 1; is_exact >= 0 && found.count == 0; is_exact--) {
        for (size_t i = 0; i < 2 * functions->count; i++) {
            rtk_named_die *function =
                &functions->items[i < functions->count ? i : i - functions->count];
            const bool has_own_code = dwarf_tag(&function->die) == DW_TAG_subprogram;
            if (has_own_code == (i < functions->count) && is_meant(function, name, is_exact)) {
                RTK_PLAN_ADD(&found, *function);
            }
        }
    }
    for (size_t i = 0; i < found.count && dwarf_tag(&found.items[i].die) == DW_TAG_subprogram;
         i++) {
        add_entry(planner, &found.items[i]);
    }
    if (found.count > 0) {
        check_copies(planner, &found);
        planner->header.tick = rtk_plan_text(planner, found.items->name);
    }
    rtk_release(NULL, found.items);
    if (planner->has_failed) {
        return RTK_PLAN_FAILED;
    }
    return planner->header.entry_count > 0 ? RTK_PLAN_READY : explain_absence(planner, name);
}

/* Whether the arguments are where the ABI has them. A compiler may change a function of its own. */
static bool keeps_convention(rtk_planner *planner)
{
    const rtk_plan_entry *entry = planner->header.entries;
    const rtk_symbol *symbol =
        rtk_debug_info_symbol(planner->modules[entry->module], entry->offset);
    const uint32_t result = rtk_plan_complete(planner, rtk_plan_type_of(planner, &planner->tick));
    const rtk_plan_type *type = rtk_planned(planner, result);
    return planner->header.entry_count == 1 && (symbol == NULL || !symbol->is_clone) &&
           rtk_dwarf_number(&planner->tick, DW_AT_calling_convention, DW_CC_normal) ==
               DW_CC_normal &&
           (type->size <= REGISTER_STRUCT &&
            (type->kind == RTK_KIND_POINTER || (type->flags & RTK_TYPE_LEADS_ON) == 0));
}

static void add_argument(rtk_planner *planner, Dwarf_Die *parameter, uint32_t type, uint32_t index)
{
    const char *name = dwarf_diename(parameter);
    for (size_t i = 0; name != NULL && i < planner->variables.count; i++) {
        name = strcmp(planner->variables.items[i].name, name) != 0 ? name : NULL;
    }
    if (name != NULL) {
        RTK_PLAN_ADD(
            &planner->variables,
            (rtk_planned_variable){.name = name,
                                   .type = type,
                                   .location = {.origin = RTK_ORIGIN_ARGUMENT, .index = index}});
    }
}

/* Which registers a struct is passed in is not worked out, so what follows one is not taken. */
void rtk_plan_arguments(rtk_planner *planner)
{
    uint32_t index = keeps_convention(planner) ? 0 : RTK_ARGUMENT_REGISTERS;
    Dwarf_Die child;
    planner->header.stack_argument_bytes = SPARE_STACK;
    for (int status = dwarf_child(&planner->tick, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (dwarf_tag(&child) != DW_TAG_formal_parameter) {
            continue;
        }
        const uint32_t type = rtk_plan_complete(planner, rtk_plan_type_of(planner, &child));
        const rtk_plan_type plan = *rtk_planned(planner, type);
        planner->header.stack_argument_bytes += (plan.size + 2 * (uint64_t)WORD) / WORD * WORD;
        if (plan.kind == RTK_KIND_POINTER && index < RTK_ARGUMENT_REGISTERS) {
            const bool is_this = dwarf_hasattr_integrate(&child, DW_AT_artificial);
            add_argument(planner, &child,
                         is_this ? rtk_plan_pointer_to(planner, plan.element, RTK_TYPE_SINGLE)
                                 : type,
                         index);
        }
        if (plan.kind != RTK_KIND_POINTER && plan.number == 0) {
            index = RTK_ARGUMENT_REGISTERS;
        }
        index += plan.number != RETICK_F32 && plan.number != RETICK_F64;
    }
}

#endif
