/* retick hunt: replays one build under one varied condition after another. */
#include "replay/hunt/hunt.h"
#include "cli/finding.h"
#include "cli/match_report.h"
#include "cli/print.h"
#include "cli/screen.h"
#include "cli/shared_options.h"
#include "diff/finding/html.h"
#include "diff/finding/markdown.h"
#include "diff/finding/sentences.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"
#include "tui/tui.h"

#include <inttypes.h>

static const rtk_option options[] = {
    RTK_REPEATED(TEXT, "vary", "NAME=VALUE", vary.items, vary.count,
                 "also try this environment variable"),
    RTK_REPEATED(TEXT, "only", "EXPERIMENT", only.items, only.count,
                 "run just these, beside the pinned runs and --vary"),
    RTK_FLAG("tui", tui, "then open the first hit in the terminal UI"),
    RTK_FLAG("match", match, "find the conditions that reproduce the log's checksums"),
    RTK_REPEATED(COMMAND, "platform", "NAME=COMMAND", platforms.items, platforms.count,
                 "with --match, also try this build"),
    RTK_BUILDS_OPTION,
    RTK_OPTION(POSITIVE, "repeats", "N", repeats,
               "scales the tries of what depends on luck; default: 3"),
    RTK_OPTION(POSITIVE, "jobs", "N", jobs, "experiments at a time; default: one a CPU",
               .letter = 'j'),
    RTK_OPTION(FRAME, "to", "N", compare.to, "stop after this frame",
               .given = RTK_MEMBER(compare.has_to, bool)),
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_TIMEOUT_OPTION,
    RTK_ATTACH_OPTIONS,
    RTK_ROOT_TIME_OPTION,
    RTK_SOURCE_ROOT_OPTION,
    RTK_UNWATCHED_OPTION,
    RTK_JSON_OPTION,
    RTK_MARKDOWN_OPTION,
    RTK_HTML_OPTION,
};

static bool differed(const rtk_experiment *experiment)
{
    return experiment->result >= RTK_EXPERIMENT_UNCONFIRMED;
}

/* "clock: frame 12, units.heat, game.c:28; joined at frame 10" */
static void put_outcome(rtk_buffer *out, const rtk_experiment *experiment)
{
    if (experiment->cause != RTK_CAUSE_NONE) {
        rtk_put_format(out, "%s: ", rtk_cause_name(experiment->cause));
    }
    if (differed(experiment)) {
        rtk_put_divergence_place(out, &experiment->finding);
    }
    if (experiment->remark) {
        rtk_put_format(out, "%s%s", differed(experiment) ? "; " : "", experiment->remark);
    }
}

static void print_row(const rtk_experiment *experiment, bool as_markdown)
{
    static const rtk_style styles[] = {[RTK_EXPERIMENT_SKIPPED] = RTK_YELLOW,
                                       [RTK_EXPERIMENT_SAME] = RTK_GREEN,
                                       [RTK_EXPERIMENT_UNCONFIRMED] = RTK_YELLOW,
                                       [RTK_EXPERIMENT_DIVERGED] = RTK_RED};
    const char *result = rtk_experiment_result_name(experiment->result);
    rtk_buffer outcome = {0};
    rtk_buffer row = {0};
    put_outcome(&outcome, experiment);
    if (as_markdown) {
        const char *const cells[] = {experiment->name, experiment->varied, result,
                                     rtk_buffer_string(&outcome)};
        rtk_put_markdown_row(&row, cells, RETICK_COUNT(cells));
        rtk_print_buffer(&row);
    } else {
        rtk_print(RTK_PLAIN, "%-15s %-29s ", experiment->name, experiment->varied);
        rtk_print(styles[experiment->result], "%-*s", outcome.size > 0 ? 12 : 0, result);
        rtk_print(RTK_PLAIN, "%s", rtk_buffer_string(&outcome));
    }
    rtk_end_line();
    rtk_buffer_free(&outcome);
    rtk_buffer_free(&row);
}

/* Whether a hit is a fault of its own, and not the hunt's finding. */
static bool is_other_fault(const rtk_hunt *hunt, const rtk_experiment *hit)
{
    return hit->result == RTK_EXPERIMENT_DIVERGED && hit != hunt->verdict &&
           hit->same_fault == NULL;
}

