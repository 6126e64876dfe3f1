/* A tile adds to two things. Each field has a running hash: in an ordered table it is chained
 * from tile to tile, and in an unordered one it is a sum over the rows, so that their order is
 * lost. The sketch is three weighted sums over all rows, from which one differing row can be
 * named. The checksum then combines the fields in name order. docs/format.md defines each value. */
#include "record/model/hasher.h"

#include "record/base/assert.h"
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

/* XXH3 has other code for up to 8 bytes than for up to 16, and names fall on both sides at random.
 * Taking the shorter ones first spares the processor a wrong guess in every other row. */
static void hash_texts(const rtk_kernels *kernels, const rtk_rows *rows, const uint32_t *offsets,
                       uint32_t count, text_hashes *hashes)
{
    enum { SHORTER = 8, SHORT = 16 };
    const uint32_t *sizes = offsets + RTK_TILE_ROWS;
    const uint8_t *text = rows->text.size > 0 ? rows->text.data : (const uint8_t *)"";
    uint8_t order[RTK_TILE_ROWS];
    for (size_t row = 0, front = 0; row < count; row++) {
        order[front] = (uint8_t)row;
        order[count - 1 - (row - front)] = (uint8_t)row;
        front += sizes[row] <= SHORTER;
    }
    for (uint32_t i = 0; i < count; i++) {
        const uint32_t row = order[i];
        const uint32_t size = sizes[row];
        const uint8_t *bytes = size > 0 ? text + offsets[row] : text;
        const uint64_t hash = size <= SHORT ? XXH3_len_0to16_64b(bytes, size, XXH3_kSecret, 0)
                                            : kernels->hash_bytes(bytes, size);
        hashes->low[row] = (uint32_t)hash;
        hashes->high[row] = (uint32_t)(hash >> 32);
    }
}

/* The rows being hashed, and where what they add is also kept, if anywhere. */
typedef struct hashed_tile {
    const rtk_rows *rows;
    uint32_t tile;
    uint32_t count;
    rtk_tile_summary *summary;
    const void *ahead; /* may be null */
} hashed_tile;

static inline rtk_term term_of(const rtk_hasher *hasher, const hashed_tile *at,
                               const rtk_field *field, text_hashes *scratch)
{
    const uint32_t *low = rtk_rows_column(at->rows, at->tile, field->word);
    if (rtk_type_is_text(field->type)) {
        hash_texts(hasher->kernels, at->rows, low, at->count, scratch);
        return (rtk_term){scratch->low, scratch->high, rtk_sketch_factor(field)};
    }
    return (rtk_term){low, rtk_type_is_wide(field->type) ? low + RTK_TILE_ROWS : NULL,
                      rtk_sketch_factor(field)};
}

/* Turns sums under the weights of places into what the table's next tile adds to the sketch. */
static void weigh_tile(const rtk_hasher *hasher, const rtk_table *table,
                       uint64_t sums[RTK_SKETCH_SUMS])
{
    const uint32_t tile_number = hasher->digest->rows[table->index] / RTK_TILE_ROWS;
    sums[1] *= tile_weight(table, tile_number, 0);
    sums[2] *= tile_weight(table, tile_number, 1);
}

/* Some fields of a tile, which the kernels take together. At most one is text. AVX2 hashes three
 * columns at once, so a full batch is a multiple of three. */
enum { BATCH_FIELDS = 33 };
typedef struct field_batch {
    uint32_t next; /* the first field, in name order, that no batch has had */
    uint32_t count;
    uint32_t column_count;
    uintptr_t ahead;
    const rtk_field *fields[BATCH_FIELDS];
    rtk_term terms[BATCH_FIELDS];
    const uint32_t *columns[2 * BATCH_FIELDS];
    text_hashes text;
} field_batch;

static void start_batches(field_batch *batch, const hashed_tile *at)
{
    batch->next = 0;
    batch->column_count = 0;
    batch->ahead =
        (uintptr_t)(at->ahead != NULL ? at->ahead : rtk_rows_column(at->rows, at->tile, 0));
}

