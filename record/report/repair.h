/* Copies what is sound in a log into a whole one, chunk by chunk, leaving out parts on request. */
#ifndef RTK_REPAIR_H
#define RTK_REPAIR_H

#include "record/log/records.h"
#include "record/log/stream.h"

typedef struct rtk_repair_options {
    bool drop_dumps;
    bool drop_snapshots; /* but for one at the first frame, which a replay may need */
    bool drop_digests;   /* makes an `inputs` log; implies drop_dumps */
    bool drop_paths;     /* from the header, the end record and the notes; see redact.h */
    bool is_open;        /* it is still being recorded, so the copy ends as if it had been closed */
} rtk_repair_options;

enum { RTK_MAX_GAPS = 16 };

typedef struct rtk_repair_report {
    bool was_whole;       /* nothing was cut or damaged */
    bool was_cut_short;   /* it had no end record, so later frames may have been run */
    bool had_paths;       /* drop_paths found some */
    uint64_t bytes_lost;  /* damaged, half written, or useless without what was */
    uint64_t dumps_lost;  /* chunks of dumps that damage took, where that can be told */
    uint64_t others_lost; /* snapshots and notes, likewise */
    int64_t first_frame;  /* of the result; RTK_NO_FRAME, as is the last, if it has none */
    int64_t last_frame;
    uint64_t gap_count; /* runs of lost frames; a replay stops at the first */
    struct {
        int64_t after; /* the last frame kept before the gap, or RTK_NO_FRAME */
        int64_t before;
    } gaps[RTK_MAX_GAPS];
} rtk_repair_report;

/* Closes both the source and the sink. Fails if the header, a table or the set-up is lost. */
bool rtk_repair(rtk_source source, const char *name, rtk_sink sink,
                const rtk_repair_options *options, rtk_repair_report *report, rtk_error *error);

#endif
