/* gzip through zlib and zstd through libzstd, each told by its first bytes. */
#include "diff/text/input/unpack.h"

#include "diff/text/limits.h"

#include <stdlib.h>
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { PACKED_BLOCK = 64 << 10, GZIP_WINDOW_BITS = 15 + 16 };

struct rtk_unpacker {
    rtk_source source;
    uint64_t size;
    uint64_t offset;
    uint64_t produced;
    bool is_gzip;
    bool mid_stream; /* an end here would be a cut */
    z_stream gzip;
    ZSTD_DStream *zstd;
    ZSTD_inBuffer packed;
    uint8_t block[PACKED_BLOCK];
};

static bool is_zstd(uint32_t magic)
{
    return magic == ZSTD_MAGICNUMBER ||
           (magic & ZSTD_MAGIC_SKIPPABLE_MASK) == ZSTD_MAGIC_SKIPPABLE_START;
}

static bool choose_codec(rtk_unpacker *unpacker, rtk_error *error)
{
    uint8_t magic[4] = {0};
    if (unpacker->size < sizeof magic) {
        return true;
    }
    if (!unpacker->source.read(&unpacker->source, 0, magic, sizeof magic, error)) {
        return false;
    }
    if (magic[0] == 0x1f && magic[1] == 0x8b) {
        unpacker->is_gzip = inflateInit2(&unpacker->gzip, GZIP_WINDOW_BITS) == Z_OK;
        return unpacker->is_gzip || RTK_FAIL_MEMORY(error);
    }
    if (is_zstd(rtk_load32(magic))) {
        unpacker->zstd = ZSTD_createDStream();
        if (unpacker->zstd == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
        /* What `zstd --long` writes needs a larger window than is allowed by default. */
        ZSTD_DCtx_setParameter(unpacker->zstd, ZSTD_d_windowLogMax,
                               ZSTD_dParam_getBounds(ZSTD_d_windowLogMax).upperBound);
    }
    return true;
}

rtk_unpacker *rtk_unpacker_open(rtk_source source, rtk_error *error)
{
    rtk_unpacker *unpacker = calloc(1, sizeof *unpacker);
    if (unpacker == NULL) {
        if (source.close != NULL) {
            source.close(&source);
        }
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    unpacker->source = source;
    unpacker->size = source.size(&source);
    if (!choose_codec(unpacker, error)) {
        rtk_unpacker_close(unpacker);
        return NULL;
    }
    return unpacker;
}

static bool read_stored(rtk_unpacker *unpacker, uint8_t *bytes, size_t size, size_t *got,
                        rtk_error *error)
{
    const uint64_t left = unpacker->size - unpacker->offset;
    *got = left < size ? (size_t)left : size;
    if (*got > 0 &&
        !unpacker->source.read(&unpacker->source, unpacker->offset, bytes, *got, error)) {
        return false;
    }
    unpacker->offset += *got;
    return true;
}

static bool step_gzip(rtk_unpacker *unpacker, ZSTD_outBuffer *out, rtk_error *error)
{
    z_stream *gzip = &unpacker->gzip;
    /* Tapes and block devices pad with zeros, which no member starts with. */
    if (!unpacker->mid_stream && unpacker->block[unpacker->packed.pos] == 0) {
        unpacker->packed.pos++;
        return true;
    }
    gzip->next_in = unpacker->block + unpacker->packed.pos;
    gzip->avail_in = (uInt)(unpacker->packed.size - unpacker->packed.pos);
    gzip->next_out = (uint8_t *)out->dst + out->pos;
    gzip->avail_out = (uInt)(out->size - out->pos);
    const int status = inflate(gzip, Z_NO_FLUSH);
    unpacker->packed.pos = unpacker->packed.size - gzip->avail_in;
    out->pos = out->size - gzip->avail_out;
    unpacker->mid_stream = status != Z_STREAM_END;
    if (status == Z_STREAM_END) {
        return inflateReset(gzip) == Z_OK || RTK_FAIL_MEMORY(error);
    }
    if (status == Z_MEM_ERROR) {
        return RTK_FAIL_MEMORY(error);
    }
    return status == Z_OK || status == Z_BUF_ERROR ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "its gzip data is damaged (%s)",
                    gzip->msg != NULL ? gzip->msg : "unreadable");
}

static bool step_zstd(rtk_unpacker *unpacker, ZSTD_outBuffer *out, rtk_error *error)
{
    const size_t status = ZSTD_decompressStream(unpacker->zstd, out, &unpacker->packed);
    unpacker->mid_stream = status != 0;
    if (ZSTD_getErrorCode(status) == ZSTD_error_memory_allocation) {
        return RTK_FAIL_MEMORY(error);
    }
    return !ZSTD_isError(status) ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "its zstd data is damaged (%s)",
                    ZSTD_getErrorName(status));
}

static bool read_packed(rtk_unpacker *unpacker, ZSTD_outBuffer *out, rtk_error *error)
{
    while (out->pos < out->size) {
        if (unpacker->packed.pos == unpacker->packed.size) {
            unpacker->packed = (ZSTD_inBuffer){unpacker->block, 0, 0};
            if (!read_stored(unpacker, unpacker->block, PACKED_BLOCK, &unpacker->packed.size,
                             error)) {
                return false;
            }
        }
        const bool drained = unpacker->packed.size == 0;
        const size_t before = out->pos;
        if (drained && !unpacker->mid_stream) {
            break;
        }
        if (!(unpacker->is_gzip ? step_gzip : step_zstd)(unpacker, out, error)) {
            return false;
        }
        if (drained && unpacker->mid_stream && out->pos == before) {
            return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                            "its compressed data is cut short; unpack what there is, and use that");
        }
    }
    return true;
}

bool rtk_unpacker_read(rtk_unpacker *unpacker, uint8_t *bytes, size_t size, size_t *got,
                       rtk_error *error)
{
    if (!unpacker->is_gzip && unpacker->zstd == NULL) {
        return read_stored(unpacker, bytes, size, got, error);
    }
    ZSTD_outBuffer out = {bytes, size, 0};
    if (!read_packed(unpacker, &out, error)) {
        return false;
    }
    *got = out.pos;
    unpacker->produced += out.pos;
    if (unpacker->produced > RTK_TEXT_FREE_EXPANSION + unpacker->offset * RTK_TEXT_MAX_EXPANSION) {
        return RTK_FAIL(
            error, RETICK_ERROR_LIMIT,
            "it unpacks to more than %d times its size; if you trust it, unpack it first",
            RTK_TEXT_MAX_EXPANSION);
    }
    return true;
}

bool rtk_unpacker_jump(rtk_unpacker *unpacker, uint64_t size)
{
    if (unpacker->is_gzip || unpacker->zstd != NULL || size > unpacker->size - unpacker->offset) {
        return false;
    }
    unpacker->offset += size;
    return true;
}

void rtk_unpacker_close(rtk_unpacker *unpacker)
{
    if (unpacker == NULL) {
        return;
    }
    if (unpacker->is_gzip) {
        inflateEnd(&unpacker->gzip);
    }
    ZSTD_freeDStream(unpacker->zstd);
    if (unpacker->source.close != NULL) {
        unpacker->source.close(&unpacker->source);
    }
    free(unpacker);
}
