/* A plain replay comes first. It says what this machine is, and is the finding if nothing matches.
 */
#include "cli/match_report.h"

#include "cli/finding.h"
#include "cli/platforms.h"
#include "cli/running.h"
#include "diff/finding/html.h"
#include "replay/hunt/reproduce.h"
#include "replay/run/replay.h"
#include "support/text/escape.h"

#include <inttypes.h>

/* It is large. */
typedef struct matching {
    const rtk_arguments *arguments;
    rtk_platform_list platforms;
    rtk_launch others[RTK_MAX_PLATFORMS];
    rtk_reproduce_options options;
    rtk_scratch scratch;
    rtk_replay replay;
    rtk_reproduction match;
    rtk_pins plain;
    rtk_bisection bisection;
    rtk_finding *finding;
    rtk_run_report failure;
    rtk_error error;
} matching;

static bool is_needed(const matching *work, rtk_variation variation)
{
    return work->match.is_found &&
           rtk_conditions_differ_in(&work->match.conditions, &work->options.base, variation);
}

/* A condition that is needed may be the lack of one that this machine has. */
static void put_needed(rtk_buffer *out, const matching *work, rtk_variation variation)
{
    if (work->match.conditions.is_varied[variation]) {
        rtk_put_condition(out, &work->match.conditions, variation);
    } else {
        rtk_put_format(out, "%s as pinned", rtk_variation_name(variation));
    }
}

static const char *matching_platform(const matching *work)
{
    const rtk_launch *program = &work->match.pins.program;
    return work->match.is_found && work->arguments->platforms.count > 0 ? program->name : NULL;
}

static void put_outcome(rtk_buffer *out, const matching *work)
{
    const rtk_reproduction *match = &work->match;
    if (work->replay.finding.result != RTK_DIVERGED) {
        rtk_put_string(out, "This machine reproduces the log as it is.");
        return;
    }
    if (match->is_unstable) {
        rtk_put_string(out, "No condition can reproduce the log: two pinned runs differ already.");
        return;
    }
    rtk_put_format(out, "%s the log",
                   match->is_found ? "This machine reproduces"
                                   : "No condition that was tried reproduces");
    const char *separator = " with ";
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
        if (is_needed(work, each)) {
            rtk_put_string(out, separator);
            put_needed(out, work, each);
            separator = " and ";
        }
    }
    if (matching_platform(work) != NULL) {
        rtk_put_format(out, " on platform %s", matching_platform(work));
    } else if (match->is_found && *separator == ' ' && separator[1] == 'w') {
        rtk_put_string(out, " once everything is pinned");
    }
    rtk_put_format(out, ", after %" PRIu32 " run%s.", match->runs, rtk_plural(match->runs));
}

static void add_notes(matching *work)
{
    const rtk_reproduction *match = &work->match;
    rtk_buffer tried = {0};
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT && !match->is_found; each++) {
        if (match->was_tried[each]) {
            rtk_put_format(&tried, "%s%s", tried.size > 0 ? ", " : "", rtk_variation_name(each));
        } else if (match->obstacles[each] != NULL) {
            rtk_finding_note(work->finding, "%s was not tried: %s", rtk_variation_name(each),
                             match->obstacles[each]);
        }
    }
    if (tried.size > 0) {
        rtk_finding_note(work->finding, "ruled out, in the values that were tried: %s",
                         rtk_buffer_string(&tried));
    }
    if (!match->is_found && match->first_bad_frame > work->replay.finding.first.frame) {
        tried.size = 0;
        rtk_put_pinned_command(&tried, &match->pins, &match->conditions);
        rtk_finding_note(work->finding, "`%s` agrees with the log until frame %" PRId64,
                         rtk_buffer_string(&tried), match->first_bad_frame);
    }
    rtk_buffer_free(&tried);
}

static void note_other_facts(matching *work, const rtk_header *theirs, const rtk_header *ours)
{
    for (rtk_fact fact = RTK_FACT_CPU_VENDOR; fact <= RTK_FACT_LIBRARIES; fact++) {
        if (*theirs->facts[fact] != '\0' && strcmp(theirs->facts[fact], ours->facts[fact]) != 0) {
            rtk_finding_note(&work->replay.finding, "%s: the log has %s, and this machine %s",
                             rtk_fact_label(fact), theirs->facts[fact], ours->facts[fact]);
        }
    }
}

static bool replay_plainly(matching *work, const rtk_opened_log *log)
{
    const rtk_hunt_options *hunt = &work->options.hunt;
    const rtk_replay_options options = {.log = {hunt->log, hunt->log_name},
                                        .launch = hunt->program,
                                        .compare = hunt->compare,
                                        .control.timeout_seconds = hunt->timeout_seconds};
    if (!rtk_replay_log(&options, &work->scratch, &work->replay, &work->error)) {
        work->failure = work->replay.run;
        return false;
    }
    if (work->replay.finding.result == RTK_REPLAYED) {
        return RTK_FAIL(&work->error, RETICK_ERROR_MISUSE, "%s has no checksums to match",
                        log->name);
    }
    rtk_log *own = rtk_log_open(work->replay.run_log.text, &work->error);
    if (own != NULL) {
        const rtk_header *ours = &rtk_log_describe(own)->header;
        rtk_conditions_of_machine(&work->options.base, ours->facts);
        note_other_facts(work, &rtk_log_describe(log->log)->header, ours);
        rtk_remark_on_build(log->log, work->replay.run_log.text, &work->replay.finding);
    }
    rtk_log_close(own);
    work->finding = &work->replay.finding;
    return own != NULL;
}

