#include "record/log/chunk_reader.h"

#include "record/base/hash.h"

void rtk_chunk_reader_open(rtk_chunk_reader *input, rtk_source source,
                           const retick_allocator *allocator)
{
    input->source = source;
    input->size = source.size(&source);
    input->decompressor = NULL;
    input->stored = (rtk_buffer){.allocator = allocator};
    input->window_offset = 0;
    input->window_size = 0;
}

void rtk_chunk_reader_close(rtk_chunk_reader *input)
{
    if (input->source.close != NULL) {
        input->source.close(&input->source);
    }
    rtk_decompressor_free(input->decompressor);
    rtk_buffer_free(&input->stored);
}

bool rtk_fail_damaged(rtk_error *error, uint64_t offset, const char *cause)
{
    return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "damaged at byte %llu: %s",
                    (unsigned long long)offset, cause);
}

static bool read_source(rtk_chunk_reader *input, uint64_t offset, void *bytes, size_t size,
                        rtk_error *error)
{
    if (!input->source.read(&input->source, offset, bytes, size, error)) {
        rtk_error_prefix(error, "cannot read at byte %llu", (unsigned long long)offset);
        return false;
    }
    return true;
}

bool rtk_chunk_reader_read(rtk_chunk_reader *input, uint64_t offset, void *bytes, size_t size,
                           rtk_error *error)
{
    if (offset > input->size || size > input->size - offset) {
        return rtk_fail_damaged(error, offset, "the file ends too soon");
    }
    if (size > RTK_READ_AHEAD) {
        return read_source(input, offset, bytes, size, error);
    }
    if (offset < input->window_offset ||
        offset + size > input->window_offset + input->window_size) {
        const uint64_t left = input->size - offset;
        const size_t window_size = left < RTK_READ_AHEAD ? (size_t)left : RTK_READ_AHEAD;
        input->window_size = 0;
        if (window_size > 0 && !read_source(input, offset, input->window, window_size, error)) {
            return false;
        }
        input->window_offset = offset;
        input->window_size = window_size;
    }
    memcpy(bytes, input->window + (offset - input->window_offset), size);
    return true;
}

bool rtk_chunk_reader_check_signature(rtk_chunk_reader *input, rtk_error *error)
{
    uint8_t bytes[RTK_SIGNATURE_SIZE];
    const size_t size = input->size < sizeof bytes ? (size_t)input->size : sizeof bytes;
    return rtk_chunk_reader_read(input, 0, bytes, size, error) &&
           rtk_signature_check((rtk_span){bytes, size}, error);
}

rtk_found rtk_chunk_reader_any(rtk_chunk_reader *input, uint64_t offset, rtk_chunk *chunk,
                               rtk_error *error)
{
    uint8_t bytes[RTK_CHUNK_HEADER_SIZE];
    if (offset > input->size || input->size - offset < sizeof bytes) {
        return RTK_NONE;
    }
    if (!rtk_chunk_reader_read(input, offset, bytes, sizeof bytes, error)) {
        return RTK_FAILED;
    }
    chunk->offset = offset;
    if (!rtk_chunk_load(chunk, bytes)) {
        rtk_fail_damaged(error, offset, "a chunk's header fails its checksum");
        return RTK_FAILED;
    }
    const bool compressed = (chunk->flags & RTK_CHUNK_COMPRESSED) != 0;
    if (chunk->raw_size > RTK_MAX_CHUNK_BYTES || chunk->stored_size > chunk->raw_size ||
        (!compressed && chunk->stored_size != chunk->raw_size)) {
        rtk_fail_damaged(error, offset,
                         "a chunk's size is impossible, or past the limit of 256 MiB");
        return RTK_FAILED;
    }
    return rtk_chunk_after(chunk).offset <= input->size ? RTK_FOUND : RTK_NONE;
}

rtk_found rtk_chunk_reader_try(rtk_chunk_reader *input, rtk_position position, rtk_chunk *chunk,
                               rtk_error *error)
{
    const rtk_found found = rtk_chunk_reader_any(input, position.offset, chunk, error);
    if (found == RTK_FOUND && chunk->number != position.number) {
        rtk_fail_damaged(error, position.offset, "a chunk is missing or out of order");
        return RTK_FAILED;
    }
    return found == RTK_FOUND && !rtk_chunk_check_known(chunk, error) ? RTK_FAILED : found;
}

bool rtk_chunk_reader_get(rtk_chunk_reader *input, rtk_position position, rtk_chunk *chunk,
                          rtk_error *error)
{
    const rtk_found found = rtk_chunk_reader_try(input, position, chunk, error);
    if (found == RTK_NONE) {
        rtk_fail_damaged(error, position.offset, "a chunk runs past the end of the file");
    }
    return found == RTK_FOUND;
}

static bool read_checked(rtk_chunk_reader *input, const rtk_chunk *chunk, rtk_buffer *out,
                         rtk_error *error)
{
    out->size = 0;
    out->failed = false;
    uint8_t *room = rtk_buffer_room(out, chunk->stored_size);
    if (room == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (!rtk_chunk_reader_read(input, chunk->offset + RTK_CHUNK_HEADER_SIZE, room,
                               chunk->stored_size, error)) {
        return false;
    }
    if (!rtk_checksum_holds(chunk->payload_hash, rtk_hash_bytes(room, chunk->stored_size))) {
        return rtk_fail_damaged(error, chunk->offset, "a chunk fails its checksum");
    }
    out->size = chunk->stored_size;
    return true;
}

bool rtk_chunk_reader_stored(rtk_chunk_reader *input, const rtk_chunk *chunk, rtk_error *error)
{
    return read_checked(input, chunk, &input->stored, error);
}

bool rtk_chunk_reader_payload(rtk_chunk_reader *input, const rtk_chunk *chunk, rtk_buffer *raw,
                              rtk_error *error)
{
    if ((chunk->flags & RTK_CHUNK_COMPRESSED) == 0) {
        return read_checked(input, chunk, raw, error);
    }
    raw->size = 0;
    raw->failed = false;
    if (!rtk_chunk_reader_stored(input, chunk, error)) {
        return false;
    }
    if (!rtk_decompress(&input->decompressor, rtk_buffer_span(&input->stored), chunk->raw_size, raw,
                        error)) {
        return error->code == RETICK_ERROR_DAMAGED &&
               rtk_fail_damaged(error, chunk->offset, "a chunk does not decompress");
    }
    return true;
}
