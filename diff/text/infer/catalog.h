/* The tables and columns of up to two dumps, matched by name; what was seen in each; and the plan
 * for its field in a log. */
#ifndef RTK_TEXT_CATALOG_H
#define RTK_TEXT_CATALOG_H

#include "diff/finding/finding.h"
#include "diff/text/infer/reader.h"
#include "diff/text/infer/values.h"

/* Names that few rows have share one table, with a row for each value, so that time and memory go
 * by the values and not by rows times names. Its name is their table's with this after it. */
#define RTK_TEXT_SPARSE "._sparse"
enum { RTK_SPARSE_ROW, RTK_SPARSE_NAME, RTK_SPARSE_REPEAT, RTK_SPARSE_VALUE, RTK_SPARSE_LINE };

/* The order of a frame's records, where nothing else about their tables differs. */
#define RTK_TEXT_ORDER "_order"

/* Fields of retick's own. */
#define RTK_TEXT_REPEAT "_repeat" /* tells apart rows with one key */
#define RTK_TEXT_FILE "_file"
#define RTK_TEXT_TIME "_time"
/* Varints: the index of each field that is not on its row's line, and how many lines later it is.
 */
#define RTK_TEXT_VALUE_LINES "_lines"

typedef struct rtk_column {
    rtk_span name; /* NUL-terminated */
    rtk_values values[RTK_SIDES];
    uint64_t last_record; /* that had it, and how often */
    size_t repeats;
    bool is_label;

    /* Whether it could name its rows, by the dumps' first records. */
    bool repeats_in_frame;
    uint64_t distinct;

    bool is_key;
    bool is_sparse;
    rtk_column_type type;
    const rtk_field *field[RTK_SIDES]; /* null on a side that leaves it out */
} rtk_column;

typedef struct rtk_text_table {
    rtk_span name; /* NUL-terminated */
    bool is_setup;
    rtk_column **columns;
    size_t column_count;
    size_t column_capacity;
    rtk_column unlisted; /* all the names that there was no more room for */
    uint64_t rows[RTK_SIDES];
    bool has_loose_rows[RTK_SIDES]; /* without RTK_HAS_COLUMNS */
    bool spans_lines;
    bool has_crowded_frame; /* one with several rows */
    bool has_key_choice;
    bool repeats_key;

    rtk_column **dense; /* the columns that are not sparse */
    size_t dense_count;
    rtk_column_type sparse_type;
    const rtk_table *table[RTK_SIDES];
    const rtk_table *sparse[RTK_SIDES];
    struct {
        const rtk_field *repeat;
        const rtk_field *value_lines;
        const rtk_field *time;
        const rtk_field *file;
        const rtk_field *line;
    } own[RTK_SIDES];
} rtk_text_table;

typedef struct rtk_catalog {
    bool ignores_case; /* set by the caller: the right dump's names may be in another */
    rtk_arena arena;
    rtk_hash_index index; /* of tables and of columns */
    rtk_text_table **tables;
    size_t table_count;
    size_t table_capacity;
    size_t column_count;
    uint64_t record_serial;
    rtk_buffer scratch;

    /* Of the record last looked up. */
    rtk_text_table *table;
    rtk_column **columns; /* for each of its cells */
    size_t column_capacity;
} rtk_catalog;

/* Finds or adds a row's table and columns. A name that a record repeats becomes name[1]. */
bool rtk_catalog_look_up(rtk_catalog *catalog, size_t side, const rtk_record *record,
                         rtk_error *error);

/* A column by its name in any letter case, or null. */
rtk_column *rtk_text_table_find(const rtk_text_table *table, rtk_span name);

/* Forgets the rows and values that were seen, but not the names or the keys. */
void rtk_catalog_reset(rtk_catalog *catalog);

void rtk_catalog_free(rtk_catalog *catalog);

#endif
