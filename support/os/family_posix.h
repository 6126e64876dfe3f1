/* The children that are alive, and their descendants, so that Ctrl-C can kill them all. */
#ifndef RTK_FAMILY_POSIX_H
#define RTK_FAMILY_POSIX_H

#include <stddef.h>
#include <sys/types.h>

enum { RTK_MAX_FAMILY = 1024 };

/* A child and its descendants. Signalling its process group is not enough: launchers such as
 * timeout and gdb move the game into another. */
typedef struct rtk_family {
    pid_t members[RTK_MAX_FAMILY];
    size_t count;
} rtk_family;

void rtk_family_init(rtk_family *family, pid_t child);
void rtk_family_signal(const rtk_family *family, int signal);

/* Between these two calls, an interrupt kills the child's family. Remove it before reaping it. */
void rtk_family_add(pid_t child);
void rtk_family_remove(pid_t child);

/* Never returns while another thread's interrupt is ending the process, so that no child is started
 * behind its back, and none that it killed is reported as a crash. */
void rtk_family_halt_if_dying(void);

#endif
