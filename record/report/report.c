/* Makes the zip. The log goes in byte for byte if it can, so that its developers see any cut or
 * damage as it is. If it holds a path, a copy without goes in instead; and while the zip is too
 * large, a thinner copy, step by step. */
#include "record/report/report.h"

#include "record/base/text.h"
#include "record/report/repair.h"

#include <stdio.h>

/* What is this many times the limit is not worth deflating. */
enum { MOST_LOG_SHRINKAGE = 3, MOST_FILE_SHRINKAGE = 20 };

typedef struct report_packing {
    rtk_report *report;
    const rtk_report_options *options;
    rtk_log *log;
    bool is_too_large; /* the last copy of the log, or its zip */
} report_packing;

static uint64_t most_worth_trying(const rtk_report_options *options, uint64_t shrinkage)
{
    const uint64_t most = options->max_bytes * (options->deflate != NULL ? shrinkage : 1);
    return most < RTK_MAX_ZIP_LOG_BYTES ? most : RTK_MAX_ZIP_LOG_BYTES;
}

static bool has_zip_entry(const rtk_report *report, rtk_span name)
{
    for (size_t i = 0; i < report->entry_count; i++) {
        if (rtk_span_equal(rtk_span_of(report->entries[i].name), name)) {
            return true;
        }
    }
    return false;
}

/* A file goes in under its base name, numbered if another has that already. Null without memory. */
static const char *name_added_file(const report_packing *packing, const char *path)
{
    const char *base = path + strlen(path);
    while (base > path && !rtk_is_one_of((uint8_t)base[-1], "/\\")) {
        base--;
    }
    rtk_buffer name = {0};
    for (unsigned copy = 1;
         copy == 1 || (!name.failed && has_zip_entry(packing->report, rtk_buffer_span(&name)));
         copy++) {
        char start[sizeof "files/4294967295-"] = "files/";
        if (copy > 1) {
            snprintf(start, sizeof start, "files/%u-", copy);
        }
        name.size = 0;
        rtk_put_bytes(&name, start, strlen(start));
        packing->options->put_name(&name, base);
        for (size_t i = 0; i < name.size; i++) {
            name.data[i] = name.data[i] == '\\' ? '_' : name.data[i];
        }
    }
    const char *kept =
        name.failed ? NULL : rtk_arena_copy(&packing->report->arena, name.data, name.size);
    rtk_buffer_free(&name);
    return kept;
}

/* `room` is how many more bytes of files are worth reading. */
static bool read_added_file(rtk_report *report, const char *path, uint64_t *room, rtk_span *bytes,
                            rtk_error *error)
{
    rtk_source source;
    if (!rtk_source_open_file(&source, path, error)) {
        return false;
    }
    const uint64_t size = source.size(&source);
    uint8_t *contents = size <= *room ? rtk_arena_allocate(&report->arena, (size_t)size + 1) : NULL;
    const bool ok = (size <= *room || RTK_FAIL(error, RETICK_ERROR_LIMIT,
                                               "is too large for a report; leave it out")) &&
                    (contents != NULL || RTK_FAIL_MEMORY(error)) &&
                    source.read(&source, 0, contents, (size_t)size, error);
    source.close(&source);
    if (!ok) {
        rtk_error_prefix(error, "%s", path);
        return false;
    }
    *room -= size;
    *bytes = (rtk_span){contents, (size_t)size};
    return true;
}

static bool list_report_entries(const report_packing *packing, rtk_error *error)
{
    rtk_report *report = packing->report;
    const rtk_report_options *options = packing->options;
    if (options->file_count > RTK_MAX_ZIP_ENTRIES - RTK_FIRST_FILE_ENTRY) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "a report holds at most %d files",
                        RTK_MAX_ZIP_ENTRIES);
    }
    const size_t count = RTK_FIRST_FILE_ENTRY + options->file_count;
    report->entries = rtk_arena_allocate(&report->arena, count * sizeof *report->entries);
    report->unreadable = rtk_arena_allocate(&report->arena, count * sizeof *report->unreadable);
    if (report->entries == NULL || report->unreadable == NULL) {
        return RTK_FAIL_MEMORY(error);
    }
    report->entries[RTK_SUMMARY_ENTRY].name = "summary.md";
    report->entries[RTK_LOG_ENTRY].name = RTK_ARCHIVE_LOG;
    report->entry_count = RTK_FIRST_FILE_ENTRY;
    uint64_t room = most_worth_trying(options, MOST_FILE_SHRINKAGE);
    for (size_t i = 0; i < options->file_count; i++) {
        rtk_zip_entry entry = {.name = name_added_file(packing, options->files[i])};
        if (entry.name == NULL) {
            return RTK_FAIL_MEMORY(error);
        }
        if (read_added_file(report, options->files[i], &room, &entry.bytes, error)) {
            report->entries[report->entry_count++] = entry;
        } else if (options->skips_unreadable && error->code == RETICK_ERROR_IO) {
            report->unreadable[report->unreadable_count++] = entry.name;
        } else {
            return false;
        }
    }
    return true;
}

/* What a step of thinning would take from this log, or null if it has none of that. */
static const char *thinning_takes(const report_packing *packing, rtk_thinning step)
{
    if (step == RTK_DROP_DUMPS) {
        return rtk_log_describe(packing->log)->has_dumps ? "dumps" : NULL;
    }
    if (step == RTK_DROP_SNAPSHOTS) {
        return rtk_log_describe(packing->log)->has_snapshots ? "snapshots" : NULL;
    }
    return packing->report->stats.checksums > 0 ? "checksums" : NULL;
}

