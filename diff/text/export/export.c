/* Walks a log's frames and writes a line for each row. */
#include "diff/text/export/export.h"

#include "diff/log/path.h"
#include "diff/text/export/scope.h"
#include "diff/text/forms/batch.h"
#include "record/model/inputs.h"

#include <inttypes.h>
#include <stdlib.h>

/* A snapshot's piece fits a spreadsheet's cell. */
enum { FLUSH_SIZE = 256 << 10, SNAPSHOT_PIECE = 8 << 10, NO_CALL = -1 };

typedef struct exporter {
    rtk_log *log;
    const rtk_export_options *options;
    const rtk_sink *sink;
    rtk_scope scope;
    int64_t frame;       /* RTK_NO_FRAME for the set-up */
    rtk_buffer manifest; /* empty once it is written */
    rtk_buffer out;
    rtk_buffer scratch;
    rtk_inputs inputs;
    rtk_tables extras;
    const rtk_table *laid_out;
    const rtk_field **by_column; /* of that table */
} exporter;

static bool flush(exporter *self, size_t least, rtk_error *error)
{
    if (self->out.failed) {
        return RTK_FAIL_MEMORY(error);
    }
    if (self->out.size < least) {
        return true;
    }
    const size_t size = self->out.size;
    self->out.size = 0;
    return self->sink->write(self->sink, self->out.data, size, error);
}

static bool is_csv(const exporter *self)
{
    return self->options->format == RTK_EXPORT_CSV;
}

/* What comes before a value that is not the line's first. */
static void put_name(exporter *self, const char *name)
{
    rtk_put_u8(&self->out, ',');
    if (!is_csv(self)) {
        rtk_format_text(&self->out, rtk_span_of(name), RTK_EXPORT_JSONL, true);
        rtk_put_u8(&self->out, ':');
    }
}

static void put_csv_header(exporter *self)
{
    const rtk_manifest *manifest = self->scope.manifest;
    const char *const own[] = {manifest->table_column, manifest->call_column};
    rtk_put_string(&self->out, manifest->frame_column);
    for (size_t i = 0; i < RETICK_COUNT(own); i++) {
        rtk_put_format(&self->out, "%s%s", own[i][0] != 0 ? "," : "", own[i]);
    }
    for (size_t i = 0; i < self->scope.column_count; i++) {
        rtk_put_u8(&self->out, ',');
        rtk_format_text(&self->out, rtk_span_of(self->scope.columns[i]), RTK_EXPORT_CSV, true);
    }
    rtk_put_string(&self->out, "," RTK_TEXT_MANIFEST "\n");
}

static void start_line(exporter *self, const char *table, int64_t call)
{
    const rtk_manifest *manifest = self->scope.manifest;
    rtk_buffer *out = &self->out;
    if (!is_csv(self)) {
        rtk_put_format(out, "{\"%s\":%s", manifest->frame_column,
                       self->frame == RTK_NO_FRAME ? "null" : "");
    }
    if (self->frame != RTK_NO_FRAME) {
        rtk_format_integer(out, self->frame, self->options->format);
    }
    if (manifest->table_column[0] != 0) {
        put_name(self, manifest->table_column);
        rtk_format_text(out, rtk_span_of(table), self->options->format, true);
    }
    if (manifest->call_column[0] != 0 && (is_csv(self) || call != NO_CALL)) {
        put_name(self, manifest->call_column);
    }
    if (manifest->call_column[0] != 0 && call != NO_CALL) {
        rtk_put_format(out, "%" PRId64, call);
    }
}

static void end_line(exporter *self)
{
    if (is_csv(self)) {
        rtk_put_u8(&self->out, ',');
        if (self->manifest.size > 0) {
            rtk_format_text(&self->out, rtk_buffer_span(&self->manifest), RTK_EXPORT_CSV, false);
        }
    } else if (self->manifest.size > 0) {
        put_name(self, RTK_TEXT_MANIFEST);
        rtk_put_bytes(&self->out, self->manifest.data, self->manifest.size);
    }
    self->manifest.size = 0;
    rtk_put_string(&self->out, is_csv(self) ? "\n" : "}\n");
}

