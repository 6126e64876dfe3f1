/* A subcommand of retick-world. Its table of options feeds the parser and --help, and main.c lists
 * the commands. */
#ifndef SIM_WORLD_COMMAND_H
#define SIM_WORLD_COMMAND_H

#include <stdint.h>

#include "sim/core/flags.h"

typedef struct world_command {
    const char *name;
    const char *usage; /* what follows the name; a line for each form */
    const char *about;
    const sim_flag *options; /* ends in nulls */
    size_t fewest_operands;
    size_t most_operands;
    bool (*run)(const sim_arguments *arguments, sim_error *error);
} world_command;

extern const world_command world_prove_command;
extern const world_command world_knead_command;
extern const world_command world_at_command;
extern const world_command world_bake_command;
extern const world_command world_report_command;

/* Each of these leaves its result alone if the option was not given. */
bool world_option_number(const sim_arguments *arguments, size_t option, double low, double high,
                         double *number, sim_error *error);
bool world_option_whole(const sim_arguments *arguments, size_t option, uint32_t low, uint32_t high,
                        uint32_t *number, sim_error *error);
bool world_option_word(const sim_arguments *arguments, size_t option, const char *const *words,
                       uint32_t count, uint32_t *index, sim_error *error);

/* Two whole numbers, as "30x20" or "30,20". One number stands for both. */
bool world_option_pair(const sim_arguments *arguments, size_t option, uint32_t pair[2],
                       sim_error *error);

/* A finite decimal number, and nothing else. */
bool world_parse_number(const char *text, double *number);

#endif
