/* Tests the causes that a history names, by running it again without them. */
#ifndef SIM_REPORT_WHAT_IF_H
#define SIM_REPORT_WHAT_IF_H

#include "sim/core/match.h"
#include "sim/report/annals.h"

typedef struct what_if_tally {
    uint32_t removed;  /* effects whose cause was left out */
    uint32_t vanished; /* of them, those that then did not happen */
    uint32_t controls; /* effects for which an unrelated event was left out instead */
    uint32_t survived; /* of them, those that still happened */
} what_if_tally;

/* `book` is the history of the match that `desc` describes, with no commands. Tries up to `trials`
 * effects of each of the `kinds`, spread over the years, and adds to that kind's tally. */
bool what_if_run(const sim_match_desc *desc, const annals *book, const traders_news *kinds,
                 size_t kind_count, uint32_t trials, what_if_tally *tallies, sim_error *error);

#endif
