/* Copies a frame out of the logs, and pairs its rows. */
#include "tui/model/inspection.h"

#include <inttypes.h>

static bool copy_dumps(rtk_browser *browser, const rtk_step *step, rtk_state copies[RTK_SIDES],
                       bool has[RTK_SIDES], rtk_error *error)
{
    const rtk_state *states[RTK_SIDES];
    if (!rtk_browser_dumps(browser, step, states, error)) {
        return false;
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        has[side] = states[side] != NULL;
        if (has[side] && !rtk_state_copy(&copies[side], states[side], error)) {
            return false;
        }
    }
    return true;
}

/* A step without frames if neither log has this one. */
static bool step_to(rtk_browser *browser, int64_t frame, rtk_step *step, rtk_error *error)
{
    rtk_walk_seek(&browser->walk, frame);
    const rtk_found found = rtk_walk_next(&browser->walk, step, error);
    if (found != RTK_FOUND || step->number != frame) {
        *step = (rtk_step){.number = frame, .verdict = RTK_FRAME_MISSING};
    }
    return found != RTK_FAILED;
}

static bool read_frame(rtk_inspection *inspection, int64_t before, rtk_step *step, rtk_error *error)
{
    rtk_browser *browser = inspection->browser;
    if (!step_to(browser, before, step, error) ||
        !copy_dumps(browser, step, inspection->states_before, inspection->has_before, error) ||
        !step_to(browser, inspection->frame, step, error) ||
        !copy_dumps(browser, step, inspection->states, inspection->has_dump, error)) {
        return false;
    }
    inspection->verdict = step->verdict;
    for (int side = 0; side < inspection->side_count; side++) {
        const rtk_log *log = browser->logs[side];
        const rtk_frame *frame = step->frame[side];
        inspection->before_frame = inspection->has_before[side] ? before : inspection->before_frame;
        inspection->has_frame[side] = frame != NULL;
        inspection->has_checksum[side] = frame != NULL && frame->digest != NULL;
        if (frame != NULL && frame->digest != NULL) {
            inspection->trace_counts[side] = frame->digest->trace_count;
        }
        if (!rtk_inputs_decode(&inspection->setup_inputs[side], rtk_log_schema(log),
                               rtk_log_setup(log), error) ||
            (frame != NULL && !rtk_inputs_decode(&inspection->inputs[side], rtk_log_schema(log),
                                                 frame->inputs, error))) {
            rtk_error_prefix(error, "%s", rtk_log_describe(log)->name);
            return false;
        }
    }
    return true;
}

