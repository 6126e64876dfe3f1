/* Picks the tables and frames, and names the columns. */
#include "diff/text/export/scope.h"

#include "diff/compare/pairing.h"
#include "diff/text/forms/batch.h"
#include "record/base/hash.h"
#include "record/model/inputs.h"
#include "record/nested/stored.h"

#include <inttypes.h>

enum { LARGEST_NOTE = 4096 };

static bool fail_table(const rtk_log *log, const char *pattern, rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(log);
    rtk_buffer names = {0};
    for (uint32_t i = 0; i < schema->table_count; i++) {
        rtk_put_format(&names, "%s%s", i > 0 ? ", " : "", schema->tables[i]->name);
    }
    rtk_error_set(error, RETICK_ERROR_MISUSE, "%s has no table '%s'; its tables are: %s",
                  rtk_log_describe(log)->name, pattern, rtk_buffer_string(&names));
    rtk_buffer_free(&names);
    return false;
}

static bool choose_tables(rtk_scope *scope, const rtk_log *log, const rtk_export_options *options,
                          rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(log);
    scope->is_whole = options->table_count == 0 && !options->inputs_only;
    scope->has_extra[RTK_EXTRA_TRACE] = scope->is_whole;
    for (size_t i = 0; i < options->table_count; i++) {
        bool found =
            strcmp(options->tables[i], "traces") == 0 && rtk_schema_find(schema, "traces") == NULL;
        scope->has_extra[RTK_EXTRA_TRACE] |= found;
        for (uint32_t j = 0; j < schema->table_count; j++) {
            const bool covers =
                rtk_pattern_covers(options->tables[i], schema->tables[j]->name, NULL);
            scope->wanted[j] |= covers;
            found |= covers;
        }
        if (!found) {
            return fail_table(log, options->tables[i], error);
        }
    }
    scope->wants_dumps = scope->has_extra[RTK_EXTRA_TRACE];
    scope->manifest->is_partial = !scope->is_whole;
    scope->manifest->without_traces = !scope->has_extra[RTK_EXTRA_TRACE];
    for (uint32_t i = 0; i < schema->table_count; i++) {
        const rtk_table *table = schema->tables[i];
        const bool is_input = (table->flags & RETICK_INPUT) != 0;
        scope->wanted[i] |= scope->is_whole || (options->inputs_only && is_input);
        scope->wants_dumps |= scope->wanted[i] && !is_input;
        if (scope->wanted[i] && rtk_schema_find(&scope->manifest->extras, table->name) != NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "an export keeps the name of table '%s' for itself", table->name);
        }
        if (scope->wanted[i] && rtk_schema_add(&scope->manifest->schema, table->name, table->flags,
                                               table->fields, table->field_count, error) == NULL) {
            return false;
        }
    }
    return true;
}

bool rtk_scope_wants_snapshot(const rtk_scope *scope, const rtk_export_options *options,
                              const rtk_log *log, const rtk_frame *frame)
{
    return frame->has_snapshot &&
           (scope->is_whole ||
            (options->inputs_only && frame->number == rtk_log_describe(log)->first_frame));
}

static bool note_inputs(rtk_scope *scope, const rtk_log *log, rtk_span encoded, rtk_inputs *inputs,
                        bool *has_calls, rtk_error *error)
{
    if (!rtk_inputs_decode(inputs, rtk_log_schema(log), encoded, error)) {
        rtk_error_prefix(error, "%s", rtk_log_describe(log)->name);
        return false;
    }
    for (size_t i = 0; i < inputs->call_count; i++) {
        if (scope->wanted[inputs->calls[i].table->index]) {
            scope->has_rows = true;
            *has_calls |= inputs->calls[i].ordinal > 0;
        }
    }
    return true;
}

