/* What is known of each frame of a run. Any range is summed up, and the next frame of any kind is
 * found, in time that grows with the logarithm of the run's length. */
#ifndef RTK_TIMELINE_H
#define RTK_TIMELINE_H

#include "tui/model/browser.h"

enum { RTK_TIMELINE_MAX_FRAMES = 1 << 24, RTK_TIMELINE_LEVELS = 7 };

/* A frame has one of the first five. */
typedef enum rtk_frame_mark {
    RTK_MARK_EQUAL = 1, /* in a single log: it has a checksum */
    RTK_MARK_DIVERGED = 2,
    RTK_MARK_UNCHECKED = 4, /* not sampled, or not proven equal */
    RTK_MARK_MISSING = 8,   /* from a side, or still a prediction there */
    RTK_MARK_NOT_RUN = 16,  /* the programs have yet to get there */
    RTK_MARK_VERDICTS = 31,
    RTK_MARK_INPUTS = 32,
    RTK_MARK_SNAPSHOT = 64,
    RTK_MARK_DUMP = 128 /* on either side */
} rtk_frame_mark;

/* Of a range: every mark that a frame has, and the greatest counts. */
typedef struct rtk_frame_summary {
    int64_t frame;
    uint32_t cells; /* that differ, zero without dumps; in a single log, its rows */
    uint16_t fields;
    uint16_t marks;
} rtk_frame_summary;

/* Zeroed, it is empty. Level 0 has the frames in order; each other sums up the one below. */
typedef struct rtk_timeline {
    rtk_frame_summary *levels[RTK_TIMELINE_LEVELS];
    size_t capacities[RTK_TIMELINE_LEVELS];
    size_t count;
} rtk_timeline;

/* Takes frames in rising order. One that is there already gains what is new. */
bool rtk_timeline_add(rtk_timeline *timeline, const rtk_frame_summary *summaries, size_t count,
                      rtk_error *error);

/* Frames `from` to `to`. It has no marks if the timeline has none of them. */
rtk_frame_summary rtk_timeline_sum(const rtk_timeline *timeline, int64_t from, int64_t to);

/* The nearest frame after `frame`, or before it, with one of `marks`; or RTK_NO_FRAME. */
int64_t rtk_timeline_find(const rtk_timeline *timeline, int64_t frame, bool forward,
                          uint32_t marks);

/* The nearest frame after `frame`, or before it, that diverged when the last one compared had not;
 * or RTK_NO_FRAME. */
int64_t rtk_timeline_find_onset(const rtk_timeline *timeline, int64_t frame, bool forward);

void rtk_timeline_free(rtk_timeline *timeline);

typedef struct rtk_timeline_scan {
    bool measures;     /* count the cells that differ, which decodes dumps */
    bool awaits_runs;  /* take inputs and snapshots only, and mark each frame as not run */
    bool is_of_reruns; /* take only the frames that both sides finished */
    rtk_progress progress;
    bool (*take)(void *user, const rtk_frame_summary *summaries, size_t count, rtk_error *error);
    void *user;
} rtk_timeline_scan;

/* Judges each frame within the range of the browser's options, and hands them over in batches. */
bool rtk_timeline_scan_run(rtk_browser *browser, const rtk_timeline_scan *scan, rtk_error *error);

#endif
