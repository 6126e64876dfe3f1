/* Nested values as text: their paths, their values, and the patterns that choose among paths.
 * Each `put` appends to `out`. What it appends is a stranger's text, so escape it. */
#ifndef RTK_PATH_H
#define RTK_PATH_H

#include "diff/log/value.h"
#include "record/nested/stored.h"

typedef enum rtk_path_part {
    RTK_PATH_WHOLE, /* world.units[5].bag["rope"] */
    RTK_PATH_FIELD, /* units[].bag[] */
    RTK_PATH_KEYS   /* 5,"rope" */
} rtk_path_part;

/* Of a row of nested state. */
void rtk_put_tree_path(rtk_buffer *out, const rtk_rows *rows, uint32_t row, rtk_path_part part);

/* A row's path if its table is nested state, and otherwise TABLE[KEY].FIELD. `field` may be null.
 */
void rtk_put_row_path(rtk_buffer *out, const rtk_rows *rows, uint32_t row, const char *field);

/* Appends `path`, or if that is null TABLE[KEY].FIELD: the name of what a finding lists. */
void rtk_put_path_or_name(rtk_buffer *out, const char *path, const char *table, const char *key,
                          const char *field);

/* Whether a field is the one that stores a nested value, which a path leaves out. */
bool rtk_names_whole_value(const char *field);

/* A row's value, such as `{hp=3, path=[1, 2]}`; one with many children is cut short. */
void rtk_put_tree_value(rtk_buffer *out, const rtk_rows *rows, uint32_t row, rtk_notation notation);

/* The same for packed values. */
void rtk_put_packed(rtk_buffer *out, rtk_span packed);

/* Whether a field holds the words of nested state. */
static inline bool rtk_is_tree_word(const rtk_table *table, const rtk_field *field)
{
    return field == table->fields && rtk_table_is_tree(table);
}

/* A cell as a number. In nested state each row has a type of its own, which `field` stands for; a
 * value that is no number is its word. */
typedef struct rtk_number_cell {
    const rtk_field *field;
    uint64_t bits;
    bool is_number;
} rtk_number_cell;

rtk_number_cell rtk_number_cell_at(const rtk_rows *rows, uint32_t row, const rtk_field *field);

/* Whether a pattern covers a path: if it matches it, or its start up to any step. `*` and `?` are
 * wildcards, `[*]` and `[]` stand for one step, `["a"]` is the same as `.a`, and subscripts may be
 * left out altogether. False, too, without memory. */
bool rtk_pattern_covers_path(const char *pattern, rtk_span path);

/* Whether a pattern might cover some paths of a table, though it covers none of its fields whole.
 */
bool rtk_pattern_reaches_into(const char *pattern, const rtk_table *table);

#endif
