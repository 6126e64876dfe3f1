/* An inspected frame as numbered lines, so that a screen can draw any few of them. */
#ifndef RTK_LISTING_H
#define RTK_LISTING_H

#include "tui/model/inspection.h"

enum { RTK_LISTING_MAX_LINES = 1 << 24, RTK_QUERY_SIZE = 256, RTK_MOST_TOGGLED = 64 };

typedef enum rtk_item_kind {
    RTK_ITEM_TABLE, /* a heading */
    RTK_ITEM_FIELD, /* of all rows, known by its hash */
    RTK_ITEM_CELL,
    RTK_ITEM_INPUTS, /* a heading, as are the next two */
    RTK_ITEM_TRACES,
    RTK_ITEM_SETUP,
    RTK_ITEM_INPUT_ROW,
    RTK_ITEM_TRACE, /* `row` is an index of the alignment's pairs */
    RTK_ITEM_SETUP_ROW
} rtk_item_kind;

typedef struct rtk_listing_item {
    uint32_t row;
    uint16_t table;
    uint16_t field;
    uint8_t kind; /* rtk_item_kind */
    uint8_t side; /* whose row it is */
    bool differs : 1;
    bool is_folded : 1; /* nested state whose parts are not listed */
    uint8_t depth;      /* of nested state in a tree, from 1; or zero */
} rtk_listing_item;

/* Zeroed, it is empty. */
typedef struct rtk_listing {
    const rtk_inspection *inspection;
    rtk_listing_item *items;
    size_t count;
    size_t capacity;
    size_t first_difference; /* or zero */
    bool has_trees;          /* nested state is listed as trees, and not as paths */
    bool is_cut;             /* at RTK_LISTING_MAX_LINES */
} rtk_listing;

/* In a single log, what differs is what changed since the frame before. */
typedef enum rtk_listing_scope {
    RTK_SCOPE_ROWS, /* every field of each row that differs */
    RTK_SCOPE_ALL,
    RTK_SCOPE_CELLS, /* only the cells that differ */
    RTK_SCOPES
} rtk_listing_scope;

/* A line matches a query if `table[key].field left right` holds each of its words, in any case. */
typedef struct rtk_listing_options {
    rtk_listing_scope scope;
    rtk_notation notation;
    char filter[RTK_QUERY_SIZE];
    uint8_t folded[2 * RTK_MAX_TABLES / 8]; /* a bit for each table of which only a heading shows */
    uint64_t
        toggled[RTK_MOST_TOGGLED]; /* hashes of paths that the user folded or opened, and zeros */
} rtk_listing_options;

/* Folds an object of nested state, or opens it. The oldest choice makes room. */
void rtk_listing_toggle(rtk_listing_options *options, const rtk_cell_ref *cell_ref);

static inline bool rtk_listing_folds(const rtk_listing_options *options, uint32_t table)
{
    return (options->folded[table / 8] >> table % 8 & 1) != 0;
}

/* The state, by table, row and field; and the inputs, traces and set-up. The inspection must
 * outlive the listing, which is to be freed whatever the result. */
bool rtk_listing_init_state(rtk_listing *listing, const rtk_inspection *inspection,
                            const rtk_listing_options *options, const rtk_progress *progress,
                            rtk_error *error);
bool rtk_listing_init_events(rtk_listing *listing, const rtk_inspection *inspection,
                             rtk_error *error);
void rtk_listing_free(rtk_listing *listing);

/* Its table is null for a line that is of none. */
rtk_cell_ref rtk_listing_cell_ref(const rtk_listing *listing, size_t line);

/* A side's trace on a line, or null. */
const rtk_trace *rtk_listing_trace(const rtk_listing *listing, size_t line, int side);

/* In a listing of state: the first line at or after a cell; without a row or a field, a heading. */
size_t rtk_listing_seek(const rtk_listing *listing, const rtk_cell_ref *cell_ref);

/* Moves `*line` to the next that matches, going round the end. An empty query matches the lines
 * that differ. */
rtk_found rtk_listing_search(const rtk_listing *listing, const char *query, rtk_notation notation,
                             bool forward, size_t *line, const rtk_progress *progress,
                             rtk_error *error);

bool rtk_query_matches(const char *query, rtk_span text);

#endif