/* A line for the manifest alone, which no edit of the rows can take away. */
static void put_manifest_line(exporter *self)
{
    if (!is_csv(self)) {
        rtk_put_format(&self->out, "{\"%s\":%s}\n", RTK_TEXT_MANIFEST,
                       rtk_buffer_string(&self->manifest));
        self->manifest.size = 0;
        return;
    }
    start_line(self, "", NO_CALL);
    for (size_t i = 0; i < self->scope.column_count; i++) {
        rtk_put_u8(&self->out, ',');
    }
    end_line(self);
}

static void lay_out(exporter *self, const rtk_table *table)
{
    self->laid_out = table;
    memset(self->by_column, 0, self->scope.column_count * sizeof *self->by_column);
    for (uint32_t i = 0; i < table->field_count; i++) {
        self->by_column[rtk_hash_index_get(&self->scope.places, table->fields[i].name_hash) - 1] =
            &table->fields[i];
    }
}

/* Nothing for any other column, and for the value of a row that has children. */
static void put_reading(exporter *self, const rtk_rows *rows, uint32_t row, const char *column)
{
    const rtk_export_format format = self->options->format;
    const bool is_value = strcmp(column, RTK_VALUE_COLUMN) == 0;
    if (!is_value && strcmp(column, RTK_PATH_COLUMN) != 0) {
        return;
    }
    const rtk_tree_row read = rtk_tree_read(rows, row);
    const rtk_number_cell number = rtk_number_cell_at(rows, row, rows->table->fields);
    self->scratch.size = 0;
    if (!is_value) {
        rtk_put_tree_path(&self->scratch, rows, row, RTK_PATH_WHOLE);
    } else if (number.is_number && (read.type != RETICK_ENUM || read.text.size == 0)) {
        rtk_format_number(&self->out, number.field, number.bits, format, &self->scratch);
        return;
    } else if (read.type == RETICK_STRING) {
        rtk_put_bytes(&self->scratch, read.text.data, read.text.size);
    } else if (!rtk_shape_has_children(read.type)) {
        rtk_put_tree_value(&self->scratch, rows, row, RTK_DECIMAL);
    } else {
        rtk_put_string(&self->out, is_csv(self) ? "" : "null");
        return;
    }
    self->out.failed |= self->scratch.failed;
    rtk_format_text(&self->out, rtk_buffer_span(&self->scratch), format, false);
}

static bool put_rows(exporter *self, const rtk_rows *rows, uint32_t first, uint32_t count,
                     int64_t call, rtk_error *error)
{
    if (count > 0 && is_csv(self) && self->laid_out != rows->table) {
        lay_out(self, rows->table);
    }
    static const char *const readings[] = {RTK_PATH_COLUMN, RTK_VALUE_COLUMN};
    const bool is_tree = count > 0 && rtk_table_is_tree(rows->table);
    for (uint32_t row = first; row < first + count; row++) {
        const size_t columns = is_csv(self) ? self->scope.column_count : rows->table->field_count;
        start_line(self, rows->table->name, call);
        for (size_t i = 0; is_tree && !is_csv(self) && i < RETICK_COUNT(readings); i++) {
            put_name(self, readings[i]);
            put_reading(self, rows, row, readings[i]);
        }
        for (size_t i = 0; i < columns; i++) {
            const rtk_field *field = is_csv(self) ? self->by_column[i] : &rows->table->fields[i];
            put_name(self, field != NULL ? field->name : "");
            if (field != NULL) {
                rtk_format_cell(&self->out, rows, row, field, self->options->format,
                                &self->scratch);
            } else if (is_tree) {
                put_reading(self, rows, row, self->scope.columns[i]);
            }
        }
        end_line(self);
        if (!flush(self, FLUSH_SIZE, error)) {
            return false;
        }
    }
    return true;
}

