/* If one row differs, the two weighted sums differ by that row's weights times the difference of
 * the plain sums. The weights are pseudo-random, so no pattern of several rows imitates one. */
#include "diff/log/locate.h"

#include "record/base/hash.h"

/* A difference with this many low zero bits leaves too few to tell rows apart safely. */
enum { MOST_LOW_ZEROS = 36 };

static void locate_row(const rtk_schema *schema, const rtk_state *state,
                       const uint64_t change[RTK_SKETCH_SUMS], rtk_row_location *location)
{
    uint32_t matches = 0;
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_rows *rows = rtk_tables_get(&state->tables, schema->tables[i]);
        for (uint32_t row = 0; row < rows->count && rows->table->hashed_count > 0; row++) {
            uint64_t weights[2];
            rtk_sketch_weights(rows, row, weights);
            if (weights[0] != 0 && weights[0] * change[0] == change[1] &&
                weights[1] * change[0] == change[2]) {
                *location = (rtk_row_location){.table = schema->tables[i], .row = row};
                matches++;
            }
        }
    }
    if (matches != 1) {
        *location = (rtk_row_location){0};
    }
}

/* The value that would explain the change, if the field can hold it. */
static bool solve_field(const rtk_rows *rows, uint32_t row, const rtk_field *field, uint64_t change,
                        uint64_t *bits)
{
    if (field->slot == RTK_NO_SLOT || rtk_type_is_text(field->type)) {
        return false;
    }
    const uint64_t step = change * rtk_inverse(rtk_sketch_factor(field));
    const uint64_t ours = rtk_rows_bits(rows, row, field);
    if (rtk_type_is_wide(field->type)) {
        *bits = rtk_sketch_fold(rtk_sketch_fold(ours) + step);
        return true;
    }
    *bits = (uint32_t)ours + step;
    return *bits <= UINT32_MAX;
}

/* Tries each field's solution on a copy of the state, until the checksum confirms one. */
static bool find_value(const rtk_schema *schema, rtk_state *patched, uint64_t change,
                       uint64_t checksum, rtk_row_location *location, rtk_error *error)
{
    rtk_rows *rows = &patched->tables.rows[location->table->index];
    rtk_digest digest = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && location->field == NULL && i < location->table->field_count; i++) {
        const rtk_field *field = &location->table->fields[i];
        uint64_t bits = 0;
        if (!solve_field(rows, location->row, field, change, &bits)) {
            continue;
        }
        const uint64_t ours = rtk_rows_bits(rows, location->row, field);
        rtk_rows_set_bits(rows, location->row, field, bits);
        ok = rtk_digest_compute(&digest, schema, patched, error);
        if (ok && digest.checksum == checksum) {
            location->field = field;
            location->bits = rtk_rows_bits(rows, location->row, field);
        }
        rtk_rows_set_bits(rows, location->row, field, ours);
    }
    rtk_digest_free(&digest);
    return ok;
}

bool rtk_locate(const rtk_schema *schema, const rtk_state *state, const rtk_digest *other,
                rtk_row_location *location, rtk_error *error)
{
    *location = (rtk_row_location){0};
    rtk_digest ours = {0};
    const bool computed = rtk_digest_compute(&ours, schema, state, error);
    uint64_t change[RTK_SKETCH_SUMS];
    for (uint32_t i = 0; i < RTK_SKETCH_SUMS; i++) {
        change[i] = other->sketch[i] - ours.sketch[i];
    }
    rtk_digest_free(&ours);
    if (!computed || change[0] << (64 - MOST_LOW_ZEROS) == 0) {
        return computed;
    }
    locate_row(schema, state, change, location);
    if (location->table == NULL) {
        return true;
    }
    rtk_state patched = {0};
    const bool ok = rtk_state_copy(&patched, state, error) &&
                    find_value(schema, &patched, change[0], other->checksum, location, error);
    rtk_state_free(&patched);
    return ok;
}
