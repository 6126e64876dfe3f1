/* What the user has done with the two sides of a bisection: a question, gdb, a hunt or a
 * minimisation. The last two are the very commands that the screen shows, run as children. */
#include "tui/work/jobs.h"

#include "replay/bisect/why.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <jansson.h>

static const double poll_seconds = 0.1;
static const double grace_seconds = 3;

static bool ask(tui_errand_job *job, rtk_error *error)
{
    const tui_errand *errand = &job->errand;
    return rtk_bisection_ask(job->session->options.bisection, errand->text, errand->frame,
                             errand->side, &job->answer, error);
}

static bool stop(const tui_errand_job *job, rtk_error *error)
{
    rtk_bisection *bisection = job->session->options.bisection;
    const rtk_stop_request request = {.stop = job->errand.stop, .side = (uint32_t)job->errand.side};
    return request.stop != NULL ? rtk_bisection_break(bisection, &request, error)
                                : rtk_line_break(&bisection->query, &bisection->line, error);
}

/* The last line of what a command said, which is its reason for failing. */
static void fail_with_output(const rtk_process *process, rtk_error *error)
{
    char output[RTK_OUTPUT_TAIL];
    rtk_process_output(process, output);
    const char *last = output;
    for (const char *at = output; (at = strstr(at, "retick: ")) != NULL; at++) {
        last = at;
    }
    rtk_error_set(error, RETICK_ERROR_REPLAY, "%.*s", (int)strcspn(last, "\n"), last);
}

/* Runs a command line that starts with "retick", and takes any exit code but 2. */
static bool run_retick(const char *command, const char *json, tui_task *task, rtk_error *error)
{
    static const char name[] = "retick";
    rtk_path self;
    rtk_buffer line = {0};
    rtk_put_escaped(&line, rtk_span_of(rtk_path_beside_self(&self, name) ? self.text : name),
                    RTK_ESCAPE_SHELL);
    const char *words = command + strlen(name) + 1;
    const int verb = (int)strcspn(words, " ");
    rtk_put_format(&line, " %.*s --json%s >", verb, words, words + verb);
    rtk_put_escaped(&line, rtk_span_of(json), RTK_ESCAPE_SHELL);
    rtk_process *process =
        rtk_process_start(&(rtk_process_spec){.command = rtk_buffer_string(&line)}, error);
    rtk_buffer_free(&line);
    if (process == NULL) {
        return false;
    }
    const rtk_progress progress = tui_task_progress(task);
    rtk_exit_status exit = {.status = -1};
    for (bool goes_on = true; goes_on && !rtk_process_poll(process, &exit);) {
        char what[TUI_LABEL_SIZE];
        snprintf(what, sizeof what, "%.*s has run for %d s", verb, words,
                 (int)(rtk_clock_seconds() - task->started_at));
        goes_on = progress.report(progress.user, what, 0, 0);
        if (goes_on) {
            rtk_process_wait(&process, 1, poll_seconds);
        } else {
            rtk_process_stop(process, grace_seconds);
        }
    }
    const bool has_result = exit.signal == 0 && (exit.status == 0 || exit.status == 1);
    if (!has_result) {
        fail_with_output(process, error);
    }
    rtk_process_close(process);
    return has_result;
}

static const char *text_at(const json_t *object, const char *key)
{
    const char *text = json_string_value(json_object_get(object, key));
    return text != NULL ? text : "";
}

static void take_hit(tui_errand_job *job, const json_t *hunt)
{
    const json_t *experiments = json_object_get(hunt, "experiments");
    rtk_error_set(&job->outcome, RETICK_OK, "The hunt found no desync");
    for (size_t i = 0; i < json_array_size(experiments); i++) {
        const json_t *hit = json_array_get(experiments, i);
        const json_t *sides = json_object_get(hit, "sides");
        if (strcmp(text_at(hit, "name"), text_at(hunt, "experiment")) != 0) {
            continue;
        }
        rtk_error_set(&job->outcome, RETICK_OK, "The hunt's experiment %s diverged; it varies %s",
                      text_at(hit, "name"), text_at(hit, "varied"));
        for (size_t side = 0; side < json_array_size(sides) && side < RTK_SIDES; side++) {
            const json_t *command = json_array_get(sides, side);
            job->sides[side] = rtk_arena_copy(&job->arena, json_string_value(command),
                                              json_string_length(command));
        }
    }
}

