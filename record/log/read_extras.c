/* Reads a log's snapshots and notes. */
#include "record/log/reader_state.h"

/* The last-written snapshot of the highest frame that is at most `frame`. */
static rtk_found find_snapshot(rtk_log *log, int64_t frame, rtk_chunk *best, rtk_error *error)
{
    const rtk_signpost *signpost = rtk_signposts_find(&log->index.snapshots, frame);
    if (signpost == NULL) {
        return RTK_NONE;
    }
    rtk_found found = RTK_NONE;
    rtk_chunk chunk;
    for (rtk_position position = signpost->position;
         position.offset <= log->index.snapshots.last_offset && position.offset < log->end.offset;
         position = rtk_chunk_after(&chunk)) {
        if (!rtk_chunk_reader_get(&log->input, position, &chunk, error)) {
            return rtk_log_blame(log, error);
        }
        if (chunk.name != RTK_CHUNK_SNAPSHOT) {
            continue;
        }
        if (chunk.first - frame > (int64_t)log->info.header.max_rollback) {
            break;
        }
        if (chunk.first <= frame && (found == RTK_NONE || chunk.first >= best->first)) {
            *best = chunk;
            found = RTK_FOUND;
        }
    }
    return found;
}

/* A snapshot counts if its simulation of the frame does, and followed no prediction. */
static rtk_found snapshot_counts(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    if (chunk->first > log->index.last_frame ||
        (chunk->first - 1 > log->index.final_through && chunk->first != log->index.first_frame)) {
        return RTK_NONE;
    }
    rtk_frame frame;
    rtk_log_seek(log, chunk->first);
    const rtk_found found = rtk_log_next(log, &frame, error);
    return found == RTK_FOUND && frame.serial != (uint64_t)chunk->last ? RTK_NONE : found;
}

rtk_found rtk_log_snapshot(rtk_log *log, int64_t frame, rtk_snapshot *snapshot, rtk_error *error)
{
    /* Each try scans; a sound log needs no more than one for each frame that a rollback can void.
     */
    enum { MOST_TRIES = 1024 };
    rtk_chunk chunk = {0};
    rtk_found found = RTK_NONE;
    frame = frame < log->index.last_frame ? frame : log->index.last_frame;
    for (uint32_t tries = 0; found == RTK_NONE && tries < MOST_TRIES; tries++) {
        found = frame >= -RTK_MAX_FRAME ? find_snapshot(log, frame, &chunk, error) : RTK_NONE;
        if (found != RTK_FOUND) {
            return found;
        }
        found = snapshot_counts(log, &chunk, error);
        frame = chunk.first - 1;
    }
    if (found != RTK_FOUND) {
        return found;
    }
    if (!rtk_chunk_reader_payload(&log->input, &chunk, &log->snapshot_bytes, error)) {
        return rtk_log_blame(log, error);
    }
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&log->snapshot_bytes));
    snapshot->frame = chunk.first;
    snapshot->late_join = (chunk.flags & RTK_CHUNK_LATE_JOIN) != 0;
    snapshot->traces = rtk_get_span(&cursor);
    snapshot->bytes = rtk_get_span(&cursor);
    if (cursor.failed || !rtk_traces_valid(snapshot->traces)) {
        rtk_fail_damaged(error, chunk.offset, "a snapshot cannot be read");
        return rtk_log_blame(log, error);
    }
    return RTK_FOUND;
}

uint32_t rtk_log_note_count(const rtk_log *log)
{
    return (uint32_t)log->note_count;
}

bool rtk_log_note(rtk_log *log, uint32_t index, rtk_note *note, rtk_error *error)
{
    rtk_chunk chunk;
    if (rtk_chunk_reader_get(&log->input, log->notes[index], &chunk, error) &&
        rtk_chunk_reader_payload(&log->input, &chunk, &log->note_bytes, error)) {
        rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&log->note_bytes));
        note->frame = chunk.first;
        note->serial = (uint64_t)chunk.last;
        note->kind = rtk_get_text(&cursor, RTK_MAX_NAME);
        note->bytes = rtk_get_span(&cursor);
        if (!cursor.failed) {
            return true;
        }
        rtk_fail_damaged(error, chunk.offset, "a note cannot be read");
    }
    rtk_log_blame(log, error);
    return false;
}

bool rtk_log_phase_state(const rtk_log *log, const rtk_note *note, const char **phase,
                         rtk_state *state, rtk_error *error)
{
    rtk_cursor cursor = rtk_cursor_over(note->bytes);
    *phase = rtk_get_text(&cursor, RTK_MAX_NAME);
    rtk_decoder decoder = {0};
    rtk_state_clear(state);
    const bool ok =
        rtk_decode(&decoder, &log->schema, (rtk_span){cursor.at, cursor.left}, state, error);
    rtk_decoder_free(&decoder);
    if (!ok) {
        rtk_state_clear(state);
        rtk_error_prefix(error, "%s: a phase of frame %lld", log->info.name,
                         (long long)note->frame);
    }
    return ok;
}
