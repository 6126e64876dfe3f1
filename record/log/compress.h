/* zstd, with its memory taken from a retick_allocator. */
#ifndef RTK_COMPRESS_H
#define RTK_COMPRESS_H

#include "record/log/chunk.h"

struct ZSTD_CCtx_s;
struct ZSTD_DCtx_s;

typedef enum rtk_effort {
    RTK_EFFORT_LIGHT = -5, /* for bit-packed data, which has little left to give */
    RTK_EFFORT_NORMAL = 1
} rtk_effort;

/* Zeroed but for `stored.allocator`. */
typedef struct rtk_compressor {
    struct ZSTD_CCtx_s *context;
    rtk_buffer stored;
} rtk_compressor;

/* Sets a chunk's sizes, hash and compression flag, and gives the bytes to store: `raw` itself if
 * compression does not help. */
bool rtk_compress(rtk_compressor *compressor, rtk_chunk *chunk, rtk_span raw, rtk_effort effort,
                  rtk_span *stored, rtk_error *error);
void rtk_compressor_free(rtk_compressor *compressor);

/* Fills `raw` with exactly `raw_size` bytes. `*context` is made on first use. */
bool rtk_decompress(struct ZSTD_DCtx_s **context, rtk_span stored, size_t raw_size, rtk_buffer *raw,
                    rtk_error *error);
void rtk_decompressor_free(struct ZSTD_DCtx_s *context);

#endif
