#include "replay/remote/script.h"

#include "record/probe/protocol.h"
#include "replay/inject/step_format.h"
#include "replay/remote/link.h"
#include "support/os/files.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdlib.h>

/* Those of the protocol that name no file and need no library of ours. */
static const char *const carried[] = {
    "RETICK_LEVEL",        "RETICK_EVERY",         "RETICK_FULL_HASHES",   "RETICK_SNAPSHOT_EVERY",
    "RETICK_HISTORY",      "RETICK_THREADS",       "RETICK_FLUSH_OFTEN",   "RETICK_SIMD",
    "RETICK_START_AT",     "RETICK_STOP_AFTER",    "RETICK_DUMP_FROM",     "RETICK_DUMP_TO",
    "RETICK_PROBE_FRAME",  "RETICK_EXPERIMENT",    "RETICK_ROLLBACK_SEED", RTK_VARIABLE_WATCH,
    RTK_VARIABLE_SCRIBBLE, RTK_VARIABLE_UNWATCHED, RTK_VARIABLE_BETWEEN,   RTK_VARIABLE_CRASH,
    RTK_VARIABLE_TRACER};

/* When the link goes, the next write fails, and the trap ends the game and removes its files. */
static const char opening[] =
    "fail() { say error \"$1\"; say end ''; exit 1; }\n"
    "size() { if [ -f \"$1\" ]; then echo $(($(wc -c <\"$1\"))); else echo 0; fi; }\n"
    "clean() { [ -z \"$game\" ] || kill -s KILL -- \"-$game\" || kill -s KILL \"$game\"; "
    "rm -rf \"$d\"; } 2>/dev/null\n"
    "game=; tracer=; fixed=; d=$" RTK_VARIABLE_NEAR_FOLDER "\n"
    "d=$([ -d \"$d\" ] && mktemp -d \"${d}far.XXXXXX\" 2>/dev/null || mktemp -d) ||\n"
    "  fail 'no temporary folder can be made there'\n"
    "trap clean EXIT; trap 'exit 1' HUP INT TERM PIPE\n"
    "export RETICK_STATUS=\"$d/status\"\n";

static const char checking[] =
    "[ \"${1#*/}\" = \"$1\" ] || [ ! -f \"$1\" ] || [ -x \"$1\" ] || "
    "fail \"$1 is not executable\"\n"
    "command -v \"$1\" >/dev/null && { [ \"${1#*/}\" = \"$1\" ] || [ -x \"$1\" ]; } || "
    "fail \"it has no program $1\"\n";

/* A shell that ssh starts seldom has ~/.local/bin on its path. */
static const char looking_for_tracer[] =
    "r=$(PATH=$PATH:$HOME/.local/bin; command -v retick) && r=$(readlink -f \"$r\") &&\n"
    "  [ \"$(\"$r\" --version 2>&1)\" = 'retick " RETICK_VERSION "' ] &&\n"
    "  for f in \"${r%/*}/../libexec/retick\" \"${r%/*}\"; do\n"
    "    [ ! -f \"$f/" RTK_TRACER_FILE "\" ] || tracer=$f/" RTK_TRACER_FILE "\n"
    "  done\n"
    "[ -z \"$tracer\" ] || say tracer ''\n";

static const char fixing_addresses[] =
    "! setarch \"$(uname -m)\" -R true 2>/dev/null || fixed=\"setarch $(uname -m) -R\"\n";

/* The status is measured first and sent last, so that the rest is whole when it says "finished". */
static const char following[] =
    "exec $(command -v setsid) $fixed \"$@\") </dev/null >\"$d/output\" 2>&1 &\n"
    "game=$!; log=0; status=0; output=0; steps=0; round=0; runs=1\n"
    "while [ $runs = 1 ]; do\n"
    "  kill -0 $game 2>/dev/null || runs=0\n"
    "  s=$(size \"$d/status\"); l=$(size \"$d/log.rtk\"); o=$(size \"$d/output\")\n"
    "  t=$(size \"$d/plan" RTK_STEPS_SUFFIX "\")\n"
    "  send steps \"$d/plan" RTK_STEPS_SUFFIX "\" $steps $t && send log \"$d/log.rtk\" $log $l &&\n"
    "    send output \"$d/output\" $output $o && send status \"$d/status\" $status $s || exit 1\n"
    "  log=$l; status=$s; output=$o; steps=$t; round=$((round + 1))\n"
    "  [ $((round % 4)) != 1 ] || printf '@retick alive 0\\n' || exit 1\n"
    "  [ $runs = 0 ] || sleep 0.03 2>/dev/null || sleep 1\n"
    "done\n"
    "wait $game; code=$?\n"
    "dd if=/dev/zero of=\"$d/room\" bs=4096 count=1 2>/dev/null || fail 'its disk is full'\n"
    "clean; game=; say exit $code; say end ''\n";

const char *rtk_remote_variable(const char *name)
{
    const char *value = getenv(name);
    return value != NULL && value[0] != '\0' ? value : NULL;
}

static void put_export(rtk_buffer *out, const char *name)
{
    if (rtk_remote_variable(name) != NULL) {
        rtk_put_format(out, "export %s=", name);
        rtk_put_far_word(out, rtk_remote_variable(name));
        rtk_put_u8(out, '\n');
    }
}

static void put_receiving(rtk_buffer *out, const rtk_far_script *script)
{
    if (script->plan != NULL) {
        rtk_put_format(out,
                       "dd bs=1 count=%" PRIu64
                       " of=\"$d/plan\" 2>/dev/null || fail 'its disk is full'\n",
                       rtk_file_size(script->plan));
    }
    rtk_put_string(out, "cat >\"$d/replay.rtk\" || fail 'its disk is full'\n");
    if (script->replay != NULL) {
        rtk_put_format(out,
                       "[ $(size \"$d/replay.rtk\") = %" PRIu64
                       " ] || fail 'the log came cut short'\n"
                       "export RETICK_REPLAY=\"$d/replay.rtk\"\n",
                       rtk_file_size(script->replay));
    }
}

void rtk_put_far_script(rtk_buffer *out, const rtk_far_script *script)
{
    rtk_put_string(out, "set --");
    for (const char *const *word = script->program; *word != NULL; word++) {
        rtk_put_u8(out, ' ');
        rtk_put_far_word(out, *word);
    }
    rtk_put_format(out, "\n%s", opening);
    put_receiving(out, script);
    rtk_put_string(out, checking);
    rtk_put_string(out, script->records ? "export RETICK_RECORD=\"$d/log.rtk\"\n" : "");
    rtk_put_string(out, script->looks_for_tracer || script->plan != NULL ? looking_for_tracer : "");
    rtk_put_string(out, script->fixed_addresses ? fixing_addresses : "");
    for (size_t i = 0; i < RETICK_COUNT(carried); i++) {
        put_export(out, carried[i]);
    }
    rtk_put_u8(out, '(');
    if (script->plan != NULL) {
        put_export(out, "LD_BIND_NOW");
        rtk_put_string(out, "export " RTK_VARIABLE_PLAN "=\"$d/plan\" "
                            "LD_PRELOAD=\"$tracer${LD_PRELOAD:+:$LD_PRELOAD}\"\n");
    }
    rtk_put_string(out, following);
}
