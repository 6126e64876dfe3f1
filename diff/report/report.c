/* Makes the zip. The log goes in byte for byte if it can, so that its developers see any cut or
 * damage as it is. If it holds a path, a copy without goes in instead; and while the zip is too
 * large, a thinner copy, step by step. The summary describes the log as it was given, but lists the
 * text of the copy that is sent. */
#include "diff/report/report.h"

#include "diff/log/redact.h"
#include "diff/report/personal.h"
#include "support/os/output.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum {
    SUMMARY_ENTRY,
    LOG_ENTRY,
    FIRST_FILE_ENTRY,
    MOST_LOG_SHRINKAGE = 3, /* a log this many times the limit is not worth deflating */
    MOST_FILE_SHRINKAGE = 20,
    MOST_FIELDS_NAMED = 12
};

static bool has_entry(const rtk_report *report, const char *name)
{
    for (size_t i = 0; i < report->entry_count; i++) {
        if (strcmp(report->entries[i].name, name) == 0) {
            return true;
        }
    }
    return false;
}

/* The file goes in under its base name, numbered if another has that already. */
static bool add_file(rtk_report *report, const char *path, rtk_error *error)
{
    const rtk_path_kind kind = rtk_path_kind_of(path);
    if (kind == RTK_PATH_FOLDER || kind == RTK_PATH_OTHER) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: is not a file, so it cannot be added", path);
    }
    FILE *file = rtk_file_open(path, "rb", error);
    if (file == NULL) {
        return false;
    }
    fclose(file);
    rtk_buffer name = {0};
    for (uint32_t copy = 1; copy == 1 || has_entry(report, rtk_buffer_string(&name)); copy++) {
        name.size = 0;
        rtk_put_string(&name, "files/");
        if (copy > 1) {
            rtk_put_format(&name, "%" PRIu32 "-", copy);
        }
        rtk_put_escaped(&name, rtk_span_of(rtk_base_name(path)), RTK_ESCAPE_TERMINAL);
        for (size_t i = 0; i < name.size; i++) {
            name.data[i] = name.data[i] == '\\' ? '_' : name.data[i];
        }
    }
    const char *kept = name.failed ? NULL : rtk_arena_copy(&report->arena, name.data, name.size);
    rtk_buffer_free(&name);
    if (kept == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    report->entries[report->entry_count++] =
        (rtk_archive_entry){.name = kept, .path = path, .size = rtk_file_size(path)};
    return true;
}

static bool list_entries(rtk_report *report, const rtk_report_options *options, rtk_error *error)
{
    const size_t count = FIRST_FILE_ENTRY + options->file_count;
    if (count > RTK_MAX_ZIP_ENTRIES) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "a report holds at most %d files",
                        RTK_MAX_ZIP_ENTRIES);
    }
    report->entries = rtk_arena_allocate(&report->arena, count * sizeof *report->entries);
    if (report->entries == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    report->entries[SUMMARY_ENTRY].name = "summary.md";
    report->entries[LOG_ENTRY].name = RTK_ARCHIVE_LOG;
    report->entry_count = FIRST_FILE_ENTRY;
    uint64_t total = 0;
    for (size_t i = 0; i < options->file_count; i++) {
        if (!add_file(report, options->files[i], error)) {
            return false;
        }
        total += report->entries[report->entry_count - 1].size;
        if (total / MOST_FILE_SHRINKAGE > options->max_bytes) {
            return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                            "%s: is too large for a report; leave it out", options->files[i]);
        }
    }
    return true;
}

static void put_row(rtk_buffer *out, const char *label, const char *text)
{
    char shown[RTK_MAX_NAME + 1];
    snprintf(shown, sizeof shown, "%s", text);
    rtk_remove_folders(shown);
    if (*shown != '\0') {
        rtk_put_format(out, "| %s | ", label);
        rtk_put_escaped(out, rtk_span_of(shown), RTK_ESCAPE_MARKDOWN);
        rtk_put_string(out, " |\n");
    }
}

/* A row that names the fields with text, or only those with a path in it; nothing if there is none.
 */
static void put_fields(rtk_buffer *out, const char *label, const rtk_text_fields *fields,
                       bool only_paths)
{
    size_t count = 0;
    for (const rtk_text_field *item = fields->items;
         item != NULL && item < fields->items + fields->count; item++) {
        if ((only_paths && !item->holds_path) || ++count > MOST_FIELDS_NAMED) {
            continue;
        }
        rtk_put_string(out, count == 1 ? label : ", ");
        rtk_put_escaped(out, rtk_span_of(item->table->name), RTK_ESCAPE_MARKDOWN);
        rtk_put_string(out, ".");
        rtk_put_escaped(out, rtk_span_of(item->field->name), RTK_ESCAPE_MARKDOWN);
    }
    if (count > MOST_FIELDS_NAMED) {
        rtk_put_format(out, " and %zu more", count - MOST_FIELDS_NAMED);
    }
    rtk_put_string(out, count > 0 ? " |\n" : "");
}

