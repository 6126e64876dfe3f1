/* One log or two, open for looking at any frame. */
#ifndef RTK_BROWSER_H
#define RTK_BROWSER_H

#include "diff/compare/walk.h"

/* Where some frames of a run are to be found. A single log has no right path. */
typedef struct rtk_browsed_logs {
    const char *paths[RTK_SIDES];
    const char *names[RTK_SIDES];
    int64_t from; /* the frames that may have dumps */
    int64_t to;
} rtk_browsed_logs;

/* One thread at a time moves it. Any may read its pairings. */
typedef struct rtk_browser {
    rtk_walk walk;              /* of a single log against itself */
    rtk_pairing own[RTK_SIDES]; /* each side against itself, to follow rows from frame to frame */
    rtk_log *logs[RTK_SIDES];
    int side_count;
} rtk_browser;

rtk_browser *rtk_browser_open(const rtk_browsed_logs *logs, const rtk_compare_options *options,
                              rtk_error *error);

/* Accepts null. */
void rtk_browser_close(rtk_browser *browser);

/* As rtk_walk_dumps, but a single log's is decoded once, as the left. */
bool rtk_browser_dumps(rtk_browser *browser, const rtk_step *step,
                       const rtk_state *states[RTK_SIDES], rtk_error *error);

/* Sets `from` and `to` to the first and last frames that have a dump; `from` is above `to` if none
 * has. */
bool rtk_browsed_logs_find_dumps(rtk_browsed_logs *logs, const rtk_compare_options *options,
                                 rtk_error *error);

#endif
