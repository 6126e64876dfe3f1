/* A list of temporary paths. */
#include "replay/run/scratch.h"

#include "record/base/memory.h"
#include "support/os/temporary.h"

#include <stdio.h>

void rtk_scratch_name(rtk_scratch *scratch, const char *extension, rtk_path *path)
{
    const char *claimed = NULL;
    snprintf(path->text, sizeof path->text, ".%s", extension);
    if (rtk_reserve(NULL, (void *)&scratch->paths, &scratch->capacity, scratch->count + 1,
                    sizeof *scratch->paths)) {
        claimed = rtk_temporary_path(path->text, &scratch->error);
    } else {
        (void)RTK_FAIL_MEMORY(&scratch->error);
    }
    if (claimed != NULL) {
        scratch->paths[scratch->count++] = claimed;
    } else {
        scratch->failed = true;
    }
    snprintf(path->text, sizeof path->text, "%s", claimed != NULL ? claimed : "");
}

const char *rtk_scratch_path(rtk_scratch *scratch, const char *extension, rtk_error *error)
{
    rtk_path path;
    rtk_scratch_name(scratch, extension, &path);
    if (scratch->failed) {
        *error = scratch->error;
        return NULL;
    }
    return scratch->paths[scratch->count - 1];
}

void rtk_scratch_close(rtk_scratch *scratch)
{
    for (size_t i = 0; i < scratch->count; i++) {
        rtk_temporary_remove(scratch->paths[i]);
    }
    rtk_release(NULL, (void *)scratch->paths);
    *scratch = (rtk_scratch){0};
}
