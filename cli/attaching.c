#include "cli/attaching.h"

#include "cli/print.h"
#include "cli/running.h"
#include "replay/attach/choose_state.h"
#include "replay/attach/host.h"
#include "replay/attach/plan.h"
#include "support/os/output.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

enum { SHOWN_NAMES = 8, MAX_EXIT_STATUS = 255 };

/* There is one, as there is one environment. */
static struct attachment {
    rtk_description description;
    const char *file_to_write;
    const char *unfollowed; /* unless a survey finds them */
    bool has_file;
    bool is_attached;
    bool chooses_state;
    rtk_scratch scratch;
    rtk_launch launches[RTK_SIDES];
    rtk_noise_search searches[RTK_SIDES];
    rtk_survey_run first_runs[RTK_SIDES];
} current;

static bool add_options(rtk_setting_key key, const char *const *values, size_t count,
                        rtk_error *error)
{
    for (size_t i = 0; i < count; i++) {
        if (*values[i] == '\0' || strlen(values[i]) > RTK_MAX_SETTING ||
            strpbrk(values[i], ";\r\n") != NULL) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                            "--%s takes one name or expression of up to %d bytes, and not '%s'",
                            rtk_setting_name(key), RTK_MAX_SETTING, values[i]);
        }
        rtk_description_add(&current.description, key, "%s", values[i]);
    }
    return true;
}

static bool accept_statuses(rtk_error *error)
{
    for (size_t i = 0; i < current.description.settings.count; i++) {
        const rtk_setting *setting = &current.description.settings.items[i];
        char *end = NULL;
        const unsigned long status = strtoul(setting->value, &end, 10);
        if (setting->key == RTK_SETTING_EXIT_STATUS && (*end != '\0' || status > MAX_EXIT_STATUS)) {
            return RTK_FAIL(error, RETICK_ERROR_MISUSE, "an exit status is 0 to %d, and not '%s'",
                            MAX_EXIT_STATUS, setting->value);
        }
        if (setting->key == RTK_SETTING_EXIT_STATUS) {
            rtk_runs_accept_status((uint8_t)status);
        }
    }
    return true;
}

static bool read_options(const rtk_arguments *arguments, rtk_error *error)
{
    const char *file = arguments->describe;
    current.has_file = file != NULL;
    if (file != NULL && arguments->tick != NULL && rtk_path_kind_of(file) == RTK_PATH_MISSING) {
        current.file_to_write = file;
        rtk_description_add(
            &current.description, RTK_SETTING_COMMENT,
            "What retick records of this program. Give it to any command as --describe FILE.");
    } else if (file != NULL && !rtk_description_read(&current.description, file, error)) {
        return false;
    }
    if (!add_options(RTK_SETTING_TICK, &arguments->tick, arguments->tick != NULL, error) ||
        !add_options(RTK_SETTING_FRAME_COUNTER, &arguments->frame_counter,
                     arguments->frame_counter != NULL, error) ||
        !add_options(RTK_SETTING_INPUT, arguments->input_variables.items,
                     arguments->input_variables.count, error) ||
        !add_options(RTK_SETTING_EXIT_STATUS, arguments->exit_statuses.items,
                     arguments->exit_statuses.count, error) ||
        !add_options(RTK_SETTING_STATE, arguments->states.items, arguments->states.count, error)) {
        return false;
    }
    current.is_attached = rtk_description_get(&current.description, RTK_SETTING_TICK) != NULL;
    if (!current.is_attached && (file != NULL || arguments->frame_counter != NULL ||
                                 arguments->states.count + arguments->input_variables.count > 0)) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "name the function that runs once a frame, with --tick");
    }
    return accept_statuses(error);
}

static bool write_description(rtk_error *error)
{
    if (current.file_to_write == NULL) {
        return true;
    }
    rtk_buffer text = {0};
    rtk_put_description(&text, &current.description);
    const bool is_written = (!text.failed || RTK_FAIL_MEMORY(error)) &&
                            rtk_output_write(current.file_to_write, rtk_buffer_span(&text), error);
    rtk_buffer_free(&text);
    if (is_written) {
        rtk_say("Wrote what is recorded, and what more could be, to %s", current.file_to_write);
    }
    current.file_to_write = NULL;
    return is_written;
}

static void say_list(const char *title, const rtk_paths *list, size_t most)
{
    rtk_buffer names = {0};
    for (size_t i = 0; i < list->count && i < most; i++) {
        rtk_put_format(&names, "%s%s", i > 0 ? ", " : "", list->items[i]);
    }
    if (list->count > most) {
        rtk_put_format(&names, " and %zu more", list->count - most);
    }
    if (list->count > 0) {
        rtk_say("%s: %s", title, rtk_buffer_string(&names));
    }
    rtk_buffer_free(&names);
}

