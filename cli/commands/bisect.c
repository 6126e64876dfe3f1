/* retick bisect: runs two commands on one log, and narrows where they part. */
#include "replay/bisect/bisect.h"
#include "cli/finding.h"
#include "cli/print.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "support/os/files.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"
#include "tui/tui.h"

static const rtk_option options[] = {
    RTK_SIDE_OPTIONS(true),
    RTK_RANGE_OPTIONS,
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_TIMEOUT_OPTION,
    RTK_OPTION(PATH, "keep", "DIR", keep, "keep the dumps there, as left.rtk and right.rtk"),
    RTK_FLAG("no-line", no_line, "stop at the phase and the field"),
    RTK_ROOT_TIME_OPTION,
    RTK_FLAG("no-snapshots", no_snapshots, "never have the sides save or load"),
    RTK_SOURCE_ROOT_OPTION,
    RTK_UNWATCHED_OPTION,
    RTK_FLAG("break", stop_in_gdb, "then stop in gdb at the write or the trace"),
    RTK_FLAG("tui", tui, "follow it in the terminal UI; the report comes on quitting"),
    RTK_FINDING_OPTIONS,
};

static bool keep_dumps(const rtk_arguments *arguments, const rtk_bisection *bisection,
                       rtk_error *error)
{
    const char *folder = arguments->keep;
    if (folder == NULL || bisection->finding.result != RTK_DIVERGED) {
        return true;
    }
    bool kept = rtk_folder_make(folder, error);
    for (rtk_side side = RTK_LEFT; kept && side <= RTK_RIGHT; side++) {
        const rtk_path *dumps = &bisection->dump_logs[side];
        const char *log =
            dumps->text[0] != '\0' ? dumps->text : bisection->checksum_logs[side].text;
        rtk_buffer path = {0};
        rtk_put_format(&path, "%s/%s.rtk", folder, rtk_side_name(side));
        kept = rtk_keep_log(log, rtk_buffer_string(&path), error);
        rtk_buffer_free(&path);
    }
    if (kept) {
        rtk_say("Kept left.rtk and right.rtk in %s", folder);
    }
    return kept;
}

typedef struct pending_report {
    const rtk_arguments *arguments;
    uint32_t parts; /* that are still to be printed */
} pending_report;

/* From here on Ctrl-C only ends the search, and what is known is still shown. */
static void show_start(const rtk_finding *finding, void *user)
{
    pending_report *shown = user;
    if (!shown->arguments->json && !shown->arguments->markdown) {
        rtk_print_finding(shown->arguments, finding, RTK_TEXT_BEFORE_SEARCH);
        fflush(stdout);
        shown->parts = RTK_TEXT_ROOT | RTK_TEXT_REST;
    }
    rtk_interrupt_defer(true);
}

static int show(const pending_report *shown, const rtk_bisection *bisection)
{
    const rtk_arguments *arguments = shown->arguments;
    rtk_error error;
    const int code = rtk_show_finding(arguments, &bisection->finding, shown->parts);
    rtk_honour_interrupt();
    if (!keep_dumps(arguments, bisection, &error)) {
        return rtk_trouble(&error);
    }
    if (!arguments->stop_in_gdb || bisection->finding.result != RTK_DIVERGED) {
        return code;
    }
    if (bisection->query.scratch == NULL) {
        return rtk_complain("cannot stop in gdb: no line was found");
    }
    fflush(stdout);
    return rtk_line_break(&bisection->query, &bisection->line, &error) ? code : rtk_trouble(&error);
}

static bool bisect_on_screen(rtk_opened_log *log, const rtk_bisect_options *chosen,
                             rtk_bisection *bisection, rtk_error *error)
{
    const rtk_tui_options screen = {log, 1, chosen->compare, chosen, bisection};
    bool has_finding = false;
    return rtk_tui_run(&screen, &has_finding, error) &&
           (has_finding || RTK_FAIL(error, RETICK_ERROR_IO, "the bisection was not finished"));
}

static int run(const rtk_arguments *arguments)
{
    rtk_opened_log log;
    rtk_error error;
    if (arguments->stop_in_gdb && arguments->no_line) {
        return rtk_complain("--break needs the line, so it does not go with --no-line");
    }
    const bool has_screen = arguments->tui;
    if ((has_screen && !rtk_tui_check(&error)) ||
        !rtk_opened_log_open(&log, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    rtk_progress bar;
    pending_report shown = {arguments, RTK_TEXT_WHOLE};
    const rtk_launch left = rtk_side_from(arguments, RTK_LEFT);
    const rtk_launch right = rtk_side_from(arguments, RTK_RIGHT);
    const rtk_bisect_options chosen = {.log = log.log_path,
                                       .log_name = log.name,
                                       .sides = {&left, &right},
                                       .compare = arguments->compare,
                                       .control = rtk_control_from(arguments, &bar),
                                       .depth = arguments->no_line ? RTK_BISECT_TO_FIELD
                                                                   : rtk_depth_from(arguments),
                                       .root_seconds = arguments->root_time,
                                       .before_root = has_screen ? NULL : show_start,
                                       .before_root_user = &shown,
                                       .no_snapshots = arguments->no_snapshots,
                                       .unwatched = arguments->unwatched,
                                       .source_root = arguments->source_root};
    rtk_bisection bisection;
    const bool found = has_screen ? bisect_on_screen(&log, &chosen, &bisection, &error)
                                  : rtk_bisect(&chosen, &bisection, &error);
    const int code = found ? show(&shown, &bisection) : rtk_run_trouble(&error, &bisection.failure);
    rtk_bisection_free(&bisection);
    rtk_opened_log_close(&log);
    return code;
}

const rtk_command rtk_command_bisect = {
    .name = "bisect",
    .usage = "LOG --left 'COMMAND' --right 'COMMAND'",
    .summary = "re-run two builds, and narrow to frame, field and root",
    .description =
        "Runs both commands at once on the inputs of a log of any level, and stops them at the "
        "first checksum that differs. It then re-runs them for dumps of that frame and its phases, "
        "and once more to find the write or the trace at which they parted. It prints that, and "
        "then follows the difference back through the sides' instructions to its root.\n"
        "A side that does not repeat its own first run is reported as unstable.",
    .example = "retick bisect run.rtk --left ./game-gcc --right ./game-clang\n"
               "retick bisect run.rtk --left retick-sim --right 'retick-sim --hazard float'",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .run = run,
};