/* The left side is this machine: pinned, unless the pins are what made the difference. */
static bool bisect_match(matching *work)
{
    rtk_reproduction *match = &work->match;
    bool differs = match->pins.program.command != work->options.hunt.program->command;
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
        differs |= is_needed(work, each);
    }
    work->plain = match->pins;
    work->plain.program = *work->options.hunt.program;
    const rtk_conditioned_side sides[RTK_SIDES] = {
        {&work->plain, differs || match->is_unstable ? &work->options.base : NULL},
        {&match->pins, match->is_found ? &match->conditions : &work->options.base}};
    if (!rtk_bisect_conditions(&work->options.hunt, sides, &work->bisection, &work->error)) {
        work->failure = work->bisection.failure;
        return false;
    }
    if (work->bisection.finding.result == RTK_DIVERGED) {
        work->finding = &work->bisection.finding;
    }
    return true;
}

static bool search(matching *work, const rtk_opened_log *log)
{
    if (work->arguments->platforms.count > 0) {
        rtk_arguments platforms_alone = *work->arguments;
        platforms_alone.program = NULL;
        if (!rtk_platforms_read(&work->platforms, &platforms_alone, &work->error)) {
            return false;
        }
    }
    for (size_t i = 0; i < work->platforms.count; i++) {
        if (work->options.hunt.program == NULL) {
            work->options.hunt.program = &work->platforms.items[i].launch;
        } else {
            work->others[work->options.other_count++] = work->platforms.items[i].launch;
        }
    }
    work->options.other_programs = work->others;
    if (!rtk_experiments_check(work->options.hunt.only, work->options.hunt.only_count,
                               &work->error) ||
        !replay_plainly(work, log)) {
        return false;
    }
    if (work->finding->result != RTK_DIVERGED) {
        return true;
    }
    if (!rtk_reproduce(&work->options, &work->match, &work->error)) {
        work->failure = work->match.failure;
        return false;
    }
    const bool ok = !(work->match.is_found || work->match.is_unstable) || bisect_match(work);
    add_notes(work);
    return ok;
}

static json_t *match_json(const matching *work, const char *outcome)
{
    json_t *document = rtk_finding_json(work->finding);
    json_t *match = json_object();
    json_t *conditions = json_array();
    json_t *ruled_out = json_array();
    const char *first = NULL;
    for (rtk_variation each = RTK_VARY_NOTHING; each < RTK_VARY_COUNT; each++) {
        if (is_needed(work, each)) {
            rtk_buffer word = {0};
            put_needed(&word, work, each);
            rtk_json_add(conditions, rtk_json_text(rtk_buffer_string(&word)));
            rtk_buffer_free(&word);
            first = first != NULL ? first : rtk_variation_name(each);
        } else if (work->match.was_tried[each] && !work->match.is_found) {
            rtk_json_add(ruled_out, rtk_json_text(rtk_variation_name(each)));
        }
    }
    rtk_json_set(match, "found",
                 json_boolean(work->match.is_found || work->replay.finding.result != RTK_DIVERGED));
    rtk_json_set(match, "conditions", conditions);
    rtk_json_set(match, "platform", rtk_json_text(matching_platform(work)));
    rtk_json_set(match, "ruled_out", ruled_out);
    rtk_json_set(match, "runs", rtk_json_unsigned(work->match.runs));
    rtk_json_set(match, "text", rtk_json_text(outcome));
    rtk_json_set(document, "experiment", rtk_json_text(first));
    rtk_json_set(document, "match", match);
    return document;
}

static int show(const matching *work)
{
    const rtk_arguments *arguments = work->arguments;
    rtk_buffer outcome = {0};
    put_outcome(&outcome, work);
    rtk_print_warnings(work->finding);
    if (arguments->json) {
        rtk_print_json(match_json(work, rtk_buffer_string(&outcome)));
    } else {
        rtk_print_wrapped(0, rtk_buffer_string(&outcome));
        rtk_end_line();
        rtk_print_finding(arguments, work->finding, RTK_TEXT_WHOLE);
    }
    int code = rtk_finding_exit(work->finding);
    if (arguments->html != NULL) {
        rtk_buffer page = {0};
        rtk_put_html_start(&page, "retick hunt --match");
        rtk_put_html_element(&page, "p", rtk_buffer_string(&outcome));
        rtk_put_finding_html(&page, work->finding);
        rtk_put_html_end(&page);
        code = rtk_write_html(arguments, &page, code);
    }
    rtk_buffer_free(&outcome);
    return code;
}

int rtk_hunt_for_match(const rtk_arguments *arguments, const rtk_opened_log *log,
                       const rtk_hunt_options *hunt)
{
    matching *work = rtk_allocate(NULL, sizeof *work);
    if (work == NULL) {
        return rtk_complain("out of memory");
    }
    work->arguments = arguments;
    work->options.hunt = *hunt;
    const int code = search(work, log) ? show(work) : rtk_run_trouble(&work->error, &work->failure);
    rtk_bisection_free(&work->bisection);
    rtk_reproduction_free(&work->match);
    rtk_finding_free(&work->replay.finding);
    rtk_scratch_close(&work->scratch);
    rtk_release(NULL, work);
    return code;
}
