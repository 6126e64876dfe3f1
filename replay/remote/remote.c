#include "replay/remote/remote.h"

#include "record/probe/protocol.h"
#include "replay/attach/plan.h"
#include "replay/hunt/conditions.h"
#include "replay/inject/step_format.h"
#include "replay/minimize/rewrite.h"
#include "replay/remote/copies.h"
#include "replay/remote/link.h"
#include "replay/remote/script.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <stdlib.h>

enum { REFUSED_STATUS = 2 };

/* A far file that is written here as it grows. Without a path it is dropped. */
typedef struct mirrored_file {
    const char *path;
    FILE *file;
} mirrored_file;

typedef struct far_run {
    const rtk_remote *remote;
    const char *status_path; /* may be null */
    mirrored_file log;
    mirrored_file steps;
    rtk_buffer text; /* of a part that is not passed on as it comes */
    int status;
} far_run;

static bool append_status(const far_run *run, const char *text, rtk_error *error)
{
    FILE *file = run->status_path != NULL ? rtk_file_open(run->status_path, "ab", error) : NULL;
    if (file == NULL) {
        return run->status_path == NULL;
    }
    fputs(text, file);
    return fclose(file) == 0 || RTK_FAIL(error, RETICK_ERROR_IO, "cannot write the status file");
}

static bool mirror(mirrored_file *to, rtk_span bytes, rtk_error *error)
{
    if (to->path == NULL) {
        return true;
    }
    if (to->file == NULL && (to->file = rtk_file_open(to->path, "wb", error)) == NULL) {
        return false;
    }
    return (bytes.size > 0 ? fwrite(bytes.data, 1, bytes.size, to->file) == bytes.size
                           : fflush(to->file) == 0) ||
           RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write; this machine's disk may be full",
                    to->path);
}

static void close_mirror(const mirrored_file *mirrored)
{
    if (mirrored->file != NULL) {
        fclose(mirrored->file);
    }
}

static bool fetch_files(const far_run *run, rtk_error *error)
{
    return run->log.path == NULL ||
           rtk_remote_fetch(run->remote, run->log.path, run->steps.path != NULL, error);
}

/* The tool may stop us soon after "finished", so the files come before that. */
static bool take_text(far_run *run, const char *kind, const char *text, rtk_error *error)
{
    if (strcmp(kind, "status") == 0) {
        return (strstr(text, "finished") == NULL || fetch_files(run, error)) &&
               append_status(run, text, error);
    }
    if (strcmp(kind, "tracer") == 0) {
        return run->log.path == NULL || rtk_remote_note_tracer(run->log.path, error);
    }
    if (strcmp(kind, "exit") == 0) {
        run->status = (int)strtol(text, NULL, 10);
        return fetch_files(run, error);
    }
    return strcmp(kind, "error") != 0 ||
           RTK_FAIL(error, RETICK_ERROR_IO, "%s cannot run it: %s", run->remote->name, text);
}

static bool take_part(void *user, const char *kind, rtk_span bytes, rtk_error *error)
{
    far_run *run = user;
    if (strcmp(kind, "log") == 0 || strcmp(kind, "steps") == 0) {
        return mirror(strcmp(kind, "log") == 0 ? &run->log : &run->steps, bytes, error);
    }
    if (bytes.size == 0) {
        const bool ok = take_text(run, kind, rtk_buffer_string(&run->text), error);
        run->text.size = 0;
        return ok;
    }
    if (strcmp(kind, "output") == 0) {
        fwrite(bytes.data, 1, bytes.size, stderr);
    } else if (run->text.size < RTK_PATH_SIZE) {
        rtk_put_bytes(&run->text, bytes.data, bytes.size);
    }
    return true;
}

/* Only a tool's scratch logs have stacks, and those lie beside its status files. */
static bool is_scratch(const far_run *run)
{
    return run->log.path != NULL && run->status_path != NULL &&
           strncmp(run->log.path, run->status_path,
                   (size_t)(rtk_base_name(run->status_path) - run->status_path)) == 0;
}

static bool waits_for_debugger(const char *plan_path)
{
    rtk_error ignored;
    rtk_span plan = {0};
    const bool waits = plan_path != NULL && rtk_file_map(plan_path, &plan, &ignored) &&
                       plan.size == sizeof(rtk_tracer_plan) &&
                       plan.data[offsetof(rtk_tracer_plan, invitation)] != '\0';
    rtk_file_unmap(plan);
    return waits;
}

