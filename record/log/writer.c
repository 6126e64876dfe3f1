/* Frames gather in one buffer and dumps in another, and each becomes a chunk when it is large or
 * is flushed. A rollback cuts the gathered frames back, so most voided frames are never written.
 * Tables, the set-up, snapshots and notes are a chunk each, written at once. */
#include "record/log/writer.h"

#include "record/base/assert.h"
#include "record/base/hash.h"
#include "record/log/dump_writer.h"

enum { FRAME_CHUNK_FRAMES = 1024, FRAME_CHUNK_BYTES = 256 << 10 };

struct rtk_writer {
    const retick_allocator *allocator;
    rtk_chunk_writer output;
    rtk_dump_writer dumps;
    bool full_hashes;
    uint32_t note_count;
    int64_t final_through;
    rtk_buffer scratch;

    /* The chunk of frames being gathered. Each record counts on from the one before. */
    rtk_buffer frames;
    uint32_t frame_count;
    struct {
        int64_t number;
        uint64_t serial;
        size_t start;
    } pending[FRAME_CHUNK_FRAMES];
};

static rtk_buffer *fresh_scratch(rtk_writer *writer)
{
    writer->scratch.size = 0;
    writer->scratch.failed = false;
    return &writer->scratch;
}

static bool free_writer(rtk_writer *writer, const rtk_end *end, rtk_error *error)
{
    const bool ok = rtk_chunk_writer_close(&writer->output, end, error);
    rtk_dump_writer_free(&writer->dumps);
    rtk_buffer_free(&writer->scratch);
    rtk_buffer_free(&writer->frames);
    rtk_release(writer->allocator, writer);
    return ok;
}

rtk_writer *rtk_writer_open(rtk_sink sink, const rtk_header *header,
                            const rtk_writer_options *options, rtk_error *error)
{
    const rtk_writer_options chosen = options != NULL ? *options : (rtk_writer_options){0};
    rtk_writer *writer = rtk_allocate(chosen.allocator, sizeof *writer);
    if (writer == NULL) {
        if (sink.close != NULL) {
            sink.close(&sink, error);
        }
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    writer->allocator = chosen.allocator;
    writer->scratch.allocator = chosen.allocator;
    writer->frames.allocator = chosen.allocator;
    writer->full_hashes = header->full_hashes;
    writer->final_through = RTK_MAX_FRAME;
    const bool opened = rtk_chunk_writer_open(&writer->output, sink, chosen.allocator, error);
    rtk_dump_writer_init(&writer->dumps, &writer->output, rtk_kernels_choose(!chosen.no_simd),
                         chosen.history_frames, chosen.history_bytes);
    rtk_header_encode(header, &writer->scratch);
    if (!opened || !rtk_chunk_writer_put(&writer->output, (rtk_chunk){.name = RTK_CHUNK_HEADER},
                                         &writer->scratch, error)) {
        rtk_writer_abandon(writer);
        return NULL;
    }
    return writer;
}

bool rtk_writer_table(rtk_writer *writer, const rtk_table *table, rtk_error *error)
{
    rtk_table_encode(table, fresh_scratch(writer));
    return rtk_chunk_writer_put(&writer->output, (rtk_chunk){.name = RTK_CHUNK_TABLE},
                                &writer->scratch, error);
}

bool rtk_writer_setup_part(rtk_writer *writer, rtk_span inputs, rtk_error *error)
{
    const rtk_chunk chunk = {.name = RTK_CHUNK_SETUP_PART, .flags = RTK_CHUNK_OPTIONAL};
    rtk_put_span(fresh_scratch(writer), inputs);
    return rtk_chunk_writer_put(&writer->output, chunk, &writer->scratch, error);
}

bool rtk_writer_setup(rtk_writer *writer, rtk_span inputs, rtk_error *error)
{
    rtk_put_span(fresh_scratch(writer), inputs);
    return rtk_chunk_writer_put(&writer->output, (rtk_chunk){.name = RTK_CHUNK_SETUP},
                                &writer->scratch, error);
}

static bool flush_frames(rtk_writer *writer, rtk_error *error)
{
    if (writer->frame_count == 0) {
        return true;
    }
    const rtk_chunk chunk = {.name = RTK_CHUNK_FRAMES,
                             .first = writer->pending[0].number,
                             .last = writer->pending[writer->frame_count - 1].number,
                             .mark = writer->final_through};
    if (!rtk_chunk_writer_put(&writer->output, chunk, &writer->frames, error)) {
        return false;
    }
    writer->frame_count = 0;
    writer->frames.size = 0;
    return true;
}

bool rtk_writer_frame_body(rtk_writer *writer, int64_t number, uint64_t serial, rtk_span body,
                           rtk_error *error)
{
    if (number < -RTK_MAX_FRAME || number > RTK_MAX_FRAME) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "frame %lld is past the limit of 2^61",
                        (long long)number);
    }
    if ((writer->frame_count == FRAME_CHUNK_FRAMES || writer->frames.size >= FRAME_CHUNK_BYTES) &&
        !flush_frames(writer, error)) {
        return false;
    }
    /* Frames that a rollback voids before they are written never are. */
    while (writer->frame_count > 0 && writer->pending[writer->frame_count - 1].number >= number) {
        writer->frames.size = writer->pending[--writer->frame_count].start;
    }
    RTK_ASSERT(writer->frame_count < FRAME_CHUNK_FRAMES);
    const uint32_t at = writer->frame_count++;
    writer->pending[at].number = number;
    writer->pending[at].serial = serial;
    writer->pending[at].start = writer->frames.size;
    rtk_put_varint(&writer->frames,
                   at > 0 ? (uint64_t)(number - writer->pending[at - 1].number) : 0);
    rtk_put_varint(&writer->frames, at > 0 ? serial - writer->pending[at - 1].serial : serial);
    rtk_put_span(&writer->frames, body);
    return !writer->frames.failed || RTK_FAIL_MEMORY(error);
}

