/* Every form lists the failures by kind, so that a crash which all sides share is never taken for
 * a desync. */
#include "cli/soak_report.h"

#include "cli/finding.h"
#include "cli/running.h"
#include "diff/finding/html.h"
#include "diff/finding/markdown.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { PHRASE_SIZE = 96, FAILURE_KINDS = RTK_FAILURE_SHARED_CRASH + 1 };

static const char *const headings[FAILURE_KINDS] = {
    [RTK_FAILURE_DESYNC] = "Desyncs",
    [RTK_FAILURE_LONE_CRASH] = "Crashes of one side",
    [RTK_FAILURE_SHARED_CRASH] = "Crashes that all sides share"};

static const struct {
    const char *name;
    const char *phrase;
} sizes[] = {[RTK_FAILURE_MINIMAL] = {"minimal", "no single input can go"},
             [RTK_FAILURE_SHORTENED] = {"shortened", "`retick minimize` may cut more"},
             [RTK_FAILURE_UNREPEATED] = {"unrepeated", "it did not happen again"}};

/* ---- Words ---- */

static const rtk_soak_side *side_of(const rtk_soak_options *options,
                                    const rtk_soak_failure *failure, rtk_side side)
{
    return &options->sides[failure->signs.sides[side]];
}

static void put_crash(rtk_buffer *out, const rtk_fault *fault)
{
    char signal[PHRASE_SIZE];
    if (fault->hangs) {
        rtk_put_string(out, "hangs");
    } else if (fault->exit.signal != 0) {
        rtk_signal_describe(fault->exit.signal, signal, sizeof signal);
        rtk_put_format(out, "crashes (%s)", signal);
    } else {
        rtk_put_format(out, "exits with status %d", fault->exit.status);
    }
}

void rtk_put_soak_failure(rtk_buffer *out, const rtk_soak_options *options,
                          const rtk_soak_failure *failure)
{
    const rtk_failure_signs *signs = &failure->signs;
    const rtk_fault *fault = &signs->fault;
    const char *left = side_of(options, failure, RTK_LEFT)->launch.name;
    const char *right = side_of(options, failure, RTK_RIGHT)->launch.name;
    if (signs->kind == RTK_FAILURE_DESYNC) {
        const bool is_unstable = signs->sides[RTK_LEFT] == signs->sides[RTK_RIGHT];
        rtk_put_format(out, "%s differs from %s", right, is_unstable ? "itself" : left);
    } else {
        rtk_put_format(out, "%s ", signs->kind == RTK_FAILURE_LONE_CRASH ? right : "every side");
        put_crash(out, fault);
    }
    rtk_put_format(out, " at frame %" PRId64, signs->frame);
    if (signs->kind == RTK_FAILURE_LONE_CRASH) {
        rtk_put_format(out, ", and %s goes on", left);
    } else if (fault->kind == RTK_FAULT_FIELD) {
        rtk_put_format(out, ", in %s.%s", fault->table, fault->field);
    } else if (fault->kind == RTK_FAULT_ROWS) {
        rtk_put_format(out, ", in the rows of %s", fault->table);
    } else if (fault->kind == RTK_FAULT_TRACES) {
        rtk_put_string(out, ", in its traces");
    } else if (fault->kind == RTK_FAULT_FRAMES) {
        rtk_put_string(out, ", which it does not play");
    }
}

static void put_matches(rtk_buffer *out, uint64_t count, const char *adjective)
{
    rtk_put_format(out, "%" PRIu64 " %smatch%s", count, adjective, count == 1 ? "" : "es");
}

static void put_extent(rtk_buffer *out, const rtk_soak_failure *failure)
{
    rtk_put_format(out, "%" PRIu64 " input%s in %" PRIu64 " frame%s; %s. Seen in ",
                   failure->input_count, rtk_plural(failure->input_count), failure->frame_count,
                   rtk_plural(failure->frame_count), sizes[failure->size].phrase);
    put_matches(out, failure->match_count, "");
    rtk_put_format(out, "; made from %s.", failure->source);
}