static bool next_batch(const rtk_hasher *hasher, const hashed_tile *at, field_batch *batch)
{
    const rtk_table *table = at->rows->table;
    batch->ahead += (size_t)batch->column_count * RTK_COLUMN_BYTES;
    uint32_t next = batch->next;
    uint32_t count = 0;
    uint32_t column_count = 0;
    for (bool has_text = false; next < table->field_count && count < BATCH_FIELDS; next++) {
        const rtk_field *field = &table->fields[table->by_name[next]];
        if (field->slot == RTK_NO_SLOT) {
            continue;
        }
        if (has_text && rtk_type_is_text(field->type)) {
            break;
        }
        has_text |= rtk_type_is_text(field->type);
        const rtk_term term = term_of(hasher, at, field, &batch->text);
        batch->fields[count] = field;
        batch->terms[count++] = term;
        batch->columns[column_count] = term.low;
        batch->columns[column_count + 1] = term.high;
        column_count += term.high != NULL ? 2 : 1;
    }
    batch->next = next;
    batch->count = count;
    batch->column_count = column_count;
    return count > 0;
}

/* `words` are the hashes of the field's columns. */
static inline void chain_field(rtk_digest *digest, const rtk_field *field, const uint64_t *words)
{
    const uint64_t hash = rtk_hash_pair(digest->fields[field->slot], words[0]);
    digest->fields[field->slot] =
        rtk_type_words(field->type) == 2 ? rtk_hash_pair(hash, words[1]) : hash;
}

static void hash_ordered(rtk_hasher *hasher, const hashed_tile *at, uint64_t sums[RTK_SKETCH_SUMS])
{
    for (; hasher->weights_ready < at->count; hasher->weights_ready++) {
        hasher->weights.first[hasher->weights_ready] = place_weight(hasher->weights_ready, 0);
        hasher->weights.second[hasher->weights_ready] = place_weight(hasher->weights_ready, 1);
    }
    field_batch batch;
    for (start_batches(&batch, at); next_batch(hasher, at, &batch);) {
        uint64_t hashes[2 * BATCH_FIELDS];
        hasher->kernels->hash_columns(batch.columns, batch.column_count, at->count, batch.ahead,
                                      hashes);
        const uint64_t *words = hashes;
        for (uint32_t i = 0; i < batch.count; i++) {
            const rtk_field *field = batch.fields[i];
            const uint32_t word_count = rtk_type_words(field->type);
            chain_field(hasher->digest, field, words);
            if (at->summary != NULL) {
                memcpy(at->summary->words + field->word, words, word_count * sizeof *words);
            }
            words += word_count;
        }
        hasher->kernels->sketch(batch.terms, batch.count, at->count, &hasher->weights, sums);
    }
    weigh_tile(hasher, at->rows->table, sums);
}

/* rtk_rows_key_hash of each row, a key field at a time. */
static void hash_keys(const rtk_hasher *hasher, const hashed_tile *at, text_hashes *scratch,
                      uint64_t *keys)
{
    const rtk_table *table = at->rows->table;
    memset(keys, 0, at->count * sizeof *keys);
    for (uint32_t i = 0; i < table->key_count; i++) {
        const rtk_field *field = &table->fields[table->keys[i]];
        const rtk_term term = term_of(hasher, at, field, scratch);
        const uint64_t sign =
            term.high == NULL && rtk_type_is_signed(field->type) ? 0x80000000U : 0;
        hasher->kernels->mix_keys(&term, sign, at->count, keys);
    }
}

static void add_row_hashes(rtk_hasher *hasher, const rtk_table *table, uint64_t sum)
{
    const bool is_first = hasher->digest->rows[table->index] == 0;
    hasher->row_hashes[table->index] = sum + (is_first ? 0 : hasher->row_hashes[table->index]);
}

