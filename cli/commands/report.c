/* retick report: one zip to attach to a bug report, and a summary to paste. */
#include "record/report/report.h"
#include "cli/print.h"
#include "cli/shared_options.h"
#include "diff/log/archive.h"
#include "support/os/output.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <math.h>

static void put_markdown(rtk_buffer *out, const char *text)
{
    rtk_put_escaped(out, rtk_span_of(text), RTK_ESCAPE_MARKDOWN);
}

static void put_name(rtk_buffer *out, const char *text)
{
    rtk_put_escaped(out, rtk_span_of(text), RTK_ESCAPE_TERMINAL);
}

static json_t *report_json(const rtk_report *report, const char *output)
{
    json_t *contents = json_array();
    json_t *dropped = json_array();
    for (size_t i = 0; i < report->entry_count; i++) {
        json_t *entry = json_object();
        rtk_json_set(entry, "name", rtk_json_text(report->entries[i].name));
        rtk_json_set(entry, "bytes", rtk_json_unsigned(report->entries[i].bytes.size));
        rtk_json_add(contents, entry);
    }
    for (size_t i = 0; i < report->dropped_count; i++) {
        rtk_json_add(dropped, rtk_json_text(report->dropped[i]));
    }
    json_t *object = json_object();
    rtk_json_set(object, "output", rtk_json_text(output));
    rtk_json_set(object, "bytes", rtk_json_unsigned(report->zip.size));
    rtk_json_set(object, "contents", contents);
    rtk_json_set(object, "dropped", dropped);
    rtk_json_set(object, "desync_frame", rtk_json_frame(report->stats.desync_frame));
    rtk_json_set(object, "summary", rtk_json_span(rtk_buffer_span(&report->markdown)));
    return object;
}

static void print_report(const rtk_arguments *arguments, const rtk_report *report)
{
    const char *output = arguments->output;
    if (report->stats.is_damaged) {
        rtk_warn("%s", report->stats.damage.message);
    }
    for (size_t i = 0; i < report->dropped_count; i++) {
        rtk_warn("dropped the log's %s to make it fit; keep the original", report->dropped[i]);
    }
    if (arguments->json) {
        rtk_print_json(report_json(report, output));
        return;
    }
    rtk_print_buffer(&report->markdown);
    rtk_say("Wrote %s (%" PRIu64 " bytes). Attach it, and paste the summary.", output,
            (uint64_t)report->zip.size);
}

static bool save(rtk_output *output, const rtk_buffer *zip, const char *name, rtk_error *error)
{
    rtk_sink sink;
    if (!rtk_sink_open_file(&sink, output->temporary, error)) {
        return false;
    }
    rtk_error closing;
    const bool written = sink.write(&sink, zip->data, zip->size, error);
    if (!sink.close(&sink, written ? error : &closing) || !written) {
        rtk_error_prefix(error, "%s", name);
        return false;
    }
    return rtk_output_commit(output, error);
}

static int run_report(const rtk_arguments *arguments)
{
    rtk_opened_log log;
    rtk_error error;
    if (!rtk_opened_log_locate(&log, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    const double megabytes = fmin(arguments->max_size, RTK_MOST_REPORT_MEGABYTES);
    const rtk_report_options options = {.log_path = log.log_path,
                                        .log_name = log.name,
                                        .files = arguments->add.items,
                                        .file_count = arguments->add.count,
                                        .max_bytes = (uint64_t)(megabytes * RTK_MEGABYTE),
                                        .limit_name = "--max-size",
                                        .deflate = rtk_deflate,
                                        .put_markdown = put_markdown,
                                        .put_name = put_name,
                                        .progress = rtk_progress_bar()};
    rtk_output output = {0};
    rtk_report report = {0};
    const bool ok = rtk_output_open(&output, arguments->output, RTK_OUTPUT_REPORT, &error) &&
                    rtk_report_make(&report, &options, &error) &&
                    save(&output, &report.zip, arguments->output, &error);
    if (ok) {
        print_report(arguments, &report);
    }
    rtk_report_free(&report);
    rtk_output_close(&output);
    rtk_opened_log_close(&log);
    return ok ? RTK_EXIT_SAME : rtk_trouble(&error);
}

static const rtk_option options[] = {
    RTK_OUTPUT_OPTION("ZIP", "the zip to write"),
    RTK_REPEATED(PATH, "add", "FILE", add.items, add.count,
                 "put this file in too, as it is, under its base name"),
    RTK_OPTION(REAL, "max-size", "MB", max_size, "keep the zip under this size; default 25",
               .otherwise = RTK_REPORT_MEGABYTES),
    RTK_JSON_OPTION,
};

const rtk_command rtk_command_report = {
    .name = "report",
    .usage = "LOG -o ZIP [OPTIONS]",
    .summary = "pack a log into a zip for a bug tracker",
    .description =
        "Writes a zip with the log and a Markdown summary, and prints the summary, which lists "
        "what is inside. To stay under the size limit it drops dumps, then snapshots, then "
        "checksums, "
        "and says so; inputs are never dropped.\n"
        "The zip holds no user name, host name, path or environment, unless an added file does, or "
        "the game logged one as an input or as state. The summary names each field that holds "
        "text, which the player may have typed, and each that holds a path. "
        "Every command reads it in place of a log.",
    .example = "retick report last-match.rtk -o report.zip --add settings.ini",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_report,
};
