/* Two one-frame runs come first. One tells what the program is built on, and the other whether it
 * takes libfaketime, which some programs ignore and some hang on. */
#include "replay/hunt/pinned_run.h"

#include "replay/line/notes.h"

/* A varied run may be much slower than the pinned one, but a hang must end. */
static const double least_patience_seconds = 30;
static const double patience_factor = 50;
static const double clock_patience_seconds = 10;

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
        if (env->stop_after != pinned->env.stop_after) {
            runner.range = NULL;
            runner.log.path = NULL;
        }
        const bool ran = rtk_runner_run(&runner, NULL, error);
        *run = runner.runs[RTK_RIGHT];
        run->report = ran ? run->report : runner.failure;
        ok = ran || rtk_run_failed(&run->report);
    }
    rtk_staged_run_free(&staged);
    return ok;
}

/* Adds what a run's log says of its program; one that crashed lists no modules. True if libfaketime
 * was loaded. */
static bool read_program_traits(rtk_pinned_run *pinned, const rtk_run *run)
{
    rtk_error ignored;
    rtk_arena arena = {0};
    rtk_modules modules = {0};
    rtk_span unused;
    rtk_log *log = rtk_log_open(run->log.text, &ignored);
    if (log && rtk_modules_read(&modules, log, &arena, &ignored)) {
        const rtk_header *header = &rtk_log_describe(log)->header;
        pinned->on_glibc |= modules.count > 0;
        pinned->on_x86 = strstr(header->platform, "x86_64") != NULL;
        pinned->can_restore = header->can_restore;
        pinned->has_threads |=
            rtk_note_find(log, RTK_NOTE_THREADS, NULL, &arena, &unused, &ignored) == RTK_FOUND;
        pinned->has_sanitizer |= rtk_modules_include(&modules, "libasan");
        pinned->has_own_malloc |= rtk_modules_include(&modules, "libjemalloc") ||
                                  rtk_modules_include(&modules, "libtcmalloc") ||
                                  rtk_modules_include(&modules, "libmimalloc");
    }
    const bool has_clock = log && rtk_modules_include(&modules, "libfaketime");
    rtk_log_close(log);
    rtk_arena_free(&arena);
    return has_clock;
}

static bool fail_with(const rtk_run *run, rtk_run_report *failure, rtk_error *error)
{
    *failure = run->report;
    *error = run->report.error;
    return false;
}

static bool inspect_program(rtk_pinned_run *pinned, rtk_run_report *failure, rtk_error *error)
{
    const rtk_conditions base = {0};
    rtk_recorder_env env = pinned->env;
    rtk_run run;
    env.stop_after = pinned->range.first_frame;
    if (!run_pinned(pinned, &base, &env, &run, error)) {
        return false;
    }
    if (rtk_run_failed(&run.report) && !run.report.finished) {
        return fail_with(&run, failure, error);
    }
    read_program_traits(pinned, &run);
    if (!pinned->on_glibc || !rtk_find_clock_library(&pinned->clock_library)) {
        pinned->no_clock_reason =
            pinned->on_glibc ? "libfaketime is not installed" : "needs Linux and glibc";
        return true;
    }
    pinned->pins.clock_library = pinned->clock_library.text;
    pinned->control.timeout_seconds = clock_patience_seconds + patience_factor * run.report.seconds;
    if (!run_pinned(pinned, &base, &env, &run, error)) {
        return false;
    }
    pinned->control.timeout_seconds = pinned->options->timeout_seconds;
    if (!run.report.finished || !read_program_traits(pinned, &run)) {
        pinned->pins.clock_library = NULL;
        pinned->no_clock_reason = run.report.finished
                                      ? "the program does not load libfaketime; is it static?"
                                      : "the program does not run with libfaketime";
    }
    return true;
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
    return true;
}

static void choose_pins(rtk_pinned_run *pinned)
{
    const rtk_process_setup addresses = {.fixed_addresses = true};
    const rtk_process_setup cpus = {.cpu_count = 1};
    const rtk_process_setup scheduling = {.batch = true};
    rtk_error ignored;
    if (rtk_hunt_wants(pinned->options, "locale")) {
        rtk_odd_locale_init(&pinned->locale);
    }
    pinned->pins = (rtk_pins){.program = pinned->options->program,
                              .addresses = rtk_process_setup_works(&addresses, &ignored),
                              .cpus = rtk_process_setup_works(&cpus, &ignored),
                              .scheduling = rtk_process_setup_works(&scheduling, &ignored),
                              .locale_folder = pinned->locale.name ? pinned->locale.folder : NULL};
}

bool rtk_pinned_run_init(rtk_pinned_run *pinned, const rtk_hunt_options *options,
                         rtk_run_report *failure, rtk_error *error)
{
    const rtk_named_log log = {options->log, options->log_name};
    *pinned =
        (rtk_pinned_run){.options = options, .control.timeout_seconds = options->timeout_seconds};
    if (!rtk_log_range_read(&pinned->range, log, &options->compare, error)) {
        return false;
    }
    pinned->env = rtk_log_range_env(&pinned->range, options->log, &options->compare);
    choose_pins(pinned);
    const rtk_conditions base = {.unwatched =
                                     options->unwatched ? RTK_AUDIT_ALL : RTK_AUDIT_OBJECTS};
    rtk_run run;
    if (!inspect_program(pinned, failure, error) ||
        !run_pinned(pinned, &base, &pinned->env, &run, error)) {
        return false;
    }
    if (rtk_run_failed(&run.report)) {
        fail_with(&run, failure, error);
        if (run.report.outcome != RTK_RUN_LOST_INPUT) {
            rtk_error_prefix(error, "with everything pinned");
        }
        return false;
    }
    pinned->pinned_log = run.log;
    read_program_traits(pinned, &run);
    if (options->timeout_seconds == 0) {
        pinned->control.timeout_seconds =
            least_patience_seconds + patience_factor * run.report.seconds;
    }
    return !pinned->can_restore || !rtk_hunt_wants(options, "rejoin") ||
           take_snapshots(pinned, error);
}

void rtk_pinned_run_free(rtk_pinned_run *pinned)
{
    rtk_odd_locale_free(&pinned->locale);
    rtk_scratch_close(&pinned->scratch);
}
