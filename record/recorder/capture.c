/* Rows are copied into columns a tile of 256 at a time, and each tile is hashed as soon as it is
 * full, while it is still in the cache. Unless the frame is dumped, the next tile then takes its
 * place. Rows that the game hands over one by one first collect in a small staging area, because
 * turning rows into columns pays only for several at once. */
#include "record/recorder/capture.h"

#include "record/base/assert.h"

enum {
    FEWEST_ROWS_UNSTAGED = 8,
    LARGEST_STAGED_ROW = 1024,
    /* A larger table has its keys checked in every so many captures, and whenever it is dumped. */
    MOST_ROWS_ALWAYS_CHECKED = 4096,
    KEY_CHECK_INTERVAL = 64
};

void rtk_capture_init(rtk_capture *capture, const rtk_schema *schema, const rtk_kernels *kernels,
                      void *user)
{
    capture->schema = schema;
    capture->user = user;
    capture->digest.allocator = schema->arena.allocator;
    rtk_state_init(&capture->state, schema->arena.allocator);
    rtk_hasher_init(&capture->hasher, kernels, &capture->digest);
}

void rtk_capture_free(rtk_capture *capture)
{
    const retick_allocator *allocator = capture->digest.allocator;
    for (uint32_t i = 0; i < RTK_MAX_TABLES; i++) {
        if (capture->intakes[i] != NULL) {
            rtk_release(allocator, capture->intakes[i]->keys.keys);
            rtk_release(allocator, capture->intakes[i]->stage);
        }
    }
    rtk_release(allocator, capture->key_slots.slots);
    rtk_state_free(&capture->state);
    rtk_digest_free(&capture->digest);
}

static void start_intake(const rtk_capture *capture, rtk_intake *intake)
{
    intake->last_count = intake->count;
    intake->count = 0;
    intake->staged = 0;
    intake->stage_room = 0;
    intake->keys.count = 0;
    intake->keys.unsorted = false;
    intake->checks_keys = intake->binding->table->key_count > 0 &&
                          capture->key_check != RTK_CHECK_NO_KEYS &&
                          (capture->key_check == RTK_CHECK_ALL_KEYS ||
                           intake->last_count <= MOST_ROWS_ALWAYS_CHECKED ||
                           capture->serial % KEY_CHECK_INTERVAL == 0);
}

