/* Counts and lists the cells in which two sets of tables differ. */
#ifndef RTK_CELLS_H
#define RTK_CELLS_H

#include "diff/compare/match.h"
#include "record/model/inputs.h"

typedef struct rtk_tally {
    uint64_t cells;
    uint64_t rows; /* pairs with a cell that differs */
    uint64_t lone_rows;
    uint32_t fields; /* with a cell that differs */
    uint32_t reordered_tables;
} rtk_tally;

static inline bool rtk_tally_differs(const rtk_tally *tally)
{
    return tally->cells > 0 || tally->lone_rows > 0 || tally->reordered_tables > 0;
}

/* Adds one table's differences to `tally`. Unless it is null, `row_differs` gets a flag for each
 * left row: whether it has a partner from which it differs. */
void rtk_tally_table(rtk_tally *tally, const rtk_table_pair *table, const rtk_rows *left,
                     const rtk_rows *right, const rtk_match *match, bool *row_differs);

/* The differences in all compared tables of two states, or of two frames' inputs. */
bool rtk_tally_tables(rtk_tally *tally, const rtk_pairing *pairing, const rtk_tables *left,
                      const rtk_tables *right, rtk_error *error);

/* The same, listed in the finding's memory. */
bool rtk_list_differences(rtk_differences *differences, const rtk_pairing *pairing,
                          const rtk_tables *left, const rtk_tables *right, rtk_finding *finding,
                          rtk_error *error);

/* Moves a buffer's text into the finding as valid UTF-8, less its first `skip` bytes and cut at
 * `limit`, and frees the buffer. */
const char *rtk_keep_text(rtk_finding *finding, rtk_buffer *text, size_t skip, size_t limit);

/* Fills in one side of a change: its value, and its key unless that is set. */
void rtk_change_set_side(rtk_change *change, rtk_side side, const rtk_rows *rows, uint32_t row,
                         const rtk_field *field, rtk_finding *finding);

/* The first compared table whose rows were handed over in other calls on the two sides, or null.
 * Inputs are equal if this is null and their tables are. Their rows pair as any table's do. */
const rtk_table_pair *rtk_inputs_calls_differ(const rtk_pairing *pairing, const rtk_inputs *left,
                                              const rtk_inputs *right);

#endif
