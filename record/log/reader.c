/* Opens a log: from its end record, or else by a scan of its chunk headers. */
#include "record/log/reader_state.h"

static const rtk_position first_chunk = {RTK_SIGNATURE_SIZE, 0};

rtk_found rtk_log_blame(const rtk_log *log, rtk_error *error)
{
    rtk_error_prefix(error, "%s", log->info.name);
    return RTK_FAILED;
}

static bool take_end(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    rtk_index index;
    rtk_index_init(&index, log->allocator);
    rtk_end end;
    if (!rtk_chunk_reader_payload(&log->input, chunk, &log->scratch, error) ||
        !rtk_end_decode(&end, &index, rtk_buffer_span(&log->scratch), error)) {
        rtk_index_free(&index);
        return false;
    }
    rtk_index_free(&log->index);
    log->index = index;
    log->end = rtk_chunk_position(chunk);
    log->info.condition = RTK_LOG_COMPLETE;
    log->info.ending = end.ending;
    log->info.failure = end.failure;
    log->info.failure_message =
        rtk_arena_copy(&log->schema.arena, end.message, strlen(end.message));
    return log->info.failure_message != NULL || RTK_FAIL_MEMORY(error);
}

/* RTK_NONE unless the trailer leads to a sound end record. */
static rtk_found open_from_end(rtk_log *log, rtk_error *error)
{
    uint8_t trailer[RTK_TRAILER_SIZE];
    const uint64_t trailer_offset = log->input.size - sizeof trailer;
    if (!rtk_chunk_reader_read(&log->input, trailer_offset, trailer, sizeof trailer, error)) {
        return RTK_FAILED;
    }
    uint64_t offset = 0;
    rtk_chunk chunk;
    if (!rtk_trailer_load(&offset, trailer) ||
        rtk_chunk_reader_any(&log->input, offset, &chunk, error) != RTK_FOUND ||
        chunk.name != RTK_CHUNK_END || rtk_chunk_after(&chunk).offset != trailer_offset) {
        return RTK_NONE;
    }
    if (take_end(log, &chunk, error)) {
        return RTK_FOUND;
    }
    return error->code == RETICK_ERROR_DAMAGED ? RTK_NONE : RTK_FAILED;
}

/* After a power cut a file can end in zeros that were never written. */
static bool only_zeros_follow(rtk_log *log)
{
    rtk_error ignored;
    uint8_t bytes[RTK_READ_AHEAD];
    for (uint64_t offset = log->end.offset; offset < log->input.size; offset += sizeof bytes) {
        const uint64_t left = log->input.size - offset;
        const size_t size = left < sizeof bytes ? (size_t)left : sizeof bytes;
        if (!rtk_chunk_reader_read(&log->input, offset, bytes, size, &ignored) || bytes[0] != 0 ||
            memcmp(bytes, bytes + 1, size - 1) != 0) {
            return false;
        }
    }
    return true;
}

/* An end record that the trailer did not lead to: the file is cut, or damaged from there on. */
static rtk_found judge_stray_end(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    const uint64_t after = rtk_chunk_after(chunk).offset;
    if (log->input.size - after < RTK_TRAILER_SIZE) {
        return RTK_NONE;
    }
    if (log->input.size - after > RTK_TRAILER_SIZE) {
        rtk_fail_damaged(error, after + RTK_TRAILER_SIZE, "more bytes follow the end of the log");
    } else {
        rtk_fail_damaged(error, chunk->offset, "the end record fails its checks");
    }
    return RTK_FAILED;
}

static bool scan(rtk_log *log, rtk_error *error)
{
    rtk_found found = RTK_FOUND;
    while (found == RTK_FOUND) {
        rtk_chunk chunk;
        found = rtk_chunk_reader_try(&log->input, log->end, &chunk, error);
        if (found == RTK_FOUND && chunk.name == RTK_CHUNK_END) {
            found = judge_stray_end(log, &chunk, error);
        } else if (found == RTK_FOUND) {
            if (!rtk_index_add(&log->index, &chunk, error)) {
                return false;
            }
            log->end = rtk_chunk_after(&chunk);
        }
    }
    if (found == RTK_FAILED && error->code != RETICK_ERROR_DAMAGED) {
        return false;
    }
    if (found == RTK_FAILED && !only_zeros_follow(log)) {
        log->info.condition = RTK_LOG_DAMAGED;
        log->damage = *error;
    } else {
        log->info.condition = RTK_LOG_CUT_SHORT;
        rtk_error_set(&log->damage, RETICK_ERROR_DAMAGED,
                      "cut short: it has no end record, and its last whole chunk ends at byte %llu",
                      (unsigned long long)log->end.offset);
    }
    return true;
}

