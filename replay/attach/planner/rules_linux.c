/* The settings that say what debug information cannot. Each is about a struct, a typedef, a global,
 * or a member of one. A struct is changed as it is completed, so that those derived from it follow;
 * whatever lies on the path within it is copied first, so that its other uses stay as they are. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "record/base/hash.h"
#include "support/text/escape.h"

#include <stdlib.h>

/* Where a rule has got to: a value of `type`, `offset` bytes into the nearest struct, `owner`. */
typedef struct target {
    uint32_t type;
    uint32_t owner;
    int64_t offset;
} target;

static const char *trimmed(rtk_planner *planner, const char *start, const char *end)
{
    start += strspn(start, " \t");
    while (end > start && (end[-1] == ' ' || end[-1] == '\t')) {
        end--;
    }
    return rtk_plan_copy(planner, start, (size_t)(end - start));
}

/* The first separator outside a template's arguments, or the end. */
static const char *find_outside(const char *text, const char *separator)
{
    for (int depth = 0;
         *text != '\0' && (depth > 0 || strncmp(text, separator, strlen(separator)) != 0); text++) {
        depth += (*text == '<') - (*text == '>' && depth > 0);
    }
    return text;
}

static const char *struct_name(rtk_planner *planner, const char *name)
{
    const rtk_named_die *named = rtk_names_type(&planner->names, name);
    Dwarf_Die die;
    if (named == NULL || (die = named->die, dwarf_peel_type(&die, &die) != 0)) {
        return NULL;
    }
    const rtk_named_die *peeled = rtk_names_of(&planner->names, &die);
    return peeled != NULL && dwarf_tag(&die) != DW_TAG_base_type ? peeled->name : name;
}

void rtk_plan_read_rules(rtk_planner *planner)
{
    static const char *const separators[RTK_SETTING_COMMENT] = {[RTK_SETTING_FIXED] = " ",
                                                                [RTK_SETTING_LENGTH] = "@",
                                                                [RTK_SETTING_TYPE] = " is ",
                                                                [RTK_SETTING_ACTIVE] = " if "};
    for (size_t i = 0; i < planner->description.settings.count; i++) {
        const rtk_setting *setting = &planner->description.settings.items[i];
        if (setting->key < RTK_SETTING_COSMETIC || setting->key == RTK_SETTING_COMMENT) {
            continue;
        }
        const char *separator = separators[setting->key] != NULL ? separators[setting->key] : "\n";
        const char *end = find_outside(setting->value, separator);
        const char *whole = trimmed(planner, setting->value, end);
        const char *scope_end = strstr(whole, ".c") != NULL ? strstr(whole, "::") : NULL;
        const char *dot = find_outside(scope_end != NULL ? scope_end : whole, ".");
        rtk_rule rule = {.setting = setting,
                         .subject = trimmed(planner, whole, dot),
                         .path = *dot != '\0' ? dot + 1 : dot,
                         .rest = *end != '\0'
                                     ? trimmed(planner, end + strlen(separator), end + strlen(end))
                                     : ""};
        rule.type_name = struct_name(planner, rule.subject);
        if (separators[setting->key] != NULL && *rule.rest == '\0') {
            rtk_planner_fail(planner, "%s = %s: expected '%s' and more after the name",
                             rtk_setting_name(setting->key), setting->value, separator);
        }
        RTK_PLAN_ADD(&planner->rules, rule);
    }
}

/* A number, a name of the tag's enum, or the name of a function. */
static bool read_tag_value(rtk_planner *planner, const char *text, uint32_t tag_type,
                           int64_t *value)
{
    char *end = NULL;
    *value = strtoll(text, &end, 0);
    if (end != text && *end == '\0') {
        return true;
    }
    const char *last = strrchr(text, ':') != NULL ? strrchr(text, ':') + 1 : text;
    const uint32_t name = rtk_plan_find_member(planner, tag_type, last);
    if (name != 0) {
        *value = planner->members.items[name].value;
        return true;
    }
    const rtk_named_dies *functions = &planner->names.functions;
    for (size_t i = 0;
         rtk_planned(planner, tag_type)->kind == RTK_KIND_POINTER && i < functions->count; i++) {
        if (rtk_name_ends_in(functions->items[i].name, text)) {
            *value =
                (int64_t)rtk_hash_bytes(functions->items[i].name, strlen(functions->items[i].name));
            return true;
        }
    }
    return rtk_planner_fail(
        planner, "%s is neither a number, a name of the tag's enum, nor a function", text);
}

