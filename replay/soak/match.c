/* From a log to a match, and back. */
#include "replay/soak/match.h"

#include "record/base/hash.h"
#include "record/model/inputs.h"
#include "record/nested/stored.h"
#include "replay/minimize/rewrite.h"
#include "support/number_map.h"

bool rtk_table_is_packed(const rtk_table *table)
{
    return table->field_count == 1 && rtk_field_is_packed(&table->fields[0]);
}

uint64_t rtk_table_signature(const rtk_table *table)
{
    uint64_t signature = table->name_hash;
    for (uint32_t i = 0; i < table->field_count; i++) {
        const rtk_field *field = &table->fields[i];
        signature = rtk_mix(rtk_mix(signature, field->name_hash),
                            (uint64_t)field->type << 32 | field->fraction_bits);
    }
    return signature;
}

/* ---- Reading ---- */

typedef struct match_reader {
    rtk_soak_match *match;
    rtk_inputs decoded;
    rtk_buffer row;
} match_reader;

/* The encoding of a call of this one row, less the table, the ordinal and the count. */
static rtk_span encode_row(match_reader *reader, const rtk_input_call *call, uint32_t row)
{
    const rtk_input_call one = {call->table, 0, call->first_row + row, 1};
    reader->row.size = 0;
    rtk_input_call_encode(&reader->decoded, &one, &reader->row);
    rtk_cursor cursor = rtk_cursor_over(rtk_buffer_span(&reader->row));
    for (int skipped = 0; skipped < 3; skipped++) {
        rtk_get_varint(&cursor);
    }
    return rtk_table_is_packed(call->table) ? rtk_get_span(&cursor)
                                            : (rtk_span){cursor.at, cursor.left};
}

static bool read_call(match_reader *reader, const rtk_input_call *call, rtk_error *error)
{
    rtk_soak_match *match = reader->match;
    const rtk_table *table = rtk_schema_find(match->schema, call->table->name);
    if (table == NULL || rtk_table_signature(table) != rtk_table_signature(call->table)) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY, "its input '%s' is not the corpus's",
                        call->table->name);
    }
    if (match->inputs.count + call->row_count > RTK_MAX_SOAK_INPUTS) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "it has more than %d inputs",
                        RTK_MAX_SOAK_INPUTS);
    }
    for (uint32_t row = 0; row < call->row_count; row++) {
        const rtk_span bytes = encode_row(reader, call, row);
        const rtk_match_input input = {
            .bytes = (const uint8_t *)rtk_arena_copy(&match->arena, bytes.data, bytes.size),
            .size = (uint32_t)bytes.size,
            .frame = match->frame_count,
            .ordinal = call->ordinal,
            .order = row,
            .table = (uint16_t)table->index};
        if (reader->row.failed || input.bytes == NULL || !RTK_LIST_ADD(&match->inputs, input)) {
            return RTK_FAIL_MEMORY(error);
        }
    }
    return true;
}

static bool read_inputs(match_reader *reader, rtk_log *log, rtk_span encoded, rtk_error *error)
{
    bool ok = rtk_inputs_decode(&reader->decoded, rtk_log_schema(log), encoded, error);
    for (size_t i = 0; ok && i < reader->decoded.call_count; i++) {
        ok = read_call(reader, &reader->decoded.calls[i], error);
    }
    if (!ok) {
        rtk_error_prefix(error, "%s", rtk_log_describe(log)->name);
    }
    return ok;
}

bool rtk_soak_match_read(rtk_soak_match *match, const rtk_schema *schema, rtk_log *log,
                         rtk_error *error)
{
    *match = (rtk_soak_match){.schema = schema};
    match_reader reader = {.match = match};
    rtk_frame frame = {.inputs = rtk_log_setup(log)};
    rtk_found found = RTK_FOUND;
    rtk_log_seek(log, rtk_log_describe(log)->first_frame);
    while (found == RTK_FOUND) {
        found = read_inputs(&reader, log, frame.inputs, error) ? rtk_log_next(log, &frame, error)
                                                               : RTK_FAILED;
        match->frame_count += found == RTK_FOUND;
        match->whole_count += found == RTK_FOUND && !frame.unfinished;
    }
    rtk_inputs_free(&reader.decoded);
    rtk_buffer_free(&reader.row);
    return found == RTK_NONE;
}

/* ---- Writing ---- */

typedef struct match_writer {
    const rtk_soak_match *match;
    uint32_t frame_count;
    bool only_unfinished; /* whole frames keep the inputs that they have */
    uint32_t frame;
    size_t next;
    rtk_buffer encoded;
} match_writer;

