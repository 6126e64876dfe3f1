/* A table of children that a signal handler can read. */
#include "support/os/temporary.h"

#ifndef _WIN32
#include "support/os/child_posix.h"
#include "support/os/family_posix.h"

#include <signal.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_CHILDREN = 1024 };

static _Atomic(pid_t) children[MAX_CHILDREN];
static atomic_bool dying;

void rtk_family_init(rtk_family *family, pid_t child)
{
    family->members[0] = child;
    family->count = 1 + rtk_child_descendants(child, family->members + 1, RTK_MAX_FAMILY - 1);
}

void rtk_family_signal(const rtk_family *family, int signal)
{
    for (size_t i = 0; i < family->count; i++) {
        kill(family->members[i], signal);
    }
}

static void kill_children(void)
{
    atomic_store(&dying, true);
    for (size_t i = 0; i < MAX_CHILDREN; i++) {
        const pid_t child = atomic_exchange(&children[i], 0);
        if (child > 0) {
            rtk_family family;
            rtk_family_init(&family, child);
            kill(-child, SIGKILL);
            rtk_family_signal(&family, SIGKILL);
            waitpid(child, NULL, 0);
        }
    }
}

static void replace(pid_t old_child, pid_t new_child)
{
    for (size_t i = 0; i < MAX_CHILDREN; i++) {
        pid_t expected = old_child;
        if (atomic_compare_exchange_strong(&children[i], &expected, new_child)) {
            return;
        }
    }
}

void rtk_family_add(pid_t child)
{
    rtk_interrupt_hook(kill_children);
    replace(0, child);
}

void rtk_family_remove(pid_t child)
{
    replace(child, 0);
}

void rtk_family_halt_if_dying(void)
{
    while (atomic_load(&dying)) {
        pause();
    }
}

#endif
