/* The program's input tables are matched with the log's by name, and so are their fields, so a
 * struct may have changed its layout since the log was made. One frame's inputs are decoded at a
 * time. Each call of retick_input gets the rows of the logged call with the same table and
 * ordinal, after every value has been checked to fit its member. */
#include "record/recorder/playback.h"

static const char *log_name(const rtk_playback *playback)
{
    return rtk_log_describe(playback->log)->name;
}

static bool take_inputs(rtk_playback *playback, int64_t frame, rtk_span encoded, rtk_error *error)
{
    playback->frame = frame;
    if (!rtk_inputs_decode(&playback->inputs, rtk_log_schema(playback->log), encoded, error)) {
        rtk_error_prefix(error, "%s", log_name(playback));
        return false;
    }
    return true;
}

static bool read_held_source(const rtk_source *source, uint64_t offset, void *bytes, size_t size,
                             rtk_error *error)
{
    rtk_held_file *file = (rtk_held_file *)source->context;
    return rtk_held_check(file, error) &&
           rtk_os_file_read(file->handle, offset, bytes, size, error);
}

static uint64_t size_held_source(const rtk_source *source)
{
    return (uint64_t)source->value;
}

bool rtk_playback_hold_file(rtk_playback *playback, const char *path, rtk_source *source,
                            rtk_error *error)
{
    if (!rtk_held_open(&playback->file, path, RTK_HELD_READ, error)) {
        rtk_error_prefix(error, "%s: cannot open", path);
        return false;
    }
    *source = (rtk_source){.read = read_held_source,
                           .size = size_held_source,
                           .context = &playback->file,
                           .value = (int64_t)rtk_os_file_size(playback->file.handle)};
    return true;
}

bool rtk_playback_open(rtk_playback *playback, rtk_source source, const char *name,
                       const char *program, const retick_allocator *allocator, rtk_error *error)
{
    playback->inputs.tables.allocator = allocator;
    playback->log = rtk_log_open_source(source, name, allocator, error);
    if (playback->log == NULL) {
        return false;
    }
    const char *logged = rtk_log_describe(playback->log)->header.program;
    if (!rtk_is_same_program(logged, program)) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY,
                        "%s: it is a log of the program '%s', and this is '%s'", name, logged,
                        program);
    }
    return take_inputs(playback, RTK_NO_FRAME, rtk_log_setup(playback->log), error);
}

void rtk_playback_close(rtk_playback *playback)
{
    rtk_inputs_free(&playback->inputs);
    rtk_log_close(playback->log);
    playback->log = NULL;
    rtk_held_close(&playback->file, NULL);
}

static bool types_fit(const rtk_field *ours, const rtk_field *logged)
{
    if (rtk_type_is_float(ours->type) || rtk_type_is_float(logged->type)) {
        return ours->type == logged->type;
    }
    return rtk_type_is_text(ours->type) == rtk_type_is_text(logged->type) &&
           ours->fraction_bits == logged->fraction_bits;
}