/* What the game logged cannot be changed without breaking the replay, so the player is told. */
static bool put_personal(rtk_buffer *out, const char *log_path, const rtk_progress *progress,
                         rtk_error *error)
{
    rtk_text_fields fields = {0};
    rtk_log *log = rtk_log_open(log_path, error);
    const bool ok = log != NULL && rtk_text_fields_find(&fields, log, progress, error);
    if (ok) {
        put_fields(out,
                   "| Text | may include what the player typed, such as names or chat: ", &fields,
                   false);
        put_fields(out, "| Paths | the game itself logged a file's path, in ", &fields, true);
        if (rtk_log_describe(log)->has_snapshots) {
            rtk_put_string(
                out, "| Snapshots | saved games, which may include what the player typed |\n");
        }
    }
    rtk_text_fields_free(&fields);
    rtk_log_close(log);
    return ok;
}

static void put_facts(rtk_buffer *out, const rtk_log *log, const rtk_log_stats *stats)
{
    const rtk_log_info *info = rtk_log_describe(log);
    rtk_put_string(out, "### retick report\n\n| | |\n|---|---|\n");
    put_row(out, "Program", info->header.program);
    put_row(out, "Build", *info->header.build != '\0' ? info->header.build : "not given");
    put_row(out, "Match", info->header.match);
    put_row(out, "Peer", info->header.peer);
    put_row(out, "Platform", info->header.platform);
    put_row(out, "Compiler", info->header.compiler);
    put_row(out, "Floating-point mode", info->header.float_mode);
    rtk_put_format(out, "| Frames | %" PRIu64, stats->frames);
    if (info->first_frame != RTK_NO_FRAME) {
        rtk_put_format(out, ", from %" PRId64 " to %" PRId64, info->first_frame, info->last_frame);
    }
    rtk_put_format(out, " |\n| Log | %s level, %s", rtk_level_name(info->header.level),
                   rtk_condition_name(log, stats));
    if (stats->unfinished_frame != RTK_NO_FRAME) {
        rtk_put_format(out, "; the game stopped inside frame %" PRId64, stats->unfinished_frame);
    }
    if (stats->desync_frame != RTK_NO_FRAME) {
        rtk_put_format(out, " |\n| Desync | seen at frame %" PRId64 " |\n", stats->desync_frame);
    } else {
        rtk_put_string(out, " |\n| Desync | none seen by the game |\n");
    }
}

static bool write_markdown(rtk_report *report, const rtk_log *log, const rtk_progress *progress,
                           rtk_error *error)
{
    rtk_buffer *out = &report->markdown;
    out->size = 0;
    put_facts(out, log, &report->stats);
    for (size_t i = 0; i < report->dropped_count; i++) {
        rtk_put_format(out, "%s%s", i == 0 ? "| Dropped to fit | " : ", ", report->dropped[i]);
    }
    rtk_put_string(out, report->dropped_count > 0 ? " |\n" : "");
    if (!put_personal(out, report->entries[LOG_ENTRY].path, progress, error)) {
        return false;
    }
    rtk_put_string(out, "\nThe zip holds this summary, summary.md, and:\n\n");
    for (size_t i = LOG_ENTRY; i < report->entry_count; i++) {
        rtk_put_string(out, "- ");
        rtk_put_escaped(out, rtk_span_of(report->entries[i].name), RTK_ESCAPE_MARKDOWN);
        rtk_put_format(out, " (%" PRIu64 " bytes)\n", report->entries[i].size);
    }
    report->entries[SUMMARY_ENTRY].bytes = rtk_buffer_span(out);
    report->entries[SUMMARY_ENTRY].size = out->size;
    return !out->failed || RTK_FAIL_MEMORY(error);
}

/* What a step of thinning would take from this log, or null if it has none of that. */
static const char *thinning_takes(const rtk_log *log, const rtk_log_stats *stats, rtk_thinning step)
{
    if (step == RTK_DROP_DUMPS) {
        return rtk_log_describe(log)->has_dumps ? "dumps" : NULL;
    }
    if (step == RTK_DROP_SNAPSHOTS) {
        return rtk_log_describe(log)->has_snapshots ? "snapshots" : NULL;
    }
    return stats->checksums > 0 ? "checksums" : NULL;
}

