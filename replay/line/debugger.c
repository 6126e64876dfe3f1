/* Where perf cannot watch, gdb does. The probe writes its process id and the address of its mailbox
 * into a file, the invitation, and waits. This file makes a gdb script from it and attaches gdb.
 * The script stops at a function of the probe's, reads from the mailbox which addresses to watch,
 * and writes each hit into the probe's own array, so the report is the same as with perf. For
 * --break, the script counts hits instead, and leaves the user at the one that was named. */
#include "replay/line/debugger.h"

#include "record/probe/protocol.h"
#include "support/os/output.h"
#include "support/text/escape.h"

#include <assert.h>
#include <inttypes.h>

enum { WORD = sizeof(uint64_t), INVITATION_WORDS = 3, PAGE_MASK = 0xfff, NUMBER_SIZE = 24 };

static const double poll_seconds = 0.005;
/* For gdb to leave a program that has ended. */
static const double leave_seconds = 5.0;

typedef struct invitation {
    uint64_t process;
    uint64_t mailbox;
    uint64_t rendezvous;
    char program[RTK_MAX_MODULE_PATH + 1];
} invitation;

rtk_recorder_env rtk_line_rerun_prepare(rtk_line_rerun *rerun, const char *debugger_file)
{
    rtk_recorder_env env = rerun->query->env[rerun->side];
    snprintf(rerun->debugger, sizeof rerun->debugger, "%s=%s", RTK_VARIABLE_DEBUGGER,
             debugger_file ? debugger_file : "");
    size_t count = 0;
    for (; env.environment && env.environment[count]; count++) {
        assert(count < RTK_MAX_QUERY_VARIABLES);
        rerun->variables[count] = env.environment[count];
    }
    rerun->variables[count] = rerun->variable;
    rerun->variables[count + 1] = rerun->debugger;
    rerun->variables[count + 2] = NULL;
    env.environment = rerun->variables;
    env.record = NULL;
    rerun->launch = *rerun->query->sides[rerun->side];
    rerun->launch.setup.fixed_addresses |= rerun->fixed_addresses;
    return env;
}

/* False until the file is whole. */
static bool read_invitation(const char *path, invitation *invited)
{
    rtk_error ignored;
    uint8_t bytes[INVITATION_WORDS * WORD + sizeof invited->program];
    FILE *file = rtk_file_open(path, "rb", &ignored);
    if (!file) {
        return false;
    }
    rtk_cursor cursor = rtk_cursor_over((rtk_span){bytes, fread(bytes, 1, sizeof bytes, file)});
    fclose(file);
    invited->process = rtk_get_u64(&cursor);
    invited->mailbox = rtk_get_u64(&cursor);
    invited->rendezvous = rtk_get_u64(&cursor);
    const uint8_t *end = cursor.failed ? NULL : memchr(cursor.at, '\0', cursor.left);
    if (end) {
        memcpy(invited->program, cursor.at, (size_t)(end - cursor.at) + 1);
    }
    return end != NULL;
}

#define WORD_OF(type, member) (offsetof(type, member) / WORD)

/* Of a packed member only a part is watched. `watch` would pass over a write that leaves that part
 * as it was, so `awatch` stops at every access to it. */
static void put_definitions(rtk_buffer *script, const invitation *invited)
{
    const size_t slots = WORD_OF(rtk_mailbox, slots);
    const size_t aligned = WORD_OF(rtk_mailbox, aligned);
    rtk_put_format(script,
                   "set language c\n"
                   "set $box = (unsigned long long *) %" PRIu64 "\n"
                   "set $rendezvous = %" PRIu64 "\n"
                   "define retick-quiet\n"
                   "  commands $bpnum\n    silent\n  end\n"
                   "end\n"
                   "define retick-watch\n"
                   "  delete\n"
                   "  break *$rendezvous\n"
                   "  retick-quiet\n"
                   "  set $game = $_thread\n"
                   "  set $slot = 0\n"
                   "  while $slot < %d\n"
                   "    set $at = $box[%zu + 2 * $slot]\n"
                   "    set $size = $box[%zu + 2 * $slot]\n"
                   "    if $size != 0\n"
                   "      if $size == $box[%zu + 2 * $slot]\n"
                   "        eval \"watch *(unsigned char (*)[%%llu]) %%llu\", $size, $at\n"
                   "      else\n"
                   "        eval \"awatch *(unsigned char (*)[%%llu]) %%llu\", $size, $at\n"
                   "      end\n"
                   "      retick-quiet\n"
                   "    end\n"
                   "    set $slot = $slot + 1\n"
                   "  end\n"
                   "end\n",
                   invited->mailbox, invited->rendezvous, RTK_SLOTS, aligned, aligned + 1,
                   slots + 1);
}

/* Reads regions of the mailbox into values of the hit. `frame apply 1 -s` lets a read of unmapped
 * memory fail quietly. */
