/* How to run a program, and what to ask of its recorder. docs/protocol.md is the protocol. */
#ifndef RTK_LAUNCH_H
#define RTK_LAUNCH_H

#include "record/base/bytes.h"
#include "record/base/limits.h"
#include "support/os/process.h"
#include "support/text/progress.h"

/* One way to run the game. Lists end with a null pointer and may be null. Nothing is copied. */
typedef struct rtk_launch {
    const char *name;               /* for messages: "the left side", "platform arm64" */
    const char *const *arguments;   /* a program and its arguments; or */
    const char *command;            /* a shell command line */
    const char *const *wrapper;     /* put before the program, or before `/bin/sh -c` */
    const char *const *environment; /* "NAME=VALUE" or "NAME" to unset; wins over RETICK_* */
    rtk_process_setup setup;
} rtk_launch;

/* Its name, or "the program". */
const char *rtk_launch_name(const rtk_launch *launch);

/* As a shell command line. */
void rtk_put_launch_command(rtk_buffer *out, const rtk_launch *launch);

/* Start from rtk_recorder_env_default, in which each frame is RTK_NO_FRAME, meaning unset. */
typedef struct rtk_recorder_env {
    const char *replay; /* the log whose inputs to use; null records a live game */
    const char *record; /* null: a new file in the scratch folder */
    retick_level level; /* zero: the program's own choice, or checksums in a replay */
    uint32_t every;     /* zero: the program's own choice, or 1 in a replay */
    bool full_hashes;
    uint32_t snapshot_every; /* zero: the program's own choice, or never in a replay */
    bool unbuffered;         /* slower, but a crash loses no frame */
    int64_t start_at;
    int64_t stop_after;
    int64_t dump_from;
    int64_t dump_to;
    int64_t probe_frame;
    const char *const *environment; /* more variables for this run alone, such as a probe's */
} rtk_recorder_env;

rtk_recorder_env rtk_recorder_env_default(void);

typedef enum rtk_stage {
    RTK_STAGE_RECORD,    /* a live game */
    RTK_STAGE_CHECKSUMS, /* looking for the first frame that differs */
    RTK_STAGE_DUMPS,     /* re-running for the values and phases of a window */
    RTK_STAGE_LINE,      /* re-running for the line */
    RTK_STAGE_ROOT       /* tracing; `first_frame` is as far back as the search has come */
} rtk_stage;

/* How far a search has narrowed. What is not known is RTK_NO_FRAME. */
typedef struct rtk_bisect_progress {
    rtk_stage stage;
    int64_t first_frame; /* of the frames that this stage runs */
    int64_t last_frame;
    int64_t reached[2]; /* by each running side */
    int64_t last_equal_frame;
    int64_t first_bad_frame;
} rtk_bisect_progress;

/* Nothing known but the stage and its frames. */
rtk_bisect_progress rtk_bisect_progress_of(rtk_stage stage, int64_t first_frame,
                                           int64_t last_frame);

/* Shows what is being done, and how far it has come, on a bar. */
void rtk_bisect_progress_show(const rtk_bisect_progress *progress, const rtk_progress *bar);

/* The callbacks may be null. They run on the calling thread, many times a second. An interrupt
 * (support/os/temporary.h) cancels too. */
typedef struct rtk_control {
    double timeout_seconds; /* for each run of a program; zero for none */
    void (*progress)(const rtk_bisect_progress *progress, void *user);
    bool (*cancelled)(void *user);
    void *user;
    double idle_seconds; /* for a run whose log does not grow; zero for none */
} rtk_control;

bool rtk_control_cancelled(const rtk_control *control);

#endif
