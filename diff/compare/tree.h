/* Compares nested state as the trees that its rows stand for. */
#ifndef RTK_COMPARE_TREE_H
#define RTK_COMPARE_TREE_H

#include "diff/compare/cells.h"
#include "diff/log/path.h"

/* What rtk_match.marks says of a row. Only the outermost row of a difference has a mark. */
typedef enum rtk_tree_mark {
    RTK_MARK_NONE,
    RTK_MARK_CHANGED,  /* it differs from its partner; on the left only */
    RTK_MARK_NOT_NULL, /* a member that is null on the other side, where it has no row */
    RTK_MARK_LONE,     /* an element that the other side lacks */
    RTK_MARK_REORDERED /* a list whose shared elements come in another order; on the left only */
} rtk_tree_mark;

/* For rtk_match_rows, which has made room in `match` and left all rows without partners. */
bool rtk_tree_match(rtk_match *match, const rtk_table_pair *table, const rtk_rows *left,
                    const rtk_rows *right, rtk_error *error);

/* As rtk_tally_table. */
void rtk_tree_tally(rtk_tally *tally, const rtk_match *match, bool *row_differs);

/* Adds the marked rows to a list of differences. */
void rtk_tree_list(rtk_differences *differences, const rtk_rows *const rows[RTK_SIDES],
                   const rtk_match *match, rtk_finding *finding);

/* As rtk_change_set_side, and it names the change too. */
void rtk_tree_set_side(rtk_change *change, rtk_side side, const rtk_rows *rows, uint32_t row,
                       rtk_finding *finding);

/* Whether one of the table's path patterns covers a row, or with a `field` one of its cells. */
bool rtk_path_is_ignored(const rtk_table_pair *table, const rtk_rows *rows, uint32_t row,
                         const char *field);

#endif
