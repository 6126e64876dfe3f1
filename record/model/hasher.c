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

static uint64_t place_weight(uint32_t place, uint32_t which)
{
    return rtk_hash_pair(which, place) | 1;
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

/* A field's words in one tile. Text stands in as its 64-bit hash. */
typedef struct field_words {
    const uint32_t *low;
    const uint32_t *high; /* null for a 32-bit field */
    uint32_t text_hashes[2][RTK_TILE_ROWS];
} field_words;

static void find_words(field_words *words, const rtk_rows *rows, uint32_t tile, uint32_t count,
                       const rtk_field *field)
{
    if (!rtk_type_is_text(field->type)) {
        words->low = rtk_rows_column(rows, tile, field->word);
        words->high = rtk_type_is_wide(field->type) ? words->low + RTK_TILE_ROWS : NULL;
        return;
    }
    for (uint32_t row = 0; row < count; row++) {
        const rtk_span text = rtk_rows_text(rows, tile * RTK_TILE_ROWS + row, field);
        const uint64_t hash = rtk_hash_bytes(text.data, text.size);
        words->text_hashes[0][row] = (uint32_t)hash;
        words->text_hashes[1][row] = (uint32_t)(hash >> 32);
    }
    words->low = words->text_hashes[0];
    words->high = words->text_hashes[1];
}

static void weigh_field(rtk_hasher *hasher, const field_words *words, uint32_t count,
                        const rtk_field *field)
{
    const uint32_t factor = rtk_sketch_factor(field);
    if (words->high == NULL) {
        hasher->kernels->weigh(hasher->row_sums, words->low, count, factor);
        return;
    }
    for (uint32_t row = 0; row < count; row++) {
        const uint64_t bits = words->low[row] | (uint64_t)words->high[row] << 32;
        hasher->row_sums[row] += rtk_sketch_fold(bits) * factor;
    }
}

static void hash_ordered(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count)
{
    const rtk_table *table = rows->table;
    rtk_digest *digest = hasher->digest;
    field_words words;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        if (field->slot == RTK_NO_SLOT) {
            continue;
        }
        find_words(&words, rows, tile, count, field);
        uint64_t *hash = &digest->fields[field->slot];
        *hash = rtk_hash_pair(*hash, hasher->kernels->hash_column(words.low, count));
        if (words.high != NULL) {
            *hash = rtk_hash_pair(*hash, hasher->kernels->hash_column(words.high, count));
        }
        weigh_field(hasher, &words, count, field);
    }
    for (; hasher->weights_ready < count; hasher->weights_ready++) {
        hasher->row_weights[hasher->weights_ready][0] = place_weight(hasher->weights_ready, 0);
        hasher->row_weights[hasher->weights_ready][1] = place_weight(hasher->weights_ready, 1);
    }
    uint64_t plain = 0;
    uint64_t first = 0;
    uint64_t second = 0;
    for (uint32_t row = 0; row < count; row++) {
        plain += hasher->row_sums[row];
        first += hasher->row_sums[row] * hasher->row_weights[row][0];
        second += hasher->row_sums[row] * hasher->row_weights[row][1];
    }
    const uint32_t tile_number = digest->rows[table->index] / RTK_TILE_ROWS;
    digest->sketch[0] += plain;
    digest->sketch[1] += first * tile_weight(table, tile_number, 0);
    digest->sketch[2] += second * tile_weight(table, tile_number, 1);
}

static void hash_unordered(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count)
{
    const rtk_table *table = rows->table;
    rtk_digest *digest = hasher->digest;
    uint64_t key_hashes[RTK_TILE_ROWS];
    uint64_t row_hashes[RTK_TILE_ROWS];
    for (uint32_t row = 0; row < count; row++) {
        key_hashes[row] = rtk_rows_key_hash(rows, tile * RTK_TILE_ROWS + row);
        row_hashes[row] = 0;
    }
    field_words words;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[table->by_name[i]];
        if (field->slot == RTK_NO_SLOT) {
            continue;
        }
        find_words(&words, rows, tile, count, field);
        uint64_t sum = 0;
        for (uint32_t row = 0; row < count; row++) {
            const uint64_t high = words.high != NULL ? words.high[row] : 0;
            const uint64_t bits = words.low[row] | high << 32;
            sum += rtk_hash_pair(key_hashes[row], bits);
            row_hashes[row] = rtk_hash_pair(row_hashes[row], bits);
        }
        digest->fields[field->slot] += sum;
        weigh_field(hasher, &words, count, field);
    }
    if (digest->rows[table->index] == 0) {
        hasher->row_hashes[table->index] = 0;
    }
    for (uint32_t row = 0; row < count; row++) {
        hasher->row_hashes[table->index] += row_hashes[row];
        digest->sketch[0] += hasher->row_sums[row];
        digest->sketch[1] += hasher->row_sums[row] * key_weight(table, key_hashes[row], 0);
        digest->sketch[2] += hasher->row_sums[row] * key_weight(table, key_hashes[row], 1);
    }
}

void rtk_hasher_tile(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count)
{
    if (count == 0 || rows->table->hashed_count == 0) {
        return;
    }
    memset(hasher->row_sums, 0, count * sizeof *hasher->row_sums);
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