static bool run_command(tui_errand_job *job, tui_task *task, rtk_error *error)
{
    rtk_scratch scratch = {0};
    const char *json = rtk_scratch_path(&scratch, ".json", error);
    const bool has_run = json != NULL && run_retick(job->errand.text, json, task, error);
    FILE *file = has_run ? rtk_file_open(json, "rb", error) : NULL;
    if (file != NULL && job->errand.kind == TUI_ERRAND_HUNT) {
        json_t *hunt = json_loadf(file, 0, NULL);
        take_hit(job, hunt);
        json_decref(hunt);
    } else if (file != NULL) {
        rtk_error_set(&job->outcome, RETICK_OK, "Opened the minimised log, %s", job->errand.output);
    }
    if (file != NULL) {
        fclose(file);
    }
    rtk_scratch_close(&scratch);
    return file != NULL;
}

static bool work(void *argument, tui_task *task, rtk_error *error)
{
    tui_errand_job *job = argument;
    switch (job->errand.kind) {
    case TUI_ERRAND_ASK:
        return ask(job, error);
    case TUI_ERRAND_STOP:
        return stop(job, error);
    default:
        return run_command(job, task, error);
    }
}

bool tui_start_errand(tui_session *session, tui_task *task)
{
    tui_errand_job *job = &session->jobs->errand;
    if (job->waiting.kind == TUI_NO_ERRAND) {
        return job->errand.kind != TUI_NO_ERRAND;
    }
    if (task->is_running) {
        tui_task_cancel(task);
        return true;
    }
    job->session = session;
    job->errand = job->waiting;
    job->waiting.kind = TUI_NO_ERRAND;
    job->outcome.message[0] = '\0';
    if (job->errand.kind == TUI_ERRAND_ASK) {
        session->answer = NULL;
        rtk_finding_free(&job->answer);
    }
    tui_task_start(task, "running the sides", work, job);
    return true;
}

/* The sides of a hit take the place of those that were given. */
static void take_sides(tui_session *session, const char *const commands[RTK_SIDES])
{
    static const char *const names[] = {"the left side", "the right side"};
    for (int side = 0; side < RTK_SIDES; side++) {
        const char *copy = rtk_arena_copy(&session->arena, commands[side], strlen(commands[side]));
        if (copy == NULL) {
            return;
        }
        session->sides[side] = (rtk_launch){.name = names[side], .command = copy};
        session->bisect.sides[side] = &session->sides[side];
    }
    session->bisect.no_snapshots = true;
    session->focus.frame = RTK_NO_FRAME;
    tui_session_restart(session);
}

bool tui_collect_errand(tui_session *session, const tui_task *task)
{
    tui_errand_job *job = &session->jobs->errand;
    const tui_errand_kind kind = job->errand.kind;
    job->errand.kind = TUI_NO_ERRAND;
    if (kind == TUI_NO_ERRAND) {
        return false;
    }
    if (!task->succeeded || tui_task_is_cancelled(task)) {
        if (!tui_task_is_cancelled(task)) {
            tui_session_remark(session, &task->error);
        }
    } else if (kind == TUI_ERRAND_ASK) {
        session->answer = &job->answer;
        session->changes |= TUI_NEW_ANSWER;
    } else if (kind == TUI_ERRAND_MINIMIZE) {
        tui_session_remark(session, &job->outcome);
        session->next_log = job->errand.output;
        tui_session_restart(session);
    } else if (kind == TUI_ERRAND_HUNT) {
        tui_session_remark(session, &job->outcome);
        if (job->sides[RTK_LEFT] != NULL && job->sides[RTK_RIGHT] != NULL) {
            take_sides(session, job->sides);
        }
    }
    job->sides[RTK_LEFT] = job->sides[RTK_RIGHT] = NULL;
    rtk_arena_free(&job->arena);
    return true;
}

bool tui_session_send(tui_session *session, tui_errand errand)
{
    const char **texts[] = {&errand.text, &errand.output};
    for (size_t i = 0; i < RETICK_COUNT(texts); i++) {
        if (*texts[i] != NULL &&
            (*texts[i] = rtk_arena_copy(&session->arena, *texts[i], strlen(*texts[i]))) == NULL) {
            return false;
        }
    }
    session->jobs->errand.waiting = errand;
    return true;
}

bool tui_session_has_errand(const tui_session *session)
{
    const tui_errand_job *job = &session->jobs->errand;
    return job->waiting.kind != TUI_NO_ERRAND || job->errand.kind != TUI_NO_ERRAND;
}