static bool note_frame(rtk_scope *scope, rtk_log *log, const rtk_frame *frame, bool *has_traces,
                       rtk_error *error)
{
    const rtk_schema *schema = rtk_log_schema(log);
    rtk_manifest *manifest = scope->manifest;
    const rtk_found dump =
        scope->wants_dumps && frame->captured ? rtk_log_has_dump(log, frame, error) : RTK_NONE;
    rtk_frame_runs_add(&manifest->frames, frame->number);
    manifest->unfinished = frame->unfinished ? frame->number : manifest->unfinished;
    if (dump == RTK_FOUND) {
        rtk_frame_runs_add(&manifest->dumps, frame->number);
        *has_traces |= frame->digest == NULL || frame->digest->trace_count > 0;
        for (uint32_t i = 0; frame->digest != NULL && i < schema->table_count; i++) {
            scope->has_rows |=
                scope->wanted[i] && rtk_digest_rows(frame->digest, schema->tables[i]) > 0;
        }
    }
    scope->has_extra[RTK_EXTRA_CHECKSUM] |=
        scope->is_whole && dump == RTK_NONE && frame->digest != NULL;
    return dump != RTK_FAILED;
}

static bool note_frames(rtk_scope *scope, rtk_log *log, const rtk_export_options *options,
                        bool *has_calls, rtk_error *error)
{
    rtk_inputs inputs = {0};
    rtk_frame frame;
    bool has_traces = false;
    rtk_found found = note_inputs(scope, log, rtk_log_setup(log), &inputs, has_calls, error)
                          ? RTK_FOUND
                          : RTK_FAILED;
    rtk_log_seek(log, scope->first);
    while (found == RTK_FOUND && (found = rtk_log_next(log, &frame, error)) == RTK_FOUND &&
           frame.number <= scope->last) {
        scope->has_extra[RTK_EXTRA_SNAPSHOT] |=
            rtk_scope_wants_snapshot(scope, options, log, &frame);
        if (!note_inputs(scope, log, frame.inputs, &inputs, has_calls, error) ||
            !note_frame(scope, log, &frame, &has_traces, error)) {
            found = RTK_FAILED;
        }
        if (frame.number == scope->last) {
            break;
        }
    }
    rtk_inputs_free(&inputs);
    scope->has_extra[RTK_EXTRA_TRACE] &= has_traces;
    scope->has_extra[RTK_EXTRA_FRAME] =
        scope->manifest->frames.overflowed || scope->manifest->dumps.overflowed;
    return found != RTK_FAILED;
}

static bool add_column(rtk_scope *scope, const char *name, rtk_error *error)
{
    uint64_t *place = rtk_hash_index_edit(&scope->places, rtk_hash_bytes(name, strlen(name)));
    if (place == NULL || !rtk_reserve(NULL, &scope->columns, &scope->column_capacity,
                                      scope->column_count + 1, sizeof *scope->columns)) {
        return RTK_FAIL_MEMORY(error);
    }
    if (strcmp(name, RTK_TEXT_MANIFEST) == 0) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "an export keeps the name of field '%s' for itself", RTK_TEXT_MANIFEST);
    }
    if (*place == 0) {
        scope->columns[scope->column_count++] = name;
        *place = scope->column_count;
    }
    return true;
}

static bool add_columns(rtk_scope *scope, const rtk_table *table, rtk_error *error)
{
    bool ok = !rtk_table_is_tree(table) || (add_column(scope, RTK_PATH_COLUMN, error) &&
                                            add_column(scope, RTK_VALUE_COLUMN, error));
    for (uint32_t i = 0; ok && i < table->field_count; i++) {
        ok = add_column(scope, table->fields[i].name, error);
    }
    return ok;
}

/* The name with as many underscores before it as it takes to be no field's, in any case. */
static const char *free_name(const rtk_scope *scope, const char *padded)
{
    const char *name = padded + strspn(padded, "_");
    for (size_t i = 0; i < scope->column_count && name > padded; i++) {
        if (rtk_span_alike(rtk_span_of(scope->columns[i]), rtk_span_of(name))) {
            name--;
            i = SIZE_MAX;
        }
    }
    return name;
}

