/* A launcher for a game on another machine, which needs only a POSIX shell.
 *
 * One connection carries a script and the inputs to replay. The script runs the game, and sends
 * back what is added to its log, its status file, its output and the tracer's steps.
 * docs/protocol.md has the stream. */
#ifndef RTK_REMOTE_H
#define RTK_REMOTE_H

#include "record/base/bytes.h"
#include "record/base/error.h"

typedef struct rtk_remote {
    const char *name; /* for messages */
    const char *via;  /* a shell command line, to which a far shell's line is added as one word */
    const char *const *program;
} rtk_remote;

/* Obeys the variables of the protocol in our own environment. `*status` is as a shell would give
 * the program's. A failure is also noted in the status file. */
bool rtk_remote_run(const rtk_remote *remote, int *status, rtk_error *error);

#endif
