/* retick record: runs a game with its recorder pointed at a file.
 *
 * The game writes in place, since what it recorded before a crash or Ctrl-C is a valid log, and the
 * very one that its player needs. A log that is there already waits beside it, as LOG.old-N, until
 * the new one proves to hold frames. So whenever retick is killed, both are on disk. */
#include "cli/print.h"
#include "cli/running.h"
#include "cli/shared_options.h"
#include "support/os/output.h"
#include "support/os/temporary.h"

#include <inttypes.h>

static const rtk_option options[] = {
    RTK_OUTPUT_OPTION("LOG", "the log to write"),
    RTK_LEVEL_OPTION("how much to record; default: the program's choice, or checksums"),
    RTK_RECORDING_OPTIONS,
    RTK_OPTION(FRAME, "to", "N", compare.to, "end the recording after this frame",
               .given = RTK_MEMBER(compare.has_to, bool)),
    RTK_TIMEOUT_OPTION,
    RTK_ATTACH_OPTIONS,
    RTK_FLAG("json", json, "print the result as JSON, and not the program's output"),
};

static void print_json(const rtk_log_info *info, const char *name)
{
    json_t *result = json_object();
    rtk_json_set(result, "log", rtk_json_text(name));
    rtk_json_set(result, "program", rtk_json_text(info->header.program));
    rtk_json_set(result, "level", rtk_json_text(rtk_level_name(info->header.level)));
    rtk_json_set(result, "first_frame", rtk_json_frame(info->first_frame));
    rtk_json_set(result, "last_frame", rtk_json_frame(info->last_frame));
    rtk_json_set(result, "bytes", rtk_json_unsigned(info->size));
    rtk_json_set(result, "complete", json_boolean(info->condition == RTK_LOG_COMPLETE));
    rtk_print_json(result);
}

/* The summary goes to standard error, since standard output is the game's. */
static bool summarise(const rtk_arguments *arguments, const rtk_run *run, rtk_error *error)
{
    const char *name = arguments->output;
    rtk_log *log = rtk_log_open(run->log.text, error);
    if (log == NULL) {
        return false;
    }
    const rtk_log_info *info = rtk_log_describe(log);
    const bool whole = info->condition == RTK_LOG_COMPLETE;
    const bool unclosed = !whole && !rtk_run_failed(&run->report);
    if (unclosed && info->last_frame == RTK_NO_FRAME) {
        rtk_log_close(log);
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "%s holds no frames: the program exited without calling retick_close, "
                        "which writes the last second",
                        name);
    }
    if (unclosed) {
        rtk_warn("the program did not call retick_close, so its last frames may be lost");
    }
    if (!whole && run->report.outcome == RTK_RUN_CRASHED) {
        rtk_warn("a crash loses up to a second of frames, unless its handler calls retick_crash");
    }
    if (info->last_frame == RTK_NO_FRAME) {
        rtk_warn("%s holds no frames", name);
    } else {
        rtk_say("Recorded frames %" PRId64 " to %" PRId64 " in %s (%s, %" PRIu64 " bytes%s)",
                info->first_frame, info->last_frame, name, rtk_level_name(info->header.level),
                info->size, whole ? "" : ", cut short");
    }
    if (arguments->json && !rtk_run_failed(&run->report)) {
        print_json(info, name);
    }
    rtk_log_close(log);
    return true;
}

/* Renames a file to the first of PATH.LABEL-1, PATH.LABEL-2 and so on that is free. */
static bool set_aside(const char *path, const char *label, rtk_path *aside, rtk_error *error)
{
    unsigned number = 0;
    do {
        if (snprintf(aside->text, sizeof aside->text, "%s.%s-%u", path, label, ++number) >=
            RTK_PATH_SIZE) {
            return RTK_FAIL(error, RETICK_ERROR_LIMIT, "too long a path: %s", path);
        }
    } while (rtk_path_kind_of(aside->text) != RTK_PATH_MISSING);
    return rtk_file_replace(path, aside->text, error);
}

