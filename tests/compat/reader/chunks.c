#include "chunks.h"

#include <string.h>
#include <zstd.h>

enum { SIGNATURE_SIZE = 16, HEADER_SIZE = 56, TRAILER_SIZE = 16 };

int is_named(const log_chunk *chunk, const char *name)
{
    return strcmp(chunk->name, name) == 0;
}

static int has_signposts(const log_chunk *chunk)
{
    return is_named(chunk, "FRAM") || is_named(chunk, "DUMP") || is_named(chunk, "SNAP");
}

static int is_known(const log_chunk *chunk)
{
    return has_signposts(chunk) || is_named(chunk, "HEAD") || is_named(chunk, "TABL") ||
           is_named(chunk, "SETU") || is_named(chunk, "NOTE") || is_named(chunk, "ENDS");
}

static int is_all_zero(cursor bytes)
{
    while (bytes.left > 0) {
        if (take_fixed(&bytes, 1) != 0) {
            return 0;
        }
    }
    return 1;
}

static void take_signature(cursor *file)
{
    const uint8_t *start = file->at;
    if (file->left < SIGNATURE_SIZE || memcmp(take(file, 8).at, "\x89RTK\r\n\x1A\n", 8) != 0) {
        refuse("foreign", "no signature");
    }
    const uint64_t format = take_fixed(file, 4);
    require(take_fixed(file, 4) == (uint32_t)hash_bytes(start, 12), "the signature's hash");
    if (format > 1) {
        refuse("too new", "the format");
    }
}

static cursor decompress(cursor stored, size_t raw_size)
{
    uint8_t *raw = allocate(raw_size, 1);
    require(ZSTD_decompress(raw, raw_size, stored.at, stored.left) == raw_size, "a zstd frame");
    return (cursor){raw, raw_size};
}

/* Returns 0 if the file ends before the chunk does. */
static int take_chunk(cursor *file, size_t number, log_chunk *next)
{
    if (file->left < HEADER_SIZE || is_all_zero(*file)) {
        return 0;
    }
    cursor header = take(file, HEADER_SIZE);
    const uint32_t header_hash = (uint32_t)hash_bytes(header.at, HEADER_SIZE - 4);
    require(memcmp(take(&header, 2).at, "rk", 2) == 0, "a chunk's first bytes");
    next->flags = (uint32_t)take_fixed(&header, 2);
    memcpy(next->name, take(&header, 4).at, 4);
    require(take_fixed(&header, 4) == (uint32_t)number, "a chunk's number");
    const size_t stored_size = (size_t)take_fixed(&header, 4);
    const size_t raw_size = (size_t)take_fixed(&header, 4);
    next->first = (int64_t)take_fixed(&header, 8);
    next->last = (int64_t)take_fixed(&header, 8);
    next->mark = (int64_t)take_fixed(&header, 8);
    const uint64_t payload_hash = take_fixed(&header, 8);
    require(take_fixed(&header, 4) == header_hash, "a chunk header's hash");
    if (file->left < stored_size) {
        return 0;
    }
    next->payload = take(file, stored_size);
    require(hash_bytes(next->payload.at, stored_size) == payload_hash, "a payload's hash");
    if (!is_known(next) && !(next->flags & CHUNK_OPTIONAL)) {
        refuse("too new", next->name);
    }
    if (next->flags & CHUNK_COMPRESSED) {
        next->payload = decompress(next->payload, raw_size);
    }
    require(next->payload.left == raw_size && stored_size <= raw_size, "a chunk's sizes");
    return 1;
}

chunk_list split_into_chunks(cursor file)
{
    const size_t size = file.left;
    chunk_list list = {allocate(size / HEADER_SIZE, sizeof(log_chunk)), 0, 0};
    take_signature(&file);
    for (log_chunk *next = list.chunks;; next++) {
        next->offset = size - file.left;
        if (!take_chunk(&file, list.count, next)) {
            return list;
        }
        require(is_named(next, "HEAD") == (list.count == 0), "HEAD is not the first chunk");
        list.count++;
        if (is_named(next, "ENDS")) {
            if (file.left >= TRAILER_SIZE && !is_all_zero(file)) {
                require(take_fixed(&file, 8) == next->offset, "the trailer's offset");
                require(memcmp(take(&file, 8).at, "RTK-END\n", 8) == 0, "the trailer's text");
                require(file.left == 0, "bytes after the trailer");
                list.complete = 1;
            }
            return list;
        }
    }
}

typedef struct position {
    uint64_t offset;
    uint64_t number;
} position;

static const log_chunk *take_position(const chunk_list *list, cursor *index, position *at)
{
    at->offset += take_varint(index);
    at->number += take_varint(index);
    require(at->number < list->count && list->chunks[at->number].offset == at->offset,
            "a position in the index");
    return &list->chunks[at->number];
}

static int64_t highest_key(const log_chunk *chunk)
{
    return is_named(chunk, "SNAP") ? chunk->first : chunk->last;
}

static void check_signposts(const chunk_list *list, cursor *index, const char *name)
{
    const uint64_t count = take_varint(index);
    const int64_t highest = take_signed(index);
    const uint64_t last_offset = take_varint(index);
    position at = {0, 0};
    for (uint64_t i = 0; i < count; i++) {
        const int64_t key = take_signed(index);
        const log_chunk *post = take_position(list, index, &at);
        require(is_named(post, name), "a signpost leads to another kind of chunk");
        for (const log_chunk *before = list->chunks; before < post; before++) {
            require(!is_named(before, name) || highest_key(before) < key,
                    "a key lies before its signpost");
        }
    }
    const log_chunk *last = NULL;
    int highest_seen = 0;
    for (const log_chunk *each = list->chunks; each < list->chunks + list->count; each++) {
        if (is_named(each, name)) {
            require(highest_key(each) <= highest, "a key above the highest");
            highest_seen |= highest_key(each) == highest;
            last = each;
        }
    }
    require(last ? highest_seen && last->offset == last_offset : count == 0, "a list's last chunk");
}

void check_index(const chunk_list *list, cursor index)
{
    check_signposts(list, &index, "FRAM");
    check_signposts(list, &index, "DUMP");
    check_signposts(list, &index, "SNAP");
    uint64_t count = take_varint(&index);
    position at = {0, 0};
    for (const log_chunk *each = list->chunks; !is_named(each, "ENDS"); each++) {
        if (!has_signposts(each)) {
            require(count-- > 0 && take_position(list, &index, &at) == each, "an unlisted chunk");
        }
    }
    require(count == 0, "too many positions");
}
