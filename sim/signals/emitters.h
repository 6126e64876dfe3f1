/* The emitters: what each has given off and when, indexed by tile and by type and place. */
#ifndef SIM_SIGNALS_EMITTERS_H
#define SIM_SIGNALS_EMITTERS_H

#include "sim/signals/batches.h"
#include "sim/signals/hints.h"
#include "sim/signals/map.h"

#define SIGNALS_NO_ROW UINT32_MAX

enum {
    SIGNALS_MAX_TYPES = 1000,
    SIGNALS_TILE_EMITTERS = 8, /* the most on a tile, counting those that fade */
    SIGNALS_OWN_ENTRIES = 6,   /* fill a bucket to one cache line */
    SIGNALS_CELL_SIDE = 64     /* a signal's reach spans at most two cells each way */
};

typedef struct signals_emitter {
    hex tile;
    uint32_t type;
    signals_batch batches[SIGNALS_BATCHES];
} signals_emitter;

typedef struct signals_entry {
    hex tile;
    uint32_t row;
} signals_entry;

/* The emitters of one type in one cell. Their order depends on history, so no result may. */
typedef struct signals_bucket {
    signals_entry *entries; /* `own`, until they outgrow it */
    uint32_t count;
    uint32_t capacity;
    signals_entry own[SIGNALS_OWN_ENTRIES];
} signals_bucket;

typedef struct signals_emitters {
    signals_emitter *rows;
    uint32_t count;
    uint32_t capacity;
    uint32_t type_count;
    uint32_t side;

    /* Derived from the rows. */
    uint32_t *first_on_tile; /* each tile's list of rows, in order of type */
    uint32_t *next_on_tile;
    signals_bucket *buckets; /* aligned, within `bucket_block` */
    void *bucket_block;
    uint32_t cells_across;
} signals_emitters;

/* Returns false without memory; they can be freed either way. */
bool signals_emitters_init(signals_emitters *emitters, int32_t side, uint32_t type_count);
void signals_emitters_free(signals_emitters *emitters);

/* Removes them all. The rows keep their address. */
void signals_emitters_clear(signals_emitters *emitters);

/* Both return false without memory, and then change nothing. */
bool signals_emitters_reserve(signals_emitters *emitters, uint32_t capacity);
/* The tile must have room, and no emitter of this type yet. */
bool signals_emitters_add(signals_emitters *emitters, const signals_emitter *emitter);

/* Null if there is none. Valid until an emitter is added or removed. */
signals_emitter *signals_emitters_find(const signals_emitters *emitters, hex tile, uint32_t type);
uint32_t signals_emitters_on_tile(const signals_emitters *emitters, hex tile);

/* Starts or stops a tile's signal of one type, unless it is so already. On a full tile the emitter
 * that stopped longest ago makes way. Returns false without memory. */
bool signals_emitters_switch(signals_emitters *emitters, const signals_kernel *kernel, hex tile,
                             uint32_t type, bool on, int32_t now);

/* Removes emitters whose last pulse is past the cut-off, looking at a share of them each tick. */
void signals_emitters_sweep(signals_emitters *emitters, int32_t now);

static inline bool signals_emitter_on(const signals_emitter *emitter)
{
    return emitter->batches[0].until == SIGNALS_STILL_ON;
}

/* A hint that the row is read soon. It spans two cache lines. */
static inline void signals_emitter_expect(const signals_emitters *emitters, uint32_t row)
{
    SIGNALS_PREFETCH(&emitters->rows[row]);
    SIGNALS_PREFETCH(&emitters->rows[row].batches[SIGNALS_BATCHES - 1].rate);
}

/* Where the tile's list starts. */
static inline uint32_t *signals_emitters_first(const signals_emitters *emitters, hex tile)
{
    return &emitters->first_on_tile[(size_t)tile.r * emitters->side + (size_t)tile.q];
}

static inline signals_bucket *signals_emitters_bucket(const signals_emitters *emitters,
                                                      uint32_t type, uint32_t cell_q,
                                                      uint32_t cell_r)
{
    const size_t across = emitters->cells_across;
    return &emitters->buckets[(type * across + cell_r) * across + cell_q];
}

#endif