static bool check_local_needs(const rtk_remote *remote, const char *plan, rtk_error *error)
{
    if (rtk_remote_variable(RTK_VARIABLE_PINNED) != NULL ||
        rtk_remote_variable(RTK_VARIABLE_DESCRIPTION) != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "experiments and --tick change how the game starts, which cannot be done "
                        "from here; run retick on %s itself",
                        remote->name);
    }
    return !waits_for_debugger(plan) ||
           RTK_FAIL(error, RETICK_ERROR_MISUSE,
                    "gdb cannot reach a program on %s; run retick there", remote->name);
}

/* A copy of the log with only its inputs, and the snapshot that the replay will start from. Null if
 * the log is not sound: it then goes as it is, and the far recorder says what is wrong. */
static const char *copy_inputs(const char *log, const char *beside)
{
    rtk_error ignored;
    const char *start = rtk_remote_variable("RETICK_START_AT");
    const rtk_rewriting how = {.last_frame = INT64_MAX,
                               .has_start = start != NULL,
                               .start_at = start != NULL ? strtoll(start, NULL, 10) : 0};
    const char *copy = rtk_link_temporary(beside, &ignored);
    if (copy != NULL && !rtk_rewrite_log((rtk_named_log){log, NULL}, copy, &how, &ignored)) {
        rtk_temporary_remove(copy);
        return NULL;
    }
    return copy;
}

static bool run_script(far_run *run, const char *plan, rtk_error *error)
{
    const char *log = rtk_remote_variable("RETICK_REPLAY");
    if (log != NULL && rtk_path_kind_of(log) != RTK_PATH_FILE) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s: there is no such log to replay", log);
    }
    const char *inputs = log != NULL ? copy_inputs(log, run->status_path) : NULL;
    const rtk_far_script script = {.program = run->remote->program,
                                   .plan = plan,
                                   .replay = inputs != NULL ? inputs : log,
                                   .records = run->log.path != NULL,
                                   .looks_for_tracer =
                                       rtk_remote_variable("RETICK_PROBE_FRAME") != NULL,
                                   .fixed_addresses = rtk_process_has_fixed_addresses()};
    const char *const attachments[] = {plan, script.replay, NULL};
    rtk_buffer text = {0};
    rtk_put_far_script(&text, &script);
    const char *whole = rtk_buffer_string(&text);
    const bool ok = (!text.failed || RTK_FAIL_MEMORY(error)) &&
                    rtk_link_run(run->remote, whole, attachments + (plan == NULL), run->status_path,
                                 take_part, run, error);
    rtk_buffer_free(&text);
    rtk_temporary_remove(inputs);
    return ok;
}

bool rtk_remote_run(const rtk_remote *remote, int *status, rtk_error *error)
{
    const char *plan = rtk_remote_variable(RTK_VARIABLE_PLAN);
    rtk_path steps;
    snprintf(steps.text, sizeof steps.text, "%s" RTK_STEPS_SUFFIX, plan != NULL ? plan : "");
    far_run run = {.remote = remote,
                   .status_path = rtk_remote_variable("RETICK_STATUS"),
                   .log.path = rtk_remote_variable("RETICK_RECORD"),
                   .steps.path = plan != NULL ? steps.text : NULL};
    const bool ok = check_local_needs(remote, plan, error) &&
                    (!is_scratch(&run) || rtk_remote_mark(remote, run.log.path, error)) &&
                    run_script(&run, plan, error);
    close_mirror(&run.log);
    close_mirror(&run.steps);
    bool is_told = false; /* to the tool, which says it for us */
    if (!ok && run.status_path != NULL) {
        rtk_error ignored;
        run.text.size = 0;
        rtk_put_string(&run.text, "refused ");
        rtk_put_escaped(&run.text, rtk_span_of(error->message), RTK_ESCAPE_TERMINAL);
        rtk_put_u8(&run.text, '\n');
        is_told = append_status(&run, rtk_buffer_string(&run.text), &ignored);
    }
    *status = ok ? run.status : REFUSED_STATUS;
    rtk_buffer_free(&run.text);
    return ok || is_told;
}
