/* A slot's summary is always that of its copy, at the tile that its tag names. So a slot never goes
 * stale, whatever is skipped or rolled back: bytes that equal the copy have that summary. Bytes are
 * compared, not hashed, and the digest is the same to the bit as without the cache.
 *
 * If a few bytes of a tile with many fields differ, as when each row is a line of a grid, only the
 * fields that hold them are hashed again.
 *
 * A table that changes everywhere must pay neither time nor memory. So a few tiles are tried for
 * two captures now and then, and all tiles get a slot only while that pays. */
#include "record/recorder/tile_cache.h"

enum {
    FEWEST_TILES = 4,
    FEWEST_CACHED_WORDS = 16384,
    MOST_SAMPLES = 4,
    RESTING_CAPTURES = 30,
    LONGEST_POOR_STREAK = 4,
    MOST_REVISED_BYTES = 256,
    LARGEST_REPEATED = 4096, /* a larger tile is not worth comparing twice when it differs */
    LARGEST_CACHE = 256 << 20,
    SLOT_ALIGNMENT = 32
};

static size_t aligned_in_slot(size_t size)
{
    return (size + SLOT_ALIGNMENT - 1) / SLOT_ALIGNMENT * SLOT_ALIGNMENT;
}

static bool starts_column(const rtk_binding *binding, uint32_t i)
{
    return i == 0 || binding->members[i].column != binding->members[i - 1].column;
}

void rtk_tile_cache_init(rtk_tile_cache *cache, const rtk_binding *binding,
                         const retick_allocator *allocator)
{
    const rtk_table *table = binding->table;
    *cache = (rtk_tile_cache){.binding = binding, .allocator = allocator, .age = RESTING_CAPTURES};
    /* A copy is to be no larger than twice the tile's columns. */
    if (binding->other_count > 0 || table->has_text || table->hashed_count == 0 ||
        binding->span_pitch > 8 * table->word_count) {
        return;
    }
    uint64_t in_fields = 0;
    uint64_t in_columns = 0;
    for (uint32_t i = 0; i < table->field_count; i++) {
        in_fields += binding->members[i].size;
        in_columns += starts_column(binding, i) ? binding->members[i].column_stride : 0;
    }
    cache->takes_columns = in_fields == in_columns;
    const bool columns_are_larger = cache->takes_columns && in_columns > binding->span_pitch;
    cache->copy_size =
        RTK_TILE_ROWS * (size_t)(columns_are_larger ? in_columns : binding->span_pitch);
    cache->summary_size = aligned_in_slot(sizeof(uint64_t) + sizeof(rtk_tile_summary) +
                                          table->word_count * sizeof(uint64_t));
}

void rtk_tile_cache_free(rtk_tile_cache *cache)
{
    rtk_release(cache->allocator, cache->mask);
    rtk_release(cache->allocator, cache->slots);
}

/* Padding may be uninitialised, and cosmetic members may change all the time. */
static bool prepare_mask(rtk_tile_cache *cache)
{
    const rtk_binding *binding = cache->binding;
    const size_t pitch = binding->span_pitch;
    uint8_t *mask = rtk_allocate_raw(cache->allocator, RTK_TILE_ROWS * pitch);
    if (mask == NULL) {
        return false;
    }
    memset(mask, 0, pitch);
    for (uint32_t i = 0; i < binding->table->field_count; i++) {
        const rtk_field *field = &binding->table->fields[i];
        const rtk_member *member = &binding->members[i];
        if (field->slot != RTK_NO_SLOT || (field->flags & RETICK_KEY) != 0) {
            memset(mask + (member->offset - binding->span_start), UINT8_MAX, member->size);
        }
    }
    if (memchr(mask, 0, pitch) == NULL) {
        rtk_release(cache->allocator, mask);
        mask = NULL;
    }
    for (size_t row = 1; mask != NULL && row < RTK_TILE_ROWS; row++) {
        memcpy(mask + row * pitch, mask, pitch);
    }
    cache->mask = mask;
    cache->is_prepared = true;
    return true;
}

static rtk_cache_mode next_mode(rtk_tile_cache *cache)
{
    const bool has_compared = cache->age > 1; /* a mode's first capture only fills the slots */
    if (cache->mode == RTK_CACHE_RESTS) {
        return cache->age > RESTING_CAPTURES ? RTK_CACHE_SAMPLES : RTK_CACHE_RESTS;
    }
    if (cache->mode == RTK_CACHE_SAMPLES && has_compared) {
        return cache->known > 0 && 2 * cache->known >= cache->looked ? RTK_CACHE_ALL
                                                                     : RTK_CACHE_RESTS;
    }
    const bool is_poor = has_compared && 3 * cache->known <= cache->looked;
    cache->poor_streak = is_poor ? cache->poor_streak + 1 : 0;
    return cache->poor_streak < LONGEST_POOR_STREAK ? cache->mode : RTK_CACHE_RESTS;
}

