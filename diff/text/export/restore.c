/* Merges the frames that the manifest lists with those that have rows, and writes each. */
#include "diff/text/export/restore.h"

#include "diff/text/export/staging.h"
#include "diff/text/infer/sorter.h"
#include "record/log/writer.h"

#include <inttypes.h>

/* Frames without rows cost time and no text, so there is a limit to them. */
#define MAX_IDLE_WORK ((uint64_t)1 << 29)
enum { WORK_OF_FRAME = 8, WORK_OF_DUMP = 128 };

typedef struct restorer {
    const rtk_manifest *manifest;
    rtk_writer *writer;
    rtk_text_reader reader;
    rtk_entry next;
    bool has_next;
    rtk_staging staging;
    rtk_digest digest;
    rtk_buffer inputs;
    rtk_buffer pieces[2];
    uint64_t serial;
    uint64_t idle_work;
} restorer;

bool rtk_manifest_find(rtk_dump *dump, bool add_lines, rtk_manifest **manifest, rtk_error *error)
{
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = RTK_FOUND;
    *manifest = NULL;
    if (dump->is_folder || !dump->layout.by_line) {
        return true;
    }
    rtk_text_reader_init(&reader, dump, NULL);
    reader.raw = true;
    while (*manifest == NULL &&
           (found = rtk_text_reader_next(&reader, &entry, error)) == RTK_FOUND) {
        const rtk_text_cell *cell = rtk_record_find(&entry.record, rtk_span_of(RTK_TEXT_MANIFEST));
        if (cell == NULL && entry.record.kind == RTK_RECORD_ROW) {
            break;
        }
        if (cell != NULL && cell->value.size > 0) {
            *manifest = rtk_manifest_open(error);
            if (*manifest == NULL ||
                !rtk_manifest_decode(*manifest, cell->value, add_lines, error)) {
                rtk_error_prefix(error, "%s: the manifest on line %" PRIu64, dump->name,
                                 cell->line);
                found = RTK_FAILED;
                break;
            }
        }
    }
    rtk_text_reader_free(&reader);
    return found != RTK_FAILED;
}

static bool advance(restorer *self, rtk_error *error)
{
    const rtk_found found = rtk_text_reader_next(&self->reader, &self->next, error);
    self->has_next = found == RTK_FOUND;
    return found != RTK_FAILED;
}

static int64_t frame_of(const rtk_entry *entry)
{
    return entry->frame.known ? entry->frame.integer : RTK_NO_FRAME;
}

static bool gather(restorer *self, int64_t frame, rtk_error *error)
{
    rtk_staging_clear(&self->staging);
    while (self->has_next && frame_of(&self->next) <= frame) {
        const bool ok =
            (!self->next.frame.known || self->next.frame.is_integer ||
             RTK_FAIL(error, RETICK_ERROR_DAMAGED, "the frame is not a whole number")) &&
            rtk_staging_add(&self->staging, &self->next.record, error) &&
            (frame != RTK_NO_FRAME || !self->staging.has_state ||
             RTK_FAIL(error, RETICK_ERROR_DAMAGED, "a row of state needs a frame"));
        if (!ok) {
            rtk_error_prefix(error, "%s: line %" PRIu64, self->reader.dump->name,
                             self->next.record.line);
        }
        if (!ok || !advance(self, error)) {
            return false;
        }
    }
    return rtk_staging_encode_inputs(&self->staging, &self->inputs, error);
}

static const rtk_rows *extra_rows(const restorer *self, rtk_extra extra)
{
    return rtk_tables_get(&self->staging.extras, self->manifest->extras.tables[extra]);
}

static const char *name_in(const rtk_rows *rows, uint32_t row, size_t field,
                           char name[RTK_MAX_NAME + 1])
{
    const rtk_span text = rtk_rows_text(rows, row, &rows->table->fields[field]);
    snprintf(name, RTK_MAX_NAME + 1, "%.*s", (int)text.size, (const char *)text.data);
    return name;
}

