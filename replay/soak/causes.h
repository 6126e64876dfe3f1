/* Sorts the matches that failed by their cause, and keeps one log of each. */
#ifndef RTK_SOAK_CAUSES_H
#define RTK_SOAK_CAUSES_H

#include "replay/soak/examine.h"

/* A failure that was examined. */
typedef struct rtk_known_failure {
    rtk_failure_signs signs; /* as the match first showed them */
    rtk_trigger trigger;
    rtk_soak_failure *failure; /* that it was counted to */
    uint64_t hits;             /* later matches that hold the trigger */
    uint64_t misses;           /* that failed alike and do not; kept in the first of such */
    bool wrote_log;            /* the failure's log is of this one, and was not there before */
} rtk_known_failure;

/* Zero it and set the first two. */
typedef struct rtk_causes {
    const rtk_soak_options *options;
    rtk_soak *soak;
    RTK_LIST(rtk_known_failure) known;
} rtk_causes;

/* Counts each failed match of a round to a failure of the soak, old or new. After `deadline`, only
 * those that look like no other are examined. */
bool rtk_causes_take(rtk_causes *causes, rtk_played_match *matches, size_t count, double deadline,
                     rtk_error *error);

void rtk_causes_free(rtk_causes *causes);

#endif
