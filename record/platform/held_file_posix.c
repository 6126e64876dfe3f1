/* Held files on POSIX systems. The descriptor is moved high, so that it is none of the standard
 * three, and the game's next files do not get its number if the game closes it. Before each use
 * fstat must show the same file as at first; if not, the file is opened again by its path.
 *
 * The lock is a flock. On Linux it belongs to a mapping of the file that a fork does not copy, so
 * it survives the closing of descriptors, and no child keeps it after the game has gone. */
#include "record/platform/held_file.h"

#if !defined(_WIN32)

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { HIGH_DESCRIPTOR = 200 };

static bool fail_held(rtk_error *error)
{
    return error != NULL && RTK_FAIL(error, RETICK_ERROR_IO, "%s", strerror(errno));
}

static bool is_held_file(const rtk_held_file *file, const struct stat *status)
{
    return (uint64_t)status->st_dev == file->device && (uint64_t)status->st_ino == file->inode;
}

static bool leads_to_file(const rtk_held_file *file, int descriptor)
{
    struct stat status;
    return fstat(descriptor, &status) == 0 && is_held_file(file, &status);
}

#if defined(__wasi__)

static bool make_absolute(char absolute[RTK_PATH_SIZE], const char *path)
{
    return snprintf(absolute, RTK_PATH_SIZE, "%s", path) < RTK_PATH_SIZE;
}

static int move_high(int descriptor)
{
    return descriptor;
}

static bool take_lock(const rtk_held_file *file)
{
    (void)file;
    return true;
}

static void drop_lock(const rtk_held_file *file)
{
    (void)file;
}

#else

#include <limits.h>
#include <sys/file.h>
#include <sys/mman.h>

/* A path such as /dev/fd/5 may lead to a file without a name, and then stays as it is. */
static bool make_absolute(char absolute[RTK_PATH_SIZE], const char *path)
{
    _Static_assert(PATH_MAX <= RTK_PATH_SIZE, "room for realpath");
    errno = ENAMETOOLONG;
    return realpath(path, absolute) != NULL ||
           snprintf(absolute, RTK_PATH_SIZE, "%s", path) < RTK_PATH_SIZE;
}

static int move_high(int descriptor)
{
    int moved = fcntl(descriptor, F_DUPFD_CLOEXEC, HIGH_DESCRIPTOR);
    if (moved < 0 && descriptor > STDERR_FILENO) {
        return descriptor;
    }
    if (moved < 0) {
        moved = fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    }
    close(descriptor);
    return moved;
}

/* A file system that has no locks refuses nobody. */
static bool lock_descriptor(int descriptor)
{
    return flock(descriptor, LOCK_EX | LOCK_NB) == 0 || errno != EWOULDBLOCK;
}

static bool take_lock(rtk_held_file *file)
{
#if defined(MADV_DONTFORK)
    const int holder = open(file->path, O_RDWR | O_CLOEXEC);
    void *page = holder >= 0 ? mmap(NULL, 1, PROT_NONE, MAP_SHARED, holder, 0) : MAP_FAILED;
    const bool locked = page != MAP_FAILED && lock_descriptor(holder);
    if (holder >= 0) {
        close(holder);
    }
    if (page != MAP_FAILED) {
        madvise(page, 1, MADV_DONTFORK);
        file->lock = page;
        return locked;
    }
#endif
    return lock_descriptor((int)file->handle);
}

static void drop_lock(const rtk_held_file *file)
{
    if (file->lock != NULL) {
        munmap(file->lock, 1);
    } else if (leads_to_file(file, (int)file->handle)) {
        flock((int)file->handle, LOCK_UN); /* closing is not enough if a child has a copy */
    }
}

#endif

static int open_descriptor(const char *path, rtk_held_mode mode, int creation)
{
    const int access = mode == RTK_HELD_READ ? O_RDONLY : O_WRONLY | O_APPEND;
    const int opened = open(path, access | creation | O_NONBLOCK | O_NOCTTY | O_CLOEXEC, 0666);
    return opened >= 0 ? move_high(opened) : opened;
}

static bool lock_file(rtk_held_file *file, rtk_error *error)
{
    /* Between our open and our lock, another recorder may have put its own file at the path. */
    struct stat status;
    return (take_lock(file) && stat(file->path, &status) == 0 && is_held_file(file, &status)) ||
           RTK_FAIL(error, RETICK_ERROR_IO, "another recorder is writing it");
}