static bool add_traces(restorer *self, rtk_error *error)
{
    const rtk_rows *rows = extra_rows(self, RTK_EXTRA_TRACE);
    char names[3][RTK_MAX_NAME + 1];
    for (uint32_t row = 0; row < rows->count; row++) {
        const rtk_trace trace = {
            name_in(rows, row, RTK_TRACE_LABEL, names[0]),
            (int64_t)rtk_rows_bits(rows, row, &rows->table->fields[RTK_TRACE_VALUE]),
            name_in(rows, row, RTK_TRACE_PHASE, names[1]),
            name_in(rows, row, RTK_TRACE_FILE, names[2]),
            (int32_t)rtk_rows_bits(rows, row, &rows->table->fields[RTK_TRACE_LINE])};
        if (!rtk_trace_append(&self->staging.state.traces, &trace, error)) {
            return false;
        }
    }
    return true;
}

static bool write_snapshot(restorer *self, const rtk_frame *frame, rtk_error *error)
{
    const rtk_rows *rows = extra_rows(self, RTK_EXTRA_SNAPSHOT);
    for (size_t i = 0; i < RETICK_COUNT(self->pieces); i++) {
        self->pieces[i].size = 0;
        for (uint32_t row = 0; row < rows->count; row++) {
            const rtk_span piece =
                rtk_rows_text(rows, row, &rows->table->fields[RTK_SNAPSHOT_TRACES + i]);
            rtk_put_bytes(&self->pieces[i], piece.data, piece.size);
        }
    }
    const rtk_snapshot snapshot = {
        frame->number, rtk_rows_bits(rows, 0, &rows->table->fields[RTK_SNAPSHOT_LATE_JOIN]) != 0,
        rtk_buffer_span(&self->pieces[0]), rtk_buffer_span(&self->pieces[1])};
    return ((!self->pieces[0].failed && !self->pieces[1].failed) || RTK_FAIL_MEMORY(error)) &&
           rtk_writer_snapshot(self->writer, &snapshot, frame->serial, error);
}

static bool take_digest(restorer *self, rtk_frame *frame, rtk_error *error)
{
    const rtk_schema *schema = &self->manifest->schema;
    const rtk_rows *rows = extra_rows(self, RTK_EXTRA_CHECKSUM);
    rtk_frame kept = {0};
    if (frame->captured) {
        frame->digest = &self->digest;
        return add_traces(self, error) &&
               rtk_digest_compute(&self->digest, schema, &self->staging.state, error);
    }
    if (rows->count > 0 &&
        !rtk_frame_decode(&kept, &self->digest, schema,
                          rtk_rows_text(rows, 0, &rows->table->fields[RTK_CHECKSUM_DIGEST]),
                          error)) {
        rtk_error_prefix(error, "%s: the digest of frame %" PRId64, self->reader.dump->name,
                         frame->number);
        return false;
    }
    frame->digest = kept.digest;
    return true;
}

static bool write_notes(restorer *self, int64_t frame, rtk_error *error)
{
    for (size_t i = 0; i < self->manifest->note_count; i++) {
        rtk_note note = self->manifest->notes[i];
        note.serial = self->serial;
        if (note.frame == frame && !rtk_writer_note(self->writer, &note, error)) {
            return false;
        }
    }
    return true;
}

static bool write_frame(restorer *self, int64_t number, rtk_error *error)
{
    const rtk_manifest *manifest = self->manifest;
    const bool is_idle = !self->has_next || frame_of(&self->next) > number;
    if (!gather(self, number, error)) {
        return false;
    }
    const rtk_rows *marks = extra_rows(self, RTK_EXTRA_FRAME);
    rtk_frame frame = {.number = number,
                       .serial = ++self->serial,
                       .unfinished = number == manifest->unfinished && !self->has_next,
                       .has_snapshot = extra_rows(self, RTK_EXTRA_SNAPSHOT)->count > 0,
                       .inputs = rtk_buffer_span(&self->inputs)};
    frame.captured =
        self->staging.has_state || extra_rows(self, RTK_EXTRA_TRACE)->count > 0 ||
        rtk_frame_runs_next(&manifest->dumps, number - 1) == number ||
        (marks->count > 0 && rtk_rows_bits(marks, 0, &marks->table->fields[RTK_FRAME_DUMPED]) != 0);
    self->idle_work += !is_idle         ? 0
                       : frame.captured ? WORK_OF_DUMP + manifest->schema.field_count
                                        : WORK_OF_FRAME;
    if (self->idle_work > MAX_IDLE_WORK) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "%s: it has too many frames without a row",
                        self->reader.dump->name);
    }
    return take_digest(self, &frame, error) &&
           (!frame.has_snapshot || write_snapshot(self, &frame, error)) &&
           rtk_writer_frame(self->writer, &frame, error) &&
           (!frame.captured ||
            rtk_writer_dump(self->writer, number, frame.serial, &self->staging.state, error)) &&
           write_notes(self, number, error);
}

