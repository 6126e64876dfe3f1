/* Turns an rtk_recorder_env into the RETICK_* variables of docs/protocol.md. */
#ifndef RTK_VARIABLES_H
#define RTK_VARIABLES_H

#include "record/base/memory.h"
#include "replay/run/launch.h"

typedef struct rtk_variables {
    const char **list; /* for rtk_process_spec.environment */
    size_t count;
    size_t capacity;
    rtk_arena arena;
    bool failed;
} rtk_variables;

/* `record` and `status` are absolute. Free the result whatever happens. */
bool rtk_variables_init(rtk_variables *variables, const rtk_launch *launch,
                        const rtk_recorder_env *env, const char *record, const char *status,
                        rtk_error *error);
void rtk_variables_free(rtk_variables *variables);

#endif
