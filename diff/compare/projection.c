/* Every value that the dump has is copied, compared or not, since with all of them the 64-bit
 * checksum can prove the frame equal. A field that the dump lacks stays zero. */
#include "diff/compare/projection.h"

#include "diff/log/value.h"

#include <float.h>
#include <math.h>

/* The nearest value of another type, if that has one anywhere near. */
static uint64_t convert(const rtk_field_pair *field, rtk_side from, uint64_t bits)
{
    const rtk_field *source = field->side[from];
    const rtk_field *target = field->side[rtk_other_side(from)];
    if (field->same_type ||
        (rtk_type_is_integer(source->type) && rtk_type_is_integer(target->type))) {
        return bits;
    }
    const double value = rtk_number_value(source, bits);
    if (target->type == RETICK_F32) {
        const float narrow = isfinite(value) && fabs(value) > FLT_MAX ? 0 : (float)value;
        uint32_t word = 0;
        memcpy(&word, &narrow, sizeof word);
        return word;
    }
    if (target->type == RETICK_F64) {
        memcpy(&bits, &value, sizeof bits);
        return bits;
    }
    const double units = round(value / rtk_number_value(target, 1));
    if (units >= 0 && units < 0x1p64) {
        return (uint64_t)units;
    }
    return units < 0 && units >= -0x1p63 ? (uint64_t)(int64_t)units : 0;
}

static bool can_convert(const rtk_field_pair *field)
{
    return field->side[RTK_LEFT] != NULL && field->side[RTK_RIGHT] != NULL &&
           rtk_type_is_text(field->side[RTK_LEFT]->type) ==
               rtk_type_is_text(field->side[RTK_RIGHT]->type);
}

static bool copy_column(rtk_projection *projection, const rtk_table_pair *table,
                        const rtk_field_pair *field, rtk_side from, const rtk_rows *source,
                        rtk_rows *target, rtk_error *error)
{
    const rtk_field *own = field->side[from];
    const rtk_field *other = field->side[rtk_other_side(from)];
    const rtk_rows *left = from == RTK_LEFT ? source : target;
    const rtk_rows *right = from == RTK_LEFT ? target : source;
    for (uint32_t row = 0; row < source->count; row++) {
        if (rtk_type_is_text(own->type)) {
            if (!rtk_rows_set_text(target, row, other, rtk_rows_text(source, row, own), error)) {
                return false;
            }
            continue;
        }
        rtk_rows_set_bits(target, row, other,
                          convert(field, from, rtk_rows_bits(source, row, own)));
        if (!field->same_type && field->role == RTK_ROLE_COMPARED &&
            projection->misfit_table == NULL && !rtk_cell_equal(field, left, row, right, row)) {
            projection->misfit_table = table;
            projection->misfit_field = field;
            projection->misfit_row = row;
        }
    }
    return true;
}

static bool copy_table(rtk_projection *projection, const rtk_table_pair *table, rtk_side from,
                       const rtk_rows *source, rtk_error *error)
{
    rtk_rows *target =
        rtk_tables_edit(&projection->state.tables, table->side[rtk_other_side(from)], error);
    bool ok = target != NULL && rtk_rows_reserve(target, source->count, error);
    while (ok && target->count < source->count) {
        ok = rtk_rows_append(target, error);
    }
    for (uint32_t i = 0; ok && i < table->field_count; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (can_convert(field)) {
            ok = copy_column(projection, table, field, from, source, target, error);
        } else {
            projection->is_partial |= field->role == RTK_ROLE_COMPARED;
        }
    }
    return ok;
}

/* Gives a table that is paired with itself the roles that it has in the real pairing. */
static void copy_roles(rtk_table_pair *own, const rtk_table_pair *real, rtk_side side)
{
    const rtk_table *table = real->side[side];
    for (uint32_t i = 0; i < real->field_count; i++) {
        const rtk_field_pair *field = &real->fields[i];
        if (field->side[side] != NULL) {
            rtk_field_pair *copy = &own->fields[field->side[side] - table->fields];
            const bool is_lost = field->role == RTK_ROLE_COMPARED && !can_convert(field);
            copy->role = is_lost ? RTK_ROLE_IGNORED : field->role;
            copy->exact = copy->role == RTK_ROLE_COMPARED && field->tolerance == 0 &&
                          field->tolerance_ulps == 0 && field->precision == NULL;
        }
    }
    for (uint32_t i = 0; i < own->key_count; i++) {
        if (!own->fields[own->keys[i]].exact) {
            own->same_hashing = !own->unordered;
            own->key_count = 0;
        }
    }
    own->role = real->role;
    own->order_is_open = real->unordered && !own->unordered;
    own->exact = rtk_pair_is_exact(own);
}

bool rtk_projection_init(rtk_projection *projection, const rtk_pairing *real, rtk_side from,
                         const rtk_state *dump, const rtk_schema *schema, rtk_error *error)
{
    const rtk_side to = rtk_other_side(from);
    *projection = (rtk_projection){0};
    bool ok =
        rtk_pairing_init(&projection->pairing, schema, schema, &(rtk_compare_options){0}, error);
    projection->pairing.ignore_traces = real->ignore_traces;
    for (uint32_t i = 0; ok && i < real->table_count; i++) {
        const rtk_table_pair *table = &real->tables[i];
        const rtk_rows *rows = rtk_pair_rows(table, from, &dump->tables);
        if (table->side[to] != NULL) {
            copy_roles(&projection->pairing.tables[table->side[to]->index], table, to);
            ok = rows->count == 0 || copy_table(projection, table, from, rows, error);
        }
    }
    if (dump->traces.size > 0) {
        rtk_put_bytes(&projection->state.traces, dump->traces.data, dump->traces.size);
    }
    return ok && (!projection->state.traces.failed || RTK_FAIL_MEMORY(error)) &&
           rtk_digest_compute(&projection->digest, schema, &projection->state, error);
}

void rtk_projection_free(rtk_projection *projection)
{
    rtk_pairing_free(&projection->pairing);
    rtk_state_free(&projection->state);
    rtk_digest_free(&projection->digest);
}
