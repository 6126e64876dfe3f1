/* Each table is coded against its rows in the dump before. Those are first lined up with the new
 * ones, by key if rows have moved. If few rows changed, only they are coded. Each word of a row
 * then has a predictor, and what is stored is how far the prediction was off: bit-packed in a
 * large table, and as whole bytes, which suit zstd better, in a small one. A table with no rows
 * before is predicted from itself. */
#include "record/codec/encoder.h"

#include "record/base/assert.h"
#include "record/codec/block.h"

enum {
    SEARCH_INTERVAL = 128,
    FIRST_SEARCH_INTERVAL = 8, /* a game's first frames are often unlike the rest */
    FEWEST_ROWS_TO_SEARCH = 32,
    FEWEST_ROWS_TO_PACK = 2048 /* smaller tables can afford whole bytes and zstd */
};

void rtk_encoder_init(rtk_encoder *encoder, const retick_allocator *allocator,
                      const rtk_kernels *kernels)
{
    *encoder = (rtk_encoder){.allocator = allocator, .kernels = kernels};
    encoder->picked.text.allocator = allocator;
    encoder->picked_base.text.allocator = allocator;
}

void rtk_encoder_free(rtk_encoder *encoder)
{
    for (size_t i = 0; i < encoder->plan_capacity; i++) {
        rtk_plan_free(&encoder->plans[i].key, encoder->allocator);
        rtk_plan_free(&encoder->plans[i].delta, encoder->allocator);
    }
    rtk_release(encoder->allocator, encoder->plans);
    rtk_release(encoder->allocator, encoder->key_map.slots);
    rtk_rows_free(&encoder->picked);
    rtk_rows_free(&encoder->picked_base);
    rtk_encoder_init(encoder, encoder->allocator, encoder->kernels);
}

static void find_residuals(const rtk_kernels *kernels, const rtk_predictor *predictor,
                           const rtk_rows *rows, const rtk_rows *base, uint32_t tile, uint32_t word,
                           rtk_coded_block *block)
{
    static const uint32_t zeros[RTK_TILE_ROWS] = {0};
    const uint32_t *column = rtk_rows_column(rows, tile, word);
    const uint32_t *before = base != NULL ? rtk_rows_column(base, tile, word) : zeros;
    const uint32_t *source = zeros;
    uint32_t above[RTK_TILE_ROWS];
    if (predictor->kind == RTK_PREDICT_ABOVE) {
        above[0] = 0;
        memcpy(above + 1, column, (block->count - 1) * sizeof *above);
        before = above;
    } else if (base != NULL && rtk_predictor_has_source(predictor)) {
        source = rtk_rows_column(predictor->source_is_new ? rows : base, tile, predictor->source);
    }
    block->all = kernels->residuals(predictor, column, before, source, block->count,
                                    (size_t)rows->table->word_count * RTK_TILE_ROWS, block->values);
}

static void put_blocks(rtk_encoder *encoder, rtk_plan *plan, const rtk_rows *rows,
                       const rtk_rows *base, bool pack, rtk_buffer *out)
{
    RTK_ASSERT(base == NULL || base->count == rows->count);
    rtk_coded_block block;
    const size_t start = out->size;
    for (uint32_t tile = 0; tile < rtk_tile_count(rows->count); tile++) {
        block.count = rtk_tile_rows(rows->count, tile);
        for (uint32_t i = 0; i < plan->word_count; i++) {
            rtk_plan_word *word = &plan->words[plan->order[i]];
            uint8_t *room = rtk_buffer_room(out, RTK_BLOCK_MAX);
            if (room == NULL) {
                return;
            }
            find_residuals(encoder->kernels, &word->predictor, rows, base, tile, plan->order[i],
                           &block);
            const uint8_t *end =
                pack && block.count == RTK_TILE_ROWS
                    ? rtk_block_put_packed(encoder->kernels, &block, &word->width, room)
                    : rtk_block_put_loose(encoder->kernels, &block, room);
            RTK_ASSERT(end - room <= RTK_BLOCK_MAX);
            out->size += (size_t)(end - room);
        }
    }
    encoder->packed_bytes += pack ? out->size - start : 0;
}

