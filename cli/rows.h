/* Prints chosen rows and fields of a table, as columns or as JSON. */
#ifndef RTK_CLI_ROWS_H
#define RTK_CLI_ROWS_H

#include "diff/log/value.h"

typedef struct rtk_name_list {
    const char *const *items;
    size_t count; /* zero selects everything */
} rtk_name_list;

typedef struct rtk_row_filter {
    rtk_name_list tables; /* patterns */
    rtk_name_list fields; /* patterns, with or without the table */
    rtk_name_list keys;
    rtk_notation notation;
} rtk_row_filter;

/* Whether the table is selected, and has a selected field. */
bool rtk_selects_table(const rtk_row_filter *filter, const rtk_table *table);
uint32_t rtk_selected_row_count(const rtk_row_filter *filter, const rtk_rows *rows);

/* Key fields are always shown. The JSON is an array, a row a line. */
void rtk_print_rows(const rtk_row_filter *filter, const rtk_rows *rows);
void rtk_print_rows_json(const rtk_row_filter *filter, const rtk_rows *rows);

#endif
