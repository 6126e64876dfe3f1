/* Chooses between reading two dumps whole and reading a window of them. */
#include "diff/open/text_source.h"

#include "diff/text/export/restore.h"
#include "diff/text/infer/guess_frame.h"
#include "diff/text/infer/import_job.h"
#include "diff/text/skip_prefix.h"
#include "support/os/temporary.h"

#include <inttypes.h>

/* Smaller files are read whole in about a second, which shows all that follows a difference. */
enum { SKIMMED_SIZE = 8 << 20 };

typedef struct opening {
    const rtk_open_options *options;
    rtk_opened_log *operands[RTK_SIDES]; /* those to be studied */
    rtk_dump dumps[RTK_SIDES];
    size_t count;
    const rtk_schema *like;
    bool for_comparing;
} opening;

static bool open_sink(rtk_opened_log *operand, rtk_sink *sink, rtk_error *error)
{
    rtk_log_close(operand->log);
    operand->log = NULL;
    if (operand->log_path == NULL) {
        operand->log_path = rtk_temporary_path(".rtk", error);
        operand->is_temporary = true;
    }
    return operand->log_path != NULL && rtk_sink_open_file(sink, operand->log_path, error);
}

static bool open_log(rtk_opened_log *operand, rtk_error *error)
{
    rtk_source source;
    if (rtk_source_open_file(&source, operand->log_path, error)) {
        operand->log = rtk_log_open_source(source, operand->name, NULL, error);
    }
    return operand->log != NULL;
}

static bool write_logs(opening *self, rtk_study *study, rtk_error *error)
{
    rtk_sink sinks[RTK_SIDES];
    rtk_error ignored;
    for (size_t side = 0; side < self->count; side++) {
        if (!open_sink(self->operands[side], &sinks[side], error)) {
            if (side > 0) {
                sinks[0].close(&sinks[0], &ignored);
            }
            return false;
        }
    }
    bool ok = rtk_study_write(study, sinks, error);
    for (size_t side = 0; ok && side < self->count; side++) {
        ok = open_log(self->operands[side], error);
    }
    return ok;
}

static bool read_dumps(opening *self, const rtk_window *window, rtk_error *error)
{
    rtk_opened_log *first = self->operands[0];
    rtk_study study = {.count = self->count,
                       .like = self->like,
                       .for_comparing = self->for_comparing,
                       .wants_value_lines = self->options->first_difference != NULL,
                       .fractional = window->fractional,
                       .first_ordinal = (int64_t)window->frames_skipped,
                       .remarks = &first->remarks};
    rtk_finding_free(&first->remarks);
    rtk_finding_init(&first->remarks);
    for (size_t side = 0; side < self->count; side++) {
        study.dumps[side] = &self->dumps[side];
        self->dumps[side].resume = window->start;
        self->dumps[side].last = window->last;
        self->operands[side]->frames_skipped = window->frames_skipped;
        self->operands[side]->first_skipped = window->fractional ? 0 : window->first.integer;
    }
    const bool ok = rtk_study_survey(&study, error) && rtk_study_plan(&study, error) &&
                    write_logs(self, &study, error);
    first->lacks_inputs = self->like != NULL;
    first->lacks_traces = self->like != NULL && study.surveys[0].events == 0;
    first->precisions = study.precisions;
    first->precision_count = study.precision_count;
    rtk_study_free(&study);
    return ok;
}

/* Whether the bytes that differ in the window are a difference under the comparison's options. */
static bool window_diverges(opening *self)
{
    rtk_compare_options options = *self->options->first_difference;
    rtk_finding finding;
    rtk_error ignored;
    options.from_text = true;
    options.skip_spread = true;
    options.precisions = self->operands[0]->precisions;
    options.precision_count = self->operands[0]->precision_count;
    const bool diverges =
        rtk_compare(self->operands[0]->log, self->operands[1]->log, &options, &finding, &ignored) &&
        finding.result == RTK_DIVERGED;
    rtk_finding_free(&finding);
    return diverges;
}

static bool may_skim(const opening *self)
{
    const rtk_compare_options *comparison = self->options->first_difference;
    return self->count == RTK_SIDES && comparison != NULL && !comparison->has_from &&
           !comparison->has_to && rtk_file_size(self->dumps[0].files[0].path) >= SKIMMED_SIZE;
}