static void put_option(rtk_buffer *out, const char *name, const char *value)
{
    rtk_put_format(out, " %s ", name);
    rtk_put_escaped(out, rtk_span_of(value), RTK_ESCAPE_SHELL);
}

/* The command that shows the failure again. */
static void put_command(rtk_buffer *out, const rtk_soak_report *report,
                        const rtk_soak_failure *failure)
{
    const rtk_soak_options *options = report->options;
    const char *right = side_of(options, failure, RTK_RIGHT)->command;
    const bool is_desync = failure->signs.kind == RTK_FAILURE_DESYNC;
    rtk_put_string(out, "retick");
    put_option(out, is_desync ? "bisect" : "verify", failure->log.text);
    if (is_desync) {
        put_option(out, "--left", side_of(options, failure, RTK_LEFT)->command);
        put_option(out, "--right", right);
    } else {
        rtk_put_string(out, " --platform crashing=");
        rtk_put_escaped(out, rtk_span_of(right), RTK_ESCAPE_SHELL);
    }
    rtk_put_given_options(out, report->arguments, RTK_CARRIED_OPTIONS);
    if (failure->signs.fault.hangs) {
        rtk_put_format(out, " --timeout %g", failure->timeout_seconds);
    }
}

static void put_totals(rtk_buffer *out, const rtk_soak_report *report)
{
    const rtk_soak *soak = report->soak;
    const size_t count = soak->failures.count;
    if (count == 0) {
        rtk_put_string(out, "No failure in ");
    } else {
        rtk_put_format(out, "%zu failure%s in ", count, rtk_plural(count));
    }
    put_matches(out, soak->new_matches, "new ");
    rtk_put_format(out,
                   " and %" PRIu64 " of the corpus: %" PRIu64
                   " frames on %zu sides in %.0f s, with "
                   "--seed %s. %" PRIu64 " reached new states.",
                   soak->corpus_matches, soak->frames, report->options->side_count, soak->seconds,
                   report->seed, soak->novel);
    if (soak->uncompared > 0) {
        rtk_put_format(out, " %" PRIu64 " could not be compared.", soak->uncompared);
    }
    if (soak->unexamined > 0) {
        rtk_put_format(out, " %" PRIu64 " more failed like those above, and were not minimised.",
                       soak->unexamined);
    }
}

/* The three sentences of a failure. */
typedef struct failure_words {
    rtk_buffer what;
    rtk_buffer extent;
    rtk_buffer command;
} failure_words;

static failure_words words_of(const rtk_soak_report *report, const rtk_soak_failure *failure)
{
    failure_words words = {0};
    rtk_put_format(&words.what, "%s: ", failure->log.text);
    rtk_put_soak_failure(&words.what, report->options, failure);
    put_extent(&words.extent, failure);
    put_command(&words.command, report, failure);
    return words;
}

static void free_words(failure_words *words)
{
    rtk_buffer_free(&words->what);
    rtk_buffer_free(&words->extent);
    rtk_buffer_free(&words->command);
}

static bool has_finding(const rtk_soak_failure *failure)
{
    return failure->finding.result == RTK_DIVERGED;
}

static bool starts_kind(const rtk_soak *soak, size_t index)
{
    return index == 0 ||
           soak->failures.items[index - 1]->signs.kind != soak->failures.items[index]->signs.kind;
}

/* ---- Text and Markdown ---- */

static void print_paragraph(const rtk_arguments *arguments, const char *text)
{
    if (!arguments->markdown) {
        rtk_print_wrapped(0, text);
        return;
    }
    rtk_buffer escaped = {0};
    rtk_put_escaped(&escaped, rtk_span_of(text), RTK_ESCAPE_MARKDOWN);
    rtk_put_string(&escaped, "\n\n");
    rtk_print_buffer(&escaped);
    rtk_buffer_free(&escaped);
}

/* Indented lines are code in Markdown too. */
static void print_code(const rtk_arguments *arguments, const char *margin, const char *lines)
{
    while (*lines != '\0') {
        const size_t length = strcspn(lines, "\n");
        rtk_print_line("    %s%.*s", margin, (int)length, lines);
        lines += length + (lines[length] == '\n' ? 1 : 0);
    }
    if (arguments->markdown) {
        rtk_end_line();
    }
}

