/* Which cell to watch, and during which part of the frame. */
#ifndef RTK_TARGET_H
#define RTK_TARGET_H

#include "replay/line/probe_log.h"

/* Sides are indexed 0 left, 1 right. It points into the probe logs. */
typedef struct rtk_target {
    const rtk_line_cell *cell;
    rtk_no_line no_line; /* why there is nothing to watch */
    const char *phase;   /* null for the whole frame */
    uint32_t occurrence; /* among the frame's phases of that name */
    uint32_t position;   /* among all its phases */
    const rtk_table *table[2];
    const rtk_field *field[2];
    bool has_row[2];
    uint64_t bits[2]; /* of the value in the probe log; of text, the byte that differs */
    rtk_watch_request request[2];
    const char *name; /* "units[17].heat", in the finding's memory */
} rtk_target;

bool rtk_target_init(rtk_target *target, const rtk_line_query *query, const rtk_line_cell *cell,
                     const rtk_probe_log probe_logs[2], rtk_error *error);

/* The first step of that: sets only the cell, and each side's table and field. False if a side
 * lacks them. */
bool rtk_target_find_fields(rtk_target *target, const rtk_line_query *query,
                            const rtk_line_cell *cell, const rtk_probe_log probe_logs[2]);

/* For one program: the first cell of a field that differs between two of its states. Side 1 is the
 * later. `cell` is filled in, and must outlive the target. */
rtk_found rtk_target_of_change(rtk_target *target, rtk_line_cell *cell, const rtk_table *table,
                               const rtk_field *field, const rtk_state *const states[2],
                               rtk_arena *arena, rtk_error *error);

#endif
