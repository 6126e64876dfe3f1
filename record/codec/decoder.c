/* Undoes the encoder's steps, in place on the dump before: lines the rows up, picks out those
 * that changed, and adds each block of residuals to its prediction. The bytes are untrusted. A
 * bad count fails the cursor, which is checked once at the end, and every string is checked to
 * lie within its table's text. */
#include "record/codec/decoder.h"

#include "record/codec/align.h"
#include "record/codec/block.h"

enum { KNOWN_DUMP_FLAGS = RTK_DUMP_PLAN | RTK_DUMP_MOVES | RTK_DUMP_SPARSE | RTK_DUMP_TEXT };

void rtk_decoder_free(rtk_decoder *decoder)
{
    const retick_allocator *allocator = decoder->spare.text.allocator;
    for (size_t i = 0; i < decoder->plan_capacity; i++) {
        rtk_plan_free(&decoder->plans[i], allocator);
    }
    rtk_release(allocator, decoder->plans);
    decoder->plans = NULL;
    decoder->plan_capacity = 0;
    rtk_rows_free(&decoder->spare);
}

static void apply_block(const rtk_kernels *kernels, const rtk_predictor *predictor,
                        const rtk_coded_block *block, const uint32_t *source, uint32_t *column)
{
    if (predictor->kind != RTK_PREDICT_ABOVE) {
        kernels->restore(predictor, block->values, source, block->count, column);
        return;
    }
    uint32_t above = 0;
    for (uint32_t row = 0; row < block->count; row++) {
        above += rtk_unzigzag(block->values[row]);
        column[row] = above;
    }
}

static void get_blocks(const rtk_kernels *kernels, const rtk_plan *plan, rtk_cursor *cursor,
                       rtk_rows *rows)
{
    rtk_coded_block block;
    for (uint32_t tile = 0; tile < rtk_tile_count(rows->count) && !cursor->failed; tile++) {
        block.count = rtk_tile_rows(rows->count, tile);
        for (uint32_t i = 0; i < plan->word_count; i++) {
            const rtk_predictor *predictor = &plan->words[plan->order[i]].predictor;
            if (!rtk_block_get(kernels, cursor, &block)) {
                if (rtk_predicts_unchanged(predictor)) {
                    continue;
                }
                memset(block.values, 0, block.count * sizeof *block.values);
            }
            apply_block(kernels, predictor, &block, rtk_rows_column(rows, tile, predictor->source),
                        rtk_rows_column(rows, tile, plan->order[i]));
        }
    }
}

/* Steps `row` to the next listed row. It starts as UINT32_MAX, one before the first. */
static bool next_listed(rtk_cursor *list, uint32_t row_count, uint32_t *row)
{
    const uint32_t step = rtk_get_count(list, row_count - (*row + 1));
    *row += step;
    return step > 0;
}

static bool gather_listed(rtk_decoder *decoder, rtk_cursor *cursor, const rtk_rows *rows,
                          rtk_error *error)
{
    rtk_cursor counting = *cursor;
    uint32_t count = 0;
    for (uint32_t row = UINT32_MAX; next_listed(&counting, rows->count, &row);) {
        count++;
    }
    if (!rtk_align_borrow(&decoder->spare, rows->table, count, error)) {
        return false;
    }
    for (uint32_t row = UINT32_MAX, i = 0; next_listed(cursor, rows->count, &row); i++) {
        rtk_align_copy_row(&decoder->spare, i, rows, row);
    }
    return true;
}

/* Together the strings are no longer than their storage, so reading them all is bounded too. */
static bool text_in_bounds(const rtk_rows *rows)
{
    uint64_t total = 0;
    for (uint32_t i = 0; i < rows->table->field_count; i++) {
        const rtk_field *field = &rows->table->fields[i];
        for (uint32_t row = 0; rtk_type_is_text(field->type) && row < rows->count; row++) {
            const uint32_t *offset = rtk_rows_word(rows, row, field->word);
            total += offset[RTK_TILE_ROWS];
            if ((uint64_t)offset[0] + offset[RTK_TILE_ROWS] > rows->text.size) {
                return false;
            }
        }
    }
    return total <= rows->text.size;
}