/* Keeps the copy in memory, and stops it as soon as it is too large to try. */
static bool take_copied_bytes(const rtk_sink *sink, const void *bytes, size_t size,
                              rtk_error *error)
{
    report_packing *packing = sink->context;
    rtk_buffer *copy = &packing->report->log;
    if (copy->size + size > most_worth_trying(packing->options, MOST_LOG_SHRINKAGE)) {
        packing->is_too_large = true;
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "the log is too large");
    }
    rtk_put_bytes(copy, bytes, size);
    return !copy->failed || RTK_FAIL_MEMORY(error);
}

static bool copy_log_unchanged(report_packing *packing, rtk_error *error)
{
    const uint64_t size = rtk_log_describe(packing->log)->size;
    rtk_buffer *copy = &packing->report->log;
    copy->size = 0;
    packing->is_too_large = size > most_worth_trying(packing->options, MOST_LOG_SHRINKAGE);
    rtk_source source;
    if (packing->is_too_large ||
        !rtk_source_open_file(&source, packing->options->log_path, error)) {
        return false;
    }
    uint8_t *room = rtk_buffer_room(copy, (size_t)size);
    const bool ok = (room != NULL || RTK_FAIL_MEMORY(error)) &&
                    source.read(&source, 0, room, (size_t)size, error);
    source.close(&source);
    copy->size = ok ? (size_t)size : 0;
    return ok;
}

static bool copy_log_to_send(report_packing *packing, rtk_thinning step, rtk_error *error)
{
    const rtk_report_options *options = packing->options;
    const rtk_repair_options thinning = {.drop_dumps = step >= RTK_DROP_DUMPS,
                                         .drop_snapshots = step >= RTK_DROP_SNAPSHOTS,
                                         .drop_digests = step >= RTK_DROP_CHECKSUMS,
                                         .drop_paths = true,
                                         .is_open = options->log_is_open};
    const rtk_sink sink = {.write = take_copied_bytes, .context = packing};
    rtk_repair_report copied = {0};
    rtk_source source;
    packing->report->log.size = 0;
    const bool ok = rtk_source_open_file(&source, options->log_path, error) &&
                    rtk_repair(source, options->log_name, sink, &thinning, &copied, error);
    /* Unreadable bytes may hold a path too, if one of retick's own runs made the log. */
    const bool is_replay = rtk_log_describe(packing->log)->header.replayed;
    const bool may_hide_path =
        copied.others_lost > 0 || (is_replay && (!ok || copied.bytes_lost > 0));
    if (step != RTK_KEEP_ALL || copied.had_paths || may_hide_path || options->log_is_open) {
        return ok;
    }
    /* Even beyond repair, it may help. */
    return (ok || error->code == RETICK_ERROR_DAMAGED) && copy_log_unchanged(packing, error);
}

static bool pack_report(report_packing *packing, rtk_thinning step, rtk_error *error)
{
    rtk_report *report = packing->report;
    const rtk_report_options *options = packing->options;
    packing->is_too_large = false;
    if (!rtk_progress_step(&options->progress, "packing", step, RTK_DROP_CHECKSUMS + 1, error) ||
        !copy_log_to_send(packing, step, error)) {
        return packing->is_too_large;
    }
    report->entries[RTK_LOG_ENTRY].bytes = rtk_buffer_span(&report->log);
    const bool ok =
        rtk_report_summarise(report, packing->log, options, error) &&
        rtk_zip_make(&report->zip, report->entries, report->entry_count, options->deflate, error);
    packing->is_too_large = report->zip.size >= options->max_bytes;
    return ok;
}

static bool pack_to_fit(report_packing *packing, rtk_error *error)
{
    rtk_report *report = packing->report;
    const rtk_report_options *options = packing->options;
    bool ok = pack_report(packing, RTK_KEEP_ALL, error);
    for (int step = RTK_DROP_DUMPS; ok && packing->is_too_large && step <= RTK_DROP_CHECKSUMS;
         step++) {
        const char *taken = thinning_takes(packing, (rtk_thinning)step);
        if (taken != NULL) {
            report->dropped[report->dropped_count++] = taken;
            ok = pack_report(packing, (rtk_thinning)step, error);
        }
    }
    return ok &&
           (!packing->is_too_large ||
            RTK_FAIL(error, RETICK_ERROR_LIMIT,
                     "%s: even with only its inputs, the report does not fit in %g MB; "
                     "%sraise %s%s",
                     options->log_name, (double)options->max_bytes / RTK_MEGABYTE,
                     options->file_count > 0 ? "add fewer files, or " : "", options->limit_name,
                     options->file_count > 0 ? "" : ", and send it another way"));
}

bool rtk_report_make(rtk_report *report, const rtk_report_options *options, rtk_error *error)
{
    *report = (rtk_report){0};
    report_packing packing = {.report = report, .options = options};
    rtk_source source;
    if (rtk_source_open_file(&source, options->log_path, error)) {
        packing.log = rtk_log_open_source(source, options->log_name, NULL, error);
    }
    const bool ok = packing.log != NULL && list_report_entries(&packing, error) &&
                    rtk_log_stats_read(packing.log, &options->progress, &report->stats, error) &&
                    pack_to_fit(&packing, error);
    rtk_log_close(packing.log);
    return ok;
}

void rtk_report_free(rtk_report *report)
{
    rtk_buffer_free(&report->zip);
    rtk_buffer_free(&report->markdown);
    rtk_buffer_free(&report->log);
    rtk_arena_free(&report->arena);
}
