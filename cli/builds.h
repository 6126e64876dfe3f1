/* --builds, for the commands that take one log. */
#ifndef RTK_CLI_BUILDS_H
#define RTK_CLI_BUILDS_H

#include "cli/command.h"
#include "replay/triage/builds.h"

/* clang-format off */
#define RTK_BUILDS_OPTION \
    RTK_OPTION(PATH, "builds", "DIR", builds, \
        "run the build that the log names, from beneath DIR; {} stands for it")
/* clang-format on */

/* Zeroed, it is an empty one. It must not move once filled in. */
typedef struct rtk_chosen_build {
    rtk_builds builds;
    rtk_build_launch program;
    rtk_buffer sides[RTK_SIDES];
} rtk_chosen_build;

/* Makes the build the program, or each side that is not given. Free it whatever the result. */
bool rtk_choose_build(rtk_chosen_build *chosen, rtk_arguments *arguments, rtk_error *error);
void rtk_chosen_build_free(rtk_chosen_build *chosen);

#endif
