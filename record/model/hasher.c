/* A tile adds to two things. Each field has a running hash: in an ordered table it is chained
 * from tile to tile, and in an unordered one it is a sum over the rows, so that their order is
 * lost. The sketch is three weighted sums over all rows, from which one differing row can be
 * named. The checksum then combines the fields in name order. docs/format.md defines each value. */
#include "record/model/hasher.h"

#include "record/base/hash.h"

void rtk_hasher_init(rtk_hasher *hasher, const rtk_kernels *kernels, rtk_digest *digest)
{
    hasher->kernels = kernels;
    hasher->digest = digest;
    hasher->weights_ready = 0;
}

uint32_t rtk_sketch_factor(const rtk_field *field)
{
    return (uint32_t)field->name_hash | 0x80000001U;
}

/* A row's weight in an ordered table is its tile's times that of its place in the tile. */
static uint64_t tile_weight(const rtk_table *table, uint32_t tile, uint32_t which)
{
    return rtk_hash_pair(table->name_hash + which, tile) | 1;
}

static uint32_t place_weight(uint32_t place, uint32_t which)
{
    return (uint32_t)rtk_hash_pair(which, place) | 1;
}

static uint64_t key_weight(const rtk_table *table, uint64_t key_hash, uint32_t which)
{
    return table->key_count > 0 ? rtk_hash_pair(table->name_hash + which, key_hash) | 1 : 0;
}

void rtk_sketch_weights(const rtk_rows *rows, uint32_t row, uint64_t weights[2])
{
    for (uint32_t which = 0; which < 2; which++) {
        weights[which] = (rows->table->flags & RETICK_UNORDERED) != 0
                             ? key_weight(rows->table, rtk_rows_key_hash(rows, row), which)
                             : tile_weight(rows->table, row / RTK_TILE_ROWS, which) *
                                   place_weight(row % RTK_TILE_ROWS, which);
    }
}

/* Text stands in as its 64-bit hash. */
typedef struct text_hashes {
    uint32_t low[RTK_TILE_ROWS];
    uint32_t high[RTK_TILE_ROWS];
} text_hashes;

static void hash_texts(text_hashes *hashes, const rtk_rows *rows, uint32_t tile, uint32_t count,
                       const rtk_field *field)
{
    for (uint32_t row = 0; row < count; row++) {
        const rtk_span text = rtk_rows_text(rows, tile * RTK_TILE_ROWS + row, field);
        const uint64_t hash = rtk_hash_bytes(text.data, text.size);
        hashes->low[row] = (uint32_t)hash;
        hashes->high[row] = (uint32_t)(hash >> 32);
    }
}

static inline rtk_term term_of(const rtk_rows *rows, uint32_t tile, uint32_t count,
                               const rtk_field *field, text_hashes *scratch)
{
    if (rtk_type_is_text(field->type)) {
        hash_texts(scratch, rows, tile, count, field);
        return (rtk_term){scratch->low, scratch->high, rtk_sketch_factor(field)};
    }
    const uint32_t *low = rtk_rows_column(rows, tile, field->word);
    return (rtk_term){low, rtk_type_is_wide(field->type) ? low + RTK_TILE_ROWS : NULL,
                      rtk_sketch_factor(field)};
}

static void hash_ordered(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count)
{
    enum { BATCH = 32 };
    const rtk_table *table = rows->table;
    const rtk_kernels *kernels = hasher->kernels;
    rtk_digest *digest = hasher->digest;
    for (; hasher->weights_ready < count; hasher->weights_ready++) {
        hasher->weights.first[hasher->weights_ready] = place_weight(hasher->weights_ready, 0);
        hasher->weights.second[hasher->weights_ready] = place_weight(hasher->weights_ready, 1);
    }
    text_hashes scratch;
    rtk_term terms[BATCH];
    uint32_t term_count = 0;
    uint64_t sums[RTK_SKETCH_SUMS] = {0};
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        if (field->slot != RTK_NO_SLOT) {
            const rtk_term term = terms[term_count++] = term_of(rows, tile, count, field, &scratch);
            uint64_t *hash = &digest->fields[field->slot];
            *hash = rtk_hash_pair(*hash, kernels->hash_column(term.low, count));
            if (term.high != NULL) {
                *hash = rtk_hash_pair(*hash, kernels->hash_column(term.high, count));
            }
        }
        if (term_count == BATCH || rtk_type_is_text(field->type) || i + 1 == table->field_count) {
            kernels->sketch(terms, term_count, count, &hasher->weights, sums);
            term_count = 0;
        }
    }
    const uint32_t tile_number = digest->rows[table->index] / RTK_TILE_ROWS;
    digest->sketch[0] += sums[0];
    digest->sketch[1] += sums[1] * tile_weight(table, tile_number, 0);
    digest->sketch[2] += sums[2] * tile_weight(table, tile_number, 1);
}