static bool put_inputs(exporter *self, rtk_span encoded, rtk_error *error)
{
    bool ok = rtk_inputs_decode(&self->inputs, rtk_log_schema(self->log), encoded, error);
    for (size_t i = 0; ok && i < self->inputs.call_count; i++) {
        const rtk_input_call *call = &self->inputs.calls[i];
        ok = !self->scope.wanted[call->table->index] ||
             put_rows(self, rtk_tables_get(&self->inputs.tables, call->table), call->first_row,
                      call->row_count, call->ordinal, error);
    }
    return ok;
}

/* A row of an extra table: each field is the text or the number at its index. */
static bool put_extra(exporter *self, rtk_extra extra, const rtk_span *texts,
                      const uint64_t *numbers, rtk_error *error)
{
    const rtk_table *table = self->scope.manifest->extras.tables[extra];
    if (!self->scope.has_extra[extra]) {
        /* The columns were chosen in a first pass, which a forged index can mislead. */
        return RTK_FAIL(error, RETICK_ERROR_DAMAGED,
                        "%s: damaged: frame %" PRId64 " reads differently a second time",
                        rtk_log_describe(self->log)->name, self->frame);
    }
    rtk_tables_clear(&self->extras);
    rtk_rows *rows = rtk_tables_edit(&self->extras, table, error);
    bool ok = rows != NULL && rtk_rows_append(rows, error);
    for (uint32_t i = 0; ok && i < table->field_count; i++) {
        if (rtk_type_is_text(table->fields[i].type)) {
            ok = rtk_rows_set_text(rows, 0, &table->fields[i], texts[i], error);
        } else {
            rtk_rows_set_bits(rows, 0, &table->fields[i], numbers[i]);
        }
    }
    return ok && put_rows(self, rows, 0, 1, NO_CALL, error);
}

static bool put_dump(exporter *self, const rtk_state *state, rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(self->log);
    bool ok = true;
    for (uint32_t i = 0; ok && i < schema->table_count; i++) {
        const rtk_rows *rows = rtk_tables_get(&state->tables, schema->tables[i]);
        ok = !self->scope.wanted[i] || put_rows(self, rows, 0, rows->count, NO_CALL, error);
    }
    rtk_cursor traces = rtk_cursor_over(rtk_buffer_span(&state->traces));
    for (rtk_trace trace;
         ok && self->scope.has_extra[RTK_EXTRA_TRACE] && rtk_trace_next(&traces, &trace);) {
        const rtk_span texts[RTK_TRACE_LINE + 1] = {[RTK_TRACE_LABEL] = rtk_span_of(trace.label),
                                                    [RTK_TRACE_PHASE] = rtk_span_of(trace.phase),
                                                    [RTK_TRACE_FILE] = rtk_span_of(trace.file)};
        const uint64_t numbers[] = {
            [RTK_TRACE_VALUE] = (uint64_t)trace.value, [RTK_TRACE_LINE] = (uint64_t)trace.line};
        ok = put_extra(self, RTK_EXTRA_TRACE, texts, numbers, error);
    }
    return ok;
}

static bool put_checksum(exporter *self, const rtk_digest *digest, rtk_error *error)
{
    const rtk_frame bare = {.digest = digest};
    uint8_t checksum[sizeof digest->checksum];
    rtk_buffer body = {0};
    for (size_t i = 0; i < sizeof checksum; i++) {
        checksum[i] = (uint8_t)(digest->checksum >> (8 * (sizeof checksum - 1 - i)));
    }
    rtk_frame_encode(&bare, digest->mask == UINT64_MAX, &body);
    const rtk_span texts[] = {{checksum, sizeof checksum}, rtk_buffer_span(&body)};
    const uint64_t numbers[RETICK_COUNT(texts)] = {0};
    const bool ok = (!body.failed || RTK_FAIL_MEMORY(error)) &&
                    put_extra(self, RTK_EXTRA_CHECKSUM, texts, numbers, error);
    rtk_buffer_free(&body);
    return ok;
}

static rtk_span take_piece(rtk_span *rest)
{
    const rtk_span piece = {rest->data, rest->size < SNAPSHOT_PIECE ? rest->size : SNAPSHOT_PIECE};
    *rest = piece.size > 0 ? rtk_span_from(*rest, piece.size) : *rest;
    return piece;
}

