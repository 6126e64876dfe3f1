/* Runs a side again as it was traced, and hands it to gdb just before a step.
 *
 * The tracer is loaded as before, so that memory lies and is filled alike, but it traces nothing.
 * As the step's tick begins it writes an invitation and waits. gdb then attaches, and lets the
 * step's instruction pass as often as it ran before the step. */
#include "replay/root/search.h"

#include "replay/line/debugger.h"
#include "replay/run/preload.h"
#include "support/os/output.h"
#include "support/text/escape.h"

#include <inttypes.h>

static const double poll_seconds = 0.01;

typedef struct stopping {
    const rtk_stop_request *request;
    rtk_scratch *scratch;
    rtk_tracer_plan plan;
} stopping;

static bool read_invitation(const char *path, rtk_tracer_invitation *invitation)
{
    rtk_error ignored;
    FILE *file = rtk_file_open(path, "rb", &ignored);
    if (file == NULL) {
        return false;
    }
    const bool is_whole = fread(invitation, sizeof *invitation, 1, file) == 1;
    fclose(file);
    return is_whole;
}

static bool await_tick(const stopping *work, rtk_run *run, rtk_tracer_invitation *invitation,
                       rtk_error *error)
{
    const rtk_stop_request *request = work->request;
    while (!read_invitation(work->plan.invitation, invitation) ||
           (request->may_start != NULL && !request->may_start(request->user))) {
        if (rtk_runs_wait(run, 1, poll_seconds)) {
            *error = run->report.error;
            return !rtk_run_failed(&run->report) &&
                   RTK_FAIL(error, RETICK_ERROR_REPLAY, "%s ended before it came to that step",
                            rtk_launch_name(run->launch));
        }
    }
    return true;
}

static bool find_address(const stopping *work, const char *steps, uint64_t *address,
                         rtk_error *error)
{
    const rtk_stop *stop = work->request->stop;
    rtk_code_files files = {0};
    rtk_step_log log = {0};
    *address = 0;
    const bool is_read = rtk_step_log_open(&log, steps, NULL, &files, error);
    for (size_t i = 0; is_read && i < log.modules.count; i++) {
        if (strcmp(log.modules.items[i].file->path, stop->module) == 0) {
            *address = log.modules.items[i].place.bias + stop->offset;
        }
    }
    rtk_step_log_close(&log);
    rtk_code_files_free(&files);
    return is_read && (*address != 0 ||
                       RTK_FAIL(error, RETICK_ERROR_REPLAY,
                                "%s is not loaded yet as the step's frame begins", stop->module));
}

static void put_script(rtk_buffer *script, const rtk_stop *stop, uint64_t address, uint64_t flag)
{
    rtk_put_format(script,
                   "set language c\n"
                   "set confirm off\n"
                   "set pagination off\n"
                   "handle all nostop noprint pass\n"
                   "break *%" PRIu64 "\n"
                   "ignore $bpnum %" PRIu64 "\n"
                   "set var *(int *) %" PRIu64 " = 1\n"
                   "set language auto\n"
                   "continue\n"
                   "delete\n"
                   "handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT stop print\n"
                   "if $_thread == 0\n"
                   "  echo \\nretick: this run did not come to that step again.\\n\n"
                   "else\n"
                   "  backtrace\n"
                   "  echo \\nretick: stopped just before the step.%s\\n\n"
                   "end\n",
                   address, stop->count - 1, flag,
                   stop->is_shared ? " Several threads run it, so it may be another's turn." : "");
}

static bool attend(rtk_run *run, const char *steps, void *user, rtk_error *error)
{
    const stopping *work = user;
    const rtk_stop *stop = work->request->stop;
    rtk_tracer_invitation invitation;
    uint64_t address = 0;
    if (!await_tick(work, run, &invitation, error) || !find_address(work, steps, &address, error)) {
        return false;
    }
    rtk_path path;
    rtk_buffer script = {0};
    rtk_scratch_name(work->scratch, ".gdb", &path);
    put_script(&script, stop, address, invitation.flag);
    const bool has_run =
        (!script.failed || RTK_FAIL_MEMORY(error)) &&
        rtk_output_write(path.text, rtk_buffer_span(&script), error) &&
        rtk_debugger_attach(invitation.process, stop->program, path.text, run, error);
    rtk_buffer_free(&script);
    return has_run;
}

bool rtk_root_break(const rtk_root_query *sides, const rtk_stop_request *request, rtk_error *error)
{
    /* The tracer hears of ticks only from a probe that was asked for a cell; this is none. */
    static const rtk_root_start no_cell = {
        .cells = {{.table = "", .field = "", .key = "", .row = RTK_MAX_ROWS},
                  {.table = "", .field = "", .key = "", .row = RTK_MAX_ROWS}}};
    const rtk_stop *stop = request->stop;
    rtk_root_query query = *sides;
    query.programs[request->side] = stop->program;
    query.envs[request->side].start_at = stop->start_at;
    query.frame = stop->traced_frame;
    query.stop_after = query.envs[request->side].stop_after;
    rtk_search search = {.query = &query,
                         .start = &no_cell,
                         .control = *query.control,
                         .binds_lazily = stop->binds_lazily};
    search.control.timeout_seconds = 0; /* nobody's session in a debugger should time out */
    stopping work = {request, query.scratch, {.first_tick = stop->tick, .last_tick = stop->tick}};
    rtk_path invitation;
    rtk_scratch_name(query.scratch, ".invitation", &invitation);
    snprintf(work.plan.invitation, sizeof work.plan.invitation, "%.*s",
             (int)sizeof work.plan.invitation - 1, invitation.text);
    return rtk_preload_find(&search.tracer, RTK_TRACER_FILE, error) &&
           rtk_run_with_tracer(&search, request->side, &work.plan, attend, &work, error);
}