/* Adds an alternative for when `TAG == VALUE` to `at.type`, if that is a choice that a rule made;
 * or else makes one, in which anything else is an `otherwise`. Returns the choice. */
static uint32_t add_alternative(rtk_planner *planner, target at, const char *condition,
                                uint32_t alternative, uint32_t otherwise)
{
    const char *equals = strstr(condition, "==");
    rtk_plan_member member = {.type = alternative};
    uint32_t tag_type = 0;
    if (equals == NULL) {
        return rtk_planner_fail(planner, "expected 'if TAG == VALUE'");
    }
    const uint32_t operand = rtk_plan_operand(planner, trimmed(planner, condition, equals),
                                              at.owner, at.offset, &tag_type);
    if (operand == 0 ||
        !read_tag_value(planner, trimmed(planner, equals + 2, equals + strlen(equals)), tag_type,
                        &member.value)) {
        return 0;
    }
    rtk_plan_type choice = *rtk_planned(planner, at.type);
    rtk_member_list members = {0};
    if (choice.kind != RTK_KIND_CHOICE || (choice.flags & RTK_TYPE_UNION) == 0) {
        choice = (rtk_plan_type){.kind = RTK_KIND_CHOICE,
                                 .flags = RTK_TYPE_UNION | RTK_TYPE_UNNAMED | RTK_TYPE_LEADS_ON,
                                 .size = choice.size,
                                 .element = otherwise,
                                 .real_type = at.type,
                                 .operand = operand};
    }
    for (uint32_t i = 0; i < choice.member_count; i++) {
        RTK_PLAN_ADD(&members, planner->members.items[choice.first_member + i]);
    }
    RTK_PLAN_ADD(&members, member);
    const uint32_t result = rtk_plan_add_type(planner, choice);
    rtk_plan_set_members(planner, result, &members);
    return result;
}

/* The type as declared, before a union blurred it or a rule made it a choice. */
static uint32_t declared_type(const rtk_planner *planner, uint32_t type)
{
    const rtk_plan_type *plan = rtk_planned(planner, type);
    return (plan->flags & RTK_TYPE_UNION) != 0 && plan->kind != RTK_KIND_STRUCT
               ? declared_type(planner, plan->real_type)
               : type;
}

/* Reads `TYPE [if CONDITION]`. */
static uint32_t read_real_type(rtk_planner *planner, const char *text, const char **condition)
{
    const char *end = find_outside(text, " if ");
    const char *name = trimmed(planner, text, end);
    const rtk_named_die *named = rtk_names_type(&planner->names, name);
    *condition = *end != '\0' ? end + strlen(" if ") : NULL;
    if (named == NULL) {
        rtk_buffer nearest = {0};
        rtk_put_nearest(&nearest, &planner->names.scopes, name);
        rtk_planner_fail(planner, "there is no type %s%s", name, rtk_buffer_string(&nearest));
        rtk_buffer_free(&nearest);
        return 0;
    }
    return rtk_plan_type_named(planner, named->die);
}

static uint32_t retype_pointer(rtk_planner *planner, const rtk_rule *rule, target at)
{
    const char *condition = NULL;
    const uint32_t real = read_real_type(planner, rule->rest, &condition);
    const uint32_t declared = declared_type(planner, at.type);
    if (rtk_planned(planner, declared)->size != sizeof(void *)) {
        return rtk_planner_fail(planner, "it is not a pointer");
    }
    const uint32_t pointer = rtk_plan_pointer_to(planner, real, 0);
    rtk_planned(planner, pointer)->operand = rtk_planned(planner, declared)->operand;
    return condition != NULL ? add_alternative(planner, at, condition, pointer, at.type) : pointer;
}

/* Through arrays, to the numbers in them. */
static uint32_t make_fixed(rtk_planner *planner, const rtk_rule *rule, uint32_t type)
{
    const uint32_t copy = rtk_plan_copy_type(planner, type);
    const rtk_plan_type plan = *rtk_planned(planner, copy);
    char *end = NULL;
    const unsigned long bits = strtoul(rule->rest, &end, 10);
    if (plan.kind == RTK_KIND_ARRAY) {
        const uint32_t element = make_fixed(planner, rule, plan.element);
        rtk_planned(planner, copy)->element = element;
        return copy;
    }
    if (plan.kind != RTK_KIND_NUMBER || plan.number > RETICK_I64 || *end != '\0' ||
        bits >= 8 * plan.size) {
        return rtk_planner_fail(planner, "it must be an integer, a signed one if it has 64 bits, "
                                         "and then the number of its fraction bits");
    }
    rtk_planned(planner, copy)->flags = RTK_TYPE_FIXED;
    rtk_planned(planner, copy)->count = bits;
    return copy;
}

