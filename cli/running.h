/* What the commands that run programs share: options, progress, and how a failed run is told. */
#ifndef RTK_CLI_RUNNING_H
#define RTK_CLI_RUNNING_H

#include "cli/attaching.h"
#include "cli/builds.h"
#include "diff/open/opened_log.h"
#include "replay/bisect/bisect.h"
#include "support/os/files.h"

/* clang-format off */
#define RTK_TIMEOUT_OPTION \
    RTK_OPTION(REAL, "timeout", "SECONDS", timeout, \
        "give up on a run that takes longer than this")

#define RTK_ROOT_TIME_OPTION \
    RTK_OPTION(REAL, "root-time", "SECONDS", root_time, \
        "search this long for the root; default 300, 0 for no search", .otherwise = RTK_ROOT_SECONDS)

#define RTK_SOURCE_ROOT_OPTION \
    RTK_OPTION(PATH, "source-root", "DIR", source_root, "show source files beneath this; default: .")

#define RTK_UNWATCHED_OPTION \
    RTK_FLAG("unwatched", unwatched, "warn of bytes that change and no field covers")

#define RTK_LEVEL_OPTION(help) \
    RTK_ENUM("level", "inputs|checksums|dumps", level, RETICK_LEVEL_INPUTS, help)

#define RTK_RECORDING_OPTIONS \
    RTK_OPTION(POSITIVE, "every", "N", every, "sample only the frames divisible by N"), \
    RTK_FLAG("full-hashes", full_hashes, "keep 64 bits a field, as a CI baseline should"), \
    RTK_OPTION(POSITIVE, "snapshot-every", "N", snapshot_every, \
        "save the game before every Nth frame")

#define RTK_SIDE_OPTIONS(is_required) \
    RTK_OPTION(COMMAND, "left", "COMMAND", sides[RTK_LEFT], \
        "a shell command line that runs one side", .required = (is_required)), \
    RTK_OPTION(COMMAND, "right", "COMMAND", sides[RTK_RIGHT], \
        "and one that runs the other", .required = (is_required))
/* clang-format on */

/* For rtk_put_given_options: those that say what is recorded and compared. */
#define RTK_CARRIED_OPTIONS "ignore rename tick state input frame-counter describe exit-status"

/* --timeout, and a bar on a terminal. `bar` must outlive the control. */
rtk_control rtk_control_from(const rtk_arguments *arguments, rtk_progress *bar);

/* As far as the root, unless --root-time is 0. */
rtk_bisect_depth rtk_depth_from(const rtk_arguments *arguments);

/* The side of --left or --right. */
rtk_launch rtk_side_from(const rtk_arguments *arguments, rtk_side side);

/* What follows `--`, or else the log's default program. It must not move once filled in. */
typedef struct rtk_chosen_program {
    rtk_launch launch;
    rtk_path path;
    const char *words[2];
} rtk_chosen_program;

bool rtk_choose_program(rtk_chosen_program *chosen, const rtk_arguments *arguments,
                        const rtk_log *log, rtk_error *error);

/* For a launcher: runs a program on our terminal, and gives the status that a shell would. */
int rtk_launch_for_user(const rtk_launch *launch);

/* Prints the end of a run's output to standard error, if it had any. */
void rtk_say_output(const char *output);

/* Prints the error, and the output of `run` if that failed. Returns RTK_EXIT_TROUBLE. */
int rtk_run_trouble(const rtk_error *error, const rtk_run_report *run);

/* After rtk_interrupt_defer and the cleaning up: ends the process if Ctrl-C was pressed. */
void rtk_honour_interrupt(void);

#endif
