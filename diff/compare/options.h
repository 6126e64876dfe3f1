/* What a comparison leaves out and lets pass. Zero means default. */
#ifndef RTK_OPTIONS_H
#define RTK_OPTIONS_H

#include "support/text/progress.h"

/* A text dump's cosmetic integer field that holds each row's line number. */
#define RTK_LINE_FIELD "_line"

/* A float field that one side printed with fewer digits. Two values are equal if they are within
 * half a unit of the last digit printed. */
typedef struct rtk_precision {
    const char *table;
    const char *field;
    int32_t digits;
    bool after_point; /* `digits` counts decimals, as %f does, not significant digits */
} rtk_precision;

/* Whatever it points to must outlive the comparison. */
typedef struct rtk_compare_options {
    /* TABLE.FIELD, where * and ? are wildcards. A pattern also covers what lies within its match:
     * `units` is the table, and `units.pos` is `pos.x` or `pos[0]`. The traces are `traces`. */
    const char *const *ignore;
    size_t ignore_count;

    /* OLD=NEW, each a table, a field or TABLE.FIELD. Either side may have either name. */
    const char *const *renames;
    size_t rename_count;

    bool overlap; /* frames that only one side has do not matter */
    bool has_from;
    bool has_to;
    int64_t from;
    int64_t to;
    bool equal_before_from; /* the sides are known to agree in all earlier frames */

    double tolerance;        /* floats at most this far apart are equal */
    uint64_t tolerance_ulps; /* and so are those at most this many ULP apart */
    const rtk_precision *precisions;
    size_t precision_count;

    bool from_text;      /* a side was a text dump, so the programs' names mean nothing */
    bool inputs_suffice; /* with no state to compare, the result is RTK_REPLAYED and no error */
    /* A side that is a run which retick started. The runner judges where it starts and ends. */
    bool right_is_rerun;
    bool left_is_rerun;
    bool left_is_baseline; /* so it must be whole */
    bool skip_spread;      /* do not follow a difference through later frames */
    rtk_progress progress;
} rtk_compare_options;

#endif
