/* What the commands that run programs share: options, progress, and how a failed run is told. */
#ifndef RTK_CLI_RUNNING_H
#define RTK_CLI_RUNNING_H

#include "cli/command.h"
#include "diff/open/opened_log.h"
#include "replay/bisect/bisect.h"
#include "support/os/files.h"

/* clang-format off */
#define RTK_TIMEOUT_OPTION \
    {"timeout", 0, RTK_OPTION_REAL, "SECONDS", 0, "give up on a run that takes longer than this"}

#define RTK_ROOT_TIME_OPTION \
    {"root-time", 0, RTK_OPTION_REAL, "SECONDS", 0, "search this long for the root; default 300, 0 for no search"}

#define RTK_LEVEL_OPTION(help) \
    {"level", 0, RTK_OPTION_CHOICE, "inputs|checksums|dumps", 0, help}

#define RTK_RECORDING_OPTIONS \
    {"every", 0, RTK_OPTION_POSITIVE, "N", 0, "sample only the frames divisible by N"}, \
    {"full-hashes", 0, RTK_OPTION_FLAG, NULL, 0, "keep 64 bits a field, as a CI baseline should"}, \
    {"snapshot-every", 0, RTK_OPTION_POSITIVE, "N", 0, "save the game before every Nth frame"}

#define RTK_SIDE_OPTIONS(flags) \
    {"left", 0, RTK_OPTION_COMMAND, "COMMAND", flags, "a shell command line that runs one side"}, \
    {"right", 0, RTK_OPTION_COMMAND, "COMMAND", flags, "and one that runs the other"}
/* clang-format on */

/* --timeout, and a bar on a terminal. `bar` must outlive the control. */
rtk_control rtk_control_from(const rtk_arguments *arguments, rtk_progress *bar);

/* As far as the root, unless --root-time is 0. */
rtk_bisect_depth rtk_depth_from(const rtk_arguments *arguments);

/* The level of --level, or RETICK_LEVEL_DEFAULT. */
retick_level rtk_level_from(const rtk_arguments *arguments);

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

/* Prints the end of a run's output to standard error, if it had any. */
void rtk_say_output(const char *output);

/* Prints the error, and the output of `run` if that failed. Returns RTK_EXIT_TROUBLE. */
int rtk_run_trouble(const rtk_error *error, const rtk_run_report *run);

/* After rtk_interrupt_defer and the cleaning up: ends the process if Ctrl-C was pressed. */
void rtk_honour_interrupt(void);

#endif
