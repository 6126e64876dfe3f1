/* A dump: every value and trace of one frame. */
#ifndef RTK_STATE_H
#define RTK_STATE_H

#include "record/model/rows.h"

#define RTK_PHASE_BETWEEN_FRAMES "between-frames"

typedef struct rtk_trace {
    const char *label;
    int64_t value;
    const char *phase; /* "" before a frame's first retick_phase */
    const char *file;  /* base name */
    int32_t line;
} rtk_trace;

typedef struct rtk_state {
    rtk_tables tables;
    rtk_buffer traces; /* in order; read them with rtk_trace_next */
} rtk_state;

void rtk_state_init(rtk_state *state, const retick_allocator *allocator);
bool rtk_state_copy(rtk_state *state, const rtk_state *from, rtk_error *error);
void rtk_state_clear(rtk_state *state);
void rtk_state_free(rtk_state *state);

/* Names are cut at RTK_MAX_NAME bytes. */
bool rtk_trace_append(rtk_buffer *traces, const rtk_trace *trace, rtk_error *error);

/* Steps a cursor over `traces`; false at the end. The strings point into the buffer. */
bool rtk_trace_next(rtk_cursor *traces, rtk_trace *trace);

/* Whether untrusted bytes are whole traces, within the limit. */
bool rtk_traces_valid(rtk_span traces);

#endif
