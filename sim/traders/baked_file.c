/* Packs and unpacks the file of a baked world. */
#include "sim/traders/baked_file.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zstd.h>

#define XXH_INLINE_ALL
#include <xxhash.h>

enum {
    MAGIC_SIZE = 8,
    HEADER_SIZE = 28,
    CHECKSUM_SIZE = 8,
    COMPRESSION_LEVEL = 9,
    BLOCK_SIZE = 4096
};

static const char magic[] = "RTKWORLD";

typedef struct file_header {
    uint32_t version;
    uint32_t file_size;
    uint32_t body_size;
    uint64_t hash;
} file_header;

uint64_t baked_hash(const void *body, size_t size)
{
    return XXH3_64bits(body, size);
}

bool baked_pack(const void *body, size_t size, sim_writer *file, sim_error *error)
{
    const size_t capacity = ZSTD_compressBound(size);
    if (capacity > BAKED_MAX_BYTES - HEADER_SIZE - CHECKSUM_SIZE) {
        return sim_fail(error, "the world is too large to bake: the limit is 128 MiB");
    }
    void *stored = malloc(capacity);
    const size_t stored_size =
        stored == NULL ? 0 : ZSTD_compress(stored, capacity, body, size, COMPRESSION_LEVEL);
    const bool compressed = stored != NULL && !ZSTD_isError(stored_size);
    if (compressed) {
        sim_write_bytes(file, magic, MAGIC_SIZE);
        sim_write_u32(file, BAKED_VERSION);
        sim_write_u32(file, (uint32_t)(HEADER_SIZE + stored_size + CHECKSUM_SIZE));
        sim_write_u32(file, (uint32_t)size);
        sim_write_u64(file, baked_hash(body, size));
        sim_write_bytes(file, stored, stored_size);
        sim_write_u64(file, file->failed ? 0 : baked_hash(file->bytes, file->size));
    }
    free(stored);
    return (compressed && !file->failed) || sim_fail(error, "out of memory for the world's file");
}

static bool begins_like_a_world(const void *file, size_t size)
{
    return size > 0 && memcmp(file, magic, size < MAGIC_SIZE ? size : MAGIC_SIZE) == 0;
}

/* The checksum is tested before the version, so that damage is never taken for a later release. */
static bool read_header(file_header *header, const uint8_t *file, size_t size, sim_error *error)
{
    if (!begins_like_a_world(file, size)) {
        return sim_fail(error, "it is %s; make one with `retick-world bake DIR -o FILE`",
                        size == 0 ? "empty, so it is no baked world" : "not a baked world");
    }
    if (size < HEADER_SIZE + CHECKSUM_SIZE) {
        return sim_fail(error, "it is cut short at byte %" PRIu32 "; copy or bake it again",
                        (uint32_t)size);
    }
    sim_reader reader = sim_reader_over(file + MAGIC_SIZE, HEADER_SIZE - MAGIC_SIZE);
    header->version = sim_read_u32(&reader);
    header->file_size = sim_read_u32(&reader);
    header->body_size = sim_read_u32(&reader);
    header->hash = sim_read_u64(&reader);
    if (size != header->file_size) {
        return sim_fail(error,
                        "it is %s: it has %" PRIu64 " bytes, and its header says %" PRIu32
                        "; copy or bake it again",
                        size < header->file_size ? "cut short" : "damaged", (uint64_t)size,
                        header->file_size);
    }
    reader = sim_reader_over(file + size - CHECKSUM_SIZE, CHECKSUM_SIZE);
    if (sim_read_u64(&reader) != baked_hash(file, size - CHECKSUM_SIZE)) {
        return sim_fail(error, "it is damaged: its checksum does not match; copy or bake it again");
    }
    if (header->version != BAKED_VERSION) {
        return sim_fail(error,
                        "it is in version %" PRIu32 " of the world format, and this release reads "
                        "version %d; use a later release, or bake it again",
                        header->version, BAKED_VERSION);
    }
    return (header->body_size <= BAKED_MAX_BYTES && size <= BAKED_MAX_BYTES) ||
           sim_fail(error, "its world is larger than the limit of 128 MiB");
}

bool baked_unpack(const void *file, size_t size, sim_writer *body, sim_error *error)
{
    file_header header;
    if (!read_header(&header, file, size, error)) {
        return false;
    }
    body->capacity = (size_t)header.body_size + 1;
    body->bytes = malloc(body->capacity);
    if (body->bytes == NULL) {
        return sim_fail(error, "out of memory for the world");
    }
    const size_t unpacked =
        ZSTD_decompress(body->bytes, header.body_size, (const uint8_t *)file + HEADER_SIZE,
                        size - HEADER_SIZE - CHECKSUM_SIZE);
    if (ZSTD_isError(unpacked)) {
        return sim_fail(error, "its body does not unpack: %s", ZSTD_getErrorName(unpacked));
    }
    if (unpacked != header.body_size || baked_hash(body->bytes, unpacked) != header.hash) {
        return sim_fail(error, "it is damaged: its body is not the one that its header names");
    }
    body->size = unpacked;
    return true;
}

/* Stops early at a file of another kind, so that a huge or endless one is refused at once. */
static bool read_stream(FILE *stream, sim_writer *file, sim_error *error)
{
    uint8_t block[BLOCK_SIZE];
    size_t got = 0;
    do {
        got = fread(block, 1, sizeof block, stream);
        sim_write_bytes(file, block, got);
        if (file->failed) {
            return sim_fail(error, "out of memory for the world's file");
        }
        if (file->size > BAKED_MAX_BYTES) {
            return sim_fail(error, "it is larger than the limit of 128 MiB");
        }
    } while (got == sizeof block && begins_like_a_world(file->bytes, file->size));
    if (ferror(stream)) {
        return sim_fail(error, "it cannot be read: %s%s", strerror(errno),
                        errno == EISDIR ? "; bake it with `retick-world bake DIR -o FILE`" : "");
    }
    return true;
}

bool baked_read(const char *path, sim_writer *body, sim_error *error)
{
    FILE *stream = fopen(path, "rb");
    if (stream == NULL) {
        return sim_fail(error, "it cannot be opened: %s", strerror(errno));
    }
    sim_writer file = {0};
    const bool read =
        read_stream(stream, &file, error) && baked_unpack(file.bytes, file.size, body, error);
    sim_writer_free(&file);
    fclose(stream);
    return read;
}

bool baked_load(baked_world *baked, const void *file, size_t size, sim_error *error)
{
    *baked = (baked_world){0};
    sim_writer body = {0};
    const bool loaded =
        baked_unpack(file, size, &body, error) && baked_decode(baked, body.bytes, body.size, error);
    sim_writer_free(&body);
    return loaded;
}
