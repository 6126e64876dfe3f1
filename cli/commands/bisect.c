/* retick bisect: runs two commands on one log, and narrows where they part. */
#include "replay/bisect/bisect.h"
#include "cli/finding.h"
#include "cli/print.h"
#include "cli/screen.h"
#include "cli/shared_options.h"
#include "diff/finding/html.h"
#include "diff/finding/sentences.h"
#include "replay/bisect/why.h"
#include "support/os/files.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"
#include "tui/tui.h"

#include <inttypes.h>

static const rtk_option options[] = {
    RTK_SIDE_OPTIONS(false),
    RTK_BUILDS_OPTION,
    RTK_RANGE_OPTIONS,
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_TIMEOUT_OPTION,
    RTK_ATTACH_OPTIONS,
    RTK_OPTION(PATH, "keep", "DIR", keep, "keep the dumps there, as left.rtk and right.rtk"),
    RTK_FLAG("no-line", no_line, "stop at the phase and the field"),
    RTK_ROOT_TIME_OPTION,
    RTK_FLAG("no-snapshots", no_snapshots, "never have the sides save or load"),
    RTK_SOURCE_ROOT_OPTION,
    RTK_UNWATCHED_OPTION,
    RTK_OPTION(TEXT, "why", "CELL", why,
               "show this cell's chain instead; or where the sides agree, its last write"),
    RTK_OPTION(FRAME, "frame", "N", frame, "the frame that --why asks about",
               .given = RTK_MEMBER(has_frame, bool)),
    RTK_FLAG("break", stop_in_gdb, "then stop in gdb at the write or the trace"),
    RTK_OPTION(COUNT, "step", "N", step, "or at this step of the chain; 0 is the root",
               .given = RTK_MEMBER(has_step, bool)),
    RTK_OPTION(CHOICE, "side", "left|right", side, "the side for --step and --why; default: right"),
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

static rtk_side chosen_side(const rtk_arguments *arguments)
{
    const bool is_left =
        arguments->side != NULL && strcmp(arguments->side, rtk_side_name(RTK_LEFT)) == 0;
    return is_left ? RTK_LEFT : RTK_RIGHT;
}

static int stop_at_step(const rtk_arguments *arguments, rtk_bisection *bisection,
                        const rtk_chain *chain, int code)
{
    const rtk_stop *stops = rtk_chain_stops(chain, arguments->step);
    if (stops == NULL) {
        return rtk_complain("cannot stop in gdb: the chain has no step %" PRIu64, arguments->step);
    }
    rtk_side side = chosen_side(arguments);
    if (arguments->side == NULL && stops[side].count == 0) {
        side = rtk_other_side(side);
    }
    const rtk_stop_request request = {.stop = &stops[side], .side = (uint32_t)side};
    rtk_error error;
    fflush(stdout);
    return rtk_bisection_break(bisection, &request, &error) ? code : rtk_trouble(&error);
}

/* The exit code is the whole comparison's, whatever the one cell shows. */
static int answer_why(const rtk_arguments *arguments, rtk_bisection *bisection)
{
    rtk_finding answer;
    rtk_error error;
    if (!rtk_bisection_ask(bisection, arguments->why, arguments->frame, chosen_side(arguments),
                           &answer, &error)) {
        rtk_finding_free(&answer);
        return rtk_run_trouble(&error, &bisection->failure);
    }
    if (arguments->json) {
        rtk_print_json(rtk_answer_json(&answer));
    } else {
        rtk_print_finding(arguments, &answer, RTK_TEXT_WHOLE);
    }
    int code = rtk_finding_exit(&bisection->finding);
    if (arguments->html != NULL) {
        rtk_buffer page = {0};
        rtk_put_finding_page(&page, &answer);
        code = rtk_write_html(arguments, &page, code);
    }
    if (arguments->has_step) {
        code = stop_at_step(arguments, bisection, &answer.chain, code);
    }
    rtk_finding_free(&answer);
    return code;
}

static int show(const pending_report *shown, rtk_bisection *bisection)
{
    const rtk_arguments *arguments = shown->arguments;
    if (arguments->why != NULL) {
        return answer_why(arguments, bisection);
    }
    rtk_error error;
    const int code = rtk_show_finding(arguments, &bisection->finding, shown->parts);
    rtk_honour_interrupt();
    if (!keep_dumps(arguments, bisection, &error)) {
        return rtk_trouble(&error);
    }
    if (!arguments->stop_in_gdb || bisection->finding.result != RTK_DIVERGED) {
        return code;
    }
    if (arguments->has_step) {
        return stop_at_step(arguments, bisection, &bisection->finding.chain, code);
    }
    if (bisection->query.scratch == NULL) {
        return rtk_complain("cannot stop in gdb: no line was found");
    }
    fflush(stdout);
    return rtk_line_break(&bisection->query, &bisection->line, &error) ? code : rtk_trouble(&error);
}

static bool bisect_on_screen(const rtk_arguments *arguments, rtk_opened_log *log,
                             const rtk_bisect_options *chosen, rtk_bisection *bisection,
                             rtk_error *error)
{
    bool has_finding = false;
    return rtk_bisect_on_screen(arguments, log, chosen, bisection, &has_finding, error) &&
           (has_finding || RTK_FAIL(error, RETICK_ERROR_IO, "the bisection was not finished"));
}

/* Null if the options go together. */
static const char *conflict_of(const rtk_arguments *arguments)
{
    if (arguments->sides[RTK_LEFT] == NULL || arguments->sides[RTK_RIGHT] == NULL) {
        return arguments->sides[RTK_LEFT] == NULL ? "bisect needs --left COMMAND"
                                                  : "bisect needs --right COMMAND";
    }
    if (arguments->stop_in_gdb && arguments->no_line) {
        return "--break needs the line, so it does not go with --no-line";
    }
    if ((arguments->why != NULL) != arguments->has_frame) {
        return "--why and --frame go together";
    }
    if (arguments->why != NULL && (arguments->tui || arguments->keep != NULL)) {
        return "--why does not go with --tui or --keep";
    }
    if (arguments->tui && arguments->stop_in_gdb) {
        return "--break does not go with --tui, which has the key D for it";
    }
    if (arguments->why != NULL && arguments->stop_in_gdb && !arguments->has_step) {
        return "with --why, --break needs --step";
    }
    return arguments->has_step && !arguments->stop_in_gdb ? "--step goes with --break" : NULL;
}

static rtk_bisect_depth depth_of(const rtk_arguments *arguments)
{
    if (arguments->why != NULL) {
        return RTK_BISECT_TO_FRAME;
    }
    return arguments->no_line ? RTK_BISECT_TO_FIELD : rtk_depth_from(arguments);
}

static int run(const rtk_arguments *arguments)
{
    rtk_opened_log log;
    rtk_error error;
    if (conflict_of(arguments) != NULL) {
        return rtk_complain("%s", conflict_of(arguments));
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
                                       .log_name = arguments->log_name != NULL ? arguments->log_name
                                                                               : log.name,
                                       .sides = {&left, &right},
                                       .compare = arguments->compare,
                                       .control = rtk_control_from(arguments, &bar),
                                       .depth = depth_of(arguments),
                                       .root_seconds = arguments->root_time,
                                       .before_root = has_screen ? NULL : show_start,
                                       .before_root_user = &shown,
                                       .no_snapshots = arguments->no_snapshots,
                                       .unwatched = arguments->unwatched,
                                       .source_root = arguments->source_root};
    rtk_bisection bisection;
    const bool found = has_screen ? bisect_on_screen(arguments, &log, &chosen, &bisection, &error)
                                  : rtk_bisect(&chosen, &bisection, &error);
    const int code = found ? show(&shown, &bisection) : rtk_run_trouble(&error, &bisection.failure);
    rtk_bisection_free(&bisection);
    rtk_opened_log_close(&log);
    return code;
}

const rtk_command rtk_command_bisect = {
    .name = "bisect",
    .usage = "[LOG] --left 'COMMAND' --right 'COMMAND'",
    .summary = "re-run two builds, and narrow to frame, field and root",
    .description =
        "Runs both commands at once on the inputs of a log of any level, and stops them at the "
        "first checksum that differs. It then re-runs them for dumps of that frame and its phases, "
        "and once more to find the write or the trace at which they parted. It prints that, and "
        "then follows the difference back through the sides' instructions to its root.\n"
        "Programs that play by themselves need no log, and with --tick they need not link "
        "libretick. "
        "A side that does not repeat its own first run is reported as unstable.",
    .example = "retick bisect --tick G_Ticker --left ./doom-gcc --right ./doom-clang\n"
               "retick bisect run.rtk --left ./game-gcc --right ./game-clang\n"
               "retick bisect run.rtk --left retick-sim --right 'retick-sim --hazard float'",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .max_operands = 1,
    .run = run,
};
