/* Rows are copied into columns a tile of 256 at a time, and each tile is hashed as soon as it is
 * full, while it is still in the cache. Unless the frame is dumped, the next tile then takes its
 * place. Rows that the game hands over one by one first collect in a staging area, because turning
 * rows into columns pays only for several at once. A tile that the table's cache knows is neither
 * hashed nor, unless its values are wanted, turned into columns. */
#include "record/recorder/capture.h"

#include "record/base/assert.h"

enum {
    FEWEST_ROWS_UNSTAGED = 8,
    /* A span up to the first size is staged. One up to the second is if its fields fill half of it.
     */
    SMALL_SPAN = 1024,
    LARGEST_STAGED_SPAN = 8192,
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
            rtk_tile_cache_free(&capture->intakes[i]->cache);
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
    rtk_keys_begin(&intake->keys);
    rtk_tile_cache_begin(&intake->cache, intake->last_count);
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
    intake->binding = binding;
    intake->row_kind = binding->other_count > 0 ? RTK_ROW_OTHERS : RTK_ROW_SPAN_ONLY;
    if (binding->other_count == 1 && binding->has_given_key) {
        intake->row_kind = RTK_ROW_GIVEN_KEY;
        intake->key_word = binding->others[0].word;
    }
    rtk_tile_cache_init(&intake->cache, binding, capture->digest.allocator);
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

static bool flush_stage(const rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather,
                        rtk_error *error)
{
    const uint32_t staged = intake->staged;
    RTK_ASSERT(staged <= RTK_TILE_ROWS && staged <= intake->count);
    intake->staged = 0;
    return staged == 0 ||
           rtk_gather_span(gather, intake->stage, intake->binding->span_pitch,
                           rtk_capture_stored_row(capture, intake->count - staged), staged, error);
}

/* Once the tile that holds the table's last row has been hashed. */
static bool close_tile(const rtk_capture *capture, rtk_intake *intake, rtk_rows *rows,
                       rtk_error *error)
{
    const uint32_t last = rtk_capture_stored_row(capture, intake->count - 1);
    if (intake->checks_keys &&
        !rtk_keys_add(&intake->keys, rows, last / RTK_TILE_ROWS, last % RTK_TILE_ROWS + 1, error)) {
        return false;
    }
    if (capture->keeps) {
        rows->count = intake->count;
    } else {
        rtk_rows_clear(rows);
    }
    return true;
}

/* For the table's last 256 rows, of which only the fields outside the span have been read. */
static bool take_whole_tile(rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather,
                            const rtk_tile_bytes *bytes, rtk_error *error)
{
    const uint32_t first = intake->count - RTK_TILE_ROWS;
    const uint32_t row = rtk_capture_stored_row(capture, first);
    rtk_tile_summary *summary = NULL;
    const bool known = rtk_tile_cache_watches(&intake->cache, first / RTK_TILE_ROWS) &&
                       rtk_tile_cache_recall(&intake->cache, first / RTK_TILE_ROWS, bytes,
                                             &capture->hasher, gather, row, &summary);
    if (!known || capture->keeps || intake->checks_keys) {
        const bool gathered =
            bytes->columns != NULL
                ? rtk_gather_columns(gather, bytes->columns, bytes->first, row, RTK_TILE_ROWS,
                                     error)
                : rtk_gather_span(gather, bytes->spans, bytes->stride, row, RTK_TILE_ROWS, error);
        if (!gathered) {
            return false;
        }
    }
    if (known) {
        rtk_hasher_repeat(&capture->hasher, intake->binding->table, summary);
    } else {
        rtk_hasher_summarise(&capture->hasher, gather->rows, row / RTK_TILE_ROWS, RTK_TILE_ROWS,
                             bytes->ahead, summary);
    }
    return close_tile(capture, intake, gather->rows, error);
}

/* For the tile that holds the table's last row, if it came in parts. */
static bool finish_tile(rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather,
                        rtk_error *error)
{
    RTK_ASSERT(intake->count > 0);
    if (intake->staged == RTK_TILE_ROWS) {
        const rtk_tile_bytes bytes = {.spans = intake->stage,
                                      .stride = intake->binding->span_pitch};
        intake->staged = 0;
        return take_whole_tile(capture, intake, gather, &bytes, error);
    }
    if (!flush_stage(capture, intake, gather, error)) {
        return false;
    }
    const uint32_t last = rtk_capture_stored_row(capture, intake->count - 1);
    rtk_hasher_tile(&capture->hasher, gather->rows, last / RTK_TILE_ROWS, last % RTK_TILE_ROWS + 1);
    return close_tile(capture, intake, gather->rows, error);
}

/* Whether the table's next `count` rows are better copied to the stage than read where they are. */
static bool wants_stage(const rtk_intake *intake, size_t stride, uint32_t count)
{
    enum { SHORTEST_COPIED = 16 };
    const rtk_binding *binding = intake->binding;
    const uint32_t size = binding->span_size;
    if (size > SMALL_SPAN &&
        (size > LARGEST_STAGED_SPAN || size > 8 * binding->table->word_count)) {
        return false;
    }
    if (count < FEWEST_ROWS_UNSTAGED) {
        return intake->last_count >= FEWEST_ROWS_UNSTAGED || intake->count >= FEWEST_ROWS_UNSTAGED;
    }
    /* The cache compares whole tiles, at the binding's pitch. */
    return rtk_tile_cache_watches(&intake->cache, intake->count / RTK_TILE_ROWS) &&
           (stride == binding->span_pitch ? count < RTK_TILE_ROWS : size >= SHORTEST_COPIED);
}

static bool stage_spans(const rtk_capture *capture, rtk_intake *intake, const uint8_t *spans,
                        size_t stride, uint32_t count)
{
    const size_t pitch = intake->binding->span_pitch;
    const size_t size = intake->binding->span_size;
    if (intake->stage == NULL) {
        intake->stage = rtk_allocate_raw(capture->digest.allocator, RTK_TILE_ROWS * pitch);
    }
    if (intake->stage == NULL) {
        return false;
    }
    uint8_t *slots = intake->stage + intake->staged * pitch;
    if (stride == pitch) {
        memcpy(slots, spans, (count - 1) * pitch + size);
    }
    for (size_t i = 0; stride != pitch && i < count; i++) {
        rtk_copy_short(slots + i * pitch, spans + i * stride, size);
    }
    intake->staged += count;
    return true;
}

static bool start_gather(rtk_capture *capture, const rtk_intake *intake, rtk_gather *gather,
                         rtk_error *error)
{
    *gather = (rtk_gather){intake->binding, capture->hasher.kernels, capture->user, 0,
                           rtk_tables_edit(&capture->state.tables, intake->binding->table, error)};
    return gather->rows != NULL;
}

/* The tile of a handover that starts at its row `first`. */
static rtk_tile_bytes tile_bytes(const rtk_binding *binding, const rtk_handover *rows,
                                 uint32_t first)
{
    rtk_tile_bytes bytes = {.stride = rows->stride, .columns = rows->columns, .first = first};
    if (rows->columns == NULL) {
        bytes.spans = rows->rows + first * rows->stride + binding->span_start;
        /* The next tile is fetched as one run of bytes, which pays if its fields fill half. */
        if (rows->count - first > RTK_TILE_ROWS &&
            rows->stride <= 2 * sizeof(uint32_t) * binding->table->word_count) {
            bytes.ahead = bytes.spans + RTK_TILE_ROWS * rows->stride;
        }
    }
    return bytes;
}

/* Rows that all fall in one tile. */
static bool take_part(rtk_capture *capture, rtk_intake *intake, const rtk_gather *gather,
                      const rtk_handover *rows, uint32_t first, uint32_t count, rtk_error *error)
{
    const uint32_t row = rtk_capture_stored_row(capture, intake->count);
    const rtk_tile_bytes bytes = tile_bytes(intake->binding, rows, first);
    const bool by_row = rows->columns == NULL;
    const bool stages = by_row && wants_stage(intake, rows->stride, count);
    RTK_ASSERT(row % RTK_TILE_ROWS + count <= RTK_TILE_ROWS);
    if (by_row && intake->row_kind != RTK_ROW_SPAN_ONLY &&
        !rtk_gather_others(gather, rows->rows + first * rows->stride, rows->stride, row, count,
                           error)) {
        return false;
    }
    if (count == RTK_TILE_ROWS && !stages) {
        intake->count += count;
        return take_whole_tile(capture, intake, gather, &bytes, error);
    }
    bool taken = false;
    if (stages) {
        taken = stage_spans(capture, intake, bytes.spans, bytes.stride, count) ||
                RTK_FAIL_MEMORY(error);
    } else if (flush_stage(capture, intake, gather, error)) {
        taken = by_row ? rtk_gather_span(gather, bytes.spans, bytes.stride, row, count, error)
                       : rtk_gather_columns(gather, rows->columns, first, row, count, error);
    }
    intake->count += count;
    return taken &&
           (intake->count % RTK_TILE_ROWS != 0 || finish_tile(capture, intake, gather, error));
}

/* Returns how many rows from `first` on lay in whole tiles that needed nothing but their summary.
 */
static uint32_t pass_unchanged(rtk_capture *capture, rtk_intake *intake, const rtk_handover *rows,
                               uint32_t first)
{
    const rtk_binding *binding = intake->binding;
    if (intake->cache.slot_count == 0 || capture->keeps || intake->checks_keys ||
        rows->columns != NULL || rows->stride != binding->span_pitch ||
        intake->count % RTK_TILE_ROWS != 0) {
        return 0;
    }
    const uint32_t count =
        RTK_TILE_ROWS *
        rtk_tile_cache_repeat(
            &intake->cache, intake->count / RTK_TILE_ROWS, (rows->count - first) / RTK_TILE_ROWS,
            rows->rows + first * rows->stride + binding->span_start, &capture->hasher);
    intake->count += count;
    return count;
}

/* Lets the next rows take the quick way, but for one that starts or completes a tile. */
static void allow_staging(const rtk_capture *capture, rtk_intake *intake, const rtk_rows *rows)
{
    const uint32_t in_tile = intake->count % RTK_TILE_ROWS;
    if (in_tile > 0 && intake->stage != NULL) {
        intake->stage_room = RTK_TILE_ROWS - 1 - in_tile;
        intake->tile_words =
            rtk_rows_word(rows, rtk_capture_stored_row(capture, intake->count) - in_tile, 0);
    }
}

bool rtk_capture_rows(rtk_capture *capture, rtk_intake *intake, const rtk_handover *rows,
                      uint64_t given_key, rtk_error *error)
{
    rtk_gather gather;
    intake->stage_room = 0;
    if (!start_gather(capture, intake, &gather, error)) {
        return false;
    }
    gather.given_key = given_key;
    const size_t needed = capture->keeps ? (size_t)intake->count + rows->count : RTK_TILE_ROWS;
    if (rows->count > 0 && !rtk_rows_reserve(gather.rows, needed, error)) {
        return false;
    }
    for (uint32_t done = 0; done < rows->count;) {
        done += pass_unchanged(capture, intake, rows, done);
        const uint32_t room = RTK_TILE_ROWS - intake->count % RTK_TILE_ROWS;
        const uint32_t count = rows->count - done < room ? rows->count - done : room;
        if (count > 0 && !take_part(capture, intake, &gather, rows, done, count, error)) {
            return false;
        }
        done += count;
    }
    allow_staging(capture, intake, gather.rows);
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