/* Moves the log's position. */
static bool put_snapshot(exporter *self, rtk_error *error)
{
    rtk_snapshot snapshot;
    const rtk_found found = rtk_log_snapshot(self->log, self->frame, &snapshot, error);
    bool ok = found != RTK_FAILED;
    for (bool more = found == RTK_FOUND && snapshot.frame == self->frame; ok && more;) {
        const rtk_span texts[] = {[RTK_SNAPSHOT_TRACES] = take_piece(&snapshot.traces),
                                  [RTK_SNAPSHOT_BYTES] = take_piece(&snapshot.bytes)};
        const uint64_t numbers[RETICK_COUNT(texts)] = {[RTK_SNAPSHOT_LATE_JOIN] =
                                                           snapshot.late_join};
        ok = put_extra(self, RTK_EXTRA_SNAPSHOT, texts, numbers, error);
        more = snapshot.traces.size + snapshot.bytes.size > 0;
    }
    rtk_log_seek(self->log, self->frame + 1);
    return ok;
}

static bool put_frame(exporter *self, const rtk_frame *frame, rtk_error *error)
{
    const rtk_scope *scope = &self->scope;
    const rtk_state *state = NULL;
    const rtk_found dump = scope->wants_dumps && frame->captured
                               ? rtk_log_dump(self->log, frame, &state, error)
                               : RTK_NONE;
    const uint64_t dumped[] = {[RTK_FRAME_DUMPED] = dump == RTK_FOUND};
    const rtk_span no_text[RETICK_COUNT(dumped)] = {{NULL, 0}};
    self->frame = frame->number;
    return dump != RTK_FAILED &&
           (!scope->has_extra[RTK_EXTRA_FRAME] ||
            put_extra(self, RTK_EXTRA_FRAME, no_text, dumped, error)) &&
           put_inputs(self, frame->inputs, error) &&
           (dump == RTK_NONE || put_dump(self, state, error)) &&
           (dump == RTK_FOUND || !scope->is_whole || frame->digest == NULL ||
            put_checksum(self, frame->digest, error)) &&
           (!rtk_scope_wants_snapshot(scope, self->options, self->log, frame) ||
            put_snapshot(self, error));
}

static bool put_log(exporter *self, rtk_error *error)
{
    const rtk_scope *scope = &self->scope;
    if (is_csv(self)) {
        put_csv_header(self);
    }
    if (self->options->inputs_only || !scope->has_rows) {
        put_manifest_line(self);
    }
    bool ok = put_inputs(self, rtk_log_setup(self->log), error);
    rtk_log_seek(self->log, scope->first);
    for (uint64_t done = 0; ok && self->frame < scope->last; done++) {
        rtk_frame frame;
        const rtk_found found = rtk_log_next(self->log, &frame, error);
        if (found != RTK_FOUND || frame.number > scope->last) {
            ok = found != RTK_FAILED;
            break;
        }
        ok = put_frame(self, &frame, error) &&
             rtk_progress_step(&self->options->progress, "exporting", done,
                               scope->manifest->frames.total, error);
    }
    return ok && flush(self, 1, error);
}

bool rtk_export(rtk_log *log, const rtk_export_options *options, const rtk_sink *sink,
                rtk_error *error)
{
    exporter self = {.log = log, .options = options, .sink = sink, .frame = RTK_NO_FRAME};
    bool ok = rtk_scope_init(&self.scope, log, options, error) &&
              rtk_manifest_encode(self.scope.manifest, &self.manifest, error);
    if (ok) {
        self.by_column = calloc(self.scope.column_count + 1, sizeof *self.by_column);
        ok = (self.by_column != NULL || RTK_FAIL_MEMORY(error)) && put_log(&self, error);
    }
    free(self.by_column);
    rtk_tables_free(&self.extras);
    rtk_inputs_free(&self.inputs);
    rtk_buffer_free(&self.manifest);
    rtk_buffer_free(&self.out);
    rtk_buffer_free(&self.scratch);
    rtk_scope_free(&self.scope);
    return ok;
}
