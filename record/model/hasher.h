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

/* What a tile added to a digest. It holds for the same rows at the same place in any frame. */
typedef struct rtk_tile_summary {
    uint64_t sketch[RTK_SKETCH_SUMS];
    uint64_t row_hashes;
    uint64_t words[]; /* one for each word of the table */
} rtk_tile_summary;

typedef enum rtk_revision { RTK_TAKE_OUT, RTK_PUT_IN } rtk_revision;

void rtk_hasher_init(rtk_hasher *hasher, const rtk_kernels *kernels, rtk_digest *digest);

/* Takes a table's next `count` rows from a tile of `rows`. Only its last tile may be short. The
 * digest has been reset, and covers the table. */
void rtk_hasher_tile(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count);

/* The same, and fills in `summary`. `ahead` is where the rows of the next tile lie, which are
 * fetched meanwhile but not read. Either may be null. */
void rtk_hasher_summarise(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count,
                          const void *ahead, rtk_tile_summary *summary);

/* Takes a table's next 256 rows from their summary. */
void rtk_hasher_repeat(rtk_hasher *hasher, const rtk_table *table, const rtk_tile_summary *summary);

/* Changes one field in the summary of an ordered table's next 256 rows: call it to take the old
 * values out, then to put the new ones in. Only that field of the tile is read. */
void rtk_hasher_revise(const rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile,
                       const rtk_field *field, rtk_revision revision, rtk_tile_summary *summary);

/* Sets the checksum, from the tiles and from the digest's traces. */
void rtk_hasher_finish(rtk_hasher *hasher, const rtk_schema *schema);

/* Makes the digest of a whole dump. */
bool rtk_hasher_state(rtk_hasher *hasher, const rtk_schema *schema, const rtk_state *state,
                      rtk_error *error);

uint64_t rtk_hash_trace(uint64_t hash, const char *label, int64_t value);

/* The hash of all these traces; `count` receives their number. */
uint64_t rtk_hash_traces(rtk_span traces, uint64_t *count);

#endif
