/* The expressions of --state and --input, a part of gdb's:
 *
 *   expression = value [ "@" value-or-number ]
 *   value      = "*" value | ( name | "(" value ")" ) { "." member | "->" member | "[" number "]" }
 *
 * As in gdb, "." and "->" both go through a pointer. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "support/text/escape.h"
#include "support/text/suggest.h"

#include <ctype.h>
#include <stdlib.h>

typedef struct parser {
    rtk_planner *planner;
    const char *at;
    uint32_t owner; /* whose members are in scope, or 0 */
    rtk_expression value;
    rtk_buffer path;
    size_t path_before_index; /* if the value is an element: the size of its array's path, plus 1 */
} parser;

static bool accept(parser *from, const char *token)
{
    from->at += strspn(from->at, " \t");
    const bool is_there = strncmp(from->at, token, strlen(token)) == 0;
    from->at += is_there ? strlen(token) : 0;
    return is_there;
}

static bool fail_at(parser *from, const char *wanted)
{
    return *from->at != '\0'
               ? rtk_planner_fail(from->planner, "expected %s at '%s'", wanted, from->at)
               : rtk_planner_fail(from->planner, "expected %s at the end", wanted);
}

/* With its scopes, which may be a file in quotes. */
static const char *read_name(parser *from)
{
    rtk_buffer name = {0};
    accept(from, "::");
    for (bool is_quoted = false; *from->at != '\0'; from->at++) {
        const char letter = *from->at;
        if (letter == '\'') {
            is_quoted = !is_quoted;
        } else if (is_quoted || isalnum((unsigned char)letter) || strchr("_:$#", letter) != NULL) {
            rtk_put_u8(&name, (uint8_t)letter);
        } else {
            break;
        }
    }
    const char *copy = rtk_plan_copy(from->planner, rtk_buffer_string(&name), name.size);
    rtk_buffer_free(&name);
    return *copy != '\0' || fail_at(from, "a name") ? copy : NULL;
}

static void fail_variable(rtk_planner *planner, const char *name)
{
    const rtk_named_dies *declared = &planner->names.variables;
    for (size_t i = 0; i < declared->count; i++) {
        if (rtk_name_ends_in(declared->items[i].name, name)) {
            rtk_planner_fail(planner,
                             "%s has no fixed address in %s: it is thread-local, or was optimised "
                             "away, which `volatile` or dropping its `static` prevents",
                             name, planner->paths[declared->items[i].module]);
        }
    }
    rtk_buffer nearest = {0};
    rtk_put_nearest(&nearest, declared, name);
    rtk_planner_fail(planner, "%s has no global %s%s", planner->paths[0], name,
                     rtk_buffer_string(&nearest));
    rtk_buffer_free(&nearest);
}

rtk_planned_variable *rtk_plan_find_variable(rtk_planner *planner, const char *name)
{
    const char *file_end = strstr(name, "::");
    const bool has_file = file_end != NULL && memchr(name, '.', (size_t)(file_end - name)) != NULL;
    rtk_planned_variable *found[2] = {NULL, NULL};
    for (size_t i = 0; i < planner->variables.count; i++) {
        rtk_planned_variable *variable = &planner->variables.items[i];
        if (strcmp(variable->name, name) == 0) {
            return variable;
        }
        if (rtk_name_ends_in(variable->name, name) ||
            (has_file && strcmp(variable->name, file_end + 2) == 0)) {
            found[found[0] != NULL] = variable;
        }
    }
    if (found[1] != NULL) {
        rtk_planner_fail(planner, "%s is ambiguous: say '%s' or '%s', with the quotes", name,
                         found[0]->name, found[1]->name);
        return NULL;
    }
    if (found[0] == NULL) {
        fail_variable(planner, name);
    }
    return found[0];
}

bool rtk_plan_fail_member(rtk_planner *planner, uint32_t type, const char *name)
{
    const rtk_plan_type *plan = rtk_planned(planner, type);
    const char *owner = plan->name != 0 ? rtk_planned_text(planner, plan->name) : "it";
    rtk_suggestion suggestion = {.typed = name};
    for (uint32_t i = 0; i < plan->member_count; i++) {
        rtk_suggestion_offer(
            &suggestion,
            rtk_planned_text(planner, planner->members.items[plan->first_member + i].name));
    }
    if (plan->kind == RTK_KIND_OPAQUE && plan->name != 0) {
        return rtk_planner_fail(planner,
                                "the debug information does not define %s; build with gcc's "
                                "-femit-class-debug-always or clang's -fstandalone-debug",
                                owner);
    }
    return suggestion.best != NULL
               ? rtk_planner_fail(planner, "%s has no member %s; did you mean %s?", owner, name,
                                  suggestion.best)
               : rtk_planner_fail(planner, "%s has no member %s", owner, name);
}