/* Judges a large table by a few tiles, to spare a dense one the search for changed rows. */
static bool looks_dense(const rtk_kernels *kernels, const rtk_rows *rows, const rtk_rows *base)
{
    enum { LOOKS = 4, FEWEST_TILES = 16 };
    const uint32_t tiles = rows->count / RTK_TILE_ROWS;
    uint32_t changed = 0;
    for (uint32_t look = 0; look < LOOKS && tiles >= FEWEST_TILES; look++) {
        uint8_t mask[RTK_MASK_BYTES];
        uint8_t list[RTK_TILE_ROWS];
        const uint32_t tile = tiles * (2 * look + 1) / (2 * LOOKS);
        kernels->mark_changed(rtk_rows_column(rows, tile, 0), rtk_rows_column(base, tile, 0),
                              rows->table->word_count, mask);
        changed += rtk_mask_rows(mask, list);
    }
    return changed > LOOKS * RTK_TILE_ROWS / 2;
}

/* Lists the changed rows and gathers them, unless so many changed that it would not pay. */
static rtk_found pick_changed(rtk_encoder *encoder, const rtk_rows *rows, const rtk_rows *base,
                              rtk_buffer *out, rtk_error *error)
{
    const size_t start = out->size;
    uint32_t picked = 0;
    uint32_t next = 0;
    for (uint32_t tile = 0; tile < rtk_tile_count(rows->count); tile++) {
        uint8_t mask[RTK_MASK_BYTES];
        uint8_t changed[RTK_TILE_ROWS];
        const uint32_t first = tile * RTK_TILE_ROWS;
        const uint32_t in_tile = rtk_tile_rows(rows->count, tile);
        encoder->kernels->mark_changed(rtk_rows_column(rows, tile, 0),
                                       rtk_rows_column(base, tile, 0), rows->table->word_count,
                                       mask);
        uint32_t count = rtk_mask_rows(mask, changed);
        while (count > 0 && changed[count - 1] >= in_tile) {
            count--;
        }
        if (picked + count > (first + in_tile) / 3 + rows->count / 32) {
            out->size = start;
            return RTK_NONE;
        }
        if (!rtk_align_borrow(&encoder->picked, rows->table, picked + count, error) ||
            !rtk_align_borrow(&encoder->picked_base, rows->table, picked + count, error)) {
            return RTK_FAILED;
        }
        for (uint32_t i = 0; i < count; i++, picked++) {
            const uint32_t row = first + changed[i];
            rtk_put_varint(out, row - next + 1);
            next = row + 1;
            rtk_align_copy_row(&encoder->picked, picked, rows, row);
            rtk_align_copy_row(&encoder->picked_base, picked, base, row);
        }
    }
    rtk_put_varint(out, 0);
    return RTK_FOUND;
}

static bool line_up(rtk_encoder *encoder, const rtk_rows *rows, rtk_rows *base, bool by_key,
                    rtk_buffer *out, rtk_error *error)
{
    if (!by_key) {
        return rtk_align_resize(base, rows->count, error);
    }
    const size_t start = out->size;
    if (!rtk_align_put_moves(rows, base, &encoder->key_map, out)) {
        return RTK_FAIL_MEMORY(error);
    }
    rtk_cursor moves = rtk_cursor_over((rtk_span){out->data + start, out->size - start});
    return rtk_align_apply_moves(base, rows->count, &moves, &encoder->picked, error);
}

static void keep_plan_fresh(rtk_table_plans *plans, const rtk_rows *rows, const rtk_rows *base)
{
    if (rows->count >= FEWEST_ROWS_TO_SEARCH) {
        const uint32_t age = plans->dumps_since_start++;
        if (age % SEARCH_INTERVAL == 0 || age == FIRST_SEARCH_INTERVAL) {
            rtk_plan_search(&plans->delta, rows, base);
            plans->delta_sent = false;
        }
    }
}