static void enter_mode(rtk_tile_cache *cache, rtk_cache_mode mode)
{
    if (mode != cache->mode) {
        cache->mode = mode;
        cache->age = 0;
    }
}

static bool reserve_slots(rtk_tile_cache *cache, uint32_t tiles)
{
    cache->shift = 0;
    while (cache->mode == RTK_CACHE_SAMPLES && tiles >> cache->shift > MOST_SAMPLES) {
        cache->shift++;
    }
    const size_t slot_size = cache->summary_size + cache->copy_size;
    const size_t most = LARGEST_CACHE / slot_size;
    const size_t count = tiles >> cache->shift < most ? tiles >> cache->shift : most;
    if ((!cache->is_prepared && !prepare_mask(cache)) ||
        !rtk_reserve(cache->allocator, &cache->slots, &cache->capacity, count * slot_size, 1)) {
        return false;
    }
    cache->slot_count = (uint32_t)count;
    return true;
}

void rtk_tile_cache_begin(rtk_tile_cache *cache, uint32_t last_row_count)
{
    const uint32_t tiles = last_row_count / RTK_TILE_ROWS;
    cache->slot_count = 0;
    if (cache->copy_size == 0 || tiles < FEWEST_TILES ||
        (uint64_t)last_row_count * cache->binding->table->word_count < FEWEST_CACHED_WORDS) {
        return;
    }
    cache->age += cache->age < UINT32_MAX;
    enter_mode(cache, next_mode(cache));
    cache->looked = 0;
    cache->known = 0;
    if (cache->mode != RTK_CACHE_RESTS && !reserve_slots(cache, tiles)) {
        enter_mode(cache, RTK_CACHE_RESTS);
    }
}

/* Brings the copy up to date, and returns whether it was already. */
static bool recall_columns(const rtk_binding *binding, const rtk_kernels *kernels,
                           const rtk_tile_bytes *bytes, uint8_t *copy, bool is_filled)
{
    bool same = is_filled;
    for (uint32_t i = 0; i < binding->table->field_count; i++) {
        const rtk_member *member = &binding->members[i];
        if (!starts_column(binding, i)) {
            continue;
        }
        if (bytes->columns[member->column] == NULL) {
            return false; /* gathering reports it, and the recorder stops */
        }
        const size_t size = (size_t)RTK_TILE_ROWS * member->column_stride;
        const uint8_t *column =
            (const uint8_t *)bytes->columns[member->column] + bytes->first * member->column_stride;
        if (!is_filled || kernels->find_difference(column, copy, NULL, size) < size) {
            memcpy(copy, column, size);
            same = false;
        }
        copy += size;
    }
    return same;
}

/* The bytes in which a tile's spans differ from their copy, and the fields that hold them. */
typedef struct tile_changes {
    uint32_t count;
    uint32_t offsets[MOST_REVISED_BYTES];
    uint32_t field_count;
    uint32_t fields[MOST_REVISED_BYTES];
} tile_changes;

static size_t compared_size(const rtk_binding *binding)
{
    return (size_t)(RTK_TILE_ROWS - 1) * binding->span_pitch + binding->span_size;
}

/* Lists the differences from the one at `at`, unless they are too many to revise. */
static bool list_changes(const rtk_tile_cache *cache, const rtk_kernels *kernels,
                         const uint8_t *spans, const uint8_t *copy, size_t at,
                         tile_changes *changes)
{
    const rtk_table *table = cache->binding->table;
    const size_t size = compared_size(cache->binding);
    const uint32_t worthwhile =
        (table->flags & RETICK_UNORDERED) != 0 ? 0 : table->hashed_count / 4;
    for (changes->count = 0; at < size; changes->count++) {
        if (changes->count == worthwhile || changes->count == MOST_REVISED_BYTES) {
            return false;
        }
        changes->offsets[changes->count] = (uint32_t)at++;
        at += kernels->find_difference(spans + at, copy + at,
                                       cache->mask != NULL ? cache->mask + at : NULL, size - at);
    }
    return true;
}

/* Fails if they are too many, as the members of a union may be. */
static bool list_changed_fields(const rtk_binding *binding, tile_changes *changes)
{
    enum { PLACES = 256, LARGEST_NUMBER = 8 };
    uint32_t in_row[MOST_REVISED_BYTES];
    bool may_start[PLACES] = {false}; /* by a member's offset, modulo PLACES: it may have changed */
    for (uint32_t i = 0; i < changes->count; i++) {
        in_row[i] = binding->span_start + changes->offsets[i] % binding->span_pitch;
        for (uint32_t back = 0; back < LARGEST_NUMBER; back++) {
            may_start[(in_row[i] - back) % PLACES] = true;
        }
    }
    changes->field_count = 0;
    for (uint32_t index = 0; index < binding->table->field_count; index++) {
        const rtk_member *member = &binding->members[index];
        bool changed = false;
        for (uint32_t i = 0; may_start[member->offset % PLACES] && i < changes->count; i++) {
            changed |= in_row[i] - member->offset < member->size;
        }
        if (changed && binding->table->fields[index].slot != RTK_NO_SLOT) {
            if (changes->field_count == MOST_REVISED_BYTES) {
                return false;
            }
            changes->fields[changes->field_count++] = index;
        }
    }
    return true;
}

