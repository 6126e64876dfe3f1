/* A command line, parsed. Each member is named after its option, and the commands' tables say what
 * it means. One that was not given, or that the command does not have, is zero. */
#ifndef RTK_ARGUMENTS_H
#define RTK_ARGUMENTS_H

#include "cli/rows.h"
#include "diff/open/opened_log.h"

typedef struct rtk_arguments {
    const struct rtk_command *command;
    const char **operands;
    size_t operand_count;
    const char *const *program; /* what follows `--`, ending in null; null if there is none */
    size_t program_count;
    struct rtk_config *config; /* what --config gave, or null */

    /* What is read and compared. The first two show their progress on a terminal. */
    rtk_compare_options compare;
    rtk_open_options opening;
    rtk_row_filter filter;
    int64_t frame;
    bool has_frame, setup, inputs;

    /* What is printed and written. */
    bool json, markdown, csv, man, all, tui, github, git_bisect, update, no_keep;
    const char *output, *format, *junit, *html, *keep;
    rtk_name_list add;
    double max_size;

    /* What a new log holds. */
    retick_level level;
    uint32_t every, snapshot_every;
    bool full_hashes;

    /* What is run, and for how long. */
    const char *sides[RTK_SIDES];
    rtk_name_list platforms, vary, only;
    const char *shard, *seed, *builds, *journal, *via;
    uint32_t jobs, repeats, matches;
    double timeout, budget, duration;
    bool keep_timing, match, no_library;

    /* What is recorded of a program that does not link libretick. */
    const char *tick, *describe, *frame_counter;
    rtk_name_list states, input_variables, exit_statuses;
    const char *log_name; /* of an operand that retick recorded itself, or null */

    /* How far a difference is followed. */
    const char *source_root;
    double root_time;
    bool no_line, no_snapshots, unwatched, stop_in_gdb;
    const char *why, *side;
    uint64_t step;
    bool has_step;

    /* Private: each option's words, `stride` apart and ending in null. */
    const char **values;
    size_t stride;
} rtk_arguments;

#endif
