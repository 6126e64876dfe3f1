/* How often bisect names the root of a desync. A trial changes one executed line of a real program
 * at random, and bisects the two builds. docs/performance.md has the method and the variables. */
#include "tests/bench/measure.h"
#include "tests/bench/roots/score.h"
#include "tests/bench/roots/shell.h"
#include "tests/bench/roots/trial.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MAX_TRIALS = 999, MAX_SEED = 999999999, MAX_PLAIN_RUNS_A_SEARCH = 10 };

/* The targets are percentages. */
typedef struct mode {
    const char *compiler;
    const char *title;
    double right_function;
    double exact_line;
    double sure;
    double sure_and_wrong;
} mode;

static const mode modes[] = {
    {"gcc", "one compiler", 98, 90, 70, 1},
    {"clang", "gcc against clang", 90, 70, 40, 2},
};

static const char *const programs[] = {"sim", "chipmunk", "box2d", "doom"};

typedef struct tally {
    size_t trials;
    size_t right_function;
    size_t exact_line;
    size_t sure;
    size_t sure_and_wrong;
    size_t shown;
    size_t unanswered;
    double seconds[MAX_TRIALS];
    double costs[MAX_TRIALS];
    size_t cost_count;
} tally;

static const char *setting(const char *name, const char *fallback)
{
    const char *value = getenv(text_of("RETICK_BENCH_ROOTS_%s", name).text);
    return value != NULL && value[0] != '\0' ? value : fallback;
}

static uint32_t number_setting(const char *name, const char *fallback, uint32_t most)
{
    char *end = NULL;
    const unsigned long number = strtoul(setting(name, fallback), &end, 10);
    if (*end != '\0' || number < 1 || number > most) {
        bench_fail(text_of("RETICK_BENCH_ROOTS_%s takes a number from 1 to %u", name, most).text);
    }
    return (uint32_t)number;
}

/* The paths go into shell commands, between quotes. */
static rtk_path absolute_path(const char *path)
{
    rtk_path absolute;
    rtk_error error;
    if (!rtk_path_absolute(&absolute, path, &error)) {
        bench_fail(error.message);
    }
    if (strpbrk(absolute.text, "'\"$`\\") != NULL) {
        bench_fail(text_of("%s has a quote, a dollar sign or a backslash in it", path).text);
    }
    return absolute;
}

static void count(tally *sum, trial_score score)
{
    sum->seconds[sum->trials++] = score.seconds;
    sum->right_function += score.right_function;
    sum->exact_line += score.exact_line;
    sum->sure += score.sure;
    sum->sure_and_wrong += score.sure && !score.exact_line;
    sum->shown += score.shown;
    sum->unanswered += !score.answered;
}

static void print_share(const char *what, size_t part, size_t trials, bench_goal goal,
                        double target)
{
    bench_figure(text_of("%s: %zu", what, part).text, 100.0 * (double)part / (double)trials, "%",
                 goal, target);
}

static void print_tally(tally *sum, const char *program, const mode *tried)
{
    const size_t trials = sum->trials;
    bench_heading(text_of("roots of %zu changes to %s, %s", trials, program, tried->title).text);
    print_share("right function", sum->right_function, trials, BENCH_AT_LEAST,
                tried->right_function);
    print_share("exact line", sum->exact_line, trials, BENCH_AT_LEAST, tried->exact_line);
    print_share("sure", sum->sure, trials, BENCH_AT_LEAST, tried->sure);
    print_share("sure and wrong", sum->sure_and_wrong, trials, BENCH_AT_MOST,
                tried->sure_and_wrong);
    print_share("the line is the root or on the chain", sum->shown, trials, BENCH_NO_TARGET, 0);
    print_share("no answer", sum->unanswered, trials, BENCH_NO_TARGET, 0);
    bench_figure("median bisect", bench_percentile(sum->seconds, trials, 0.5), "s", BENCH_NO_TARGET,
                 0);
    bench_figure("worst bisect", bench_percentile(sum->seconds, trials, 1), "s", BENCH_NO_TARGET,
                 0);
    if (sum->cost_count > 0) {
        bench_figure("median search, in plain runs to the frame",
                     bench_percentile(sum->costs, sum->cost_count, 0.5), "runs", BENCH_AT_MOST,
                     MAX_PLAIN_RUNS_A_SEARCH);
    }
}

static void measure(const trial_series *series, const mode *tried, FILE *table)
{
    const uint32_t trials = number_setting("COUNT", "100", MAX_TRIALS);
    const bool times_search = strcmp(series->program, "doom") == 0;
    tally sum = {0};
    trial_series_prepare(series);
    for (uint32_t number = 1; number <= trials; number++) {
        const rtk_path folder = trial_prepare(series, number);
        if (table == NULL) {
            continue;
        }
        const trial_score score = score_trial(folder.text, table);
        count(&sum, score);
        const double cost =
            times_search ? score_search_cost(folder.text, score.seconds) : (double)NAN;
        sum.costs[sum.cost_count] = cost;
        sum.cost_count += isnan(cost) ? 0U : 1U;
    }
    if (table != NULL) {
        print_tally(&sum, series->program, tried);
    }
}

int main(int argc, char **argv)
{
    const rtk_path build = absolute_path(argc > 1 ? argv[1] : "build");
    const rtk_path cache = absolute_path(setting("CACHE", text_of("%s/roots", build.text).text));
    const rtk_path retick = absolute_path(setting("RETICK", text_of("%s/retick", build.text).text));
    const rtk_path table_path =
        absolute_path(setting("TSV", text_of("%s/roots.tsv", build.text).text));
    setenv("RETICK", retick.text, 1);
    FILE *table = setting("PREPARE_ONLY", NULL) == NULL ? open_file(table_path.text, "w") : NULL;
    if (table != NULL) {
        score_print_heading(table);
    }
    size_t measured = 0;
    for (size_t p = 0; p < sizeof programs / sizeof programs[0]; p++) {
        for (size_t m = 0; m < sizeof modes / sizeof modes[0]; m++) {
            const trial_series series = {cache.text, build.text, programs[p], modes[m].compiler,
                                         number_setting("SEED", "1", MAX_SEED)};
            if (strstr(setting("PROGRAMS", series.program), series.program) != NULL &&
                strstr(setting("MODES", series.compiler), series.compiler) != NULL) {
                measure(&series, &modes[m], table);
                measured++;
            }
        }
    }
    if (measured == 0) {
        bench_fail("the programs are sim, chipmunk, box2d and doom, and the modes gcc and clang");
    }
    if (table != NULL) {
        close_file(table);
        printf("\nEach trial is a row of %s\n", table_path.text);
    }
    return 0;
}
