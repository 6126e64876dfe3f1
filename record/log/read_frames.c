/* Gives a log's frames in order. Where there are rollbacks it looks at chunk headers as far ahead
 * as a rollback can reach, to know which frames were voided before it gives them. */
#include "record/log/reader_state.h"

void rtk_log_check_all(rtk_log *log, bool check)
{
    log->frames.check_all = check;
}

void rtk_log_seek(rtk_log *log, int64_t frame)
{
    rtk_frame_cursor *place = &log->frames;
    const rtk_signpost *signpost =
        frame > log->index.first_frame ? rtk_signposts_find(&log->index.frames, frame) : NULL;
    place->wanted = frame;
    place->ahead = signpost != NULL ? signpost->position : (rtk_position){RTK_SIGNATURE_SIZE, 0};
    place->highest_ahead = RTK_NO_FRAME;
    place->last_number = RTK_NO_FRAME;
    place->queue_start = 0;
    place->queue_end = 0;
    place->in_run = false;
}

static bool enqueue(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    rtk_frame_cursor *place = &log->frames;
    while (place->queue_end > place->queue_start &&
           place->queue[place->queue_end - 1].chunk.first >= chunk->first) {
        place->queue_end--;
    }
    if (place->queue_end > place->queue_start &&
        place->queue[place->queue_end - 1].limit > chunk->first) {
        place->queue[place->queue_end - 1].limit = chunk->first;
    }
    if (chunk->last > place->highest_ahead) {
        place->highest_ahead = chunk->last;
    }
    if (chunk->last < place->wanted) {
        return true;
    }
    if (place->queue_start > place->queue_capacity / 2) {
        place->queue_end -= place->queue_start;
        memmove(place->queue, place->queue + place->queue_start,
                place->queue_end * sizeof *place->queue);
        place->queue_start = 0;
    }
    if (!rtk_reserve(log->allocator, &place->queue, &place->queue_capacity, place->queue_end + 1,
                     sizeof *place->queue)) {
        return RTK_FAIL_MEMORY(error);
    }
    place->queue[place->queue_end++] = (rtk_frame_chunk){*chunk, chunk->last + 1};
    return true;
}

static bool next_run_is_settled(const rtk_log *log)
{
    const rtk_frame_cursor *place = &log->frames;
    if (place->queue_start == place->queue_end) {
        return false;
    }
    const int64_t last = place->queue[place->queue_start].limit - 1;
    return !log->index.overlaps ||
           place->highest_ahead - last >= (int64_t)log->info.header.max_rollback;
}

static bool look_ahead(rtk_log *log, rtk_error *error)
{
    rtk_frame_cursor *place = &log->frames;
    while (!next_run_is_settled(log) && place->ahead.offset < log->end.offset) {
        rtk_chunk chunk;
        if (!rtk_chunk_reader_get(&log->input, place->ahead, &chunk, error)) {
            return false;
        }
        const bool read_later = chunk.name == RTK_CHUNK_FRAMES && !log->index.overlaps;
        if (place->check_all && !read_later &&
            !rtk_chunk_reader_stored(&log->input, &chunk, error)) {
            return false;
        }
        if (chunk.name == RTK_CHUNK_FRAMES && !enqueue(log, &chunk, error)) {
            return false;
        }
        place->ahead = rtk_chunk_after(&chunk);
    }
    return true;
}

static rtk_found start_run(rtk_log *log, rtk_error *error)
{
    rtk_frame_cursor *place = &log->frames;
    if (!look_ahead(log, error)) {
        return RTK_FAILED;
    }
    if (place->queue_start == place->queue_end) {
        if (log->info.condition != RTK_LOG_DAMAGED) {
            return RTK_NONE;
        }
        *error = log->damage;
        return RTK_FAILED;
    }
    place->run = place->queue[place->queue_start];
    if (place->payload_offset != place->run.chunk.offset) {
        place->payload_offset = 0;
        if (!rtk_chunk_reader_payload(&log->input, &place->run.chunk, &place->payload, error)) {
            rtk_error_set(error, error->code, "%s (frames %lld to %lld)", error->message,
                          (long long)place->run.chunk.first, (long long)place->run.chunk.last);
            return RTK_FAILED;
        }
        place->payload_offset = place->run.chunk.offset;
    }
    place->queue_start++;
    place->records = rtk_cursor_over(rtk_buffer_span(&place->payload));
    place->number = place->run.chunk.first;
    place->serial = 0;
    place->in_run = true;
    return RTK_FOUND;
}

/* The body of the run's next frame that was not voided. */
static rtk_found next_record(rtk_frame_cursor *place, rtk_span *body, rtk_error *error)
{
    const rtk_chunk *chunk = &place->run.chunk;
    const bool is_first = place->records.left == place->payload.size;
    if (!is_first && place->records.left == 0 && !place->records.failed &&
        place->number == chunk->last) {
        return RTK_NONE;
    }
    const uint64_t step = rtk_get_varint(&place->records);
    const uint64_t serial_step = rtk_get_varint(&place->records);
    *body = rtk_get_span(&place->records);
    if (!place->records.failed && step <= (uint64_t)(chunk->last - place->number) &&
        (step == 0) == is_first && serial_step <= (uint64_t)RTK_MAX_FRAME - place->serial) {
        place->number += (int64_t)step;
        place->serial += serial_step;
        if (place->number >= place->run.limit) {
            return RTK_NONE;
        }
        if (place->number > place->last_number) {
            return RTK_FOUND;
        }
    }
    rtk_cursor_fail(&place->records);
    rtk_fail_damaged(error, chunk->offset, "a chunk's frames are unreadable or out of order");
    return RTK_FAILED;
}

rtk_found rtk_log_next(rtk_log *log, rtk_frame *frame, rtk_error *error)
{
    rtk_frame_cursor *place = &log->frames;
    rtk_span body = {NULL, 0};
    for (;;) {
        const rtk_found started = place->in_run ? RTK_FOUND : start_run(log, error);
        if (started != RTK_FOUND) {
            return started == RTK_NONE ? RTK_NONE : rtk_log_blame(log, error);
        }
        const rtk_found found = next_record(place, &body, error);
        if (found == RTK_FAILED) {
            return rtk_log_blame(log, error);
        }
        place->in_run = found == RTK_FOUND;
        if (found == RTK_FOUND && place->number >= place->wanted) {
            break;
        }
    }
    place->last_number = place->number;
    frame->number = place->number;
    frame->serial = place->serial;
    frame->predicted = place->number > log->index.final_through;
    if (!rtk_frame_decode(frame, &place->digest, &log->schema, body, error)) {
        rtk_error_prefix(error, "frame %lld", (long long)frame->number);
        return rtk_log_blame(log, error);
    }
    return RTK_FOUND;
}
