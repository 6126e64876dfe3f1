/* retick minimize: cuts a log down to the inputs that a desync or a crash needs. */
#include "replay/minimize/minimize.h"
#include "cli/print.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "support/os/output.h"
#include "support/os/temporary.h"

#include <inttypes.h>

enum { DEFAULT_BUDGET_SECONDS = 600, PHRASE_SIZE = 96 };

static const rtk_option options[] = {
    RTK_SIDE_OPTIONS(false),
    RTK_OUTPUT_OPTION("OUT", "the log to write"),
    RTK_OPTION(REAL, "budget", "SECONDS", budget,
               "stop cutting after this long; default 600, 0 for never",
               .otherwise = DEFAULT_BUDGET_SECONDS),
    RTK_FLAG("keep-timing", keep_timing, "leave each input on its own frame number"),
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_TIMEOUT_OPTION,
    RTK_ATTACH_OPTIONS,
    RTK_JSON_OPTION,
};

static const char *const stop_names[] = {[RTK_MINIMIZE_MINIMAL] = "minimal",
                                         [RTK_MINIMIZE_OUT_OF_TIME] = "out-of-time",
                                         [RTK_MINIMIZE_CANCELLED] = "interrupted"};

typedef struct destination {
    const rtk_arguments *arguments;
    rtk_output output;
    rtk_progress bar;
} destination;

/* A file is replaced at each step, so even a kill leaves the best so far. A pipe is filled once. */
static bool take_report(const rtk_minimization *state, const char *best, void *user,
                        rtk_error *error)
{
    destination *to = user;
    char label[PHRASE_SIZE];
    snprintf(label, sizeof label, "%" PRIu64 " inputs, %" PRIu64 " frames; trial",
             state->after.rows, state->after.frames);
    if (!rtk_progress_step(&to->bar, label, state->trials, 0, error)) {
        return false;
    }
    if (best == NULL) {
        return true;
    }
    return to->output.is_stream ? rtk_copy_log(best, to->output.temporary, error)
                                : rtk_keep_log(best, to->output.path, error);
}

static json_t *extent_json(const rtk_log_extent *extent)
{
    json_t *object = json_object();
    rtk_json_set(object, "frames", rtk_json_unsigned(extent->frames));
    rtk_json_set(object, "inputs", rtk_json_unsigned(extent->rows));
    return object;
}

static void print_json(const rtk_minimization *result, const char *output)
{
    const rtk_fault *fault = &result->fault;
    json_t *object = json_object();
    rtk_json_set(object, "result", rtk_json_text(stop_names[result->stop]));
    rtk_json_set(object, "output", rtk_json_text(output));
    rtk_json_set(object, "level", rtk_json_text(result->has_checksums ? "checksums" : "inputs"));
    rtk_json_set(object, "fault", rtk_json_text(rtk_fault_name(fault->kind)));
    rtk_json_set(object, "table", rtk_json_text(fault->table[0] != '\0' ? fault->table : NULL));
    rtk_json_set(object, "field", rtk_json_text(fault->field[0] != '\0' ? fault->field : NULL));
    rtk_json_set(object, "frame", rtk_json_frame(result->after.last_frame));
    rtk_json_set(object, "before", extent_json(&result->before));
    rtk_json_set(object, "after", extent_json(&result->after));
    rtk_json_set(object, "trials", rtk_json_unsigned(result->trials));
    rtk_print_json(object);
}

static void print_fault(const rtk_fault *fault, const rtk_launch *const *sides)
{
    char signal[PHRASE_SIZE];
    rtk_signal_describe(fault->exit.signal, signal, sizeof signal);
    if (fault->kind == RTK_FAULT_FIELD) {
        rtk_print(RTK_BOLD, "%s.%s still diverges", fault->table, fault->field);
    } else if (fault->kind == RTK_FAULT_ROWS) {
        rtk_print(RTK_BOLD, "the rows of %s still diverge", fault->table);
    } else if (fault->kind != RTK_FAULT_CRASH) {
        rtk_print(RTK_BOLD, "the %s still diverge",
                  fault->kind == RTK_FAULT_TRACES ? "traces" : "sides");
    } else if (fault->hangs) {
        rtk_print(RTK_BOLD, "%s still hangs", rtk_launch_name(sides[fault->side]));
    } else if (fault->exit.signal != 0) {
        rtk_print(RTK_BOLD, "%s still crashes (%s)", rtk_launch_name(sides[fault->side]), signal);
    } else {
        rtk_print(RTK_BOLD, "%s still exits with status %d", rtk_launch_name(sides[fault->side]),
                  fault->exit.status);
    }
}

