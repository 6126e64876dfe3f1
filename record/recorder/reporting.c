/* retick_report: chooses among the logs at a path, and writes the zip whole or not at all. */
#include "record/base/text.h"
#include "record/recorder/recorder.h"
#include "record/report/report.h"

#include <stdio.h>

/* The text here is the game's own, so it only has to stay one line, and one cell of a table. */
static void put_games_name(rtk_buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        rtk_put_u8(out, (uint8_t)*text < ' ' ? '?' : (uint8_t)*text);
    }
}

static void put_games_markdown(rtk_buffer *out, const char *text)
{
    for (; *text != '\0'; text++) {
        if (rtk_is_one_of((uint8_t)*text, "\\`*[]#|~@$<>&")) {
            rtk_put_u8(out, '\\');
        }
        put_games_name(out, (const char[]){*text, '\0'});
    }
}

/* Has all that was recorded so far written. Returns where, or null if the recorder has no log. */
static const char *flush_for_report(retick_recorder *recorder)
{
    if (recorder == NULL) {
        return NULL;
    }
    rtk_recorder_notice_fork(recorder);
    rtk_recorder_await_log(recorder);
    if (!rtk_recorder_running(recorder) || recorder->worker == NULL) {
        return NULL;
    }
    rtk_worker_flush(recorder->worker);
    const char *path = rtk_spool_final_path(rtk_worker_spool(recorder->worker));
    return path[0] != '\0' ? path : NULL;
}

static bool check_report_output(const retick_report_desc *desc, rtk_error *error)
{
    bool is_added = false;
    for (size_t i = 0; i < desc->file_count; i++) {
        if (desc->files == NULL || desc->files[i] == NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "one of the report's `files` is null");
        }
        is_added |= rtk_os_file_same(desc->files[i], desc->output);
    }
    rtk_log *log = rtk_log_open(desc->output, error);
    const bool is_log =
        log != NULL || error->code == RETICK_ERROR_DAMAGED || error->code == RETICK_ERROR_TOO_NEW;
    rtk_log_close(log);
    return !(is_log || is_added) ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE, "%s: the report would overwrite %s", desc->output,
                    is_added ? "a file that it adds" : "a log");
}

static bool save_report(const char *output, rtk_span zip, rtk_error *error)
{
    char part[RTK_PATH_SIZE];
    rtk_sink sink;
    if (snprintf(part, sizeof part, "%s.part", output) >= (int)sizeof part) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "the report's path is too long");
    }
    if (!rtk_sink_open_file(&sink, part, error)) {
        return false;
    }
    rtk_error closing;
    bool ok = sink.write(&sink, zip.data, zip.size, error);
    ok = sink.close(&sink, ok ? error : &closing) && ok;
    ok = ok && (rtk_os_file_rename(part, output) ||
                RTK_FAIL(error, RETICK_ERROR_IO, "cannot replace it"));
    if (!ok) {
        rtk_os_file_remove(part);
        rtk_error_prefix(error, "%s", output);
    }
    return ok;
}

static bool write_games_report(const retick_report_desc *desc, const rtk_kept_log *log,
                               rtk_error *error)
{
    const uint64_t most = (uint64_t)RTK_MOST_REPORT_MEGABYTES * RTK_MEGABYTE;
    const uint64_t asked =
        desc->max_bytes > 0 ? desc->max_bytes : (uint64_t)RTK_REPORT_MEGABYTES * RTK_MEGABYTE;
    const rtk_report_options options = {.log_path = log->path,
                                        .log_name = log->path,
                                        .log_is_open = log->is_open,
                                        .files = desc->files,
                                        .file_count = desc->file_count,
                                        .skips_unreadable = true,
                                        .max_bytes = asked < most ? asked : most,
                                        .limit_name = "max_bytes",
                                        .put_markdown = put_games_markdown,
                                        .put_name = put_games_name};
    rtk_report report;
    const bool ok = rtk_report_make(&report, &options, error) &&
                    save_report(desc->output, rtk_buffer_span(&report.zip), error);
    rtk_report_free(&report);
    return ok;
}

static retick_report_kind report_kind_of(rtk_old_log kind)
{
    if (kind == RTK_OLD_DESYNC) {
        return RETICK_REPORT_DESYNC;
    }
    return kind == RTK_OLD_PREVIOUS ? RETICK_REPORT_MATCH : RETICK_REPORT_CRASH;
}

static bool report_for_game(retick_recorder *recorder, const retick_report_desc *desc,
                            retick_report_kind *kind, rtk_error *error)
{
    /* A run that a tool makes must not replace a player's report, or have the game send one. */
    char status[2];
    if (rtk_env_peek("RETICK_STATUS", status, sizeof status) &&
        (recorder == NULL || recorder->replaying)) {
        return true;
    }
    const char *open_path = flush_for_report(recorder);
    const char *path = desc->path != NULL ? desc->path : open_path;
    if (path == NULL && recorder != NULL && recorder->settings.record_path[0] != '\0') {
        path = recorder->settings.record_path;
    }
    if (path == NULL || desc->output == NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "retick_report needs an `output`, and a `path` or a recorder that has one");
    }
    rtk_kept_log log;
    rtk_log_file_choose(&log, path, open_path, (desc->flags & RETICK_REPORT_LATEST) != 0);
    if ((desc->flags & RETICK_REPORT_ONLY_TROUBLE) != 0 &&
        (log.kind == RTK_OLD_NOTHING || log.kind == RTK_OLD_PREVIOUS)) {
        return true;
    }
    if (log.kind == RTK_OLD_NOTHING) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: there is no log there or beside it", path);
    }
    if (!check_report_output(desc, error) || !write_games_report(desc, &log, error)) {
        return false;
    }
    *kind = report_kind_of(log.kind);
    return true;
}

int retick_report(retick_recorder *recorder, const retick_report_desc *desc,
                  retick_report_result *result)
{
    retick_report_desc whole = {0};
    if (desc != NULL) {
        memcpy(&whole, desc,
               desc->size > 0 && desc->size < sizeof whole ? desc->size : sizeof whole);
    }
    rtk_error error;
    retick_report_kind kind = RETICK_REPORT_NONE;
    rtk_recorder_enter(recorder);
    const bool ok = report_for_game(recorder, &whole, &kind, &error);
    rtk_recorder_exit(recorder);
    if (result != NULL) {
        result->kind = (uint32_t)kind;
        snprintf(result->message, sizeof result->message, "%.*s", (int)sizeof result->message - 1,
                 ok ? "" : error.message);
    }
    return ok ? RETICK_OK : (int)error.code;
}
