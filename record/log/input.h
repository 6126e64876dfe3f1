/* A log being read, as a row of chunks. Every error says at which byte. */
#ifndef RTK_INPUT_H
#define RTK_INPUT_H

#include "record/log/compress.h"
#include "record/log/stream.h"

enum { RTK_READ_AHEAD = 4096 };

typedef struct rtk_input {
    rtk_source source;
    uint64_t size;
    struct ZSTD_DCtx_s *decompressor;
    rtk_buffer stored;
    uint64_t window_offset; /* small chunks are read several at a time */
    size_t window_size;
    uint8_t window[RTK_READ_AHEAD];
} rtk_input;

/* Takes the source. */
void rtk_input_open(rtk_input *input, rtk_source source, const retick_allocator *allocator);
void rtk_input_close(rtk_input *input);

bool rtk_input_check_signature(rtk_input *input, rtk_error *error);
bool rtk_input_read(rtk_input *input, uint64_t offset, void *bytes, size_t size, rtk_error *error);

/* The sound header at an offset, whatever its number. RTK_NONE if the file ends inside the chunk.
 */
rtk_found rtk_input_any_chunk(rtk_input *input, uint64_t offset, rtk_chunk *chunk,
                              rtk_error *error);

/* The same, but the chunk must have the position's number and be known or optional. */
rtk_found rtk_input_try_chunk(rtk_input *input, rtk_position position, rtk_chunk *chunk,
                              rtk_error *error);

/* The same, but the chunk must be there. */
bool rtk_input_chunk(rtk_input *input, rtk_position position, rtk_chunk *chunk, rtk_error *error);

/* Reads and checks a chunk's stored bytes, into `input->stored`. */
bool rtk_input_stored(rtk_input *input, const rtk_chunk *chunk, rtk_error *error);

/* Replaces `raw` with a chunk's checked, decompressed payload. */
bool rtk_input_payload(rtk_input *input, const rtk_chunk *chunk, rtk_buffer *raw, rtk_error *error);

/* Fails with "damaged at byte N: `cause`". */
bool rtk_fail_damaged(rtk_error *error, uint64_t offset, const char *cause);

#endif