bool rtk_writer_frame(rtk_writer *writer, const rtk_frame *frame, rtk_error *error)
{
    if (frame->inputs.size > RTK_MAX_INPUT_BYTES) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "one frame's inputs are past the limit of %d MiB",
                        RTK_MAX_INPUT_BYTES >> 20);
    }
    rtk_frame_encode(frame, writer->full_hashes, fresh_scratch(writer));
    if (writer->scratch.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    return rtk_writer_frame_body(writer, frame->number, frame->serial,
                                 rtk_buffer_span(&writer->scratch), error);
}

void rtk_writer_final_through(rtk_writer *writer, int64_t frame)
{
    writer->final_through = frame < RTK_NO_FRAME ? RTK_NO_FRAME : frame;
    if (frame > RTK_MAX_FRAME) {
        writer->final_through = RTK_MAX_FRAME;
    }
}

bool rtk_writer_dump(rtk_writer *writer, int64_t number, uint64_t serial, rtk_state *state,
                     rtk_error *error)
{
    /* Dumps are of no use without their frames, so those follow each chunk of them at once. */
    const uint32_t chunks = writer->output.next.number;
    return rtk_dump_writer_add(&writer->dumps, number, serial, state, error) &&
           (writer->output.next.number == chunks || flush_frames(writer, error));
}

bool rtk_writer_snapshot(rtk_writer *writer, const rtk_snapshot *snapshot, uint64_t serial,
                         rtk_error *error)
{
    const rtk_chunk chunk = {.name = RTK_CHUNK_SNAPSHOT,
                             .flags = snapshot->late_join ? RTK_CHUNK_LATE_JOIN : 0U,
                             .first = snapshot->frame,
                             .last = (int64_t)serial};
    rtk_put_span(fresh_scratch(writer), snapshot->traces);
    rtk_put_span(&writer->scratch, snapshot->bytes);
    return rtk_chunk_writer_put(&writer->output, chunk, &writer->scratch, error);
}