static void move(parser *from, int64_t offset, uint32_t type)
{
    from->value.location.offsets[from->value.location.dereferences] += offset;
    from->value.type = rtk_plan_complete(from->planner, type);
}

/* The value's type, without what only wraps it. */
static rtk_plan_type unwrapped(parser *from)
{
    rtk_plan_type type = *rtk_planned(from->planner, from->value.type);
    for (; type.kind == RTK_KIND_MOVED; type = *rtk_planned(from->planner, from->value.type)) {
        const bool is_blurred = (type.flags & RTK_TYPE_UNION) != 0;
        move(from, is_blurred ? 0 : type.at[0], is_blurred ? type.real_type : type.element);
    }
    return type;
}

static bool step_to_element(parser *from, int64_t index)
{
    const rtk_plan_type type = unwrapped(from);
    if (type.kind == RTK_KIND_POINTER || type.kind == RTK_KIND_VECTOR) {
        if (from->value.location.dereferences == RTK_MAX_DEREFERENCES) {
            return rtk_planner_fail(from->planner, "it goes through more than %d pointers",
                                    RTK_MAX_DEREFERENCES);
        }
        from->value.location.dereferences++;
    } else if (type.kind != RTK_KIND_ARRAY) {
        return rtk_planner_fail(
            from->planner, "what comes before '%s' is neither a pointer nor an array", from->at);
    } else if (type.count > 0 && (uint64_t)index >= type.count) {
        return rtk_planner_fail(from->planner, "the array has only %lu elements",
                                (unsigned long)type.count);
    }
    move(from, 0, type.element);
    move(from, index * (int64_t)rtk_planned(from->planner, type.element)->size, type.element);
    return type.element != 0 ||
           rtk_planner_fail(from->planner,
                            "it points to void; give its type in a file for --describe");
}

static bool step_to_member(parser *from, const char *name)
{
    if (name == NULL || (unwrapped(from).kind == RTK_KIND_POINTER && !step_to_element(from, 0))) {
        return false;
    }
    const uint32_t index = unwrapped(from).kind == RTK_KIND_STRUCT
                               ? rtk_plan_find_member(from->planner, from->value.type, name)
                               : 0;
    if (index == 0) {
        return rtk_plan_fail_member(from->planner, from->value.type, name);
    }
    const rtk_plan_member member = from->planner->members.items[index];
    if (member.bit_size != 0 || member.vtable_slot != 0) {
        return rtk_planner_fail(
            from->planner, "%s is a bit field or in a virtual base; name the whole struct", name);
    }
    move(from, member.offset, member.type);
    rtk_put_format(&from->path, "%s%s", from->path.size > 0 ? "." : "", name);
    return true;
}

static bool read_first_name(parser *from)
{
    const char *name = read_name(from);
    if (name != NULL && from->owner != 0 &&
        rtk_plan_find_member(from->planner, from->owner, name) != 0) {
        from->value =
            (rtk_expression){.type = from->owner, .location = {.origin = RTK_ORIGIN_SELF}};
        return step_to_member(from, name);
    }
    const rtk_planned_variable *variable =
        name != NULL ? rtk_plan_find_variable(from->planner, name) : NULL;
    if (variable != NULL) {
        from->value = (rtk_expression){variable->type, variable->location, variable->name, ""};
    }
    return variable != NULL;
}

static bool read_index(parser *from)
{
    char *end = NULL;
    const long index = strtol(from->at, &end, 0);
    if (end == from->at || index < 0 || index > INT32_MAX) {
        return fail_at(from, "a number");
    }
    from->at = end;
    rtk_put_format(&from->path, "[%ld]", index);
    return (accept(from, "]") || fail_at(from, "']'")) && step_to_element(from, index);
}

