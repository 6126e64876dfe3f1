/* Defaults for what a recorder is asked, and cancellation. */
#include "replay/run/launch.h"

#include "support/os/temporary.h"

const char *rtk_launch_name(const rtk_launch *launch)
{
    return launch->name != NULL ? launch->name : "the program";
}

rtk_recorder_env rtk_recorder_env_default(void)
{
    return (rtk_recorder_env){.start_at = RTK_NO_FRAME,
                              .stop_after = RTK_NO_FRAME,
                              .dump_from = RTK_NO_FRAME,
                              .dump_to = RTK_NO_FRAME,
                              .probe_frame = RTK_NO_FRAME};
}

bool rtk_control_cancelled(const rtk_control *control)
{
    return rtk_interrupted() ||
           (control != NULL && control->cancelled != NULL && control->cancelled(control->user));
}