static void print_failure(const rtk_soak_report *report, const rtk_soak_failure *failure)
{
    const rtk_arguments *arguments = report->arguments;
    failure_words words = words_of(report, failure);
    if (arguments->markdown) {
        print_paragraph(arguments, rtk_buffer_string(&words.what));
    } else {
        rtk_print(RTK_RED, "%s", rtk_buffer_string(&words.what));
        rtk_end_line();
    }
    print_paragraph(arguments, rtk_buffer_string(&words.extent));
    print_code(arguments, "", rtk_buffer_string(&words.command));
    if (has_finding(failure)) {
        rtk_print_finding(arguments, &failure->finding,
                          RTK_TEXT_DIFFERENCES | RTK_TEXT_ROOT | RTK_TEXT_REST);
    } else if (failure->output != NULL && failure->output[0] != '\0') {
        print_paragraph(arguments, "The end of its output:");
        print_code(arguments, "| ", failure->output);
    }
    rtk_end_line();
    free_words(&words);
}

static void print_text(const rtk_soak_report *report)
{
    const rtk_soak *soak = report->soak;
    for (size_t i = 0; i < soak->failures.count; i++) {
        const rtk_soak_failure *failure = soak->failures.items[i];
        if (starts_kind(soak, i)) {
            rtk_print(RTK_BOLD, "%s%s", report->arguments->markdown ? "## " : "",
                      headings[failure->signs.kind]);
            rtk_end_line();
            rtk_end_line();
        }
        print_failure(report, failure);
    }
    rtk_buffer totals = {0};
    put_totals(&totals, report);
    print_paragraph(report->arguments, rtk_buffer_string(&totals));
    rtk_buffer_free(&totals);
    for (size_t i = 0; i < soak->trouble.notes.count; i++) {
        print_paragraph(report->arguments, soak->trouble.notes.items[i]);
    }
}

/* ---- HTML ---- */

static void put_sentences(rtk_buffer *page, const rtk_sentences *sentences)
{
    for (size_t i = 0; i < sentences->count; i++) {
        rtk_put_html_element(page, "p", sentences->items[i]);
    }
}

static int write_html(const rtk_soak_report *report, int code)
{
    const rtk_soak *soak = report->soak;
    rtk_buffer page = {0};
    rtk_buffer totals = {0};
    put_totals(&totals, report);
    rtk_put_html_start(&page, "retick soak");
    rtk_put_html_element(&page, "p", rtk_buffer_string(&totals));
    put_sentences(&page, &soak->trouble.warnings);
    put_sentences(&page, &soak->trouble.notes);
    for (size_t i = 0; i < soak->failures.count; i++) {
        const rtk_soak_failure *failure = soak->failures.items[i];
        failure_words words = words_of(report, failure);
        if (starts_kind(soak, i)) {
            rtk_put_html_element(&page, "h2", headings[failure->signs.kind]);
        }
        rtk_put_html_element(&page, "h3", rtk_buffer_string(&words.what));
        rtk_put_html_element(&page, "p", rtk_buffer_string(&words.extent));
        rtk_put_html_element(&page, "pre", rtk_buffer_string(&words.command));
        if (has_finding(failure)) {
            rtk_put_finding_html(&page, &failure->finding);
        }
        free_words(&words);
    }
    rtk_put_html_end(&page);
    rtk_buffer_free(&totals);
    return rtk_write_html(report->arguments, &page, code);
}

/* ---- JSON ---- */

static json_t *text_or_null(const char *text)
{
    return rtk_json_text(text[0] != '\0' ? text : NULL);
}