static bool read_value(parser *from)
{
    if (accept(from, "*")) {
        const bool is_read = read_value(from) && step_to_element(from, 0);
        from->path_before_index = from->path.size + 1;
        return is_read;
    }
    bool is_read = accept(from, "(")
                       ? read_value(from) && (accept(from, ")") || fail_at(from, "')'"))
                       : read_first_name(from);
    while (is_read) {
        if (accept(from, ".") || accept(from, "->")) {
            from->path_before_index = 0;
            is_read = step_to_member(from, read_name(from));
        } else if (accept(from, "[")) {
            from->path_before_index = from->path.size + 1;
            is_read = read_index(from);
        } else {
            break;
        }
    }
    return is_read;
}

uint32_t rtk_plan_operand(rtk_planner *planner, const char *text, uint32_t owner, int64_t offset,
                          uint32_t *type)
{
    char *end = NULL;
    const long number = strtol(text, &end, 0);
    *type = 0;
    if (end != text && *end == '\0') {
        return rtk_plan_location(
            planner, (rtk_location){.origin = RTK_ORIGIN_CONSTANT, .offsets = {number}});
    }
    parser from = {.planner = planner, .at = text, .owner = owner};
    const bool is_read = read_value(&from) && (*from.at == '\0' || fail_at(&from, "the end"));
    rtk_buffer_free(&from.path);
    if (!is_read) {
        return 0;
    }
    const rtk_plan_type value = unwrapped(&from);
    rtk_location location = from.value.location;
    location.is_function = value.kind == RTK_KIND_POINTER;
    if (!location.is_function &&
        (value.number == 0 || value.number == RETICK_F32 || value.number == RETICK_F64)) {
        return rtk_planner_fail(planner, "%s is not an integer", text);
    }
    location.offsets[0] -= location.origin == RTK_ORIGIN_SELF ? offset : 0;
    location.size = (uint16_t)value.size;
    location.is_signed = value.number <= RETICK_I64 && value.number % 2 == 1;
    *type = from.value.type;
    return rtk_plan_location(planner, location);
}

uint32_t rtk_plan_with_length(rtk_planner *planner, uint32_t type, uint32_t operand)
{
    const uint32_t copy = rtk_plan_copy_type(planner, type);
    const rtk_plan_type plan = *rtk_planned(planner, copy);
    if (plan.kind == RTK_KIND_MOVED && plan.at[0] == 0) {
        return rtk_plan_with_length(
            planner, (plan.flags & RTK_TYPE_UNION) != 0 ? plan.real_type : plan.element, operand);
    }
    if (plan.kind != RTK_KIND_POINTER && plan.kind != RTK_KIND_ARRAY) {
        return rtk_planner_fail(planner, "only a pointer or an array can be given a length");
    }
    rtk_planned(planner, copy)->operand = operand;
    return operand != 0 ? copy : 0;
}

/* In gdb the first element stands before the "@". A pointer or an array there means the same. */
static bool read_length(parser *from)
{
    rtk_planner *planner = from->planner;
    uint32_t ignored = 0;
    const uint32_t operand =
        rtk_plan_operand(planner, from->at + strspn(from->at, " "), 0, 0, &ignored);
    if (from->path_before_index != 0) {
        const rtk_plan_type element = *rtk_planned(planner, from->value.type);
        from->value.type =
            rtk_plan_add_type(planner, (rtk_plan_type){.kind = RTK_KIND_ARRAY,
                                                       .flags = RTK_TYPE_OPEN_ENDED |
                                                                (element.flags & RTK_TYPE_LEADS_ON),
                                                       .element = from->value.type});
        if (strcmp(rtk_buffer_string(&from->path) + from->path_before_index - 1, "[0]") == 0) {
            from->path.size = from->path_before_index - 1;
        }
    }
    from->value.type = operand != 0 ? rtk_plan_with_length(planner, from->value.type, operand) : 0;
    return from->value.type != 0;
}

bool rtk_plan_expression(rtk_planner *planner, const char *text, rtk_expression *result)
{
    parser from = {.planner = planner, .at = text};
    const bool is_read =
        read_value(&from) &&
        (accept(&from, "@") ? read_length(&from)
                            : *from.at == '\0' || fail_at(&from, "'.', '->', '[' or '@'"));
    *result = from.value;
    result->path = rtk_plan_copy(planner, rtk_buffer_string(&from.path), from.path.size);
    rtk_buffer_free(&from.path);
    return is_read;
}

#endif
