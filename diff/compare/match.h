/* Pairs the rows of one table on two sides: by key; without one, by position, or in an unordered
 * table by content. */
#ifndef RTK_MATCH_H
#define RTK_MATCH_H

#include "diff/compare/pairing.h"

#define RTK_NO_ROW UINT32_MAX

/* Zeroed, it is ready for use, and it can be used again. */
typedef struct rtk_match {
    uint32_t *partner[RTK_SIDES]; /* for each row, the other side's, or RTK_NO_ROW */
    uint32_t count[RTK_SIDES];
    uint32_t lone[RTK_SIDES]; /* how many have no partner */
    bool aligned;             /* each row that has a partner is at its partner's index */
    bool reordered;           /* the table is ordered, and partners come in another order */
    size_t capacity[RTK_SIDES];

    /* In nested state, where `lone` counts only the outermost rows that are not ignored. */
    uint8_t *marks[RTK_SIDES]; /* for each row, an rtk_tree_mark */
    bool only_permuted;        /* nothing differs but the order of lists */
} rtk_match;

/* Fails if a key is used twice where that leaves the pairs in doubt. */
bool rtk_match_rows(rtk_match *match, const rtk_table_pair *table, const rtk_rows *left,
                    const rtk_rows *right, rtk_error *error);
void rtk_match_free(rtk_match *match);

/* A hash of a cell that is equal across the sides if the values are. */
uint64_t rtk_cell_hash(const rtk_field_pair *field, rtk_side side, const rtk_rows *rows,
                       uint32_t row);

/* A hash of a row's compared fields, with or without its key, that is equal across the sides. */
uint64_t rtk_row_hash(const rtk_table_pair *table, rtk_side side, const rtk_rows *rows,
                      uint32_t row, bool with_key);

#endif