/* The command that shows a hit again. A rejoin first needs a log with snapshots. */
static void put_command(rtk_buffer *out, const rtk_arguments *arguments, const rtk_hunt *hunt,
                        const rtk_experiment *hit)
{
    rtk_put_shell_word(out, hit->snapshot_every > 0 ? "retick replay " : "retick bisect ",
                       arguments->operands[0]);
    rtk_put_given_options(out, arguments, RTK_CARRIED_OPTIONS " to");
    for (size_t i = 0; i < hunt->added_count; i++) {
        rtk_put_shell_word(out, " --state ", hunt->added_state[i].value);
    }
    if (hit->snapshot_every > 0) {
        rtk_put_format(out, " -o rejoin.rtk --snapshot-every %" PRIu32 " -- %s; ",
                       hit->snapshot_every, hit->sides[RTK_LEFT]);
        rtk_put_format(out, "retick replay rejoin.rtk --from %" PRId64, hit->rejoin_frame);
        rtk_put_given_options(out, arguments, RTK_CARRIED_OPTIONS);
        rtk_put_format(out, " -- %s", hit->sides[RTK_LEFT]);
        return;
    }
    rtk_put_shell_word(out, " --no-snapshots --left ", hit->sides[RTK_LEFT]);
    rtk_put_shell_word(out, " --right ", hit->sides[RTK_RIGHT]);
}

static void print_hit(const rtk_arguments *arguments, const rtk_hunt *hunt,
                      const rtk_experiment *hit, uint32_t parts)
{
    rtk_print_finding(arguments, &hit->finding, parts);
    if (differed(hit)) {
        rtk_buffer command = {0};
        rtk_put_string(&command, arguments->markdown ? "\nTo see it again:\n\n    " : "Again    ");
        put_command(&command, arguments, hunt, hit);
        rtk_put_string(&command, "\n");
        rtk_print_buffer(&command);
        rtk_buffer_free(&command);
    }
}

static void print_text(const rtk_arguments *arguments, const rtk_hunt *hunt)
{
    size_t skipped = 0;
    if (arguments->markdown) {
        rtk_print_line("| Experiment | Varied | Result | |");
        rtk_print(RTK_PLAIN, "|---|---|---|---|");
    } else {
        rtk_print(RTK_BOLD, "%-15s %-29s %s", "Experiment", "Varied", "Result");
    }
    rtk_end_line();
    for (size_t i = 0; i < hunt->count; i++) {
        print_row(&hunt->experiments[i], arguments->markdown);
        skipped += hunt->experiments[i].result == RTK_EXPERIMENT_SKIPPED;
    }
    rtk_end_line();
    if (arguments->markdown || rtk_verdict_of(&hunt->verdict->finding) != RTK_VERDICT_SAME) {
        print_hit(arguments, hunt, hunt->verdict, RTK_TEXT_WHOLE);
        for (size_t i = 0; i < hunt->count; i++) {
            if (is_other_fault(hunt, &hunt->experiments[i])) {
                rtk_end_line();
                const rtk_experiment *hit = &hunt->experiments[i];
                print_hit(arguments, hunt, hit,
                          hit->finding.chain.root.kind != RTK_ROOT_NONE ? RTK_TEXT_BRIEF
                                                                        : RTK_TEXT_WHOLE);
            }
        }
        return;
    }
    const uint64_t frames = hunt->verdict->finding.frames_compared;
    rtk_print_line("No desync in %zu experiment%s of %" PRIu64 " frame%s; %zu skipped.",
                   hunt->count - skipped, rtk_plural(hunt->count - skipped), frames,
                   rtk_plural(frames), skipped);
    for (size_t i = 0; i < hunt->verdict->finding.notes.count; i++) {
        rtk_print_line("Note: %s.", hunt->verdict->finding.notes.items[i]);
    }
}

