/* A rename is `units=actors`, `units.hp=units.health`, `units.hp=health`, or `hp=health` for that
 * field of any table. Renaming `pos` also renames `pos.x` and `pos[0]`. */
#include "diff/compare/rename.h"

#include "support/text/escape.h"

#include <stdio.h>

enum { OLD, NEW, BOTH };

static void split(const char *rename, rtk_span names[BOTH])
{
    const size_t size = strcspn(rename, "=");
    names[OLD] = (rtk_span){(const uint8_t *)rename, size};
    names[NEW] = rtk_span_of(rename + size + (rename[size] != '\0'));
}

bool rtk_renames_check(const rtk_compare_options *options, rtk_error *error)
{
    for (size_t i = 0; i < options->rename_count; i++) {
        rtk_span names[BOTH];
        split(options->renames[i], names);
        if (names[OLD].size == 0 || names[NEW].size == 0) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "--rename takes OLD=NEW, such as units.hp=units.health, and not '%s'",
                            options->renames[i]);
        }
    }
    return true;
}

/* If `name` is one of the two, or with `has_parts` lies within it, writes it with the other. */
static bool swap(const rtk_span names[BOTH], const char *name, bool has_parts, rtk_name *other)
{
    for (int from = OLD; from < BOTH; from++) {
        const rtk_span to = names[NEW - from];
        const size_t size = names[from].size;
        if (strncmp(name, (const char *)names[from].data, size) == 0 &&
            (name[size] == '\0' || (has_parts && strchr(".[", name[size]) != NULL))) {
            return snprintf(other->text, sizeof other->text, "%.*s%s", (int)to.size,
                            (const char *)to.data, name + size) < (int)sizeof other->text;
        }
    }
    return false;
}

static bool swap_table(const rtk_compare_options *options, const char *table, rtk_name *other)
{
    for (size_t i = 0; i < options->rename_count; i++) {
        rtk_span names[BOTH];
        split(options->renames[i], names);
        if (swap(names, table, false, other)) {
            return true;
        }
    }
    return false;
}

/* Takes "TABLE." from the start of a name, if it is there. */
static bool strip_table(rtk_span *name, const char *table)
{
    const size_t size = strlen(table);
    if (name->size <= size || memcmp(name->data, table, size) != 0 || name->data[size] != '.') {
        return false;
    }
    *name = (rtk_span){name->data + size + 1, name->size - size - 1};
    return true;
}

static bool swap_field(const rtk_compare_options *options, const char *table, const char *field,
                       rtk_name *other)
{
    rtk_name other_table;
    const bool table_is_renamed = swap_table(options, table, &other_table);
    for (size_t i = 0; i < options->rename_count; i++) {
        rtk_span names[BOTH];
        split(options->renames[i], names);
        bool in_table[BOTH];
        for (int which = OLD; which < BOTH; which++) {
            in_table[which] = strip_table(&names[which], table) ||
                              (table_is_renamed && strip_table(&names[which], other_table.text));
        }
        /* In `shots.hp=health`, `health` is a field of shots alone. */
        const bool is_bare = memchr(names[OLD].data, '.', names[OLD].size) == NULL;
        if ((in_table[OLD] || is_bare) && swap(names, field, true, other)) {
            return true;
        }
    }
    return false;
}

/* A name must lead back to where it came from, so that no two things share a partner. */
bool rtk_other_table_name(const rtk_compare_options *options, const rtk_schema *schema,
                          const rtk_table *table, rtk_name *other)
{
    rtk_name back;
    return swap_table(options, table->name, other) && swap_table(options, other->text, &back) &&
           strcmp(back.text, table->name) == 0 && rtk_schema_find(schema, other->text) == NULL;
}

bool rtk_other_field_name(const rtk_compare_options *options, const rtk_table *table,
                          const rtk_field *field, rtk_name *other)
{
    rtk_name back;
    return swap_field(options, table->name, field->name, other) &&
           swap_field(options, table->name, other->text, &back) &&
           strcmp(back.text, field->name) == 0 && rtk_table_find(table, other->text) == NULL;
}

const rtk_table *rtk_partner_table(const rtk_compare_options *options, const rtk_schema *schema,
                                   const rtk_table *table, const rtk_schema *among)
{
    rtk_name other;
    const rtk_table *partner = rtk_schema_find(among, table->name);
    if (partner == NULL && rtk_other_table_name(options, schema, table, &other)) {
        partner = rtk_schema_find(among, other.text);
    }
    return partner != NULL && ((partner->flags ^ table->flags) & RETICK_INPUT) == 0 ? partner
                                                                                    : NULL;
}

const rtk_field *rtk_partner_field(const rtk_compare_options *options, const rtk_table *table,
                                   const rtk_field *field, const rtk_table *among)
{
    rtk_name other;
    const rtk_field *partner = among != NULL ? rtk_table_find(among, field->name) : NULL;
    if (partner == NULL && among != NULL && rtk_other_field_name(options, table, field, &other)) {
        partner = rtk_table_find(among, other.text);
    }
    return partner;
}
