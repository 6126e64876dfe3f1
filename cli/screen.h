/* Opens the terminal UI on a bisection, for the commands that have one to show. */
#ifndef RTK_CLI_SCREEN_H
#define RTK_CLI_SCREEN_H

#include "cli/running.h"

/* As rtk_tui_run. Free the bisection whatever the result. */
bool rtk_bisect_on_screen(const rtk_arguments *arguments, rtk_opened_log *log,
                          const rtk_bisect_options *options, rtk_bisection *bisection,
                          bool *has_finding, rtk_error *error);

/* Bisects two shell command lines until the user quits. Returns RTK_EXIT_SAME or trouble. */
int rtk_show_sides(const rtk_arguments *arguments, rtk_opened_log *log, bool no_snapshots);

#endif
