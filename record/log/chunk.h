/* The framing of a log: its signature, each chunk's header, and the trailer. */
#ifndef RTK_CHUNK_H
#define RTK_CHUNK_H

#include "record/base/bytes.h"
#include "record/base/error.h"
#include "record/base/limits.h"

enum { RTK_FORMAT = 1, RTK_SIGNATURE_SIZE = 16, RTK_CHUNK_HEADER_SIZE = 56, RTK_TRAILER_SIZE = 16 };

/* A chunk's name is four ASCII letters, here as a little-endian number. */
#define RTK_CHUNK_NAME(a, b, c, d) ((a) | (b) << 8 | (c) << 16 | (d) << 24)
enum {
    RTK_CHUNK_HEADER = RTK_CHUNK_NAME('H', 'E', 'A', 'D'),
    RTK_CHUNK_TABLE = RTK_CHUNK_NAME('T', 'A', 'B', 'L'),
    RTK_CHUNK_SETUP = RTK_CHUNK_NAME('S', 'E', 'T', 'U'),
    RTK_CHUNK_SETUP_PART = RTK_CHUNK_NAME('S', 'E', 'T', 'P'),
    RTK_CHUNK_FRAMES = RTK_CHUNK_NAME('F', 'R', 'A', 'M'),
    RTK_CHUNK_DUMPS = RTK_CHUNK_NAME('D', 'U', 'M', 'P'),
    RTK_CHUNK_SNAPSHOT = RTK_CHUNK_NAME('S', 'N', 'A', 'P'),
    RTK_CHUNK_NOTE = RTK_CHUNK_NAME('N', 'O', 'T', 'E'),
    RTK_CHUNK_END = RTK_CHUNK_NAME('E', 'N', 'D', 'S')
};

enum {
    RTK_CHUNK_OPTIONAL = 1,   /* a reader that does not know the name skips it */
    RTK_CHUNK_COMPRESSED = 2, /* the payload is one zstd frame */
    RTK_CHUNK_KEYFRAME = 4,   /* dumps: the first needs none before it */
    RTK_CHUNK_LATE_JOIN = 8   /* snapshot: a replay must load it */
};

/* What the last three numbers mean depends on the name:
 *
 *              first          last           mark
 *   frames     first frame    last frame     last final frame, or RTK_MAX_FRAME
 *   dumps      first serial   last serial    last serial of the chunk before, unless a keyframe
 *   snapshot   frame          serial
 *   note       frame          serial */
typedef struct rtk_chunk {
    uint32_t name;
    uint32_t flags;
    uint32_t number; /* counts chunks from zero, and wraps */
    uint32_t stored_size;
    uint32_t raw_size;
    int64_t first;
    int64_t last;
    int64_t mark;
    uint64_t payload_hash; /* of the stored bytes */
    uint64_t offset;       /* of the header in the file; not stored */
} rtk_chunk;

/* Where a chunk starts, and the number that it must have. */
typedef struct rtk_position {
    uint64_t offset;
    uint32_t number;
} rtk_position;

static inline rtk_position rtk_chunk_position(const rtk_chunk *chunk)
{
    return (rtk_position){chunk->offset, chunk->number};
}

static inline rtk_position rtk_chunk_after(const rtk_chunk *chunk)
{
    return (rtk_position){chunk->offset + RTK_CHUNK_HEADER_SIZE + chunk->stored_size,
                          chunk->number + 1};
}

/* A fuzzer must get past the checksums to reach the decoders. */
static inline bool rtk_checksum_holds(uint64_t stored, uint64_t computed)
{
#ifdef FUZZING_BUILD_MODE_UNSAFE_FOR_PRODUCTION
    computed = stored;
#endif
    return stored == computed;
}

void rtk_chunk_store(const rtk_chunk *chunk, uint8_t bytes[RTK_CHUNK_HEADER_SIZE]);
/* False unless the bytes are a sound header. */
bool rtk_chunk_load(rtk_chunk *chunk, const uint8_t bytes[RTK_CHUNK_HEADER_SIZE]);

/* Refuses, by name, a required chunk that this release does not know. */
bool rtk_chunk_check_known(const rtk_chunk *chunk, rtk_error *error);

void rtk_signature_store(uint8_t bytes[RTK_SIGNATURE_SIZE]);
/* Tells empty, foreign, cut, damaged and too new apart. `start` is up to RTK_SIGNATURE_SIZE bytes.
 */
bool rtk_signature_check(rtk_span start, rtk_error *error);

void rtk_trailer_store(uint64_t end_offset, uint8_t bytes[RTK_TRAILER_SIZE]);
bool rtk_trailer_load(uint64_t *end_offset, const uint8_t bytes[RTK_TRAILER_SIZE]);

#endif