static bool identify_held(rtk_held_file *file, const char *path, rtk_error *error)
{
    struct stat status;
    const int found = file->handle >= 0 ? fstat((int)file->handle, &status) : stat(path, &status);
    if (found != 0 || !make_absolute(file->path, path)) {
        return fail_held(error);
    }
    file->device = (uint64_t)status.st_dev;
    file->inode = (uint64_t)status.st_ino;
    file->is_regular = S_ISREG(status.st_mode);
    file->awaits_reader = file->handle < 0;
    if (file->mode == RTK_HELD_READ ? !file->is_regular
                                    : file->awaits_reader && !S_ISFIFO(status.st_mode)) {
        return RTK_FAIL(error, RETICK_ERROR_IO, "it is %s",
                        S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
    }
    return true;
}

bool rtk_held_open(rtk_held_file *file, const char *path, rtk_held_mode mode, rtk_error *error)
{
    static const int creations[] = {
        [RTK_HELD_READ] = 0, [RTK_HELD_NEW] = O_CREAT | O_EXCL, [RTK_HELD_LOCKED] = O_CREAT};
    *file = (rtk_held_file){.mode = mode, .process = rtk_process_id()};
    file->handle = open_descriptor(path, mode, creations[mode]);
    if (file->handle < 0 && errno != ENXIO) {
        return fail_held(error);
    }
    if (!identify_held(file, path, error)) {
        if (file->handle >= 0) {
            close((int)file->handle);
        }
        return false;
    }
    file->is_open = true;
    if (mode == RTK_HELD_LOCKED && file->is_regular && !lock_file(file, error)) {
        rtk_held_close(file, NULL);
        return false;
    }
    return true;
}

bool rtk_held_check(rtk_held_file *file, rtk_error *error)
{
    if (leads_to_file(file, (int)file->handle)) {
        return true;
    }
    file->handle = open_descriptor(file->path, file->mode, 0);
    if (file->handle < 0 && file->awaits_reader && errno == ENXIO) {
        return true;
    }
    if (file->handle >= 0 && leads_to_file(file, (int)file->handle)) {
        file->awaits_reader = false;
        const bool lost_lock = file->mode == RTK_HELD_LOCKED && file->is_regular && !file->lock;
        if (!lost_lock || take_lock(file)) {
            return true;
        }
    }
    if (file->handle >= 0) {
        close((int)file->handle);
    }
    file->handle = -1;
    return error != NULL &&
           RTK_FAIL(error, RETICK_ERROR_IO,
                    "the program closed its descriptor, and it cannot be opened again");
}

bool rtk_held_write(rtk_held_file *file, const void *bytes, size_t size, size_t *written,
                    rtk_error *error)
{
    *written = 0;
    if (!rtk_held_check(file, error)) {
        return false;
    }
    if (!file->awaits_reader) {
        const int64_t result = rtk_write_quietly((int)file->handle, bytes, size);
        if (result > 0) {
            *written = (size_t)result;
            return true;
        }
        errno = result == 0 ? ENOSPC : errno;
        if (errno != EAGAIN && errno != EINTR) {
            return fail_held(error);
        }
    }
    struct pollfd waiting = {.fd = (int)file->handle, .events = POLLOUT};
    poll(&waiting, 1, RTK_PIPE_WAIT_MILLISECONDS);
    return true;
}

bool rtk_held_empty(rtk_held_file *file, rtk_error *error)
{
    return rtk_held_check(file, error) &&
           (ftruncate((int)file->handle, 0) == 0 || fail_held(error));
}

bool rtk_held_replace(rtk_held_file *file, rtk_held_file *old, const char *kept_path,
                      rtk_error *error)
{
#if !defined(__wasi__)
    struct stat status;
    if (stat(old->path, &status) == 0) {
        chmod(file->path, status.st_mode & 0777);
    }
#endif
    /* With a link the path is never free for another recorder to take. Not every disk has them. */
    if (kept_path != NULL && link(old->path, kept_path) != 0 && rename(old->path, kept_path) != 0 &&
        errno != ENOENT) {
        return fail_held(error);
    }
    if (rename(file->path, old->path) != 0) {
        return fail_held(error);
    }
    memcpy(file->path, old->path, sizeof file->path);
    rtk_held_close(old, NULL);
    return true;
}

bool rtk_held_rewind(rtk_held_file *file, uint64_t offset)
{
    (void)file;
    (void)offset;
    return false;
}

bool rtk_held_close(rtk_held_file *file, rtk_error *error)
{
    if (!file->is_open) {
        return true;
    }
    file->is_open = false;
    if (file->mode == RTK_HELD_LOCKED && file->process == rtk_process_id()) {
        drop_lock(file);
    }
    return !leads_to_file(file, (int)file->handle) || rtk_os_file_close(file->handle, error);
}

bool rtk_os_file_rename(const char *from, const char *to)
{
    return rename(from, to) == 0;
}

void rtk_os_file_remove(const char *path)
{
    unlink(path);
}

#endif
