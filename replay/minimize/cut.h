/* Copies a log with some of its input rows or frames cut out. */
#ifndef RTK_CUT_H
#define RTK_CUT_H

#include "replay/run/logs.h"

/* Rows are numbered from 0 in the order logged, the set-up aside, which is always kept. */
typedef struct rtk_cut {
    uint64_t first_row;
    uint64_t row_count;
    int64_t first_frame; /* the frames after these move up into their place */
    int64_t frame_count;
    int64_t last_frame; /* numbered as before the cut; later frames go */
} rtk_cut;

/* What a log holds. */
typedef struct rtk_log_extent {
    uint64_t rows;
    uint64_t frames;
    int64_t first_frame;
    int64_t last_frame;
} rtk_log_extent;

/* Writes a whole log of inputs, with the snapshot that a late joiner starts from. Checksums are
 * true only if nothing but the end is cut, so they are kept only on request. */
bool rtk_cut_log(rtk_named_log from, const char *to, const rtk_cut *cut, bool keep_checksums,
                 rtk_log_extent *extent, rtk_error *error);

/* Finds the first run of consecutive frames without inputs that starts at or after `from` and ends
 * before the log's last frame. `*count` is zero if there is none. */
bool rtk_find_idle_frames(const char *log, int64_t from, int64_t *first, int64_t *count,
                          rtk_error *error);

#endif
