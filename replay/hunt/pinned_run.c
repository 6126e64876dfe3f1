/* The first run is made without the library. It tells what the program is built on and how long it
 * takes, so that a run which hangs on the library can be given up. */
#include "replay/hunt/pinned_run.h"

#include "replay/line/notes.h"

/* A varied run may be much slower than the pinned one, but a hang must end. */
static const double least_patience_seconds = 30;
static const double patience_factor = 50;

bool rtk_hunt_wants(const rtk_hunt_options *options, const char *name)
{
    for (size_t i = 0; i < options->only_count; i++) {
        if (strcmp(options->only[i], name) == 0) {
            return true;
        }
    }
    return options->only_count == 0;
}

rtk_runner rtk_hunt_runner(const rtk_pinned_run *pinned, const rtk_launch *launch,
                           rtk_scratch *scratch)
{
    const rtk_log_range *range = &pinned->range;
    return (rtk_runner){
        .sides[RTK_RIGHT] = launch,
        .env[RTK_RIGHT] = pinned->env,
        .log = {pinned->options->log, pinned->options->log_name},
        .range = range,
        .compare = &pinned->options->compare,
        .control = &pinned->control,
        .scratch = scratch,
        .progress =
            rtk_bisect_progress_of(RTK_STAGE_CHECKSUMS, range->first_frame, range->last_frame),
        .range_suffices = range->ends_inside_frame}; /* a log of a crash ends in that crash */
}

/* A run that fails says so in its report. */
static bool run_pinned(rtk_pinned_run *pinned, const rtk_conditions *conditions,
                       const rtk_recorder_env *env, rtk_run *run, rtk_error *error)
{
    rtk_staged_run staged;
    bool ok = rtk_staged_run_init(&staged, &pinned->pins, conditions, "the program", 0, error);
    if (ok) {
        rtk_runner runner = rtk_hunt_runner(pinned, &staged.launch, &pinned->scratch);
        runner.env[RTK_RIGHT] = *env;
        const bool ran = rtk_runner_run(&runner, NULL, error);
        *run = runner.runs[RTK_RIGHT];
        run->report = ran ? run->report : runner.failure;
        ok = ran || rtk_run_failed(&run->report);
    }
    rtk_staged_run_free(&staged);
    return ok;
}

/* The library's note, copied into the arena. It has failed if there is none. */
static rtk_cursor read_conditions_note(const char *run_log, rtk_arena *arena)
{
    rtk_error ignored;
    rtk_span note;
    rtk_log *log = rtk_log_open(run_log, &ignored);
    const bool has_note =
        log && rtk_note_find(log, RTK_NOTE_CONDITIONS, NULL, arena, &note, &ignored) == RTK_FOUND;
    rtk_log_close(log);
    return has_note ? rtk_cursor_over(note) : (rtk_cursor){.failed = true};
}

rtk_found rtk_find_ineffective_condition(const char *run_log, rtk_error *reason)
{
    rtk_arena arena = {0};
    rtk_cursor note = read_conditions_note(run_log, &arena);
    rtk_get_varint(&note);
    const char *text = rtk_get_text(&note, RTK_MAX_NAME);
    rtk_error_set(reason, RETICK_OK, "%s",
                  note.failed ? "the program cannot say whether that took effect" : text);
    rtk_arena_free(&arena);
    if (note.failed) {
        return RTK_FAILED;
    }
    return reason->message[0] != '\0' ? RTK_FOUND : RTK_NONE;
}

/* Adds what a run's log says of its program; one that crashed lists no modules. True if the library
 * was loaded. */
static bool read_program_traits(rtk_pinned_run *pinned, const rtk_run *run)
{
    rtk_error ignored;
    rtk_arena arena = {0};
    rtk_modules modules = {0};
    rtk_span unused;
    rtk_cursor note = read_conditions_note(run->log.text, &arena);
    rtk_log *log = rtk_log_open(run->log.text, &ignored);
    pinned->used = RTK_USED_RANDOM_DEVICE | RTK_USED_DIRECTORY;
    if (log && rtk_modules_read(&modules, log, &arena, &ignored)) {
        const rtk_header *header = &rtk_log_describe(log)->header;
        const bool knows_threads = modules.count > 0 && !modules.is_windows;
        pinned->on_glibc |= knows_threads || !note.failed;
        pinned->on_x86 = strstr(header->platform, "x86_64") != NULL;
        pinned->can_restore = header->can_restore;
        if (!knows_threads ||
            rtk_note_find(log, RTK_NOTE_THREADS, NULL, &arena, &unused, &ignored) == RTK_FOUND) {
            pinned->used |= RTK_USED_THREADS | RTK_USED_LOOSE_THREAD;
        }
    }
    const bool has_library = !note.failed || rtk_modules_include(&modules, RTK_CONDITIONS_FILE);
    if (!note.failed && run->report.finished) {
        pinned->used = (uint32_t)rtk_get_varint(&note);
    }
    rtk_log_close(log);
    rtk_arena_free(&arena);
    return has_library;
}

static bool run_without_library(rtk_pinned_run *pinned, rtk_run *run, rtk_error *error)
{
    char reports[RTK_PATH_SIZE + RTK_MAX_NAME];
    const rtk_conditions looking = {.variables = {RTK_VARIABLE_BETWEEN "=1", reports}};
    const char first_letter = pinned->pins.library.text[0];
    rtk_scratch_name(&pinned->scratch, ".races", &pinned->race_reports);
    snprintf(reports, sizeof reports, "TSAN_OPTIONS=exitcode=0:atexit_sleep_ms=0:log_path='%s'",
             pinned->race_reports.text);
    pinned->pins.library.text[0] = '\0';
    const bool ran = run_pinned(pinned, &looking, &pinned->env, run, error);
    pinned->pins.library.text[0] = first_letter;
    return ran;
}

