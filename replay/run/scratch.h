/* The temporary files of some runs, which are removed together, or by Ctrl-C. */
#ifndef RTK_SCRATCH_H
#define RTK_SCRATCH_H

#include "support/os/files.h"

/* Zeroed, it is an empty one. It belongs to one thread at a time. */
typedef struct rtk_scratch {
    const char **paths;
    size_t count;
    size_t capacity;
    bool failed; /* a path could not be had, so no later run starts */
    rtk_error error;
} rtk_scratch;

/* A new absolute path, or "" on failure. Paths with extensions of one length are of one length, so
 * a program's stack lies alike from run to run. */
void rtk_scratch_name(rtk_scratch *scratch, const char *extension, rtk_path *path);

/* The same, valid until the scratch is closed; or null. */
const char *rtk_scratch_path(rtk_scratch *scratch, const char *extension, rtk_error *error);

/* Removes the files, and leaves it empty. */
void rtk_scratch_close(rtk_scratch *scratch);

#endif
