/* Runs a crash again, for its stack. */
#ifndef RTK_CRASH_H
#define RTK_CRASH_H

#include "replay/run/logs.h"

typedef struct rtk_crash {
    rtk_run_report run; /* it repeated if the outcome is RTK_RUN_CRASHED */
    int64_t frame;      /* in or before which it came; RTK_NO_FRAME in the set-up */
    rtk_stack stack;    /* empty if none could be taken */
    rtk_excerpt excerpt;
    rtk_finding store; /* only for its memory */
} rtk_crash;

/* How the run ends is no failure. Free the crash whatever the result. */
bool rtk_crash_replay(rtk_crash *crash, rtk_named_log log, const rtk_launch *launch,
                      const rtk_control *control, const char *source_root, rtk_error *error);
void rtk_crash_free(rtk_crash *crash);

#endif