/* A side's tables are null if its values are not known. */
static bool pair_rows(rtk_inspected_table *table, const rtk_table_pair *pair,
                      const rtk_tables *const tables[RTK_SIDES], rtk_error *error)
{
    table->pair = pair;
    for (int side = 0; side < RTK_SIDES; side++) {
        table->is_known[side] = tables[side] != NULL;
        table->rows[side] = rtk_pair_rows(pair, side, tables[side]);
        table->row_count[side] = table->rows[side]->count;
    }
    const rtk_rows *left = table->rows[RTK_LEFT];
    const rtk_rows *right = table->rows[RTK_RIGHT];
    table->is_compared =
        tables[RTK_LEFT] != NULL && tables[RTK_RIGHT] != NULL && pair->role == RTK_ROLE_COMPARED;
    table->row_differs = rtk_allocate(NULL, (size_t)left->count + 1);
    table->hash_differs = rtk_allocate(NULL, (size_t)pair->field_count + 1);
    if (table->row_differs == NULL || table->hash_differs == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    if (!rtk_match_rows(&table->match, pair, left, right, error)) {
        return false;
    }
    if (table->is_compared) {
        rtk_tally_table(&table->tally, pair, left, right, &table->match, table->row_differs);
    }
    return true;
}

static bool follow_rows(const rtk_inspection *inspection, rtk_inspected_table *table,
                        rtk_error *error)
{
    for (int side = 0; side < RTK_SIDES; side++) {
        const rtk_table_pair *own =
            rtk_pairing_find(&inspection->browser->own[side], table->pair->name);
        if (own == NULL || !inspection->has_before[side] || !inspection->has_dump[side]) {
            continue;
        }
        table->before[side] =
            rtk_pair_rows(table->pair, side, &inspection->states_before[side].tables);
        if (!rtk_match_rows(&table->past[side], own, table->before[side], table->rows[side],
                            error)) {
            return false;
        }
    }
    return true;
}

static void read_checksums(const rtk_inspection *inspection, rtk_inspected_table *table,
                           const rtk_step *step)
{
    const rtk_table_pair *pair = table->pair;
    for (int side = 0; side < RTK_SIDES; side++) {
        if (inspection->has_checksum[side] && !table->is_known[side]) {
            table->row_count[side] = rtk_pair_row_count(pair, side, step->frame[side]->digest);
        }
    }
    /* Where the row counts differ every hash does, which says nothing of the fields. */
    if (table->is_compared || !step->state_differs ||
        table->row_count[RTK_LEFT] != table->row_count[RTK_RIGHT]) {
        return;
    }
    for (uint32_t i = 0; i < pair->field_count; i++) {
        table->hash_differs[i] = rtk_hashes_differ(
            pair, &pair->fields[i], step->frame[RTK_LEFT]->digest, step->frame[RTK_RIGHT]->digest);
        table->tally.fields += table->hash_differs[i];
    }
}

static bool inspect_table(rtk_inspection *inspection, uint32_t index, const rtk_step *step,
                          rtk_error *error)
{
    const rtk_table_pair *pair = &inspection->browser->walk.pairing.tables[index];
    rtk_inspected_table *table = &inspection->tables[index];
    const rtk_tables *now[RTK_SIDES] = {NULL, NULL};
    const rtk_tables *setup[RTK_SIDES] = {NULL, NULL};
    for (int side = 0; side < inspection->side_count; side++) {
        setup[side] = &inspection->setup_inputs[side].tables;
        if (pair->is_input && inspection->has_frame[side]) {
            now[side] = &inspection->inputs[side].tables;
        } else if (!pair->is_input && inspection->has_dump[side]) {
            now[side] = &inspection->states[side].tables;
        }
    }
    if (!pair_rows(table, pair, now, error)) {
        return false;
    }
    if (pair->is_input) {
        return pair_rows(&inspection->setup[index], pair, setup, error);
    }
    read_checksums(inspection, table, step);
    return follow_rows(inspection, table, error);
}

static bool inspect(rtk_inspection *inspection, int64_t before, rtk_error *error)
{
    const uint32_t count = inspection->browser->walk.pairing.table_count;
    inspection->tables = rtk_allocate(NULL, (2 * (size_t)count + 1) * sizeof *inspection->tables);
    if (inspection->tables == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    inspection->setup = inspection->tables + count;
    inspection->table_count = count;
    rtk_step step;
    if (!read_frame(inspection, before, &step, error)) {
        return false;
    }
    for (uint32_t i = 0; i < count; i++) {
        if (!inspect_table(inspection, i, &step, error)) {
            rtk_error_prefix(error, "frame %" PRId64, inspection->frame);
            return false;
        }
    }
    return rtk_alignment_init(
        &inspection->traces, inspection->has_dump[RTK_LEFT] ? &inspection->states[RTK_LEFT] : NULL,
        inspection->has_dump[RTK_RIGHT] ? &inspection->states[RTK_RIGHT] : NULL, error);
}

rtk_inspection *rtk_inspection_open(rtk_browser *browser, int64_t frame, int64_t before,
                                    rtk_error *error)
{
    rtk_inspection *inspection = rtk_allocate(NULL, sizeof *inspection);
    if (inspection == NULL) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    inspection->browser = browser;
    inspection->side_count = browser->side_count;
    inspection->frame = frame;
    inspection->before_frame = RTK_NO_FRAME;
    if (!inspect(inspection, before, error)) {
        rtk_inspection_close(inspection);
        return NULL;
    }
    return inspection;
}

void rtk_inspection_close(rtk_inspection *inspection)
{
    if (inspection == NULL) {
        return;
    }
    for (uint32_t i = 0; i < 2 * inspection->table_count; i++) {
        rtk_inspected_table *table = &inspection->tables[i];
        rtk_match_free(&table->match);
        rtk_match_free(&table->past[RTK_LEFT]);
        rtk_match_free(&table->past[RTK_RIGHT]);
        rtk_release(NULL, table->row_differs);
        rtk_release(NULL, table->hash_differs);
    }
    for (int side = 0; side < RTK_SIDES; side++) {
        rtk_state_free(&inspection->states[side]);
        rtk_state_free(&inspection->states_before[side]);
        rtk_inputs_free(&inspection->inputs[side]);
        rtk_inputs_free(&inspection->setup_inputs[side]);
    }
    rtk_alignment_free(&inspection->traces);
    rtk_release(NULL, inspection->tables);
    rtk_release(NULL, inspection);
}
