/* Finds a frame's dump by its serial, and decodes forward to it from the keyframe before. */
#include "record/log/reader_state.h"

/* The first chunk of dumps at or after `position`. */
static rtk_found next_dumps(rtk_log *log, rtk_position position, rtk_chunk *chunk, rtk_error *error)
{
    for (; position.offset <= log->index.dumps.last_offset && position.offset < log->end.offset;
         position = rtk_chunk_after(chunk)) {
        if (!rtk_chunk_reader_get(&log->input, position, chunk, error)) {
            return RTK_FAILED;
        }
        if (chunk->name == RTK_CHUNK_DUMPS) {
            return RTK_FOUND;
        }
    }
    return RTK_NONE;
}

static rtk_found find_chunk(rtk_log *log, int64_t serial, rtk_error *error)
{
    rtk_dump_cursor *place = &log->dumps;
    const rtk_signpost *signpost = rtk_signposts_find(&log->index.dumps, serial);
    if (signpost == NULL || serial > log->index.dumps.highest) {
        return RTK_NONE;
    }
    rtk_position position = rtk_chunk_after(&place->found);
    if (!place->has_found || serial < place->found_from ||
        place->found.offset < signpost->position.offset) {
        place->has_found = false;
        place->found_keyframe = signpost->position;
        position = signpost->position;
    }
    while (!place->has_found || place->found.last < serial) {
        rtk_chunk chunk;
        const rtk_found found = next_dumps(log, position, &chunk, error);
        if (found != RTK_FOUND) {
            return found;
        }
        place->found_from = place->has_found ? place->found.last + 1 : chunk.first;
        place->found = chunk;
        place->has_found = true;
        if ((chunk.flags & RTK_CHUNK_KEYFRAME) != 0) {
            place->found_keyframe = rtk_chunk_position(&chunk);
        }
        position = rtk_chunk_after(&chunk);
    }
    return serial >= place->found.first ? RTK_FOUND : RTK_NONE;
}

rtk_found rtk_log_has_dump(rtk_log *log, const rtk_frame *frame, rtk_error *error)
{
    const rtk_found found =
        frame->captured ? find_chunk(log, (int64_t)frame->serial, error) : RTK_NONE;
    return found == RTK_FAILED ? rtk_log_blame(log, error) : found;
}

static bool load_dumps(rtk_log *log, rtk_position position, bool from_keyframe, rtk_error *error)
{
    rtk_dump_cursor *place = &log->dumps;
    const rtk_found found = next_dumps(log, position, &place->chunk, error);
    if (found == RTK_FAILED) {
        return false;
    }
    const bool is_keyframe = (place->chunk.flags & RTK_CHUNK_KEYFRAME) != 0;
    if (found == RTK_NONE || is_keyframe != from_keyframe ||
        (!is_keyframe &&
         (place->chunk.mark != place->serial || place->chunk.first <= place->serial))) {
        return rtk_fail_damaged(error, position.offset, "a chunk of dumps is missing");
    }
    if (!rtk_chunk_reader_payload(&log->input, &place->chunk, &place->payload, error)) {
        return false;
    }
    place->records = rtk_cursor_over(rtk_buffer_span(&place->payload));
    place->serial = place->chunk.first;
    return true;
}

static bool decode_next(rtk_log *log, rtk_error *error)
{
    rtk_dump_cursor *place = &log->dumps;
    const bool is_first = place->records.left == place->payload.size;
    const uint64_t step = rtk_get_varint(&place->records);
    const uint8_t *size_bytes = rtk_get_bytes(&place->records, sizeof(uint32_t));
    const size_t size = size_bytes != NULL ? rtk_load32(size_bytes) : 0;
    const rtk_span encoded = {rtk_get_bytes(&place->records, size), size};
    if (place->records.failed || (step == 0) != is_first ||
        step > (uint64_t)(place->chunk.last - place->serial)) {
        return rtk_fail_damaged(error, place->chunk.offset, "a chunk's dumps are unreadable");
    }
    place->serial += (int64_t)step;
    return rtk_decode(&place->decoder, &log->schema, encoded, &place->state, error);
}

static bool decode_up_to(rtk_log *log, int64_t serial, rtk_error *error)
{
    rtk_dump_cursor *place = &log->dumps;
    if (!place->has_state || place->keyframe.offset != place->found_keyframe.offset ||
        place->serial > serial) {
        place->keyframe = place->found_keyframe;
        rtk_state_clear(&place->state);
        if (!load_dumps(log, place->keyframe, true, error) || !decode_next(log, error)) {
            return false;
        }
    }
    while (place->serial < serial) {
        if ((place->records.left == 0 &&
             !load_dumps(log, rtk_chunk_after(&place->chunk), false, error)) ||
            !decode_next(log, error)) {
            return false;
        }
    }
    return place->serial == serial ||
           rtk_fail_damaged(error, place->chunk.offset, "a dump is missing");
}

rtk_found rtk_log_dump(rtk_log *log, const rtk_frame *frame, const rtk_state **state,
                       rtk_error *error)
{
    const rtk_found found = rtk_log_has_dump(log, frame, error);
    if (found != RTK_FOUND) {
        return found;
    }
    log->dumps.has_state = decode_up_to(log, (int64_t)frame->serial, error);
    if (!log->dumps.has_state) {
        rtk_error_prefix(error, "the dump of frame %lld", (long long)frame->number);
        return rtk_log_blame(log, error);
    }
    *state = &log->dumps.state;
    return RTK_FOUND;
}
