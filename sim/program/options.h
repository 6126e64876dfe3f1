/* retick-sim's command line. */
#ifndef SIM_PROGRAM_OPTIONS_H
#define SIM_PROGRAM_OPTIONS_H

#include <stdio.h>

#include "sim/core/match.h"

typedef struct sim_options {
    sim_match_desc match; /* its strings point into the arguments */
    bool seed_given;
    bool play;
    uint32_t rate; /* ticks a second, in --play */
    bool help;
    bool version;
} sim_options;

/* `arguments` leaves out the program's name. */
bool sim_options_parse(sim_options *options, int count, const char *const *arguments,
                       sim_error *error);

void sim_print_help(FILE *out);

#endif
