#include "digest.h"

#include <stdlib.h>
#include <string.h>

enum { SKETCH_SUMS = 3 };

trace take_trace(cursor *traces)
{
    trace next;
    next.value = take_signed(traces);
    next.label = take_text(traces);
    next.phase = take_text(traces);
    next.file = take_text(traces);
    next.line = take_varint(traces);
    return next;
}

uint64_t stored_checksum(cursor digest)
{
    for (uint64_t tables = take_varint(&digest); tables > 0; tables--) {
        take_varint(&digest);
    }
    take_varint(&digest);
    return take_fixed(&digest, 8);
}

static size_t hashed_rows(const log_table *table)
{
    return table->hashed_count > 0 ? table->rows : 0;
}

static int has_key(const log_table *table)
{
    for (size_t i = 0; i < table->field_count; i++) {
        if (table->fields[i].flags & FIELD_KEY) {
            return 1;
        }
    }
    return 0;
}

static uint64_t key_hash(const log_table *table, size_t row)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < table->field_count; i++) {
        if (table->by_name[i]->flags & FIELD_KEY) {
            hash = hash_pair(hash, field_extended(table, row, table->by_name[i]));
        }
    }
    return hash;
}

static uint64_t half_tile_hash(const log_table *table, const log_field *field, size_t start,
                               size_t half)
{
    uint8_t bytes[4 * TILE_ROWS];
    size_t size = 0;
    for (size_t row = start; row < table->rows && row < start + TILE_ROWS; row++) {
        const uint64_t value = field_value(table, row, field) >> (32 * half);
        for (size_t i = 0; i < 4; i++) {
            bytes[size++] = (uint8_t)(value >> (8 * i));
        }
    }
    return hash_bytes(bytes, size);
}

static uint64_t field_hash(const log_table *table, const log_field *field)
{
    uint64_t hash = 0;
    if (table->flags & TABLE_UNORDERED) {
        for (size_t row = 0; row < table->rows; row++) {
            hash += hash_pair(key_hash(table, row), field_value(table, row, field));
        }
        return hash;
    }
    for (size_t start = 0; start < table->rows; start += TILE_ROWS) {
        for (size_t half = 0; half < field->words; half++) {
            hash = hash_pair(hash, half_tile_hash(table, field, start, half));
        }
    }
    return hash;
}

static uint64_t sum_of_row_hashes(const log_table *table)
{
    uint64_t sum = 0;
    for (size_t row = 0; row < table->rows; row++) {
        uint64_t hash = 0;
        for (size_t i = 0; i < table->field_count; i++) {
            if (table->by_name[i]->is_hashed) {
                hash = hash_pair(hash, field_value(table, row, table->by_name[i]));
            }
        }
        sum += hash;
    }
    return sum;
}

static uint64_t add_to_checksum(uint64_t checksum, const log_table *table)
{
    const int unordered = (table->flags & TABLE_UNORDERED) != 0;
    const uint64_t sum = unordered ? sum_of_row_hashes(table) : 0;
    checksum = hash_pair(checksum, hash_pair(hash_text(table->name), table->rows));
    for (size_t i = 0; i < table->field_count; i++) {
        const log_field *field = table->by_name[i];
        if (field->is_hashed) {
            const uint64_t hash = unordered ? sum : field_hash(table, field);
            checksum = hash_pair(checksum, hash_pair(hash_text(field->name), hash));
        }
    }
    return checksum;
}

static uint64_t row_weight(const log_table *table, size_t row)
{
    uint64_t weight = 0;
    for (const log_field *field = table->fields; field < table->fields + table->field_count;
         field++) {
        if (field->is_hashed) {
            const uint64_t value = field_value(table, row, field);
            weight += ((uint32_t)hash_text(field->name) | 0x80000001U) * (value ^ (value >> 32));
        }
    }
    return weight;
}

static uint64_t row_multiplier(const log_table *table, size_t row, uint64_t n)
{
    const uint64_t seed = hash_text(table->name) + n;
    if (table->flags & TABLE_UNORDERED) {
        return has_key(table) ? hash_pair(seed, key_hash(table, row)) | 1 : 0;
    }
    return (hash_pair(seed, row / TILE_ROWS) | 1) * ((uint32_t)hash_pair(n, row % TILE_ROWS) | 1);
}

static void add_to_sketch(uint64_t sketch[SKETCH_SUMS], const log_table *table)
{
    for (size_t row = 0; row < table->rows; row++) {
        const uint64_t weight = row_weight(table, row);
        sketch[0] += weight;
        sketch[1] += weight * row_multiplier(table, row, 0);
        sketch[2] += weight * row_multiplier(table, row, 1);
    }
}

/* The table whose name follows that of `last`, which may be null; or null after the last one. */
static const log_table *next_by_name(const log_schema *schema, const log_table *last)
{
    const log_table *next = NULL;
    for (const log_table *each = schema->tables; each < schema->tables + schema->count; each++) {
        if ((!last || strcmp(each->name, last->name) > 0) &&
            (!next || strcmp(each->name, next->name) < 0)) {
            next = each;
        }
    }
    return next;
}

static int take_hash_equals(cursor *digest, uint64_t hash, int full_hashes)
{
    return full_hashes ? take_fixed(digest, 8) == hash : take_fixed(digest, 1) == (uint8_t)hash;
}

void check_digest(const log_schema *schema, cursor traces, cursor digest, int full_hashes)
{
    uint64_t trace_count = 0;
    uint64_t traces_hash = 0;
    for (; traces.left > 0; trace_count++) {
        const trace next = take_trace(&traces);
        traces_hash =
            hash_pair(traces_hash, hash_pair(hash_text(next.label), (uint64_t)next.value));
    }
    uint64_t checksum = hash_pair(trace_count, traces_hash);
    uint64_t sketch[SKETCH_SUMS] = {0};
    for (const log_table *each = NULL; (each = next_by_name(schema, each)) != NULL;) {
        if (hashed_rows(each) > 0) {
            checksum = add_to_checksum(checksum, each);
            add_to_sketch(sketch, each);
        }
    }

    const uint64_t tables = take_varint(&digest);
    require(tables <= schema->count, "a digest's tables");
    for (size_t i = 0; i < tables; i++) {
        require(take_varint(&digest) == hashed_rows(&schema->tables[i]), "a digest's rows");
    }
    require(take_varint(&digest) == trace_count, "a digest's traces");
    require(take_fixed(&digest, 8) == checksum, "a checksum does not follow from its dump");
    for (size_t i = 0; i < SKETCH_SUMS; i++) {
        require(take_fixed(&digest, 8) == sketch[i], "a sketch does not follow from its dump");
    }
    for (const log_table *each = schema->tables; each < schema->tables + tables; each++) {
        for (const log_field *field = each->fields; field < each->fields + each->field_count;
             field++) {
            require(!field->is_hashed ||
                        take_hash_equals(&digest, field_hash(each, field), full_hashes),
                    "a field's hash does not follow from its dump");
        }
    }
    require(take_hash_equals(&digest, traces_hash, full_hashes), "the traces' hash");
}