static void print_text(const rtk_minimization *result, const rtk_launch *const *sides,
                       const char *output)
{
    static const char *const endings[] = {[RTK_MINIMIZE_MINIMAL] = "no single input can go",
                                          [RTK_MINIMIZE_OUT_OF_TIME] =
                                              "the --budget ran out, so more may go",
                                          [RTK_MINIMIZE_CANCELLED] = "interrupted, so more may go"};
    rtk_print(RTK_PLAIN, "In %s, ", output);
    print_fault(&result->fault, sides);
    rtk_print_line(" at frame %" PRId64 ".", result->after.last_frame);
    rtk_print_line("  frames  %" PRIu64 ", from %" PRIu64, result->after.frames,
                   result->before.frames);
    rtk_print_line("  inputs  %" PRIu64 ", from %" PRIu64, result->after.rows, result->before.rows);
    rtk_print_line("  trials  %" PRIu64 "; %s", result->trials, endings[result->stop]);
    if (!result->has_checksums) {
        rtk_print_line("It holds inputs only. Once the fault is fixed, `retick verify --update` "
                       "makes it a baseline.");
    }
}

static int minimize(destination *to, const rtk_opened_log *log, const rtk_launch *left,
                    const rtk_launch *right)
{
    const rtk_arguments *arguments = to->arguments;
    rtk_minimize_options chosen = {.log = {log->log_path, log->name},
                                   .trial = {.sides = {left, right},
                                             .compare = arguments->compare,
                                             .control = {.timeout_seconds = arguments->timeout}},
                                   .budget_seconds = arguments->budget,
                                   .keep_timing = arguments->keep_timing,
                                   .report = take_report,
                                   .user = to};
    chosen.trial.compare.progress = (rtk_progress){0};
    to->bar = rtk_progress_bar();
    rtk_minimization result;
    rtk_error error;
    if (!rtk_minimize(&chosen, &result, &error) ||
        (to->output.is_stream && !rtk_output_commit(&to->output, &error))) {
        return rtk_run_trouble(&error, &result.failure);
    }
    const char *output = arguments->output;
    if (arguments->json) {
        print_json(&result, output);
    } else {
        print_text(&result, chosen.trial.sides, output);
    }
    return RTK_EXIT_SAME;
}

static int run(const rtk_arguments *arguments)
{
    const rtk_launch left = rtk_side_from(arguments, RTK_LEFT);
    const rtk_launch right = rtk_side_from(arguments, RTK_RIGHT);
    const rtk_launch *given = left.command != NULL ? &left : &right;
    const rtk_launch *first = given->command != NULL ? given : NULL;
    const rtk_launch *second = left.command != NULL && right.command != NULL ? &right : NULL;
    if (first != NULL && arguments->program != NULL) {
        return rtk_complain("give either --left and --right, or a program after `--`");
    }
    rtk_opened_log log = {0};
    destination to = {.arguments = arguments};
    rtk_chosen_program program;
    rtk_error error;
    const bool ready =
        rtk_opened_log_open(&log, arguments->operands[0], &error) &&
        (first != NULL || rtk_choose_program(&program, arguments, log.log, &error)) &&
        rtk_output_open(&to.output, arguments->output, RTK_OUTPUT_LOG, &error);
    rtk_interrupt_defer(true);
    const int code = ready ? minimize(&to, &log, first != NULL ? first : &program.launch, second)
                           : rtk_trouble(&error);
    rtk_output_close(&to.output);
    rtk_opened_log_close(&log);
    rtk_honour_interrupt();
    return code;
}

const rtk_command rtk_command_minimize = {
    .name = "minimize",
    .usage = "LOG --left 'COMMAND' --right 'COMMAND' -o OUT",
    .summary = "cut a log down to what a desync or a crash needs",
    .description =
        "Cuts frames and inputs for as long as the same field still diverges between the two "
        "commands, or the same side still crashes, until no single input can go. For a crash, one "
        "program after `--` is enough.\n"
        "OUT has the left side's checksums, or those of the side that does not crash, so `retick "
        "verify` can use it as a regression test. It holds the best so far at every moment: Ctrl-C "
        "and the budget lose nothing.",
    .example = "retick minimize long.rtk --left ./good --right ./bad -o short.rtk\n"
               "retick minimize crash.rtk -o short.rtk -- ./game",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .program = RTK_PROGRAM_OPTIONAL,
    .run = run,
};
