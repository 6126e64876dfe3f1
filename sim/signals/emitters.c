/* Adds, switches and removes emitters, and keeps their two indexes in step. */
#include "sim/signals/emitters.h"

#include <stdlib.h>
#include <string.h>

enum { FIRST_ROWS = 256, SWEEP_TICKS = 256, CACHE_LINE = 64 };

static size_t bucket_count(const signals_emitters *emitters)
{
    return (size_t)emitters->type_count * emitters->cells_across * emitters->cells_across;
}

static size_t list_bytes(const signals_emitters *emitters)
{
    return (size_t)emitters->side * emitters->side * sizeof *emitters->first_on_tile;
}

void signals_emitters_clear(signals_emitters *emitters)
{
    emitters->count = 0;
    memset(emitters->first_on_tile, 0xff, list_bytes(emitters)); /* SIGNALS_NO_ROW */
    for (size_t i = 0; i < bucket_count(emitters); i++) {
        emitters->buckets[i].count = 0;
    }
}

bool signals_emitters_init(signals_emitters *emitters, int32_t side, uint32_t type_count)
{
    *emitters = (signals_emitters){.type_count = type_count,
                                   .side = (uint32_t)side,
                                   .cells_across = ((uint32_t)side + SIGNALS_CELL_SIDE - 1) /
                                                   SIGNALS_CELL_SIDE};
    emitters->first_on_tile = malloc(list_bytes(emitters));
    emitters->bucket_block = malloc(bucket_count(emitters) * sizeof(signals_bucket) + CACHE_LINE);
    if (emitters->first_on_tile == NULL || emitters->bucket_block == NULL) {
        return false;
    }
    const size_t gap = CACHE_LINE - (uintptr_t)emitters->bucket_block % CACHE_LINE;
    emitters->buckets = (void *)((char *)emitters->bucket_block + gap);
    for (size_t i = 0; i < bucket_count(emitters); i++) {
        signals_bucket *bucket = &emitters->buckets[i];
        *bucket = (signals_bucket){.entries = bucket->own, .capacity = SIGNALS_OWN_ENTRIES};
    }
    signals_emitters_clear(emitters);
    return signals_emitters_reserve(emitters, FIRST_ROWS);
}

void signals_emitters_free(signals_emitters *emitters)
{
    for (size_t i = 0; emitters->buckets != NULL && i < bucket_count(emitters); i++) {
        if (emitters->buckets[i].entries != emitters->buckets[i].own) {
            free(emitters->buckets[i].entries);
        }
    }
    free(emitters->bucket_block);
    free(emitters->first_on_tile);
    free(emitters->next_on_tile);
    free(emitters->rows);
    *emitters = (signals_emitters){0};
}

bool signals_emitters_reserve(signals_emitters *emitters, uint32_t capacity)
{
    if (capacity <= emitters->capacity) {
        return true;
    }
    signals_emitter *rows = realloc(emitters->rows, capacity * sizeof *rows);
    if (rows == NULL) {
        return false;
    }
    emitters->rows = rows;
    uint32_t *next = realloc(emitters->next_on_tile, capacity * sizeof *next);
    if (next == NULL) {
        return false;
    }
    emitters->next_on_tile = next;
    emitters->capacity = capacity;
    return true;
}

static signals_bucket *bucket_of(const signals_emitters *emitters, const signals_emitter *emitter)
{
    return signals_emitters_bucket(emitters, emitter->type,
                                   (uint32_t)emitter->tile.q / SIGNALS_CELL_SIDE,
                                   (uint32_t)emitter->tile.r / SIGNALS_CELL_SIDE);
}

static bool make_room(signals_bucket *bucket)
{
    if (bucket->count < bucket->capacity) {
        return true;
    }
    const uint32_t capacity = bucket->capacity * 2;
    signals_entry *entries = malloc(capacity * sizeof *entries);
    if (entries == NULL) {
        return false;
    }
    memcpy(entries, bucket->entries, bucket->count * sizeof *entries);
    if (bucket->entries != bucket->own) {
        free(bucket->entries);
    }
    bucket->entries = entries;
    bucket->capacity = capacity;
    return true;
}

/* The link in the tile's list that leads to this type, or to where it would go. */
static uint32_t *link_to(const signals_emitters *emitters, hex tile, uint32_t type)
{
    uint32_t *link = signals_emitters_first(emitters, tile);
    while (*link != SIGNALS_NO_ROW && emitters->rows[*link].type < type) {
        link = &emitters->next_on_tile[*link];
    }
    return link;
}

