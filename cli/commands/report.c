/* retick report: one zip to attach to a bug report, and a summary to paste. */
#include "diff/report/report.h"
#include "cli/print.h"
#include "cli/shared_options.h"

#include <inttypes.h>
#include <math.h>

enum { MOST_MEGABYTES = 1000 };

static json_t *report_json(const rtk_report *report, const char *output)
{
    json_t *contents = json_array();
    json_t *dropped = json_array();
    for (size_t i = 0; i < report->entry_count; i++) {
        json_t *entry = json_object();
        rtk_json_set(entry, "name", rtk_json_text(report->entries[i].name));
        rtk_json_set(entry, "bytes", rtk_json_unsigned(report->entries[i].size));
        rtk_json_add(contents, entry);
    }
    for (size_t i = 0; i < report->dropped_count; i++) {
        rtk_json_add(dropped, rtk_json_text(report->dropped[i]));
    }
    json_t *object = json_object();
    rtk_json_set(object, "output", rtk_json_text(output));
    rtk_json_set(object, "bytes", rtk_json_unsigned(report->size));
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
            report->size);
}

static int run_report(const rtk_arguments *arguments)
{
    const double megabytes = arguments->max_size;
    rtk_report_options options = {.output = arguments->output,
                                  .files = arguments->add.items,
                                  .file_count = arguments->add.count,
                                  .max_bytes =
                                      (uint64_t)(fmin(megabytes, MOST_MEGABYTES) * RTK_MEGABYTE),
                                  .progress = rtk_progress_bar()};
    rtk_opened_log opened;
    rtk_error error;
    if (!rtk_opened_log_open(&opened, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    rtk_report report;
    const bool ok = rtk_report_write(&report, &opened, &options, &error);
    if (ok) {
        print_report(arguments, &report);
    }
    rtk_report_free(&report);
    rtk_opened_log_close(&opened);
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
