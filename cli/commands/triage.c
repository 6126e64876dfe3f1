/* retick triage: how often matches desync in the wild, and on whose machine. */
#include "cli/builds.h"
#include "cli/print.h"
#include "cli/problem_report.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "cli/triage_data.h"
#include "support/os/workers.h"
#include "support/text/escape.h"

#include <inttypes.h>

enum { MOST_LISTED = 20, NAME_WIDTH = 22, PERCENT = 100, IDLE_SECONDS = 30 };

static void print_more(size_t count)
{
    if (count > MOST_LISTED) {
        rtk_print_line("  and %" PRIu64 " more, which --json lists", (uint64_t)count - MOST_LISTED);
    }
}

static void print_groups(const char *title, const rtk_groups *groups)
{
    rtk_end_line();
    rtk_print(RTK_BOLD, "%-*s  matches  desynced    rate  95%% interval   odd one out",
              NAME_WIDTH + 2, title);
    rtk_end_line();
    for (size_t i = 0; i < groups->count && i < MOST_LISTED; i++) {
        const rtk_group *group = &groups->items[i];
        const rtk_rate *rate = &group->matches;
        rtk_print_line(
            "  %-*s %8" PRIu64 " %9" PRIu64 " %6.1f%% %5.1f to %5.1f%%  %" PRIu64 " of %" PRIu64,
            NAME_WIDTH, group->name, rate->total, rate->hits, rate->share * PERCENT,
            rate->low * PERCENT, rate->high * PERCENT, group->odd.hits, group->odd.total);
    }
    print_more(groups->count);
    if (groups->suspect != NULL) {
        rtk_print(RTK_RED, "  Suspect: %s does significantly worse than the rest", groups->suspect);
        rtk_end_line();
    }
}

static void print_example(const rtk_played_match *match)
{
    rtk_print(RTK_PLAIN, "          such as match %s, frame %" PRId64, match->peers->match,
              match->frame);
    for (size_t i = 0; i < match->peer_count; i++) {
        if (match->peers[i].is_odd) {
            rtk_print(RTK_PLAIN, "; odd peer %s on %s", match->peers[i].name,
                      match->peers[i].platform);
        }
    }
    rtk_end_line();
    rtk_buffer command = {0};
    rtk_put_format(&command, "          retick %s",
                   match->example[RTK_RIGHT] != NULL ? "diff" : "info");
    for (int side = 0; side < RTK_SIDES && match->example[side] != NULL; side++) {
        rtk_put_string(&command, *match->example[side] == '-' ? " ./" : " ");
        rtk_put_escaped(&command, rtk_span_of(match->example[side]), RTK_ESCAPE_SHELL);
    }
    rtk_put_u8(&command, '\n');
    rtk_print_buffer(&command);
    rtk_buffer_free(&command);
}

static void print_uncompared(const rtk_triage *triage)
{
    const uint64_t count = triage->match_count - triage->rate.total;
    if (count == 0) {
        return;
    }
    rtk_end_line();
    rtk_print(RTK_BOLD, "%" PRIu64 " match%s could not be compared, and count%s in no rate", count,
              count == 1 ? "" : "es", count == 1 ? "s" : "");
    rtk_end_line();
    for (size_t i = 0, listed = 0; i < triage->match_count && listed < MOST_LISTED; i++) {
        const rtk_played_match *match = &triage->matches[i];
        if (match->outcome == RTK_MATCH_UNCOMPARED) {
            rtk_print_line("  %s: %s%s", match->peers->match, match->reason,
                           match->frame != RTK_NO_FRAME ? "; the game saw a desync" : "");
            listed++;
        }
    }
    print_more((size_t)count);
}

