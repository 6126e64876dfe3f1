#include "record/model/state.h"

void rtk_state_init(rtk_state *state, const retick_allocator *allocator)
{
    *state = (rtk_state){.tables = {.allocator = allocator}, .traces = {.allocator = allocator}};
}

bool rtk_state_copy(rtk_state *state, const rtk_state *from, rtk_error *error)
{
    rtk_state_clear(state);
    rtk_put_bytes(&state->traces, from->traces.data, from->traces.size);
    if (state->traces.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    return rtk_tables_copy(&state->tables, &from->tables, error);
}

void rtk_state_clear(rtk_state *state)
{
    rtk_tables_clear(&state->tables);
    state->traces.size = 0;
    state->traces.failed = false;
}

void rtk_state_free(rtk_state *state)
{
    rtk_tables_free(&state->tables);
    rtk_buffer_free(&state->traces);
}

bool rtk_trace_append(rtk_buffer *traces, const rtk_trace *trace, rtk_error *error)
{
    rtk_put_signed(traces, trace->value);
    rtk_put_text(traces, trace->label, RTK_MAX_NAME);
    rtk_put_text(traces, trace->phase, RTK_MAX_NAME);
    rtk_put_text(traces, trace->file, RTK_MAX_NAME);
    rtk_put_varint(traces, trace->line > 0 ? (uint64_t)trace->line : 0);
    if (traces->failed) {
        return RTK_FAIL_MEMORY(error);
    }
    return traces->size <= RTK_MAX_TRACE_BYTES ||
           RTK_FAIL(error, RETICK_ERROR_LIMIT, "one frame's traces are past the limit of %d MiB",
                    RTK_MAX_TRACE_BYTES >> 20);
}

bool rtk_trace_next(rtk_cursor *traces, rtk_trace *trace)
{
    if (traces->left == 0) {
        return false;
    }
    trace->value = rtk_get_signed(traces);
    trace->label = rtk_get_text(traces, RTK_MAX_NAME);
    trace->phase = rtk_get_text(traces, RTK_MAX_NAME);
    trace->file = rtk_get_text(traces, RTK_MAX_NAME);
    trace->line = (int32_t)rtk_get_count(traces, INT32_MAX);
    return !traces->failed;
}

bool rtk_traces_valid(rtk_span traces)
{
    rtk_cursor cursor = rtk_cursor_over(traces);
    rtk_trace trace;
    bool more = traces.size <= RTK_MAX_TRACE_BYTES;
    while (more) {
        more = rtk_trace_next(&cursor, &trace);
    }
    return !cursor.failed && cursor.left == 0;
}
