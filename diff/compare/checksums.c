/* What can be shown of a frame that one side, or each, knows only by its digest. */
#include "diff/compare/explain.h"

#include "diff/log/locate.h"
#include "support/text/escape.h"

#include <inttypes.h>

static void list_row_counts(rtk_bad_frame *bad_frame, const rtk_table_pair *table,
                            uint32_t left_rows, uint32_t right_rows)
{
    rtk_differences *state = &bad_frame->finding->first.state;
    if (state->lone_row_count < RTK_MAX_LISTED) {
        state->lone_rows[state->lone_row_count++] = (rtk_lone_row){
            .table = rtk_finding_copy(bad_frame->finding, table->name),
            .side = left_rows > right_rows ? RTK_LEFT : RTK_RIGHT,
            .values = rtk_finding_format(
                bad_frame->finding, "%" PRIu32 " %s%s on the left, %" PRIu32 " on the right",
                left_rows, table->is_tree ? "value" : "row", rtk_plural(left_rows), right_rows)};
    }
}

/* `known` is the side with a dump, and `location` a row of it; or RTK_NO_SIDE. */
static void list_table(rtk_bad_frame *bad_frame, const rtk_table_pair *table, rtk_side known,
                       const rtk_row_location *location)
{
    const rtk_digest *left = &bad_frame->digests[RTK_LEFT];
    const rtk_digest *right = &bad_frame->digests[RTK_RIGHT];
    const uint32_t left_rows = rtk_pair_row_count(table, RTK_LEFT, left);
    const uint32_t right_rows = rtk_pair_row_count(table, RTK_RIGHT, right);
    if (left_rows != right_rows) {
        /* Every field's hash differs then, which says nothing about the fields. */
        list_row_counts(bad_frame, table, left_rows, right_rows);
        return;
    }
    /* In an unordered table the key is part of every field's hash. */
    bool only_keys = false;
    for (uint32_t i = 0; table->unordered && i < table->key_count; i++) {
        only_keys |= rtk_hashes_differ(table, &table->fields[table->keys[i]], left, right);
    }
    rtk_differences *state = &bad_frame->finding->first.state;
    for (uint32_t i = 0; i < table->field_count && state->change_count < RTK_MAX_LISTED; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (!rtk_hashes_differ(table, field, left, right) ||
            (only_keys && (field->side[RTK_LEFT]->flags & RETICK_KEY) == 0)) {
            continue;
        }
        rtk_change *change = &state->changes[state->change_count++];
        change->table = rtk_finding_copy(bad_frame->finding, table->name);
        change->field = rtk_finding_copy(bad_frame->finding, field->name);
        change->type = rtk_type_name(field->side[RTK_LEFT]->type);
        change->type_code = field->side[RTK_LEFT]->type;
        if (known == RTK_NO_SIDE) {
            continue;
        }
        const bool is_located = location->table == table->side[known];
        const rtk_rows *rows = rtk_pair_rows(table, known, &bad_frame->now[known].tables);
        if (is_located || rows->count == 1) {
            const uint32_t row = is_located ? location->row : 0;
            rtk_change_set_side(change, known, rows, row, field->side[known], bad_frame->finding);
            change->row[rtk_other_side(known)] = row;
        }
    }
}

/* Whether the compared tables have as many rows on both sides. */
static bool same_row_counts(const rtk_bad_frame *bad_frame)
{
    for (uint32_t i = 0; i < bad_frame->pairing->table_count; i++) {
        const rtk_table_pair *table = &bad_frame->pairing->tables[i];
        if (table->role == RTK_ROLE_COMPARED &&
            rtk_pair_row_count(table, RTK_LEFT, &bad_frame->digests[RTK_LEFT]) !=
                rtk_pair_row_count(table, RTK_RIGHT, &bad_frame->digests[RTK_RIGHT])) {
            return false;
        }
    }
    return true;
}

/* Puts the dump into the other side's schema, which the bad frame then has on both sides. A value
 * that does not fit there would be shown wrongly, so then the bad frame stays as it is. */
static bool project(rtk_bad_frame *bad_frame, rtk_side known, rtk_error *error)
{
    rtk_projection *projection = &bad_frame->projection;
    const rtk_schema *schema = rtk_log_schema(bad_frame->walk->logs[rtk_other_side(known)]);
    if (!rtk_projection_init(projection, bad_frame->pairing, known, &bad_frame->now[known], schema,
                             error)) {
        return false;
    }
    if (projection->misfit_table != NULL) {
        return true;
    }
    bad_frame->pairing = &projection->pairing;
    bad_frame->has_before[RTK_LEFT] = false;
    bad_frame->has_before[RTK_RIGHT] = false;
    return rtk_state_copy(&bad_frame->now[known], &projection->state, error) &&
           rtk_digest_copy(&bad_frame->digests[known], &projection->digest, error);
}

