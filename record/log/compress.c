#include "record/log/compress.h"

#include "record/base/hash.h"

#ifndef ZSTD_STATIC_LINKING_ONLY
#define ZSTD_STATIC_LINKING_ONLY /* for ZSTD_customMem, unchanged since zstd 0.7 */
#endif
#include <zstd.h>

enum { SMALLEST_TO_COMPRESS = 96 };

static void *allocate_for_zstd(void *allocator, size_t size)
{
    return rtk_allocate_raw(allocator, size);
}

static void release_for_zstd(void *allocator, void *block)
{
    rtk_release(allocator, block);
}

static ZSTD_customMem memory_for_zstd(const retick_allocator *allocator)
{
    return (ZSTD_customMem){allocate_for_zstd, release_for_zstd, (void *)allocator};
}

static bool shrink(rtk_compressor *compressor, rtk_span raw, rtk_effort effort, rtk_span *stored)
{
    if (compressor->context == NULL) {
        compressor->context =
            ZSTD_createCCtx_advanced(memory_for_zstd(compressor->stored.allocator));
    }
    const size_t bound = ZSTD_compressBound(raw.size);
    uint8_t *room = rtk_buffer_room(&compressor->stored, bound);
    if (compressor->context == NULL || room == NULL) {
        return false;
    }
    const size_t size =
        ZSTD_compressCCtx(compressor->context, room, bound, raw.data, raw.size, effort);
    if (size < raw.size) {
        *stored = (rtk_span){room, size};
    }
    return !ZSTD_isError(size);
}

bool rtk_compress(rtk_compressor *compressor, rtk_chunk *chunk, rtk_span raw, rtk_effort effort,
                  rtk_span *stored, rtk_error *error)
{
    if (raw.size > RTK_MAX_CHUNK_BYTES) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "a snapshot, dump or note is past the limit of %d MiB",
                        RTK_MAX_CHUNK_BYTES >> 20);
    }
    *stored = raw;
    if (raw.size >= SMALLEST_TO_COMPRESS && !shrink(compressor, raw, effort, stored)) {
        return RTK_FAIL_MEMORY(error);
    }
    chunk->flags &= ~(uint32_t)RTK_CHUNK_COMPRESSED;
    chunk->flags |= stored->size < raw.size ? RTK_CHUNK_COMPRESSED : 0U;
    chunk->raw_size = (uint32_t)raw.size;
    chunk->stored_size = (uint32_t)stored->size;
    chunk->payload_hash = rtk_hash_bytes(stored->data, stored->size);
    return true;
}

void rtk_compressor_free(rtk_compressor *compressor)
{
    ZSTD_freeCCtx(compressor->context);
    compressor->context = NULL;
    rtk_buffer_free(&compressor->stored);
}

bool rtk_decompress(struct ZSTD_DCtx_s **context, rtk_span stored, size_t raw_size, rtk_buffer *raw,
                    rtk_error *error)
{
    if (*context == NULL) {
        *context = ZSTD_createDCtx_advanced(memory_for_zstd(raw->allocator));
    }
    uint8_t *room = rtk_buffer_room(raw, raw_size);
    if (*context == NULL || room == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (ZSTD_decompressDCtx(*context, room, raw_size, stored.data, stored.size) != raw_size) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "damaged: a chunk does not decompress");
    }
    raw->size += raw_size;
    return true;
}

void rtk_decompressor_free(struct ZSTD_DCtx_s *context)
{
    ZSTD_freeDCtx(context);
}
