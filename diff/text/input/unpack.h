/* The bytes of a file or of memory, with gzip and zstd undone. */
#ifndef RTK_TEXT_UNPACK_H
#define RTK_TEXT_UNPACK_H

#include "record/log/stream.h"

typedef struct rtk_unpacker rtk_unpacker;

/* Takes the source, also on failure. */
rtk_unpacker *rtk_unpacker_open(rtk_source source, rtk_error *error);

/* Gives fewer than `size` bytes only at the end. */
bool rtk_unpacker_read(rtk_unpacker *unpacker, uint8_t *bytes, size_t size, size_t *got,
                       rtk_error *error);

/* Passes over `size` bytes if that costs nothing; otherwise false, and nothing has moved. */
bool rtk_unpacker_jump(rtk_unpacker *unpacker, uint64_t size);

/* Accepts null. */
void rtk_unpacker_close(rtk_unpacker *unpacker);

#endif