static bool add_note(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    if (!rtk_reserve(log->allocator, &log->notes, &log->note_capacity, log->note_count + 1,
                     sizeof *log->notes)) {
        return RTK_FAIL_MEMORY(error);
    }
    log->notes[log->note_count++] = rtk_chunk_position(chunk);
    return true;
}

static bool read_setup(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    if (!rtk_chunk_reader_payload(&log->input, chunk, &log->setup_bytes, error)) {
        return false;
    }
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&log->setup_bytes));
    log->setup = rtk_get_span(&cursor);
    log->has_whole_setup = true;
    log->info.has_setup = true;
    return (!cursor.failed && log->setup.size <= RTK_MAX_INPUT_BYTES) ||
           rtk_fail_damaged(error, chunk->offset, "the set-up cannot be read");
}

/* The parts stand for the set-up until that comes. */
static bool read_setup_part(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    if (chunk->raw_size > RTK_MAX_INPUT_BYTES + RTK_VARINT_MAX - log->setup_bytes.size) {
        return rtk_fail_damaged(error, chunk->offset, "the set-up is too long");
    }
    if (!rtk_chunk_reader_payload(&log->input, chunk, &log->scratch, error)) {
        return false;
    }
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&log->scratch));
    const rtk_span part = rtk_get_span(&cursor);
    if (cursor.failed || part.size > RTK_MAX_INPUT_BYTES - log->setup_bytes.size) {
        return rtk_fail_damaged(error, chunk->offset, "the set-up cannot be read");
    }
    rtk_put_bytes(&log->setup_bytes, part.data, part.size);
    log->setup = rtk_buffer_span(&log->setup_bytes);
    log->info.has_setup = true;
    return !log->setup_bytes.failed || RTK_FAIL_MEMORY(error);
}

static bool read_landmark(rtk_log *log, const rtk_chunk *chunk, rtk_error *error)
{
    enum { LONGEST_DEFINITIONS = 48 << 20, LONGEST_HEADER = 1 << 20 };
    const bool is_header = chunk->name == RTK_CHUNK_HEADER;
    const bool is_setup = chunk->name == RTK_CHUNK_SETUP || chunk->name == RTK_CHUNK_SETUP_PART;
    if (is_header != (log->landmarks_read == 0) || (is_setup && log->has_whole_setup)) {
        return rtk_fail_damaged(error, chunk->offset, "the header or the set-up is out of place");
    }
    if (is_header) {
        return (chunk->raw_size <= LONGEST_HEADER ||
                rtk_fail_damaged(error, chunk->offset, "the header is too long")) &&
               rtk_chunk_reader_payload(&log->input, chunk, &log->header_bytes, error) &&
               (rtk_header_decode(&log->info.header, rtk_buffer_span(&log->header_bytes)) ||
                rtk_fail_damaged(error, chunk->offset, "the header cannot be read"));
    }
    if (chunk->name == RTK_CHUNK_TABLE) {
        log->definition_bytes += chunk->raw_size;
        return (log->definition_bytes <= LONGEST_DEFINITIONS ||
                rtk_fail_damaged(error, chunk->offset, "the tables' definitions are too long")) &&
               rtk_chunk_reader_payload(&log->input, chunk, &log->scratch, error) &&
               rtk_table_decode(&log->schema, rtk_buffer_span(&log->scratch), error);
    }
    if (chunk->name == RTK_CHUNK_SETUP) {
        return read_setup(log, chunk, error);
    }
    if (chunk->name == RTK_CHUNK_SETUP_PART) {
        return read_setup_part(log, chunk, error);
    }
    return chunk->name != RTK_CHUNK_NOTE || add_note(log, chunk, error);
}

