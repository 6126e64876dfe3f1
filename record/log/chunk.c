#include "record/log/chunk.h"

#include "record/base/hash.h"

/* The high bit and the line ending catch transfers in text mode. */
static const uint8_t signature_magic[8] = {0x89, 'R', 'T', 'K', '\r', '\n', 0x1a, '\n'};
static const uint8_t trailer_magic[8] = {'R', 'T', 'K', '-', 'E', 'N', 'D', '\n'};

/* Offsets in a chunk's header. */
enum {
    AT_FLAGS = 2,
    AT_NAME = 4,
    AT_NUMBER = 8,
    AT_STORED_SIZE = 12,
    AT_RAW_SIZE = 16,
    AT_FIRST = 20,
    AT_LAST = 28,
    AT_MARK = 36,
    AT_PAYLOAD_HASH = 44,
    AT_HEADER_HASH = 52
};

enum { AT_FORMAT = 8, AT_SIGNATURE_HASH = 12 };

void rtk_chunk_store(const rtk_chunk *chunk, uint8_t bytes[RTK_CHUNK_HEADER_SIZE])
{
    bytes[0] = 'r';
    bytes[1] = 'k';
    bytes[AT_FLAGS] = (uint8_t)chunk->flags;
    bytes[AT_FLAGS + 1] = (uint8_t)(chunk->flags >> 8);
    rtk_store32(bytes + AT_NAME, chunk->name);
    rtk_store32(bytes + AT_NUMBER, chunk->number);
    rtk_store32(bytes + AT_STORED_SIZE, chunk->stored_size);
    rtk_store32(bytes + AT_RAW_SIZE, chunk->raw_size);
    rtk_store64(bytes + AT_FIRST, (uint64_t)chunk->first);
    rtk_store64(bytes + AT_LAST, (uint64_t)chunk->last);
    rtk_store64(bytes + AT_MARK, (uint64_t)chunk->mark);
    rtk_store64(bytes + AT_PAYLOAD_HASH, chunk->payload_hash);
    rtk_store32(bytes + AT_HEADER_HASH, (uint32_t)rtk_hash_bytes(bytes, AT_HEADER_HASH));
}

static bool in_frame_range(int64_t value)
{
    return value >= RTK_NO_FRAME && value <= RTK_MAX_FRAME;
}

bool rtk_chunk_load(rtk_chunk *chunk, const uint8_t bytes[RTK_CHUNK_HEADER_SIZE])
{
    if (bytes[0] != 'r' || bytes[1] != 'k' ||
        !rtk_checksum_holds(rtk_load32(bytes + AT_HEADER_HASH),
                            (uint32_t)rtk_hash_bytes(bytes, AT_HEADER_HASH))) {
        return false;
    }
    chunk->flags = bytes[AT_FLAGS] | (uint32_t)bytes[AT_FLAGS + 1] << 8;
    chunk->name = rtk_load32(bytes + AT_NAME);
    chunk->number = rtk_load32(bytes + AT_NUMBER);
    chunk->stored_size = rtk_load32(bytes + AT_STORED_SIZE);
    chunk->raw_size = rtk_load32(bytes + AT_RAW_SIZE);
    chunk->first = (int64_t)rtk_load64(bytes + AT_FIRST);
    chunk->last = (int64_t)rtk_load64(bytes + AT_LAST);
    chunk->mark = (int64_t)rtk_load64(bytes + AT_MARK);
    chunk->payload_hash = rtk_load64(bytes + AT_PAYLOAD_HASH);
    const bool is_run = chunk->name == RTK_CHUNK_FRAMES || chunk->name == RTK_CHUNK_DUMPS;
    return in_frame_range(chunk->first) && in_frame_range(chunk->last) &&
           in_frame_range(chunk->mark) &&
           (!is_run || (chunk->first > RTK_NO_FRAME && chunk->first <= chunk->last));
}

bool rtk_chunk_check_known(const rtk_chunk *chunk, rtk_error *error)
{
    static const uint32_t known[] = {RTK_CHUNK_HEADER, RTK_CHUNK_TABLE, RTK_CHUNK_SETUP,
                                     RTK_CHUNK_FRAMES, RTK_CHUNK_DUMPS, RTK_CHUNK_SNAPSHOT,
                                     RTK_CHUNK_NOTE,   RTK_CHUNK_END};
    for (size_t i = 0; i < RETICK_COUNT(known); i++) {
        if (chunk->name == known[i]) {
            return true;
        }
    }
    char name[5] = {0};
    for (uint32_t i = 0; i < 4; i++) {
        const uint8_t letter = (uint8_t)(chunk->name >> 8 * i);
        name[i] = (char)(letter >= ' ' && letter <= '~' ? letter : '?');
    }
    return (chunk->flags & RTK_CHUNK_OPTIONAL) != 0 ||
           RTK_FAIL(
               error, RETICK_ERROR_TOO_NEW,
               "too new: it needs the record '%s' at byte %llu, which retick %s does not know; "
               "use a later release",
               name, (unsigned long long)chunk->offset, RETICK_VERSION);
}

void rtk_signature_store(uint8_t bytes[RTK_SIGNATURE_SIZE])
{
    memcpy(bytes, signature_magic, sizeof signature_magic);
    rtk_store32(bytes + AT_FORMAT, RTK_FORMAT);
    rtk_store32(bytes + AT_SIGNATURE_HASH, (uint32_t)rtk_hash_bytes(bytes, AT_SIGNATURE_HASH));
}

bool rtk_signature_check(rtk_span start, rtk_error *error)
{
    enum { LETTERS = 4 };
    if (start.size == 0) {
        return RTK_FAIL(error, RETICK_ERROR_FOREIGN, "the file is empty");
    }
    const size_t magic_size = start.size < AT_FORMAT ? start.size : AT_FORMAT;
    if (memcmp(start.data, signature_magic, magic_size) != 0) {
        return start.size > LETTERS && memcmp(start.data, signature_magic, LETTERS) == 0
                   ? RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                              "damaged in its signature; was it copied as text?")
                   : RTK_FAIL(error, RETICK_ERROR_FOREIGN, "not a retick log");
    }
    if (start.size < RTK_SIGNATURE_SIZE) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "cut short at byte %u, inside its signature",
                        (unsigned)start.size);
    }
    const uint32_t format = rtk_load32(start.data + AT_FORMAT);
    const uint32_t hash = (uint32_t)rtk_hash_bytes(start.data, AT_SIGNATURE_HASH);
    if (format == 0 || rtk_load32(start.data + AT_SIGNATURE_HASH) != hash) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                        "damaged at byte %d: its format version (%lu; this release reads up to %d) "
                        "fails its checksum",
                        AT_FORMAT, (unsigned long)format, RTK_FORMAT);
    }
    return format <= RTK_FORMAT ||
           RTK_FAIL(
               error, RETICK_ERROR_TOO_NEW,
               "too new: it is in format %lu, and retick %s reads up to %d; use a later release",
               (unsigned long)format, RETICK_VERSION, RTK_FORMAT);
}

void rtk_trailer_store(uint64_t end_offset, uint8_t bytes[RTK_TRAILER_SIZE])
{
    rtk_store64(bytes, end_offset);
    memcpy(bytes + sizeof end_offset, trailer_magic, sizeof trailer_magic);
}

bool rtk_trailer_load(uint64_t *end_offset, const uint8_t bytes[RTK_TRAILER_SIZE])
{
    *end_offset = rtk_load64(bytes);
    return memcmp(bytes + sizeof *end_offset, trailer_magic, sizeof trailer_magic) == 0;
}
