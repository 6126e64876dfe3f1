/* Rewrites one side's dump in the other side's schema, so that it can be hashed as that side hashed
 * its own state. A log of checksums is then comparable with a program that has since added, renamed
 * or widened a field, or made a table unordered. */
#ifndef RTK_PROJECTION_H
#define RTK_PROJECTION_H

#include "diff/compare/pairing.h"
#include "record/model/digest.h"

typedef struct rtk_projection {
    rtk_pairing
        pairing; /* the other side's schema with itself, leaving out what the real one does */
    rtk_state state;
    rtk_digest digest;
    bool is_partial; /* a compared field is text on one side and a number on the other */

    /* A cell of the real pairing whose value the other side's type cannot hold, so that it differs
     * for certain; or null. */
    const rtk_table_pair *misfit_table;
    const rtk_field_pair *misfit_field;
    uint32_t misfit_row;
} rtk_projection;

/* `dump` is of the side `from`, and `schema` of the other. Free it whatever the result. */
bool rtk_projection_init(rtk_projection *projection, const rtk_pairing *real, rtk_side from,
                         const rtk_state *dump, const rtk_schema *schema, rtk_error *error);
void rtk_projection_free(rtk_projection *projection);

#endif
