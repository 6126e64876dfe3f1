/* One cell's values over a range of frames, gathered into a bounded number of bins for a plot. */
#ifndef RTK_SERIES_H
#define RTK_SERIES_H

#include "tui/model/inspection.h"

enum { RTK_SERIES_BINS = 2048, RTK_SERIES_GAP = RTK_SIDES, RTK_SERIES_CURVES };

/* Finite numbers only. Zeroed, it holds none. */
typedef struct rtk_extent {
    bool is_set;
    double low;
    double high;
} rtk_extent;

void rtk_extent_include(rtk_extent *extent, double value);

/* Which of `count` equal parts of the extent holds the value; the middle one if it has no width. */
int32_t rtk_extent_place(const rtk_extent *extent, double value, int32_t count);

typedef struct rtk_series_bin {
    rtk_extent curves[RTK_SERIES_CURVES]; /* left, right, and right less left */
    bool is_compared;
    bool differs;
} rtk_series_bin;

typedef struct rtk_series {
    rtk_selection selection;
    int64_t from;
    int64_t to;
    int64_t bin_frames;
    int64_t first_difference; /* or RTK_NO_FRAME */
    bool is_partial;          /* a reading failed or was cancelled */
    rtk_series_bin whole;
    rtk_series_bin bins[RTK_SERIES_BINS];
} rtk_series;

void rtk_series_init(rtk_series *series, const rtk_selection *selection, int64_t from, int64_t to);

/* Adds what the dumps of these logs hold. A string or a blob is plotted by its length. */
bool rtk_series_read(rtk_series *series, const rtk_browsed_logs *logs,
                     const rtk_compare_options *options, rtk_error *error);

/* The bins that hold frames `from` to `to`, as one. */
rtk_series_bin rtk_series_sum(const rtk_series *series, int64_t from, int64_t to);

#endif
