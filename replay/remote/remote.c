#include "replay/remote/remote.h"

#include "record/probe/protocol.h"
#include "replay/attach/plan.h"
#include "replay/hunt/conditions.h"
#include "replay/remote/copies.h"
#include "replay/remote/link.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

/* Those of the protocol that name no file and need no library of ours. */
static const char *const carried[] = {
    "RETICK_LEVEL",        "RETICK_EVERY",         "RETICK_FULL_HASHES",   "RETICK_SNAPSHOT_EVERY",
    "RETICK_HISTORY",      "RETICK_THREADS",       "RETICK_FLUSH_OFTEN",   "RETICK_SIMD",
    "RETICK_START_AT",     "RETICK_STOP_AFTER",    "RETICK_DUMP_FROM",     "RETICK_DUMP_TO",
    "RETICK_PROBE_FRAME",  "RETICK_EXPERIMENT",    "RETICK_ROLLBACK_SEED", RTK_VARIABLE_WATCH,
    RTK_VARIABLE_SCRIBBLE, RTK_VARIABLE_UNWATCHED, RTK_VARIABLE_BETWEEN,   RTK_VARIABLE_CRASH};

/* When the link goes, the next write fails, and the trap ends the game and removes its files. The
 * status is measured first and sent last, so that the log is whole when it says "finished". */
static const char opening[] =
    "fail() { say error \"$1\"; say end ''; exit 1; }\n"
    "size() { if [ -f \"$1\" ]; then echo $(($(wc -c <\"$1\"))); else echo 0; fi; }\n"
    "clean() { [ -z \"$game\" ] || kill -s KILL -- \"-$game\" || kill -s KILL \"$game\"; "
    "rm -rf \"$d\"; } 2>/dev/null\n"
    "game=; d=$(mktemp -d) || fail 'no temporary folder can be made there'\n"
    "trap clean EXIT; trap 'exit 1' HUP INT TERM PIPE\n"
    "cat >\"$d/replay.rtk\" || fail 'its disk is full'\n"
    "command -v \"$1\" >/dev/null && { [ \"${1#*/}\" = \"$1\" ] || [ -x \"$1\" ]; } || "
    "fail \"it has no program $1\"\n"
    "export RETICK_STATUS=\"$d/status\"\n";

static const char following[] =
    "$(command -v setsid) \"$@\" </dev/null >\"$d/output\" 2>&1 &\n"
    "game=$!; log=0; status=0; output=0; round=0; runs=1\n"
    "while [ $runs = 1 ]; do\n"
    "  kill -0 $game 2>/dev/null || runs=0\n"
    "  s=$(size \"$d/status\"); l=$(size \"$d/log.rtk\"); o=$(size \"$d/output\")\n"
    "  send log \"$d/log.rtk\" $log $l && send output \"$d/output\" $output $o &&\n"
    "    send status \"$d/status\" $status $s || exit 1\n"
    "  log=$l; status=$s; output=$o; round=$((round + 1))\n"
    "  [ $((round % 4)) != 1 ] || printf '@retick alive 0\\n' || exit 1\n"
    "  [ $runs = 0 ] || sleep 0.03 2>/dev/null || sleep 1\n"
    "done\n"
    "wait $game; code=$?\n"
    "dd if=/dev/zero of=\"$d/room\" bs=4096 count=1 2>/dev/null || fail 'its disk is full'\n"
    "clean; game=; say exit $code; say end ''\n";

typedef struct far_run {
    const rtk_remote *remote;
    const char *log_path; /* these two may be null */
    const char *status_path;
    FILE *log;
    rtk_buffer text; /* of a part that is not passed on as it comes */
    int status;
} far_run;

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

