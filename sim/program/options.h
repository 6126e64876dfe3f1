/* retick-sim's command line. */
#ifndef SIM_PROGRAM_OPTIONS_H
#define SIM_PROGRAM_OPTIONS_H

#include "sim/core/match.h"

typedef struct sim_options {
    sim_match_desc match; /* its strings point into the arguments */
    bool seed_given;
    bool play;
    uint32_t rate; /* ticks a second, in --play */
    bool help;
    bool man;
    bool version;
} sim_options;

/* Takes main's arguments. */
bool sim_options_parse(sim_options *options, int count, char *const *words, sim_error *error);

/* To standard output. */
void sim_print_help(bool as_man_page);

#endif
