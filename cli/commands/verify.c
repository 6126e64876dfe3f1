/* retick verify: replays a corpus of baselines, for CI. */
#include "cli/finding.h"
#include "cli/platforms.h"
#include "cli/print.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "cli/verify/report.h"
#include "replay/verify/corpus.h"
#include "support/os/output.h"
#include "support/os/workers.h"

#include <stdlib.h>

#define DEFAULT_KEEP "retick-failures"

/* GitHub refuses a summary of more than 1 MiB. */
enum { MAX_SUMMARY_BYTES = 900 << 10, RUNS_TO_AGREE = 2 };

static const rtk_option options[] = {
    RTK_REPEATED(COMMAND, "platform", "NAME=COMMAND", platforms.items, platforms.count,
                 "run each log with this shell command line, as a column of the grid"),
    RTK_OPTION(POSITIVE, "jobs", "N", jobs, "runs at a time; default: the number of CPUs",
               .letter = 'j'),
    RTK_OPTION(POSITIVE, "repeat", "N", repeats, "run each log this many times on each platform"),
    RTK_OPTION(TEXT, "shard", "I/N", shard, "take only the Ith of N shares of the corpus, from 1"),
    RTK_TIMEOUT_OPTION,
    RTK_ATTACH_OPTIONS,
    RTK_ROOT_TIME_OPTION,
    RTK_SOURCE_ROOT_OPTION,
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_FLAG("update", update, "renew the baselines from their inputs, if all runs agree"),
    RTK_OPTION(PATH, "keep", "DIR", keep,
               "keep the logs of failures there; default: " DEFAULT_KEEP),
    RTK_FLAG("no-keep", no_keep, "keep none"),
    RTK_OPTION(PATH, "junit", "FILE", junit, "write a JUnit report"),
    RTK_FLAG("github", github, "annotate and summarise, as it does under GitHub Actions"),
    RTK_FLAG("git-bisect", git_bisect, "exit as `git bisect run` needs: 125 for trouble"),
    RTK_JSON_OPTION,
    RTK_MARKDOWN_OPTION,
    RTK_HTML_OPTION,
};

/* Under `git bisect run` nothing is left in the work tree unless that is asked for. */
static const char *keep_folder(const rtk_arguments *arguments)
{
    const char *chosen = arguments->keep;
    if (arguments->no_keep) {
        return NULL;
    }
    return chosen != NULL || arguments->git_bisect ? chosen : DEFAULT_KEEP;
}

static bool read_corpus(rtk_paths *logs, rtk_paths *skipped, const rtk_arguments *arguments,
                        rtk_error *error)
{
    const char *share = arguments->shard;
    const char *keep = arguments->keep;
    rtk_shard shard = {1, 1};
    return (share == NULL || rtk_shard_parse(&shard, share, error)) &&
           rtk_corpus_collect(logs, skipped, arguments->operands, arguments->operand_count,
                              keep != NULL ? keep : DEFAULT_KEEP, error) &&
           rtk_shard_apply(shard, logs, error);
}

static bool read_options(rtk_verify_options *chosen, const rtk_arguments *arguments,
                         const rtk_platform_list *platforms, const rtk_paths *logs,
                         rtk_error *error)
{
    const bool update = arguments->update;
    const uint32_t least = update && platforms->count == 1 ? RUNS_TO_AGREE : 1;
    const uint32_t repeat = arguments->repeats;
    const uint32_t jobs = arguments->jobs > 0 ? arguments->jobs : rtk_cpu_count();
    if (repeat > RTK_MAX_REPEAT) {
        return RTK_FAIL(error, RETICK_ERROR_LIMIT, "--repeat is at most %d", RTK_MAX_REPEAT);
    }
    if (update && arguments->git_bisect) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--update does not go with --git-bisect");
    }
    *chosen = (rtk_verify_options){.logs = logs->items,
                                   .log_count = logs->count,
                                   .skipped = chosen->skipped,
                                   .platforms = platforms->items,
                                   .platform_count = platforms->count,
                                   .repeat = repeat > least ? repeat : least,
                                   .jobs = jobs < RTK_MAX_JOBS ? jobs : RTK_MAX_JOBS,
                                   .compare = arguments->compare,
                                   .timeout_seconds = arguments->timeout,
                                   .root_seconds = arguments->root_time,
                                   .source_root = arguments->source_root,
                                   .keep = keep_folder(arguments),
                                   .update = update,
                                   .progress = rtk_progress_bar()};
    return true;
}

static bool write_file(const char *path, const char *mode, const rtk_buffer *text, rtk_error *error)
{
    if (text->failed) {
        return RTK_FAIL_MEMORY(error);
    }
    FILE *file = rtk_file_open(path, mode, error);
    if (file == NULL) {
        return false;
    }
    const bool written = fwrite(text->data, 1, text->size, file) == text->size;
    return (fclose(file) == 0 && written) ||
           RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write the report", path);
}