static bool take_in(rtk_log *log, rtk_error *error)
{
    const rtk_found ended = open_from_end(log, error);
    if (ended == RTK_FAILED || (ended == RTK_NONE && !scan(log, error))) {
        return false;
    }
    for (; log->landmarks_read < log->index.landmark_count; log->landmarks_read++) {
        rtk_chunk chunk;
        if (!rtk_chunk_reader_get(&log->input, log->index.landmarks[log->landmarks_read], &chunk,
                                  error) ||
            !read_landmark(log, &chunk, error)) {
            return false;
        }
    }
    if (log->landmarks_read == 0) {
        return log->info.condition == RTK_LOG_DAMAGED
                   ? RTK_FAIL(error, RETICK_ERROR_DAMAGED, "%s", log->damage.message)
                   : RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                              "cut short at byte %llu, inside its header",
                              (unsigned long long)log->input.size);
    }
    rtk_log_info *info = &log->info;
    info->size = log->input.size;
    info->damage = info->condition == RTK_LOG_COMPLETE ? "" : log->damage.message;
    info->first_frame = log->index.first_frame;
    info->last_frame = log->index.last_frame;
    info->final_through = log->index.final_through;
    info->has_rollbacks = log->index.overlaps || log->index.final_through != RTK_MAX_FRAME;
    info->has_dumps = log->index.dumps.count > 0;
    info->has_snapshots = log->index.snapshots.count > 0;
    return true;
}

static void share_allocator(rtk_log *log, const retick_allocator *allocator)
{
    rtk_buffer *const buffers[] = {&log->header_bytes,   &log->setup_bytes,
                                   &log->scratch,        &log->note_bytes,
                                   &log->snapshot_bytes, &log->frames.payload,
                                   &log->dumps.payload,  &log->dumps.decoder.spare.text};
    for (size_t i = 0; i < RETICK_COUNT(buffers); i++) {
        buffers[i]->allocator = allocator;
    }
    log->allocator = allocator;
    log->schema.arena.allocator = allocator;
    log->frames.digest.allocator = allocator;
    rtk_state_init(&log->dumps.state, allocator);
    rtk_index_init(&log->index, allocator);
}

rtk_log *rtk_log_open_source(rtk_source source, const char *name, const retick_allocator *allocator,
                             rtk_error *error)
{
    rtk_log *log = rtk_allocate(allocator, sizeof *log);
    if (log == NULL) {
        if (source.close != NULL) {
            source.close(&source);
        }
        rtk_error_set(error, RETICK_ERROR_MEMORY, "%s: out of memory", name);
        return NULL;
    }
    share_allocator(log, allocator);
    rtk_chunk_reader_open(&log->input, source, allocator);
    log->end = first_chunk;
    log->info.name = rtk_arena_copy(&log->schema.arena, name, strlen(name));
    log->info.format = RTK_FORMAT;
    log->info.ending = RTK_ENDING_UNKNOWN;
    log->info.failure_message = "";
    if (!(log->info.name != NULL || RTK_FAIL_MEMORY(error)) ||
        !rtk_chunk_reader_check_signature(&log->input, error) || !take_in(log, error)) {
        rtk_error_prefix(error, "%s", name);
        rtk_log_close(log);
        return NULL;
    }
    rtk_log_seek(log, RTK_NO_FRAME);
    return log;
}

rtk_log *rtk_log_open(const char *path, rtk_error *error)
{
    rtk_source source;
    return rtk_source_open_file(&source, path, error)
               ? rtk_log_open_source(source, path, NULL, error)
               : NULL;
}

void rtk_log_close(rtk_log *log)
{
    if (log == NULL) {
        return;
    }
    rtk_chunk_reader_close(&log->input);
    rtk_index_free(&log->index);
    rtk_schema_free(&log->schema);
    rtk_buffer_free(&log->header_bytes);
    rtk_buffer_free(&log->setup_bytes);
    rtk_buffer_free(&log->scratch);
    rtk_buffer_free(&log->note_bytes);
    rtk_buffer_free(&log->snapshot_bytes);
    rtk_release(log->allocator, log->notes);
    rtk_release(log->allocator, log->frames.queue);
    rtk_buffer_free(&log->frames.payload);
    rtk_digest_free(&log->frames.digest);
    rtk_buffer_free(&log->dumps.payload);
    rtk_decoder_free(&log->dumps.decoder);
    rtk_state_free(&log->dumps.state);
    rtk_release(log->allocator, log);
}

bool rtk_log_refresh(rtk_log *log, rtk_error *error)
{
    const uint64_t size = log->input.source.size(&log->input.source);
    if (log->info.condition != RTK_LOG_CUT_SHORT || size <= log->input.size) {
        return true;
    }
    log->input.size = size;
    return take_in(log, error) || rtk_log_blame(log, error) != RTK_FAILED;
}

const rtk_log_info *rtk_log_describe(const rtk_log *log)
{
    return &log->info;
}

const rtk_schema *rtk_log_schema(const rtk_log *log)
{
    return &log->schema;
}

rtk_span rtk_log_setup(const rtk_log *log)
{
    return log->setup;
}