/* The problems, if there are any, say more than the fields and the crashed matches would. */
static void print_triage(const rtk_triage *triage, const rtk_problems *problems)
{
    const rtk_rate *rate = &triage->rate;
    if (rate->total > 0) {
        rtk_print(RTK_BOLD, "%" PRIu64 " of %" PRIu64 " match%s desynced: %.1f%%", rate->hits,
                  rate->total, rate->total == 1 ? "" : "es", rate->share * PERCENT);
        rtk_print_line(" (95%% interval %.1f%% to %.1f%%)", rate->low * PERCENT,
                       rate->high * PERCENT);
    }
    rtk_print_line("%" PRIu64 " log%s read, %" PRIu64 " file%s skipped",
                   (uint64_t)triage->log_count, rtk_plural(triage->log_count),
                   (uint64_t)triage->skipped_count, rtk_plural(triage->skipped_count));
    if (rate->total > 0) {
        print_groups("By build", &triage->builds);
        print_groups("By platform", &triage->platforms);
    }
    if (problems != NULL) {
        rtk_print_problems(problems);
        return;
    }
    if (triage->field_count > 0) {
        rtk_end_line();
        rtk_print(RTK_BOLD, "Desyncs by their first field");
        rtk_end_line();
    }
    for (size_t i = 0; i < triage->field_count && i < MOST_LISTED; i++) {
        rtk_print_line("%8" PRIu64 "  %s", triage->fields[i].matches, triage->fields[i].field);
        print_example(triage->fields[i].example);
    }
    print_more(triage->field_count);
    print_uncompared(triage);
}

static int show_triage(const rtk_arguments *arguments, const rtk_triage *triage,
                       const rtk_problems *problems)
{
    for (size_t i = 0; i < triage->skipped_count; i++) {
        rtk_warn("skipped %s: %s", triage->skipped[i].path, triage->skipped[i].reason);
    }
    if (arguments->json) {
        json_t *document = rtk_triage_json(triage);
        if (problems != NULL) {
            rtk_json_set(document, "problems", rtk_problems_json(problems));
            rtk_json_set(document, "replays", rtk_json_unsigned(problems->replay_count));
        }
        rtk_print_json(document);
    } else if (arguments->csv) {
        rtk_print_triage_csv(triage);
    } else {
        print_triage(triage, problems);
    }
    if (triage->unread_count > 0) {
        rtk_complain("%" PRIu64 " file%s could not be used, so the rate may be too low",
                     (uint64_t)triage->unread_count, rtk_plural(triage->unread_count));
    }
    for (size_t i = 0; triage->verdict == RTK_VERDICT_INCONCLUSIVE && i < triage->match_count;
         i++) {
        if (triage->matches[i].verdict == RTK_VERDICT_INCONCLUSIVE) {
            return rtk_complain("match %s is inconclusive: %s", triage->matches[i].peers->match,
                                triage->matches[i].reason);
        }
    }
    if (triage->rate.total == 0 && triage->unread_count == 0 && problems != NULL &&
        problems->list.count > 0) {
        return RTK_EXIT_SAME; /* crashes need no second peer */
    }
    if (triage->rate.total == 0) {
        rtk_complain("nothing to compare: no match has two whole logs with frames in common");
    }
    return (int)triage->verdict;
}

static int replay_problems(const rtk_arguments *arguments, const rtk_builds *builds,
                           const rtk_triage *triage)
{
    rtk_problem_options options = {
        .diagnosing = {.builds = builds,
                       .words = arguments->program,
                       .hunt = {.compare = arguments->compare,
                                .timeout_seconds = arguments->timeout,
                                .idle_seconds = arguments->timeout > 0 ? 0 : IDLE_SECONDS,
                                .no_root = rtk_depth_from(arguments) != RTK_BISECT_TO_ROOT,
                                .root_seconds = arguments->root_time,
                                .source_root = arguments->source_root}},
        .journal = arguments->journal != NULL ? arguments->journal : "retick-triage.jsonl",
        .shard = {1, 1},
        .jobs = arguments->jobs > 0 ? arguments->jobs : rtk_cpu_count(),
        .progress = rtk_progress_bar()};
    options.diagnosing.hunt.compare.progress = (rtk_progress){0};
    rtk_problems problems = {0};
    rtk_error error;
    const bool ok =
        (arguments->shard == NULL || rtk_shard_parse(&options.shard, arguments->shard, &error)) &&
        rtk_problems_find(&problems, triage, &options, &error);
    const int code = ok ? show_triage(arguments, triage, &problems) : rtk_trouble(&error);
    rtk_problems_free(&problems);
    return code;
}

