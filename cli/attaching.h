/* The options for a program that does not link libretick, and what is done about them before a
 * command runs. From then on the command needs to know nothing of them. */
#ifndef RTK_CLI_ATTACHING_H
#define RTK_CLI_ATTACHING_H

#include "cli/command.h"
#include "replay/attach/description.h"
#include "replay/run/run.h"

/* clang-format off */
#define RTK_ATTACH_OPTIONS \
    RTK_OPTION(TEXT, "tick", "FUNCTION", tick, \
        "for a program without libretick: each call of this is a frame"), \
    RTK_REPEATED(TEXT, "state", "EXPR", states.items, states.count, \
        "a global that is state; default: those that the tick writes"), \
    RTK_REPEATED(TEXT, "input", "EXPR", input_variables.items, input_variables.count, \
        "a global that is logged as the tick starts, and replayed"), \
    RTK_OPTION(TEXT, "frame-counter", "EXPR", frame_counter, \
        "a global that numbers the frames, for a game that rolls back"), \
    RTK_OPTION(PATH, "describe", "FILE", describe, \
        "read these options and more from FILE; write it if it is not there"), \
    RTK_REPEATED(TEXT, "exit-status", "N", exit_statuses.items, exit_statuses.count, \
        "also count this status of the program as success")
/* clang-format on */

/* Runs a command: finds its build and attaches if it is asked to, records a log if it has sides and
 * none, and chooses the state if none is named. Returns the exit code. */
int rtk_run_command(const rtk_arguments *arguments);

/* The description in force, if a survey chose its state; or null. One that names no state first
 * takes the log's. */
rtk_description *rtk_chosen_state(const char *log);

/* For `record`, in place of rtk_run_once. If the state is yet to be chosen, the game is played, and
 * its log is then made again with that state. */
bool rtk_record_run(rtk_run *run, const rtk_launch *launch, const rtk_recorder_env *env,
                    const rtk_control *control, rtk_scratch *scratch);

#endif