/* Returns the value's new type. */
static uint32_t change_value(rtk_planner *planner, const rtk_rule *rule, target at)
{
    uint32_t ignored = 0;
    switch (rule->setting->key) {
    case RTK_SETTING_FIXED:
        return make_fixed(planner, rule, at.type);
    case RTK_SETTING_LENGTH:
        return rtk_plan_with_length(
            planner, at.type, rtk_plan_operand(planner, rule->rest, at.owner, at.offset, &ignored));
    case RTK_SETTING_TYPE:
        return retype_pointer(planner, rule, at);
    case RTK_SETTING_ACTIVE:
        return add_alternative(planner, at, rule->rest, declared_type(planner, at.type), at.type);
    default:
        return at.type;
    }
}

static uint32_t follow_path(rtk_planner *planner, const rtk_rule *rule, const char *path,
                            target at);

/* Changes a member of a struct that is this rule's to change. Names in a condition or a length are
 * looked up in the nearest struct that is no union. */
static void change_member(rtk_planner *planner, const rtk_rule *rule, const char *path, target at)
{
    const char *dot = find_outside(path, ".");
    const char *name = trimmed(planner, path, dot);
    const uint32_t index = rtk_plan_find_member(planner, at.type, name);
    if (index == 0) {
        rtk_plan_fail_member(planner, at.type, name);
        return;
    }
    const bool is_union =
        (rtk_planned(planner, at.type)->flags & RTK_TYPE_UNION) != 0 && at.owner != 0;
    const rtk_plan_member member = planner->members.items[index];
    const target inner = {member.type, is_union ? at.owner : at.type,
                          (is_union ? at.offset : 0) + member.offset};
    const uint32_t changed = follow_path(planner, rule, *dot != '\0' ? dot + 1 : dot, inner);
    planner->members.items[index].type = changed;
    rtk_planned(planner, at.type)->flags |=
        rtk_planned(planner, changed)->flags & RTK_TYPE_LEADS_ON;
    if (*dot == '\0' && rule->setting->key <= RTK_SETTING_KEY) {
        planner->members.items[index].flags =
            rule->setting->key == RTK_SETTING_KEY ? RETICK_KEY : RETICK_COSMETIC;
    }
    /* While one member of a union is known to be in use, the others are not read. */
    const rtk_plan_type plan = *rtk_planned(planner, at.type);
    for (uint32_t i = plan.first_member; *dot == '\0' && rule->setting->key == RTK_SETTING_ACTIVE &&
                                         i < plan.first_member + plan.member_count;
         i++) {
        const rtk_plan_member other = planner->members.items[i];
        if (i != index && other.offset == member.offset && !planner->has_failed) {
            const target sibling = {other.type, inner.owner, inner.offset};
            const uint32_t choice = add_alternative(planner, sibling, rule->rest, 0, other.type);
            planner->members.items[i].type = choice;
        }
    }
}

/* A path passes through arrays, pointers and containers, to their elements. */
static uint32_t follow_path(rtk_planner *planner, const rtk_rule *rule, const char *path, target at)
{
    if (*path == '\0') {
        return change_value(planner, rule, at);
    }
    at.type = rtk_plan_copy_type(planner, at.type);
    const rtk_plan_type plan = *rtk_planned(planner, at.type);
    if (plan.kind == RTK_KIND_STRUCT && (plan.flags & RTK_TYPE_AS_LIST) == 0) {
        change_member(planner, rule, path, at);
    } else if (plan.kind == RTK_KIND_CHOICE || plan.kind == RTK_KIND_STRUCT) {
        for (uint32_t i = plan.first_member; i < plan.first_member + plan.member_count; i++) {
            const uint32_t changed =
                follow_path(planner, rule, path, (target){planner->members.items[i].type, 0, 0});
            planner->members.items[i].type = changed;
        }
    } else if (plan.element != 0) {
        const uint32_t element = follow_path(planner, rule, path, (target){plan.element, 0, 0});
        rtk_planned(planner, at.type)->element = element;
        rtk_planned(planner, at.type)->flags |=
            rtk_planned(planner, element)->flags & RTK_TYPE_LEADS_ON;
    } else {
        rtk_plan_fail_member(planner, at.type, path);
    }
    return at.type;
}

