/* `retick-sim report`: runs a long match, and prints the figures by which its rules are
 * judged. */
#ifndef SIM_REPORT_REPORT_H
#define SIM_REPORT_REPORT_H

#include "sim/core/match.h"

typedef struct report_request {
    sim_match_desc match; /* unrecorded */
    uint32_t trials;      /* causes of each kind to test */
    bool json;
} report_request;

bool report_signals(report_request *request, sim_error *error);
bool report_traders(report_request *request, sim_error *error);

#endif
