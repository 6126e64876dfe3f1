/* Pairs the tables and fields of two logs by name, and decides how each is compared. */
#ifndef RTK_PAIRING_H
#define RTK_PAIRING_H

#include "diff/compare/options.h"
#include "diff/finding/finding.h"

typedef enum rtk_role {
    RTK_ROLE_COMPARED,
    RTK_ROLE_COSMETIC, /* on either side */
    RTK_ROLE_IGNORED,
    RTK_ROLE_ONE_SIDED
} rtk_role;

typedef struct rtk_field_pair {
    const char *name;
    const rtk_field *side[RTK_SIDES]; /* null on a side that lacks it */
    rtk_role role;
    bool same_type;
    bool exact; /* compared, and equal only if its bits are, so that hashes can judge it */
    double tolerance;
    uint64_t tolerance_ulps;
    const rtk_precision *precision;
} rtk_field_pair;

typedef struct rtk_table_pair {
    const char *name;
    const rtk_table *side[RTK_SIDES]; /* null on a side that lacks it */
    rtk_role role;
    bool is_input;
    bool is_tree;           /* nested state: see tree.h */
    bool unordered;         /* on either side */
    bool exact;             /* whatever changes its hashes is a difference */
    bool same_hashing;      /* both sides agree on its order and keys, so field hashes compare */
    bool order_is_open;     /* it is hashed in order, but its rows may come in any */
    rtk_field_pair *fields; /* the left's as declared, then those that only the right has */
    uint32_t field_count;
    uint32_t key_count; /* zero unless both sides have the same key, and it is compared */
    uint32_t keys[RTK_MAX_KEY_FIELDS]; /* indices of `fields` */
    const char **path_patterns;        /* those of --ignore that may cover some of its rows */
    size_t path_pattern_count;
} rtk_table_pair;

typedef struct rtk_pairing {
    rtk_arena arena;
    rtk_table_pair *tables; /* the left's as defined, then those that only the right has */
    uint32_t table_count;
    bool ignore_traces;
    bool has_recoded_field; /* in the state, so that equal checksums need not be equal values */
    bool is_reshaped; /* the schemas differ, so that equal values need not be equal checksums */
    bool same_input_layout; /* equal encodings are equal inputs */
    bool *pattern_was_used; /* for each of the options' ignore patterns */
} rtk_pairing;

/* The schemas must outlive the pairing, and may be the same one. Free it whatever the result. */
bool rtk_pairing_init(rtk_pairing *pairing, const rtk_schema *left, const rtk_schema *right,
                      const rtk_compare_options *options, rtk_error *error);
void rtk_pairing_free(rtk_pairing *pairing);

/* Works out `exact` from the rest of the pair. */
bool rtk_pair_is_exact(const rtk_table_pair *pair);

/* Null if there is none of that name. */
const rtk_table_pair *rtk_pairing_find(const rtk_pairing *pairing, const char *table);

/* A side's rows of a table; none if it lacks the table, or if `tables` is null. Never null. */
const rtk_rows *rtk_pair_rows(const rtk_table_pair *pair, rtk_side side, const rtk_tables *tables);

/* Whether a cell is equal, within the field's tolerance. Both sides must have the field. */
bool rtk_cell_equal(const rtk_field_pair *field, const rtk_rows *left, uint32_t left_row,
                    const rtk_rows *right, uint32_t right_row);

/* Whether the sides store the field alike, so that equal bits are equal values. */
bool rtk_same_encoding(const rtk_field_pair *field);

/* Whether a pattern covers TABLE.FIELD, or with a null `field` the whole table. */
bool rtk_pattern_covers(const char *pattern, const char *table, const char *field);

#endif
