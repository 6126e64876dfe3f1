/* Holds the program still until a debugger has attached. */
#include "replay/inject/tracer.h"

#include <fcntl.h>
#include <sys/prctl.h>
#include <time.h>
#include <unistd.h>

static volatile int is_attached;

void rtk_tracer_await_debugger(const char *path)
{
    const struct timespec pause = {.tv_nsec = 5000000};
    const rtk_tracer_invitation invitation = {(uint64_t)getpid(), (uintptr_t)&is_attached};
    /* Yama lets only ancestors attach unless told otherwise, and the debugger is a sibling. */
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY, 0, 0, 0);
    const int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    if (file < 0) {
        return;
    }
    const bool is_invited = write(file, &invitation, sizeof invitation) == sizeof invitation;
    close(file);
    while (is_invited && !is_attached) {
        nanosleep(&pause, NULL);
    }
}
