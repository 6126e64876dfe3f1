/* One frame in full: both sides' values, the frame before, inputs and traces, with rows paired. */
#ifndef RTK_INSPECTION_H
#define RTK_INSPECTION_H

#include "diff/compare/traces.h"
#include "diff/log/value.h"
#include "tui/model/browser.h"

typedef struct rtk_inspected_table {
    const rtk_table_pair *pair;
    const rtk_rows *rows[RTK_SIDES];   /* empty on a side whose values are not known */
    const rtk_rows *before[RTK_SIDES]; /* null if not known */
    uint32_t row_count[RTK_SIDES];     /* also from a checksum */
    bool is_known[RTK_SIDES];
    bool is_compared; /* both sides are known, and the table is not left out */
    rtk_match match;
    rtk_match past[RTK_SIDES]; /* `before` as left against `rows` as right */
    rtk_tally tally;           /* unless it is compared, only `fields`, from the checksums */
    bool *row_differs;         /* by left row, if it is compared */
    bool *hash_differs;        /* by field, if it is not */
} rtk_inspected_table;

/* It never changes once open, so any thread may read it. */
typedef struct rtk_inspection {
    rtk_browser *browser;
    int side_count;
    int64_t frame;
    int64_t before_frame; /* or RTK_NO_FRAME */
    rtk_frame_verdict verdict;
    bool has_frame[RTK_SIDES];
    bool has_checksum[RTK_SIDES];
    bool has_dump[RTK_SIDES];
    uint64_t trace_counts[RTK_SIDES];
    uint32_t table_count;
    rtk_inspected_table *tables; /* as in the pairing: state, and the frame's inputs */
    rtk_inspected_table *setup;  /* the same, with the set-up in the input tables */
    rtk_alignment traces;

    /* Private. */
    rtk_state states[RTK_SIDES];
    rtk_state states_before[RTK_SIDES];
    bool has_before[RTK_SIDES];
    rtk_inputs inputs[RTK_SIDES];
    rtk_inputs setup_inputs[RTK_SIDES];
} rtk_inspection;

/* A frame that neither log has is no failure. `before` is the frame to show changes since. The
 * browser must outlive the inspection. */
rtk_inspection *rtk_inspection_open(rtk_browser *browser, int64_t frame, int64_t before,
                                    rtk_error *error);
/* Accepts null. */
void rtk_inspection_close(rtk_inspection *inspection);

/* A cell of both sides; or with a null field, a row. */
typedef struct rtk_cell_ref {
    const rtk_inspected_table *table;
    const rtk_field_pair *field;
    uint32_t row[RTK_SIDES]; /* RTK_NO_ROW on a side that lacks it */
} rtk_cell_ref;

rtk_cell_ref rtk_cell_ref_at(const rtk_inspected_table *table, rtk_side side, uint32_t row,
                             const rtk_field_pair *field);

/* The left, unless only the right has the row. */
rtk_side rtk_cell_ref_side(const rtk_cell_ref *cell_ref);
bool rtk_cell_ref_has_value(const rtk_cell_ref *cell_ref, int side);

/* Whether a compared table has the row on one side only. */
bool rtk_cell_ref_is_one_sided(const rtk_cell_ref *cell_ref);
bool rtk_cell_ref_differs(const rtk_cell_ref *cell_ref);

/* The row's index in the frame before, or RTK_NO_ROW. */
uint32_t rtk_cell_ref_row_before(const rtk_cell_ref *cell_ref, int side);
/* Whether the frame before is known, and had another value or no such row. */
bool rtk_cell_ref_changed(const rtk_cell_ref *cell_ref, int side);

/* Each appends what is known, which may be nothing. A row's value is "x=1 y=2". */
void rtk_put_cell_ref_key(rtk_buffer *out, const rtk_cell_ref *cell_ref);
void rtk_put_cell_ref_value(rtk_buffer *out, const rtk_cell_ref *cell_ref, int side,
                            rtk_notation notation);
void rtk_put_cell_ref_before(rtk_buffer *out, const rtk_cell_ref *cell_ref, int side,
                             rtk_notation notation);

/* The same, but of a long string or blob only the part around the first byte in which the sides
 * differ. */
void rtk_put_cell_ref_excerpt(rtk_buffer *out, const rtk_cell_ref *cell_ref, int side,
                              rtk_notation notation);

/* How many bytes two strings or blobs start with alike. */
size_t rtk_cell_ref_common_bytes(const rtk_cell_ref *cell_ref);

/* Sets `*gap` to right less left, and `*ulps` for floats of one type or else to UINT64_MAX. False
 * unless both sides have a number there. */
bool rtk_cell_ref_gap(const rtk_cell_ref *cell_ref, double *gap, uint64_t *ulps);

/* `other` less `one`, without the rounding of large integers. */
double rtk_number_gap(const rtk_field *field, uint64_t one, const rtk_field *other_field,
                      uint64_t other);

/* A cell by name, to be found again in other frames and other logs. */
typedef struct rtk_selection {
    char table[RTK_MAX_NAME + 1]; /* empty if there is none */
    char field[RTK_MAX_NAME + 1];
    char key[RTK_MAX_NAME + 1]; /* for showing; it may be cut */
    bool has_row;
    uint64_t key_hash;
    uint32_t row;   /* where to look first; in a table without a key, all there is to go by */
    bool is_nested; /* then `key` is its whole path */
} rtk_selection;

void rtk_selection_init(rtk_selection *selection, const rtk_cell_ref *cell_ref);
bool rtk_selection_equal(const rtk_selection *one, const rtk_selection *other);

/* The selection's row among `rows`, or RTK_NO_ROW. */
uint32_t rtk_selection_row(const rtk_selection *selection, const rtk_rows *rows);

/* As much of the selection as the frame has: the table and the field are null if it has not. */
rtk_cell_ref rtk_selection_find(const rtk_selection *selection, const rtk_inspection *inspection);

#endif
