/* retick soak: makes new matches from a corpus, and keeps those that fail. */
#include "cli/platforms.h"
#include "cli/print.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "cli/soak_report.h"
#include "record/base/hash.h"
#include "replay/soak/sides.h"
#include "support/os/temporary.h"
#include "support/os/workers.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <time.h>

enum { SECONDS_FOR_FAILURE = 60, SECONDS_BETWEEN_LINES = 30, LABEL_SIZE = 96, SEED_SIZE = 24 };

static const rtk_option options[] = {
    RTK_REPEATED(COMMAND, "platform", "NAME=COMMAND", platforms.items, platforms.count,
                 "play each match with this shell command line"),
    RTK_OPTION(REAL, "for", "SECONDS", duration, "make new matches for this long",
               .required = true),
    RTK_OUTPUT_OPTION("DIR", "the folder for the logs of failures"),
    RTK_OPTION(TEXT, "seed", "N", seed,
               "a number or any word that decides the matches; default: the time"),
    RTK_OPTION(TEXT, "shard", "I/N", shard, "play only the Ith of N shares of the matches, from 1"),
    RTK_OPTION(POSITIVE, "matches", "N", matches, "stop sooner, after this many new matches"),
    RTK_OPTION(POSITIVE, "jobs", "N", jobs, "matches at a time; default: the number of CPUs",
               .letter = 'j'),
    RTK_REPEATED(TEXT, "only", "EXPERIMENT", only.items, only.count,
                 "with one platform, use just these of hunt's experiments"),
    RTK_OPTION(REAL, "budget", "SECONDS", budget,
               "minimise each failure for this long; default 60, 0 for no limit",
               .otherwise = SECONDS_FOR_FAILURE),
    RTK_OPTION(REAL, "root-time", "SECONDS", root_time,
               "search this long for each root; default 60, 0 for no search",
               .otherwise = SECONDS_FOR_FAILURE),
    RTK_TIMEOUT_OPTION,
    RTK_ATTACH_OPTIONS,
    RTK_SOURCE_ROOT_OPTION,
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_JSON_OPTION,
    RTK_MARKDOWN_OPTION,
    RTK_HTML_OPTION,
};

typedef struct progress {
    const rtk_soak_options *options;
    rtk_progress bar;
    double line_seconds; /* when the last line was written */
} progress;

/* A CI job has no terminal for a bar, and is taken for dead if it is silent. */
static void show_progress(const rtk_soak *soak, const rtk_soak_failure *found, void *user)
{
    progress *shown = user;
    char label[LABEL_SIZE];
    if (found != NULL) {
        rtk_buffer text = {0};
        rtk_put_soak_failure(&text, shown->options, found);
        rtk_say("Found: %s", rtk_buffer_string(&text));
        rtk_buffer_free(&text);
    }
    snprintf(label, sizeof label, "%" PRIu64 " matches, %zu failure%s%s", soak->new_matches,
             soak->failures.count, rtk_plural(soak->failures.count),
             soak->is_examining ? "; minimising" : "");
    if (shown->bar.report != NULL) {
        shown->bar.report(shown->bar.user, label, (uint64_t)soak->seconds,
                          1 + (uint64_t)shown->options->seconds);
    } else if (soak->seconds > shown->line_seconds + SECONDS_BETWEEN_LINES) {
        shown->line_seconds = soak->seconds;
        rtk_say("After %.0f s: %s", soak->seconds, label);
    }
}

static bool read_options(rtk_soak_options *chosen, const rtk_arguments *arguments, const char *seed,
                         rtk_error *error)
{
    const double most_seconds = 1e9;
    const uint32_t jobs = arguments->jobs > 0 ? arguments->jobs : rtk_cpu_count();
    *chosen = (rtk_soak_options){.folder = arguments->output,
                                 .only = arguments->only.items,
                                 .only_count = arguments->only.count,
                                 .seconds = arguments->duration,
                                 .match_limit = arguments->matches,
                                 .seed = rtk_hash_bytes(seed, strlen(seed)),
                                 .shard = {1, 1},
                                 .jobs = jobs < RTK_MAX_JOBS ? jobs : RTK_MAX_JOBS,
                                 .compare = arguments->compare,
                                 .timeout_seconds = arguments->timeout,
                                 .budget_seconds = arguments->budget,
                                 .root_seconds = arguments->root_time,
                                 .source_root = arguments->source_root,
                                 .report = show_progress};
    chosen->compare.progress = (rtk_progress){0};
    if (chosen->seconds == 0 || chosen->seconds > most_seconds) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--for takes more than 0 seconds, up to %.0f",
                        most_seconds);
    }
    return arguments->shard == NULL || rtk_shard_parse(&chosen->shard, arguments->shard, error);
}

