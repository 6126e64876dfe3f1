#include "tests/fuzz/loose_log.h"

#include "record/base/hash.h"
#include "record/log/chunk_reader.h"

static const uint8_t marker[] = {0xfc, '<', '>', 0xfd};

void loose_from_log(rtk_buffer *out, rtk_span log)
{
    rtk_chunk_reader input;
    rtk_chunk_reader_open(&input, rtk_source_from_memory(log), NULL);
    rtk_buffer payload = {0};
    rtk_chunk chunk;
    rtk_error error;
    for (uint64_t offset = RTK_SIGNATURE_SIZE;
         rtk_chunk_reader_any(&input, offset, &chunk, &error) == RTK_FOUND &&
         chunk.name != RTK_CHUNK_END && rtk_chunk_reader_payload(&input, &chunk, &payload, &error);
         offset = rtk_chunk_after(&chunk).offset) {
        uint8_t name[sizeof chunk.name];
        rtk_store32(name, chunk.name);
        rtk_put_bytes(out, marker, sizeof marker);
        rtk_put_bytes(out, name, sizeof name);
        rtk_put_u8(out, (uint8_t)chunk.flags);
        rtk_put_signed(out, chunk.first);
        rtk_put_signed(out, chunk.last);
        rtk_put_signed(out, chunk.mark);
        rtk_put_bytes(out, payload.data, payload.size);
    }
    rtk_buffer_free(&payload);
    rtk_chunk_reader_close(&input);
}

static bool put_chunk(rtk_buffer *out, uint32_t number, rtk_span loose)
{
    rtk_cursor cursor = rtk_cursor_over(loose);
    const uint8_t *name = rtk_get_bytes(&cursor, sizeof(uint32_t));
    rtk_chunk chunk = {.number = number};
    chunk.flags = rtk_get_u8(&cursor) & ~(uint32_t)RTK_CHUNK_COMPRESSED;
    chunk.first = rtk_get_signed(&cursor);
    chunk.last = rtk_get_signed(&cursor);
    chunk.mark = rtk_get_signed(&cursor);
    if (cursor.failed) {
        return false;
    }
    chunk.name = rtk_load32(name);
    chunk.stored_size = (uint32_t)cursor.left;
    chunk.raw_size = chunk.stored_size;
    chunk.payload_hash = rtk_hash_bytes(cursor.at, cursor.left);
    uint8_t header[RTK_CHUNK_HEADER_SIZE];
    rtk_chunk_store(&chunk, header);
    rtk_put_bytes(out, header, sizeof header);
    rtk_put_bytes(out, cursor.at, cursor.left);
    return true;
}

void loose_to_log(rtk_buffer *out, rtk_span loose)
{
    uint8_t signature[RTK_SIGNATURE_SIZE];
    rtk_signature_store(signature);
    rtk_put_bytes(out, signature, sizeof signature);
    const uint8_t *const end = loose.data + loose.size;
    uint32_t number = 0;
    for (const uint8_t *at = memmem(loose.data, loose.size, marker, sizeof marker); at != NULL;) {
        const uint8_t *start = at + sizeof marker;
        at = memmem(start, (size_t)(end - start), marker, sizeof marker);
        number += put_chunk(out, number, (rtk_span){start, (size_t)((at ? at : end) - start)});
    }
}