static void drop_library(rtk_pinned_run *pinned, const char *reason)
{
    pinned->pins.library.text[0] = '\0';
    rtk_error_set(&pinned->pins.no_library, RETICK_OK, "%s", reason);
}

/* Gives the library up if the program ignores it, or runs only without it. */
static bool make_pinned_run(rtk_pinned_run *pinned, rtk_run *run, rtk_error *error)
{
    const rtk_conditions base = {.unwatched = pinned->options->unwatched ? RTK_AUDIT_ALL
                                                                         : RTK_AUDIT_OBJECTS};
    if (!run_without_library(pinned, run, error)) {
        return false;
    }
    const bool runs_without = !rtk_run_failed(&run->report);
    if (!runs_without && (!run->report.opened || run->report.outcome >= RTK_RUN_LOST_INPUT)) {
        return true;
    }
    pinned->first_log = run->log;
    read_program_traits(pinned, run);
    if (pinned->options->timeout_seconds == 0) {
        pinned->control.timeout_seconds =
            least_patience_seconds + patience_factor * run->report.seconds;
    }
    if (!run_pinned(pinned, &base, &pinned->env, run, error)) {
        return false;
    }
    if (pinned->pins.library.text[0] == '\0') {
        return true;
    }
    if (runs_without && rtk_run_failed(&run->report)) {
        drop_library(pinned, "the program does not run with " RTK_CONDITIONS_FILE);
    } else if (runs_without && !read_program_traits(pinned, run)) {
        drop_library(pinned, pinned->on_glibc ? "the program does not load " RTK_CONDITIONS_FILE
                                                "; is it static?"
                                              : "needs Linux and glibc");
    } else {
        return true;
    }
    return run_pinned(pinned, &base, &pinned->env, run, error);
}

/* An interval that 2, 3 and 5 do not divide keeps the rejoins from all falling on one beat of the
 * game, and meets some frames of a game that numbers them in steps. */
static bool take_snapshots(rtk_pinned_run *pinned, rtk_error *error)
{
    const rtk_conditions base = {0};
    const int64_t first = pinned->range.first_frame;
    int64_t interval = (pinned->range.last_required_frame - first) / RTK_MAX_REJOINS | 1;
    while (interval % 3 == 0 || interval % 5 == 0) {
        interval += 2;
    }
    rtk_recorder_env env = pinned->env;
    rtk_run run;
    env.snapshot_every = interval > 0 && interval < INT32_MAX ? (uint32_t)interval : INT32_MAX;
    if (!run_pinned(pinned, &base, &env, &run, error)) {
        return false;
    }
    rtk_error ignored;
    rtk_log *log = rtk_run_failed(&run.report) ? NULL : rtk_log_open(run.log.text, &ignored);
    rtk_snapshot snapshot = {.frame = pinned->range.last_required_frame + 1};
    while (log && pinned->rejoin_count < RTK_MAX_REJOINS &&
           rtk_log_snapshot(log, snapshot.frame - 1, &snapshot, &ignored) == RTK_FOUND &&
           snapshot.frame > first) {
        memmove(pinned->rejoin_frames + 1, pinned->rejoin_frames,
                pinned->rejoin_count++ * sizeof *pinned->rejoin_frames);
        pinned->rejoin_frames[0] = snapshot.frame;
    }
    rtk_log_close(log);
    pinned->snapshot_log = run.log;
    pinned->snapshot_every = env.snapshot_every;
    return true;
}

bool rtk_pinned_run_init(rtk_pinned_run *pinned, const rtk_hunt_options *options,
                         rtk_run_report *failure, rtk_error *error)
{
    const rtk_named_log log = {options->log, options->log_name};
    *pinned = (rtk_pinned_run){.options = options,
                               .control = {.timeout_seconds = options->timeout_seconds,
                                           .idle_seconds = options->idle_seconds}};
    if (!rtk_log_range_read(&pinned->range, log, &options->compare, error)) {
        return false;
    }
    pinned->env = rtk_log_range_env(&pinned->range, options->log, &options->compare);
    rtk_pins_init(&pinned->pins, options->program);
    rtk_run run;
    if (!make_pinned_run(pinned, &run, error)) {
        return false;
    }
    if (rtk_run_failed(&run.report)) {
        *failure = run.report;
        *error = run.report.error;
        if (run.report.opened && run.report.outcome != RTK_RUN_LOST_INPUT) {
            rtk_error_prefix(error, "with everything pinned");
        }
        return false;
    }
    pinned->pinned_log = run.log;
    read_program_traits(pinned, &run);
    rtk_scratch_name(&pinned->scratch, ".locales", &pinned->locale_folder);
    pinned->has_locale = rtk_hunt_wants(options, "locale") && !pinned->scratch.failed &&
                         rtk_locale_prepare(&pinned->locale, pinned->locale_folder.text);
    return !pinned->can_restore || !rtk_hunt_wants(options, "rejoin") ||
           take_snapshots(pinned, error);
}

void rtk_pinned_run_free(rtk_pinned_run *pinned)
{
    rtk_scratch_close(&pinned->scratch);
}