static void say_choice(const rtk_state_choice *choice)
{
    const rtk_paths *lists = choice->lists;
    say_list("State, as the tick writes it", &lists[RTK_CHOSEN_STATE], SHOWN_NAMES);
    say_list("Set aside, since two runs differ there and nothing is computed from it",
             &lists[RTK_CHOSEN_NOISE], SIZE_MAX);
    if (lists[RTK_CHOSEN_NOISE].count > 0) {
        rtk_say("If one of those is a result, such as a score, name the state with --state.");
    }
    say_list("Set aside, since one build lacks it", &lists[RTK_CHOSEN_ONE_SIDED], SIZE_MAX);
    say_list("Compared, though two runs of one build differ there", &lists[RTK_CHOSEN_UNSTABLE],
             SHOWN_NAMES);
    say_list("Not followed past its first element, since no length is known",
             &lists[RTK_CHOSEN_UNSIZED], SHOWN_NAMES);
    say_list("Not followed, since no type is known", &lists[RTK_CHOSEN_UNFOLLOWED], SHOWN_NAMES);
    if (lists[RTK_CHOSEN_UNSIZED].count + lists[RTK_CHOSEN_UNFOLLOWED].count > 0 &&
        current.file_to_write == NULL) {
        rtk_say(
            "%s",
            current.has_file
                ? "The description can give their lengths and types."
                : "--describe FILE lists it all in a file, where you can give lengths and types.");
    }
}

static void free_choice(rtk_state_choice *choice)
{
    for (size_t i = 0; i < RTK_CHOICE_LISTS; i++) {
        rtk_paths_free(&choice->lists[i]);
    }
}

static bool attach_as_described(rtk_error *error)
{
    return rtk_attach(&current.description, error) &&
           (current.unfollowed = rtk_attach_collect_unfollowed(error)) != NULL;
}

/* Once the runs have ended. */
static bool say_unfollowed(rtk_error *error)
{
    rtk_state_choice choice = {0};
    const bool is_read =
        rtk_read_unfollowed(current.unfollowed, &current.description, &choice, error);
    fflush(stdout);
    say_choice(&choice);
    free_choice(&choice);
    return is_read && (current.chooses_state || write_description(error));
}

static bool choose_state(size_t count, const rtk_recorder_env *replaying,
                         const rtk_control *control, rtk_error *error)
{
    rtk_state_choice choice = {0};
    for (size_t i = 0; i < count; i++) {
        rtk_noise_search *search = &current.searches[i];
        search->launch = &current.launches[i];
        search->env = *replaying;
        search->control = control;
        search->scratch = &current.scratch;
    }
    const bool is_chosen =
        rtk_choose_state(current.searches, count, &current.description, &choice, error);
    if (is_chosen) {
        say_choice(&choice);
    }
    free_choice(&choice);
    return is_chosen && write_description(error);
}

/* Starts a live run, which is also the first survey if one is needed. */
static void start_live(size_t side, rtk_recorder_env env, const rtk_control *control)
{
    rtk_survey_run *run = &current.first_runs[side];
    run->launch = current.launches[side];
    if (current.chooses_state) {
        rtk_survey_prepare(run, &current.launches[side], (rtk_survey_setup){.fill = RTK_FILL_ZERO},
                           &env, &current.scratch);
    }
    rtk_run_start(&run->run, &run->launch, &env, control, &current.scratch);
}

static bool finish_live(size_t side, rtk_error *error)
{
    rtk_survey_run *run = &current.first_runs[side];
    rtk_runs_finish(&run->run, 1);
    current.searches[side].natural_seconds = run->run.report.seconds;
    return !current.chooses_state || rtk_survey_read(&current.searches[side].natural, run, error);
}

static int64_t last_frame_of(const char *path)
{
    rtk_error ignored;
    rtk_log *log = rtk_log_open(path, &ignored);
    const int64_t frame = log != NULL ? rtk_log_describe(log)->last_frame : RTK_NO_FRAME;
    rtk_log_close(log);
    return frame;
}

/* Lets both sides play, and takes the longer log, so that one that ends early is noticed. A side
 * that crashes or hangs is left for the command to judge. */
