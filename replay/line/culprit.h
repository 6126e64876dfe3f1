/* Aligns two sides' writes to a cell, and picks the one that first made it differ. */
#ifndef RTK_CULPRIT_H
#define RTK_CULPRIT_H

#include "replay/line/history.h"

typedef enum rtk_culprit_kind {
    RTK_CULPRIT_NONE,         /* the writes do not tell */
    RTK_CULPRIT_BOTH,         /* both sides wrote here, different values */
    RTK_CULPRIT_ALONE,        /* the other side made no such write */
    RTK_CULPRIT_UNCOMPARED,   /* the other side was not watched, and only one line wrote */
    RTK_CULPRIT_UNINITIALISED /* `write` is the one that made the row, or null */
} rtk_culprit_kind;

typedef struct rtk_culprit {
    rtk_culprit_kind kind;
    uint32_t side;
    const rtk_cell_write *write;
    const rtk_cell_write *counterpart; /* with RTK_CULPRIT_BOTH */
} rtk_culprit;

/* A side that was not watched has a null history. Two builds need not make the same writes: an
 * optimiser keeps some values in registers. */
rtk_culprit rtk_culprit_find(const rtk_write_history *const histories[2], retick_type type,
                             bool same_build);

/* Of two sides that both wrote, picks the suspect, unless the other's line is better known. */
rtk_culprit rtk_culprit_favour(rtk_culprit both, uint32_t suspect);

/* Whether two writes come from the same place in the code. */
bool rtk_writes_share_site(const rtk_cell_write *one, const rtk_cell_write *other, bool same_build);

#endif