bool rtk_capture_add_table(rtk_capture *capture, const rtk_binding *binding, rtk_arena *arena,
                           rtk_error *error)
{
    rtk_intake *intake = rtk_arena_allocate(arena, sizeof *intake);
    if (intake == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    const uint32_t size = binding->numbers_end - binding->numbers_start;
    intake->binding = binding;
    intake->stage_size = size <= LARGEST_STAGED_ROW ? size : 0;
    capture->intakes[binding->table->index] = intake;
    start_intake(capture, intake);
    return rtk_digest_extend(&capture->digest, capture->schema, capture->schema->table_count,
                             error);
}

bool rtk_capture_begin(rtk_capture *capture, bool keep, rtk_key_check key_check, rtk_error *error)
{
    capture->keeps = keep;
    capture->key_check = key_check;
    capture->serial++;
    rtk_tables_clear(&capture->state.tables);
    for (uint32_t i = 0; i < capture->schema->table_count; i++) {
        if (capture->intakes[i] != NULL) {
            start_intake(capture, capture->intakes[i]);
        }
    }
    return rtk_digest_reset(&capture->digest, capture->schema, capture->schema->table_count, error);
}

/* Where the table's row of this number is stored. */
static uint32_t stored_row(const rtk_capture *capture, uint32_t row)
{
    return capture->keeps ? row : row % RTK_TILE_ROWS;
}

static void flush_stage(const rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather)
{
    RTK_ASSERT(intake->staged <= RTK_STAGE_ROWS && intake->staged <= intake->count);
    if (intake->staged > 0) {
        rtk_gather_numbers(gather, intake->stage, intake->stage_size,
                           stored_row(capture, intake->count - intake->staged), intake->staged);
        intake->staged = 0;
    }
}

/* For the tile that holds the table's last row. */
static bool finish_tile(rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather,
                        rtk_error *error)
{
    RTK_ASSERT(intake->count > 0);
    const uint32_t last = stored_row(capture, intake->count - 1);
    const uint32_t tile = last / RTK_TILE_ROWS;
    const uint32_t count = last % RTK_TILE_ROWS + 1;
    flush_stage(capture, intake, gather);
    rtk_hasher_tile(&capture->hasher, gather->rows, tile, count);
    if (intake->checks_keys && !rtk_keys_add(&intake->keys, gather->rows, tile, count, error)) {
        return false;
    }
    if (capture->keeps) {
        gather->rows->count = intake->count;
    } else {
        rtk_rows_clear(gather->rows);
    }
    return true;
}

static bool take_numbers(rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather,
                         const uint8_t *from, size_t stride, uint32_t count)
{
    from += intake->binding->numbers_start;
    if (count >= FEWEST_ROWS_UNSTAGED || intake->stage_size == 0) {
        flush_stage(capture, intake, gather);
        rtk_gather_numbers(gather, from, stride, stored_row(capture, intake->count), count);
        return true;
    }
    if (intake->stage == NULL) {
        intake->stage =
            rtk_allocate(capture->digest.allocator, (size_t)RTK_STAGE_ROWS * intake->stage_size);
    }
    if (intake->staged + count > RTK_STAGE_ROWS) {
        flush_stage(capture, intake, gather);
    }
    for (uint32_t i = 0; i < count && intake->stage != NULL; i++) {
        memcpy(intake->stage + (size_t)intake->staged++ * intake->stage_size, from + i * stride,
               intake->stage_size);
    }
    return intake->stage != NULL;
}

static bool start_gather(rtk_capture *capture, const rtk_intake *intake, rtk_gather *gather,
                         rtk_error *error)
{
    *gather = (rtk_gather){intake->binding, capture->hasher.kernels, capture->user, 0,
                           rtk_tables_edit(&capture->state.tables, intake->binding->table, error)};
    return gather->rows != NULL;
}

/* Rows that all fall in one tile. */
static bool take_part(rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather,
                      const rtk_handover *rows, uint32_t first, uint32_t count, rtk_error *error)
{
    const uint32_t row = stored_row(capture, intake->count);
    RTK_ASSERT(row % RTK_TILE_ROWS + count <= RTK_TILE_ROWS);
    if (row % RTK_TILE_ROWS == 0) {
        const size_t needed = capture->keeps ? (size_t)row + rows->count - first : RTK_TILE_ROWS;
        if (!rtk_rows_reserve(gather->rows, needed, error)) {
            return false;
        }
    }
    if (rows->columns != NULL) {
        flush_stage(capture, intake, gather);
        return rtk_gather_columns(gather, rows->columns, first, row, count, error);
    }
    const uint8_t *from = rows->rows + first * rows->stride;
    return (take_numbers(capture, intake, gather, from, rows->stride, count) ||
            RTK_FAIL_MEMORY(error)) &&
           rtk_gather_others(gather, from, rows->stride, row, count, error);
}

/* Lets the next rows take the quick way, but for one that starts or completes a tile. */
static void allow_staging(const rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather)
{
    const rtk_binding *binding = intake->binding;
    const uint32_t in_tile = intake->count % RTK_TILE_ROWS;
    const bool only_numbers = binding->other_count == (binding->has_given_key ? 1U : 0U);
    intake->stage_room = 0;
    if (in_tile == 0 || intake->stage == NULL || !only_numbers) {
        return;
    }
    const uint32_t tile_room = RTK_TILE_ROWS - 1 - in_tile;
    const uint32_t stage_room = RTK_STAGE_ROWS - intake->staged;
    intake->stage_room = stage_room < tile_room ? stage_room : tile_room;
    if (binding->has_given_key) {
        intake->next_key = rtk_rows_word(gather->rows, stored_row(capture, intake->count),
                                         binding->table->fields[binding->others[0]].word);
    }
}

bool rtk_capture_rows(rtk_capture *capture, rtk_intake *intake, const rtk_handover *rows,
                      uint64_t given_key, rtk_error *error)
{
    rtk_gather gather;
    if (!start_gather(capture, intake, &gather, error)) {
        return false;
    }
    gather.given_key = given_key;
    for (uint32_t done = 0; done < rows->count;) {
        const uint32_t room = RTK_TILE_ROWS - intake->count % RTK_TILE_ROWS;
        const uint32_t count = rows->count - done < room ? rows->count - done : room;
        if (!take_part(capture, intake, &gather, rows, done, count, error)) {
            return false;
        }
        done += count;
        intake->count += count;
        if (count == room && !finish_tile(capture, intake, &gather, error)) {
            return false;
        }
    }
    allow_staging(capture, intake, &gather);
    return true;
}

bool rtk_capture_end(rtk_capture *capture, uint64_t trace_hash, uint64_t trace_count,
                     rtk_error *error)
{
    for (uint32_t i = 0; i < capture->schema->table_count; i++) {
        rtk_intake *intake = capture->intakes[i];
        if (intake == NULL) {
            continue;
        }
        intake->stage_room = 0;
        rtk_gather gather;
        if (intake->count % RTK_TILE_ROWS != 0 && !(start_gather(capture, intake, &gather, error) &&
                                                    finish_tile(capture, intake, &gather, error))) {
            return false;
        }
        if (!rtk_keys_check(&intake->keys, intake->binding->table, &capture->key_slots,
                            capture->digest.allocator, error)) {
            return false;
        }
    }
    capture->digest.trace_hash = trace_hash;
    capture->digest.trace_count = trace_count;
    rtk_hasher_finish(&capture->hasher, capture->schema);
    return rtk_tables_check_size(&capture->state.tables, error);
}
