/* The terminal UI. This is all that the rest of retick knows of it, or of ncurses. */
#ifndef RTK_TUI_H
#define RTK_TUI_H

#include "diff/open/opened_log.h"
#include "replay/bisect/bisect.h"

/* Whatever it points to must outlive the run. */
typedef struct rtk_tui_options {
    rtk_opened_log *opened_logs; /* open; one or two, and one with `bisect` */
    size_t log_count;
    rtk_compare_options compare; /* its progress is not used */

    /* Both null, or a bisection to run behind the screen and where to keep it. Its comparison and
     * callbacks are replaced. The caller frees `bisection` whatever the result. */
    const rtk_bisect_options *bisect;
    rtk_bisection *bisection;
    bool has_own_log;    /* the user named none */
    const char *carried; /* more options for the commands that it shows and runs; may be null */
} rtk_tui_options;

/* Fails if there is no terminal to draw on. */
bool rtk_tui_check(rtk_error *error);

/* Returns once the user quits, with the terminal restored. It fails if the screen could not be had,
 * or if the comparison or the bisection failed. `*has_finding` is whether that ran to its end. */
bool rtk_tui_run(const rtk_tui_options *options, bool *has_finding, rtk_error *error);

/* One line of the list that `retick tui` alone shows. */
typedef struct rtk_tui_choice {
    const char *kind; /* a word or two */
    const char *name;
    const char *detail; /* lines that are shown before it is opened */
    bool can_pair;      /* it is one log, which can be compared with another */
} rtk_tui_choice;

/* Lets the user choose one, or two that can be paired. `*chosen_count` is zero on quitting. */
bool rtk_tui_choose(const rtk_tui_choice *choices, size_t count, size_t chosen[RTK_SIDES],
                    size_t *chosen_count, rtk_error *error);

#endif
