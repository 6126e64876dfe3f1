/* What a re-run learns from inside the program: call stacks of traces, the writes to a cell, and
 * bytes that no field covers. The recorder calls these hooks only if a probe is open. */
#ifndef RTK_PROBE_H
#define RTK_PROBE_H

#include "record/log/records.h"
#include "record/probe/protocol.h"

typedef struct rtk_probe rtk_probe;

/* Where a field lies in the game's own row. */
typedef struct rtk_member {
    uint32_t offset;
    uint32_t size;   /* zero if the field is computed, or given by the caller */
    uint32_t column; /* which array of retick_columns holds it */
    uint32_t column_offset;
    uint32_t column_stride;
} rtk_member;

/* Rows as the game hands them over: `rows` and `stride`, or else `columns`. */
typedef struct rtk_handover {
    const rtk_table *table;
    const rtk_member *members; /* one for each field of the table */
    uint32_t first_row;        /* in the table */
    uint32_t count;
    const uint8_t *rows;
    size_t stride; /* zero from retick_row */
    const void *const *columns;
} rtk_handover;

/* What the recorder does for its probe. */
typedef struct rtk_probe_host {
    const retick_allocator *allocator;
    const rtk_schema *schema;
    int64_t frame; /* RETICK_PROBE_FRAME, or RTK_NO_FRAME */
    void *recorder;
    /* Writes a note for the open frame, or for none. */
    void (*note)(void *recorder, const char *kind, rtk_span bytes);
    void (*flush)(void *recorder);
} rtk_probe_host;

/* Reads and claims the probe's own variables. Leaves `*probe` null if nothing is asked of it. */
bool rtk_probe_open(const rtk_probe_host *host, rtk_probe **probe, rtk_error *error);

/* Before the log is finished, so it may still write notes. */
void rtk_probe_close(rtk_probe *probe);

/* The last thing that retick_begin does, after any capture. */
void rtk_probe_begin(rtk_probe *probe, int64_t frame);

/* After the capture that ends the phase before. */
void rtk_probe_phase(rtk_probe *probe, const char *name);

/* From retick_trace, inside a frame or between two. `index` counts among its frame's traces. */
void rtk_probe_trace(rtk_probe *probe, uint64_t index, int64_t value);

/* For the tracer, if one is loaded: an event; the cell that it asks for, or null; and its bytes. */
void rtk_probe_report(const rtk_probe *probe, rtk_tracer_event event, int64_t value);
const rtk_watch_request *rtk_probe_traced_cell(const rtk_probe *probe);
void rtk_probe_show_cell(const rtk_probe *probe, rtk_span cell);

/* Whether it looks for bytes that change and that no field covers. */
bool rtk_probe_audits(const rtk_probe *probe);

/* For each handover of any capture. */
void rtk_probe_rows(rtk_probe *probe, const rtk_handover *handover);

/* After each capture. `tables` is null unless the frame is being dumped. In the probe's frame a
 * game with `capture` is captured in retick_begin, at each phase and in retick_end; any other game
 * in retick_end only. The frame before it is dumped too. */
void rtk_probe_captured(rtk_probe *probe, const rtk_tables *tables);

/* In retick_end, after its capture and while the frame is still open. `digest` may be null. */
void rtk_probe_end(rtk_probe *probe, const rtk_digest *digest);

/* Whether it wants the state captured as each frame begins too; and that capture's digest. */
bool rtk_probe_looks_between(const rtk_probe *probe);
void rtk_probe_between(rtk_probe *probe, const rtk_digest *digest);

/* Scribbles on the stack if that was asked for, and returns `result`. The game's next locals will
 * lie where the recorder's own frames are, so a public call must end in this as a tail call. The
 * hooks for phases and traces scribble too, and belong in tail position likewise. */
int rtk_probe_leave(const rtk_probe *probe, int result);

#endif
