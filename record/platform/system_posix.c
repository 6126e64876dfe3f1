/* Memory, the process and files on Linux, macOS, the BSDs and WASI. */
#include "record/platform/platform.h"

#if !defined(_WIN32)

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#if defined(__wasi__)

void *rtk_pages_allocate(size_t size, void *user)
{
    (void)user;
    return malloc(size);
}

void rtk_pages_release(void *block, size_t size, void *user)
{
    (void)size;
    (void)user;
    free(block);
}

uint32_t rtk_process_id(void)
{
    return 1;
}

static bool locked_by_another(int file, bool shares)
{
    (void)file;
    (void)shares;
    return false;
}

int64_t rtk_write_quietly(int file, const void *bytes, size_t size)
{
    return write(file, bytes, size);
}

void rtk_signals_hold(rtk_held_signals *signals)
{
    (void)signals;
}

void rtk_signals_release(const rtk_held_signals *signals)
{
    (void)signals;
}

#else

#include <signal.h>
#include <sys/file.h>
#include <sys/mman.h>

void *rtk_pages_allocate(size_t size, void *user)
{
    uintptr_t hint = 0;
#if UINTPTR_MAX > UINT32_MAX
    /* Between the heap and the mappings of a usual process. The kernel may choose otherwise. */
    enum { STEP_BITS = 16, STEP_MASK = (1 << 28) - 1 };
    const uintptr_t far_region = (uintptr_t)1 << 45;
    const uint32_t steps = (uint32_t)(size >> STEP_BITS) + 1;
    hint = user != NULL
               ? far_region + ((uintptr_t)(rtk_atomic_add(user, steps) & STEP_MASK) << STEP_BITS)
               : far_region - ((uintptr_t)steps << STEP_BITS);
#else
    (void)user;
#endif
    void *block =
        mmap((void *)hint, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return block == MAP_FAILED ? NULL : block;
}

void rtk_pages_release(void *block, size_t size, void *user)
{
    (void)user;
    munmap(block, size);
}

uint32_t rtk_process_id(void)
{
    return (uint32_t)getpid();
}

static bool locked_by_another(int file, bool shares)
{
    return flock(file, (shares ? LOCK_SH : LOCK_EX) | LOCK_NB) != 0 && errno == EWOULDBLOCK;
}

/* A closed pipe or a file size limit must fail the write, not end the game. */
int64_t rtk_write_quietly(int file, const void *bytes, size_t size)
{
    sigset_t quiet;
    sigset_t before;
    sigemptyset(&quiet);
    sigaddset(&quiet, SIGPIPE);
    sigaddset(&quiet, SIGXFSZ);
    pthread_sigmask(SIG_BLOCK, &quiet, &before);
    const ssize_t written = write(file, bytes, size);
    const int cause = errno;
    sigset_t pending;
    if (written != (ssize_t)size && sigpending(&pending) == 0 &&
        (sigismember(&pending, SIGPIPE) == 1 || sigismember(&pending, SIGXFSZ) == 1)) {
        int taken = 0;
        sigwait(&quiet, &taken);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    errno = cause;
    return written;
}

_Static_assert(sizeof(sigset_t) <= sizeof(rtk_held_signals), "room for a set of signals");

void rtk_signals_hold(rtk_held_signals *signals)
{
    static const int faults[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT, SIGSYS};
    sigset_t held;
    sigset_t before;
    sigfillset(&held);
    for (size_t i = 0; i < RETICK_COUNT(faults); i++) {
        sigdelset(&held, faults[i]);
    }
    pthread_sigmask(SIG_BLOCK, &held, &before);
    memcpy(signals, &before, sizeof before);
}

void rtk_signals_release(const rtk_held_signals *signals)
{
    sigset_t before;
    memcpy(&before, signals, sizeof before);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
}

#endif

bool rtk_env_peek(const char *name, char *value, size_t size)
{
    const char *found = getenv(name);
    if (found == NULL) {
        return false;
    }
    snprintf(value, size, "%s", found);
    return value[0] != '\0';
}

bool rtk_env_take(const char *name, char *value, size_t size)
{
    const bool found = rtk_env_peek(name, value, size);
    if (getenv(name) != NULL) {
        unsetenv(name);
    }
    return found;
}

uint64_t rtk_clock_milliseconds(void)
{
    struct timespec now = {0, 0};
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (uint64_t)now.tv_sec * 1000 + (uint64_t)now.tv_nsec / 1000000;
}

void rtk_sleep_briefly(void)
{
    const struct timespec pause = {0, RTK_BRIEF_MICROSECONDS * 1000L};
    nanosleep(&pause, NULL);
}

static bool fail_errno(rtk_error *error)
{
    return error != NULL && RTK_FAIL(error, RETICK_ERROR_IO, "%s", strerror(errno));
}

static bool prepare_file(int file, rtk_os_file_mode mode, rtk_error *error)
{
    struct stat status;
    if (fstat(file, &status) != 0) {
        return fail_errno(error);
    }
    if (!S_ISREG(status.st_mode)) {
        return mode != RTK_OS_FILE_READ ||
               RTK_FAIL(error, RETICK_ERROR_IO, "it is %s",
                        S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    if (mode != RTK_OS_FILE_REPLACE && mode != RTK_OS_FILE_KEEP) {
        return true;
    }
    if (locked_by_another(file, false)) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "another recorder is writing it");
    }
    return mode == RTK_OS_FILE_KEEP || ftruncate(file, 0) == 0 || fail_errno(error);
}

bool rtk_os_file_open(int64_t *file, const char *path, rtk_os_file_mode mode, rtk_error *error)
{
    int flags = O_WRONLY | O_CREAT;
    if (mode == RTK_OS_FILE_READ) {
        flags = O_RDONLY | O_NONBLOCK; /* or a named pipe would hang */
    } else if (mode == RTK_OS_FILE_NEW) {
        flags |= O_EXCL;
    }
    const int opened = open(path, flags | O_CLOEXEC, 0666);
    if (opened < 0) {
        return fail_errno(error);
    }
    if (!prepare_file(opened, mode, error)) {
        close(opened);
        return false;
    }
    *file = opened;
    return true;
}

bool rtk_os_file_read(int64_t file, uint64_t offset, void *bytes, size_t size, rtk_error *error)
{
    for (size_t done = 0; done < size;) {
        const ssize_t got =
            pread((int)file, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0) {
            return RTK_FAIL(error, RETICK_ERROR_IO, "the file shrank while it was being read");
        }
        if (got < 0 && errno != EINTR) {
            return fail_errno(error);
        }
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

bool rtk_os_file_write(int64_t file, const void *bytes, size_t size, rtk_error *error)
{
    for (size_t done = 0; done < size;) {
        const int64_t written =
            rtk_write_quietly((int)file, (const char *)bytes + done, size - done);
        if (written == 0) {
            errno = ENOSPC;
        }
        if (written <= 0 && errno != EINTR) {
            return fail_errno(error);
        }
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

uint64_t rtk_os_file_size(int64_t file)
{
    struct stat status;
    return fstat((int)file, &status) == 0 ? (uint64_t)status.st_size : 0;
}

bool rtk_os_file_close(int64_t file, rtk_error *error)
{
    return close((int)file) == 0 || errno == EINTR || fail_errno(error);
}

bool rtk_os_file_exists(const char *path)
{
    struct stat status;
    return stat(path, &status) == 0;
}

bool rtk_os_file_is_being_recorded(const char *path)
{
    const int file = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (file < 0) {
        return false;
    }
    const bool is_locked = locked_by_another(file, true);
    close(file);
    return is_locked;
}

uint64_t rtk_os_file_time(const char *path)
{
    struct stat status;
    if (stat(path, &status) != 0) {
        return 0;
    }
#if defined(__APPLE__)
    const struct timespec written = status.st_mtimespec;
#else
    const struct timespec written = status.st_mtim;
#endif
    return (uint64_t)written.tv_sec * 1000000000U + (uint64_t)written.tv_nsec;
}

bool rtk_os_file_same(const char *left, const char *right)
{
    struct stat first;
    struct stat second;
    return stat(left, &first) == 0 && stat(right, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

#endif