static void revise_fields(const tile_changes *changes, const uint8_t *copy, rtk_revision revision,
                          const rtk_hasher *hasher, const rtk_gather *gather, uint32_t row,
                          rtk_tile_summary *summary)
{
    const rtk_binding *binding = gather->binding;
    for (uint32_t i = 0; i < changes->field_count; i++) {
        const uint32_t index = changes->fields[i];
        rtk_gather_number(gather, index, copy, binding->span_pitch, row, RTK_TILE_ROWS);
        rtk_hasher_revise(hasher, gather->rows, row / RTK_TILE_ROWS, &binding->table->fields[index],
                          revision, summary);
    }
}

static bool recall_spans(const rtk_tile_cache *cache, const uint8_t *spans, uint8_t *copy,
                         bool is_filled, const rtk_hasher *hasher, const rtk_gather *gather,
                         uint32_t row, rtk_tile_summary *summary)
{
    const size_t size = compared_size(cache->binding);
    const size_t first =
        is_filled ? hasher->kernels->find_difference(spans, copy, cache->mask, size) : 0;
    if (first == size) {
        return true;
    }
    tile_changes changes;
    if (!is_filled || !list_changes(cache, hasher->kernels, spans, copy, first, &changes) ||
        !list_changed_fields(cache->binding, &changes)) {
        memcpy(copy, spans, size);
        return false;
    }
    revise_fields(&changes, copy, RTK_TAKE_OUT, hasher, gather, row, summary);
    for (uint32_t i = 0; i < changes.count; i++) {
        copy[changes.offsets[i]] = spans[changes.offsets[i]];
    }
    revise_fields(&changes, copy, RTK_PUT_IN, hasher, gather, row, summary);
    return true;
}

typedef struct cache_slot {
    uint64_t *tag; /* zero if the slot is empty */
    rtk_tile_summary *summary;
    uint8_t *copy;
} cache_slot;

static inline cache_slot slot_of(const rtk_tile_cache *cache, uint32_t tile)
{
    uint8_t *slot =
        cache->slots + (tile >> cache->shift) * (cache->summary_size + cache->copy_size);
    uint64_t *tag = (uint64_t *)(void *)slot;
    return (cache_slot){tag, (rtk_tile_summary *)(void *)(tag + 1), slot + cache->summary_size};
}

static uint64_t tag_of(uint32_t tile, bool by_column)
{
    return ((uint64_t)tile + 1) * 2 + by_column;
}

uint32_t rtk_tile_cache_repeat(rtk_tile_cache *cache, uint32_t first, uint32_t count,
                               const uint8_t *spans, rtk_hasher *hasher)
{
    const rtk_tile_cache local = *cache;
    const size_t size = compared_size(local.binding);
    const size_t step = (size_t)RTK_TILE_ROWS * local.binding->span_pitch;
    if (local.mode != RTK_CACHE_ALL || size > LARGEST_REPEATED) {
        return 0;
    }
    uint32_t done = 0;
    for (; done < count && first + done < local.slot_count; done++) {
        const cache_slot slot = slot_of(&local, first + done);
        if (*slot.tag != tag_of(first + done, false) ||
            hasher->kernels->find_difference(spans + done * step, slot.copy, local.mask, size) <
                size) {
            break;
        }
        rtk_hasher_repeat(hasher, local.binding->table, slot.summary);
    }
    cache->looked += done;
    cache->known += done;
    return done;
}

bool rtk_tile_cache_recall(rtk_tile_cache *cache, uint32_t tile, const rtk_tile_bytes *bytes,
                           const rtk_hasher *hasher, const rtk_gather *gather, uint32_t row,
                           rtk_tile_summary **summary)
{
    const bool by_column = bytes->columns != NULL;
    *summary = NULL;
    if (by_column ? !cache->takes_columns : bytes->stride != cache->binding->span_pitch) {
        return false;
    }
    const cache_slot slot = slot_of(cache, tile);
    uint8_t *copy = slot.copy;
    const bool is_filled = *slot.tag == tag_of(tile, by_column);
    *slot.tag = tag_of(tile, by_column);
    *summary = slot.summary;
    const bool known =
        by_column
            ? recall_columns(cache->binding, hasher->kernels, bytes, copy, is_filled)
            : recall_spans(cache, bytes->spans, copy, is_filled, hasher, gather, row, *summary);
    cache->looked++;
    cache->known += known;
    return known;
}