static bool study_dumps(opening *self, rtk_error *error)
{
    const rtk_window whole = {0};
    rtk_window window = whole;
    const rtk_found skimmed =
        may_skim(self) ? rtk_skip_prefix(self->dumps, &window, error) : RTK_NONE;
    if (skimmed != RTK_FOUND) {
        return skimmed == RTK_NONE && read_dumps(self, &whole, error);
    }
    /* What a window cannot settle, such as a key or the precision of a whole file, the rest may. */
    if (!read_dumps(self, &window, error)) {
        return error->code != RETICK_ERROR_IO && read_dumps(self, &whole, error);
    }
    if (self->operands[0]->precision_count > 0 && self->options->precision == NULL) {
        return read_dumps(self, &whole, error);
    }
    if (window.last.known && !window_diverges(self)) {
        window.last = whole.last;
        return read_dumps(self, &window, error);
    }
    if (window.last.known) {
        rtk_finding_note(&self->operands[0]->remarks,
                         "the files go on, but were read only up to frame %" PRId64,
                         rtk_log_describe(self->operands[0]->log)->last_frame);
    }
    return rtk_finding_check(&self->operands[0]->remarks, error);
}

/* An export becomes a log at once; any other dump joins those to be studied. */
static bool open_dump(opening *self, rtk_opened_log *operand, const char *path,
                      const rtk_text_options *options, rtk_error *error)
{
    rtk_dump *dump = &self->dumps[self->count];
    rtk_manifest *manifest = NULL;
    rtk_sink sink;
    bool ok = rtk_dump_open(dump, operand->name, path, options, error) &&
              rtk_manifest_find(dump, true, &manifest, error);
    dump->progress = self->options->progress;
    if (manifest == NULL) {
        self->operands[self->count++] = operand;
        return ok && rtk_guess_frame(dump, error);
    }
    ok = ok && open_sink(operand, &sink, error) && rtk_restore(dump, manifest, true, sink, error) &&
         open_log(operand, error);
    operand->lacks_inputs = manifest->is_partial;
    operand->lacks_traces = manifest->without_traces;
    rtk_manifest_close(manifest);
    rtk_dump_close(dump);
    return ok;
}

/* A dump that has records of one kind only is split as the other is. */
static void share_kind_column(opening *self)
{
    for (size_t side = 0; self->count == RTK_SIDES && side < RTK_SIDES; side++) {
        rtk_dump *dump = &self->dumps[side];
        if (dump->kind_column[0] == 0) {
            memcpy(dump->kind_column, self->dumps[1 - side].kind_column, sizeof dump->kind_column);
        }
    }
}

bool rtk_text_sources_open(rtk_opened_log *operands, const char *const *paths, size_t count,
                           const rtk_open_options *options, rtk_error *error)
{
    const rtk_text_options text_options = {options->form, options->pattern, options->frame_column,
                                           options->key_column, options->precision};
    opening self = {.options = options, .for_comparing = count > 1};
    bool ok = true;
    for (size_t i = 0; i < count && count > RTK_SIDES; i++) {
        ok = ok && (!operands[i].is_text ||
                    RTK_FAIL(error, RETICK_ERROR_MISUSE, "text dumps are compared two at a time"));
    }
    if (count == RTK_SIDES && strcmp(paths[0], "-") == 0 && strcmp(paths[1], "-") == 0) {
        ok =
            RTK_FAIL(error, RETICK_ERROR_MISUSE, "standard input can be only one of the two sides");
    }
    for (size_t i = 0; ok && i < count; i++) {
        ok = !operands[i].is_text || open_dump(&self, &operands[i], paths[i], &text_options, error);
        self.like = operands[i].log != NULL ? rtk_log_schema(operands[i].log) : self.like;
    }
    share_kind_column(&self);
    ok = ok && (self.count == 0 || study_dumps(&self, error));
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_dump_close(&self.dumps[side]);
    }
    return ok;
}

bool rtk_text_ignore_unprinted(rtk_opened_log operands[RTK_SIDES], rtk_compare_options *options,
                               rtk_error *error)
{
    rtk_finding *memory = &operands[RTK_LEFT].remarks;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        if (!operands[side].lacks_inputs) {
            continue;
        }
        const rtk_schema *other = rtk_log_schema(operands[1 - side].log);
        const char **ignore = rtk_finding_allocate(
            memory, options->ignore_count + other->table_count + 1, sizeof *ignore);
        if (ignore == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
        for (size_t i = 0; i < options->ignore_count; i++) {
            ignore[i] = options->ignore[i];
        }
        for (uint32_t i = 0; i < other->table_count; i++) {
            const rtk_table *table = other->tables[i];
            /* A name with a wildcard in it would hide other tables too. */
            if ((table->flags & RETICK_INPUT) != 0 && strpbrk(table->name, "*?") == NULL &&
                rtk_schema_find(rtk_log_schema(operands[side].log), table->name) == NULL) {
                ignore[options->ignore_count++] = table->name;
            }
        }
        if (operands[side].lacks_traces && rtk_schema_find(other, "traces") == NULL) {
            ignore[options->ignore_count++] = "traces";
        }
        options->ignore = ignore;
    }
    return true;
}