static void put_readings(rtk_buffer *script, size_t values, size_t regions, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const size_t value = values + i;
        const size_t size = regions + 2 * i + 1;
        rtk_put_format(script,
                       "  set var $hit[%zu] = 0\n"
                       "  if $box[%zu] != 0\n"
                       "    frame apply 1 -q -s eval \"set var *(char (*)[%%llu]) ($hit + %zu) = "
                       "*(char (*)[%%llu]) %%llu\", $box[%zu], $box[%zu], $box[%zu]\n"
                       "  end\n",
                       value, size, value, size, size, size - 1);
    }
}

/* The frames of inlined calls repeat an address, which is kept once. */
static void put_recording(rtk_buffer *script)
{
    const size_t count = WORD_OF(rtk_mailbox, hit_count);
    rtk_put_format(script,
                   "define retick-hit\n"
                   "  set $hit = (unsigned long long *) ($box[%zu] + $box[%zu] * %zu)\n"
                   "  set $depth = 0\n"
                   "  frame apply %d -q -s eval \"set $pc%%d = $pc\", $depth++\n"
                   "  set $kept = 0\n"
                   "  set $call = 0\n"
                   "  set $last = 0\n"
                   "  while $call < $depth\n"
                   "    eval \"set $this = (unsigned long) $pc%%d\", $call++\n"
                   "    if $this != $last\n"
                   "      set var $hit[%zu + $kept] = $this\n"
                   "      set $kept = $kept + 1\n"
                   "    end\n"
                   "    set $last = $this\n"
                   "  end\n"
                   "  set var $hit[%zu] = $kept\n",
                   WORD_OF(rtk_mailbox, hits), count, sizeof(rtk_hit), RTK_MAX_DEPTH,
                   WORD_OF(rtk_hit, stack), WORD_OF(rtk_hit, depth));
    put_readings(script, WORD_OF(rtk_hit, values), WORD_OF(rtk_mailbox, slots), RTK_SLOTS);
    put_readings(script, WORD_OF(rtk_hit, witnesses), WORD_OF(rtk_mailbox, witnesses),
                 RTK_WITNESSES);
    rtk_put_format(script,
                   "  set var $hit[%zu] = %d\n"
                   "  set var $hit[%zu] = $_thread != $game\n"
                   "  set var $box[%zu] = $box[%zu] + 1\n"
                   "  if $box[%zu] == %d\n"
                   "    delete\n    break *$rendezvous\n"
                   "  end\n"
                   "end\n",
                   WORD_OF(rtk_hit, slot), RTK_SLOTS, WORD_OF(rtk_hit, on_worker), count, count,
                   count, RTK_MAX_HITS);
}

/* Addresses change from run to run, but not within their page. */
static void put_stopping(rtk_buffer *script, const rtk_line_stop *stop)
{
    rtk_put_format(script,
                   "set $hits_left = %" PRIu32 "\n"
                   "define retick-hit\n"
                   "  if ((unsigned long) $pc & %d) == %" PRIu64 "\n"
                   "    set $hits_left = $hits_left - 1\n"
                   "    set $running = $hits_left != 0\n"
                   "  end\n"
                   "end\n",
                   stop->count, PAGE_MASK, stop->instruction & PAGE_MASK);
}

static void put_loop(rtk_buffer *script, bool records)
{
    const size_t request = WORD_OF(rtk_mailbox, request);
    rtk_put_format(script,
                   "handle all nostop noprint pass\n"
                   "break *$rendezvous\n"
                   "retick-quiet\n"
                   "set var $box[%zu] = 1\n"
                   "set $running = 1\n"
                   "while $running\n"
                   "  continue\n"
                   "  if (unsigned long) $pc != $rendezvous\n"
                   "    if $box[%zu] < %d\n      retick-hit\n    end\n"
                   "  else\n"
                   "    if $box[%zu] == %d\n      retick-watch\n"
                   "    else\n      set $running = 0\n    end\n"
                   "  end\n"
                   "end\n"
                   "delete\n",
                   WORD_OF(rtk_mailbox, attached), WORD_OF(rtk_mailbox, hit_count), RTK_MAX_HITS,
                   request, RTK_DEBUGGER_WATCH);
    if (records) {
        rtk_put_string(script, "detach\n");
        return;
    }
    rtk_put_format(script,
                   "handle SIGSEGV SIGBUS SIGFPE SIGILL SIGABRT stop print\n"
                   "if $box[%zu] == %d\n"
                   "  echo \\nretick: this run did not come to that place again.\\n\n"
                   "end\n"
                   "if $box[%zu] == %d\n"
                   "  echo \\nretick: stopped just after the write.\\n\n"
                   "end\n"
                   "if $box[%zu] == %d\n"
                   "  echo \\nretick: stopped inside the trace; `up` leads to the game.\\n\n"
                   "end\n"
                   "set language auto\n"
                   "backtrace\n",
                   request, RTK_DEBUGGER_LEAVE, request, RTK_DEBUGGER_WATCH, request,
                   RTK_DEBUGGER_AT_TRACE);
}

static bool write_script(const char *path, const invitation *invited, const rtk_line_stop *stop,
                         rtk_error *error)
{
    rtk_buffer script = {0};
    put_definitions(&script, invited);
    if (stop) {
        put_stopping(&script, stop);
    } else {
        put_recording(&script);
    }
    put_loop(&script, stop == NULL);
    const bool written = script.failed ? RTK_FAIL_MEMORY(error)
                                       : rtk_output_write(path, rtk_buffer_span(&script), error);
    rtk_buffer_free(&script);
    return written;
}

