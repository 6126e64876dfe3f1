/* retick hunt: replays one build under one varied condition after another. */
#include "replay/hunt/hunt.h"
#include "cli/finding.h"
#include "cli/print.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "diff/finding/html.h"
#include "diff/finding/markdown.h"
#include "diff/finding/sentences.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <inttypes.h>

static const rtk_option options[] = {
    RTK_REPEATED(TEXT, "vary", "NAME=VALUE", vary.items, vary.count,
                 "also try this environment variable"),
    RTK_REPEATED(TEXT, "only", "EXPERIMENT", only.items, only.count,
                 "run just these, beside the pinned runs and --vary"),
    RTK_OPTION(POSITIVE, "repeats", "N", repeats, "tries of what depends on luck; default: 3"),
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
        rtk_print(RTK_PLAIN, "%-13s %-29s ", experiment->name, experiment->varied);
        rtk_print(styles[experiment->result], "%-*s", outcome.size > 0 ? 12 : 0, result);
        rtk_print(RTK_PLAIN, "%s", rtk_buffer_string(&outcome));
    }
    rtk_end_line();
    rtk_buffer_free(&outcome);
    rtk_buffer_free(&row);
}

/* Whether a hit has a root that neither the hunt's finding nor an earlier hit has. */
static bool has_new_root(const rtk_hunt *hunt, const rtk_experiment *hit)
{
    bool is_new = hit->finding.chain.root.kind != RTK_ROOT_NONE && hit != hunt->verdict;
    for (const rtk_experiment *other = hunt->experiments;
         is_new && other < hunt->experiments + hunt->count; other++) {
        is_new = (other >= hit && other != hunt->verdict) ||
                 other->finding.chain.root.kind != hit->finding.chain.root.kind ||
                 !rtk_same_line(rtk_finding_call(&other->finding), rtk_finding_call(&hit->finding));
    }
    return is_new;
}

static void print_text(const rtk_arguments *arguments, const rtk_hunt *hunt)
{
    size_t skipped = 0;
    if (arguments->markdown) {
        rtk_print_line("| Experiment | Varied | Result | |");
        rtk_print(RTK_PLAIN, "|---|---|---|---|");
    } else {
        rtk_print(RTK_BOLD, "%-13s %-29s %s", "Experiment", "Varied", "Result");
    }
    rtk_end_line();
    for (size_t i = 0; i < hunt->count; i++) {
        print_row(&hunt->experiments[i], arguments->markdown);
        skipped += hunt->experiments[i].result == RTK_EXPERIMENT_SKIPPED;
    }
    rtk_end_line();
    if (arguments->markdown || rtk_verdict_of(&hunt->verdict->finding) != RTK_VERDICT_SAME) {
        rtk_print_finding(arguments, &hunt->verdict->finding, RTK_TEXT_WHOLE);
        for (size_t i = 0; i < hunt->count; i++) {
            if (has_new_root(hunt, &hunt->experiments[i])) {
                rtk_end_line();
                rtk_print_finding(arguments, &hunt->experiments[i].finding, RTK_TEXT_BRIEF);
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
        if (has_new_root(hunt, &hunt->experiments[i])) {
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

static json_t *experiment_json(const rtk_experiment *experiment)
{
    json_t *object = json_object();
    rtk_json_set(object, "name", rtk_json_text(experiment->name));
    rtk_json_set(object, "varied", rtk_json_text(experiment->varied));
    rtk_json_set(object, "result", rtk_json_text(rtk_experiment_result_name(experiment->result)));
    rtk_json_set(object, "cause", rtk_json_text(rtk_cause_name(experiment->cause)));
    rtk_json_set(object, "remark", rtk_json_text(experiment->remark));
    rtk_json_set(object, "runs", rtk_json_unsigned(experiment->runs));
    rtk_json_set(object, "finding",
                 differed(experiment) ? rtk_finding_json(&experiment->finding) : json_null());
    return object;
}

static void print_json(const rtk_hunt *hunt)
{
    json_t *document = rtk_finding_json(&hunt->verdict->finding);
    json_t *experiments = json_array();
    for (size_t i = 0; i < hunt->count; i++) {
        rtk_json_add(experiments, experiment_json(&hunt->experiments[i]));
    }
    rtk_json_set(document, "experiment",
                 rtk_json_text(differed(hunt->verdict) ? hunt->verdict->name : NULL));
    rtk_json_set(document, "experiments", experiments);
    rtk_print_json(document);
}

static int hunt_with(const rtk_arguments *arguments, const rtk_opened_log *log,
                     const rtk_launch *program)
{
    rtk_hunt_options chosen = {.log = log->log_path,
                               .log_name = log->name,
                               .program = program->arguments,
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
    rtk_hunt hunt;
    rtk_error error;
    int code = RTK_EXIT_TROUBLE;
    if (!rtk_hunt_run(&chosen, &hunt, &error)) {
        rtk_run_trouble(&error, &hunt.failure);
    } else {
        rtk_print_warnings(&hunt.verdict->finding);
        if (arguments->json) {
            print_json(&hunt);
        } else {
            print_text(arguments, &hunt);
        }
        code = rtk_finding_exit(&hunt.verdict->finding);
        code = arguments->html != NULL ? write_html(arguments, &hunt, code) : code;
    }
    rtk_hunt_free(&hunt);
    return code;
}

static int run(const rtk_arguments *arguments)
{
    rtk_opened_log log;
    rtk_chosen_program program;
    rtk_error error;
    if (!rtk_opened_log_open(&log, arguments->operands[0], &error)) {
        return rtk_trouble(&error);
    }
    /* A compiled locale is a folder, which only the hunt's own cleaning up removes. */
    rtk_interrupt_defer(true);
    const int code = rtk_choose_program(&program, arguments, log.log, &error)
                         ? hunt_with(arguments, &log, &program.launch)
                         : rtk_trouble(&error);
    rtk_opened_log_close(&log);
    rtk_honour_interrupt();
    return code;
}

const rtk_command rtk_command_hunt = {
    .name = "hunt",
    .usage = "LOG [-- PROGRAM...]",
    .summary = "vary one thing at a time, to find desyncs with one build",
    .description =
        "Replays a log several times with everything pinned. It then varies heap and stack "
        "contents, addresses, CPUs, scheduling, the clock, libm's CPU features and the locale, one "
        "at a time. With `save` and `load` callbacks it also saves and loads each frame, rejoins "
        "from snapshots, and rolls back.\n"
        "A hit is repeated, and bisected to the field and its root. A crash or a hang under one "
        "condition is a hit too. An experiment that could not "
        "run is shown as skipped; if it was asked for by name, the exit code is 2.",
    .example = "retick hunt run.rtk -- ./game\n"
               "retick hunt run.rtk --only pinned --vary GAME_SHADOWS=off -- ./game",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .program = RTK_PROGRAM_OPTIONAL,
    .run = run,
};