static bool name_columns(rtk_scope *scope, const rtk_export_options *options, bool has_calls,
                         rtk_error *error)
{
    rtk_manifest *manifest = scope->manifest;
    bool mixed = manifest->schema.table_count != 1 || !scope->has_rows || options->inputs_only;
    bool ok = true;
    for (uint32_t i = 0; ok && i < manifest->schema.table_count; i++) {
        ok = add_columns(scope, manifest->schema.tables[i], error);
    }
    for (uint32_t i = 0; ok && i < RTK_EXTRA_COUNT; i++) {
        ok = !scope->has_extra[i] || add_columns(scope, manifest->extras.tables[i], error);
        mixed |= scope->has_extra[i];
    }
    manifest->frame_column = free_name(scope, "________frame");
    manifest->table_column = mixed ? free_name(scope, "________table") : "";
    manifest->call_column = has_calls ? free_name(scope, "________call") : "";
    return ok;
}

/* All but the dumps between phases, which only a re-run's own analysis uses. */
static bool copy_notes(rtk_scope *scope, rtk_log *log, rtk_error *error)
{
    rtk_manifest *manifest = scope->manifest;
    for (uint32_t i = 0;
         i < rtk_log_note_count(log) && manifest->note_count < RTK_MAX_MANIFEST_NOTES; i++) {
        rtk_note note;
        if (!rtk_log_note(log, i, &note, error)) {
            return false;
        }
        if (strcmp(note.kind, RTK_NOTE_PHASE) != 0 && note.bytes.size <= LARGEST_NOTE) {
            note.kind = rtk_arena_copy(&manifest->schema.arena, note.kind, strlen(note.kind));
            note.bytes.data = (const uint8_t *)rtk_arena_copy(&manifest->schema.arena,
                                                              note.bytes.data, note.bytes.size);
            if (note.kind == NULL || note.bytes.data == NULL) {
                return RTK_FAIL_MEMORY(error);
            }
            manifest->notes[manifest->note_count++] = note;
        }
    }
    return true;
}

static bool describe_log(rtk_scope *scope, const rtk_log_info *info,
                         const rtk_export_options *options, rtk_error *error)
{
    rtk_manifest *manifest = scope->manifest;
    manifest->header = info->header;
    manifest->header.level =
        scope->wants_dumps || scope->is_whole ? info->header.level : RETICK_LEVEL_INPUTS;
    manifest->ending = scope->last < info->last_frame ? RTK_ENDING_WINDOW_OVER : info->ending;
    if (manifest->ending == RTK_ENDING_FAILED) {
        rtk_error_set(&manifest->failure, info->failure, "%s", info->failure_message);
    }
    if (info->final_through < info->last_frame) {
        manifest->final_through =
            info->final_through > RTK_NO_FRAME ? info->final_through : -RTK_MAX_FRAME;
    }
    if (manifest->frames.total == 0 && (options->has_from || options->has_to)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s has no frame in that range; it runs from %" PRId64 " to %" PRId64,
                        info->name, info->first_frame, info->last_frame);
    }
    if (scope->wants_dumps && !scope->is_whole && manifest->dumps.total == 0) {
        return RTK_FAIL(
            error, RETICK_ERROR_MISUSE,
            "%s has no dump of those frames; make some with `retick replay --level dumps -o OUT`",
            info->name);
    }
    return true;
}

bool rtk_scope_init(rtk_scope *scope, rtk_log *log, const rtk_export_options *options,
                    rtk_error *error)
{
    bool has_calls = false;
    *scope = (rtk_scope){.manifest = rtk_manifest_open(error),
                         .first = options->has_from ? options->from : -RTK_MAX_FRAME,
                         .last = options->has_to ? options->to : RTK_MAX_FRAME};
    return scope->manifest != NULL && choose_tables(scope, log, options, error) &&
           note_frames(scope, log, options, &has_calls, error) &&
           describe_log(scope, rtk_log_describe(log), options, error) &&
           name_columns(scope, options, has_calls, error) &&
           (!scope->is_whole || copy_notes(scope, log, error));
}

void rtk_scope_free(rtk_scope *scope)
{
    rtk_manifest_close(scope->manifest);
    rtk_hash_index_free(&scope->places);
    rtk_release(NULL, scope->columns);
}