bool rtk_playback_match(rtk_playback *playback, const rtk_table *table, rtk_arena *arena,
                        rtk_error *error)
{
    rtk_input_match *match = rtk_arena_allocate(arena, sizeof *match);
    const rtk_field **fields = rtk_arena_allocate(arena, table->field_count * sizeof *fields);
    if (match == NULL || fields == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    match->logged = rtk_schema_find(rtk_log_schema(playback->log), table->name);
    match->fields = fields;
    playback->matches[table->index] = match;
    for (uint32_t i = 0; match->logged != NULL && i < table->field_count; i++) {
        const rtk_field *ours = &table->fields[i];
        fields[i] = rtk_table_find(match->logged, ours->name);
        if (fields[i] != NULL && !types_fit(ours, fields[i])) {
            return RTK_FAIL(error, RETICK_ERROR_REPLAY,
                            "%s: input %s.%s is %s in the log and %s here", log_name(playback),
                            table->name, ours->name, rtk_type_name(fields[i]->type),
                            rtk_type_name(ours->type));
        }
    }
    return true;
}

rtk_found rtk_playback_frame(rtk_playback *playback, int64_t frame, rtk_error *error)
{
    const rtk_log_info *info = rtk_log_describe(playback->log);
    if (frame > info->last_frame && info->condition != RTK_LOG_DAMAGED) {
        return RTK_NONE;
    }
    if (!playback->positioned || frame <= playback->frame) {
        rtk_log_seek(playback->log, frame);
    }
    rtk_frame logged;
    rtk_found found = RTK_FOUND;
    do {
        found = rtk_log_next(playback->log, &logged, error);
    } while (found == RTK_FOUND && logged.number < frame);
    if (found != RTK_FOUND) {
        return found;
    }
    if (logged.number != frame) {
        rtk_error_set(error, RETICK_ERROR_REPLAY,
                      "%s: the program began frame %lld, which the log lacks; its next is %lld",
                      info->name, (long long)frame, (long long)logged.number);
        return RTK_FAILED;
    }
    playback->positioned = true;
    return take_inputs(playback, frame, logged.inputs, error) ? RTK_FOUND : RTK_FAILED;
}

rtk_found rtk_playback_snapshot(rtk_playback *playback, int64_t frame, rtk_snapshot *snapshot,
                                rtk_error *error)
{
    playback->positioned = false;
    return rtk_log_snapshot(playback->log, frame, snapshot, error);
}

const rtk_input_call *rtk_playback_find_call(const rtk_playback *playback, rtk_input_match *match,
                                             uint32_t ordinal)
{
    match->next_call = ordinal > 0 ? match->next_call : 0;
    for (; match->next_call < playback->inputs.call_count; match->next_call++) {
        const rtk_input_call *call = &playback->inputs.calls[match->next_call];
        if (call->table == match->logged && call->ordinal >= ordinal) {
            return call->ordinal == ordinal ? call : NULL;
        }
    }
    return NULL;
}

static bool value_fits(const rtk_rows *logged, uint32_t row, const rtk_field *from,
                       const rtk_field *ours, uint32_t size)
{
    if (rtk_type_is_text(ours->type)) {
        return rtk_rows_text(logged, row, from).size <= size;
    }
    const uint64_t bits = rtk_rows_bits(logged, row, from);
    if (ours->type == RETICK_BOOL) {
        return bits <= 1;
    }
    if (size == sizeof bits) {
        return true;
    }
    const uint64_t half = (uint64_t)1 << (8 * size - 1);
    return (rtk_type_is_signed(ours->type) ? bits + half : bits) < 2 * half;
}

static void write_member(uint8_t *member, uint32_t size, const rtk_rows *logged, uint32_t row,
                         const rtk_field *from)
{
    memset(member, 0, size);
    if (from != NULL && rtk_type_is_text(from->type)) {
        const rtk_span text = rtk_rows_text(logged, row, from);
        memcpy(member, text.data, text.size);
    } else if (from != NULL) {
        const uint64_t bits = rtk_rows_bits(logged, row, from);
        memcpy(member, (const uint8_t *)&bits + (rtk_little_endian() ? 0 : sizeof bits - size),
               size);
    }
}

bool rtk_playback_input(rtk_playback *playback, const rtk_binding *binding, uint32_t ordinal,
                        uint8_t *rows, size_t *count, size_t capacity, size_t stride,
                        rtk_error *error)
{
    const rtk_table *table = binding->table;
    rtk_input_match *match = playback->matches[table->index];
    const rtk_input_call *call = rtk_playback_find_call(playback, match, ordinal);
    const uint32_t logged_count = call != NULL ? call->row_count : 0;
    if (logged_count > capacity) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY,
                        "%s: it has %lu rows of input '%s', and the program's capacity is %lu",
                        log_name(playback), (unsigned long)logged_count, table->name,
                        (unsigned long)capacity);
    }
    const rtk_rows *logged = rtk_tables_get(&playback->inputs.tables, match->logged);
    for (uint32_t row = 0; row < logged_count; row++) {
        for (uint32_t i = 0; i < table->field_count; i++) {
            if (match->fields[i] != NULL &&
                !value_fits(logged, call->first_row + row, match->fields[i], &table->fields[i],
                            binding->members[i].size)) {
                return RTK_FAIL(error, RETICK_ERROR_REPLAY,
                                "%s: its input %s.%s does not fit the member here",
                                log_name(playback), table->name, table->fields[i].name);
            }
        }
    }
    for (uint32_t row = 0; row < logged_count; row++) {
        for (uint32_t i = 0; i < table->field_count; i++) {
            const rtk_member *member = &binding->members[i];
            write_member(rows + row * stride + member->offset, member->size, logged,
                         call->first_row + row, match->fields[i]);
        }
    }
    *count = logged_count;
    return true;
}
