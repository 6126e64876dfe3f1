/* retick-sim's command line. */
#ifndef SIM_PROGRAM_OPTIONS_H
#define SIM_PROGRAM_OPTIONS_H

#include "sim/report/chronicle.h"

typedef enum sim_command { SIM_RUN, SIM_REPORT, SIM_CHRONICLE, SIM_COMMANDS } sim_command;

typedef struct sim_options {
    sim_command command;
    sim_match_desc match; /* its strings point into the arguments */
    bool seed_given;
    bool play;
    uint32_t rate; /* ticks a second, in --play */
    uint32_t trials;
    bool json;
    chronicle_request chronicle; /* but for its match */
    bool help;
    bool man;
    bool version;
} sim_options;

/* Takes main's arguments. */
bool sim_options_parse(sim_options *options, int count, char *const *words, sim_error *error);

/* To standard output. */
void sim_print_help(bool as_man_page);

#endif
