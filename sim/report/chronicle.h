/* `retick-sim chronicle`: replays a log of traders, and tells its history in sentences. */
#ifndef SIM_REPORT_CHRONICLE_H
#define SIM_REPORT_CHRONICLE_H

#include "sim/core/match.h"

/* Null names select everything. */
typedef struct chronicle_request {
    sim_match_desc match;
    const char *place;
    const char *person;   /* a name, or an id */
    const char *heard_at; /* tell the gossip of this place */
    bool heard;           /* tell the gossip that the log's player heard */
    bool all;             /* with the small events */
    uint32_t first_year;  /* from 1 */
    uint32_t last_year;
} chronicle_request;

/* To standard output. */
bool chronicle_tell(const chronicle_request *request, sim_error *error);

#endif
