/* Tells logs, reports and text dumps apart by their contents, and opens each. */
#include "diff/open/opened_log.h"

#include "diff/log/archive.h"
#include "diff/open/text_source.h"
#include "support/os/files.h"
#include "support/os/temporary.h"
#include "support/text/span.h"

static bool unpack(rtk_opened_log *opened, const rtk_source *source, rtk_error *error)
{
    opened->log_path = rtk_temporary_path(".rtk", error);
    opened->is_temporary = opened->log_path != NULL;
    rtk_sink sink;
    if (opened->log_path == NULL || !rtk_sink_open_file(&sink, opened->log_path, error)) {
        return false;
    }
    rtk_error closing;
    const bool copied = rtk_archive_extract_log(source, &sink, error);
    if (!sink.close(&sink, copied ? error : &closing) || !copied) {
        rtk_error_prefix(error, "%s", opened->name);
        return false;
    }
    return true;
}

static bool is_stream_or_folder(const char *name)
{
    const rtk_path_kind kind = rtk_path_kind_of(name);
    return strcmp(name, "-") == 0 || kind == RTK_PATH_FOLDER || kind == RTK_PATH_OTHER;
}

bool rtk_opened_log_locate(rtk_opened_log *opened, const char *name, rtk_error *error)
{
    *opened = (rtk_opened_log){.name = name, .log_path = name};
    if (is_stream_or_folder(name)) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: is %s, and a log must be a file", name,
                        rtk_path_kind_of(name) == RTK_PATH_FOLDER ? "a folder"
                                                                  : "a pipe or a device");
    }
    rtk_source source;
    if (!rtk_source_open_file(&source, name, error)) {
        return false;
    }
    uint8_t start[RTK_ZIP_MAGIC_SIZE] = {0};
    bool ok =
        source.size(&source) < sizeof start || source.read(&source, 0, start, sizeof start, error);
    if (!ok) {
        rtk_error_prefix(error, "%s", name);
    }
    ok = ok && (!rtk_is_archive((rtk_span){start, sizeof start}) || unpack(opened, &source, error));
    if (source.close != NULL) {
        source.close(&source);
    }
    if (!ok) {
        rtk_opened_log_close(opened);
    }
    return ok;
}

rtk_log *rtk_opened_log_reopen(const rtk_opened_log *opened, rtk_error *error)
{
    rtk_source source;
    return rtk_source_open_file(&source, opened->log_path, error)
               ? rtk_log_open_source(source, opened->name, NULL, error)
               : NULL;
}

bool rtk_opened_log_repair(const rtk_opened_log *opened, const char *path,
                           const rtk_repair_options *options, rtk_repair_report *report,
                           rtk_error *error)
{
    rtk_source source;
    rtk_sink sink;
    if (!rtk_source_open_file(&source, opened->log_path, error)) {
        return false;
    }
    if (!rtk_sink_open_file(&sink, path, error)) {
        source.close(&source);
        return false;
    }
    return rtk_repair(source, opened->name, sink, options, report, error);
}

bool rtk_opened_log_open(rtk_opened_log *opened, const char *name, rtk_error *error)
{
    if (!rtk_opened_log_locate(opened, name, error)) {
        return false;
    }
    opened->log = rtk_opened_log_reopen(opened, error);
    if (opened->log == NULL) {
        rtk_opened_log_close(opened);
        return false;
    }
    return true;
}

bool rtk_is_named_as_log(const char *name)
{
    const char *dot = strrchr(rtk_base_name(name), '.');
    const rtk_span suffix = rtk_span_of(dot != NULL ? dot : "");
    return rtk_span_alike(suffix, rtk_span_of(".rtk")) ||
           rtk_span_alike(suffix, rtk_span_of(".zip"));
}

bool rtk_may_be_log(const char *name)
{
    if (rtk_is_named_as_log(name)) {
        return true;
    }
    rtk_error error;
    rtk_log *log = rtk_log_open(name, &error);
    const bool is_foreign = log == NULL && error.code == RETICK_ERROR_FOREIGN;
    rtk_log_close(log);
    return !is_foreign;
}

/* Opens a log or a report. Anything else is marked `is_text`, and left for rtk_text_sources_open.
 */
static bool open_unless_text(rtk_opened_log *opened, const char *name,
                             const rtk_open_options *options, rtk_error *error)
{
    const bool may_be_text = !options->logs_only && !rtk_is_named_as_log(name);
    if (!may_be_text || !is_stream_or_folder(name)) {
        if (rtk_opened_log_open(opened, name, error)) {
            return true;
        }
        if (!may_be_text || error->code != RETICK_ERROR_FOREIGN || rtk_file_size(name) == 0) {
            return false;
        }
    }
    *opened = (rtk_opened_log){.name = name, .is_text = true};
    return true;
}

bool rtk_opened_logs_open(rtk_opened_log *logs, const char *const *names, size_t count,
                          const rtk_open_options *options, rtk_error *error)
{
    memset(logs, 0, count * sizeof *logs);
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        ok = open_unless_text(&logs[i], names[i], options, error);
    }
    ok = ok && rtk_text_sources_open(logs, count, options, error);
    for (size_t i = 0; !ok && i < count; i++) {
        rtk_opened_log_close(&logs[i]);
    }
    return ok;
}

void rtk_opened_log_close(rtk_opened_log *opened)
{
    rtk_log_close(opened->log);
    if (opened->is_temporary) {
        rtk_temporary_remove(opened->log_path);
    }
    rtk_finding_free(&opened->remarks);
    *opened = (rtk_opened_log){0};
}

bool rtk_opened_logs_adjust(rtk_opened_log logs[RTK_SIDES], rtk_compare_options *options,
                            rtk_error *error)
{
    options->from_text = logs[RTK_LEFT].is_text || logs[RTK_RIGHT].is_text;
    return !options->from_text || rtk_text_adjust(logs, options, error);
}

bool rtk_opened_logs_compare(rtk_opened_log logs[RTK_SIDES], const rtk_compare_options *options,
                             rtk_finding *finding, rtk_error *error)
{
    rtk_compare_options adjusted = *options;
    rtk_finding_init(finding);
    if (!rtk_opened_logs_adjust(logs, &adjusted, error) ||
        !rtk_compare(logs[RTK_LEFT].log, logs[RTK_RIGHT].log, &adjusted, finding, error)) {
        return false;
    }
    return !adjusted.from_text || rtk_text_complete(logs, &adjusted, finding, error);
}