/* A replay runs every frame, so an input added past the end brings the frames up to it. */
static int64_t next_frame(const restorer *self, int64_t last)
{
    const rtk_frame_runs *frames = &self->manifest->frames;
    const int64_t listed = rtk_frame_runs_next(frames, last);
    if (!self->has_next) {
        return listed;
    }
    const int64_t with_rows = frame_of(&self->next);
    if (listed == RTK_NO_FRAME && frames->count > 0 &&
        self->manifest->header.level == RETICK_LEVEL_INPUTS &&
        with_rows - last > frames->runs[frames->count - 1].step) {
        return last + frames->runs[frames->count - 1].step;
    }
    return listed != RTK_NO_FRAME && listed < with_rows ? listed : with_rows;
}

static bool write_log(restorer *self, rtk_error *error)
{
    const rtk_manifest *manifest = self->manifest;
    bool ok = true;
    for (uint32_t i = 0; ok && i < manifest->schema.table_count; i++) {
        ok = rtk_writer_table(self->writer, manifest->schema.tables[i], error);
    }
    if (manifest->final_through != RTK_NO_FRAME) {
        rtk_writer_final_through(self->writer, manifest->final_through);
    }
    ok = ok && advance(self, error) && gather(self, RTK_NO_FRAME, error) &&
         rtk_writer_setup(self->writer, rtk_buffer_span(&self->inputs), error) &&
         write_notes(self, RTK_NO_FRAME, error);
    for (int64_t frame = RTK_NO_FRAME; ok && (frame = next_frame(self, frame)) != RTK_NO_FRAME;) {
        ok = write_frame(self, frame, error);
    }
    return ok;
}

/* An edit may have left the rows in any order. */
static bool sort_if_needed(rtk_dump *dump, rtk_sorter **sorter, rtk_error *error)
{
    rtk_text_reader reader;
    rtk_entry entry;
    rtk_found found = RTK_FOUND;
    rtk_text_reader_init(&reader, dump, NULL);
    int64_t last = RTK_NO_FRAME;
    while ((found = rtk_text_reader_next(&reader, &entry, error)) == RTK_FOUND &&
           frame_of(&entry) >= last) {
        last = frame_of(&entry);
    }
    rtk_text_reader_free(&reader);
    *sorter = found == RTK_FOUND ? rtk_sorter_open(dump, error) : NULL;
    return found == RTK_NONE || *sorter != NULL;
}

bool rtk_restore(rtk_dump *dump, const rtk_manifest *manifest, bool add_lines, rtk_sink sink,
                 rtk_error *error)
{
    rtk_sorter *sorter = NULL;
    restorer self = {.manifest = manifest,
                     .writer = rtk_writer_open(sink, &manifest->header, NULL, error),
                     .staging = {.manifest = manifest,
                                 .format = dump->layout.form == &rtk_form_json ? RTK_EXPORT_JSONL
                                                                               : RTK_EXPORT_CSV,
                                 .add_lines = add_lines}};
    dump->is_export = true;
    dump->framing = RTK_FRAMED_BY_COLUMN;
    snprintf(dump->frame_column, sizeof dump->frame_column, "%s", manifest->frame_column);
    bool ok = self.writer != NULL && sort_if_needed(dump, &sorter, error);
    rtk_text_reader_init(&self.reader, dump, sorter);
    if (ok && write_log(&self, error)) {
        ok = rtk_writer_close(self.writer,
                              (rtk_writer_ending){manifest->ending, &manifest->failure}, error);
    } else {
        ok = false;
        rtk_writer_abandon(self.writer);
    }
    rtk_text_reader_free(&self.reader);
    rtk_sorter_close(sorter);
    rtk_staging_free(&self.staging);
    rtk_digest_free(&self.digest);
    rtk_buffer_free(&self.inputs);
    rtk_buffer_free(&self.pieces[0]);
    rtk_buffer_free(&self.pieces[1]);
    return ok;
}
