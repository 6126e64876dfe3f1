/* Writes the code by which a game that links libretick describes its types. It reads the DWARF
 * itself, since the code must name members in their order and types as the source spells them. */
#include "replay/attach/planner/planner_linux.h"

#if RTK_CAN_ATTACH

#include "record/base/hash.h"
#include "support/os/files.h"
#include "support/text/escape.h"

enum { MAX_SPELLED = 256 };

typedef struct writer {
    rtk_planner *planner;
    rtk_buffer *out;
    rtk_number_map written;
} writer;

/* A struct whose table is being written. */
typedef struct table {
    const char *spelling;
    rtk_buffer fields;
} table;

static bool is_first_visit(writer *to, const char *name)
{
    const uint64_t key = rtk_hash_bytes(name, strlen(name));
    const bool is_first = rtk_number_map_get(&to->written, key) == 0;
    rtk_plan_remember(&to->written, key, 1);
    return is_first;
}

static const char *type_name(const writer *to, uint32_t type)
{
    const char *name = rtk_planned_text(to->planner, rtk_planned(to->planner, type)->name);
    return rtk_plan_copy(to->planner, name, strlen(name));
}

static const char *joined(const writer *to, const char *between, const char *one, const char *other)
{
    rtk_buffer text = {0};
    rtk_put_format(&text, "%s%s%s", one, between, other);
    const char *copy = rtk_plan_copy(to->planner, rtk_buffer_string(&text), text.size);
    rtk_buffer_free(&text);
    return copy;
}

static bool is_member(Dwarf_Die *die)
{
    return dwarf_tag(die) == DW_TAG_member && !dwarf_hasattr(die, DW_AT_declaration) &&
           !dwarf_hasattr(die, DW_AT_artificial);
}

/* ---- C ---- */

static const char *constant_for(const rtk_plan_type *type)
{
    static const char *const names[] = {"",    "I8",  "U8",  "I16", "U16", "I32",
                                        "U32", "I64", "U64", "F32", "F64"};
    return type->number == RETICK_BOOL ? "BOOL" : names[type->number];
}

static void write_enum(writer *to, uint32_t type)
{
    const rtk_plan_type plan = *rtk_planned(to->planner, type);
    if (!is_first_visit(to, type_name(to, type))) {
        return;
    }
    rtk_put_format(to->out, "static const retick_enum_name %s_names[] = {\n", type_name(to, type));
    for (uint32_t i = 0; i < plan.member_count; i++) {
        const char *name =
            rtk_planned_text(to->planner, to->planner->members.items[plan.first_member + i].name);
        rtk_put_format(to->out, "    {%s, \"%s\"},\n", name, name);
    }
    rtk_put_string(to->out, "};\n\n");
}

static void write_table(writer *to, uint32_t type, const char *name, const char *spelling);
static void add_members(writer *to, table *fields, const char *prefix, uint32_t type);

/* Returns the name of its table, or null if it has no fields. */
static const char *inner_table(writer *to, uint32_t type)
{
    const char *name = type_name(to, type);
    Dwarf_Die die = to->planner->types.items[type].die;
    write_table(to, type, name,
                dwarf_diename(&die) != NULL ? joined(to, " ", "struct", name) : name);
    const char *table_name = joined(to, "_", name, "fields");
    return rtk_number_map_get(&to->written, rtk_hash_bytes(table_name, strlen(table_name))) != 0
               ? table_name
               : NULL;
}

static void add_field(writer *to, table *fields, const char *path, uint32_t type)
{
    const rtk_plan_type plan = *rtk_planned(to->planner, rtk_plan_complete(to->planner, type));
    const bool is_array = plan.kind == RTK_KIND_ARRAY && plan.count > 0;
    const uint32_t single = is_array ? plan.element : type;
    const rtk_plan_type one = *rtk_planned(to->planner, single);
    const bool is_struct = one.kind == RTK_KIND_STRUCT && (one.flags & RTK_TYPE_UNION) == 0;
    const bool to_chars =
        (rtk_planned(to->planner, rtk_plan_complete(to->planner, plan.element))->flags &
         RTK_TYPE_CHAR) != 0;
    rtk_buffer *out = &fields->fields;
    const char *inner = is_struct && one.name != 0 ? inner_table(to, single) : NULL;
    if (to_chars && (is_array || plan.kind == RTK_KIND_POINTER)) {
        rtk_put_format(out, "    RETICK_FIELD(%s, %s, RETICK_%sSTRING, 0),\n", fields->spelling,
                       path, is_array ? "" : "C");
    } else if (plan.kind == RTK_KIND_ENUM && plan.name != 0 && plan.size <= sizeof(int32_t)) {
        write_enum(to, type);
        rtk_put_format(out, "    RETICK_FIELD_ENUM(%s, %s, %s_names, 0),\n", fields->spelling, path,
                       type_name(to, type));
    } else if (one.number != 0) {
        rtk_put_format(out, "    RETICK_FIELD%s(%s, %s, RETICK_%s, 0),\n", is_array ? "_ARRAY" : "",
                       fields->spelling, path, constant_for(&one));
    } else if (inner != NULL) {
        rtk_put_format(out, "    RETICK_FIELD_STRUCT%s(%s, %s, %s, 0),\n", is_array ? "S" : "",
                       fields->spelling, path, inner);
    } else if (is_array && plan.count <= MAX_SPELLED && (is_struct || one.kind == RTK_KIND_ARRAY)) {
        for (uint64_t i = 0; i < plan.count; i++) {
            char index[32];
            snprintf(index, sizeof index, "[%lu]", (unsigned long)i);
            add_field(to, fields, joined(to, "", path, index), single);
        }
    } else if (is_struct && !is_array) {
        add_members(to, fields, joined(to, "", path, "."), type);
    } else {
        rtk_put_format(out, "    /* %s: %s */\n", path,
                       one.kind == RTK_KIND_POINTER
                           ? "a pointer; give its target's id with RETICK_FIELD_READ"
                           : "left out; describe the part in use, or use RETICK_FIELD_READ");
    }
}

