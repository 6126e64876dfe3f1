/* retick-sim: runs one match, headless or in the terminal. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "sim/core/clock.h"
#include "sim/core/setup.h"
#include "sim/program/options.h"
#include "sim/report/report.h"

#ifndef SIM_HEADLESS
#include "sim/view/play.h"
#endif

#ifdef _WIN32
#include <io.h>
#define isatty _isatty
#else
#include <unistd.h>
#endif

enum { EXIT_TROUBLE = 2, STANDARD_ERROR = 2, SUMMARY_SIZE = 512 };

/* The log's set-up wins, so that one command line can both record and replay. */
static void note_ignored_flags(const sim_options *options, const sim_match *match)
{
    const sim_setup *setup = &match->setup;
    const sim_match_desc *asked = &options->match;
    if ((options->seed_given && asked->seed != setup->seed) ||
        (asked->count != 0 && asked->count != setup->count) ||
        (asked->frames != 0 && asked->frames != setup->frames)) {
        fputs("retick-sim: a replay takes --seed, --count and --frames from its log\n", stderr);
    }
    if (match->replaying && (asked->parameters != NULL || asked->rules != 0)) {
        fputs("retick-sim: a replay takes --set and --rules from its log\n", stderr);
    }
}

/* On a terminal, shows progress once a run has taken a second. */
static void run_to_the_end(sim_match *match)
{
    const bool on_terminal = isatty(STANDARD_ERROR) != 0;
    int64_t report_at = on_terminal ? sim_clock_microseconds() + SIM_MICROSECONDS : 0;
    int shown = 0;
    while (sim_match_step_bot(match)) {
        if (on_terminal && sim_clock_microseconds() >= report_at) {
            report_at = sim_clock_microseconds() + SIM_MICROSECONDS / 4;
            shown = fprintf(stderr, "\rframe %" PRId64, match->frame);
            if (match->setup.frames != 0) {
                shown += fprintf(stderr, " of %" PRIu32, match->setup.frames);
            }
        }
    }
    if (shown > 0) {
        fprintf(stderr, "\r%*s\r", shown, "");
    }
}

static bool run_headless(const sim_options *options, sim_error *error)
{
    sim_match match;
    if (!sim_match_open(&match, &options->match, error)) {
        return false;
    }
    note_ignored_flags(options, &match);
    run_to_the_end(&match);

    char summary[SUMMARY_SIZE] = "";
    if (!match.failed) {
        match.scenario->summarise(match.state, summary, sizeof summary);
    }
    if (!sim_match_close(&match, error)) {
        return false;
    }
    if (match.replaying && match.frame < (int64_t)match.setup.frames) {
        fprintf(stderr, "retick-sim: the replay ended after %" PRId64 " of %" PRIu32 " frames\n",
                match.frame, match.setup.frames);
    }
    printf("%s, seed %" PRIu64 ", %" PRId64 " %s: %s\n", match.setup.scenario, match.setup.seed,
           match.frame, match.frame == 1 ? "frame" : "frames", summary);
    return true;
}

static bool report(const sim_options *options, sim_error *error)
{
    report_request request = {options->match, options->trials, options->json};
    const char *scenario = request.match.scenario != NULL ? request.match.scenario : "";
    request.match.unrecorded = true;
    if (strcmp(scenario, "signals") == 0) {
        return report_signals(&request, error);
    }
    if (strcmp(scenario, "traders") == 0) {
        return report_traders(&request, error);
    }
    return sim_fail(error,
                    "report takes signals or traders; `retick-world report` measures a world");
}

static bool run(const sim_options *options, sim_error *error)
{
    if (options->help || options->man) {
        sim_print_help(options->man);
        return true;
    }
    if (options->version) {
        puts("retick-sim " RETICK_VERSION);
        return true;
    }
    if (options->command == SIM_REPORT) {
        return report(options, error);
    }
    if (options->command == SIM_CHRONICLE) {
        chronicle_request request = options->chronicle;
        request.match = options->match;
        return chronicle_tell(&request, error);
    }
    /* Before the recorder opens, so that a mistyped flag does not empty a log. */
    if (sim_replay_path(&options->match) == NULL && !sim_setup_check(&options->match, error)) {
        return false;
    }
    if (!options->play) {
        return run_headless(options, error);
    }
#ifdef SIM_HEADLESS
    return sim_fail(error, "this is a headless build, which has no --play");
#else
    return sim_play(&options->match, options->rate, error);
#endif
}

int main(int argc, char **argv)
{
    sim_options options;
    sim_error error = {"standard output could not be written"};
    if (sim_options_parse(&options, argc, argv, &error) && run(&options, &error) &&
        fflush(stdout) == 0) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "retick-sim: %s\n", error.message);
    return EXIT_TROUBLE;
}