static void list_misfit(rtk_bad_frame *bad_frame, rtk_side known)
{
    const rtk_projection *projection = &bad_frame->projection;
    const rtk_field_pair *field = projection->misfit_field;
    rtk_differences *state = &bad_frame->finding->first.state;
    rtk_change *change = &state->changes[state->change_count++];
    change->table = rtk_finding_copy(bad_frame->finding, projection->misfit_table->name);
    change->field = rtk_finding_copy(bad_frame->finding, field->name);
    change->type = rtk_type_name(field->side[known]->type);
    change->type_code = field->side[known]->type;
    rtk_change_set_side(
        change, known,
        rtk_pair_rows(projection->misfit_table, known, &bad_frame->now[known].tables),
        projection->misfit_row, field->side[known], bad_frame->finding);
    change->row[rtk_other_side(known)] = projection->misfit_row;
}

/* The checksum has confirmed the other side's value, so all its state is known: the dump, with
 * that one change. */
static bool rebuild_other_side(rtk_bad_frame *bad_frame, rtk_side known, const rtk_schema *schema,
                               const rtk_row_location *location, rtk_error *error)
{
    const rtk_side other = rtk_other_side(known);
    rtk_compare_options exactly = bad_frame->walk->options;
    exactly.tolerance = 0;
    exactly.tolerance_ulps = 0;
    if (!rtk_state_copy(&bad_frame->now[other], &bad_frame->now[known], error) ||
        !rtk_state_copy(&bad_frame->before[other], &bad_frame->before[known], error) ||
        !rtk_pairing_init(&bad_frame->own_pairing, schema, schema, &exactly, error)) {
        return false;
    }
    rtk_rows_set_bits(&bad_frame->now[other].tables.rows[location->table->index], location->row,
                      location->field, location->bits);
    bad_frame->has_now[other] = true;
    bad_frame->has_before[other] = bad_frame->has_before[known];
    bad_frame->pairing = &bad_frame->own_pairing;
    rtk_finding_note(bad_frame->finding,
                     "the %s value was worked out from its checksum, which confirms it",
                     rtk_side_name(other));
    return rtk_list_differences(&bad_frame->finding->first.state, bad_frame->pairing,
                                &bad_frame->now[RTK_LEFT].tables, &bad_frame->now[RTK_RIGHT].tables,
                                bad_frame->finding, error);
}

static void judge_traces(rtk_bad_frame *bad_frame)
{
    const rtk_digest *left = &bad_frame->digests[RTK_LEFT];
    const rtk_digest *right = &bad_frame->digests[RTK_RIGHT];
    rtk_divergence *first = &bad_frame->finding->first;
    if (!bad_frame->pairing->ignore_traces) {
        first->trace_counts[RTK_LEFT] = (int64_t)left->trace_count;
        first->trace_counts[RTK_RIGHT] = (int64_t)right->trace_count;
        first->traces_differ =
            left->trace_count != right->trace_count ||
            ((left->trace_hash ^ right->trace_hash) & left->mask & right->mask) != 0;
    }
}

bool rtk_explain_from_checksums(rtk_bad_frame *bad_frame, rtk_error *error)
{
    rtk_finding *finding = bad_frame->finding;
    const rtk_side dumped = bad_frame->has_now[RTK_LEFT] ? RTK_LEFT : RTK_RIGHT;
    const rtk_side known = bad_frame->has_now[dumped] ? dumped : RTK_NO_SIDE;
    rtk_row_location location = {0};
    judge_traces(bad_frame);
    const bool projects = known != RTK_NO_SIDE && bad_frame->pairing->is_reshaped;
    if (projects && same_row_counts(bad_frame) && !project(bad_frame, known, error)) {
        return false;
    }
    if (known != RTK_NO_SIDE && !bad_frame->pairing->is_reshaped && same_row_counts(bad_frame)) {
        const rtk_schema *schema =
            rtk_log_schema(bad_frame->walk->logs[projects ? rtk_other_side(known) : known]);
        if (!rtk_locate(schema, &bad_frame->now[known], &bad_frame->digests[rtk_other_side(known)],
                        &location, error)) {
            return false;
        }
        if (location.field != NULL) {
            return rebuild_other_side(bad_frame, known, schema, &location, error);
        }
    }
    rtk_differences *state = &finding->first.state;
    *state = (rtk_differences){
        .cells = RTK_UNKNOWN,
        .lone_row_total = RTK_UNKNOWN,
        .changes = rtk_finding_allocate(finding, RTK_MAX_LISTED, sizeof(rtk_change)),
        .lone_rows = rtk_finding_allocate(finding, RTK_MAX_LISTED, sizeof(rtk_lone_row))};
    if (!rtk_finding_check(finding, error)) {
        return false;
    }
    if (bad_frame->projection.misfit_table != NULL) {
        list_misfit(bad_frame, known);
    }
    for (uint32_t i = 0; i < bad_frame->pairing->table_count; i++) {
        if (bad_frame->pairing->tables[i].role == RTK_ROLE_COMPARED) {
            list_table(bad_frame, &bad_frame->pairing->tables[i], known, &location);
        }
    }
    if ((bad_frame->digests[RTK_LEFT].mask & bad_frame->digests[RTK_RIGHT].mask) != UINT64_MAX) {
        rtk_finding_note(finding, "fields are named by 8-bit fingerprints: each one named differs, "
                                  "and one that differs is missed once in 256 times");
    }
    return true;
}
