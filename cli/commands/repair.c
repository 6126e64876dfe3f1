/* retick repair: writes a whole log from a cut or damaged one. */
#include "cli/print.h"
#include "cli/shared_options.h"
#include "support/os/output.h"
#include "support/text/escape.h"

#include <inttypes.h>

static uint64_t gaps_listed(const rtk_repair_report *report)
{
    return report->gap_count < RTK_MAX_GAPS ? report->gap_count : RTK_MAX_GAPS;
}

static json_t *repair_json(const rtk_repair_report *report, const char *output)
{
    json_t *gaps = json_array();
    for (uint64_t i = 0; i < gaps_listed(report); i++) {
        json_t *gap = json_object();
        rtk_json_set(gap, "after", rtk_json_frame(report->gaps[i].after));
        rtk_json_set(gap, "before", rtk_json_frame(report->gaps[i].before));
        rtk_json_add(gaps, gap);
    }
    json_t *object = json_object();
    rtk_json_set(object, "output", rtk_json_text(output));
    rtk_json_set(object, "was_whole", json_boolean(report->was_whole));
    rtk_json_set(object, "was_cut_short", json_boolean(report->was_cut_short));
    rtk_json_set(object, "first_frame", rtk_json_frame(report->first_frame));
    rtk_json_set(object, "last_frame", rtk_json_frame(report->last_frame));
    rtk_json_set(object, "bytes_lost", rtk_json_unsigned(report->bytes_lost));
    rtk_json_set(object, "dump_chunks_lost", rtk_json_unsigned(report->dumps_lost));
    rtk_json_set(object, "snapshots_and_notes_lost", rtk_json_unsigned(report->others_lost));
    rtk_json_set(object, "gap_count", rtk_json_unsigned(report->gap_count));
    rtk_json_set(object, "gaps", gaps);
    return object;
}

static void print_gaps(const rtk_repair_report *report)
{
    for (uint64_t i = 0; i < gaps_listed(report); i++) {
        const int64_t after = report->gaps[i].after;
        const int64_t before = report->gaps[i].before;
        if (after == RTK_NO_FRAME) {
            rtk_print_line("Lost: the frames before %" PRId64, before);
        } else if (before == RTK_NO_FRAME) {
            rtk_print_line("Lost: the frames after %" PRId64, after);
        } else {
            rtk_print_line("Lost: frames %" PRId64 " to %" PRId64, after + 1, before - 1);
        }
    }
    if (report->gap_count > RTK_MAX_GAPS) {
        rtk_print_line("Lost: %" PRIu64 " more runs of frames", report->gap_count - RTK_MAX_GAPS);
    }
    if (report->gap_count > 0) {
        rtk_print_line("A replay stops at the first frame that was lost.");
    }
}

static void print_repair(const rtk_repair_report *report, const char *output)
{
    if (report->first_frame == RTK_NO_FRAME) {
        rtk_print_line("Wrote %s, with no frames", output);
    } else {
        rtk_print_line("Wrote %s, with frames %" PRId64 " to %" PRId64, output, report->first_frame,
                       report->last_frame);
    }
    if (report->was_whole) {
        rtk_print_line("The log was whole; nothing was lost.");
    }
    if (report->bytes_lost > 0) {
        rtk_print_line("Lost: %" PRIu64 " byte%s, damaged or half written", report->bytes_lost,
                       rtk_plural(report->bytes_lost));
    }
    if (report->dumps_lost > 0) {
        rtk_print_line("Lost: %" PRIu64 " chunk%s of dumps", report->dumps_lost,
                       rtk_plural(report->dumps_lost));
    }
    if (report->others_lost > 0) {
        rtk_print_line("Lost: %" PRIu64 " of its snapshots and notes", report->others_lost);
    }
    if (report->was_cut_short) {
        rtk_print_line("Lost: whatever the game ran later, as the log was cut short");
    }
    print_gaps(report);
}

static int run_repair(const rtk_arguments *arguments)
{
    const char *path = arguments->output;
    rtk_opened_log opened = {0};
    rtk_output output = {0};
    rtk_repair_report report;
    rtk_error error;
    const bool ok = rtk_opened_log_locate(&opened, arguments->operands[0], &error) &&
                    rtk_output_open(&output, path, RTK_OUTPUT_LOG, &error) &&
                    rtk_opened_log_repair(&opened, output.temporary, &(rtk_repair_options){0},
                                          &report, &error) &&
                    rtk_output_commit(&output, &error);
    rtk_output_close(&output);
    rtk_opened_log_close(&opened);
    if (!ok) {
        return rtk_trouble(&error);
    }
    if (arguments->json) {
        rtk_print_json(repair_json(&report, path));
    } else {
        print_repair(&report, path);
    }
    return RTK_EXIT_SAME;
}

static const rtk_option options[] = {
    RTK_OUTPUT_OPTION("OUT", "the log to write"),
    RTK_JSON_OPTION,
};

const rtk_command rtk_command_repair = {
    .name = "repair",
    .usage = "LOG -o OUT [--json]",
    .summary = "write a whole log from a cut or damaged one",
    .description = "Keeps every chunk that is sound, and says what was lost. It fails if the log's "
                   "header, tables or set-up are lost.",
    .example = "retick repair crashed.rtk -o whole.rtk",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .run = run_repair,
};