bool signals_emitters_add(signals_emitters *emitters, const signals_emitter *emitter)
{
    if (emitters->count == emitters->capacity &&
        !signals_emitters_reserve(emitters, emitters->capacity + emitters->capacity / 2)) {
        return false;
    }
    signals_bucket *bucket = bucket_of(emitters, emitter);
    if (!make_room(bucket)) {
        return false;
    }
    const uint32_t row = emitters->count++;
    uint32_t *link = link_to(emitters, emitter->tile, emitter->type);
    emitters->rows[row] = *emitter;
    emitters->next_on_tile[row] = *link;
    *link = row;
    bucket->entries[bucket->count++] = (signals_entry){emitter->tile, row};
    return true;
}

signals_emitter *signals_emitters_find(const signals_emitters *emitters, hex tile, uint32_t type)
{
    const uint32_t row = *link_to(emitters, tile, type);
    return row != SIGNALS_NO_ROW && emitters->rows[row].type == type ? &emitters->rows[row] : NULL;
}

uint32_t signals_emitters_on_tile(const signals_emitters *emitters, hex tile)
{
    uint32_t count = 0;
    for (uint32_t row = *signals_emitters_first(emitters, tile); row != SIGNALS_NO_ROW;
         row = emitters->next_on_tile[row]) {
        count++;
    }
    return count;
}

static signals_entry *entry_of(const signals_emitters *emitters, uint32_t row)
{
    signals_entry *entry = bucket_of(emitters, &emitters->rows[row])->entries;
    while (entry->row != row) {
        entry++;
    }
    return entry;
}

/* The last row takes its place. */
static void remove_row(signals_emitters *emitters, uint32_t row)
{
    signals_emitter *emitter = &emitters->rows[row];
    signals_bucket *bucket = bucket_of(emitters, emitter);
    *entry_of(emitters, row) = bucket->entries[bucket->count - 1];
    bucket->count--;
    *link_to(emitters, emitter->tile, emitter->type) = emitters->next_on_tile[row];

    const uint32_t last = --emitters->count;
    if (row != last) {
        const signals_emitter *moved = &emitters->rows[last];
        entry_of(emitters, last)->row = row;
        *link_to(emitters, moved->tile, moved->type) = row;
        emitters->next_on_tile[row] = emitters->next_on_tile[last];
        *emitter = *moved;
    }
}

static void remove_stalest(signals_emitters *emitters, hex tile)
{
    uint32_t stalest = *signals_emitters_first(emitters, tile);
    for (uint32_t row = stalest; row != SIGNALS_NO_ROW; row = emitters->next_on_tile[row]) {
        if (emitters->rows[row].batches[0].until < emitters->rows[stalest].batches[0].until) {
            stalest = row;
        }
    }
    remove_row(emitters, stalest);
}

bool signals_emitters_switch(signals_emitters *emitters, const signals_kernel *kernel, hex tile,
                             uint32_t type, bool on, int32_t now)
{
    signals_emitter *emitter = signals_emitters_find(emitters, tile, type);
    if (on == (emitter != NULL && signals_emitter_on(emitter))) {
        return true;
    }
    if (emitter == NULL) {
        if (signals_emitters_on_tile(emitters, tile) == SIGNALS_TILE_EMITTERS) {
            remove_stalest(emitters, tile);
        }
        const signals_emitter fresh = {tile, type, {{now, SIGNALS_STILL_ON, SIGNALS_FULL_RATE}}};
        return signals_emitters_add(emitters, &fresh);
    }
    if (on) {
        signals_batches_restart(emitter->batches, kernel, now);
    } else {
        emitter->batches[0].until = now;
    }
    return true;
}

void signals_emitters_sweep(signals_emitters *emitters, int32_t now)
{
    const uint64_t share = (uint32_t)now % SWEEP_TICKS;
    const uint32_t first = (uint32_t)(emitters->count * share / SWEEP_TICKS);
    const uint32_t end = (uint32_t)(emitters->count * (share + 1) / SWEEP_TICKS);
    for (uint32_t row = end; row-- > first;) {
        if (signals_age_of(emitters->rows[row].batches[0].until, now) == SIGNALS_MAX_AGE) {
            remove_row(emitters, row);
        }
    }
}
