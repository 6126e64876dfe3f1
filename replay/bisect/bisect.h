/* Re-runs two sides on one log's inputs, and narrows their first difference to frame, phase, field
 * and line. It prints nothing and has no globals, so it may run on any thread. */
#ifndef RTK_BISECT_H
#define RTK_BISECT_H

#include "diff/compare/compare.h"
#include "replay/line/line.h"
#include "replay/run/rerun.h"

typedef enum rtk_bisect_depth {
    RTK_BISECT_TO_ROOT,
    RTK_BISECT_TO_LINE,  /* of the write, but no root */
    RTK_BISECT_TO_FIELD, /* values and phase, but no line */
    RTK_BISECT_TO_FRAME  /* one run a side: what checksums can tell, and nothing is repeated */
} rtk_bisect_depth;

enum { RTK_ROOT_SECONDS = 300 };

/* Zero means default. Whatever it points to must outlive the bisection. */
typedef struct rtk_bisect_options {
    const char *log;      /* a plain log of any level: an rtk_opened_log's `log_path` */
    const char *log_name; /* for messages; default `log` */
    const rtk_launch *sides[RTK_SIDES];
    rtk_compare_options compare; /* with `from`, the sides start from the log's nearest snapshot */
    rtk_control control;
    rtk_bisect_depth depth;
    bool no_snapshots;       /* every run is made alike: from the start, with no save or load */
    bool unwatched;          /* warn of bytes that change and that no field covers */
    const char *source_root; /* see rtk_line_query */
    double root_seconds;     /* for the search for the root; default RTK_ROOT_SECONDS */
    /* Called as that search starts, when the rest of the finding is known. */
    void (*before_root)(const rtk_finding *finding, void *user);
    void *before_root_user;
} rtk_bisect_options;

/* It is large, and must not move between rtk_bisect and rtk_bisection_free. Sides are indexed by
 * rtk_side. Its logs lie in a scratch folder until it is freed; a path is "" if there is none. */
typedef struct rtk_bisection {
    rtk_finding finding;
    rtk_run_report failure;   /* of the run that made a call fail, if rtk_run_failed says so */
    bool unstable[RTK_SIDES]; /* it did not repeat its own first run; the cause is "unstable" */
    rtk_path checksum_logs[RTK_SIDES]; /* the first runs, cut short soon after a difference */
    rtk_path dump_logs[RTK_SIDES];     /* the re-runs from which the finding was read */
    rtk_line line;
    const char *managed_language; /* "C#" or "Lua", in which no write can be looked for; or null */
    rtk_line_query query; /* for rtk_line_break; its `scratch` is null if no line was looked for */

    /* Private. */
    rtk_bisect_options options;
    rtk_scratch scratch;
    rtk_log_range range;
    rtk_rerun reruns[RTK_SIDES];
} rtk_bisection;

/* True with a finding that is identical or diverged. A side that fails after the sides have
 * differed is only a warning. Free the bisection whatever the result. */
bool rtk_bisect(const rtk_bisect_options *options, rtk_bisection *bisection, rtk_error *error);

/* After rtk_bisect: re-runs both sides for dumps of frames `from` to `to`, with the phases of
 * `probe_frame` unless that is RTK_NO_FRAME. The logs last until the bisection is freed. */
bool rtk_bisection_dump(rtk_bisection *bisection, int64_t from, int64_t to, int64_t probe_frame,
                        rtk_path logs[RTK_SIDES], rtk_error *error);

void rtk_bisection_free(rtk_bisection *bisection);

#endif
