/* Runs a side with gdb attached: for watchpoints where perf has none, or to hand over the terminal.
 * gdb attaches to the process that opened the recorder, so any launcher on this machine works. */
#ifndef RTK_DEBUGGER_H
#define RTK_DEBUGGER_H

#include "record/probe/protocol.h"
#include "replay/line/line.h"

enum { RTK_MAX_QUERY_VARIABLES = 16 };

/* One re-run of a query's side, with more variables for its probe. */
typedef struct rtk_line_rerun {
    const rtk_line_query *query;
    uint32_t side;
    const char *variable; /* "NAME=VALUE" */
    bool fixed_addresses;

    /* Set by rtk_line_rerun_prepare. */
    rtk_launch launch;
    const char *variables[RTK_MAX_QUERY_VARIABLES + 3];
    char debugger[sizeof RTK_VARIABLE_DEBUGGER + RTK_PATH_SIZE];
} rtk_line_rerun;

/* What to start `launch` with. `debugger_file` may be null. The rerun must outlive the run. */
rtk_recorder_env rtk_line_rerun_prepare(rtk_line_rerun *rerun, const char *debugger_file);

/* Runs it to its end. With `stop`, gdb is interactive and stopped there, and the run ends when gdb
 * does. On failure the error says why gdb could not be used. */
bool rtk_debugger_run(rtk_line_rerun *rerun, const rtk_line_stop *stop, rtk_run *run,
                      rtk_error *error);

/* Attaches an interactive gdb with a script to a process of a run, and returns when gdb ends. */
bool rtk_debugger_attach(uint64_t process, const char *program, const char *script, rtk_run *run,
                         rtk_error *error);

#endif
