/* What a log holds, counted by reading and checking all of it. */
#ifndef RTK_LOG_STATS_H
#define RTK_LOG_STATS_H

#include "record/base/progress.h"
#include "record/log/reader.h"

typedef struct rtk_log_stats {
    uint64_t frames; /* that ran to their end */
    uint64_t inputs; /* rows, less the set-up */
    uint64_t setup_rows;
    uint64_t checksums;
    uint64_t dumps;
    uint64_t snapshots;
    uint64_t predicted;
    int64_t first_dump; /* each frame here may be RTK_NO_FRAME */
    int64_t last_dump;
    int64_t unfinished_frame;
    int64_t desync_frame; /* where the game saw a peer's checksum differ */
    uint64_t desync_peer;
    int64_t
        first_dropped; /* the frames in which the recorder dropped these, as the disk fell behind */
    int64_t last_dropped;
    uint64_t dropped_dumps;
    uint64_t dropped_snapshots;
    bool was_repaired;
    bool is_damaged; /* the counts stop at the damage, which `damage` describes */
    rtk_error damage;
} rtk_log_stats;

/* Damage is no failure here. Moves the log's position. */
bool rtk_log_stats_read(rtk_log *log, const rtk_progress *progress, rtk_log_stats *stats,
                        rtk_error *error);

/* "complete", "cut short", "damaged" or "recorder failed". */
const char *rtk_condition_name(const rtk_log *log, const rtk_log_stats *stats);

#endif
