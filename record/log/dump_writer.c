/* Each dump is encoded against the one before and appended to a buffer, which becomes a chunk
 * when it is large. A keyframe starts a new chunk and needs no earlier dump, so a reader can
 * start there. With a history, the chunks go into its ring instead of the log, and each group of
 * the ring starts with a keyframe. */
#include "record/log/dump_writer.h"

/* The first two bound the work of reaching any frame. */
enum { KEYFRAME_DUMPS = 256, KEYFRAME_BYTES = 48 << 20, DUMP_CHUNK_BYTES = 512 << 10 };

void rtk_dump_writer_init(rtk_dump_writer *dumps, rtk_chunk_writer *output,
                          const rtk_kernels *kernels, uint32_t history_frames,
                          uint64_t history_bytes)
{
    const retick_allocator *allocator = output->index.allocator;
    *dumps = (rtk_dump_writer){.output = output, .pending = {.allocator = allocator}};
    rtk_dump_history_init(&dumps->history, history_frames, history_bytes, allocator);
    rtk_encoder_init(&dumps->encoder, allocator, kernels);
    rtk_state_init(&dumps->previous, allocator);
}

void rtk_dump_writer_free(rtk_dump_writer *dumps)
{
    rtk_dump_history_free(&dumps->history);
    rtk_encoder_free(&dumps->encoder);
    rtk_state_free(&dumps->previous);
    rtk_buffer_free(&dumps->pending);
}

bool rtk_dump_writer_flush(rtk_dump_writer *dumps, rtk_error *error)
{
    const rtk_span raw = rtk_buffer_span(&dumps->pending);
    if (raw.size == 0) {
        return true;
    }
    /* Packed data that shrank well is repetitive, and worth the full effort again. */
    const bool packed = dumps->encoder.packed_bytes > raw.size - raw.size / 8;
    const rtk_effort effort = packed && !dumps->compressible ? RTK_EFFORT_LIGHT : RTK_EFFORT_NORMAL;
    dumps->encoder.packed_bytes = 0;
    dumps->pending.size = 0;
    rtk_span stored;
    if (!rtk_compress(&dumps->output->compressor, &dumps->chunk, raw, effort, &stored, error)) {
        return false;
    }
    dumps->compressible = stored.size < raw.size - raw.size / 5;
    return dumps->history.frames > 0
               ? rtk_dump_history_add(&dumps->history, &dumps->chunk, stored, error)
               : rtk_chunk_writer_put_stored(dumps->output, dumps->chunk, stored, error);
}

static bool keyframe_due(const rtk_dump_writer *dumps, int64_t frame)
{
    if (dumps->since_keyframe == 0) {
        return true;
    }
    return dumps->history.frames > 0
               ? rtk_dump_history_wants_keyframe(&dumps->history, frame, dumps->pending.size)
               : dumps->since_keyframe >= KEYFRAME_DUMPS ||
                     dumps->bytes_since_keyframe >= KEYFRAME_BYTES;
}

bool rtk_dump_writer_add(rtk_dump_writer *dumps, int64_t frame, uint64_t serial, rtk_state *state,
                         rtk_error *error)
{
    const bool keyframe = keyframe_due(dumps, frame);
    if (keyframe) {
        if (!rtk_dump_writer_flush(dumps, error)) {
            return false;
        }
        rtk_dump_history_start_group(&dumps->history, frame);
        dumps->since_keyframe = 0;
        dumps->bytes_since_keyframe = 0;
    }
    rtk_buffer *out = &dumps->pending;
    const size_t start = out->size;
    if (start == 0) {
        dumps->chunk = (rtk_chunk){.name = RTK_CHUNK_DUMPS,
                                   .flags = keyframe ? RTK_CHUNK_KEYFRAME : 0U,
                                   .first = (int64_t)serial,
                                   .last = (int64_t)serial,
                                   .mark = keyframe ? 0 : dumps->chunk.last};
    }
    rtk_put_varint(out, serial - (uint64_t)dumps->chunk.last);
    const size_t size_at = out->size;
    rtk_put_bytes(out, "size", sizeof(uint32_t));
    if (!rtk_encode(&dumps->encoder, state, keyframe ? NULL : &dumps->previous.tables, out,
                    error)) {
        out->size = start;
        dumps->since_keyframe = 0;
        return false;
    }
    rtk_store32(out->data + size_at, (uint32_t)(out->size - size_at - sizeof(uint32_t)));
    dumps->chunk.last = (int64_t)serial;
    dumps->since_keyframe++;
    dumps->bytes_since_keyframe += out->size - start;
    const rtk_state older = dumps->previous;
    dumps->previous = *state;
    *state = older;
    return out->size < DUMP_CHUNK_BYTES || rtk_dump_writer_flush(dumps, error);
}

bool rtk_dump_writer_history(rtk_dump_writer *dumps, rtk_error *error)
{
    if (dumps->history.frames == 0) {
        return true;
    }
    dumps->since_keyframe = 0;
    return rtk_dump_writer_flush(dumps, error) &&
           rtk_dump_history_write(&dumps->history, dumps->output, error);
}
