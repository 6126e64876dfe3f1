#include "tests/bench/roots/score.h"

#include "tests/bench/measure.h"
#include "tests/bench/roots/shell.h"

#include <jansson.h>
#include <math.h>
#include <string.h>

enum { PLAIN_RUNS = 3 };

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static long long number_at(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

static const json_t *innermost_call(const json_t *step)
{
    return json_array_get(json_object_get(step, "stack"), 0);
}

/* Whether `ending` is all of `text`, or all that follows one of the `separators`. */
static bool ends_with(const char *text, const char *ending, const char *separators)
{
    const size_t length = strlen(text);
    const size_t tail = strlen(ending);
    return tail > 0 && tail <= length && strcmp(text + length - tail, ending) == 0 &&
           (tail == length || strchr(separators, text[length - tail - 1]) != NULL);
}

static bool is_within(const json_t *call, const json_t *truth, const char *range_key)
{
    const json_t *range = json_object_get(truth, range_key);
    const long long line = number_at(call, "line");
    return ends_with(text_at(call, "file"), text_at(truth, "file"), "/") &&
           json_integer_value(json_array_get(range, 0)) <= line &&
           line <= json_integer_value(json_array_get(range, 1));
}

/* The name may lack its class. A line, if there is one, tells overloads apart. */
static bool is_in_function(const json_t *call, const json_t *truth)
{
    const char *named = text_at(call, "function");
    const rtk_path name = text_of("%.*s", (int)strcspn(named, "("), named);
    return ends_with(text_at(truth, "function"), name.text, ":") &&
           (number_at(call, "line") == 0 || is_within(call, truth, "function_lines"));
}

static trial_score judge(const json_t *finding, const json_t *truth)
{
    const json_t *root = json_object_get(finding, "root");
    const json_t *chain = json_object_get(finding, "chain");
    trial_score score = {
        .answered = json_is_object(root),
        .right_function = is_in_function(innermost_call(root), truth),
        .exact_line = is_within(innermost_call(root), truth, "statement_lines"),
        .sure = json_is_true(json_object_get(root, "sure")),
    };
    score.shown = score.exact_line;
    for (size_t i = 0; i < json_array_size(chain); i++) {
        score.shown |=
            is_within(innermost_call(json_array_get(chain, i)), truth, "statement_lines");
    }
    return score;
}

static const char *verdict_of(trial_score score)
{
    if (!score.answered) {
        return "none";
    }
    if (score.exact_line) {
        return "exact";
    }
    return score.right_function ? "function" : "wrong";
}

static void print_cell(FILE *table, const char *text, char end)
{
    for (; *text != '\0'; text++) {
        fputc(strchr("\t\r\n", *text) != NULL ? ' ' : *text, table);
    }
    fputc(end, table);
}

void score_print_heading(FILE *table)
{
    fputs("trial\tverdict\tsure\tshown\tseconds\tframe\tchange\tfile\tline\tfunction\tfrom\tto\t"
          "root_kind\troot_file\troot_line\troot_function\ttext\n",
          table);
}

static void print_row(FILE *table, const char *folder, trial_score score, const json_t *finding,
                      const json_t *truth)
{
    const json_t *root = json_object_get(finding, "root");
    const json_t *call = innermost_call(root);
    const char *reason = text_at(finding, "no_root_reason");
    fprintf(table, "%s\t%s\t%d\t%d\t%.3f\t%lld\t%s\t%s\t%lld\t%s\t", folder, verdict_of(score),
            score.sure, score.shown, score.seconds, number_at(truth, "frame"),
            text_at(truth, "kind"), text_at(truth, "file"), number_at(truth, "line"),
            text_at(truth, "function"));
    print_cell(table, text_at(truth, "from"), '\t');
    fprintf(table, "%s\t%s\t%s\t%lld\t%s\t", text_at(truth, "to"), text_at(root, "kind"),
            text_at(call, "file"), number_at(call, "line"), text_at(call, "function"));
    if (reason[0] == '\0' && json_object_get(finding, "first") == NULL) {
        reason = "bisect failed: see finding.json and errors.txt";
    }
    print_cell(table, score.answered ? text_at(root, "text") : reason, '\n');
    fflush(table);
}

static json_t *load_truth(const char *folder)
{
    json_t *truth = json_load_file(text_of("%s/truth.json", folder).text, 0, NULL);
    if (truth == NULL) {
        bench_fail(text_of("%s/truth.json is damaged", folder).text);
    }
    return truth;
}

/* NAN unless the command exits with `status`. */
static double time_command(const char *command, int status)
{
    const double start = bench_wall_seconds();
    return run_shell(command) == status ? bench_wall_seconds() - start : (double)NAN;
}

trial_score score_trial(const char *folder, FILE *table)
{
    const rtk_path path = text_of("%s/finding.json", folder);
    const double start = bench_wall_seconds();
    run_shell(
        text_of("'%s/command' --json >'%s' 2>'%s/errors.txt'", folder, path.text, folder).text);
    const double seconds = bench_wall_seconds() - start;
    json_t *finding = json_load_file(path.text, 0, NULL);
    json_t *truth = load_truth(folder);
    trial_score score = judge(finding, truth);
    score.seconds = seconds;
    print_row(table, folder, score, finding, truth);
    json_decref(truth);
    json_decref(finding);
    return score;
}

double score_search_cost(const char *folder, double bisect_seconds)
{
    json_t *truth = load_truth(folder);
    const rtk_path plain_run =
        text_of("RETICK_STOP_AFTER=%lld exec '%s/../../left/game' %s >/dev/null",
                number_at(truth, "frame"), folder, text_at(truth, "scene"));
    json_decref(truth);
    double plain[PLAIN_RUNS];
    for (size_t i = 0; i < PLAIN_RUNS; i++) {
        plain[i] = time_command(plain_run.text, 0);
    }
    const double without_search =
        time_command(text_of("'%s/command' --json --root-time 0 >/dev/null 2>&1", folder).text, 1);
    return (bisect_seconds - without_search) / bench_percentile(plain, PLAIN_RUNS, 0.5);
}