static int write_html(const rtk_arguments *arguments, const rtk_hunt *hunt, int code)
{
    static const char *const headings[] = {"Experiment", "Varied", "Result", ""};
    rtk_buffer page = {0};
    rtk_buffer outcome = {0};
    rtk_put_html_start(&page, "retick hunt");
    rtk_put_finding_html(&page, &hunt->verdict->finding);
    for (size_t i = 0; i < hunt->count; i++) {
        if (is_other_fault(hunt, &hunt->experiments[i])) {
            rtk_put_finding_html(&page, &hunt->experiments[i].finding);
        }
    }
    rtk_put_html_element(&page, "h2", "Experiments");
    rtk_put_html_table(&page, headings, RETICK_COUNT(headings));
    for (size_t i = 0; i < hunt->count; i++) {
        const rtk_experiment *experiment = &hunt->experiments[i];
        outcome.size = 0;
        put_outcome(&outcome, experiment);
        const char *const cells[] = {experiment->name, experiment->varied,
                                     rtk_experiment_result_name(experiment->result),
                                     rtk_buffer_string(&outcome)};
        rtk_put_html_row(&page, cells, RETICK_COUNT(cells));
    }
    rtk_put_html_table_end(&page);
    rtk_put_html_end(&page);
    rtk_buffer_free(&outcome);
    return rtk_write_html(arguments, &page, code);
}

/* Whether two command lines show it on the hunt's own log. */
static bool has_sides(const rtk_experiment *experiment)
{
    return differed(experiment) && experiment->snapshot_every == 0;
}

static json_t *experiment_json(const rtk_arguments *arguments, const rtk_hunt *hunt,
                               const rtk_experiment *experiment)
{
    rtk_buffer command = {0};
    if (differed(experiment)) {
        put_command(&command, arguments, hunt, experiment);
    }
    json_t *object = json_object();
    rtk_json_set(object, "name", rtk_json_text(experiment->name));
    rtk_json_set(object, "varied", rtk_json_text(experiment->varied));
    rtk_json_set(object, "result", rtk_json_text(rtk_experiment_result_name(experiment->result)));
    rtk_json_set(object, "cause", rtk_json_text(rtk_cause_name(experiment->cause)));
    rtk_json_set(object, "remark", rtk_json_text(experiment->remark));
    rtk_json_set(object, "runs", rtk_json_unsigned(experiment->runs));
    rtk_json_set(
        object, "same_fault_as",
        rtk_json_text(experiment->same_fault != NULL ? experiment->same_fault->name : NULL));
    rtk_json_set(object, "command",
                 rtk_json_text(command.size > 0 ? rtk_buffer_string(&command) : NULL));
    json_t *sides = json_array();
    for (int side = 0; side < RTK_SIDES && has_sides(experiment); side++) {
        rtk_json_add(sides, rtk_json_text(experiment->sides[side]));
    }
    rtk_json_set(object, "sides", sides);
    rtk_json_set(object, "finding",
                 differed(experiment) ? rtk_finding_json(&experiment->finding) : json_null());
    rtk_buffer_free(&command);
    return object;
}

static json_t *between_json(const rtk_hunt *hunt)
{
    json_t *events = json_array();
    for (size_t i = 0; i < hunt->between.count; i++) {
        const rtk_between_event *event = &hunt->between.items[i];
        json_t *object = json_object();
        rtk_json_set(object, "after_frame", rtk_json_frame(event->after_frame));
        rtk_json_set(object, "cell", rtk_json_text(event->cell));
        rtk_json_set(object, "stack", rtk_stack_json(event->stack));
        rtk_json_add(events, object);
    }
    return events;
}

static void print_json(const rtk_arguments *arguments, const rtk_hunt *hunt)
{
    json_t *document = rtk_finding_json(&hunt->verdict->finding);
    json_t *experiments = json_array();
    for (size_t i = 0; i < hunt->count; i++) {
        rtk_json_add(experiments, experiment_json(arguments, hunt, &hunt->experiments[i]));
    }
    rtk_json_set(document, "experiment",
                 rtk_json_text(differed(hunt->verdict) ? hunt->verdict->name : NULL));
    rtk_json_set(document, "experiments", experiments);
    rtk_json_set(document, "between_frames", between_json(hunt));
    rtk_print_json(document);
}

static void open_hit(const rtk_arguments *arguments, rtk_opened_log *log, const rtk_hunt *hunt)
{
    const rtk_experiment *hit = hunt->verdict;
    for (size_t i = 0; i < hunt->count && !has_sides(hit); i++) {
        hit = &hunt->experiments[i];
    }
    if (has_sides(hit)) {
        rtk_arguments with_sides = *arguments;
        with_sides.sides[RTK_LEFT] = hit->sides[RTK_LEFT];
        with_sides.sides[RTK_RIGHT] = hit->sides[RTK_RIGHT];
        fflush(stdout);
        rtk_honour_interrupt();
        rtk_interrupt_defer(false);
        rtk_show_sides(&with_sides, log, true);
    }
}