static bool is_same_call(const rtk_match_input *one, const rtk_match_input *other)
{
    return one->frame == other->frame && one->table == other->table &&
           one->ordinal == other->ordinal;
}

/* Encodes the call that starts at the next input, and steps past it. */
static bool write_call(match_writer *writer, const rtk_schema *schema, rtk_error *error)
{
    const rtk_soak_match *match = writer->match;
    const rtk_match_input *first = &match->inputs.items[writer->next];
    const rtk_table *ours = match->schema->tables[first->table];
    const rtk_table *table = rtk_schema_find(schema, ours->name);
    if (table == NULL || rtk_table_signature(table) != rtk_table_signature(ours)) {
        return RTK_FAIL(error, RETICK_ERROR_REPLAY, "the input '%s' has changed", ours->name);
    }
    size_t count = 1;
    while (writer->next + count < match->inputs.count && is_same_call(first, first + count)) {
        count++;
    }
    rtk_put_varint(&writer->encoded, table->index);
    rtk_put_varint(&writer->encoded, first->ordinal);
    rtk_put_varint(&writer->encoded, count);
    for (size_t i = 0; i < count; i++) {
        if (rtk_table_is_packed(table)) {
            rtk_put_varint(&writer->encoded, first[i].size);
        }
        rtk_put_bytes(&writer->encoded, first[i].bytes, first[i].size);
    }
    writer->next += count;
    return !writer->encoded.failed || RTK_FAIL_MEMORY(error);
}

static rtk_found supply_inputs(const rtk_schema *schema, rtk_frame *frame, void *user,
                               rtk_error *error)
{
    match_writer *writer = user;
    const rtk_soak_match *match = writer->match;
    const uint32_t index = writer->frame++;
    if (index > writer->frame_count) {
        return RTK_NONE;
    }
    if (writer->only_unfinished && !frame->unfinished) {
        writer->next = RTK_COUNT_UP_TO(&match->inputs, frame, index);
        return RTK_FOUND;
    }
    writer->encoded.size = 0;
    while (writer->next < match->inputs.count && match->inputs.items[writer->next].frame == index) {
        if (!write_call(writer, schema, error)) {
            return RTK_FAILED;
        }
    }
    frame->inputs = rtk_buffer_span(&writer->encoded);
    return RTK_FOUND;
}

static bool write_over(match_writer writer, rtk_rewriting how, rtk_named_log original,
                       const char *path, rtk_error *error)
{
    how.edit = supply_inputs;
    how.user = &writer;
    const bool written = rtk_rewrite_log(original, path, &how, error);
    rtk_buffer_free(&writer.encoded);
    return written;
}

bool rtk_soak_match_write(const rtk_soak_match *match, uint32_t frame_count, rtk_named_log original,
                          const char *path, rtk_error *error)
{
    return write_over((match_writer){.match = match, .frame_count = frame_count},
                      (rtk_rewriting){.last_frame = RTK_MAX_FRAME}, original, path, error);
}

bool rtk_soak_match_write_baseline(const rtk_soak_match *match, const char *run_log,
                                   int64_t last_frame, const char *path, rtk_error *error)
{
    return write_over(
        (match_writer){.match = match, .frame_count = match->frame_count, .only_unfinished = true},
        (rtk_rewriting){.last_frame = last_frame, .keep_checksums = true, .adds_last_frame = true},
        (rtk_named_log){run_log, NULL}, path, error);
}

size_t rtk_soak_match_setup_count(const rtk_soak_match *match)
{
    return RTK_COUNT_UP_TO(&match->inputs, frame, RTK_SETUP_FRAME);
}

uint64_t rtk_soak_match_hash(const rtk_soak_match *match)
{
    uint64_t hash = match->frame_count;
    for (size_t i = 0; i < match->inputs.count; i++) {
        const rtk_match_input *input = &match->inputs.items[i];
        hash = rtk_mix(hash, match->schema->tables[input->table]->name_hash);
        hash = rtk_mix(hash, (uint64_t)input->frame << 32 | input->ordinal);
        hash = rtk_mix(hash, rtk_hash_bytes(input->bytes, input->size));
    }
    return hash;
}

void rtk_soak_match_free(rtk_soak_match *match)
{
    rtk_release(NULL, match->inputs.items);
    rtk_arena_free(&match->arena);
    *match = (rtk_soak_match){0};
}