static const char *record_sides(const rtk_arguments *arguments, const rtk_control *control,
                                rtk_error *error)
{
    rtk_recorder_env env = rtk_recorder_env_default();
    env.level = RETICK_LEVEL_INPUTS;
    env.stop_after = arguments->compare.has_to ? arguments->compare.to : RTK_NO_FRAME;
    int64_t last_frames[RTK_SIDES];
    bool is_recorded = true;
    for (size_t side = 0; side < RTK_SIDES; side++) {
        start_live(side, env, control);
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        const rtk_run *run = &current.first_runs[side].run;
        is_recorded &= finish_live(side, error);
        last_frames[side] = last_frame_of(run->log.text);
        if (is_recorded && rtk_run_failed(&run->report) &&
            (last_frames[side] == RTK_NO_FRAME || run->report.outcome == RTK_RUN_CANCELLED ||
             run->report.outcome == RTK_RUN_RECORDER_FAILED)) {
            current.searches[side].failure = run->report;
            *error = run->report.error;
            is_recorded = false;
        }
    }
    const bool has_counter =
        rtk_description_get(&current.description, RTK_SETTING_FRAME_COUNTER) != NULL;
    if (is_recorded && current.is_attached && !has_counter &&
        last_frames[RTK_LEFT] != last_frames[RTK_RIGHT]) {
        rtk_warn("the sides call the tick %" PRId64 " and %" PRId64
                 " times; if one rolls back, name the game's count of frames with --frame-counter",
                 last_frames[RTK_LEFT] + 1, last_frames[RTK_RIGHT] + 1);
    }
    /* A game that rolls back may end on frames that it only predicted. */
    const size_t longer = (last_frames[RTK_RIGHT] > last_frames[RTK_LEFT]) !=
                          (has_counter && last_frames[RTK_RIGHT] != last_frames[RTK_LEFT]);
    if (rtk_description_get(&current.description, RTK_SETTING_INPUT) != NULL) {
        rtk_survey_free(&current.searches[1 - longer].natural); /* it had other inputs */
    }
    return is_recorded ? current.first_runs[longer].run.log.text : NULL;
}

/* Whether a log names its state. If so, says what it leaves out. */
static bool takes_logged_state(const char *path)
{
    rtk_description kept = {0};
    rtk_paths set_aside = {0};
    rtk_error ignored;
    const bool has_state = rtk_description_read_log(&kept, path, &ignored) &&
                           rtk_description_get(&kept, RTK_SETTING_STATE) != NULL;
    for (size_t i = 0; has_state && i < kept.settings.count; i++) {
        if (kept.settings.items[i].key == RTK_SETTING_COSMETIC) {
            rtk_paths_add(&set_aside, kept.settings.items[i].value, &ignored);
        }
    }
    say_list("Set aside, as when the log was recorded", &set_aside, SHOWN_NAMES);
    rtk_paths_free(&set_aside);
    rtk_description_free(&kept);
    return has_state;
}

rtk_description *rtk_chosen_state(const char *log)
{
    rtk_description *description = &current.description;
    rtk_error ignored; /* the runs read the log again, and say what is wrong with it */
    const bool has_state =
        current.is_attached && (rtk_description_has_state(description) ||
                                rtk_description_read_log(description, log, &ignored));
    return has_state && rtk_description_says_yes(description, RTK_SETTING_CHOSEN) ? description
                                                                                  : NULL;
}

/* One program is compared with its log, so it takes the state that the log was made with. Two sides
 * get a choice that suits them both. */
static bool choose_on_log(const rtk_arguments *arguments, const rtk_control *control,
                          rtk_error *error)
{
    const bool has_sides =
        arguments->sides[RTK_LEFT] != NULL && arguments->sides[RTK_RIGHT] != NULL;
    if (!has_sides && (arguments->program == NULL || arguments->operand_count != 1 ||
                       rtk_path_kind_of(arguments->operands[0]) != RTK_PATH_FILE)) {
        return attach_as_described(error);
    }
    rtk_opened_log log;
    if (!rtk_opened_log_open(&log, arguments->operands[0], error)) {
        return false;
    }
    rtk_recorder_env env = rtk_recorder_env_default();
    env.replay = log.log_path;
    env.stop_after = arguments->compare.has_to ? arguments->compare.to : RTK_NO_FRAME;
    if (!has_sides) {
        current.launches[0] = (rtk_launch){.arguments = arguments->program};
    }
    const bool is_chosen = !has_sides && takes_logged_state(log.log_path)
                               ? attach_as_described(error)
                               : choose_state(has_sides ? RTK_SIDES : 1, &env, control, error);
    rtk_opened_log_close(&log);
    return is_chosen;
}

