/* The command lines of retick-sim and retick-world. One table of flags feeds getopt_long, --help
 * and the man page. */
#ifndef SIM_CORE_FLAGS_H
#define SIM_CORE_FLAGS_H

#include <stddef.h>
#include <stdio.h>

#include "sim/core/error.h"

enum { SIM_MOST_FLAGS = 32, SIM_MOST_OPERANDS = 8 };

/* A table of these ends in nulls. */
typedef struct sim_flag {
    const char *name;  /* "--cell"; "--output" is also "-o", and "--help" is "-h" */
    const char *value; /* what to call its value in the help, or null for a switch */
    const char *about; /* null leaves it out of the help */
} sim_flag;

typedef struct sim_arguments {
    const sim_flag *options;
    const char *values[SIM_MOST_FLAGS]; /* by flag; null if it was not given, "" for a switch */
    const char *operands[SIM_MOST_OPERANDS];
    size_t operand_count;
} sim_arguments;

/* `words` starts with the name of the program or the subcommand. A negative number is an operand.
 * getopt_long keeps its place in globals, so a process calls this once. */
bool sim_parse_arguments(const sim_flag *flags, size_t most_operands, int count, char *const *words,
                         sim_arguments *arguments, sim_error *error);

/* Help being written: for a terminal, or as a man page. */
typedef struct sim_help {
    FILE *out;
    bool is_man;
} sim_help;

/* Writes the title of a man page to standard output. */
sim_help sim_help_begin_man(const char *program, const char *purpose);

/* A heading. With `only_in_man`, a terminal gets nothing. */
void sim_help_section(const sim_help *help, const char *title, bool only_in_man);
/* Whole lines, kept as they are. */
void sim_help_lines(const sim_help *help, const char *format, ...) SIM_PRINTF(2, 3);
/* A term and its meaning, which in a terminal starts after `width` columns of term. */
void sim_help_term(const sim_help *help, int width, const char *term, const char *meaning);
void sim_help_flags(const sim_help *help, int width, const sim_flag *flags);

#endif
