/* A log being read, as a row of chunks. Every error says at which byte. */
#ifndef RTK_CHUNK_READER_H
#define RTK_CHUNK_READER_H

#include "record/log/compress.h"
#include "record/log/stream.h"

enum { RTK_READ_AHEAD = 4096 };

typedef struct rtk_chunk_reader {
    rtk_source source;
    uint64_t size;
    struct ZSTD_DCtx_s *decompressor;
    rtk_buffer stored;
    uint64_t window_offset; /* small chunks are read several at a time */
    size_t window_size;
    uint8_t window[RTK_READ_AHEAD];
} rtk_chunk_reader;

/* Takes the source. */
void rtk_chunk_reader_open(rtk_chunk_reader *input, rtk_source source,
                           const retick_allocator *allocator);
void rtk_chunk_reader_close(rtk_chunk_reader *input);

bool rtk_chunk_reader_check_signature(rtk_chunk_reader *input, rtk_error *error);
bool rtk_chunk_reader_read(rtk_chunk_reader *input, uint64_t offset, void *bytes, size_t size,
                           rtk_error *error);

/* The sound header at an offset, whatever its number. RTK_NONE if the file ends inside the chunk.
 */
rtk_found rtk_chunk_reader_any(rtk_chunk_reader *input, uint64_t offset, rtk_chunk *chunk,
                               rtk_error *error);

/* The same, but the chunk must have the position's number and be known or optional. */
rtk_found rtk_chunk_reader_try(rtk_chunk_reader *input, rtk_position position, rtk_chunk *chunk,
                               rtk_error *error);

/* The same, but the chunk must be there. */
bool rtk_chunk_reader_get(rtk_chunk_reader *input, rtk_position position, rtk_chunk *chunk,
                          rtk_error *error);

/* Reads and checks a chunk's stored bytes, into `input->stored`. */
bool rtk_chunk_reader_stored(rtk_chunk_reader *input, const rtk_chunk *chunk, rtk_error *error);

/* Replaces `raw` with a chunk's checked, decompressed payload. */
bool rtk_chunk_reader_payload(rtk_chunk_reader *input, const rtk_chunk *chunk, rtk_buffer *raw,
                              rtk_error *error);

/* Fails with "damaged at byte N: `cause`". */
bool rtk_fail_damaged(rtk_error *error, uint64_t offset, const char *cause);

#endif
