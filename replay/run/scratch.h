/* A temporary folder for the logs and status files of runs. */
#ifndef RTK_SCRATCH_H
#define RTK_SCRATCH_H

#include "replay/os/paths.h"

/* It belongs to one thread at a time. */
typedef struct rtk_scratch {
    rtk_path folder;
    uint32_t names_given;
} rtk_scratch;

bool rtk_scratch_open(rtk_scratch *scratch, rtk_error *error);

/* A new absolute path in the folder. Paths with extensions of one length are of one length, so a
 * program's stack lies alike from run to run. */
void rtk_scratch_name(rtk_scratch *scratch, const char *extension, rtk_path *path);

/* Removes the folder and all in it. Accepts a zeroed struct. */
void rtk_scratch_close(rtk_scratch *scratch);

#endif