/* The folder is tried now, and not when the first failure is hours old. */
static bool prepare_folder(const char *folder, rtk_error *error)
{
    rtk_buffer path = {0};
    rtk_output trial = {0};
    rtk_put_format(&path, "%s/desync.rtk", folder);
    const bool is_ready = rtk_folder_make(folder, error) &&
                          rtk_output_open(&trial, rtk_buffer_string(&path), RTK_OUTPUT_LOG, error);
    rtk_output_close(&trial);
    rtk_buffer_free(&path);
    return is_ready;
}

static int soak_on(const rtk_arguments *arguments, rtk_soak_options *chosen,
                   const rtk_platform_list *platforms, const char *seed)
{
    progress shown = {.options = chosen, .bar = rtk_progress_bar()};
    rtk_soak soak;
    rtk_soak_sides sides;
    rtk_error error;
    chosen->user = &shown;
    rtk_soak_init(&soak);
    const bool ran =
        rtk_soak_sides_init(&sides, platforms->items, platforms->count, chosen, &soak, &error) &&
        rtk_soak_run(chosen, &soak, &error);
    int code = RTK_EXIT_TROUBLE;
    if (!ran) {
        rtk_run_trouble(&error, &soak.failure);
    }
    if (ran || soak.failures.count > 0) {
        code = rtk_show_soak(&(rtk_soak_report){arguments, chosen, &soak, seed});
    }
    rtk_soak_free(&soak);
    rtk_soak_sides_free(&sides);
    return code;
}

static int run(const rtk_arguments *arguments)
{
    char now[SEED_SIZE];
    snprintf(now, sizeof now, "%" PRId64, (int64_t)time(NULL));
    const char *seed = arguments->seed != NULL ? arguments->seed : now;
    rtk_platform_list platforms;
    rtk_soak_options chosen;
    rtk_paths logs = {0};
    rtk_paths skipped = {0};
    rtk_error error;
    const bool ready = rtk_platforms_read(&platforms, arguments, &error) &&
                       read_options(&chosen, arguments, seed, &error) &&
                       rtk_corpus_collect(&logs, &skipped, arguments->operands,
                                          arguments->operand_count, arguments->output, &error) &&
                       prepare_folder(arguments->output, &error);
    chosen.logs = logs.items;
    chosen.log_count = logs.count;
    rtk_interrupt_defer(true);
    const int code = ready ? soak_on(arguments, &chosen, &platforms, seed) : rtk_trouble(&error);
    rtk_paths_free(&logs);
    rtk_paths_free(&skipped);
    rtk_honour_interrupt();
    return code;
}

const rtk_command rtk_command_soak = {
    .name = "soak",
    .usage = "LOG|DIR... --for SECONDS -o DIR [-- PROGRAM...]",
    .summary = "play new matches made from a corpus, and keep those that fail",
    .description =
        "Makes new matches by splicing, reordering, repeating and changing the inputs and set-ups "
        "of the logs, within the values that they have, and prefers those that reach new states. "
        "Each is played on every platform; with only one, under the experiments of `retick hunt`.\n"
        "Each failure is minimised, merged with others of its cause, and left in DIR as a log that "
        "`retick verify` takes. The exit code is 1 if the sides differed, and 2 if they only "
        "crashed alike or could not be compared. Ctrl-C keeps what has been found.",
    .example = "retick soak baselines --platform gcc=out/gcc/game --platform clang=out/clang/game "
               "--for 600 -o found\n"
               "retick soak baselines --for 600 --seed 7 --shard 2/4 -o found -- ./game",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = RTK_ANY_NUMBER,
    .program = RTK_PROGRAM_OPTIONAL,
    .run = run,
};
