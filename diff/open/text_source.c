/* Chooses between importing two dumps whole and importing the frames around their first difference.
 */
#include "diff/open/text_source.h"

#include "diff/text/export/restore.h"
#include "diff/text/infer/import_job.h"
#include "diff/text/skip_prefix.h"
#include "support/os/temporary.h"

#include <inttypes.h>

/* Smaller files are imported whole in about a second, which shows all that follows a difference. */
enum { LARGE_SIZE = 8 << 20 };

typedef struct opening {
    const rtk_open_options *options;
    rtk_opened_log *logs[RTK_SIDES]; /* those that are no exports */
    rtk_dump dumps[RTK_SIDES];
    size_t count;
    const rtk_schema *like;
} opening;

static bool open_sink(rtk_opened_log *opened, rtk_sink *sink, rtk_error *error)
{
    rtk_log_close(opened->log);
    opened->log = NULL;
    if (opened->log_path == NULL) {
        opened->log_path = rtk_temporary_path(".rtk", error);
        opened->is_temporary = true;
    }
    return opened->log_path != NULL && rtk_sink_open_file(sink, opened->log_path, error);
}

static bool open_log(rtk_opened_log *opened, rtk_error *error)
{
    rtk_source source;
    if (rtk_source_open_file(&source, opened->log_path, error)) {
        opened->log = rtk_log_open_source(source, opened->name, NULL, error);
    }
    return opened->log != NULL;
}

static bool write_logs(opening *self, rtk_import_job *job, rtk_error *error)
{
    rtk_sink sinks[RTK_SIDES];
    rtk_error ignored;
    for (size_t side = 0; side < self->count; side++) {
        if (!open_sink(self->logs[side], &sinks[side], error)) {
            if (side > 0) {
                sinks[0].close(&sinks[0], &ignored);
            }
            return false;
        }
    }
    bool ok = rtk_import_job_write(job, sinks, error);
    for (size_t side = 0; ok && side < self->count; side++) {
        ok = open_log(self->logs[side], error);
    }
    return ok;
}

static rtk_import_job job_for(opening *self)
{
    return (rtk_import_job){.dumps = {&self->dumps[0], &self->dumps[1]},
                            .count = self->count,
                            .like = self->like,
                            .wants_value_lines = self->options->first_difference != NULL,
                            .remarks = &self->logs[0]->remarks};
}

static bool import(opening *self, rtk_error *error)
{
    rtk_opened_log *first = self->logs[0];
    const rtk_dump *dump = &self->dumps[0];
    rtk_import_job job = job_for(self);
    rtk_finding_free(&first->remarks);
    rtk_finding_init(&first->remarks);
    const bool ok = rtk_import_job_prepare(&job, error) && write_logs(self, &job, error);
    first->lacks_inputs = self->like != NULL;
    first->lacks_traces = self->like != NULL;
    first->text = (rtk_text_reading){
        .precisions = job.precisions,
        .precision_count = job.precision_count,
        .suggested_precision = job.suggested_precision,
        .frames_skipped = dump->resume.ordinal > 1 ? (uint64_t)dump->resume.ordinal - 1 : 0,
        .counts_records = dump->restarts || (self->like == NULL && !dump->has_frames &&
                                             !self->dumps[self->count - 1].has_frames),
        .has_hex_frames = dump->has_hex_frames,
        .frame_column = rtk_finding_copy(
            &first->remarks, dump->frame_column[0] != '_' ? dump->frame_column : "frame")};
    rtk_import_job_free(&job);
    return ok;
}

/* Whether the records that differ are a difference under the comparison's options. */
static bool window_diverges(opening *self)
{
    rtk_opened_log logs[RTK_SIDES] = {*self->logs[0], *self->logs[1]};
    rtk_compare_options options = *self->options->first_difference;
    rtk_finding finding;
    rtk_error ignored;
    options.skip_spread = true;
    /* The copy must not add to memory that the log owns. */
    rtk_finding_init(&logs[0].remarks);
    const bool diverges = rtk_opened_logs_compare(logs, &options, &finding, &ignored) &&
                          finding.result == RTK_DIVERGED;
    rtk_finding_free(&finding);
    rtk_finding_free(&logs[0].remarks);
    return diverges;
}

static bool may_skip(const opening *self)
{
    const rtk_compare_options *comparison = self->options->first_difference;
    return self->count == RTK_SIDES && comparison != NULL && !comparison->has_from &&
           !comparison->has_to && rtk_file_size(self->dumps[0].files[0].path) >= LARGE_SIZE;
}

