/* What process_posix.c needs before and just after it forks. Not for other callers. */
#ifndef RTK_CHILD_POSIX_H
#define RTK_CHILD_POSIX_H

#include "support/os/files.h"
#include "support/os/process.h"

#include <sys/types.h>

/* The arguments of execve. They are built before the fork, since a child of a threaded process
 * may not allocate. The strings are borrowed. */
typedef struct rtk_exec {
    rtk_path program;
    const char **arguments;
    const char **environment;
    char *padding; /* the text of the variables that even out the environment */
} rtk_exec;

bool rtk_exec_init(rtk_exec *exec, const rtk_process_spec *spec, rtk_error *error);
void rtk_exec_free(rtk_exec *exec);

/* In the child: applies the set-up. False, with errno set, if the system refuses. */
bool rtk_child_apply(const rtk_process_setup *setup);

/* In the child: makes it die with its parent, where the system can. */
void rtk_child_tie_to_parent(void);

/* Stores up to `capacity` descendants of a process, where the system can list them. Safe in a
 * signal handler. */
size_t rtk_child_descendants(pid_t process, pid_t *descendants, size_t capacity);

#endif
