/* Computes a digest a tile at a time, so that the recorder need not keep the whole state. */
#ifndef RTK_HASHER_H
#define RTK_HASHER_H

#include "record/kernels/kernels.h"
#include "record/model/digest.h"

typedef struct rtk_hasher {
    const rtk_kernels *kernels;
    rtk_digest *digest;
    uint32_t weights_ready;
    rtk_row_weights weights;
    uint64_t row_hashes[RTK_MAX_TABLES]; /* summed, for unordered tables */
} rtk_hasher;

void rtk_hasher_init(rtk_hasher *hasher, const rtk_kernels *kernels, rtk_digest *digest);

/* Takes a table's next `count` rows from a tile of `rows`. Only its last tile may be short. The
 * digest has been reset, and covers the table. */
void rtk_hasher_tile(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count);

/* Sets the checksum, from the tiles and from the digest's traces. */
void rtk_hasher_finish(rtk_hasher *hasher, const rtk_schema *schema);

/* Makes the digest of a whole dump. */
bool rtk_hasher_state(rtk_hasher *hasher, const rtk_schema *schema, const rtk_state *state,
                      rtk_error *error);

uint64_t rtk_hash_trace(uint64_t hash, const char *label, int64_t value);

/* The hash of all these traces; `count` receives their number. */
uint64_t rtk_hash_traces(rtk_span traces, uint64_t *count);

#endif