static bool prepare(rtk_arguments *arguments, const char **own_log, rtk_error *error)
{
    const rtk_control control = {.timeout_seconds = arguments->timeout};
    if (!read_options(arguments, error)) {
        return false;
    }
    current.chooses_state = current.is_attached && !rtk_description_has_state(&current.description);
    if (current.is_attached &&
        !(current.chooses_state ? rtk_attach_for_survey(&current.description, error)
                                : attach_as_described(error))) {
        return false;
    }
    for (rtk_side side = RTK_LEFT; side <= RTK_RIGHT; side++) {
        current.launches[side] = rtk_side_from(arguments, side);
    }
    if (arguments->operand_count == 0 && arguments->sides[RTK_LEFT] != NULL &&
        arguments->sides[RTK_RIGHT] != NULL) {
        if ((*own_log = record_sides(arguments, &control, error)) == NULL) {
            return false;
        }
        arguments->operands = own_log;
        arguments->operand_count = 1;
        arguments->log_name = "the first run";
    }
    return !current.chooses_state || arguments->operand_count == 0 ||
           choose_on_log(arguments, &control, error);
}

int rtk_run_command(const rtk_arguments *arguments)
{
    rtk_arguments prepared = *arguments;
    const char *own_log = NULL;
    rtk_error error;
    int code = RTK_EXIT_TROUBLE;
    rtk_chosen_build build = {0};
    if (rtk_choose_build(&build, &prepared, &error) && prepare(&prepared, &own_log, &error)) {
        code = arguments->command->run(&prepared);
        if (current.unfollowed != NULL && !say_unfollowed(&error)) {
            code = rtk_run_trouble(&error, &current.searches[RTK_LEFT].failure);
        }
    } else {
        const bool is_left = rtk_run_failed(&current.searches[RTK_LEFT].failure);
        rtk_run_trouble(&error, &current.searches[is_left ? RTK_LEFT : RTK_RIGHT].failure);
    }
    for (size_t side = 0; side < RTK_SIDES; side++) {
        rtk_noise_search_free(&current.searches[side]);
    }
    rtk_scratch_close(&current.scratch);
    rtk_description_free(&current.description);
    rtk_chosen_build_free(&build);
    return code;
}

/* The log of the play stays in place until its replay has come as far. A replay keeps the set-up
 * of its log, so the choice goes into a copy first. */
static bool add_state_to_log(const char *path, const rtk_recorder_env *wanted,
                             const rtk_control *control, rtk_error *error)
{
    rtk_recorder_env env = rtk_recorder_env_default();
    env.replay = path;
    current.launches[0].setup.console = RTK_CONSOLE_CAPTURED;
    if (!choose_state(1, &env, control, error)) {
        return false;
    }
    env = *wanted;
    env.replay = rtk_scratch_path(&current.scratch, ".rtk", error);
    if (env.replay == NULL ||
        !rtk_copy_log_with_choice(&current.description, path, env.replay, error)) {
        return false;
    }
    env.record = rtk_temporary_beside(path, error);
    if (env.record == NULL) {
        return false;
    }
    rtk_run *run = &current.first_runs[1].run;
    rtk_run_once(run, &current.launches[0], &env, control, &current.scratch);
    rtk_file_copy_permissions(path, env.record);
    const bool is_added =
        (last_frame_of(env.record) == last_frame_of(path) ||
         RTK_FAIL(error, RETICK_ERROR_REPLAY,
                  "its replay does not come as far; name the player's inputs with --input")) &&
        rtk_file_replace(env.record, path, error);
    rtk_temporary_remove(env.record);
    return is_added;
}

bool rtk_record_run(rtk_run *run, const rtk_launch *launch, const rtk_recorder_env *env,
                    const rtk_control *control, rtk_scratch *scratch)
{
    if (!current.chooses_state) {
        return rtk_run_once(run, launch, env, control, scratch);
    }
    rtk_error error;
    current.launches[0] = *launch;
    start_live(0, *env, control);
    const bool is_surveyed = finish_live(0, &error);
    *run = current.first_runs[0].run;
    if (env->level != RETICK_LEVEL_INPUTS && last_frame_of(run->log.text) != RTK_NO_FRAME &&
        !rtk_run_failed(&run->report) &&
        !(is_surveyed && add_state_to_log(run->log.text, env, control, &error))) {
        rtk_error_prefix(&error, "the log holds only the inputs");
        run->report.error = error;
        run->report.outcome = RTK_RUN_ENDED_EARLY;
    }
    return !rtk_run_failed(&run->report);
}
