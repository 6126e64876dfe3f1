/* What is kept of a frame's state without its values: the checksum, a hash per field, row counts,
 * and a sketch from which one differing row can be named. docs/format.md defines each. */
#ifndef RTK_DIGEST_H
#define RTK_DIGEST_H

#include "record/model/state.h"

enum { RTK_SKETCH_SUMS = 3 };

typedef struct rtk_digest {
    const retick_allocator *allocator;
    uint64_t checksum;
    uint64_t sketch[RTK_SKETCH_SUMS];

    /* All ones where hashes are full, 0xff where they are short fingerprints. Compare two hashes
     * under both masks; equal fingerprints prove nothing. */
    uint64_t mask;
    uint64_t trace_hash;
    uint64_t trace_count;

    uint32_t table_count; /* tables defined by this frame; later ones are empty */
    uint32_t *rows;       /* by table index */
    uint32_t field_count;
    uint64_t *fields; /* by rtk_field.slot; zero for a field of an empty table */
    size_t row_capacity;
    size_t field_capacity;
} rtk_digest;

static inline uint32_t rtk_digest_rows(const rtk_digest *digest, const rtk_table *table)
{
    return table->index < digest->table_count ? digest->rows[table->index] : 0;
}

static inline uint64_t rtk_digest_field(const rtk_digest *digest, const rtk_field *field)
{
    return field->slot < digest->field_count ? digest->fields[field->slot] : 0;
}

/* Zeroes a digest and sizes it for the first `table_count` tables of a schema. */
bool rtk_digest_reset(rtk_digest *digest, const rtk_schema *schema, uint32_t table_count,
                      rtk_error *error);

/* Makes it cover more tables, as empty ones. */
bool rtk_digest_extend(rtk_digest *digest, const rtk_schema *schema, uint32_t table_count,
                       rtk_error *error);

/* The digest of a dump, with full hashes. */
bool rtk_digest_compute(rtk_digest *digest, const rtk_schema *schema, const rtk_state *state,
                        rtk_error *error);

bool rtk_digest_copy(rtk_digest *digest, const rtk_digest *from, rtk_error *error);
void rtk_digest_free(rtk_digest *digest);

/* ---- The sketch: sums of each row's weighed values, plain and under two row weights ---- */

/* The odd factor by which a field's term is weighed. */
uint32_t rtk_sketch_factor(const rtk_field *field);

/* A row's two weights. Both are zero in an unordered table without a key. */
void rtk_sketch_weights(const rtk_rows *rows, uint32_t row, uint64_t weights[2]);

/* What the sketch weighs of a 64-bit value, and back again: it is its own inverse. A change to the
 * high word alone must reach the low bits, or the sums would keep too little of it. */
static inline uint64_t rtk_sketch_fold(uint64_t bits)
{
    return bits ^ bits >> 32;
}

#endif