static bool is_too_large_to_try(const char *log_path, const rtk_report_options *options)
{
    const uint64_t size = rtk_file_size(log_path);
    return size / MOST_LOG_SHRINKAGE > options->max_bytes || size > RTK_MAX_ZIP_LOG_BYTES;
}

/* Leaves `report->size` at UINT64_MAX if the log is too large to try. */
static bool pack(rtk_report *report, const rtk_opened_log *log, const char *log_path,
                 const char *zip, const rtk_report_options *options, rtk_error *error)
{
    report->size = UINT64_MAX;
    report->entries[LOG_ENTRY].path = log_path;
    report->entries[LOG_ENTRY].size = rtk_file_size(log_path);
    if (is_too_large_to_try(log_path, options)) {
        return true;
    }
    if (!write_markdown(report, log->log, &options->progress, error)) {
        return false;
    }
    if (!rtk_archive_write(zip, report->entries, report->entry_count, error)) {
        rtk_error_prefix(error, "%s", options->output);
        return false;
    }
    report->size = rtk_file_size(zip);
    return true;
}

static bool pack_copy(rtk_report *report, const rtk_opened_log *log, rtk_thinning step,
                      const char *zip, const rtk_report_options *options, rtk_error *error)
{
    const rtk_repair_options thinning = {.drop_dumps = step >= RTK_DROP_DUMPS,
                                         .drop_snapshots = step >= RTK_DROP_SNAPSHOTS,
                                         .drop_digests = step >= RTK_DROP_CHECKSUMS,
                                         .drop_paths = true};
    rtk_repair_report copied = {0};
    const char *copy = rtk_temporary_path(".rtk", error);
    bool ok =
        copy != NULL &&
        rtk_progress_step(&options->progress, "packing", step, RTK_DROP_CHECKSUMS + 1, error) &&
        rtk_opened_log_repair(log, copy, &thinning, &copied, error);
    /* Unreadable bytes may hold a path too, if one of retick's own runs made the log. */
    const bool is_replay = rtk_log_describe(log->log)->header.replayed;
    const bool may_hide_path =
        copied.others_lost > 0 || (is_replay && (!ok || copied.bytes_lost > 0));
    if (step != RTK_KEEP_ALL || copied.had_paths || may_hide_path) {
        ok = ok && pack(report, log, copy, zip, options, error);
    } else if (ok || error->code == RETICK_ERROR_DAMAGED) { /* even beyond repair, it may help */
        ok = pack(report, log, log->log_path, zip, options, error);
    }
    rtk_temporary_remove(copy);
    return ok;
}

static bool pack_to_fit(rtk_report *report, const rtk_opened_log *log, const char *zip,
                        const rtk_report_options *options, rtk_error *error)
{
    report->size = UINT64_MAX;
    bool ok = is_too_large_to_try(log->log_path, options) ||
              pack_copy(report, log, RTK_KEEP_ALL, zip, options, error);
    for (rtk_thinning step = RTK_DROP_DUMPS;
         ok && report->size >= options->max_bytes && step <= RTK_DROP_CHECKSUMS; step++) {
        const char *taken = thinning_takes(log->log, &report->stats, step);
        if (taken == NULL) {
            continue;
        }
        report->dropped[report->dropped_count++] = taken;
        ok = pack_copy(report, log, step, zip, options, error);
    }
    if (ok && report->size >= options->max_bytes) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT,
                        "%s: even with only its inputs, the report does not fit in %g MB; %s",
                        log->name, (double)options->max_bytes / RTK_MEGABYTE,
                        options->file_count > 0 ? "add fewer files, or raise --max-size"
                                                : "raise --max-size, and send it another way");
    }
    return ok;
}

bool rtk_report_write(rtk_report *report, const rtk_opened_log *log,
                      const rtk_report_options *options, rtk_error *error)
{
    *report = (rtk_report){0};
    rtk_output output;
    const bool ok = rtk_output_open(&output, options->output, RTK_OUTPUT_REPORT, error) &&
                    list_entries(report, options, error) &&
                    rtk_log_stats_read(log->log, &options->progress, &report->stats, error) &&
                    pack_to_fit(report, log, output.temporary, options, error) &&
                    rtk_output_commit(&output, error);
    rtk_output_close(&output);
    return ok;
}

void rtk_report_free(rtk_report *report)
{
    rtk_buffer_free(&report->markdown);
    rtk_arena_free(&report->arena);
}