static rtk_plan *plan_for(rtk_decoder *decoder, const rtk_table *table, bool reset)
{
    const retick_allocator *allocator = decoder->spare.text.allocator;
    if (!rtk_reserve(allocator, &decoder->plans, &decoder->plan_capacity, table->index + 1,
                     sizeof *decoder->plans)) {
        return NULL;
    }
    rtk_plan *plan = &decoder->plans[table->index];
    return (plan->words != NULL && !reset) || rtk_plan_reset(plan, table, allocator) ? plan : NULL;
}

static bool get_table(rtk_decoder *decoder, rtk_cursor *cursor, rtk_rows *rows, uint32_t count,
                      rtk_error *error)
{
    const uint32_t flags = rtk_get_count(cursor, KNOWN_DUMP_FLAGS);
    rtk_plan *plan =
        plan_for(decoder, rows->table, (flags & RTK_DUMP_PLAN) != 0 || rows->count == 0);
    if ((flags & RTK_DUMP_TEXT) != 0) {
        const rtk_span text = rtk_get_span(cursor);
        rows->text.size = 0;
        rtk_put_bytes(&rows->text, text.data, text.size);
    }
    if (plan == NULL || rows->text.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    if (!((flags & RTK_DUMP_MOVES) != 0
              ? rtk_align_apply_moves(rows, count, cursor, &decoder->spare, error)
              : rtk_align_resize(rows, count, error))) {
        return false;
    }
    const bool sparse = (flags & RTK_DUMP_SPARSE) != 0;
    rtk_cursor list = *cursor;
    if (sparse && !gather_listed(decoder, cursor, rows, error)) {
        return false;
    }
    if ((flags & RTK_DUMP_PLAN) != 0) {
        rtk_plan_get(plan, cursor);
    }
    get_blocks(decoder->kernels, plan, cursor, sparse ? &decoder->spare : rows);
    for (uint32_t row = UINT32_MAX, i = 0; sparse && next_listed(&list, count, &row); i++) {
        rtk_align_copy_row(rows, row, &decoder->spare, i);
    }
    if (rows->table->has_text && !text_in_bounds(rows)) {
        rtk_cursor_fail(cursor);
    }
    return true;
}

bool rtk_decode(rtk_decoder *decoder, const rtk_schema *schema, rtk_span encoded, rtk_state *state,
                rtk_error *error)
{
    if (decoder->kernels == NULL) {
        decoder->kernels = rtk_kernels_choose(true);
    }
    rtk_cursor cursor = rtk_cursor_over(encoded);
    const rtk_span traces = rtk_get_span(&cursor);
    if (!rtk_traces_valid(traces)) {
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED, "damaged: a dump's traces cannot be read");
    }
    state->traces.size = 0;
    rtk_put_bytes(&state->traces, traces.data, traces.size);
    if (state->traces.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    const uint32_t table_count = rtk_get_count(&cursor, schema->table_count);
    uint64_t total = 0;
    for (uint32_t i = 0; i < schema->table_count && !cursor.failed; i++) {
        const rtk_table *table = schema->tables[i];
        const uint32_t most = (table->flags & RETICK_STATE) != 0 ? RTK_MAX_ROWS : 0;
        const uint32_t count = i < table_count ? rtk_get_count(&cursor, most) : 0;
        rtk_rows *rows = rtk_tables_edit(&state->tables, table, error);
        total += rtk_rows_bytes(table, count);
        if (total > RTK_MAX_STATE_BYTES) {
            return RTK_FAIL(error, RETICK_ERROR_LIMIT, "a dump is past the limit of %d MiB",
                            RTK_MAX_STATE_BYTES >> 20);
        }
        if (rows == NULL || (count > 0 && !get_table(decoder, &cursor, rows, count, error))) {
            return false;
        }
        if (count == 0) {
            rtk_rows_clear(rows);
        }
        total += rows->text.size;
        rtk_rows_trim(rows);
    }
    return (!cursor.failed && cursor.left == 0) ||
           RTK_FAIL(error, RETICK_ERROR_DAMAGED, "damaged: a dump does not fit the log's tables");
}