static void change_struct(rtk_planner *planner, const rtk_rule *rule, uint32_t type)
{
    const rtk_plan_type plan = *rtk_planned(planner, type);
    const char *condition = NULL;
    if (*rule->path != '\0') {
        change_member(planner, rule, rule->path, (target){type, 0, 0});
    } else if (rule->setting->key == RTK_SETTING_COSMETIC) {
        for (uint32_t i = 0; i < plan.member_count; i++) {
            planner->members.items[plan.first_member + i].flags = RETICK_COSMETIC;
        }
    } else if (rule->setting->key == RTK_SETTING_TYPE) {
        const uint32_t real = read_real_type(planner, rule->rest, &condition);
        const uint32_t choice = add_alternative(planner, (target){plan.real_type, type, 0},
                                                condition != NULL ? condition : "0 == 0", real, 0);
        rtk_planned(planner, type)->real_type = choice;
    } else {
        rtk_planner_fail(planner, "it needs a member of %s", rule->subject);
    }
}

/* What a survey set aside may be about a member that only the other build has. */
static void note_failure(rtk_planner *planner, rtk_rule *rule, bool had_failed)
{
    if (!planner->has_failed || had_failed) {
        return;
    }
    if (rule->setting->key == RTK_SETTING_COSMETIC &&
        rtk_description_says_yes(&planner->description, RTK_SETTING_CHOSEN)) {
        planner->has_failed = false;
    } else {
        rtk_error_prefix(&planner->error, "%s = %s", rtk_setting_name(rule->setting->key),
                         rule->setting->value);
    }
}

void rtk_plan_apply_to_struct(rtk_planner *planner, uint32_t type)
{
    for (size_t i = 0; i < planner->rules.count; i++) {
        rtk_rule *rule = &planner->rules.items[i];
        const bool had_failed = planner->has_failed;
        if (rule->type_name != NULL &&
            strcmp(rule->type_name, rtk_planned_text(planner, rtk_planned(planner, type)->name)) ==
                0) {
            change_struct(planner, rule, type);
            note_failure(planner, rule, had_failed);
        }
    }
}

uint32_t rtk_plan_apply_to_typedef(rtk_planner *planner, const char *name, uint32_t type)
{
    for (size_t i = 0; i < planner->rules.count; i++) {
        rtk_rule *rule = &planner->rules.items[i];
        const bool had_failed = planner->has_failed;
        if (rule->setting->key == RTK_SETTING_FIXED && *rule->path == '\0' &&
            strcmp(rule->subject, name) == 0) {
            type = make_fixed(planner, rule, type);
            note_failure(planner, rule, had_failed);
        }
    }
    return type;
}

static bool is_global(const rtk_planner *planner, const char *name)
{
    for (size_t i = 0; i < planner->variables.count; i++) {
        if (strcmp(planner->variables.items[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* Only `fixed` applies to the typedef of anything but a struct. */
static bool has_no_effect(rtk_planner *planner, const rtk_rule *rule)
{
    Dwarf_Die die = rtk_names_type(&planner->names, rule->subject)->die;
    const int tag = dwarf_peel_type(&die, &die) == 0 ? dwarf_tag(&die) : 0;
    return tag != DW_TAG_structure_type && tag != DW_TAG_class_type && tag != DW_TAG_union_type &&
           (rule->setting->key != RTK_SETTING_FIXED || *rule->path != '\0');
}

void rtk_plan_apply_to_variables(rtk_planner *planner)
{
    for (size_t i = 0; i < planner->rules.count && !planner->has_failed; i++) {
        rtk_rule *rule = &planner->rules.items[i];
        if (rule->type_name != NULL && !is_global(planner, rule->subject)) {
            if (has_no_effect(planner, rule)) {
                rtk_planner_fail(planner, "%s is no struct; name a member or a global of that type",
                                 rule->subject);
                note_failure(planner, rule, false);
            }
            continue;
        }
        rtk_planned_variable *variable = rtk_plan_find_variable(planner, rule->subject);
        if (variable != NULL) {
            variable->type = follow_path(planner, rule, rule->path, (target){variable->type, 0, 0});
            variable->is_cosmetic |=
                *rule->path == '\0' && rule->setting->key == RTK_SETTING_COSMETIC;
        }
        note_failure(planner, rule, false);
    }
}

#endif