static void put_script(rtk_buffer *out, const far_run *run, const char *replay)
{
    rtk_put_string(out, "set --");
    for (const char *const *word = run->remote->program; *word != NULL; word++) {
        rtk_put_u8(out, ' ');
        rtk_put_far_word(out, *word);
    }
    rtk_put_format(out, "\n%s", opening);
    if (replay != NULL) {
        rtk_put_format(out,
                       "[ $(size \"$d/replay.rtk\") = %" PRIu64
                       " ] || fail 'the log came cut short'\n"
                       "export RETICK_REPLAY=\"$d/replay.rtk\"\n",
                       rtk_file_size(replay));
    }
    rtk_put_string(out, run->log_path != NULL ? "export RETICK_RECORD=\"$d/log.rtk\"\n" : "");
    for (size_t i = 0; i < RETICK_COUNT(carried); i++) {
        if (variable(carried[i]) != NULL) {
            rtk_put_format(out, "export %s=", carried[i]);
            rtk_put_far_word(out, variable(carried[i]));
            rtk_put_u8(out, '\n');
        }
    }
    rtk_put_string(out, following);
}

static bool append_status(const far_run *run, const char *text, rtk_error *error)
{
    FILE *file = run->status_path != NULL ? rtk_file_open(run->status_path, "ab", error) : NULL;
    if (file == NULL) {
        return run->status_path == NULL;
    }
    fputs(text, file);
    return fclose(file) == 0 || RTK_FAIL(error, RETICK_ERROR_IO, "cannot write the status file");
}

static bool append_log(far_run *run, rtk_span bytes, rtk_error *error)
{
    if (run->log == NULL && (run->log = rtk_file_open(run->log_path, "wb", error)) == NULL) {
        return false;
    }
    return (bytes.size > 0 ? fwrite(bytes.data, 1, bytes.size, run->log) == bytes.size
                           : fflush(run->log) == 0) ||
           RTK_FAIL(error, RETICK_ERROR_IO, "%s: cannot write; this machine's disk may be full",
                    run->log_path);
}

static bool fetch_files(const far_run *run, rtk_error *error)
{
    return run->log_path == NULL || rtk_remote_fetch(run->remote, run->log_path, error);
}

/* The tool may stop us soon after "finished", so the files come before that. */
static bool take_text(far_run *run, const char *kind, const char *text, rtk_error *error)
{
    if (strcmp(kind, "status") == 0) {
        return (strstr(text, "finished") == NULL || fetch_files(run, error)) &&
               append_status(run, text, error);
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
    if (strcmp(kind, "log") == 0) {
        return run->log_path == NULL || append_log(run, bytes, error);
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
    return run->log_path != NULL && run->status_path != NULL &&
           strncmp(run->log_path, run->status_path,
                   (size_t)(rtk_base_name(run->status_path) - run->status_path)) == 0;
}

static bool check_local_needs(const rtk_remote *remote, rtk_error *error)
{
    if (variable(RTK_VARIABLE_PINNED) != NULL || variable(RTK_VARIABLE_DESCRIPTION) != NULL) {
        return RTK_FAIL(error, RETICK_ERROR_MISUSE,
                        "experiments and --tick change how the game starts, which cannot be done "
                        "from here; run retick on %s itself",
                        remote->name);
    }
    return true;
}

bool rtk_remote_run(const rtk_remote *remote, int *status, rtk_error *error)
{
    far_run run = {.remote = remote,
                   .log_path = variable("RETICK_RECORD"),
                   .status_path = variable("RETICK_STATUS")};
    const char *replay = variable("RETICK_REPLAY");
    rtk_buffer script = {0};
    put_script(&script, &run, replay);
    const bool ok = check_local_needs(remote, error) &&
                    (!script.failed || RTK_FAIL_MEMORY(error)) &&
                    (!is_scratch(&run) || rtk_remote_mark(remote, run.log_path, error)) &&
                    rtk_link_run(remote, rtk_buffer_string(&script), replay, run.status_path,
                                 take_part, &run, error);
    if (run.log != NULL) {
        fclose(run.log);
    }
    if (!ok) {
        rtk_error ignored;
        run.text.size = 0;
        rtk_put_string(&run.text, "unattached ");
        rtk_put_escaped(&run.text, rtk_span_of(error->message), RTK_ESCAPE_TERMINAL);
        rtk_put_u8(&run.text, '\n');
        append_status(&run, rtk_buffer_string(&run.text), &ignored);
    }
    *status = run.status;
    rtk_buffer_free(&script);
    rtk_buffer_free(&run.text);
    return ok;
}
