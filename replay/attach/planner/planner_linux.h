/* The planner: turns a description and the DWARF of a game's modules into the agent's plan.
 *
 * A type gets its index when it is first named, and its contents when they are first needed, so
 * that pointers can form cycles. The lists move as they grow: hold indices, not pointers. */
#ifndef RTK_PLANNER_LINUX_H
#define RTK_PLANNER_LINUX_H

#include "replay/attach/host.h"

#if RTK_CAN_ATTACH

#include "replay/attach/plan.h"
#include "replay/symbols/names_linux.h"

typedef enum rtk_type_stage { RTK_TYPE_NAMED, RTK_TYPE_BEGUN } rtk_type_stage;

typedef struct rtk_planned_type {
    rtk_plan_type plan;
    Dwarf_Die die;
    rtk_type_stage stage;
} rtk_planned_type;

typedef RTK_LIST(rtk_plan_member) rtk_member_list;

/* A global that has an address, or a pointer that the tick is given. */
typedef struct rtk_planned_variable {
    const char *name;
    uint32_t type;
    rtk_location location;
    bool is_constant;
    bool is_cosmetic;
} rtk_planned_variable;

/* A setting that is about a type, a member or a global: `subject.path rest`. */
typedef struct rtk_rule {
    const rtk_setting *setting;
    const char *subject;
    const char *type_name; /* the struct's own name, if `subject` is a type */
    const char *path;
    const char *rest;
} rtk_rule;

/* Without memory the planner's process ends, which the agent reports. */
typedef struct rtk_planner {
    const char *const *paths;
    uint32_t module_count;
    rtk_debug_info *modules[RTK_PLAN_MODULES];
    bool has_dwarf[RTK_PLAN_MODULES];
    rtk_names names;
    rtk_description description;
    rtk_plan_header header;
    RTK_LIST(rtk_planned_type) types;
    rtk_member_list members;
    RTK_LIST(rtk_location) locations;
    RTK_LIST(rtk_plan_symbol) symbols;
    RTK_LIST(rtk_plan_root) roots;
    RTK_LIST(rtk_planned_variable) variables;
    RTK_LIST(rtk_rule) rules;
    rtk_buffer text;
    rtk_number_map text_offsets;
    rtk_number_map type_indices; /* by entry, and a struct's also by name */
    Dwarf_Die tick;
    bool has_failed;
    rtk_error error; /* the first */
} rtk_planner;

#define RTK_PLAN_ADD(list, ...) rtk_planner_need(RTK_LIST_ADD(list, __VA_ARGS__))

/* ---- planner_linux.c ---- */

void rtk_planner_need(bool has_memory);
void rtk_plan_remember(rtk_number_map *map, uint64_t key, uint32_t number);
void rtk_planner_open(rtk_planner *planner, const char *const *paths);
void rtk_planner_close(rtk_planner *planner);

/* Keeps the first failure, and is false. */
bool rtk_planner_fail(rtk_planner *planner, const char *format, ...) RTK_PRINTF(2, 3);

/* Equal texts have one offset. */
uint32_t rtk_plan_text(rtk_planner *planner, const char *text);
const char *rtk_plan_copy(rtk_planner *planner, const char *text, size_t size);
uint32_t rtk_plan_location(rtk_planner *planner, rtk_location location);

static inline const char *rtk_planned_text(const rtk_planner *planner, uint32_t offset)
{
    return (const char *)planner->text.data + offset;
}

static inline rtk_plan_type *rtk_planned(const rtk_planner *planner, uint32_t type)
{
    return &planner->types.items[type].plan;
}

/* ---- tick_linux.c ---- */

/* Fills in the header's entries, or says why not. */
rtk_plan_result rtk_plan_tick(rtk_planner *planner, const char *name);

/* Adds the pointers among the tick's arguments to the variables. */
void rtk_plan_arguments(rtk_planner *planner);

/* ---- types_linux.c ---- */

/* The type that an entry is; and the one that its DW_AT_type refers to. Void is 0. */
uint32_t rtk_plan_type_named(rtk_planner *planner, Dwarf_Die die);
uint32_t rtk_plan_type_of(rtk_planner *planner, Dwarf_Die *die);

/* Works out its contents, and returns it. */
uint32_t rtk_plan_complete(rtk_planner *planner, uint32_t type);

uint32_t rtk_plan_add_type(rtk_planner *planner, rtk_plan_type type);
uint32_t rtk_plan_pointer_to(rtk_planner *planner, uint32_t element, uint32_t flags);
uint32_t rtk_plan_number(rtk_planner *planner, retick_type number, uint64_t size);
rtk_plan_member rtk_plan_member_named(rtk_planner *planner, const char *name, uint32_t type);

/* Gives a type these members, and frees the list. */
void rtk_plan_set_members(rtk_planner *planner, uint32_t type, rtk_member_list *members);

/* A copy with members of its own. */
uint32_t rtk_plan_copy_type(rtk_planner *planner, uint32_t type);

/* The index of a member among all members, or 0. */
uint32_t rtk_plan_find_member(const rtk_planner *planner, uint32_t type, const char *name);

/* Completes every type, and works out what depends on others. */
void rtk_plan_finish_types(rtk_planner *planner);

/* ---- structs_linux.c ---- */

void rtk_plan_struct(rtk_planner *planner, uint32_t type);
void rtk_plan_sort_members(rtk_planner *planner, rtk_member_list *members);

/* ---- library_types_linux.c ---- */

/* Whether a struct is one that the system or the standard library gives a meaning of its own. */
bool rtk_plan_library_type(rtk_planner *planner, uint32_t type, const rtk_named_die *named);
void rtk_plan_finish_container(rtk_planner *planner, uint32_t type);

/* ---- variables_linux.c ---- */

void rtk_plan_variables(rtk_planner *planner);

/* Lists what a pointer can be named after. */
void rtk_plan_symbols(rtk_planner *planner);

/* ---- expressions_linux.c ---- */

typedef struct rtk_expression {
    uint32_t type;
    rtk_location location;
    const char *variable;
    const char *path; /* from the variable, or "" */
} rtk_expression;

/* Null, and the planner has failed, unless there is exactly one. */
rtk_planned_variable *rtk_plan_find_variable(rtk_planner *planner, const char *name);

bool rtk_plan_expression(rtk_planner *planner, const char *text, rtk_expression *result);

/* An integer: a constant, a global, or a member of the struct `owner` if that is not 0. A member's
 * location counts from `offset` in the owner. Returns its location's index, or 0. */
uint32_t rtk_plan_operand(rtk_planner *planner, const char *text, uint32_t owner, int64_t offset,
                          uint32_t *type);

/* A copy of an array or pointer type that has this length; or 0. */
uint32_t rtk_plan_with_length(rtk_planner *planner, uint32_t type, uint32_t operand);

/* Fails with the nearest of the struct's members. */
bool rtk_plan_fail_member(rtk_planner *planner, uint32_t type, const char *name);

/* ---- rules_linux.c ---- */

void rtk_plan_read_rules(rtk_planner *planner);
void rtk_plan_apply_to_struct(rtk_planner *planner, uint32_t type);

/* The type that a typedef of this name stands for. */
uint32_t rtk_plan_apply_to_typedef(rtk_planner *planner, const char *name, uint32_t type);

/* Also fails a rule that is about nothing. */
void rtk_plan_apply_to_variables(rtk_planner *planner);

#endif

#endif
