/* hunt --match. */
#ifndef RTK_MATCH_REPORT_H
#define RTK_MATCH_REPORT_H

#include "cli/command.h"
#include "replay/hunt/hunt.h"

/* Searches, prints the result, and returns the exit code. */
int rtk_hunt_for_match(const rtk_arguments *arguments, const rtk_opened_log *log,
                       const rtk_hunt_options *hunt);

#endif
