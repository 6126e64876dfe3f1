/* A folder of builds, from which a log chooses the program that made it. A log can choose nothing
 * else: what it says is only ever compared with what was found there. */
#ifndef RTK_BUILDS_H
#define RTK_BUILDS_H

#include "record/log/records.h"
#include "replay/run/launch.h"
#include "support/list.h"
#include "support/os/files.h"

typedef struct rtk_build_file {
    const char *path;
    const char *id; /* "" if it has none */
    bool is_program;
} rtk_build_file;

typedef struct rtk_builds {
    const char *folder;
    RTK_LIST(rtk_build_file) files;
    rtk_paths paths;
} rtk_builds;

/* Reads the build id of every file beneath the folder, and has debug files there used from now on.
 * Call it before any thread, and free it whatever the result. */
bool rtk_builds_read(rtk_builds *builds, const char *folder, rtk_error *error);
void rtk_builds_free(rtk_builds *builds);

/* The program with the log's build id; or else the one beneath a folder that has its build's name.
 * Null, with the reason, if there is none. */
const rtk_build_file *rtk_builds_find(const rtk_builds *builds, const char *program,
                                      const char *build, const char *build_id, rtk_error *error);

enum { RTK_MAX_BUILD_WORDS = 64 };

/* It must not move once filled in. */
typedef struct rtk_build_launch {
    rtk_launch launch;
    const char *words[RTK_MAX_BUILD_WORDS + 2];
} rtk_build_launch;

/* `words` may be null. They follow the program, unless one is "{}", which then stands for it. */
bool rtk_build_launch_init(rtk_build_launch *launch, const rtk_build_file *program,
                           const char *const *words, rtk_error *error);

#endif