bool rtk_writer_note(rtk_writer *writer, const rtk_note *note, rtk_error *error)
{
    /* A frame of thousands of phases must leave room for the notes that end it. */
    const bool is_phase = strcmp(note->kind, RTK_NOTE_PHASE) == 0;
    if (writer->note_count >= (is_phase ? RTK_MAX_PHASE_NOTES : RTK_MAX_NOTES)) {
        return true;
    }
    writer->note_count++;
    const rtk_chunk chunk = {.name = RTK_CHUNK_NOTE,
                             .flags = RTK_CHUNK_OPTIONAL,
                             .first = note->frame,
                             .last = (int64_t)note->serial};
    rtk_put_text(fresh_scratch(writer), note->kind, RTK_MAX_NAME);
    rtk_put_span(&writer->scratch, note->bytes);
    return rtk_chunk_writer_put(&writer->output, chunk, &writer->scratch, error);
}

bool rtk_writer_history(rtk_writer *writer, rtk_error *error)
{
    return rtk_dump_writer_history(&writer->dumps, error) && flush_frames(writer, error);
}

bool rtk_writer_flush(rtk_writer *writer, rtk_error *error)
{
    /* Dumps first, so that a frame in a log that is cut short has its dump. */
    return (writer->dumps.history.frames > 0 || rtk_dump_writer_flush(&writer->dumps, error)) &&
           flush_frames(writer, error);
}

void rtk_writer_last_inputs(rtk_writer *writer, int64_t number, uint64_t serial, bool has_snapshot,
                            rtk_span inputs)
{
    uint8_t body[2 * RTK_VARINT_MAX];
    uint8_t *body_end =
        rtk_store_varint(body, RTK_FRAME_UNFINISHED | (has_snapshot ? RTK_FRAME_SNAPSHOT : 0U));
    body_end = rtk_store_varint(body_end, inputs.size);
    const size_t body_size = (size_t)(body_end - body);

    uint8_t bytes[RTK_CHUNK_HEADER_SIZE + 5 * RTK_VARINT_MAX];
    uint8_t *const payload = bytes + RTK_CHUNK_HEADER_SIZE;
    uint8_t *end = rtk_store_varint(rtk_store_varint(payload, 0), serial);
    end = rtk_store_varint(end, body_size + inputs.size);
    memcpy(end, body, body_size);
    end += body_size;

    const rtk_span start = {payload, (size_t)(end - payload)};
    const rtk_chunk chunk = {.name = RTK_CHUNK_FRAMES,
                             .number = writer->output.next.number,
                             .stored_size = (uint32_t)(start.size + inputs.size),
                             .raw_size = (uint32_t)(start.size + inputs.size),
                             .first = number,
                             .last = number,
                             .mark = writer->final_through,
                             .payload_hash = rtk_hash_joined(start, inputs)};
    rtk_chunk_store(&chunk, bytes);
    const rtk_sink *sink = &writer->output.sink;
    if (!writer->output.broken && sink->write(sink, bytes, (size_t)(end - bytes), NULL) &&
        inputs.size > 0) {
        sink->write(sink, inputs.data, inputs.size, NULL);
    }
    writer->output.broken = true;
}

bool rtk_writer_close(rtk_writer *writer, rtk_writer_ending ending, rtk_error *error)
{
    const bool failed = ending.ending == RTK_ENDING_FAILED && ending.failure != NULL;
    const rtk_end end = {ending.ending, failed ? ending.failure->code : RETICK_OK,
                         failed ? ending.failure->message : ""};
    if (!rtk_writer_flush(writer, error)) {
        rtk_writer_abandon(writer);
        return false;
    }
    writer->output.index.final_through = writer->final_through;
    return free_writer(writer, &end, error);
}

void rtk_writer_abandon(rtk_writer *writer)
{
    if (writer != NULL) {
        free_writer(writer, NULL, NULL);
    }
}
