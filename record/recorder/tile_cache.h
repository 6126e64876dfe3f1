/* Remembers what each tile of a table added to the digest, with a copy of the bytes it came from,
 * so that a large table that hardly changes costs little more than a comparison. */
#ifndef RTK_TILE_CACHE_H
#define RTK_TILE_CACHE_H

#include "record/model/hasher.h"
#include "record/recorder/gather.h"

/* 256 rows as the game holds them: `spans` and `stride`, or else `columns` and `first`. */
typedef struct rtk_tile_bytes {
    const uint8_t *spans; /* the first row's */
    size_t stride;
    const void *const *columns;
    size_t first;
    const uint8_t *ahead; /* the next tile's spans, if they are worth fetching early */
} rtk_tile_bytes;

typedef enum rtk_cache_mode { RTK_CACHE_RESTS, RTK_CACHE_SAMPLES, RTK_CACHE_ALL } rtk_cache_mode;

typedef struct rtk_tile_cache {
    const rtk_binding *binding;
    const retick_allocator *allocator;
    size_t copy_size; /* of one tile; zero if the table is not of a kind that can be cached */
    size_t summary_size;
    bool takes_columns; /* the arrays of retick_columns would hold nothing but fields */
    bool is_prepared;
    uint8_t *mask; /* the bits of a tile's spans that are hashed; null if all are */

    rtk_cache_mode mode;
    uint32_t age;         /* captures in this mode */
    uint32_t poor_streak; /* captures in a row in which few tiles were known */
    uint32_t looked;      /* tiles in this capture */
    uint32_t known;

    /* One tile in 2^shift has a slot, up to `slot_count` of them. */
    uint32_t shift;
    uint32_t slot_count;
    uint8_t *slots; /* each is a tag, a summary and a copy */
    size_t capacity;
} rtk_tile_cache;

void rtk_tile_cache_init(rtk_tile_cache *cache, const rtk_binding *binding,
                         const retick_allocator *allocator);
void rtk_tile_cache_free(rtk_tile_cache *cache);

/* Before each capture: chooses the tiles to watch. Without memory for them it watches none. */
void rtk_tile_cache_begin(rtk_tile_cache *cache, uint32_t last_row_count);

static inline bool rtk_tile_cache_watches(const rtk_tile_cache *cache, uint32_t tile)
{
    const uint32_t step = 1U << cache->shift;
    return tile >> cache->shift < cache->slot_count && (tile & (step - 1)) == step / 2;
}

/* For a watched tile that is the hasher's next. True if `*summary` is that of these bytes. If not,
 * and it is not null, the caller must fill it in. The tile of `gather` at `row` is used as scratch.
 */
bool rtk_tile_cache_recall(rtk_tile_cache *cache, uint32_t tile, const rtk_tile_bytes *bytes,
                           const rtk_hasher *hasher, const rtk_gather *gather, uint32_t row,
                           rtk_tile_summary **summary);

/* The quick way for small tiles: has the hasher repeat up to `count` of them, from `first` on, for
 * as long as they are unchanged, and returns how many were. The spans lie at the binding's pitch.
 */
uint32_t rtk_tile_cache_repeat(rtk_tile_cache *cache, uint32_t first, uint32_t count,
                               const uint8_t *spans, rtk_hasher *hasher);

#endif
