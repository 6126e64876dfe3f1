/* What --rename OLD=NEW makes of a name. It works in both directions, so it does not matter which
 * side is the older. */
#ifndef RTK_RENAME_H
#define RTK_RENAME_H

#include "diff/compare/options.h"
#include "record/model/schema.h"

typedef struct rtk_name {
    char text[RTK_MAX_NAME + 1];
} rtk_name;

/* Fails unless each rename has the form OLD=NEW. */
bool rtk_renames_check(const rtk_compare_options *options, rtk_error *error);

/* The other name of a table of `schema`, or of a field of `table`. False if it has none, or if
 * that name is in use there too. */
bool rtk_other_table_name(const rtk_compare_options *options, const rtk_schema *schema,
                          const rtk_table *table, rtk_name *other);
bool rtk_other_field_name(const rtk_compare_options *options, const rtk_table *table,
                          const rtk_field *field, rtk_name *other);

/* What another schema or table has under the same name, or else under the other; or null. A table
 * of state is no partner for a table of inputs. */
const rtk_table *rtk_partner_table(const rtk_compare_options *options, const rtk_schema *schema,
                                   const rtk_table *table, const rtk_schema *among);
const rtk_field *rtk_partner_field(const rtk_compare_options *options, const rtk_table *table,
                                   const rtk_field *field, const rtk_table *among);

#endif
