/* Prints nested state as its values, each with its path. */
#ifndef RTK_TREE_ROWS_H
#define RTK_TREE_ROWS_H

#include "cli/rows.h"

/* Whether a row has a line of its own, and the filter lets it through: a field's pattern is matched
 * against its path, and a key against the first key in that. */
bool rtk_selects_tree_row(const rtk_row_filter *filter, const rtk_rows *rows, uint32_t row);

void rtk_print_tree(const rtk_row_filter *filter, const rtk_rows *rows);
void rtk_print_tree_json(const rtk_row_filter *filter, const rtk_rows *rows);

#endif