static bool read_dumps(opening *self, rtk_error *error)
{
    rtk_import_job job = job_for(self);
    if (!rtk_guess_frames(&job, error) ||
        (may_skip(self) && !rtk_skip_prefix(self->dumps, error)) || !import(self, error)) {
        return false;
    }
    if (self->dumps[0].last.known && !window_diverges(self)) {
        self->dumps[0].last = self->dumps[1].last = (rtk_frame_id){0};
        return import(self, error);
    }
    if (self->dumps[0].last.known) {
        rtk_finding_note(&self->logs[0]->remarks,
                         "the files go on, but were read only up to frame %" PRId64,
                         rtk_log_describe(self->logs[0]->log)->last_frame);
    }
    return true;
}

/* Text whose syntax breaks, such as a document that a crash cut short, still has lines to compare.
 */
static bool read_dumps_or_lines(opening *self, rtk_error *error)
{
    if (read_dumps(self, error)) {
        return true;
    }
    if (self->count < RTK_SIDES || self->options->text.form != NULL ||
        !(self->dumps[0].has_bad_syntax || self->dumps[1].has_bad_syntax)) {
        return false;
    }
    const rtk_error cause = *error;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        self->dumps[side].resume = (rtk_frame_place){0};
        self->dumps[side].last = (rtk_frame_id){0};
        if (!rtk_dump_choose_form(&self->dumps[side], rtk_form_lines.name, error)) {
            return false;
        }
    }
    const bool ok = read_dumps(self, error);
    rtk_finding_warn(&self->logs[0]->remarks, "%s; so both are compared as lines", cause.message);
    return ok;
}

/* An export becomes a log at once; any other dump waits for its partner. */
static bool open_dump(opening *self, rtk_opened_log *opened, size_t side, rtk_error *error)
{
    rtk_dump *dump = &self->dumps[self->count];
    rtk_manifest *manifest = NULL;
    rtk_sink sink;
    bool ok = rtk_dump_open(dump, opened->name, side, &self->options->text, error) &&
              rtk_manifest_find(dump, true, &manifest, error);
    dump->progress = self->options->progress;
    if (manifest == NULL) {
        self->logs[self->count++] = opened;
        return ok;
    }
    ok = ok && open_sink(opened, &sink, error) && rtk_restore(dump, manifest, true, sink, error) &&
         open_log(opened, error);
    opened->lacks_inputs = manifest->is_partial;
    opened->lacks_traces = manifest->without_traces;
    rtk_manifest_close(manifest);
    rtk_dump_close(dump);
    return ok;
}

/* Where only one dump of two fits a form, as when the other is broken or short, both are tried in
 * it. */
static bool share_form(opening *self, rtk_error *error)
{
    for (size_t side = 0; self->count == RTK_SIDES && side < RTK_SIDES; side++) {
        const rtk_layout *own = &self->dumps[side].layout;
        const rtk_layout *other = &self->dumps[1 - side].layout;
        const bool is_weak = other->form == &rtk_form_table && other->header_line == 0;
        if (own->form == &rtk_form_lines && is_weak) {
            return rtk_dump_choose_form(&self->dumps[1 - side], own->form->name, error);
        }
        if (own->form == &rtk_form_lines && other->form != own->form &&
            other->form != &rtk_form_table && !other->by_line) {
            return rtk_dump_choose_form(&self->dumps[side], other->form->name, error);
        }
    }
    return true;
}

bool rtk_text_sources_open(rtk_opened_log *logs, size_t count, const rtk_open_options *options,
                           rtk_error *error)
{
    opening self = {.options = options};
    bool ok = true;
    for (size_t i = 0; i < count && count > RTK_SIDES; i++) {
        ok = ok && (!logs[i].is_text ||
                    RTK_FAIL(error, RETICK_ERROR_MISUSE, "text dumps are compared two at a time"));
    }
    if (count == RTK_SIDES && strcmp(logs[0].name, "-") == 0 && strcmp(logs[1].name, "-") == 0) {
        ok =
            RTK_FAIL(error, RETICK_ERROR_MISUSE, "standard input can be only one of the two sides");
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = !logs[i].is_text || open_dump(&self, &logs[i], i, error);
        self.like = logs[i].log != NULL ? rtk_log_schema(logs[i].log) : self.like;
    }
    ok = ok && (self.count == 0 || (share_form(&self, error) && read_dumps_or_lines(&self, error) &&
                                    rtk_finding_check(&self.logs[0]->remarks, error)));
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_dump_close(&self.dumps[side]);
    }
    return ok;
}
