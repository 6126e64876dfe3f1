#include "record/log/chunk_writer.h"

enum { SMALL_CHUNK = 1024 };

static bool write_out(rtk_chunk_writer *output, const void *bytes, size_t size, rtk_error *error)
{
    if (output->broken) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "cannot write the log after an earlier failure");
    }
    if (!output->sink.write(&output->sink, bytes, size, error)) {
        output->broken = true;
        rtk_error_prefix(error, "cannot write the log at byte %llu",
                         (unsigned long long)output->next.offset);
        return false;
    }
    output->next.offset += size;
    return true;
}

bool rtk_chunk_writer_open(rtk_chunk_writer *output, rtk_sink sink,
                           const retick_allocator *allocator, rtk_error *error)
{
    *output = (rtk_chunk_writer){.sink = sink, .compressor = {.stored = {.allocator = allocator}}};
    rtk_index_init(&output->index, allocator);
    uint8_t signature[RTK_SIGNATURE_SIZE];
    rtk_signature_store(signature);
    return write_out(output, signature, sizeof signature, error);
}

bool rtk_chunk_writer_put_stored(rtk_chunk_writer *output, rtk_chunk chunk, rtk_span stored,
                                 rtk_error *error)
{
    chunk.offset = output->next.offset;
    chunk.number = output->next.number;
    if (!rtk_index_add(&output->index, &chunk, error)) {
        output->broken = true; /* the index may be half updated */
        return false;
    }
    output->next.number++;
    uint8_t bytes[RTK_CHUNK_HEADER_SIZE + SMALL_CHUNK];
    rtk_chunk_store(&chunk, bytes);
    if (stored.size > SMALL_CHUNK) {
        return write_out(output, bytes, RTK_CHUNK_HEADER_SIZE, error) &&
               write_out(output, stored.data, stored.size, error);
    }
    if (stored.size > 0) {
        memcpy(bytes + RTK_CHUNK_HEADER_SIZE, stored.data, stored.size);
    }
    return write_out(output, bytes, RTK_CHUNK_HEADER_SIZE + stored.size, error);
}

bool rtk_chunk_writer_put(rtk_chunk_writer *output, rtk_chunk chunk, const rtk_buffer *payload,
                          rtk_error *error)
{
    if (payload->failed) {
        return RTK_FAIL_MEMORY(error);
    }
    rtk_span stored;
    return rtk_compress(&output->compressor, &chunk, rtk_buffer_span(payload), RTK_EFFORT_NORMAL,
                        &stored, error) &&
           rtk_chunk_writer_put_stored(output, chunk, stored, error);
}

static bool put_end(rtk_chunk_writer *output, const rtk_end *end, rtk_error *error)
{
    uint8_t trailer[RTK_TRAILER_SIZE];
    rtk_trailer_store(output->next.offset, trailer);
    rtk_buffer payload = {.allocator = output->index.allocator};
    rtk_end_encode(end, &output->index, &payload);
    const bool ok =
        rtk_chunk_writer_put(output, (rtk_chunk){.name = RTK_CHUNK_END}, &payload, error) &&
        write_out(output, trailer, sizeof trailer, error);
    rtk_buffer_free(&payload);
    return ok;
}

bool rtk_chunk_writer_close(rtk_chunk_writer *output, const rtk_end *end, rtk_error *error)
{
    bool ok = end == NULL || put_end(output, end, error);
    rtk_error closing;
    if (output->sink.close != NULL && !output->sink.close(&output->sink, &closing) && ok &&
        end != NULL) {
        ok = RTK_FAIL(error, closing.code, "cannot finish the log: %s", closing.message);
    }
    rtk_index_free(&output->index);
    rtk_compressor_free(&output->compressor);
    return ok;
}
