/* Inputs that a program lacks, and inputs under two names. */
#include "replay/run/inputs.h"

#include "diff/compare/pairing.h"
#include "diff/compare/rename.h"
#include "diff/finding/gaps.h"
#include "record/log/writer.h"
#include "record/model/inputs.h"

static const rtk_field_pair *lost_field(const rtk_table_pair *table, bool strict)
{
    for (uint32_t i = 0; table->is_input && i < table->field_count; i++) {
        const rtk_field_pair *field = &table->fields[i];
        if (field->side[RTK_RIGHT] == NULL && (strict || field->role == RTK_ROLE_ONE_SIDED)) {
            return field;
        }
    }
    return NULL;
}

/* The one field of the table, or with no such table the one input table, that the log lacks. */
static const char *likely_new_name(const rtk_pairing *pairing, const rtk_table_pair *table)
{
    const char *name = NULL;
    size_t count = 0;
    for (uint32_t i = 0; table->side[RTK_RIGHT] == NULL && i < pairing->table_count; i++) {
        if (pairing->tables[i].is_input && pairing->tables[i].side[RTK_LEFT] == NULL) {
            name = pairing->tables[i].name;
            count++;
        }
    }
    for (uint32_t i = 0; i < table->field_count; i++) {
        if (table->fields[i].side[RTK_LEFT] == NULL) {
            name = table->fields[i].name;
            count++;
        }
    }
    return count == 1 ? name : NULL;
}

/* Finds the first table with a lost field of which the log has a row. A pairing lists the left
 * side's tables by their index. */
static rtk_found find_use(rtk_log *log, const rtk_pairing *pairing, int64_t last_frame, bool strict,
                          const rtk_table_pair **table, rtk_error *error)
{
    rtk_inputs inputs = {0};
    rtk_frame frame = {.number = RTK_NO_FRAME, .inputs = rtk_log_setup(log)};
    rtk_found more = RTK_FOUND;
    *table = NULL;
    while (more == RTK_FOUND && frame.number <= last_frame && *table == NULL) {
        if (!rtk_inputs_decode(&inputs, rtk_log_schema(log), frame.inputs, error)) {
            more = RTK_FAILED;
            break;
        }
        for (size_t i = 0; i < inputs.call_count && *table == NULL; i++) {
            const rtk_table_pair *used = &pairing->tables[inputs.calls[i].table->index];
            *table = lost_field(used, strict) != NULL ? used : NULL;
        }
        more = frame.number < last_frame ? rtk_log_next(log, &frame, error) : RTK_NONE;
    }
    rtk_inputs_free(&inputs);
    if (*table != NULL) {
        return RTK_FOUND;
    }
    return more == RTK_FAILED ? RTK_FAILED : RTK_NONE;
}

rtk_found rtk_find_lost_input(rtk_named_log log, rtk_named_log run,
                              const rtk_compare_options *options, int64_t last_frame, bool strict,
                              rtk_error *error)
{
    rtk_log *logged = rtk_named_log_open(log, error);
    rtk_log *taken = logged != NULL ? rtk_named_log_open(run, error) : NULL;
    rtk_pairing pairing = {0};
    const bool paired = taken != NULL && rtk_pairing_init(&pairing, rtk_log_schema(logged),
                                                          rtk_log_schema(taken), options, error);
    bool may_lose = false;
    for (uint32_t i = 0; paired && i < pairing.table_count; i++) {
        may_lose |= lost_field(&pairing.tables[i], strict) != NULL;
    }
    const rtk_table_pair *table = NULL;
    rtk_found found = paired ? RTK_NONE : RTK_FAILED;
    if (may_lose) {
        found = find_use(logged, &pairing, last_frame, strict, &table, error);
    }
    if (found == RTK_FOUND) {
        const char *field = table->side[RTK_RIGHT] != NULL ? lost_field(table, strict)->name : NULL;
        rtk_say_lost_input(error, run.name, log.name, table->name, field,
                           likely_new_name(&pairing, table));
    }
    rtk_pairing_free(&pairing);
    rtk_log_close(logged);
    rtk_log_close(taken);
    return found;
}

/* The copy's tables are the log's, by the same indices, and then those with a second name. */
typedef struct aliaser {
    rtk_log *log;
    const rtk_compare_options *options;
    rtk_schema schema;
    const rtk_table *second[RTK_MAX_TABLES]; /* for each of the log's tables, or null */
    uint32_t *sources[RTK_MAX_TABLES];       /* and for each field of its copies, which it holds */
    rtk_inputs read;
    rtk_inputs written;
    rtk_buffer encoded;
} aliaser;

static const rtk_table *add_table(aliaser *work, const rtk_table *table, const char *name,
                                  rtk_error *error)
{
    rtk_arena *arena = &work->schema.arena;
    const size_t most = 2 * (size_t)table->field_count;
    rtk_field *fields = rtk_arena_allocate(arena, most * sizeof *fields);
    uint32_t *sources = rtk_arena_allocate(arena, most * sizeof *sources);
    bool ok = fields != NULL && sources != NULL;
    uint32_t count = 0;
    for (uint32_t i = 0; ok && i < table->field_count; i++) {
        rtk_name other;
        sources[count] = i;
        fields[count++] = table->fields[i];
        if ((table->flags & RETICK_INPUT) != 0 &&
            rtk_other_field_name(work->options, table, &table->fields[i], &other)) {
            sources[count] = i;
            fields[count] = table->fields[i];
            fields[count].flags = 0;
            fields[count].name = rtk_arena_copy(arena, other.text, strlen(other.text));
            ok = fields[count++].name != NULL;
        }
    }
    if (!ok) {
        (void)RTK_FAIL_MEMORY(error);
        return NULL;
    }
    work->sources[table->index] = sources;
    return rtk_schema_add(&work->schema, name, table->flags, fields, count, error);
}

