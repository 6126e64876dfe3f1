/* Streams one log into another. */
#include "replay/minimize/rewrite.h"

#include "record/log/writer.h"

typedef struct rewriter {
    rtk_log *log;
    rtk_writer *writer;
    const rtk_rewriting *how;
    int64_t start_snapshot; /* the frame that has the one asked for, or RTK_NO_FRAME */
    uint64_t written;       /* frames */
} rewriter;

static rtk_found edit(const rewriter *state, rtk_frame *frame, rtk_error *error)
{
    const rtk_rewriting *how = state->how;
    return how->edit != NULL ? how->edit(rtk_log_schema(state->log), frame, how->user, error)
                             : RTK_FOUND;
}

/* Writes the latest snapshot at or before a frame, as that of the next frame to be written. */
static rtk_found copy_snapshot(const rewriter *state, int64_t frame, rtk_error *error)
{
    rtk_snapshot snapshot;
    const rtk_found found = rtk_log_snapshot(state->log, frame, &snapshot, error);
    rtk_log_seek(state->log, frame);
    if (found == RTK_FOUND &&
        !rtk_writer_snapshot(state->writer, &snapshot, state->written + 1, error)) {
        return RTK_FAILED;
    }
    return found;
}

static bool find_start_snapshot(rewriter *state, rtk_error *error)
{
    rtk_snapshot snapshot;
    const rtk_found found =
        state->how->has_start ? rtk_log_snapshot(state->log, state->how->start_at, &snapshot, error)
                              : RTK_NONE;
    state->start_snapshot = found == RTK_FOUND ? snapshot.frame : RTK_NO_FRAME;
    return found != RTK_FAILED;
}

/* The snapshot that was last written is `*has_snapshot` until a frame takes it. */
static bool copy_frame(rewriter *state, const rtk_frame *frame, bool *has_snapshot,
                       rtk_error *error)
{
    const bool keeps = state->how->keep_checksums;
    rtk_frame copy = {.number = frame->number,
                      .serial = state->written + 1,
                      .unfinished = keeps && frame->unfinished,
                      .has_snapshot = *has_snapshot,
                      .inputs = frame->inputs,
                      .digest = keeps ? frame->digest : NULL};
    const rtk_found kept = edit(state, &copy, error);
    if (kept != RTK_FOUND) {
        return kept == RTK_NONE;
    }
    *has_snapshot = false;
    state->written++;
    return rtk_writer_frame(state->writer, &copy, error);
}

static bool copy_frames(rewriter *state, rtk_error *error)
{
    const int64_t last = state->how->last_frame;
    const rtk_log_info *info = rtk_log_describe(state->log);
    rtk_found found = copy_snapshot(state, info->first_frame, error);
    bool has_snapshot = found == RTK_FOUND;
    rtk_frame frame = {.number = RTK_NO_FRAME};
    while (found != RTK_FAILED && frame.number < last) {
        found = rtk_log_next(state->log, &frame, error);
        if (found == RTK_FOUND && frame.number == state->start_snapshot && !has_snapshot) {
            has_snapshot = true;
            found = copy_snapshot(state, frame.number, error) == RTK_FAILED
                        ? RTK_FAILED
                        : rtk_log_next(state->log, &frame, error);
        }
        if (found != RTK_FOUND || frame.number > last) {
            break;
        }
        found = copy_frame(state, &frame, &has_snapshot, error) ? RTK_FOUND : RTK_FAILED;
    }
    if (found == RTK_NONE && state->how->adds_last_frame && info->last_frame + 1 == last) {
        return copy_frame(state, &(rtk_frame){.number = last, .unfinished = true}, &has_snapshot,
                          error);
    }
    return found != RTK_FAILED;
}

static bool copy_log(rewriter *state, const char *to, rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(state->log);
    rtk_header header = rtk_log_describe(state->log)->header;
    header.level = state->how->keep_checksums ? RETICK_LEVEL_CHECKSUMS : RETICK_LEVEL_INPUTS;
    rtk_frame setup = {.number = RTK_NO_FRAME, .inputs = rtk_log_setup(state->log)};
    rtk_sink sink;
    if (!rtk_sink_open_file(&sink, to, error)) {
        return false;
    }
    state->writer = rtk_writer_open(sink, &header, NULL, error);
    bool copied = state->writer != NULL;
    for (uint32_t i = 0; copied && i < schema->table_count; i++) {
        copied = rtk_writer_table(state->writer, schema->tables[i], error);
    }
    if (!copied || edit(state, &setup, error) == RTK_FAILED ||
        !rtk_writer_setup(state->writer, setup.inputs, error) ||
        !find_start_snapshot(state, error) || !copy_frames(state, error)) {
        rtk_writer_abandon(state->writer);
        return false;
    }
    return rtk_writer_close(state->writer, (rtk_writer_ending){RTK_ENDING_CLOSED, NULL}, error);
}

bool rtk_rewrite_log(rtk_named_log from, const char *to, const rtk_rewriting *how, rtk_error *error)
{
    rewriter state = {.log = rtk_named_log_open(from, error), .how = how};
    const bool copied = state.log != NULL && copy_log(&state, to, error);
    rtk_log_close(state.log);
    return copied;
}