static json_t *failure_json(const rtk_soak_report *report, const rtk_soak_failure *failure)
{
    const rtk_soak_options *options = report->options;
    const rtk_failure_signs *signs = &failure->signs;
    json_t *sides = json_array();
    for (rtk_side side = RTK_LEFT; signs->kind != RTK_FAILURE_SHARED_CRASH && side <= RTK_RIGHT;
         side++) {
        rtk_json_add(sides, rtk_json_text(side_of(options, failure, side)->launch.name));
    }
    rtk_buffer text = {0};
    json_t *object = json_object();
    rtk_json_set(object, "kind", rtk_json_text(rtk_failure_kind_name(signs->kind)));
    rtk_json_set(object, "log", rtk_json_text(failure->log.text));
    rtk_put_soak_failure(&text, options, failure);
    rtk_json_set(object, "text", rtk_json_text(rtk_buffer_string(&text)));
    rtk_json_set(object, "sides", sides);
    rtk_json_set(object, "fault", rtk_json_text(rtk_fault_name(signs->fault.kind)));
    rtk_json_set(object, "table", text_or_null(signs->fault.table));
    rtk_json_set(object, "field", text_or_null(signs->fault.field));
    rtk_json_set(object, "frame", rtk_json_frame(signs->frame));
    rtk_json_set(object, "size", rtk_json_text(sizes[failure->size].name));
    rtk_json_set(object, "level", rtk_json_text(failure->has_checksums ? "checksums" : "inputs"));
    rtk_json_set(object, "inputs", rtk_json_unsigned(failure->input_count));
    rtk_json_set(object, "frames", rtk_json_unsigned(failure->frame_count));
    rtk_json_set(object, "matches", rtk_json_unsigned(failure->match_count));
    rtk_json_set(object, "source", rtk_json_text(failure->source));
    text.size = 0;
    put_command(&text, report, failure);
    rtk_json_set(object, "command", rtk_json_text(rtk_buffer_string(&text)));
    rtk_json_set(object, "output", rtk_json_text(failure->output));
    rtk_json_set(object, "finding",
                 has_finding(failure) ? rtk_finding_json(&failure->finding) : json_null());
    rtk_buffer_free(&text);
    return object;
}

static void print_json(const rtk_soak_report *report)
{
    static const char *const results[] = {[RTK_VERDICT_SAME] = "identical",
                                          [RTK_VERDICT_DIFFERENT] = "diverged",
                                          [RTK_VERDICT_INCONCLUSIVE] = "trouble"};
    const rtk_soak *soak = report->soak;
    json_t *sides = json_array();
    json_t *failures = json_array();
    for (size_t i = 0; i < report->options->side_count; i++) {
        rtk_json_add(sides, rtk_json_text(report->options->sides[i].launch.name));
    }
    for (size_t i = 0; i < soak->failures.count; i++) {
        rtk_json_add(failures, failure_json(report, soak->failures.items[i]));
    }
    json_t *object = json_object();
    rtk_json_set(object, "result", rtk_json_text(results[soak->verdict]));
    rtk_json_set(object, "seed", rtk_json_text(report->seed));
    rtk_json_set(object, "sides", sides);
    rtk_json_set(object, "seconds", json_real(soak->seconds));
    rtk_json_set(object, "frames", rtk_json_unsigned(soak->frames));
    rtk_json_set(object, "corpus_matches", rtk_json_unsigned(soak->corpus_matches));
    rtk_json_set(object, "new_matches", rtk_json_unsigned(soak->new_matches));
    rtk_json_set(object, "novel", rtk_json_unsigned(soak->novel));
    rtk_json_set(object, "uncompared", rtk_json_unsigned(soak->uncompared));
    rtk_json_set(object, "unexamined", rtk_json_unsigned(soak->unexamined));
    rtk_json_set(object, "failures", failures);
    rtk_json_set(object, "warnings", rtk_json_sentences(&soak->trouble.warnings));
    rtk_json_set(object, "notes", rtk_json_sentences(&soak->trouble.notes));
    rtk_print_json(object);
}

int rtk_show_soak(const rtk_soak_report *report)
{
    const rtk_soak *soak = report->soak;
    rtk_print_warnings(&soak->trouble);
    if (report->arguments->json) {
        print_json(report);
    } else {
        print_text(report);
    }
    const int code = (int)soak->verdict;
    if (soak->verdict == RTK_VERDICT_INCONCLUSIVE) {
        rtk_complain("no desync was seen, but %s", soak->failures.count > 0
                                                       ? "the game crashes or hangs on every side"
                                                       : "not everything could be compared");
    }
    return report->arguments->html != NULL ? write_html(report, code) : code;
}