static void add_members(writer *to, table *fields, const char *prefix, uint32_t type)
{
    Dwarf_Die die = to->planner->types.items[type].die;
    Dwarf_Die child;
    for (int status = dwarf_child(&die, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        if (!is_member(&child)) {
            continue;
        }
        const uint32_t inner =
            rtk_plan_complete(to->planner, rtk_plan_type_of(to->planner, &child));
        const char *name = dwarf_diename(&child);
        if (name == NULL && (rtk_planned(to->planner, inner)->flags & RTK_TYPE_UNION) != 0) {
            rtk_put_string(&fields->fields,
                           "    /* a union: left out; describe the part in use */\n");
        } else if (name == NULL) {
            add_members(to, fields, prefix, inner);
        } else if (dwarf_hasattr(&child, DW_AT_bit_size)) {
            rtk_put_format(&fields->fields,
                           "    /* %s%s: a bit field; read it with RETICK_FIELD_READ */\n", prefix,
                           name);
        } else {
            add_field(to, fields, joined(to, "", prefix, name), inner);
        }
    }
}

static void write_table(writer *to, uint32_t type, const char *name, const char *spelling)
{
    table fields = {.spelling = spelling};
    if (!is_first_visit(to, name)) {
        return;
    }
    add_members(to, &fields, "", type);
    if (strstr(rtk_buffer_string(&fields.fields), "    RETICK_") != NULL) {
        is_first_visit(to, joined(to, "_", name, "fields"));
        rtk_put_format(to->out, "static const retick_field %s_fields[] = {\n%s};\n\n", name,
                       rtk_buffer_string(&fields.fields));
    } else {
        rtk_put_format(to->out, "/* %s has no member that a field can take as it is. */\n%s\n",
                       name, rtk_buffer_string(&fields.fields));
    }
    rtk_buffer_free(&fields.fields);
}

/* ---- C++ ---- */

static void write_class(writer *to, uint32_t type);

/* Describes the game's own classes that a value holds. Returns whether the binding can take it. */
static bool write_held(writer *to, uint32_t type)
{
    const rtk_plan_type plan = *rtk_planned(to->planner, rtk_plan_complete(to->planner, type));
    const bool is_own =
        plan.name != 0 && strncmp(type_name(to, type), "std::", strlen("std::")) != 0;
    if (plan.kind == RTK_KIND_STRUCT && is_own && (plan.flags & RTK_TYPE_UNION) == 0) {
        write_class(to, type);
        return true;
    }
    bool is_taken =
        plan.kind != RTK_KIND_OPAQUE && (plan.flags & (RTK_TYPE_UNION | RTK_TYPE_LIBRARY)) == 0;
    for (uint32_t i = 0; is_taken && plan.kind != RTK_KIND_ENUM && i < plan.member_count; i++) {
        is_taken = write_held(to, to->planner->members.items[plan.first_member + i].type);
    }
    return is_taken &&
           ((plan.element == 0 && plan.kind != RTK_KIND_POINTER) || write_held(to, plan.element));
}

/* Whether a list of ", NAME" has this one. */
static bool has_name(rtk_buffer *names, const char *name)
{
    const size_t size = strlen(name);
    const char *at = rtk_buffer_string(names);
    while ((at = strchr(at, ' ')) != NULL &&
           (strcspn(++at, ",") != size || strncmp(at, name, size) != 0)) {
    }
    return at != NULL;
}

static void add_class_members(writer *to, uint32_t type, rtk_buffer *names, rtk_buffer *left_out)
{
    Dwarf_Die die = to->planner->types.items[type].die;
    Dwarf_Die child;
    for (int status = dwarf_child(&die, &child); status == 0;
         status = dwarf_siblingof(&child, &child)) {
        const bool is_base = dwarf_tag(&child) == DW_TAG_inheritance;
        if (!is_base && !is_member(&child)) {
            continue;
        }
        const uint32_t inner =
            rtk_plan_complete(to->planner, rtk_plan_type_of(to->planner, &child));
        const rtk_plan_type plan = *rtk_planned(to->planner, inner);
        if (dwarf_diename(&child) != NULL && has_name(names, dwarf_diename(&child))) {
            rtk_put_format(left_out, ", a base's hidden %s", dwarf_diename(&child));
        } else if (dwarf_diename(&child) != NULL) {
            const bool is_taken = !dwarf_hasattr(&child, DW_AT_bit_size) && write_held(to, inner);
            rtk_put_format(is_taken ? names : left_out, ", %s", dwarf_diename(&child));
        } else if (plan.kind == RTK_KIND_STRUCT &&
                   (plan.flags & (RTK_TYPE_UNION | RTK_TYPE_LIBRARY)) == 0) {
            add_class_members(to, inner, names, left_out);
        } else {
            rtk_put_format(left_out, ", %s", is_base ? type_name(to, inner) : "a union");
        }
    }
}

static void write_class(writer *to, uint32_t type)
{
    const char *name = type_name(to, type);
    if (!is_first_visit(to, name)) {
        return;
    }
    rtk_buffer names = {0};
    rtk_buffer left_out = {0};
    add_class_members(to, type, &names, &left_out);
    const char *own = rtk_plan_copy(to->planner, name, strcspn(name, "<"));
    rtk_put_format(to->out, "// Inside %s:\nRETICK_DESCRIBE(%s%s)\n", name,
                   strrchr(own, ':') != NULL ? strrchr(own, ':') + 1 : own,
                   rtk_buffer_string(&names));
    if (left_out.size > 0) {
        rtk_put_format(to->out, "// Left out:%s\n", rtk_buffer_string(&left_out) + 1);
    }
    rtk_put_string(to->out, "\n");
    rtk_buffer_free(&names);
    rtk_buffer_free(&left_out);
}

static const rtk_named_die *find_type(const rtk_names *names, const char *name)
{
    const rtk_named_die *named = rtk_names_type(names, name);
    for (size_t i = 0; named == NULL && i < names->scopes.count; i++) {
        if (rtk_name_ends_in(names->scopes.items[i].name, name)) {
            named = rtk_names_type(names, names->scopes.items[i].name);
        }
    }
    return named;
}

static bool write_type(writer *to, const char *name)
{
    rtk_planner *planner = to->planner;
    name += strncmp(name, "struct ", strlen("struct ")) == 0 ? strlen("struct ") : 0;
    const rtk_named_die *named = find_type(&planner->names, name);
    if (named == NULL) {
        rtk_buffer nearest = {0};
        rtk_put_nearest(&nearest, &planner->names.scopes, name);
        rtk_planner_fail(planner, "%s has no type %s%s", planner->paths[0], name,
                         rtk_buffer_string(&nearest));
        rtk_buffer_free(&nearest);
        return false;
    }
    Dwarf_Die die = named->die;
    Dwarf_Die unit;
    const uint32_t type = rtk_plan_complete(planner, rtk_plan_type_named(planner, die));
    const rtk_plan_type plan = *rtk_planned(planner, type);
    if (plan.kind != RTK_KIND_STRUCT || (plan.flags & RTK_TYPE_UNION) != 0) {
        return rtk_planner_fail(planner, "%s is not a struct or a class that %s defines", name,
                                planner->paths[0]);
    }
    const int language = dwarf_srclang(dwarf_diecu(&die, &unit, NULL, NULL));
    if (language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 ||
        language == DW_LANG_C_plus_plus_11 || language == DW_LANG_C_plus_plus_14) {
        write_class(to, type);
    } else {
        write_table(to, type, name,
                    dwarf_tag(&die) == DW_TAG_typedef ? name : joined(to, " ", "struct", name));
    }
    return true;
}

bool rtk_put_field_tables(rtk_buffer *out, const char *program, const char *const *types,
                          size_t type_count, rtk_error *error)
{
    static rtk_planner planner;
    const char *const paths[] = {program, NULL};
    planner = (rtk_planner){0};
    rtk_planner_open(&planner, paths);
    if (planner.modules[0] == NULL) {
        rtk_planner_fail(&planner, "%s is missing, or is not a program or a library", program);
    } else if (!planner.has_dwarf[0]) {
        rtk_planner_fail(&planner, "%s has no debug information; build it with -g", program);
    }
    writer to = {.planner = &planner, .out = out};
    for (size_t i = 0; i < type_count && !planner.has_failed; i++) {
        write_type(&to, types[i]);
    }
    *error = planner.error;
    rtk_number_map_free(&to.written);
    rtk_planner_close(&planner);
    return !planner.has_failed;
}

#endif