static bool make_schema(aliaser *work, rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(work->log);
    bool ok = true;
    for (uint32_t i = 0; ok && i < schema->table_count; i++) {
        ok = add_table(work, schema->tables[i], schema->tables[i]->name, error) != NULL;
    }
    for (uint32_t i = 0; ok && i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        rtk_name other;
        if ((table->flags & RETICK_INPUT) != 0 &&
            rtk_other_table_name(work->options, schema, table, &other)) {
            work->second[i] = add_table(work, table, other.text, error);
            ok = work->second[i] != NULL;
        }
    }
    return ok;
}

static bool copy_call(aliaser *work, const rtk_input_call *call, const rtk_table *table,
                      rtk_error *error)
{
    const rtk_rows *from = rtk_tables_get(&work->read.tables, call->table);
    rtk_rows *rows = rtk_inputs_add(&work->written, table, call->ordinal, call->row_count, error);
    bool ok = rows != NULL;
    for (uint32_t i = 0; ok && i < table->field_count; i++) {
        const rtk_field *source = &call->table->fields[work->sources[call->table->index][i]];
        const rtk_field *field = &table->fields[i];
        for (uint32_t row = call->first_row; ok && row < rows->count; row++) {
            if (rtk_type_is_text(field->type)) {
                ok = rtk_rows_set_text(rows, row, field, rtk_rows_text(from, row, source), error);
            } else {
                rtk_rows_set_bits(rows, row, field, rtk_rows_bits(from, row, source));
            }
        }
    }
    return ok;
}

/* Points `inputs` at their copy, which lasts until the next call. */
static bool translate(aliaser *work, rtk_span *inputs, rtk_error *error)
{
    bool ok = rtk_inputs_decode(&work->read, rtk_log_schema(work->log), *inputs, error);
    rtk_inputs_clear(&work->written);
    for (size_t i = 0; ok && i < work->read.call_count; i++) {
        const rtk_input_call *call = &work->read.calls[i];
        const rtk_table *second = work->second[call->table->index];
        ok = copy_call(work, call, work->schema.tables[call->table->index], error) &&
             (second == NULL || copy_call(work, call, second, error));
    }
    work->encoded.size = 0;
    rtk_inputs_encode(&work->written, &work->encoded);
    *inputs = rtk_buffer_span(&work->encoded);
    return ok && (!work->encoded.failed || RTK_FAIL_MEMORY(error));
}

static bool copy_frames(aliaser *work, rtk_writer *writer, rtk_error *error)
{
    rtk_frame frame;
    rtk_found found = RTK_FOUND;
    while ((found = rtk_log_next(work->log, &frame, error)) == RTK_FOUND) {
        if (!translate(work, &frame.inputs, error)) {
            return false;
        }
        if (frame.has_snapshot) {
            rtk_snapshot snapshot;
            found = rtk_log_snapshot(work->log, frame.number, &snapshot, error);
            frame.has_snapshot = found == RTK_FOUND && snapshot.frame == frame.number;
            if (found == RTK_FAILED ||
                (frame.has_snapshot &&
                 !rtk_writer_snapshot(writer, &snapshot, frame.serial, error))) {
                return false;
            }
            rtk_log_seek(work->log, frame.number + 1);
        }
        frame.digest = NULL;
        frame.captured = false;
        if (!rtk_writer_frame(writer, &frame, error)) {
            return false;
        }
    }
    return found == RTK_NONE;
}

static bool write_copy(aliaser *work, const char *path, rtk_error *error)
{
    rtk_header header = rtk_log_describe(work->log)->header;
    header.level = RETICK_LEVEL_INPUTS;
    rtk_sink sink;
    rtk_writer *writer =
        rtk_sink_open_file(&sink, path, error) ? rtk_writer_open(sink, &header, NULL, error) : NULL;
    bool ok = writer != NULL;
    for (uint32_t i = 0; ok && i < work->schema.table_count; i++) {
        ok = rtk_writer_table(writer, work->schema.tables[i], error);
    }
    rtk_span setup = rtk_log_setup(work->log);
    if (!ok || !translate(work, &setup, error) || !rtk_writer_setup(writer, setup, error) ||
        !copy_frames(work, writer, error)) {
        rtk_writer_abandon(writer);
        return false;
    }
    return rtk_writer_close(writer, (rtk_writer_ending){RTK_ENDING_CLOSED, NULL}, error);
}

bool rtk_alias_inputs(const char **path, const rtk_compare_options *options, rtk_scratch *scratch,
                      rtk_error *error)
{
    if (options->rename_count == 0) {
        return true;
    }
    aliaser *work = rtk_allocate(NULL, sizeof *work);
    if (work == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    work->options = options;
    work->log = rtk_log_open(*path, error);
    bool ok = work->log != NULL && make_schema(work, error);
    if (ok && work->schema.field_count > rtk_log_schema(work->log)->field_count) {
        *path = rtk_scratch_path(scratch, "rtk", error);
        ok = *path != NULL && write_copy(work, *path, error);
    }
    rtk_inputs_free(&work->read);
    rtk_inputs_free(&work->written);
    rtk_buffer_free(&work->encoded);
    rtk_schema_free(&work->schema);
    rtk_log_close(work->log);
    rtk_release(NULL, work);
    return ok;
}