static void hash_unordered(rtk_hasher *hasher, const hashed_tile *at,
                           uint64_t sums[RTK_SKETCH_SUMS])
{
    const rtk_table *table = at->rows->table;
    _Alignas(64) rtk_row_hashes each;
    field_batch batch;
    hash_keys(hasher, at, &batch.text, each.keys);
    memset(each.chains, 0, at->count * sizeof *each.chains);
    memset(each.weighed, 0, at->count * sizeof *each.weighed);
    for (start_batches(&batch, at); next_batch(hasher, at, &batch);) {
        uint64_t mixed[BATCH_FIELDS];
        hasher->kernels->mix_fields(batch.terms, batch.count, at->count, batch.ahead, &each, mixed);
        for (uint32_t i = 0; i < batch.count; i++) {
            hasher->digest->fields[batch.fields[i]->slot] += mixed[i];
            if (at->summary != NULL) {
                at->summary->words[batch.fields[i]->word] = mixed[i];
            }
        }
    }
    uint64_t chains = 0;
    uint64_t weighed = 0;
    for (uint32_t row = 0; row < at->count; row++) {
        chains += each.chains[row];
        weighed += each.weighed[row];
    }
    sums[0] = weighed;
    for (uint32_t which = 0; which < 2 && table->key_count > 0; which++) {
        sums[1 + which] =
            hasher->kernels->weigh_by_keys(table->name_hash + which, at->count, &each);
    }
    add_row_hashes(hasher, table, chains);
    if (at->summary != NULL) {
        at->summary->row_hashes = chains;
    }
}

static bool is_unordered(const rtk_table *table)
{
    return (table->flags & RETICK_UNORDERED) != 0;
}

static void count_tile(rtk_digest *digest, const rtk_table *table, uint32_t count,
                       const uint64_t sums[RTK_SKETCH_SUMS])
{
    digest->sketch[0] += sums[0];
    digest->sketch[1] += sums[1];
    digest->sketch[2] += sums[2];
    digest->rows[table->index] += count;
}

void rtk_hasher_summarise(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count,
                          const void *ahead, rtk_tile_summary *summary)
{
    if (count > 0 && rows->table->hashed_count > 0) {
        const hashed_tile at = {rows, tile, count, summary, ahead};
        uint64_t sums[RTK_SKETCH_SUMS] = {0};
        if (is_unordered(rows->table)) {
            hash_unordered(hasher, &at, sums);
        } else {
            hash_ordered(hasher, &at, sums);
        }
        count_tile(hasher->digest, rows->table, count, sums);
        if (summary != NULL) {
            memcpy(summary->sketch, sums, sizeof sums);
        }
    }
}

void rtk_hasher_tile(rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile, uint32_t count)
{
    rtk_hasher_summarise(hasher, rows, tile, count, NULL, NULL);
}

void rtk_hasher_repeat(rtk_hasher *hasher, const rtk_table *table, const rtk_tile_summary *summary)
{
    const bool unordered = is_unordered(table);
    for (const rtk_field *field = table->fields; field < table->fields + table->field_count;
         field++) {
        const uint64_t *words = summary->words + field->word;
        if (field->slot == RTK_NO_SLOT) {
            continue;
        }
        if (unordered) {
            hasher->digest->fields[field->slot] += words[0];
        } else {
            chain_field(hasher->digest, field, words);
        }
    }
    if (unordered) {
        add_row_hashes(hasher, table, summary->row_hashes);
    }
    count_tile(hasher->digest, table, RTK_TILE_ROWS, summary->sketch);
}

/* The sketch is linear, so subtracting what a field added takes it out again. */
void rtk_hasher_revise(const rtk_hasher *hasher, const rtk_rows *rows, uint32_t tile,
                       const rtk_field *field, rtk_revision revision, rtk_tile_summary *summary)
{
    RTK_ASSERT(!is_unordered(rows->table) && hasher->weights_ready == RTK_TILE_ROWS);
    const hashed_tile at = {rows, tile, RTK_TILE_ROWS, summary, NULL};
    text_hashes scratch;
    const rtk_term term = term_of(hasher, &at, field, &scratch);
    uint64_t sums[RTK_SKETCH_SUMS] = {0};
    hasher->kernels->sketch(&term, 1, RTK_TILE_ROWS, &hasher->weights, sums);
    weigh_tile(hasher, rows->table, sums);
    for (uint32_t i = 0; i < RTK_SKETCH_SUMS; i++) {
        summary->sketch[i] += revision == RTK_PUT_IN ? sums[i] : 0 - sums[i];
    }
    if (revision == RTK_PUT_IN) {
        const uint32_t *const columns[] = {term.low, term.high};
        hasher->kernels->hash_columns(columns, rtk_type_words(field->type), RTK_TILE_ROWS,
                                      (uintptr_t)term.low, summary->words + field->word);
    }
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
        const bool unordered = is_unordered(table);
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
