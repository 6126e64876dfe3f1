/* Streams one log into another. */
#include "replay/minimize/rewrite.h"

#include "record/log/writer.h"
#include "record/model/inputs.h"

typedef struct rewriter {
    rtk_log *log;
    rtk_writer *writer;
    const rtk_cut *cut;
    bool keep_checksums;
    uint64_t next_row;
    rtk_inputs read;
    rtk_inputs kept;
    rtk_buffer encoded;
    rtk_log_extent *extent;
} rewriter;

static bool row_is_cut(const rtk_cut *cut, uint64_t row)
{
    return row >= cut->first_row && row - cut->first_row < cut->row_count;
}

/* The call keeps its ordinal, so the game's other calls in the frame still get their own rows. */
static bool filter_call(rewriter *state, const rtk_input_call *call, rtk_error *error)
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

static bool filter_inputs(rewriter *state, rtk_span inputs, rtk_error *error)
{
    rtk_inputs_clear(&state->kept);
    state->encoded.size = 0;
    if (!rtk_inputs_decode(&state->read, rtk_log_schema(state->log), inputs, error)) {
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

/* Returns RTK_FOUND if the log's first frame has a snapshot, which is then written. */
static rtk_found copy_first_snapshot(rewriter *state, rtk_error *error)
{
    const int64_t first = rtk_log_describe(state->log)->first_frame;
    rtk_snapshot snapshot;
    const rtk_found found = rtk_log_snapshot(state->log, first, &snapshot, error);
    rtk_log_seek(state->log, first);
    if (found != RTK_FOUND) {
        return found;
    }
    return rtk_writer_snapshot(state->writer, &snapshot, 1, error) ? RTK_FOUND : RTK_FAILED;
}

static bool copy_frames(rewriter *state, rtk_error *error)
{
    const rtk_cut *cut = state->cut;
    rtk_log_extent *extent = state->extent;
    const rtk_found snapshot = copy_first_snapshot(state, error);
    rtk_found found = snapshot == RTK_FAILED ? RTK_FAILED : RTK_FOUND;
    rtk_frame frame = {.number = RTK_NO_FRAME};
    while (found == RTK_FOUND && frame.number < cut->last_frame) {
        found = rtk_log_next(state->log, &frame, error);
        if (found != RTK_FOUND || frame.number > cut->last_frame) {
            break;
        }
        if (!filter_inputs(state, frame.inputs, error)) {
            return false;
        }
        const bool moves = frame.number >= cut->first_frame;
        if (moves && frame.number - cut->first_frame < cut->frame_count) {
            continue;
        }
        const rtk_frame copy = {.number = moves ? frame.number - cut->frame_count : frame.number,
                                .serial = extent->frames + 1,
                                .has_snapshot = snapshot == RTK_FOUND && extent->frames == 0,
                                .inputs = rtk_buffer_span(&state->encoded),
                                .digest = state->keep_checksums ? frame.digest : NULL};
        if (!rtk_writer_frame(state->writer, &copy, error)) {
            return false;
        }
        extent->first_frame = extent->frames == 0 ? copy.number : extent->first_frame;
        extent->last_frame = copy.number;
        extent->frames++;
        extent->rows += rtk_inputs_row_count(&state->kept);
    }
    return found != RTK_FAILED;
}

static bool copy_log(rewriter *state, const char *to, rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(state->log);
    rtk_header header = rtk_log_describe(state->log)->header;
    header.level = state->keep_checksums ? RETICK_LEVEL_CHECKSUMS : RETICK_LEVEL_INPUTS;
    rtk_sink sink;
    if (!rtk_sink_open_file(&sink, to, error)) {
        return false;
    }
    state->writer = rtk_writer_open(sink, &header, NULL, error);
    bool copied = state->writer != NULL;
    for (uint32_t i = 0; copied && i < schema->table_count; i++) {
        copied = rtk_writer_table(state->writer, schema->tables[i], error);
    }
    if (!copied || !rtk_writer_setup(state->writer, rtk_log_setup(state->log), error) ||
        !copy_frames(state, error)) {
        rtk_writer_abandon(state->writer);
        return false;
    }
    return rtk_writer_close(state->writer, (rtk_writer_ending){RTK_ENDING_CLOSED, NULL}, error);
}

bool rtk_rewrite_log(rtk_named_log from, const char *to, const rtk_cut *cut, bool keep_checksums,
                     rtk_log_extent *extent, rtk_error *error)
{
    *extent = (rtk_log_extent){.first_frame = RTK_NO_FRAME, .last_frame = RTK_NO_FRAME};
    rewriter state = {.log = rtk_named_log_open(from, error),
                      .cut = cut,
                      .keep_checksums = keep_checksums,
                      .extent = extent};
    const bool copied = state.log != NULL && copy_log(&state, to, error);
    rtk_inputs_free(&state.read);
    rtk_inputs_free(&state.kept);
    rtk_buffer_free(&state.encoded);
    rtk_log_close(state.log);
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
