/* From the hits at a few addresses to the writes to one row's cell. Other rows pass through those
 * addresses, and so does the allocator; the key at each hit tells whose write it was. */
#ifndef RTK_HISTORY_H
#define RTK_HISTORY_H

#include "replay/symbols/symbols.h"

typedef struct rtk_cell_write {
    uint64_t old_value;
    uint64_t new_value;
    uint32_t hit; /* index in the report */
    bool moved;   /* it is the first at a new address */
    rtk_stack stack;
} rtk_cell_write;

typedef enum rtk_history_status {
    RTK_HISTORY_COMPLETE, /* every write was seen */
    RTK_HISTORY_MOVED,    /* the row ended at an address that was not watched; see `moved_to` */
    RTK_HISTORY_COPY,     /* the rows are copies */
    RTK_HISTORY_COMPUTED,
    RTK_HISTORY_MISSED_WRITE,  /* the value changed without a hit */
    RTK_HISTORY_TOO_MANY_HITS, /* there were more than RTK_MAX_HITS */
    RTK_HISTORY_MADE_EARLIER   /* the row was made before it could be watched, or somewhere else */
} rtk_history_status;

typedef struct rtk_write_history {
    rtk_history_status status;
    const rtk_mark *moved_to;
    const rtk_mark *start;
    const rtk_mark *end;
    bool present; /* at the end */
    bool born;    /* it was not there at the start */
    uint64_t first_value;
    uint64_t last_value;
    rtk_cell_write *writes; /* that changed the value; and the first of a new row */
    size_t count;
    size_t capacity;
    bool birth_seen;
    rtk_cell_write birth; /* the write of a new row's key */
} rtk_write_history;

/* The history from one mark of the report to a later one. Free it whatever the result. */
bool rtk_cell_history_init(rtk_write_history *history, const rtk_watch_report *report,
                           uint32_t first_mark, uint32_t last_mark, rtk_symbols *symbols,
                           rtk_error *error);
void rtk_cell_history_free(rtk_write_history *history);

bool rtk_writes_share_function(const rtk_cell_write *one, const rtk_cell_write *other);

#endif
