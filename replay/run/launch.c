/* Defaults for what a recorder is asked, and cancellation. */
#include "replay/run/launch.h"

#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <inttypes.h>
#include <stdio.h>

enum { LABEL_SIZE = 96 };

const char *rtk_launch_name(const rtk_launch *launch)
{
    return launch->name != NULL ? launch->name : "the program";
}

void rtk_put_launch_command(rtk_buffer *out, const rtk_launch *launch)
{
    if (launch->command != NULL) {
        rtk_put_string(out, launch->command);
    }
    for (const char *const *word = launch->arguments; word != NULL && *word != NULL; word++) {
        rtk_put_string(out, word > launch->arguments ? " " : "");
        rtk_put_escaped(out, rtk_span_of(*word), RTK_ESCAPE_SHELL);
    }
}

rtk_recorder_env rtk_recorder_env_default(void)
{
    return (rtk_recorder_env){.start_at = RTK_NO_FRAME,
                              .stop_after = RTK_NO_FRAME,
                              .dump_from = RTK_NO_FRAME,
                              .dump_to = RTK_NO_FRAME,
                              .probe_frame = RTK_NO_FRAME};
}

rtk_bisect_progress rtk_bisect_progress_of(rtk_stage stage, int64_t first_frame, int64_t last_frame)
{
    return (rtk_bisect_progress){.stage = stage,
                                 .first_frame = first_frame,
                                 .last_frame = last_frame,
                                 .reached = {RTK_NO_FRAME, RTK_NO_FRAME},
                                 .last_equal_frame = RTK_NO_FRAME,
                                 .first_bad_frame = RTK_NO_FRAME};
}

void rtk_bisect_progress_show(const rtk_bisect_progress *progress, const rtk_progress *bar)
{
    char label[LABEL_SIZE] = "comparing checksums";
    int64_t first = progress->first_frame;
    int64_t frame = progress->reached[0];
    if (progress->stage == RTK_STAGE_ROOT) {
        snprintf(label, sizeof label, "following the difference back, now in frame %" PRId64,
                 first > 0 ? first : 0);
        first = 0;
    } else if (progress->stage != RTK_STAGE_CHECKSUMS) {
        snprintf(label, sizeof label, "frame %" PRId64 ": re-running for the %s",
                 progress->first_bad_frame, progress->stage == RTK_STAGE_LINE ? "line" : "values");
    } else {
        frame = progress->last_equal_frame;
    }
    bar->report(bar->user, label, frame >= first ? (uint64_t)(frame - first + 1) : 0,
                (uint64_t)(progress->last_frame - first + 1));
}

bool rtk_control_cancelled(const rtk_control *control)
{
    return rtk_interrupted() ||
           (control != NULL && control->cancelled != NULL && control->cancelled(control->user));
}