static int hunt_with(const rtk_arguments *arguments, rtk_opened_log *log, const rtk_launch *program)
{
    rtk_hunt_options chosen = {.log = log->log_path,
                               .log_name = log->name,
                               .program = program,
                               .vary = arguments->vary.items,
                               .vary_count = arguments->vary.count,
                               .only = arguments->only.items,
                               .only_count = arguments->only.count,
                               .repeats = arguments->repeats,
                               .jobs = arguments->jobs,
                               .unwatched = arguments->unwatched,
                               .compare = arguments->compare,
                               .timeout_seconds = arguments->timeout,
                               .source_root = arguments->source_root,
                               .no_root = rtk_depth_from(arguments) != RTK_BISECT_TO_ROOT,
                               .root_seconds = arguments->root_time,
                               .progress = rtk_progress_bar()};
    if (arguments->match) {
        return rtk_hunt_for_match(arguments, log, &chosen);
    }
    chosen.chosen_state = rtk_chosen_state(log->log_path);
    rtk_hunt hunt;
    rtk_error error;
    int code = RTK_EXIT_TROUBLE;
    if (!rtk_hunt_run(&chosen, &hunt, &error)) {
        rtk_run_trouble(&error, &hunt.failure);
    } else {
        for (size_t i = 0; i < hunt.added_count; i++) {
            rtk_say("State too, as the tick writes it in an experiment: %s",
                    hunt.added_state[i].value);
        }
        rtk_print_warnings(&hunt.verdict->finding);
        if (arguments->json) {
            print_json(arguments, &hunt);
        } else {
            print_text(arguments, &hunt);
        }
        code = rtk_finding_exit(&hunt.verdict->finding);
        code = arguments->html != NULL ? write_html(arguments, &hunt, code) : code;
        if (arguments->tui) {
            open_hit(arguments, log, &hunt);
        }
    }
    rtk_hunt_free(&hunt);
    return code;
}

static int run(const rtk_arguments *arguments)
{
    rtk_opened_log log;
    rtk_chosen_program program;
    rtk_error error;
    if (arguments->tui && arguments->match) {
        return rtk_complain("--tui does not go with --match");
    }
    if ((arguments->tui && !rtk_tui_check(&error)) ||
        !rtk_opened_log_open(&log, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    /* Ctrl-C keeps the hits so far. */
    rtk_interrupt_defer(true);
    int code = RTK_EXIT_TROUBLE;
    if (arguments->platforms.count > 0 && !arguments->match) {
        rtk_complain("--platform goes with --match");
    } else if (arguments->platforms.count > 0 && arguments->program == NULL) {
        code = hunt_with(arguments, &log, NULL);
    } else {
        code = rtk_choose_program(&program, arguments, log.log, &error)
                   ? hunt_with(arguments, &log, &program.launch)
                   : rtk_trouble(&error);
    }
    rtk_opened_log_close(&log);
    rtk_honour_interrupt();
    return code;
}

const rtk_command rtk_command_hunt = {
    .name = "hunt",
    .usage = "LOG [-- PROGRAM...]",
    .summary = "vary one thing at a time, to find desyncs with one build",
    .description =
        "Replays a log several times with everything pinned. It then varies memory, addresses, the "
        "order of threads, the number of CPUs, the clock, the time zone, random bytes, the order "
        "of "
        "files, libm, the floating-point mode and the locale, one at a time. With `save` and "
        "`load` "
        "callbacks it also saves and loads each frame, rejoins from snapshots, and rolls back.\n"
        "A hit is repeated, and bisected to the field and its root. A crash or a hang under one "
        "condition is a hit too. An experiment that could not run is shown as skipped; if it was "
        "asked for by name, the exit code is 2.\n"
        "With --match it looks instead for the conditions under which the program reproduces a log "
        "from another machine, and bisects those against this machine's.",
    .example = "retick hunt run.rtk -- ./game\n"
               "retick hunt run.rtk --only pinned --vary GAME_SHADOWS=off -- ./game\n"
               "retick hunt player.zip --match --builds releases/",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .program = RTK_PROGRAM_OPTIONAL,
    .run = run,
};