static int run_triage(const rtk_arguments *arguments)
{
    if (arguments->csv && (arguments->json || arguments->builds != NULL)) {
        return rtk_complain("choose one of --%s and --csv", arguments->json ? "json" : "builds");
    }
    if (arguments->builds == NULL && (arguments->shard != NULL || arguments->journal != NULL)) {
        return rtk_complain("--shard and --journal go with --builds");
    }
    rtk_triage_options options = {.opening = arguments->opening,
                                  .comparing = arguments->compare,
                                  .progress = rtk_progress_bar()};
    options.opening.progress = (rtk_progress){0};
    options.comparing.progress = (rtk_progress){0};
    rtk_paths paths = {0};
    rtk_paths passed_over = {0};
    options.passed_over = &passed_over;
    rtk_triage triage = {0};
    rtk_error error;
    rtk_builds builds = {0};
    bool ok = arguments->builds == NULL || rtk_builds_read(&builds, arguments->builds, &error);
    for (size_t i = 0; ok && i < arguments->operand_count; i++) {
        ok = rtk_paths_collect(&paths, &passed_over, arguments->operands[i], &error);
    }
    ok = ok && rtk_triage_run(&triage, &paths, &options, &error);
    int code = ok ? RTK_EXIT_SAME : rtk_trouble(&error);
    if (ok) {
        code = arguments->builds != NULL ? replay_problems(arguments, &builds, &triage)
                                         : show_triage(arguments, &triage, NULL);
    }
    rtk_builds_free(&builds);
    rtk_triage_free(&triage);
    rtk_paths_free(&paths);
    rtk_paths_free(&passed_over);
    return code;
}

static const rtk_option options[] = {
    RTK_OPTION(PATH, "builds", "DIR", builds,
               "replay each kind of desync and crash, on the builds beneath DIR"),
    RTK_OPTION(PATH, "journal", "FILE", journal,
               "keep what was replayed there; default: retick-triage.jsonl"),
    RTK_OPTION(TEXT, "shard", "I/N", shard, "replay only the Ith of N shares of the kinds, from 1"),
    RTK_OPTION(POSITIVE, "jobs", "N", jobs, "replays at a time; default: the number of CPUs",
               .letter = 'j'),
    RTK_OPTION(REAL, "timeout", "SECONDS", timeout,
               "give up on a longer replay; default: on one that makes no frame for 30"),
    RTK_ROOT_TIME_OPTION,
    RTK_SOURCE_ROOT_OPTION,
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_TEXT_DUMP_OPTIONS,
    RTK_JSON_OPTION,
    RTK_FLAG("csv", csv, "print CSV, with a row a match"),
};

const rtk_command rtk_command_triage = {
    .name = "triage",
    .usage = "LOG|DIR... [OPTIONS]",
    .summary = "measure how often players' matches desync, and where",
    .description =
        "Groups logs by their match id, compares the peers of each match and finds the odd one "
        "out. "
        "Reports the share of matches that desync, with a 95% interval, by build and by platform, "
        "and ranks desyncs by their first field.\n"
        "With --builds it replays samples of the desyncs and crashes, and lists the problems by "
        "how "
        "many matches they hurt, each with its root or its stack. Words after `--` are then given "
        "to each program. A second run replays only what is new.\n"
        "Folders are searched to any depth. A bad or duplicate file is listed and skipped. Text "
        "dumps are grouped by their folder. The exit code is 0 even if matches desynced, and 2 if "
        "a "
        "log could not be read or a match could not be decided.",
    .example = "retick triage uploads/\n"
               "retick triage uploads/ --builds releases/ -- --headless\n"
               "retick triage uploads/ --csv > matches.csv",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = RTK_ANY_NUMBER,
    .program = RTK_PROGRAM_WITH_BUILDS,
    .run = run_triage,
};
