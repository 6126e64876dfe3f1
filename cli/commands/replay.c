/* retick replay: runs a program on a log's inputs, and compares it with the log. */
#include "replay/run/replay.h"
#include "cli/crash_report.h"
#include "cli/finding.h"
#include "cli/print.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "record/report/repair.h"
#include "support/os/output.h"

#include <inttypes.h>

static const rtk_option options[] = {
    RTK_OPTION(PATH, "output", "OUT", output, "run to the end, and write the run as a new log",
               .letter = 'o'),
    RTK_LEVEL_OPTION("the level of the new log; default: checksums"),
    RTK_RECORDING_OPTIONS,
    RTK_RANGE_OPTIONS,
    RTK_IGNORE_OPTION,
    RTK_RENAME_OPTION,
    RTK_TIMEOUT_OPTION,
    RTK_BUILDS_OPTION,
    RTK_SOURCE_ROOT_OPTION,
    RTK_ATTACH_OPTIONS,
    RTK_FINDING_OPTIONS,
};

static bool write_inputs_only(const char *from, const char *to, rtk_error *error)
{
    const rtk_repair_options stripped = {.drop_digests = true};
    rtk_repair_report report;
    rtk_source source;
    rtk_sink sink;
    if (!rtk_source_open_file(&source, from, error)) {
        return false;
    }
    if (!rtk_sink_open_file(&sink, to, error)) {
        source.close(&source);
        return false;
    }
    return rtk_repair(source, "the replay", sink, &stripped, &report, error);
}

static bool keep_output(const rtk_arguments *arguments, rtk_replay *replay, rtk_output *output,
                        rtk_error *error)
{
    const char *name = arguments->output;
    if (rtk_run_failed(&replay->run)) {
        rtk_finding_warn(&replay->finding,
                         "%s was not written, since the run failed; --to ends it sooner", name);
        return true;
    }
    if (arguments->level == RETICK_LEVEL_INPUTS &&
        !write_inputs_only(replay->run_log.text, output->temporary, error)) {
        return false;
    }
    if (!rtk_output_commit(output, error)) {
        return false;
    }
    rtk_say("Wrote %s", name);
    return true;
}

static int replay_log(const rtk_arguments *arguments, const rtk_opened_log *log,
                      const rtk_launch *launch, rtk_output *output)
{
    rtk_progress bar;
    const retick_level level = arguments->level;
    const rtk_replay_options chosen = {.log = {log->log_path, log->name},
                                       .launch = launch,
                                       .compare = arguments->compare,
                                       .control = rtk_control_from(arguments, &bar),
                                       .whole = output->temporary != NULL,
                                       .record =
                                           level != RETICK_LEVEL_INPUTS ? output->temporary : NULL,
                                       .level = level,
                                       .every = arguments->every,
                                       .full_hashes = arguments->full_hashes,
                                       .snapshot_every = arguments->snapshot_every};
    rtk_scratch scratch = {0};
    rtk_replay replay;
    rtk_error error;
    int code = RTK_EXIT_TROUBLE;
    if (rtk_replay_log(&chosen, &scratch, &replay, &error) &&
        (!chosen.whole || keep_output(arguments, &replay, output, &error))) {
        rtk_remark_on_build(log->log, replay.run_log.text, &replay.finding);
        if (replay.range.ends_inside_frame && replay.range.ending == RTK_ENDING_UNKNOWN &&
            replay.range.stop_after == RTK_NO_FRAME && replay.finding.result != RTK_DIVERGED) {
            rtk_finding_note(&replay.finding,
                             "the recording ends in a crash in frame %" PRId64
                             ", which does not repeat here",
                             replay.range.last_frame);
        }
        code = rtk_show_finding(arguments, &replay.finding, RTK_TEXT_WHOLE);
        if (rtk_run_failed(&replay.run)) {
            rtk_say_output(replay.run.output);
        }
    } else {
        rtk_run_trouble(&error, &replay.run);
        if (replay.run.outcome == RTK_RUN_CRASHED && replay.run.opened) {
            rtk_show_crash(arguments, log, launch);
        }
    }
    rtk_finding_free(&replay.finding);
    rtk_scratch_close(&scratch);
    return code;
}

static bool open_output(const rtk_arguments *arguments, rtk_output *output, rtk_error *error)
{
    const char *name = arguments->output;
    const char *const needing_output[] = {arguments->every > 0 ? "every" : NULL,
                                          arguments->full_hashes ? "full-hashes" : NULL,
                                          arguments->snapshot_every > 0 ? "snapshot-every" : NULL};
    for (size_t i = 0; name == NULL && i < RETICK_COUNT(needing_output); i++) {
        if (needing_output[i] != NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "--%s describes a new log; add -o OUT",
                            needing_output[i]);
        }
    }
    if (name == NULL && arguments->level != RETICK_LEVEL_DEFAULT) {
        rtk_warn("--level has no effect without -o");
    }
    return name == NULL || rtk_output_open(output, name, RTK_OUTPUT_LOG, error);
}

static int run(const rtk_arguments *arguments)
{
    rtk_opened_log log = {0};
    rtk_output output = {0};
    rtk_chosen_program program;
    rtk_error error;
    const bool ready = rtk_opened_log_open(&log, arguments->operands[0], &error) &&
                       rtk_choose_program(&program, arguments, log.log, &error) &&
                       open_output(arguments, &output, &error);
    const int code =
        ready ? replay_log(arguments, &log, &program.launch, &output) : rtk_trouble(&error);
    rtk_output_close(&output);
    rtk_opened_log_close(&log);
    return code;
}

const rtk_command rtk_command_replay = {
    .name = "replay",
    .usage = "LOG [-o OUT] [--level L] [-- PROGRAM...]",
    .summary = "re-run a log's inputs, and compare with the log",
    .description =
        "Runs the program on the log's inputs and stops it at the first frame that differs. It "
        "then re-runs for a dump of that frame, so a player's log of checksums yields the fields, "
        "and the row and the player's value where they can be proven. The log is the left side.\n"
        "If the program crashes, it prints the signal, the stack and the last inputs. With --from "
        "it starts at the log's nearest snapshot. With no program, a log of retick-sim "
        "runs the retick-sim beside retick.",
    .example = "retick replay player.rtk -- ./game --headless\n"
               "retick replay inputs.rtk -o dumps.rtk --level dumps -- ./game",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .min_operands = 1,
    .max_operands = 1,
    .program = RTK_PROGRAM_OPTIONAL,
    .run = run,
};