static bool put_delta(rtk_encoder *encoder, rtk_table_plans *plans, const rtk_rows *rows,
                      rtk_rows *base, uint8_t *flags, rtk_buffer *out, rtk_error *error)
{
    *flags |= rtk_align_wanted(rows, base) ? RTK_DUMP_MOVES : 0;
    if (!line_up(encoder, rows, base, (*flags & RTK_DUMP_MOVES) != 0, out, error)) {
        return false;
    }
    const rtk_found sparse =
        rows->count >= FEWEST_ROWS_TO_SEARCH && !looks_dense(encoder->kernels, rows, base)
            ? pick_changed(encoder, rows, base, out, error)
            : RTK_NONE;
    if (sparse == RTK_FAILED) {
        return false;
    }
    if (sparse == RTK_FOUND) {
        *flags |= RTK_DUMP_SPARSE;
        rows = &encoder->picked;
        base = &encoder->picked_base;
    }
    keep_plan_fresh(plans, rows, base);
    if (!plans->delta_sent) {
        *flags |= RTK_DUMP_PLAN;
        rtk_plan_put(&plans->delta, out);
        plans->delta_sent = true;
    }
    const bool pack = sparse == RTK_NONE && rows->count >= FEWEST_ROWS_TO_PACK;
    put_blocks(encoder, &plans->delta, rows, base, pack, out);
    return true;
}

static void put_fresh(rtk_encoder *encoder, rtk_table_plans *plans, const rtk_rows *rows,
                      uint8_t *flags, rtk_buffer *out)
{
    rtk_plan_search(&plans->key, rows, NULL);
    *flags |= RTK_DUMP_PLAN;
    rtk_plan_put(&plans->key, out);
    plans->delta_sent = false;
    put_blocks(encoder, &plans->key, rows, NULL, rows->count >= FEWEST_ROWS_TO_PACK, out);
}

static rtk_table_plans *plans_for(rtk_encoder *encoder, const rtk_table *table)
{
    if (!rtk_reserve(encoder->allocator, &encoder->plans, &encoder->plan_capacity, table->index + 1,
                     sizeof *encoder->plans)) {
        return NULL;
    }
    rtk_table_plans *plans = &encoder->plans[table->index];
    const bool ready =
        plans->delta.words != NULL || (rtk_plan_reset(&plans->key, table, encoder->allocator) &&
                                       rtk_plan_reset(&plans->delta, table, encoder->allocator));
    return ready ? plans : NULL;
}

static bool put_table(rtk_encoder *encoder, const rtk_rows *rows, rtk_rows *base, rtk_buffer *out,
                      rtk_error *error)
{
    rtk_table_plans *plans = plans_for(encoder, rows->table);
    const size_t flags_at = out->size;
    uint8_t flags = 0;
    rtk_put_u8(out, flags);
    if (plans == NULL || out->failed) {
        return RTK_FAIL_MEMORY(error);
    }
    const rtk_span old_text = base != NULL ? rtk_buffer_span(&base->text) : (rtk_span){NULL, 0};
    if (!rtk_span_equal(rtk_buffer_span(&rows->text), old_text)) {
        flags |= RTK_DUMP_TEXT;
        rtk_put_span(out, rtk_buffer_span(&rows->text));
    }
    if (base == NULL) {
        put_fresh(encoder, plans, rows, &flags, out);
    } else if (!put_delta(encoder, plans, rows, base, &flags, out, error)) {
        return false;
    }
    out->data[flags_at] = flags;
    return true;
}

bool rtk_encode(rtk_encoder *encoder, const rtk_state *state, rtk_tables *base, rtk_buffer *out,
                rtk_error *error)
{
    if (!rtk_tables_check_size(&state->tables, error)) {
        return false;
    }
    rtk_put_span(out, rtk_buffer_span(&state->traces));
    rtk_put_varint(out, state->tables.count);
    for (uint32_t i = 0; i < state->tables.count; i++) {
        const rtk_rows *rows = &state->tables.rows[i];
        const bool had_rows = base != NULL && i < base->count && base->rows[i].count > 0;
        rtk_put_varint(out, rows->count);
        if (rows->count > 0 &&
            !put_table(encoder, rows, had_rows ? &base->rows[i] : NULL, out, error)) {
            return false;
        }
    }
    return !out->failed || RTK_FAIL_MEMORY(error);
}
