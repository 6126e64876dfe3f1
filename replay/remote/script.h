/* The script that runs a game on the far machine, and sends back what it writes. */
#ifndef RTK_REMOTE_SCRIPT_H
#define RTK_REMOTE_SCRIPT_H

#include "replay/remote/remote.h"

/* Its standard input must be the tracer's plan and then the log to replay, where it has those. */
typedef struct rtk_far_script {
    const char *const *program;
    const char *plan; /* either may be null */
    const char *replay;
    bool records;
    bool looks_for_tracer;
    bool fixed_addresses;
} rtk_far_script;

/* Our own variable, or null if it is unset or empty. */
const char *rtk_remote_variable(const char *name);

void rtk_put_far_script(rtk_buffer *out, const rtk_far_script *script);

#endif