/* Leaves an empty file with the old log's permissions in its place. */
static bool set_old_log_aside(const char *path, rtk_path *old, rtk_error *error)
{
    if (!set_aside(path, "old", old, error)) {
        return false;
    }
    FILE *empty = rtk_file_open(path, "wb", error);
    if (empty != NULL) { /* or else the recorder will say why not */
        fclose(empty);
        rtk_file_copy_permissions(old->text, path);
    }
    return true;
}

/* After a run that recorded no frame. If it failed, its set-up may show why, so its log is kept. */
static int restore_old_log(const char *name, const char *path, const rtk_path *old,
                           const rtk_run_report *run)
{
    rtk_error error;
    rtk_path kept;
    if (rtk_run_failed(run) && rtk_file_size(path) > 0 &&
        set_aside(path, "failed", &kept, &error)) {
        rtk_say("The set-up of this run is in %s", kept.text);
    }
    if (!rtk_file_replace(old->text, path, &error)) {
        return rtk_complain("%s; the old log is now %s", error.message, old->text);
    }
    return rtk_complain("the program recorded no frames, so %s is left as it was", name);
}

/* `old` is empty unless a log was set aside. */
static int record(const rtk_arguments *arguments, const char *path, const rtk_path *old)
{
    rtk_recorder_env recording = rtk_recorder_env_default();
    recording.record = path;
    recording.level = arguments->level;
    recording.every = arguments->every;
    recording.full_hashes = arguments->full_hashes;
    recording.snapshot_every = arguments->snapshot_every;
    recording.stop_after = arguments->compare.has_to ? arguments->compare.to : RTK_NO_FRAME;
    const rtk_console console = arguments->json ? RTK_CONSOLE_CAPTURED : RTK_CONSOLE_SHARED;
    const rtk_launch launch = {.arguments = arguments->program, .setup = {.console = console}};
    const rtk_control control = {.timeout_seconds = arguments->timeout};

    rtk_scratch scratch = {0};
    rtk_run run;
    rtk_error error;
    int code = RTK_EXIT_SAME;
    if (!rtk_record_run(&run, &launch, &recording, &control, &scratch)) {
        code = rtk_run_trouble(&run.report.error, &run.report);
    }
    const bool wrote = run.report.opened && run.report.outcome != RTK_RUN_RECORDER_FAILED;
    if (old->text[0] != '\0' && !rtk_file_has_frames(path)) {
        code = restore_old_log(arguments->output, path, old, &run.report);
    } else {
        rtk_file_remove(old->text);
        if (wrote && !summarise(arguments, &run, &error) && code == RTK_EXIT_SAME) {
            code = rtk_trouble(&error);
        }
    }
    rtk_scratch_close(&scratch);
    return code;
}

static int run(const rtk_arguments *arguments)
{
    rtk_output output;
    rtk_error error;
    rtk_path old = {""};
    if (!rtk_output_open(&output, arguments->output, RTK_OUTPUT_LOG, &error)) {
        return rtk_trouble(&error);
    }
    rtk_interrupt_defer(true);
    const char *path = output.is_stream ? output.temporary : output.path;
    int code = !rtk_file_has_frames(path) || set_old_log_aside(path, &old, &error)
                   ? record(arguments, path, &old)
                   : rtk_trouble(&error);
    if (output.is_stream && code == RTK_EXIT_SAME && !rtk_output_commit(&output, &error)) {
        code = rtk_trouble(&error);
    }
    rtk_output_close(&output);
    rtk_honour_interrupt();
    return code;
}

const rtk_command rtk_command_record = {
    .name = "record",
    .usage = "-o LOG [--level L] [--every N] -- PROGRAM...",
    .summary = "run a program and record a log of it",
    .description =
        "Runs the program on this terminal, with its recorder writing to LOG.\n"
        "If the program crashes, hangs or is interrupted, the log keeps all but its last "
        "second, and replays; retick_crash keeps that too. If it records no frame, a log that was "
        "there already is left as it was.",
    .example = "retick record -o run.rtk -- retick-sim boids --frames 600\n"
               "retick record -o baseline.rtk --full-hashes -- ./game --bot",
    .options = options,
    .option_count = RETICK_COUNT(options),
    .program = RTK_PROGRAM_REQUIRED,
    .run = run,
};
