/* Has the agent preloaded into what retick runs. */
#include "replay/attach/host.h"

#if RTK_CAN_ATTACH

#include "replay/attach/plan.h"
#include "replay/run/preload.h"
#include "support/os/files.h"
#include "support/os/temporary.h"
#include "support/text/escape.h"

#include <stdlib.h>

/* The agent comes first, so that it stands on any allocator that the user preloads. */
static bool preload_agent(rtk_error *error)
{
    rtk_path agent;
    if (!rtk_preload_find(&agent, RTK_AGENT_FILE, error)) {
        return false;
    }
    const char *plans = rtk_temporary_path(".plans", error);
    const char *others = getenv("LD_PRELOAD");
    rtk_buffer preloaded = {0};
    rtk_buffer self = {0};
    rtk_buffer sanitizer = {0};
    const char *options = getenv("ASAN_OPTIONS");
    rtk_put_format(&sanitizer, "verify_asan_link_order=0:%s", options != NULL ? options : "");
    rtk_put_format(&preloaded, "%s%s%s", agent.text, others != NULL ? ":" : "",
                   others != NULL ? others : "");
    rtk_put_real_path(&self, "/proc/self/exe");
    const bool is_set =
        plans != NULL && ((setenv("LD_PRELOAD", rtk_buffer_string(&preloaded), 1) == 0 &&
                           setenv(RTK_VARIABLE_PLANNER, rtk_buffer_string(&self), 1) == 0 &&
                           setenv(RTK_VARIABLE_PLANS, plans, 1) == 0 &&
                           setenv("ASAN_OPTIONS", rtk_buffer_string(&sanitizer), 1) == 0) ||
                          RTK_FAIL_MEMORY(error));
    rtk_buffer_free(&preloaded);
    rtk_buffer_free(&self);
    rtk_buffer_free(&sanitizer);
    return is_set;
}

bool rtk_attach(const rtk_description *description, rtk_error *error)
{
    static bool is_preloaded;
    is_preloaded = is_preloaded || preload_agent(error);
    const char *path = is_preloaded ? rtk_temporary_path(".ini", error) : NULL;
    FILE *file = path != NULL ? rtk_file_open(path, "w", error) : NULL;
    if (file == NULL) {
        return false;
    }
    rtk_buffer text = {0};
    rtk_put_description(&text, description);
    const bool is_written =
        !description->failed && !text.failed && fwrite(text.data, 1, text.size, file) == text.size;
    rtk_buffer_free(&text);
    if (fclose(file) != 0 || !is_written || setenv(RTK_VARIABLE_DESCRIPTION, path, 1) != 0) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "%s could not be written", path);
    }
    if (rtk_description_says_yes(description, RTK_SETTING_ZERO_HEAP)) {
        setenv(RTK_VARIABLE_FILL, RTK_FILL_ZERO, 1);
    }
    return true;
}

const char *rtk_attach_collect_unfollowed(rtk_error *error)
{
    const char *path = rtk_temporary_path(".unfollowed", error);
    return path != NULL && (setenv(RTK_VARIABLE_UNFOLLOWED, path, 1) == 0 || RTK_FAIL_MEMORY(error))
               ? path
               : NULL;
}

#endif
