/* One run of a program: starts it, follows its status file, and says how it ended. */
#ifndef RTK_RUN_H
#define RTK_RUN_H

#include "replay/run/launch.h"
#include "replay/run/scratch.h"

typedef enum rtk_outcome {
    RTK_RUN_RUNNING,
    RTK_RUN_DONE,            /* it exited with 0, or finished its log and was then stopped */
    RTK_RUN_STOPPED,         /* by rtk_run_stop */
    RTK_RUN_MISSING,         /* the program is not there, or retick cannot run or follow it */
    RTK_RUN_NO_RECORDER,     /* it exited without opening a recorder */
    RTK_RUN_RECORDER_FAILED, /* and said why */
    RTK_RUN_CRASHED,         /* killed by a signal */
    RTK_RUN_EXITED,          /* with a status other than 0 */
    RTK_RUN_ENDED_EARLY,     /* before the last frame asked of it; set by the runner */
    RTK_RUN_LOST_INPUT,      /* it lacks an input that the log has; likewise */
    RTK_RUN_TIMED_OUT,
    RTK_RUN_CANCELLED
} rtk_outcome;

typedef struct rtk_run_report {
    rtk_outcome outcome;
    rtk_exit_status exit;
    bool opened;   /* a recorder opened */
    bool finished; /* and finished its log, whatever the program did afterwards */
    bool stalled;  /* its log had long stopped growing when it ended: a hang, if it timed out */
    int64_t last_frame; /* the last whole frame in the log of a run that failed, or RTK_NO_FRAME */
    double seconds;
    rtk_error error;              /* what went wrong, in a sentence that names the side */
    char output[RTK_OUTPUT_TAIL]; /* the end of what it printed; a stranger's text */
} rtk_run_report;

typedef struct rtk_run {
    rtk_run_report report;
    rtk_path log; /* what it records; the file outlives the run */

    /* Private. */
    const rtk_launch *launch;
    const rtk_control *control;
    rtk_process *process;
    rtk_path status;
    double started_at;
    double finished_at;
    double grew_at;
    uint64_t log_size;
    bool recorder_failed;
    bool refused;
} rtk_run;

/* Makes every later run that exits with this status count as done. Call it before any thread. */
void rtk_runs_accept_status(uint8_t status);

/* Whether it ended other than as done or stopped. */
bool rtk_run_failed(const rtk_run_report *report);

/* The last lines of a report's output: as many as are worth showing. */
const char *rtk_output_end(const char *output);

/* "crashed", "timed-out" and so on, as JSON spells them. */
const char *rtk_outcome_name(rtk_outcome outcome);

/* Starts a run; one that cannot start has ended at once, and its report says why. The launch and
 * the control, which may be null, must outlive it. It holds nothing once it has ended. */
void rtk_run_start(rtk_run *run, const rtk_launch *launch, const rtk_recorder_env *env,
                   const rtk_control *control, rtk_scratch *scratch);

/* Waits until one of up to RTK_MAX_RUNS runs ends, or for `seconds`. True once all have ended. */
enum { RTK_MAX_RUNS = 8 };
bool rtk_runs_wait(rtk_run *runs, size_t count, double seconds);

/* Waits until all have ended. True if none failed. */
bool rtk_runs_finish(rtk_run *runs, size_t count);

/* Kills a run that has not ended. Its log is then cut short. */
void rtk_run_stop(rtk_run *run);

/* Starts a run and waits for it. True unless it failed. */
bool rtk_run_once(rtk_run *run, const rtk_launch *launch, const rtk_recorder_env *env,
                  const rtk_control *control, rtk_scratch *scratch);

#endif
