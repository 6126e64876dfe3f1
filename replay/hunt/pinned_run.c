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

bool rtk_pinned_run_judge(const rtk_pinned_run *ground, rtk_run *run)
{
    rtk_run_judge_length(run, &ground->outline);
    /* The log of a crash ends in the same crash. */
    return !rtk_run_failed(&run->report) ||
           (ground->outline.ends_inside_frame && run->report.outcome != RTK_RUN_CANCELLED &&
            run->report.last_frame >= ground->outline.last_required_frame);
}

static bool run_pinned(rtk_pinned_run *ground, const rtk_conditions *conditions,
                       const rtk_recorder_env *steering, rtk_run *run, rtk_error *error)
{
    rtk_staged_run staged;
    const bool started =
        rtk_staged_run_init(&staged, &ground->pins, conditions, "the program", 0, error);
    if (started) {
        rtk_run_once(run, &staged.launch, steering, &ground->control, &ground->scratch);
        if (steering->stop_after == ground->steering.stop_after &&
            rtk_pinned_run_judge(ground, run)) {
            run->report.outcome = RTK_RUN_DONE;
        }
        run->launch = NULL;
    }
    rtk_staged_run_free(&staged);
    return started;
}

/* Adds what a run's log says of its program; one that crashed lists no modules. True if libfaketime
 * was loaded. */
static bool read_survey(rtk_pinned_run *ground, const rtk_run *run)
{
    rtk_error ignored;
    rtk_arena arena = {0};
    rtk_modules modules = {0};
    rtk_span unused;
    rtk_log *log = rtk_log_open(run->log.text, &ignored);
    if (log && rtk_modules_read(&modules, log, &arena, &ignored)) {
        const rtk_header *header = &rtk_log_describe(log)->header;
        ground->on_glibc |= modules.count > 0;
        ground->on_x86 = strstr(header->platform, "x86_64") != NULL;
        ground->can_restore = header->can_restore;
        ground->has_threads |=
            rtk_note_find(log, RTK_NOTE_THREADS, NULL, &arena, &unused, &ignored) == RTK_FOUND;
        ground->has_sanitizer |= rtk_modules_include(&modules, "libasan");
        ground->has_own_malloc |= rtk_modules_include(&modules, "libjemalloc") ||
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

static bool survey(rtk_pinned_run *ground, rtk_run_report *failure, rtk_error *error)
{
    const rtk_conditions pinned = {0};
    rtk_recorder_env steering = ground->steering;
    rtk_run run;
    steering.stop_after = ground->outline.first_frame;
    if (!run_pinned(ground, &pinned, &steering, &run, error)) {
        return false;
    }
    if (rtk_run_failed(&run.report) && !run.report.finished) {
        return fail_with(&run, failure, error);
    }
    read_survey(ground, &run);
    if (!ground->on_glibc || !rtk_find_clock_library(&ground->clock_library)) {
        ground->no_clock_reason =
            ground->on_glibc ? "libfaketime is not installed" : "needs Linux and glibc";
        return true;
    }
    ground->pins.clock_library = ground->clock_library.text;
    ground->control.timeout_seconds = clock_patience_seconds + patience_factor * run.report.seconds;
    if (!run_pinned(ground, &pinned, &steering, &run, error)) {
        return false;
    }
    ground->control.timeout_seconds = ground->options->timeout_seconds;
    if (!run.report.finished || !read_survey(ground, &run)) {
        ground->pins.clock_library = NULL;
        ground->no_clock_reason = run.report.finished
                                      ? "the program does not load libfaketime; is it static?"
                                      : "the program does not run with libfaketime";
    }
    return true;
}

/* An odd interval keeps the rejoins from all falling on one beat of the game. */
static bool take_snapshots(rtk_pinned_run *ground, rtk_error *error)
{
    const rtk_conditions pinned = {0};
    const int64_t first = ground->outline.first_frame;
    const int64_t interval = (ground->outline.last_required_frame - first) / RTK_MAX_REJOINS | 1;
    rtk_recorder_env steering = ground->steering;
    rtk_run run;
    steering.snapshot_every = interval > 0 && interval < INT32_MAX ? (uint32_t)interval : INT32_MAX;
    if (!run_pinned(ground, &pinned, &steering, &run, error)) {
        return false;
    }
    rtk_error ignored;
    rtk_log *log = rtk_run_failed(&run.report) ? NULL : rtk_log_open(run.log.text, &ignored);
    rtk_snapshot snapshot = {.frame = ground->outline.last_required_frame + 1};
    while (log && ground->rejoin_count < RTK_MAX_REJOINS &&
           rtk_log_snapshot(log, snapshot.frame - 1, &snapshot, &ignored) == RTK_FOUND &&
           snapshot.frame > first) {
        memmove(ground->rejoin_frames + 1, ground->rejoin_frames,
                ground->rejoin_count++ * sizeof *ground->rejoin_frames);
        ground->rejoin_frames[0] = snapshot.frame;
    }
    rtk_log_close(log);
    ground->snapshot_log = run.log;
    return true;
}

static void choose_pins(rtk_pinned_run *ground)
{
    const rtk_process_setup addresses = {.fixed_addresses = true};
    const rtk_process_setup cpus = {.cpu_count = 1};
    const rtk_process_setup scheduling = {.batch = true};
    rtk_error ignored;
    if (rtk_hunt_wants(ground->options, "locale")) {
        rtk_odd_locale_init(&ground->locale);
    }
    ground->pins = (rtk_pins){.program = ground->options->program,
                              .addresses = rtk_process_setup_works(&addresses, &ignored),
                              .cpus = rtk_process_setup_works(&cpus, &ignored),
                              .scheduling = rtk_process_setup_works(&scheduling, &ignored),
                              .locale_folder = ground->locale.name ? ground->locale.folder : NULL};
}

bool rtk_pinned_run_init(rtk_pinned_run *ground, const rtk_hunt_options *options,
                         rtk_run_report *failure, rtk_error *error)
{
    const rtk_named_log log = {options->log, options->log_name};
    *ground =
        (rtk_pinned_run){.options = options, .control.timeout_seconds = options->timeout_seconds};
    if (!rtk_log_range_read(&ground->outline, log, &options->compare, error)) {
        return false;
    }
    ground->steering = rtk_log_range_env(&ground->outline, options->log, &options->compare);
    choose_pins(ground);
    const rtk_conditions pinned = {.unwatched = options->unwatched};
    rtk_run run;
    if (!survey(ground, failure, error) ||
        !run_pinned(ground, &pinned, &ground->steering, &run, error)) {
        return false;
    }
    if (rtk_run_failed(&run.report)) {
        fail_with(&run, failure, error);
        rtk_error_prefix(error, "with everything pinned");
        return false;
    }
    ground->pinned_log = run.log;
    read_survey(ground, &run);
    if (options->timeout_seconds == 0) {
        ground->control.timeout_seconds =
            least_patience_seconds + patience_factor * run.report.seconds;
    }
    return !ground->can_restore || !rtk_hunt_wants(options, "rejoin") ||
           take_snapshots(ground, error);
}

void rtk_pinned_run_free(rtk_pinned_run *ground)
{
    rtk_odd_locale_free(&ground->locale);
    rtk_scratch_close(&ground->scratch);
}
