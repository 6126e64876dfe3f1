/* What an export carries beside its rows, as JSON under the name RTK_TEXT_MANIFEST: the log's
 * header, its tables with their types, and which frames it has. */
#ifndef RTK_TEXT_MANIFEST_H
#define RTK_TEXT_MANIFEST_H

#include "record/log/records.h"

enum { RTK_MAX_FRAME_RUNS = 256, RTK_MAX_MANIFEST_NOTES = 64, RTK_MAX_LISTED_FRAMES = 1 << 25 };

typedef struct rtk_frame_run {
    int64_t first;
    int64_t last;
    int64_t step;
} rtk_frame_run;

/* Rising frame numbers. If they are too many or too irregular, the list is empty and `overflowed`.
 */
typedef struct rtk_frame_runs {
    rtk_frame_run runs[RTK_MAX_FRAME_RUNS];
    size_t count;
    uint64_t total;
    bool overflowed;
} rtk_frame_runs;

/* The tables that hold what a log has beside rows. Their fields are in the order of these enums. */
typedef enum rtk_extra {
    RTK_EXTRA_TRACE,
    RTK_EXTRA_CHECKSUM,
    RTK_EXTRA_SNAPSHOT,
    RTK_EXTRA_FRAME, /* a frame that the manifest does not list */
    RTK_EXTRA_COUNT
} rtk_extra;
enum { RTK_TRACE_LABEL, RTK_TRACE_VALUE, RTK_TRACE_PHASE, RTK_TRACE_FILE, RTK_TRACE_LINE };
enum { RTK_CHECKSUM_VALUE, RTK_CHECKSUM_DIGEST };
enum { RTK_SNAPSHOT_LATE_JOIN, RTK_SNAPSHOT_TRACES, RTK_SNAPSHOT_BYTES };
enum { RTK_FRAME_DUMPED };

typedef struct rtk_manifest {
    rtk_header header;
    rtk_ending ending;
    rtk_error failure;     /* with RTK_ENDING_FAILED */
    int64_t final_through; /* or RTK_NO_FRAME, as is the next */
    int64_t unfinished;
    bool is_partial; /* only some of the log's tables */
    bool without_traces;
    const char *frame_column;
    const char *table_column; /* empty if every row belongs to the first table */
    const char *call_column;  /* empty if each table has at most one input call a frame */
    rtk_frame_runs frames;
    rtk_frame_runs dumps;
    rtk_note notes[RTK_MAX_MANIFEST_NOTES];
    size_t note_count;
    rtk_schema schema; /* also keeps the strings above */
    rtk_schema extras;
} rtk_manifest;

/* An empty manifest with its extra tables, or null. */
rtk_manifest *rtk_manifest_open(rtk_error *error);
/* Accepts null. */
void rtk_manifest_close(rtk_manifest *manifest);

/* Appends the JSON, on one line. */
bool rtk_manifest_encode(const rtk_manifest *manifest, rtk_buffer *out, rtk_error *error);

/* With `add_lines`, each state table gets RTK_LINE_FIELD. */
bool rtk_manifest_decode(rtk_manifest *manifest, rtk_span json, bool add_lines, rtk_error *error);

void rtk_frame_runs_add(rtk_frame_runs *runs, int64_t frame);

/* The first listed frame after `frame`, or RTK_NO_FRAME. */
int64_t rtk_frame_runs_next(const rtk_frame_runs *runs, int64_t frame);

#endif