static void hash_unordered(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count)
{
    const rtk_table *table = rows->table;
    rtk_digest *digest = hasher->digest;
    struct {
        uint64_t key;
        uint64_t hash;
        uint64_t weighed;
    } each[RTK_TILE_ROWS];
    for (uint32_t row = 0; row < count; row++) {
        each[row].key = rtk_rows_key_hash(rows, tile * RTK_TILE_ROWS + row);
        each[row].hash = 0;
        each[row].weighed = 0;
    }
    text_hashes scratch;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[table->by_name[i]];
        if (field->slot == RTK_NO_SLOT) {
            continue;
        }
        const rtk_term term = term_of(rows, tile, count, field, &scratch);
        uint64_t sum = 0;
        for (uint32_t row = 0; row < count; row++) {
            const uint64_t bits = rtk_term_bits(&term, row);
            sum += rtk_hash_pair(each[row].key, bits);
            each[row].hash = rtk_hash_pair(each[row].hash, bits);
            each[row].weighed += rtk_sketch_fold(bits) * term.factor;
        }
        digest->fields[field->slot] += sum;
    }
    if (digest->rows[table->index] == 0) {
        hasher->row_hashes[table->index] = 0;
    }
    for (uint32_t row = 0; row < count; row++) {
        hasher->row_hashes[table->index] += each[row].hash;
        digest->sketch[0] += each[row].weighed;
        digest->sketch[1] += each[row].weighed * key_weight(table, each[row].key, 0);
        digest->sketch[2] += each[row].weighed * key_weight(table, each[row].key, 1);
    }
}

void rtk_hasher_tile(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count)
{
    if (count == 0 || rows->table->hashed_count == 0) {
        return;
    }
    if ((rows->table->flags & RETICK_UNORDERED) != 0) {
        hash_unordered(hasher, rows, tile, count);
    } else {
        hash_ordered(hasher, rows, tile, count);
    }
    hasher->digest->rows[rows->table->index] += count;
}

void rtk_hasher_finish(rtk_hasher *hasher, const rtk_schema *schema)
{
    rtk_digest *digest = hasher->digest;
    uint64_t hash = rtk_hash_pair(digest->trace_count, digest->trace_hash);
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[schema->by_name[i]];
        const uint32_t row_count = rtk_digest_rows(digest, table);
        if (row_count == 0) {
            continue;
        }
        const bool unordered = (table->flags & RETICK_UNORDERED) != 0;
        hash = rtk_hash_pair(hash, rtk_hash_pair(table->name_hash, row_count));
        for (uint32_t j = 0; j < table->field_count; j++) {
            const rtk_field *field = &table->fields[table->by_name[j]];
            if (field->slot != RTK_NO_SLOT) {
                const uint64_t values =
                    unordered ? hasher->row_hashes[table->index] : digest->fields[field->slot];
                hash = rtk_hash_pair(hash, rtk_hash_pair(field->name_hash, values));
            }
        }
    }
    digest->checksum = hash;
}

uint64_t rtk_hash_trace(uint64_t hash, const char *label, int64_t value)
{
    const uint64_t label_hash = rtk_hash_bytes(label, rtk_text_size(label, RTK_MAX_NAME));
    return rtk_hash_pair(hash, rtk_hash_pair(label_hash, (uint64_t)value));
}

uint64_t rtk_hash_traces(rtk_span traces, uint64_t *count)
{
    rtk_cursor cursor = rtk_cursor_over(traces);
    rtk_trace trace;
    uint64_t hash = 0;
    for (*count = 0; rtk_trace_next(&cursor, &trace); ++*count) {
        hash = rtk_hash_trace(hash, trace.label, trace.value);
    }
    return hash;
}

bool rtk_hasher_state(rtk_hasher *hasher, const rtk_schema *schema, const rtk_state *state,
                      rtk_error *error)
{
    rtk_digest *digest = hasher->digest;
    if (!rtk_digest_reset(digest, schema, schema->table_count, error)) {
        return false;
    }
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_rows *rows = rtk_tables_get(&state->tables, schema->tables[i]);
        for (uint32_t tile = 0; tile < rtk_tile_count(rows->count); tile++) {
            rtk_hasher_tile(hasher, rows, tile, rtk_tile_rows(rows->count, tile));
        }
    }
    digest->trace_hash = rtk_hash_traces(rtk_buffer_span(&state->traces), &digest->trace_count);
    rtk_hasher_finish(hasher, schema);
    return true;
}
