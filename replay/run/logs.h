/* What re-runs need to know of the logs that they start from and leave behind. */
#ifndef RTK_RUN_LOGS_H
#define RTK_RUN_LOGS_H

#include "diff/compare/compare.h"
#include "replay/run/run.h"

/* A log's file, and what messages call it: a scratch path would tell a reader nothing. */
typedef struct rtk_named_log {
    const char *path;
    const char *name;
} rtk_named_log;

rtk_log *rtk_named_log_open(rtk_named_log log, rtk_error *error);

/* rtk_compare on two files. Free the finding whatever the result. */
bool rtk_named_logs_compare(rtk_named_log left, rtk_named_log right,
                            const rtk_compare_options *options, rtk_finding *finding,
                            rtk_error *error);

/* A log that is about to be replayed. */
typedef struct rtk_log_range {
    retick_level level;
    uint32_t every;
    bool full_hashes;
    bool has_dumps;
    bool has_snapshots;
    bool has_rollbacks;
    bool can_restore;
    bool cut_short;
    bool ends_inside_frame; /* its program crashed or closed inside the last frame */
    rtk_ending ending;
    uint32_t field_count;
    int64_t last_whole_frame; /* or RTK_NO_FRAME */
    int64_t first_frame;      /* these three lie within the range asked for */
    int64_t last_frame;
    int64_t last_required_frame; /* the last that a replay must finish */
    int64_t start_at;            /* for rtk_recorder_env */
    int64_t stop_after;
} rtk_log_range;

/* Fails for a log without frames in the range of `asked`, which may be null. */
bool rtk_log_range_read(rtk_log_range *range, rtk_named_log log, const rtk_compare_options *asked,
                        rtk_error *error);

/* A replay of the range's frames on checksums, which can tell which fields differ. */
rtk_recorder_env rtk_log_range_env(const rtk_log_range *range, const char *path,
                                   const rtk_compare_options *options);

/* The range of a program's own log, or just its last whole frame. An unreadable log has no frames.
 * They fail only for lack of memory. */
bool rtk_run_range_read(rtk_log_range *range, const char *path, rtk_error *error);
bool rtk_last_whole_frame(const char *path, int64_t *frame, rtk_error *error);

/* Sets `*frame` to the first in which a re-run's log differs from the first run's, or to
 * RTK_NO_FRAME. Only the `ignore` patterns of `options` count. */
bool rtk_first_unrepeated(const char *first_log, const char *second_log,
                          const rtk_compare_options *options, int64_t *frame, rtk_error *error);

/* For runs that agree with each other: warns if the one in `run_log` departs from the log that
 * they replayed, and adds a gap if it skipped a frame of that. */
void rtk_remark_on_departure(rtk_named_log log, const char *run_log, const rtk_log_range *range,
                             const rtk_compare_options *options, rtk_finding *verdict);

/* If the run's program is not the build that made the log, warns of that, and
 * advises that build in place of a search for a fault. */
void rtk_remark_on_build(const rtk_log *log, const char *run_log, rtk_finding *finding);

/* The input rows of the frames up to `last_frame`, less the set-up. */
bool rtk_count_input_rows(rtk_named_log log, int64_t last_frame, uint64_t *count, rtk_error *error);

bool rtk_copy_log(const char *from, const char *to, rtk_error *error);

/* The same, to a file of the user's: it appears whole or not at all, and is none of `inputs`. */
bool rtk_keep_log(const char *from, const char *to, rtk_error *error);

#endif
