/* The edit that takes rows and frames out of a log. */
#include "replay/minimize/cut.h"

#include "record/model/inputs.h"
#include "replay/minimize/rewrite.h"

typedef struct cutter {
    const rtk_cut *cut;
    uint64_t next_row;
    rtk_inputs read;
    rtk_inputs kept;
    rtk_buffer encoded;
    rtk_log_extent *extent;
} cutter;

static bool row_is_cut(const rtk_cut *cut, uint64_t row)
{
    return row >= cut->first_row && row - cut->first_row < cut->row_count;
}

/* The call keeps its ordinal, so the game's other calls in the frame still get their own rows. */
static bool filter_call(cutter *state, const rtk_input_call *call, rtk_error *error)
{
    const uint64_t first = state->next_row;
    uint32_t kept_count = 0;
    state->next_row += call->row_count;
    for (uint32_t i = 0; i < call->row_count; i++) {
        kept_count += row_is_cut(state->cut, first + i) ? 0 : 1;
    }
    if (kept_count == 0) {
        return true;
    }
    rtk_rows *rows = rtk_inputs_add(&state->kept, call->table, call->ordinal, kept_count, error);
    if (rows == NULL) {
        return false;
    }
    /* Copies take the place of the zeroed rows that the call was given. */
    rows->count -= kept_count;
    const rtk_rows *from = rtk_tables_get(&state->read.tables, call->table);
    for (uint32_t i = 0; i < call->row_count; i++) {
        if (!row_is_cut(state->cut, first + i) &&
            !rtk_rows_append_copy(rows, from, call->first_row + i, error)) {
            return false;
        }
    }
    return true;
}

static bool filter_inputs(cutter *state, const rtk_schema *schema, rtk_span inputs,
                          rtk_error *error)
{
    rtk_inputs_clear(&state->kept);
    state->encoded.size = 0;
    if (!rtk_inputs_decode(&state->read, schema, inputs, error)) {
        return false;
    }
    for (size_t i = 0; i < state->read.call_count; i++) {
        if (!filter_call(state, &state->read.calls[i], error)) {
            return false;
        }
    }
    rtk_inputs_encode(&state->kept, &state->encoded);
    return !state->encoded.failed || RTK_FAIL_MEMORY(error);
}

static rtk_found cut_frame(const rtk_schema *schema, rtk_frame *frame, void *user, rtk_error *error)
{
    cutter *state = user;
    const rtk_cut *cut = state->cut;
    rtk_log_extent *extent = state->extent;
    if (frame->number == RTK_NO_FRAME) {
        return RTK_FOUND;
    }
    if (!filter_inputs(state, schema, frame->inputs, error)) {
        return RTK_FAILED;
    }
    const bool moves = frame->number >= cut->first_frame;
    if (moves && frame->number - cut->first_frame < cut->frame_count) {
        return RTK_NONE;
    }
    frame->number -= moves ? cut->frame_count : 0;
    frame->inputs = rtk_buffer_span(&state->encoded);
    extent->first_frame = extent->frames == 0 ? frame->number : extent->first_frame;
    extent->last_frame = frame->number;
    extent->frames++;
    extent->rows += rtk_inputs_row_count(&state->kept);
    return RTK_FOUND;
}

bool rtk_cut_log(rtk_named_log from, const char *to, const rtk_cut *cut, bool keep_checksums,
                 rtk_log_extent *extent, rtk_error *error)
{
    *extent = (rtk_log_extent){.first_frame = RTK_NO_FRAME, .last_frame = RTK_NO_FRAME};
    cutter state = {.cut = cut, .extent = extent};
    const rtk_rewriting how = {.last_frame = cut->last_frame,
                               .keep_checksums = keep_checksums,
                               .edit = cut_frame,
                               .user = &state};
    const bool copied = rtk_rewrite_log(from, to, &how, error);
    rtk_inputs_free(&state.read);
    rtk_inputs_free(&state.kept);
    rtk_buffer_free(&state.encoded);
    return copied;
}

bool rtk_find_idle_frames(const char *log, int64_t from, int64_t *first, int64_t *count,
                          rtk_error *error)
{
    rtk_log *opened = rtk_log_open(log, error);
    if (opened == NULL) {
        return false;
    }
    const int64_t last = rtk_log_describe(opened)->last_frame;
    rtk_frame frame;
    rtk_found found = RTK_NONE;
    *count = 0;
    rtk_log_seek(opened, from);
    while ((found = rtk_log_next(opened, &frame, error)) == RTK_FOUND && frame.number < last) {
        const bool idle = frame.inputs.size == 0;
        if (*count > 0 && (!idle || frame.number != *first + *count)) {
            break;
        }
        if (idle) {
            *first = *count == 0 ? frame.number : *first;
            ++*count;
        }
    }
    rtk_log_close(opened);
    return found != RTK_FAILED;
}