/* The runner reads commands from both streams, so a document can have standard output alone. */
static void tell_github(const rtk_arguments *arguments, const rtk_verification *result)
{
    const char *actions = getenv("GITHUB_ACTIONS");
    const char *summary = getenv("GITHUB_STEP_SUMMARY");
    rtk_buffer text = {0};
    if (arguments->github || (actions != NULL && strcmp(actions, "true") == 0)) {
        rtk_put_github_annotations(&text, result, arguments->source_root);
    }
    if (arguments->json || arguments->markdown) {
        fputs(rtk_buffer_string(&text), stderr);
    } else {
        rtk_print_buffer(&text);
    }
    if (summary != NULL && summary[0] != '\0') {
        rtk_error error;
        text.size = 0;
        rtk_put_verify_markdown(&text, result, MAX_SUMMARY_BYTES);
        /* A container inherits the variable without the folder. */
        if (!write_file(summary, "ab", &text, &error)) {
            rtk_warn("the step's summary was not written: %s", error.message);
        }
    }
    rtk_buffer_free(&text);
}

/* Trouble is told on standard error too, where scripts and people look for it. */
static void tell_trouble(const rtk_verification *result)
{
    for (size_t i = 0; i < result->log_count * result->platform_count; i++) {
        const rtk_verified_log *log = &result->logs[i / result->platform_count];
        const rtk_check *check = &log->checks[i % result->platform_count];
        if (rtk_check_in_trouble(check)) {
            rtk_complain("could not verify %s: %s", log->name, check->error);
            return;
        }
    }
}

static bool report(const rtk_arguments *arguments, const rtk_verification *result,
                   rtk_output *junit, rtk_error *error)
{
    if (arguments->json) {
        rtk_print_verify_json(result);
    } else if (arguments->markdown) {
        rtk_buffer text = {0};
        rtk_put_verify_markdown(&text, result, SIZE_MAX);
        rtk_print_buffer(&text);
        rtk_buffer_free(&text);
    } else {
        rtk_print_verify_text(result);
    }
    tell_trouble(result);
    bool reported = true;
    if (junit->temporary != NULL) {
        rtk_buffer text = {0};
        rtk_put_verify_junit(&text, result);
        reported =
            write_file(junit->temporary, "wb", &text, error) && rtk_output_commit(junit, error);
        rtk_buffer_free(&text);
    }
    tell_github(arguments, result);
    return reported;
}

/* CI publishes whatever report it finds, so an earlier run's must not outlive a run that is killed.
 */
static bool open_junit(rtk_output *junit, const char *path, rtk_error *error)
{
    if (!rtk_output_open(junit, path, RTK_OUTPUT_TEXT, error)) {
        return false;
    }
    if (!junit->is_stream) {
        rtk_file_remove(junit->path);
    }
    return true;
}

static void report_trouble(const char *junit_path, const rtk_error *trouble)
{
    rtk_trouble(trouble);
    rtk_buffer text = {0};
    rtk_error ignored; /* the trouble may be that very file */
    rtk_put_junit_trouble(&text, trouble->message);
    if (junit_path != NULL && !text.failed) {
        rtk_output_write(junit_path, rtk_buffer_span(&text), &ignored);
    }
    rtk_buffer_free(&text);
}

static int run(const rtk_arguments *arguments)
{
    const char *junit_path = arguments->junit;
    rtk_platform_list platforms;
    rtk_paths logs = {0};
    rtk_paths skipped = {0};
    rtk_output junit = {0};
    rtk_verify_options chosen = {.skipped = &skipped};
    rtk_verification result = {0};
    rtk_error error;
    const bool verified = rtk_platforms_read(&platforms, arguments, &error) &&
                          read_corpus(&logs, &skipped, arguments, &error) &&
                          read_options(&chosen, arguments, &platforms, &logs, &error) &&
                          (junit_path == NULL || open_junit(&junit, junit_path, &error)) &&
                          rtk_verify(&chosen, &result, &error) &&
                          report(arguments, &result, &junit, &error);
    int code = verified ? (int)result.verdict : RTK_EXIT_TROUBLE;
    if (verified && arguments->html != NULL) {
        rtk_buffer page = {0};
        rtk_put_verify_html(&page, &result);
        code = rtk_write_html(arguments, &page, code);
    }
    rtk_output_close(&junit);
    if (!verified) {
        report_trouble(junit_path, &error);
    }
    rtk_verification_free(&result);
    rtk_paths_free(&logs);
    rtk_paths_free(&skipped);
    return code;
}

const rtk_command rtk_command_verify = {
    .name = "verify",
    .usage = "LOG|DIR... [-- PROGRAM...]",
    .summary = "replay a corpus and assert each frame, for CI",
    .description =
        "Replays each log, and each log or report beneath each folder, and compares every "
        "checksum. With "
        "several platforms it shows a grid, and tells platforms that disagree with each other from "
        "a game that has changed since its baselines.\n"
        "Unless something differs, it is trouble if a log is unreadable, cut short or without "
        "checksums, if the "
        "program fails or stops early, or if a part of a baseline cannot be compared. With no "
        "program, a log of retick-sim runs the retick-sim "
        "beside retick.",
    .example =
        "retick verify baselines --junit report.xml -- ./game --headless\n"
        "retick verify baselines --platform x86=./game --platform 'arm=qemu-arm ./game-arm'\n"
        "retick verify baselines --update -- ./game",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = RTK_ANY_NUMBER,
    .program = RTK_PROGRAM_OPTIONAL,
    .skip_flag = "--git-bisect",
    .run = run,
};