static rtk_process *start_gdb(const invitation *invited, const char *script, bool interactive,
                              rtk_error *error)
{
    char process[NUMBER_SIZE];
    snprintf(process, sizeof process, "%" PRIu64, invited->process);
    const char *const batch[] = {"gdb", "-batch", "-nx", "-iex", "set auto-load off",
                                 "-p",  process,  "-x",  script, NULL};
    const char *const terminal[] = {"gdb", "-q", "-p", process, "-x", script, NULL};
    const char *const offline[] = {"DEBUGINFOD_URLS", NULL};
    const rtk_process_spec spec = {.arguments = interactive ? terminal : batch,
                                   .environment = interactive ? NULL : offline,
                                   .setup.console =
                                       interactive ? RTK_CONSOLE_DEBUGGER : RTK_CONSOLE_CAPTURED};
    rtk_process *gdb = rtk_process_start(&spec, error);
    if (!gdb && error->code == RETICK_ERROR_IO) {
        rtk_error_set(error, RETICK_ERROR_IO, "gdb is not installed");
    }
    return gdb;
}

/* Under an emulator or in a container, the number is not that of the program's own process. */
static bool is_native(const invitation *invited, rtk_error *error)
{
    char path[sizeof "/proc//exe" + NUMBER_SIZE];
    snprintf(path, sizeof path, "/proc/%" PRIu64 "/exe", invited->process);
    return rtk_same_file(path, invited->program) ||
           RTK_FAIL(error, RETICK_ERROR_IO,
                    "gdb cannot attach, because it runs in an emulator or a container");
}

static bool fail_with_output(const rtk_process *gdb, rtk_error *error)
{
    char output[RTK_OUTPUT_TAIL];
    rtk_process_output(gdb, output);
    const char *refusal = strstr(output, "ptrace:");
    for (size_t end = strlen(output); end > 0 && output[end - 1] == '\n'; end--) {
        output[end - 1] = '\0';
    }
    const char *last = strrchr(output, '\n');
    const char *said = refusal ? refusal : last ? last + 1 : output;
    return RTK_FAIL(error, RETICK_ERROR_IO, "gdb failed (%.*s)", (int)strcspn(said, "\n"), said);
}

static bool wait_for_gdb(rtk_process *gdb, bool interactive, rtk_run *run, rtk_error *error)
{
    rtk_exit_status status = {0};
    double run_ended_at = 0;
    while (!rtk_process_poll(gdb, &status)) {
        if (!rtk_runs_wait(run, 1, 0)) {
            run_ended_at = rtk_clock_seconds();
        } else if (!interactive && (rtk_run_failed(&run->report) ||
                                    rtk_clock_seconds() > run_ended_at + leave_seconds)) {
            return true;
        }
        rtk_process_wait(&gdb, 1, poll_seconds);
    }
    if (interactive) {
        return true;
    }
    rtk_runs_wait(run, 1, 0);
    if ((status.status != 0 || status.signal != 0) && !run->report.finished) {
        return fail_with_output(gdb, error);
    }
    rtk_runs_finish(run, 1);
    return true;
}

bool rtk_debugger_attach(uint64_t process, const char *program, const char *script, rtk_run *run,
                         rtk_error *error)
{
    invitation invited = {.process = process};
    snprintf(invited.program, sizeof invited.program, "%s", program);
    rtk_process *gdb = is_native(&invited, error) ? start_gdb(&invited, script, true, error) : NULL;
    const bool finished = gdb && wait_for_gdb(gdb, true, run, error);
    rtk_process_close(gdb);
    return finished;
}

bool rtk_debugger_run(rtk_line_rerun *rerun, const rtk_line_stop *stop, rtk_run *run,
                      rtk_error *error)
{
    rtk_path invitation_file;
    rtk_path script;
    invitation invited;
    rtk_scratch_name(rerun->query->scratch, "invitation", &invitation_file);
    rtk_scratch_name(rerun->query->scratch, "gdb", &script);
    const rtk_recorder_env env = rtk_line_rerun_prepare(rerun, invitation_file.text);
    /* Nobody's session in a debugger should time out. */
    rtk_run_start(run, &rerun->launch, &env, stop ? NULL : rerun->query->control,
                  rerun->query->scratch);
    while (!read_invitation(invitation_file.text, &invited)) {
        if (rtk_runs_wait(run, 1, poll_seconds)) {
            *error = run->report.error;
            return rtk_run_failed(&run->report)
                       ? false
                       : RTK_FAIL(error, RETICK_ERROR_REPLAY, "it ended before gdb could attach");
        }
    }
    rtk_process *gdb =
        is_native(&invited, error) && write_script(script.text, &invited, stop, error)
            ? start_gdb(&invited, script.text, stop != NULL, error)
            : NULL;
    const bool finished = gdb && wait_for_gdb(gdb, stop != NULL, run, error);
    rtk_process_close(gdb);
    rtk_run_stop(run);
    return finished;
}
